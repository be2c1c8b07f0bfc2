//! Each of the limits, at the limit and one past it.

use pipit_interp::{BYTES_PER_FUEL, Limits, LoadError, Progress, Signature, Trap};

use crate::composition::calling;
use crate::guest::{Guest, limits, load};
use crate::source::{Source, blocking, running, with_callback};

const PAGE: u64 = 0x10000;

fn too_many(text: &str, limits: &Limits) -> Option<(&'static str, u32)> {
    load(text, limits).err().map(|error| match error {
        LoadError::TooMany { what, max } => (what, max),
        other => panic!("{other}"),
    })
}

fn one_module(contents: &str) -> String {
    format!("(component (core module $m {contents}) (core instance (instantiate $m)))")
}

/// `run(n)` goes `n` frames deep, each with these locals.
pub(crate) fn recursing(locals: &str) -> String {
    Source::new(&format!(
        r#"(func $descend (export "run") (param $n i32) {locals}
            (if (i32.gt_u (local.get $n) (i32.const 1))
                (then (call $descend (i32.sub (local.get $n) (i32.const 1))))))"#
    ))
    .export("run", r#"(param "frames" u32)"#, "")
    .text()
}

#[test]
fn memory_grows_to_its_ceiling_and_no_further() {
    let grow = running("(call $log (memory.grow (i32.const 1)))").text();
    let mut guest = Guest::within(&grow, &limits(|it| it.memory_bytes_max = 3 * PAGE));
    assert_eq!([guest.run(&()), guest.run(&())], [Ok(()), Ok(())]);
    assert_eq!(guest.run(&()), Err(Trap::MemoryCeiling { bytes: 4 * PAGE, bytes_max: 3 * PAGE }));
    assert_eq!(guest.log, [1, 2]);
}

#[test]
fn memories_and_tables_share_the_ceiling() {
    let ceiling = limits(|it| it.memory_bytes_max = 2 * PAGE + 80);
    let start = |elements| {
        let text = one_module(&format!("(memory 1) (memory 1) (table {elements} funcref)"));
        Guest::unstarted(&text, &ceiling).finish()
    };
    assert_eq!(start(10), Ok(()));
    assert_eq!(
        start(11),
        Err(Trap::MemoryCeiling { bytes: 2 * PAGE + 88, bytes_max: 2 * PAGE + 80 })
    );
}

#[test]
fn an_oversized_memory_or_table_is_refused_before_it_is_allocated() {
    for contents in ["(memory 17)", "(memory 65536)", "(table 4000000000 funcref)"] {
        let ceiling = limits(|it| it.memory_bytes_max = 16 * PAGE);
        let mut guest = Guest::unstarted(&one_module(contents), &ceiling);
        let heap = allocation_counter::measure(|| {
            assert!(matches!(guest.finish(), Err(Trap::MemoryCeiling { .. })), "{contents}");
        });
        assert!(heap.bytes_total < PAGE, "{contents}: {heap:?}");
    }
}

#[test]
fn a_segment_that_does_not_fit_is_a_trap() {
    for contents in [
        r#"(memory 0) (data (i32.const 0) "a")"#,
        "(table 0 funcref) (func) (elem (i32.const 0) 0)",
    ] {
        let trap =
            Guest::unstarted(&one_module(contents), &Limits::default()).finish().unwrap_err();
        assert!(trap.to_string().contains("out of bounds"), "{contents}: {trap}");
    }
}

#[test]
fn a_declared_maximum_is_the_guests_own_business() {
    let source = Source::new(
        r#"(memory $small 1 2)
        (func (export "run") (call $log (memory.grow $small (i32.const 1))))"#,
    );
    let mut guest = Guest::new(&source.export("run", "", "").text());
    assert_eq!([guest.run(&()), guest.run(&())], [Ok(()), Ok(())]);
    assert_eq!(guest.log, [1, u32::MAX]);
}

#[test]
fn growth_must_fit_the_pool_and_is_what_the_allocator_gives() {
    let mut guest = Guest::new(&running("(drop (memory.grow (i32.const 1)))").text());
    guest.instance.set_pool_room(2 * PAGE);
    let heap = allocation_counter::measure(|| guest.run(&()).unwrap());
    assert_eq!((heap.bytes_total, guest.instance.memory_reserved()), (2 * PAGE, 2 * PAGE));

    guest.instance.set_pool_room(4 * PAGE - 1);
    assert_eq!(guest.run(&()), Err(Trap::MemoryPool { bytes: 4 * PAGE }));
}

#[test]
fn calls_go_as_deep_as_the_limit() {
    let mut guest = Guest::within(&recursing(""), &limits(|it| it.call_depth_max = 50));
    assert_eq!(guest.run(&(50u32,)), Ok(()));
    assert_eq!(guest.run(&(51u32,)), Err(Trap::StackOverflow));
}

#[test]
fn frames_fill_the_stack_to_its_last_cell() {
    let text = recursing(&format!("(local {})", "i64 ".repeat(99)));
    let run = |stack_bytes, frames: u32| {
        let limits = limits(|it| (it.stack_bytes, it.call_depth_max) = (stack_bytes, 32));
        Guest::within(&text, &limits).run(&(frames,))
    };
    // How much scratch space a frame has is the interpreter's choice.
    let sizes: Vec<u32> = (8000..20_000).step_by(8).collect();
    let least = sizes[sizes.partition_point(|&bytes| run(bytes, 10).is_err())];
    assert_eq!(run(least, 10), Ok(()));
    assert_eq!(run(least - 8, 10), Err(Trap::StackOverflow));
    assert_eq!(run(least, 11), Err(Trap::StackOverflow));
}

#[test]
fn handles_fill_their_table() {
    let text = running("(drop (call $set.new))").text();
    let mut guest = Guest::within(&text, &limits(|it| it.handles_max = 2));
    assert_eq!([guest.run(&()), guest.run(&())], [Ok(()), Ok(())]);
    assert_eq!((guest.instance.handles_free(), guest.instance.can_defer()), (0, false));
    assert_eq!(guest.run(&()), Err(Trap::TooMany { what: "handles", max: 2 }));
}

#[test]
fn subtasks_fill_their_table() {
    let text = blocking("(loop (drop (call $ask (i32.const 0) (i32.const 0))) br 0)").text();
    let mut guest = Guest::within(&text, &limits(|it| it.subtasks_max = 3));
    guest.begin("run", &()).unwrap();
    for _ in 0..3 {
        assert!(guest.expect_import().can_defer());
        guest.defer();
    }
    assert!(!guest.expect_import().can_defer());
    assert_eq!(guest.instance.defer(), Err(Trap::TooMany { what: "subtasks", max: 3 }));
}

#[test]
fn tasks_fill_their_table() {
    let run = |calls| {
        let callee = with_callback("work", "(call $wait)", "unreachable");
        let text = calling(&"(drop (call $work))".repeat(calls), &callee);
        Guest::within(&text, &limits(|it| it.tasks_max = 4)).run(&())
    };
    assert_eq!(run(3), Ok(()));
    assert_eq!(run(4), Err(Trap::TooMany { what: "calls under way", max: 4 }));
}

#[test]
fn component_instances_are_counted_with_the_outermost() {
    let text = |nested| {
        format!("(component (component $c) {})", "(instance (instantiate $c))".repeat(nested))
    };
    let limits = limits(|it| it.components_max = 3);
    assert_eq!(too_many(&text(2), &limits), None);
    assert_eq!(too_many(&text(3), &limits), Some(("component instances", 3)));
}

#[test]
fn core_instances_are_counted() {
    let text = |count| {
        format!("(component (core module $m) {})", "(core instance (instantiate $m))".repeat(count))
    };
    let limits = limits(|it| it.modules_max = 3);
    assert_eq!(too_many(&text(3), &limits), None);
    assert_eq!(too_many(&text(4), &limits), Some(("core module instances", 3)));
}

#[test]
fn definitions_are_counted_with_their_component() {
    let text = |count| format!("(component {})", "(type u8)".repeat(count));
    let limits = limits(|it| it.definitions_max = 10);
    assert_eq!(too_many(&text(9), &limits), None);
    assert_eq!(too_many(&text(10), &limits), Some(("definitions", 10)));
}

#[test]
fn instances_past_the_limit_work_but_allocate() {
    let allocations = |count| {
        let limits = limits(|it| (it.instances_max, it.tasks_max) = (2, 1));
        let mut guest = Guest::within(&running("(loop br 0)").text(), &limits);
        let run = guest.linked.export("", "run", &Signature::ANY).unwrap();
        let mut instances: Vec<_> = (1..count).map(|_| guest.restart()).collect();
        instances.push(guest.instance);
        let heap = allocation_counter::measure(|| {
            for instance in &mut instances {
                instance.call(run, &()).unwrap();
                assert_eq!(instance.run(instance.fuel_spent() + 1000), Ok(Progress::OutOfFuel));
            }
        });
        heap.count_total
    };
    assert_eq!(allocations(2), 0);
    // The third has the spare stack that is meant for `realloc`.
    assert_eq!(allocations(3), 0);
    assert_ne!(allocations(4), 0);
}

#[test]
fn one_instruction_may_cost_a_whole_piece() {
    let source = Source::new(
        r#"(func (export "run") (param i32) (memory.fill (i32.const 0) (i32.const 0) (local.get 0)))"#,
    );
    let text = source.export("run", r#"(param "bytes" u32)"#, "").text();
    let mut guest = Guest::within(&text, &limits(|it| it.piece_fuel_max = 1000));
    assert_eq!(guest.run(&(1000 * BYTES_PER_FUEL,)), Ok(()));
    assert_eq!(guest.run(&(1001 * BYTES_PER_FUEL,)), Err(Trap::PieceTooLarge { fuel_max: 1000 }));
}
