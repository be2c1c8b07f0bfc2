//! Fuel decides when a guest's work happens, and never what it does.

use pipit_interp::{BYTES_PER_FUEL, Limits, Progress, Trap};

use crate::composition::calling;
use crate::guest::{Guest, begun, limits};
use crate::source::{CALLBACK, HEAP, Source, running};

/// Has a start function, and does a little of everything that fuel could run out in.
fn busy_callee() -> Source {
    Source::new(
        r#"(table $table 1 funcref)
        (elem (i32.const 0) $triangle)
        (start $start)
        (func $start (call $log (call $triangle (i32.const 4))))
        (func $triangle (param $n i32) (result i32)
            (if (i32.eqz (local.get $n)) (then (return (i32.const 0))))
            (i32.add (local.get $n) (call_indirect (param i32) (result i32)
                (i32.sub (local.get $n) (i32.const 1)) (i32.const 0))))
        (func (export "work") (result i32)
            (call $context.set (call $triangle (i32.const 10)))
            (call $log (memory.grow (i32.const 1)))
            (call $log (table.grow $table (ref.null func) (i32.const 100)))
            (memory.fill (i32.const 100) (i32.const 3) (i32.const 400))
            (memory.copy (i32.const 0x10000) (i32.const 100) (i32.const 400))
            (call $watch (call $ask (i32.const 1) (i32.const 0)))
            (call $wait))
        (func (export "callback") (param $event i32) (param $handle i32) (param i32) (result i32)
            (if (local.get $event) (then
                (call $subtask.drop (local.get $handle))
                (call $log (i32.load (i32.const 0)))
                (return (i32.const 1))))
            (call $log (i32.add (call $context.get) (i32.load8_u (i32.const 0x10100))))
            (call $return)
            (i32.const 0))"#,
    )
    .export("work", "async", CALLBACK)
}

#[test]
fn no_size_of_slice_changes_what_happens_or_what_it_costs() {
    let text = calling("(call $work-and-block) (call $log (i32.const 0))", &busy_callee());
    let mut guest = Guest::new(&text);
    let mut play = |slice| {
        guest.slice = slice;
        guest.restart();
        guest.begin("run", &()).unwrap();
        let ticket = guest.defer();
        guest.expect(Progress::Waiting);
        guest.instance.resolve(ticket, &42u32).unwrap();
        guest.finish().unwrap();
        (guest.log.clone(), guest.instance.fuel_spent(), guest.instance.memory_reserved())
    };
    let whole = play(u64::MAX);
    assert_eq!(whole.0, [10, 1, 1, 42, 58, 0]);
    for slice in (1..1000).chain((1000..60_000).step_by(97)) {
        assert_eq!(play(slice), whole, "with slices of {slice}");
    }
}

#[test]
fn no_size_of_slice_lets_an_oversized_instruction_through() {
    let fill = running("(memory.fill (i32.const 0) (i32.const 0) (i32.const 0x10000))");
    let mut guest = Guest::within(&fill.text(), &limits(|it| it.piece_fuel_max = 1000));
    for slice in [1, 1000, 100_000, u64::MAX] {
        guest.slice = slice;
        guest.restart();
        assert_eq!(guest.run(&()), Err(Trap::PieceTooLarge { fuel_max: 1000 }));
    }
}

#[test]
fn a_slice_may_be_longer_than_a_piece() {
    let mut guest =
        Guest::within(&running("(loop br 0)").text(), &limits(|it| it.piece_fuel_max = 1000));
    guest.begin("run", &()).unwrap();
    let until = guest.instance.fuel_spent() + 50_000;
    assert_eq!(guest.instance.run(until), Ok(Progress::OutOfFuel));
    assert!(guest.instance.fuel_spent().abs_diff(until) < 10);
}

#[test]
fn every_way_to_spin_stops_near_the_end_of_its_slice() {
    for step in [
        "",
        "(drop (call $context.get))",
        "(call $set.drop (call $set.new))",
        "(drop (call $set.poll (call $set) (i32.const 0)))",
        "(drop (call $yield))",
        "(drop (memory.grow (i32.const -1)))",
    ] {
        let mut guest = begun(&running(&format!("(loop {step} br 0)")).text());
        for _ in 0..20 {
            let until = guest.instance.fuel_spent() + 5000;
            assert_eq!(guest.instance.run(until), Ok(Progress::OutOfFuel));
            assert!(guest.instance.fuel_spent().abs_diff(until) < 500, "{step}");
        }
    }
}

#[test]
fn a_slice_that_is_spent_already_does_nothing() {
    let mut guest = begun(&running("unreachable").text());
    let spent = guest.instance.fuel_spent();
    guest.instance.charge(100);
    assert_eq!(guest.instance.run(spent + 100), Ok(Progress::OutOfFuel));
    assert_eq!(guest.instance.fuel_spent(), spent + 100);
}

#[test]
fn bytes_cost_fuel_wherever_they_are_moved() {
    let source = Source::new(
        r#"(func (export "fill") (param i32) (memory.fill (i32.const 0) (i32.const 0) (local.get 0)))
        (func (export "take") (param i32 i32))"#,
    )
    .export("fill", r#"(param "bytes" u32)"#, "")
    .export("take", r#"(param "bytes" (list u8))"#, HEAP);
    let mut guest = Guest::new(&source.text());
    let bytes = [0u8; 0x8000];
    let least = bytes.len() as u64 / u64::from(BYTES_PER_FUEL);
    let instantiated = guest.instance.fuel_spent();
    assert!(instantiated > least * 2);

    guest.begin("fill", &(bytes.len() as u32,)).and_then(|()| guest.finish()).unwrap();
    let filled = guest.instance.fuel_spent();
    assert!(filled - instantiated > least);

    guest.begin("take", &(&bytes[..],)).unwrap();
    assert!(guest.instance.fuel_spent() - filled > least);
}

#[test]
fn a_realloc_that_spins_is_stopped() {
    let source = Source::new(
        r#"(func (export "take") (param i32 i32))
        (func (export "spin") (param i32 i32 i32 i32) (result i32) (loop br 0) unreachable)"#,
    )
    .export(
        "take",
        r#"(param "text" string)"#,
        r#"(memory $memory) (realloc (core func $main "spin"))"#,
    );
    let mut guest = Guest::within(&source.text(), &limits(|it| it.piece_fuel_max = 10_000));
    assert_eq!(guest.begin("take", &("text",)), Err(Trap::PieceTooLarge { fuel_max: 10_000 }));
}

fn starting_with(body: &str) -> Guest {
    let code = format!(r#"(start $start) (func $start {body}) (func (export "run"))"#);
    Guest::unstarted(&Source::new(&code).export("run", "", "").text(), &Limits::default())
}

#[test]
fn a_start_function_may_call_the_host() {
    let mut guest = starting_with("(call $log (call $ask-and-block (i32.const 1)))");
    guest.expect_import().answer(&42u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [42]);
}

#[test]
fn a_start_function_that_spins_is_paused_and_takes_no_calls() {
    let mut guest = starting_with("(loop br 0)");
    for until in [100_000, 200_000] {
        assert_eq!(guest.instance.run(until), Ok(Progress::OutOfFuel));
        assert!(guest.instance.fuel_spent().abs_diff(until) < 10);
    }
    assert!(matches!(guest.begin("run", &()), Err(Trap::Misuse(_))));
}

#[test]
fn a_start_function_that_traps_stops_the_instance() {
    let mut guest = starting_with("unreachable");
    assert_eq!(guest.finish(), Err(Trap::Unreachable));
    assert_eq!(guest.begin("run", &()), Err(Trap::Unreachable));
}

#[test]
fn instantiation_pauses_between_modules() {
    let text = "(component (core module $m (memory 1)) (core instance (instantiate $m))
        (core instance (instantiate $m)))";
    let mut guest = Guest::unstarted(text, &Limits::default());
    assert_eq!(guest.instance.run(1), Ok(Progress::OutOfFuel));
    assert_eq!(guest.instance.memory_reserved(), 0x10000);
    guest.expect(Progress::Finished);
    assert_eq!(guest.instance.memory_reserved(), 0x20000);
}

#[test]
fn wide_arithmetic_runs_and_is_charged() {
    let high = "(call $log (i32.wrap_i64)) (call $log (i32.wrap_i64))";
    let (max, one, zero) = ("(i64.const -1)", "(i64.const 1)", "(i64.const 0)");
    for (operation, high_then_low) in [
        (format!("(i64.add128 {max} {zero} {one} {zero})"), [1, 0]),
        (format!("(i64.sub128 {zero} {one} {one} {zero})"), [0, u32::MAX]),
        (format!("(i64.mul_wide_u {max} {max})"), [u32::MAX - 1, 1]),
        (format!("(i64.mul_wide_s {max} {max})"), [0, 1]),
    ] {
        let run = |times| {
            let idle = format!("{operation} drop drop ").repeat(times);
            let mut guest = Guest::new(&running(&format!("{idle} {operation} {high}")).text());
            guest.run(&()).unwrap();
            assert_eq!(guest.log, high_then_low, "{operation}");
            guest.instance.code_fuel_spent()
        };
        let operands = operation.matches("i64.const").count() as u64;
        assert_eq!(run(8) - run(0), 8 * (4 + operands), "{operation}");
    }
}
