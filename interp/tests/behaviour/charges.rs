//! Code is charged for what it runs: never less, and little more.

use pipit_interp::{Limits, LoadError};
use wasm_encoder::InstructionSink;

use crate::guest::{limits, load};
use crate::programs::program;
use crate::smith::arbitrary_program;
use crate::tally::{self, Tally, charged, run, with_run};

#[track_caller]
fn compare(module: &[u8], what: &str) -> (u64, u64) {
    tally::compare(module, what).unwrap()
}

fn seeds(usual: u64) -> u64 {
    std::env::var("CHARGES_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

/// A module whose `run` does `step` a thousand times, with `$i` counting down.
fn repeating(step: &str, rest: &str) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(module (memory 1) {rest} (func (export "run") (result i32) (local $i i32) (local $x i32)
            (local.set $i (i32.const 1000))
            (loop $again {step} (br_if $again (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))
            (local.get $x)))"#
    ))
    .unwrap()
}

fn work(statements: usize) -> String {
    "(local.set $x (i32.add (local.get $x) (local.get $i)))".repeat(statements)
}

#[test]
fn a_random_program_is_never_charged_less_than_it_runs() {
    let seeds = seeds(200);
    let (mut all_charged, mut all_run) = (0, 0);
    for seed in 0..seeds {
        let (charged, run) =
            compare(&wat::parse_str(program(seed)).unwrap(), &format!("seed {seed}"));
        (all_charged, all_run) = (all_charged + charged, all_run + run);
    }
    assert!(all_run > seeds * 1000, "the programs end too soon to show much");
    assert!(all_charged * 4 <= all_run * 5, "{all_charged} charged for {all_run}");
}

#[test]
fn an_arbitrary_program_is_never_charged_less_than_it_runs() {
    let compared = (0..seeds(300)).filter_map(|seed| {
        let mut input = vec![0; 4000];
        fastrand::Rng::with_seed(seed).fill(&mut input);
        tally::compare(&arbitrary_program(&input).ok()?, &format!("seed {seed}"))
    });
    assert!(compared.filter(|&(_, run)| run > 100).count() as u64 > seeds(300) / 10);
}

#[test]
fn a_random_program_can_be_paused_at_each_charge() {
    for seed in 0..40 {
        let module = wat::parse_str(program(seed)).unwrap();
        let [whole, sliced] =
            [u64::MAX, 1].map(|slice| charged(&module, &Limits::default(), slice));
        assert!(whole.is_some());
        assert_eq!(whole, sliced, "seed {seed}");
    }
}

/// Finds the operators by trying each code on each list of operands, so that none can be forgotten.
#[test]
fn each_operator_that_wasmi_runs_has_its_price() {
    const TIMES: u64 = 16;
    let template = wat::parse_str(
        r#"(module (memory 1 1) (table 4 4 funcref) (global (mut i32) (i32.const 0))
        (elem func 0 0) (elem (i32.const 0) func 0 0) (data "ab")
        (func (result i32) (data.drop 0) (i32.const 1)))"#,
    )
    .unwrap();
    let engine = wasmi::Engine::default();
    let codes = (0..0xfc)
        .chain(0xfd..=0xff)
        .map(|code| vec![code])
        .chain((0..32).map(|code| vec![0xfc, code]));
    let mut found = 0;
    for code in codes {
        // Zeros serve for every immediate but a type.
        let immediates: [&[u8]; 7] = [&[], &[0], &[0; 2], &[0; 4], &[0; 8], &[0x70], &[1, 0x7f]];
        let operators = immediates.map(|immediates| [&code, immediates].concat());
        let trials = operators.iter().filter(|it| is_one_operator(it)).flat_map(|operator| {
            operand_lists().map(move |operands| (operator, trying(&operands, operator, TIMES)))
        });
        let mut modules = trials.map(|(operator, body)| (operator, with_run(&template, &body)));
        let valid = modules.find(|(_, module)| wasmi::Module::validate(&engine, module).is_ok());
        let Some((operator, module)) = valid else { continue };
        let (charged, run) = compare(&module, &format!("{operator:x?}"));
        // A `br_if` skips a branch that was paid for. A callee rounds its charge up, as does the code
        // after a growth or a bulk instruction.
        let rounds = matches!(
            operator[..],
            [0x0d | 0x10 | 0x11 | 0x40, ..] | [0xfc, 8 | 12 | 14 | 15 | 17, ..]
        );
        let slack = if rounds { 4 * TIMES + 8 } else { 8 };
        assert!(charged <= run + slack, "{operator:x?}: {charged} charged for {run}");
        found += 1;
    }
    // All but `block`, `loop`, `if`, `else` and `end`, which cannot stand alone.
    assert_eq!(found, 198);
}

fn is_one_operator(bytes: &[u8]) -> bool {
    let mut reader = wasmparser::OperatorsReader::new(wasmparser::BinaryReader::new(bytes, 0));
    reader.read().is_ok() && reader.eof()
}

/// Each list of up to three of the five types, as their numbers.
fn operand_lists() -> impl Iterator<Item = Vec<u8>> {
    (0..=3).flat_map(|length| {
        (0..5u8.pow(length)).map(move |list| (0..length).map(|at| list / 5u8.pow(at) % 5).collect())
    })
}

/// A body that runs an operator so many times, each in a block that drops what it leaves.
fn trying(operands: &[u8], operator: &[u8], times: u64) -> Vec<u8> {
    // One local, an `i32`.
    let mut body = vec![1, 1, 0x7f];
    for _ in 0..times {
        let mut code = InstructionSink::new(&mut body);
        code.block(wasm_encoder::BlockType::Empty);
        for operand in operands {
            match operand {
                0 => code.i32_const(1),
                1 => code.i64_const(1),
                2 => code.f32_const(1.0.into()),
                3 => code.f64_const(1.0.into()),
                _ => code.ref_func(0),
            };
        }
        body.extend(operator);
        InstructionSink::new(&mut body).br(0).end();
    }
    InstructionSink::new(&mut body).i32_const(0).end();
    body
}

#[test]
fn code_that_does_not_run_costs_next_to_nothing() {
    let (dear, some) = (work(200), work(8));
    let arms = 256;
    let targets: String = (0..arms).map(|arm| format!("{arm} ")).collect();
    let wide_match = format!(
        "block $done {} (br_table {targets} (i32.and (local.get $i) (i32.const 255))) {} end",
        "block ".repeat(arms),
        format!("end {some} br $done ").repeat(arms),
    );
    for step in [
        wide_match,
        format!("{some} (block (br_if 0 (local.get $i)) {dear})"),
        format!("{some} (block (br_if 0 (local.get $i)) {dear} unreachable)"),
        format!("{some} (block $end (block (br_if 0 (i32.eqz (local.get $i))) (br $end)) {dear})"),
        format!("{some} (if (i32.eqz (local.get $i)) (then {dear}))"),
        format!("{some} (block (br 0) {dear} (loop {dear}) {})", "nop ".repeat(500)),
        format!("{some} (drop (block (result i32) (br_if 0 (i32.const 1) (local.get $i)) {dear}))"),
        format!("{some} {}", "nop ".repeat(500)),
    ] {
        let (charged, run) = compare(&repeating(&step, ""), &step);
        assert!(charged * 4 <= run * 5, "{charged} charged for {run}: {step}");
    }
}

#[test]
fn a_function_that_returns_early_does_not_pay_for_the_rest() {
    let callee = format!(
        "(func $callee (param $i i32) (local $x i32) (br_if 0 (local.get $i)) {})",
        work(500)
    );
    let (charged, run) = compare(&repeating("(call $callee (local.get $i))", &callee), "");
    assert!(charged * 4 <= run * 5, "{charged} charged for {run}");
}

#[test]
fn straight_code_of_any_length_can_be_paused() {
    let check = "(br_if $trap (i32.eqz (local.get $i)))";
    for straight in [work(5000), (work(1) + check).repeat(2000), (work(1) + "nop").repeat(5000)] {
        let step = format!("(block $trap {straight} (return (local.get $x))) unreachable");
        let module = repeating(&step, "");
        let Tally { result, fuel } = run(&module).unwrap();
        let tally = charged(&module, &limits(|it| it.piece_fuel_max = 2500), 100).unwrap();
        assert_eq!(tally.result, result);
        assert!((fuel..fuel + fuel / 50).contains(&tally.fuel), "{} for {fuel}", tally.fuel);
    }
}

#[test]
fn an_operator_that_has_no_price_is_refused() {
    for operator in
        ["atomic.fence", "(drop (v128.const i64x2 0 0))", "(drop (ref.i31 (i32.const 0)))"]
    {
        let text = format!("(component (core module (func {operator})))");
        let refusal = load(&text, &Limits::default()).err();
        assert!(matches!(refusal, Some(LoadError::Unsupported(_))), "{operator}: {refusal:?}");
    }
}
