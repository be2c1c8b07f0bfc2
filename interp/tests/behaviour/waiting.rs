//! A guest waits for the host's late answers, yields, and cancels.

use pipit_interp::{Progress, Trap};

use crate::guest::{CANCELLED, Guest, RETURNED, STARTED, assert_broke, begun, limits};
use crate::source::{CALLBACK, HEAP, Source, blocking, running, with_callback};
use crate::value::Value;

const ASK: &str = "(call $ask (i32.const 7) (i32.const 0))";
const LOG_ANSWER: &str = "(call $log (i32.load (i32.const 0)))";
const EXIT: &str = "(call $return) (i32.const 0)";

/// Asks once, and logs the answer when it comes.
fn asking() -> Source {
    with_callback(
        "run",
        &format!("(call $watch {ASK}) (call $wait)"),
        &format!("{LOG_ANSWER} (call $subtask.drop (local.get $handle)) {EXIT}"),
    )
}

#[test]
fn an_answer_that_is_ready_needs_no_subtask() {
    let mut guest = begun(&running(&format!("(call $log {ASK}) {LOG_ANSWER}")).text());
    let room = guest.instance.handles_free();
    assert_eq!(guest.expect_import().arguments(), Ok((7u32,)));
    guest.expect_import().answer(&42u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [RETURNED, 42]);
    assert_eq!(guest.instance.handles_free(), room);
}

#[test]
fn a_deferred_answer_wakes_the_callback() {
    let mut guest = begun(&asking().text());
    let ticket = guest.defer();
    assert!(!guest.instance.is_at_rest());
    guest.expect(Progress::Waiting);
    guest.expect(Progress::Waiting);
    assert!(guest.instance.is_at_rest());
    guest.instance.resolve(ticket, &42u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [42]);
}

#[test]
fn answers_may_come_in_any_order() {
    let mut guest = begun(
        &blocking(
            "(call $watch (call $ask (i32.const 0) (i32.const 16)))
            (call $watch (call $ask (i32.const 0) (i32.const 20)))
            (call $log (call $set.poll (call $set) (i32.const 0)))
            (drop (call $set.wait (call $set) (i32.const 0)))
            (call $log (i32.load (i32.const 16))) (call $log (i32.load (i32.const 20)))
            (drop (call $set.wait (call $set) (i32.const 0)))
            (call $log (i32.load (i32.const 16)))",
        )
        .text(),
    );
    let [first, second] = [guest.defer(), guest.defer()];
    for (ticket, answer) in [(second, 22u32), (first, 11)] {
        guest.expect(Progress::Waiting);
        guest.instance.resolve(ticket, &answer).unwrap();
    }
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [0, 0, 22, 11]);
}

#[test]
fn a_late_string_is_allocated_while_the_guest_blocks() {
    let source =
        blocking("(call $name (i32.const 0)) (call $log (i32.load8_u (i32.load (i32.const 0))))")
            .declare(r#"(import "name" (func $name async (result string)))"#)
            .canon("name", &format!("lower (func $name) {HEAP}"), "(param i32)");
    let mut guest = begun(&source.text());
    let ticket = guest.defer();
    guest.expect(Progress::Waiting);
    guest.instance.resolve(ticket, "Ada").unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [u32::from(b'A')]);
}

#[test]
fn a_synchronous_function_cannot_wait() {
    let mut guest = begun(&running("(drop (call $ask-and-block (i32.const 0)))").text());
    guest.defer();
    assert_broke(guest.next(), "synchronous function waits");
}

#[test]
fn a_yield_gives_the_host_a_turn_and_keeps_the_context() {
    let by_callback = with_callback(
        "run",
        "(call $context.set (i32.const 5)) (i32.const 1)",
        &format!("(call $log (call $context.get)) {EXIT}"),
    );
    let by_builtin = blocking(
        "(call $context.set (i32.const 5)) (drop (call $yield)) (call $log (call $context.get))",
    );
    for source in [by_callback, by_builtin] {
        let mut guest = begun(&source.text());
        guest.expect(Progress::Yielded);
        guest.expect(Progress::Finished);
        assert_eq!(guest.log, [5]);
    }
}

#[test]
fn a_task_may_go_on_after_it_has_returned() {
    let source = Source::new(
        r#"(func (export "run") (result i32) (call $return-u32 (i32.const 9)) (i32.const 1))
        (func (export "callback") (param i32 i32 i32) (result i32)
            (call $log (i32.const 1)) (i32.const 0))"#,
    );
    let mut guest = Guest::new(&source.export("run", "async (result u32)", CALLBACK).text());
    assert_eq!(guest.call("run", &()), Ok(9u32));
    assert_eq!(guest.log, [1]);
}

#[test]
fn waiting_for_nothing_is_a_deadlock() {
    let mut guest = begun(&with_callback("run", "(call $wait)", "unreachable").text());
    assert_eq!(guest.next(), Err(Trap::Deadlock));
}

#[test]
fn the_rules_of_a_task_hold() {
    for (start, rule) in [
        ("(i32.const 0)", "exits without"),
        ("(i32.const 3)", "unknown code"),
        ("(i32.const 0x52)", "handle is unknown"),
        ("(call $return) (call $return) (i32.const 0)", "returns twice"),
        ("(call $return-u32 (i32.const 0)) (i32.const 0)", "does not match"),
        ("(call $task.cancel) (i32.const 0)", "not asked for"),
        ("(call $backpressure.dec) (i32.const 0)", "out of range"),
        ("(call $set.poll (call $set) (i32.const 0xfffc))", "out of bounds"),
    ] {
        assert_broke(begun(&with_callback("run", start, "unreachable").text()).next(), rule);
    }
    for (misuse, rule) in [
        ("(call $subtask.drop (call $subtask))", "before it has resolved"),
        ("(call $watch) (call $set.drop (call $set))", "has members"),
        ("(call $watch) (drop (call $cancel (i32.const 1)))", "while in a waitable set"),
    ] {
        let mut guest = begun(&blocking(&format!("{ASK} {misuse}")).text());
        guest.defer();
        assert_broke(guest.next(), rule);
    }
}

#[test]
fn task_return_must_read_as_its_function_does() {
    let returning_with = |options: &str| {
        let source =
            Source::new(r#"(func (export "run") (call $return-text (i32.const 0) (i32.const 0)))"#)
                .declare(
                    r#"(core instance $other (instantiate $libc))
            (alias core export $other "memory" (core memory $other))"#,
                )
                .canon(
                    "return-text",
                    &format!("task.return (result string) {options}"),
                    "(param i32 i32)",
                )
                .export("run", "async (result string)", "async (memory $memory)");
        Guest::new(&source.text()).call::<Value>("run", &())
    };
    assert_eq!(returning_with("(memory $memory)"), Ok(Value::Text(String::new())));
    assert_broke(returning_with("(memory $other)"), "does not match");
    assert_broke(returning_with("(memory $memory) string-encoding=utf16"), "does not match");
}

#[test]
fn task_return_with_no_result_must_name_its_functions_memory_too() {
    let lifted_with = |options: &str| {
        let source = Source::new(r#"(func (export "run") (call $done))"#)
            .canon("done", "task.return (memory $memory)", "")
            .export("run", "async", options);
        Guest::new(&source.text()).run(&())
    };
    assert_eq!(lifted_with("async (memory $memory)"), Ok(()));
    assert_broke(lifted_with("async"), "does not match");
}

#[test]
fn a_tail_call_may_reach_an_import_or_a_builtin() {
    let mut guest = begun(&running("(return_call $log (i32.const 3))").text());
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [3]);

    begun(&running("(return_call $backpressure.inc)").text()).expect(Progress::Finished);
    assert_broke(begun(&running("(return_call $backpressure.dec)").text()).next(), "out of range");
}

#[test]
fn a_late_answer_does_not_complete_the_call_that_has_its_handle_now() {
    let mut guest = begun(
        &blocking(&format!(
            "(local $call i32)
            (call $log (local.tee $call {ASK}))
            (drop (call $cancel (call $subtask (local.get $call))))
            (call $subtask.drop (call $subtask (local.get $call)))
            (call $log (local.tee $call {ASK}))
            (call $watch (local.get $call))
            (drop (call $set.wait (call $set) (i32.const 8)))
            {LOG_ANSWER}"
        ))
        .text(),
    );
    let old = guest.defer();
    guest.expect(Progress::Cancelled(old));
    let new = guest.defer();
    guest.expect(Progress::Waiting);
    guest.instance.resolve(old, &1u32).unwrap();
    guest.expect(Progress::Waiting);
    guest.instance.resolve(new, &2u32).unwrap();
    guest.instance.resolve(new, &3u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [1 << 4 | STARTED, 1 << 4 | STARTED, 2]);
}

#[test]
fn a_late_answer_does_not_reach_the_instance_that_took_over() {
    let mut guest = begun(&asking().text());
    let old = guest.defer();
    guest.restart();
    guest.begin("run", &()).unwrap();
    guest.defer();
    guest.expect(Progress::Waiting);
    guest.instance.resolve(old, &1u32).unwrap();
    guest.expect(Progress::Waiting);
}

#[test]
fn cancelling_a_finished_call_reports_that_it_returned() {
    let source = blocking(&format!(
        "(call $subtask {ASK}) (drop (call $yield)) (call $log (call $cancel)) {LOG_ANSWER}"
    ));
    let mut finished = begun(&source.text());
    let ticket = finished.defer();
    finished.expect(Progress::Yielded);
    finished.instance.resolve(ticket, &42u32).unwrap();
    finished.expect(Progress::Finished);
    assert_eq!(finished.log, [RETURNED, 42]);

    let mut open = begun(&source.text());
    let ticket = open.defer();
    open.expect(Progress::Yielded);
    open.expect(Progress::Cancelled(ticket));
    open.expect(Progress::Finished);
    assert_eq!(open.log, [CANCELLED, 0]);
}

#[test]
fn a_million_calls_that_wait_leak_nothing() {
    let again = format!("(call $watch {ASK}) (call $wait)");
    let source =
        with_callback("run", &again, &format!("(call $subtask.drop (local.get $handle)) {again}"));
    let room_for_one = limits(|it| (it.subtasks_max, it.handles_max) = (1, 2));
    let mut guest = Guest::within(&source.text(), &room_for_one);
    guest.begin("run", &()).unwrap();
    let heap = allocation_counter::measure(|| {
        for answer in 0..1_000_000u32 {
            let ticket = guest.defer();
            guest.expect(Progress::Waiting);
            guest.instance.resolve(ticket, &answer).unwrap();
        }
    });
    assert_eq!(heap.count_total, 0);
}

#[test]
fn a_trap_with_calls_pending_is_what_every_later_step_gives() {
    let mut guest = begun(&blocking(&format!("(drop {ASK}) (drop {ASK}) unreachable")).text());
    let tickets = [guest.defer(), guest.defer()];
    assert_eq!(guest.next(), Err(Trap::Unreachable));
    assert_eq!(guest.next(), Err(Trap::Unreachable));
    assert_eq!(guest.begin("run", &()), Err(Trap::Unreachable));
    assert_eq!(guest.instance.answer(&()), Err(Trap::Unreachable));
    for ticket in tickets {
        assert_eq!(guest.instance.resolve(ticket, &0u32), Err(Trap::Unreachable));
    }
}
