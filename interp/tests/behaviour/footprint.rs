//! Running takes nothing from the heap, and the native stack does not grow with a guest's work.

use allocation_counter::measure;
use pipit_interp::{Component, Limits, ListOf, LoadError, Own, Progress, Signature, Trap};

use crate::composition::{blocking_on_the_host, calling};
use crate::guest::{File, Guest, begun, limits, link};
use crate::limits::recursing;
use crate::loading::numbered;
use crate::resources::with_files;
use crate::source::{HEAP, Source, blocking, running, with_callback};
use crate::value::Value;

/// For code with no optimisation, whose frames are several times the size of a release build's.
const LOADING_STACK_BYTES: usize = 256 << 10;
const RUNNING_STACK_BYTES: usize = 64 << 10;

#[track_caller]
fn assert_allocates_nothing(action: impl FnOnce()) {
    assert_eq!(measure(action).count_total, 0);
}

/// An overflow aborts the whole test run.
fn on_a_stack_of<T: Send>(bytes: usize, action: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, action);
        thread.unwrap().join().unwrap()
    })
}

#[test]
fn recursion_and_pauses_allocate_nothing() {
    let mut guest = Guest::new(&recursing("(local i64 i64 i64 i64)"));
    guest.slice = 7;
    assert_allocates_nothing(|| {
        assert_eq!(guest.run(&(Limits::default().call_depth_max,)), Ok(()));
        assert_eq!(guest.run(&(u32::MAX,)), Err(Trap::StackOverflow));
    });
}

#[test]
fn imports_of_odd_signatures_allocate_nothing() {
    type Row = (u8, f32, u64, f64);
    let row = "(tuple u8 f32 u64 f64)";
    let constants = "(i32.const 1) (f32.const 2) (i64.const 3) (f64.const 4)".repeat(4);
    let source = running(&format!(
        "(call $odd {constants} (i32.const 0)) (call $log (i32.load (i32.const 4)))"
    ))
    .declare(&format!(
        r#"(import "odd" (func $odd
            (param "rows" (tuple {row} {row} {row} {row})) (result (list string))))"#
    ))
    .canon(
        "odd",
        &format!("lower (func $odd) {HEAP} string-encoding=utf16"),
        &format!("(param {} i32)", "i32 f32 i64 f64 ".repeat(4)),
    );
    let mut guest = Guest::new(&source.text());
    assert_allocates_nothing(|| {
        guest.begin("run", &()).unwrap();
        let row: Row = (1, 2.0, 3, 4.0);
        assert_eq!(guest.expect_import().arguments(), Ok(((row, row, row, row),)));
        guest.instance.answer(&ListOf(["one", "twö", "😀"].iter())).unwrap();
        guest.expect(Progress::Finished);
    });
    assert_eq!(guest.log, [3]);
}

#[test]
fn handles_and_waits_between_components_allocate_nothing() {
    let mut opener = begun(&with_files(running("(loop (drop (call $open)) br 0)")).text());
    assert_allocates_nothing(
        || {
            while opener.expect_import().answer(&Own::<File>::new(1)).is_ok() {}
        },
    );
    assert_eq!(opener.instance.handles_free(), 0);

    let body = "(drop (call $work)) (drop (call $work)) (call $work-and-block)";
    let mut guest = Guest::new(&calling(body, &blocking_on_the_host()));
    assert_allocates_nothing(|| {
        guest.begin("run", &()).unwrap();
        for _ in 0..3 {
            let ticket = guest.defer();
            guest.expect(Progress::Waiting);
            guest.instance.resolve(ticket, &0u32).unwrap();
        }
        guest.expect(Progress::Finished);
    });
}

#[test]
fn traps_allocate_nothing() {
    for body in [
        "unreachable",
        "(drop (i32.div_u (i32.const 1) (i32.load (i32.const 0))))",
        "(drop (i32.load (i32.const -1)))",
        "(drop (memory.grow (i32.const 60000)))",
        "(call $backpressure.dec)",
        "(call $subtask.drop (i32.const 9))",
        "(drop (call $set.wait (call $set) (i32.const 0)))",
    ] {
        let mut guest = Guest::new(&blocking(body).text());
        assert_allocates_nothing(|| assert!(guest.run(&()).is_err()));
    }
}

fn spinning_after_a_string() -> String {
    Source::new(r#"(func (export "run") (param i32 i32) (loop br 0))"#)
        .export("run", r#"(param "text" string)"#, HEAP)
        .text()
}

#[test]
fn instances_that_are_all_paused_at_once_allocate_nothing() {
    let mut guest = Guest::within(&spinning_after_a_string(), &limits(|it| it.instances_max = 5));
    let run = guest.linked.export("", "run", &Signature::ANY).unwrap();
    let mut instances: Vec<_> = (1..5).map(|_| guest.restart()).collect();
    instances.push(guest.instance);
    assert_allocates_nothing(|| {
        for instance in &mut instances {
            instance.call(run, &("text",)).unwrap();
            assert_eq!(instance.run(instance.fuel_spent() + 1000), Ok(Progress::OutOfFuel));
        }
    });
}

#[test]
fn an_instance_takes_the_same_memory_whatever_the_others_are_doing() {
    let second_instance = |is_first_paused| {
        let limits = limits(|it| it.instances_max = 2);
        let mut guest = Guest::within(&spinning_after_a_string(), &limits);
        if is_first_paused {
            guest.begin("run", &("text",)).unwrap();
            guest.instance.run(guest.instance.fuel_spent() + 1000).unwrap();
        }
        let mut second = None;
        measure(|| second = Some(guest.linked.instantiate().unwrap())).bytes_current
    };
    assert_eq!(second_instance(true), second_instance(false));
}

#[test]
fn loading_and_unloading_a_thousand_times_leaves_the_heap_flat() {
    let source = with_callback(
        "run",
        "(drop (call $ask-and-block (i32.const 0))) unreachable",
        "unreachable",
    );
    let bytes = wat::parse_str(source.text()).unwrap();
    let heap = measure(|| {
        for _ in 0..1000 {
            let mut linked = link(Component::load(&bytes, &Limits::default()).unwrap());
            let mut instance = linked.instantiate().unwrap();
            instance.run(u64::MAX).unwrap();
            instance.call(linked.export("", "run", &Signature::ANY).unwrap(), &()).unwrap();
            assert!(matches!(instance.run(u64::MAX), Ok(Progress::Import(_))));
        }
    });
    assert_eq!(heap.bytes_current, 0);
}

#[test]
fn restarting_a_thousand_times_leaves_the_heap_flat() {
    let text = blocking("(if (call $ask-and-block (i32.const 0)) (then unreachable))").text();
    let mut guest = Guest::within(&text, &limits(|it| it.instances_max = 2));
    let mut restart = |round: u32| {
        guest.begin("run", &()).unwrap();
        guest.expect_import().answer(&1u32).unwrap();
        // Every other instance goes with a trap, and the rest in the middle of a call.
        if round.is_multiple_of(2) {
            assert_eq!(guest.next(), Err(Trap::Unreachable));
        }
        guest.restart();
    };
    restart(0);
    assert_eq!(measure(|| (0..1000).for_each(restart)).bytes_current, 0);
}

#[test]
fn deep_recursion_and_a_long_loop_of_growth_fit_a_small_stack() {
    let deep = limits(|it| (it.call_depth_max, it.stack_bytes) = (100_000, 4 << 20));
    let mut guest = Guest::within(&recursing(""), &deep);
    assert_eq!(on_a_stack_of(RUNNING_STACK_BYTES, || guest.run(&(100_000u32,))), Ok(()));

    let source = Source::new(
        r#"(table $table 0 funcref)
        (memory $capped 0 20)
        (func (export "run")
            (loop
                (drop (memory.grow $capped (i32.const 1)))
                (drop (call $context.get))
                (br_if 0 (i32.lt_u (table.grow $table (ref.null func) (i32.const 1)) (i32.const 50000)))))"#,
    );
    let mut guest = Guest::new(&source.export("run", "", "").text());
    assert_eq!(on_a_stack_of(RUNNING_STACK_BYTES, || guest.run(&())), Ok(()));
}

#[test]
fn the_deepest_value_is_copied_between_components_on_a_small_stack() {
    let ty = format!(r#"(param "a" {}string{})"#, "(list ".repeat(23), ")".repeat(23));
    let callee = Source::new(r#"(func (export "take") (param i32 i32) (call $log (local.get 1)))"#);
    let caller = Source::new(r#"(export "run" (func $take))"#)
        .declare(&format!(r#"(import "callee" (instance $callee (export "take" (func {ty}))))"#))
        .canon("take", r#"lower (func $callee "take") (memory $memory)"#, "(param i32 i32)")
        .export("run", &ty, HEAP);
    let mut guest = Guest::new(&caller.composed_with(&callee.export("take", &ty, HEAP)));
    let value = (0..23).fold(Value::Text("deep".into()), |inner, _| Value::List(vec![inner]));
    guest.begin("run", &(value,)).unwrap();
    assert_eq!(on_a_stack_of(RUNNING_STACK_BYTES, || guest.finish()), Ok(()));
    assert_eq!(guest.log, [1]);
}

fn load_on_a_small_stack(bytes: &[u8]) -> Option<LoadError> {
    on_a_stack_of(LOADING_STACK_BYTES, || Component::load(bytes, &Limits::default()).err())
}

#[test]
fn deep_nesting_loads_or_is_refused_on_a_small_stack() {
    let load = |definitions: &str| {
        load_on_a_small_stack(&wat::parse_str(format!("(component {definitions})")).unwrap())
    };
    let lists = |depth| {
        let lists = numbered(depth, |n| format!("(type (list {n}))"));
        format!(r#"(type u8) {lists} (import "f" (func (param "a" {depth})))"#)
    };
    let instantiations = |depth| {
        let each =
            |n| format!("(component (alias outer 1 {n} (component)) (instance (instantiate 0)))");
        format!("(component) {} (instance (instantiate {depth}))", numbered(depth, each))
    };
    let too_deep = Some(LoadError::TooMany { what: "levels of nesting", max: 24 });
    assert_eq!([load(&lists(23)), load(&instantiations(22))], [None, None]);
    assert_eq!(load(&lists(90)), too_deep);
    assert_eq!(load(&instantiations(200)), too_deep);
    assert!(matches!(
        load(&lists(10_000)),
        Some(LoadError::Invalid(_) | LoadError::TooMany { .. })
    ));

    let blocks =
        format!("(core module (func {} {}))", "block ".repeat(20_000), "end ".repeat(20_000));
    assert_eq!(load(&blocks), None);

    // Each instance holds the one before, behind a type that hides it.
    let hidden = numbered(2000, |n| {
        format!(
            r#"(instance $bundle{n} (export "inner" (instance {})))
            (export "e{n}" (instance $bundle{n}) (instance (type $empty)))"#,
            2 * n
        )
    });
    assert_eq!(load(&format!("(type $empty (instance)) (instance) {hidden}")), None);
}

#[test]
fn types_declared_inside_types_are_refused_on_a_small_stack() {
    const INSTANCE_TYPE_OF_ONE_TYPE: [u8; 3] = [0x42, 0x01, 0x01];
    for depth in [30, 99, 5000] {
        let section = [&[1][..], &INSTANCE_TYPE_OF_ONE_TYPE.repeat(depth), &[0x42, 0x00]].concat();
        let size = [section.len() as u8 | 0x80, (section.len() >> 7) as u8];
        let bytes = [&b"\0asm\x0d\0\x01\0\x07"[..], &size, &section].concat();
        assert!(load_on_a_small_stack(&bytes).is_some());
    }
}
