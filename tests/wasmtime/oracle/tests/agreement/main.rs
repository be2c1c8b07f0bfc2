//! Sends seeded random values through `pipit-interp` and through wasmtime, which must agree.
//!
//! `ORACLE_SEEDS=100..5000 cargo test` runs other seeds than the usual ones.

mod guests;
mod ours;
mod theirs;
mod types;
#[path = "../../../../../interp/tests/support/value.rs"]
mod value;

use std::ops::Range;

use fastrand::Rng;

use guests::{Case, SAVED_BYTES};
use ours::Ours;
use theirs::Theirs;
use value::Value;

const USUAL_SEEDS: Range<u64> = 0..100;
const VALUES_PER_CASE: usize = 4;
const CORRUPTIONS_PER_VALUE: usize = 3;

/// What the host sees of one call.
#[derive(Debug, PartialEq)]
struct Seen {
    /// The arguments that reached the host's `take`.
    taken: Option<Vec<Value>>,
    result: Option<Value>,
}

/// What the comparison needs of each runtime.
trait Runtime {
    /// Starts afresh, with `gift` as what the host's `give` returns.
    fn instantiate(&mut self, gift: &Value);
    /// A trap is given in the runtime's own words.
    fn call(&mut self, export: &str, arguments: &[Value]) -> Result<Seen, String>;
    /// All the memory that a guest has used.
    fn dump(&mut self, guest: &str) -> Vec<u8>;
}

#[derive(Debug, Default)]
struct Tally {
    values: u32,
    corrupt_values: u32,
    corrupt_traps: u32,
}

#[test]
fn both_runtimes_agree() {
    let seeds = std::env::var("ORACLE_SEEDS").map_or(USUAL_SEEDS, |seeds| {
        let (start, end) = seeds.split_once("..").expect("ORACLE_SEEDS should be like 0..100");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let (engine, mut tally) = (theirs::engine(), Tally::default());
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let case = Case::random(&mut rng);
        let _report = ReportOnPanic(seed, &case);
        let bytes = wat::parse_str(case.text()).unwrap();
        let mut both = Both(Ours::new(&bytes), Theirs::new(&engine, &bytes, &case));
        for _ in 0..VALUES_PER_CASE {
            both.compare_values(&case, &mut rng, &mut tally);
            for _ in 0..CORRUPTIONS_PER_VALUE {
                both.compare_corrupt_bits(&case, &mut rng, &mut tally);
            }
        }
    }
    println!("{tally:?}");
}

struct Both<'a>(Ours, Theirs<'a>);

impl Both<'_> {
    /// Each way that a value can travel leaves it unchanged, and the same bytes in each guest.
    fn compare_values(&mut self, case: &Case, rng: &mut Rng, tally: &mut Tally) {
        let arguments = case.random_arguments(rng);
        let whole = Case::whole(&arguments);
        let taken = || Seen { taken: Some(arguments.clone()), result: None };
        let returned = |result| Seen { taken: None, result: Some(result) };
        for (export, arguments, expected) in [
            ("near-take", &arguments[..], taken()),
            ("far-take", &arguments, taken()),
            ("near-give", &[], returned(whole.clone())),
            ("far-give", &[], returned(whole.clone())),
            ("near-echo", &arguments, returned(whole.clone())),
            ("far-echo", &arguments, returned(Value::List(vec![whole.clone()]))),
        ] {
            self.instantiate(&whole);
            assert_eq!(self.call(export, arguments), Some(expected), "{export}");
            for guest in ["near", "far"] {
                let (ours, theirs) = (self.0.dump(guest), self.1.dump(guest));
                let length = ours.len().max(theirs.len());
                let difference = (0..length).find(|&at| ours.get(at) != theirs.get(at));
                assert_eq!(difference, None, "in {guest}'s memory after {export} of {whole:?}");
            }
            tally.values += 1;
        }
    }

    /// A guest passes a value again after some of its bytes have been overwritten.
    fn compare_corrupt_bits(&mut self, case: &Case, rng: &mut Rng, tally: &mut Tally) {
        let (guest, arguments) = (["near", "far"][rng.usize(..2)], case.random_arguments(rng));
        self.instantiate(&Case::whole(&arguments));
        self.call(&format!("{guest}-take"), &arguments);

        let memory = self.0.dump(guest);
        let is_in_use = |&at: &usize| {
            at < case.core_params().len() * SAVED_BYTES || memory[at & !7..][..8] != [0; 8]
        };
        let targets: Vec<usize> = (0..memory.len()).filter(is_in_use).collect();
        for _ in 0..rng.usize(1..=3) {
            let byte = [0, 1, 2, 0x80, 0xd8, 0xff, rng.u64(..256)][rng.usize(..7)];
            let address = targets[rng.usize(..targets.len())] as u64;
            self.call(&format!("{guest}-poke"), &[Value::Scalar(address), Value::Scalar(byte)]);
        }
        match self.call(&format!("{guest}-take-again"), &[]) {
            Some(_) => tally.corrupt_values += 1,
            None => tally.corrupt_traps += 1,
        }
    }

    fn instantiate(&mut self, gift: &Value) {
        self.0.instantiate(gift);
        self.1.instantiate(gift);
    }

    /// What both have seen, or `None` if both have trapped.
    fn call(&mut self, export: &str, arguments: &[Value]) -> Option<Seen> {
        let (ours, theirs) = (self.0.call(export, arguments), self.1.call(export, arguments));
        let agree = ours.as_ref().ok() == theirs.as_ref().ok();
        assert!(agree, "{export}{arguments:?}\n  ours: {ours:?}\ntheirs: {theirs:?}");
        ours.ok()
    }
}

struct ReportOnPanic<'a>(u64, &'a Case);

impl Drop for ReportOnPanic<'_> {
    fn drop(&mut self) {
        let Self(seed, case) = *self;
        if std::thread::panicking() {
            eprintln!("{case:?}\nTo run it again: ORACLE_SEEDS={seed}..{} cargo test", seed + 1);
        }
    }
}
