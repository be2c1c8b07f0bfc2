//! Probes tell where a guest is, and change nothing that it or its host can notice.

use std::sync::{Arc, Mutex};

use pipit_interp::probes::{Detail, Moment, Sight, Watcher};
use pipit_interp::{
    Compiler, Fit, FuelModel, Limits, Progress, Signature, StackFit, Trap, Validated,
};

use crate::guest::{Guest, limits, link};
use crate::programs::program;
use crate::smith::arbitrary_program;
use crate::tally::lifted;

const MODELS: &[FuelModel] = &[
    FuelModel::Current,
    #[cfg(feature = "fuel-model-1")]
    FuelModel::First,
];

/// A moment, with its stack and its fuel.
type Entry = (Moment, Vec<u32>, u64);

#[derive(Clone, Default)]
struct Diary(Arc<Mutex<Vec<Entry>>>);

impl Watcher for Diary {
    fn see(&mut self, moment: Moment, sight: Sight<'_>) {
        self.0.lock().unwrap().push((moment, sight.sites().collect(), sight.fuel));
    }
}

fn start(file: &[u8], limits: &Limits, stack: StackFit) -> Option<(Guest, Diary, u64)> {
    let (mut fit, diary) = (Fit::default(), Diary::default());
    fit.stack = stack;
    let validated = Validated::new(file, limits).ok()?;
    let mut component = Compiler::new(limits).unwrap().compile(validated, &fit).unwrap();
    let (estimate, copy) = (component.estimated_heap_bytes(), diary.clone());
    component.watch(Box::new(move || Box::new(copy.clone())));
    let mut guest = Guest::linked(link(component));
    guest.finish().ok()?;
    Some((guest, diary, estimate))
}

/// All that a host sees of a call of `run`: the fuel and the memory at each stop, and how it ends.
fn history(file: &[u8], limits: &Limits, stack: StackFit, slice: u64) -> Option<Vec<String>> {
    let (Guest { linked, mut instance, .. }, _, estimate) = start(file, limits, stack)?;
    let mut history = vec![format!("{estimate} bytes, {} fuel", instance.fuel_spent())];
    instance.call(linked.export("", "run", &Signature::ANY).unwrap(), &()).unwrap();
    while history.len() < 300 {
        let progress = instance.run(instance.fuel_spent().saturating_add(slice));
        let result = instance.result::<u32>().ok();
        let memory = (instance.memory_reserved(), instance.memory_allocations());
        history.push(format!("{progress:?} {result:?} {} {memory:?}", instance.fuel_spent()));
        if progress != Ok(Progress::OutOfFuel) {
            break;
        }
    }
    Some(history)
}

/// Gives the history that all three have.
#[track_caller]
fn compare(file: &[u8], plain: Limits, stack: StackFit, slice: u64, what: &str) -> Vec<String> {
    let expected = history(file, &plain, stack, slice);
    for detail in [Detail::Stacks, Detail::Blocks] {
        let mut probed = plain;
        probed.probes = Some(detail);
        assert_eq!(history(file, &probed, stack, slice), expected, "{what} with {detail:?}");
    }
    expected.unwrap_or_default()
}

/// The first byte of each site's operator.
fn codes(file: &[u8], sites: &[u32]) -> Vec<u8> {
    sites.iter().map(|&site| file[site as usize]).collect()
}

fn stack_now(guest: &mut Guest, diary: &Diary) -> Vec<u32> {
    guest.instance.tell(Moment::Failed);
    diary.0.lock().unwrap().pop().unwrap().1
}

fn probing(detail: Detail) -> Limits {
    limits(|it| it.probes = Some(detail))
}

#[test]
fn random_programs_have_the_same_fuel_pauses_and_memory() {
    let mut stops = 0;
    for seed in 0..30 {
        let mut input = vec![0; 4000];
        fastrand::Rng::with_seed(seed).fill(&mut input);
        let modules = [wat::parse_str(program(seed)).ok(), arbitrary_program(&input).ok()];
        for (module, &model) in
            modules.iter().flatten().flat_map(|it| [it; 2].into_iter().zip(MODELS))
        {
            let (plain, what) = (limits(|it| it.fuel_model = model), format!("{model:?} {seed}"));
            stops +=
                compare(&lifted(module), plain, StackFit::Whole, 1 + seed % 3 * 40, &what).len();
        }
    }
    assert!(stops > 2000, "{stops} stops show too little");
}

#[test]
fn so_has_a_program_whose_stack_is_cut_and_whose_copies_are_split() {
    let module = wat::parse_str(
        r#"(module (memory 17) (global (mut i32) (i32.const 1048576)) (data (i32.const 1048576) "ab")
        (func (export "run") (result i32) (local $length i32)
            (global.set 0 (i32.sub (global.get 0) (i32.const 16)))
            (local.set $length (i32.mul (memory.grow (i32.const 4)) (i32.const 6000)))
            (memory.fill (i32.const 1048600) (i32.const 7) (local.get $length))
            (memory.copy (i32.const 1048700) (i32.const 1048576) (i32.add (local.get $length) (i32.const 1)))
            (i32.store (global.get 0) (i32.load (i32.const 1048700)))
            (i32.load (global.get 0))))"#,
    );
    let cut = StackFit::Cut { bytes: 4096 };
    let history = compare(&lifted(&module.unwrap()), Limits::default(), cut, 500, "it");
    assert!(history.last().unwrap().contains("Returned) Some(25185)"), "{history:?}");
}

/// A probe's operands would otherwise make the last frame too large one call sooner.
#[test]
fn the_interpreters_stack_overflows_at_the_same_call() {
    let module = wat::parse_str(
        r#"(module (memory 1) (func $run (export "run") (result i32) (local i64 i64)
            (i32.add (i32.load (i32.const 0)) (call $run))))"#,
    );
    let (file, mut ends) = (lifted(&module.unwrap()), Vec::new());
    for cells in 128..140 {
        let plain = limits(|it| (it.stack_bytes, it.call_depth_max) = (cells * 8, 64));
        ends.extend(compare(&file, plain, StackFit::Whole, u64::MAX, &format!("{cells}")).pop());
    }
    ends.dedup();
    assert!(ends.len() > 2 && ends.iter().all(|it| it.contains("StackOverflow")), "{ends:?}");
}

#[test]
fn a_trap_has_its_own_site_under_those_of_the_calls() {
    const CALL: u8 = 0x10;
    const CALL_INDIRECT: u8 = 0x11;
    for (fault, code) in [
        ("unreachable", 0x00),
        ("(drop (i32.load8_u (i32.const -1)))", 0x2d),
        ("(drop (i32.div_u (i32.const 1) (i32.load (i32.const 0))))", 0x6e),
        ("(drop (i32.trunc_f32_s (f32.const nan)))", 0xa8),
        ("(memory.fill (i32.const 9) (i32.const 0) (memory.grow (i32.const 70000)))", 0xfc),
        ("(drop (memory.grow (i32.const 60000)))", 0x40),
        ("(call_indirect (i32.const 1))", CALL_INDIRECT),
    ] {
        let module = wat::parse_str(format!(
            r#"(module (memory 1) (table 2 funcref) (elem (i32.const 0) $tail)
            (func $fine (drop (i32.load (i32.const 0))))
            (func $faulty (call $fine) {fault})
            (func $tail (return_call $faulty))
            (func $middle (call $fine) (call_indirect (i32.const 0)))
            (func (export "run") (result i32) (call $middle) (i32.const 0)))"#
        ));
        let file = lifted(&module.unwrap());
        let (mut guest, diary, _) =
            start(&file, &probing(Detail::Stacks), StackFit::Whole).unwrap();
        assert!(guest.run(&()).is_err());
        let stack = stack_now(&mut guest, &diary);
        assert_eq!(codes(&file, &stack), [CALL, CALL_INDIRECT, code], "{fault}");
    }
}

#[test]
fn each_block_is_told_as_often_as_it_runs_with_its_fuel() {
    let module = wat::parse_str(
        r#"(module (memory 1) (func (export "run") (result i32) (local $i i32)
            (loop $again
                (if (i32.lt_u (local.get $i) (i32.const 3))
                    (then f32.const 2 f32.sqrt drop) (else i64.const 1 drop))
                (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10))))
            memory.size))"#,
    );
    let file = lifted(&module.unwrap());
    let (mut guest, diary, _) = start(&file, &probing(Detail::Blocks), StackFit::Whole).unwrap();
    let before = guest.instance.code_fuel_spent();
    assert_eq!(guest.call::<u32>("run", &()), Ok(1));

    let diary = diary.0.lock().unwrap();
    let runs = |code| {
        diary
            .iter()
            .filter(|it| matches!(it.0, Moment::Block(at) if file[at as usize] == code))
            .count()
    };
    // By their first operators: `f32.const`, `i64.const` and `memory.size`.
    assert_eq!([0x43, 0x42, 0x3f].map(runs), [3, 7, 1]);
    let in_code = diary.array_windows().filter(|[_, it]| it.0 != Moment::Served);
    let told: u64 = in_code.map(|[earlier, it]| it.2 - earlier.2).sum();
    assert_eq!(told, guest.instance.code_fuel_spent() - before);
}

#[test]
fn each_component_in_a_chain_of_calls_keeps_its_own_stack() {
    let file = wat::parse_str(
        r#"(component
        (component $inner
            (core module $m (memory 1) (func $deep (drop (i32.load (i32.const 0)))) (func (export "f") (call $deep)))
            (core instance $m (instantiate $m))
            (func (export "f") (canon lift (core func $m "f"))))
        (component $outer (import "f" (func $f))
            (core func $f (canon lower (func $f)))
            (core module $m (import "" "f" (func $f))
                (func $deep (call $f) unreachable) (func (export "run") (call $deep)))
            (core instance $m (instantiate $m (with "" (instance (export "f" (func $f))))))
            (func (export "run") (canon lift (core func $m "run"))))
        (instance $inner (instantiate $inner))
        (instance $outer (instantiate $outer (with "f" (func $inner "f"))))
        (export "run" (func $outer "run")))"#,
    )
    .unwrap();
    let (mut guest, diary, _) = start(&file, &probing(Detail::Blocks), StackFit::Whole).unwrap();
    assert_eq!(guest.run(&()), Err(Trap::Unreachable));
    assert_eq!(codes(&file, &stack_now(&mut guest, &diary)), [0x10, 0x00]);
    let deepest = diary.0.lock().unwrap().iter().map(|it| it.1.len()).max();
    assert_eq!(deepest, Some(2));
}
