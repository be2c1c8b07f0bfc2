//! Components inside one component call, hold back and cancel each other.

use pipit_interp::{Compiler, Fit, Limits, List, Progress, Text, Ticket, Trap, Validated};

use crate::guest::{
    CANCELLED, CANCELLED_BEFORE_STARTED, Guest, RETURNED, STARTED, STARTING, assert_broke, begun,
};
use crate::source::{HEAP, Source, blocking, running, with_callback};

const TASK_CANCELLED: u32 = 6;
const BLOCKED: u32 = u32::MAX;

/// Waits for the next event, and logs its subtask and that one's state.
const LOG_EVENT: &str = "(drop (call $set.wait (call $set) (i32.const 8)))
    (call $log (i32.load (i32.const 8))) (call $log (i32.load (i32.const 12)))";

/// A caller that may `$work`, `$work-and-block`, and `$hold` or `$release` new calls.
pub(crate) fn calling(body: &str, callee: &Source) -> String {
    wired(blocking(body), callee)
}

fn wired(caller: Source, callee: &Source) -> String {
    let callee = callee.clone().append(
        r#"(func (export "hold") (canon lift (core func $backpressure.inc)))
        (func (export "release") (canon lift (core func $backpressure.dec)))"#,
    );
    caller
        .declare(
            r#"(import "callee" (instance $callee
                (export "work" (func async)) (export "hold" (func)) (export "release" (func))))"#,
        )
        .canon("work", r#"lower (func $callee "work") async"#, "(result i32)")
        .canon("work-and-block", r#"lower (func $callee "work")"#, "")
        .canon("hold", r#"lower (func $callee "hold")"#, "")
        .canon("release", r#"lower (func $callee "release")"#, "")
        .composed_with(&callee)
}

fn yielding_once() -> Source {
    with_callback("work", "(i32.const 1)", "(call $return) (i32.const 0)")
}

/// Holds its component while it blocks on the host.
pub(crate) fn blocking_on_the_host() -> Source {
    Source::new(r#"(func (export "work") (call $log (call $ask-and-block (i32.const 0))))"#)
        .export("work", "async", "")
}

fn log_of(text: &str) -> Vec<u32> {
    let mut guest = begun(text);
    guest.finish().unwrap();
    guest.log
}

#[test]
fn an_async_caller_goes_on_while_its_callee_waits_for_the_host() {
    let body = format!("(call $watch (call $work)) (call $log (i32.const 100)) {LOG_EVENT}");
    let mut guest = begun(&calling(&body, &blocking_on_the_host()));
    let ticket = guest.defer();
    guest.expect(Progress::Waiting);
    guest.instance.resolve(ticket, &200u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [100, 200, 1, RETURNED]);
}

#[test]
fn a_second_call_waits_to_enter_a_component_that_is_held() {
    let body = "(call $log (call $work)) (call $log (call $work)) (call $work-and-block)";
    let mut guest = begun(&calling(body, &blocking_on_the_host()));
    for answer in [100u32, 200, 300] {
        let ticket = guest.defer();
        guest.expect(Progress::Waiting);
        guest.instance.resolve(ticket, &answer).unwrap();
    }
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [1 << 4 | STARTED, 2 << 4 | STARTING, 100, 200, 300]);
}

#[test]
fn backpressure_holds_calls_back_and_lets_them_in_by_turns() {
    let body = format!(
        "(call $hold) (call $watch (call $work))
        (drop (call $yield))
        (call $log (call $set.poll (call $set) (i32.const 8)))
        (call $release) (call $watch (call $work))
        {LOG_EVENT} {LOG_EVENT}"
    );
    let callee = with_callback("work", "(call $wait)", "unreachable");
    assert_eq!(log_of(&calling(&body, &callee)), [0, 1, STARTED, 3, STARTED]);
}

#[test]
fn backpressure_that_never_ends_is_a_deadlock() {
    let mut guest = begun(&calling("(call $hold) (call $work-and-block)", &yielding_once()));
    assert_eq!(guest.finish(), Err(Trap::Deadlock));
}

#[test]
fn a_call_that_is_cancelled_before_it_starts_never_runs() {
    let body = "(call $hold) (call $log (call $cancel (call $subtask (call $work))))
        (call $release) (drop (call $yield))";
    let callee = with_callback("work", "unreachable", "unreachable");
    assert_eq!(log_of(&calling(body, &callee)), [CANCELLED_BEFORE_STARTED]);
}

/// One call leaves a task that waits for the ticket, and then cancels `$work`. The next leaves
/// `$work` ready to enter, and the host resumes that.
fn resuming_a_callee() -> (Guest, Ticket) {
    let start = "(call $return)
        (if (i32.eqz (global.get $the-set)) (then
            (call $watch (call $ask (i32.const 0) (i32.const 0))) (return (call $wait))))
        (call $hold) (i32.store (i32.const 16) (call $subtask (call $work))) (call $release)
        (i32.const 0)";
    let woken = "(call $log (call $cancel (i32.load (i32.const 16)))) (i32.const 0)";
    let callee = with_callback("work", "(call $wait)", "(call $wait)");
    let bytes = wat::parse_str(wired(with_callback("run", start, woken), &callee)).unwrap();
    let (limits, mut fit) = (Limits::default(), Fit::default());
    fit.is_savable = true;
    let validated = Validated::new(&bytes, &limits).unwrap();
    let mut guest = Guest::of(Compiler::new(&limits).unwrap().compile(validated, &fit).unwrap());
    guest.begin("run", &()).unwrap();
    let ticket = guest.defer();
    guest.expect(Progress::Waiting);
    assert!(guest.instance.leave_task());
    guest.run(&()).unwrap();
    assert!(guest.instance.resume_task());
    (guest, ticket)
}

#[test]
fn a_resumed_callee_can_be_cancelled_before_it_starts() {
    let (mut guest, ticket) = resuming_a_callee();
    guest.instance.resolve(ticket, &0u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [CANCELLED_BEFORE_STARTED]);
}

#[test]
fn a_resumed_callee_that_waits_can_be_left_again() {
    let (mut guest, _) = resuming_a_callee();
    guest.expect(Progress::Waiting);
    assert!(guest.instance.leave_task());
}

#[test]
fn a_resumed_callee_that_nothing_wakes_is_no_deadlock() {
    let start = "(call $hold) (drop (call $work)) (call $release) (call $return) (i32.const 0)";
    let callee = with_callback("work", "(call $wait)", "unreachable");
    let mut guest = begun(&wired(with_callback("run", start, "unreachable"), &callee));
    guest.expect(Progress::Finished);
    assert!(guest.instance.resume_task());
    guest.expect(Progress::Finished);
}

#[cfg(feature = "save")]
#[test]
fn a_resumed_callee_can_be_saved() {
    use pipit_interp::save::{Reader, Writer};

    let ((mut guest, _), mut bytes) = (resuming_a_callee(), Vec::new());
    let mut keep = |piece: &[u8]| bytes.extend_from_slice(piece);
    let mut writer = Writer::new(&mut keep);
    guest.instance.save(&mut writer);
    writer.flush();
    drop(writer);
    guest.instance = guest.linked.instantiate().unwrap();
    assert_eq!(guest.instance.resume(&mut Reader { rest: &bytes, known: () }), Ok(()));
    guest.expect(Progress::Waiting);
}

#[test]
fn a_callee_that_is_asked_to_cancel_may_agree_or_return() {
    for (reply, status) in [("$task.cancel", CANCELLED), ("$return", RETURNED)] {
        let callback = format!("(call $log (local.get $event)) (call {reply}) (i32.const 0)");
        let callee = with_callback("work", "(call $wait)", &callback);
        let body = "(call $log (call $cancel (call $subtask (call $work))))";
        assert_eq!(log_of(&calling(body, &callee)), [TASK_CANCELLED, status]);
    }
}

#[test]
fn a_callee_may_take_its_time_to_cancel() {
    let callee = with_callback(
        "work",
        "(call $wait)",
        "(if (local.get $event) (then (return (i32.const 1)))) (call $task.cancel) (i32.const 0)",
    );
    let body = "(call $log (call $cancel (call $subtask (call $work))))";
    assert_eq!(log_of(&calling(body, &callee)), [CANCELLED]);

    let body = format!(
        "(call $watch (call $work)) (call $log (call $cancel-async (i32.const 1))) {LOG_EVENT}"
    );
    assert_eq!(log_of(&calling(&body, &callee)), [BLOCKED, 1, CANCELLED]);
}

#[test]
fn a_cancellation_waits_for_a_callee_that_is_blocked_in_its_code() {
    let callee = with_callback(
        "work",
        "(call $log (call $ask-and-block (i32.const 0))) (call $wait)",
        "(call $log (local.get $event)) (call $task.cancel) (i32.const 0)",
    );
    let mut guest =
        begun(&calling("(call $log (call $cancel (call $subtask (call $work))))", &callee));
    let ticket = guest.defer();
    guest.expect(Progress::Waiting);
    guest.instance.resolve(ticket, &100u32).unwrap();
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [100, TASK_CANCELLED, CANCELLED]);
}

#[test]
fn a_subtask_is_cancelled_only_once() {
    let callee = with_callback("work", "(call $wait)", "(call $wait)");
    let body = "(drop (call $cancel-async (call $subtask (call $work))))
        (drop (call $cancel-async (i32.const 1)))";
    assert_broke(begun(&calling(body, &callee)).finish(), "twice");
}

#[test]
fn a_callee_that_traps_leaves_no_caller_waiting() {
    let callee = with_callback("work", "(i32.const 1)", "unreachable");
    let body = "(drop (call $ask (i32.const 0) (i32.const 0))) (call $work-and-block)";
    let mut guest = begun(&calling(body, &callee));
    guest.defer();
    assert_eq!(guest.finish(), Err(Trap::Unreachable));
}

#[test]
fn a_destructor_runs_in_the_component_that_made_the_resource() {
    let callee = Source::new(r#"(func (export "make") (result i32) (call $new (i32.const 77)))"#)
        .declare("(type $thing (resource (rep i32) (dtor (core func $log))))")
        .canon("new", "resource.new $thing", "(param i32) (result i32)")
        .append(r#"(export $exported "thing" (type $thing))"#)
        .export("make", "(result (own $exported))", "");
    let caller = running("(call $drop (call $make)) (call $log (i32.const 1))")
        .declare(
            r#"(import "callee" (instance $callee
                (export "thing" (type $thing (sub resource)))
                (export "make" (func (result (own $thing))))))
            (alias export $callee "thing" (type $thing))"#,
        )
        .canon("make", r#"lower (func $callee "make")"#, "(result i32)")
        .canon("drop", "resource.drop $thing", "(param i32)");
    assert_eq!(log_of(&caller.composed_with(&callee)), [77, 1]);
}

/// Calls `$take` with 4,096 strings that are all the same 16 KiB: 64 MiB out of one page.
fn passing_aliased_strings(import: &str, take: &str) -> Source {
    running(
        "(local $at i32)
        (loop $fill
            (i64.store (local.get $at) (i64.const 0x4000_0000_8000))
            (local.set $at (i32.add (local.get $at) (i32.const 8)))
            (br_if $fill (i32.lt_u (local.get $at) (i32.const 0x8000))))
        (call $take (i32.const 0) (i32.const 4096))",
    )
    .declare(import)
    .canon("take", &format!("lower {take} (memory $memory)"), "(param i32 i32)")
}

const STRINGS: &str = r#"(param "strings" (list string))"#;

#[test]
fn aliased_strings_cost_the_host_no_memory() {
    let import = format!(r#"(import "take" (func $take {STRINGS}))"#);
    let mut guest = begun(&passing_aliased_strings(&import, "(func $take)").text());
    let heap = allocation_counter::measure(|| {
        let (strings,): (List<'_, Text<'_>>,) = guest.expect_import().arguments().unwrap();
        assert_eq!(strings.map(|text| text.unwrap().encoded_bytes()).sum::<usize>(), 64 << 20);
    });
    assert_eq!(heap.count_total, 0);
}

#[test]
fn aliased_strings_between_components_stop_at_the_fuel_of_one_piece() {
    let import =
        format!(r#"(import "callee" (instance $callee (export "take" (func {STRINGS}))))"#);
    let callee =
        Source::new(r#"(func (export "take") (param i32 i32))"#).export("take", STRINGS, HEAP);
    let caller = passing_aliased_strings(&import, r#"(func $callee "take")"#);
    let mut guest = begun(&caller.composed_with(&callee));
    let fuel_max = Limits::default().piece_fuel_max;
    let heap = allocation_counter::measure(|| {
        assert_eq!(guest.finish(), Err(Trap::PieceTooLarge { fuel_max }));
    });
    assert_eq!(heap.count_total, 0);
    assert!(guest.instance.fuel_spent() < fuel_max + 200_000);
}
