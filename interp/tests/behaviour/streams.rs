//! One task wakes another through a stream with no payload, and outlives its call.

use pipit_interp::{Progress, Trap};

use crate::guest::{Guest, assert_broke, begun};
use crate::source::{CALLBACK, Source};

const BLOCKED: u32 = u32::MAX;
const DROPPED: u32 = 1;
const CANCELLED: u32 = 2;
const READ_EVENT: u32 = 2;
const WRITE_EVENT: u32 = 3;

const fn completed(count: u32) -> u32 {
    count << 4
}

/// `run` opens a stream and does `start`. `poke` is another export, which does `poke` and returns.
fn streaming(start: &str, callback: &str, poke: &str) -> String {
    let code = format!(
        r#"(global $reader (mut i32) (i32.const 0))
        (global $writer (mut i32) (i32.const 0))
        (func $open (local $both i64)
            (global.set $reader (i32.wrap_i64 (local.tee $both (call $new))))
            (global.set $writer (i32.wrap_i64 (i64.shr_u (local.get $both) (i64.const 32)))))
        (func $r (param i32) (call $log (call $read (global.get $reader) (i32.const 0) (local.get 0))))
        (func $w (param i32) (call $log (call $write (global.get $writer) (i32.const 0) (local.get 0))))
        (func $event (param $end i32)
            (call $join (local.get $end) (call $set))
            (call $log (call $set.poll (call $set) (i32.const 0)))
            (call $log (i32.load (i32.const 4)))
            (call $join (local.get $end) (i32.const 0)))
        (func (export "run") (result i32) (call $open) {start})
        (func (export "poke") (result i32) {poke} (call $return) (i32.const 0))
        (func (export "callback") (param $code i32) (param i32) (param $result i32) (result i32) {callback})"#
    );
    let (copy, cancel) = ("(param i32 i32 i32) (result i32)", "(param i32) (result i32)");
    Source::new(&code)
        .declare("(type $unit (stream))")
        .canon("new", "stream.new $unit", "(result i64)")
        .canon("read", "stream.read $unit async", copy)
        .canon("write", "stream.write $unit async", copy)
        .canon("cancel-read", "stream.cancel-read $unit", cancel)
        .canon("cancel-write", "stream.cancel-write $unit", cancel)
        .canon("drop-reader", "stream.drop-readable $unit", "(param i32)")
        .canon("drop-writer", "stream.drop-writable $unit", "(param i32)")
        .export("run", "async", CALLBACK)
        .export("poke", "async", CALLBACK)
        .text()
}

/// Each word is a read or a write with its count, as in `r3`, or a verb for one end.
fn play(words: &str) -> Result<Vec<u32>, Trap> {
    let instruction = |word: &str| match word {
        "event-r" => "(call $event (global.get $reader))".into(),
        "event-w" => "(call $event (global.get $writer))".into(),
        "cancel-r" => "(call $log (call $cancel-read (global.get $reader)))".into(),
        "cancel-w" => "(call $log (call $cancel-write (global.get $writer)))".into(),
        "drop-r" => "(call $drop-reader (global.get $reader))".into(),
        "drop-w" => "(call $drop-writer (global.get $writer))".into(),
        "join-r" => "(call $join (global.get $reader) (call $set))".into(),
        "drop-set" => "(call $set.drop (call $set))".into(),
        "swap" => "(global.set $reader (global.get $writer))".into(),
        _ => format!("(call ${} (i32.const {}))", &word[..1], &word[1..]),
    };
    let body: String = words.split(' ').map(instruction).collect();
    let mut guest =
        begun(&streaming(&format!("{body} (call $return) (i32.const 0)"), "unreachable", ""));
    guest.finish().map(|()| guest.log)
}

#[test]
fn reads_and_writes_meet_as_the_specification_has_them() {
    for (words, results) in [
        ("r1 w1 event-r", &[BLOCKED, completed(1), READ_EVENT, completed(1)][..]),
        ("w5 r2 r9 event-w", &[BLOCKED, completed(2), completed(3), WRITE_EVENT, completed(5)]),
        ("r1 w1 w1 cancel-r r1", &[BLOCKED, completed(1), BLOCKED, completed(1), completed(1)]),
        ("r1 cancel-r w1 cancel-w", &[BLOCKED, CANCELLED, BLOCKED, CANCELLED]),
        ("r1 w0 cancel-r", &[BLOCKED, completed(0), CANCELLED]),
        ("r0 w0 w1 event-r", &[BLOCKED, completed(0), BLOCKED, READ_EVENT, completed(0)]),
        (
            "r3 w1 drop-w event-r drop-r",
            &[BLOCKED, completed(1), READ_EVENT, completed(1) | DROPPED],
        ),
        ("drop-r w1 drop-w", &[DROPPED]),
        ("join-r drop-r drop-set", &[]),
    ] {
        assert_eq!(play(words).as_deref(), Ok(results), "{words}");
    }
}

#[test]
fn an_end_that_is_misused_traps() {
    for words in [
        "r1 r1",
        "r1 drop-r",
        "cancel-r",
        "r1 join-r cancel-r",
        "drop-w r1 r1",
        "swap r1",
        "r268435456",
    ] {
        assert_broke(play(words), "out of turn");
    }
    assert_broke(play("drop-r r1"), "handle is unknown");
    assert_broke(play("join-r drop-set"), "has members");
    let endless = streaming("(loop (call $open) (br 0)) unreachable", "unreachable", "");
    assert_eq!(begun(&endless).next(), Err(Trap::TooMany { what: "ends of streams", max: 128 }));
}

const SLEEP: &str =
    "(call $r (i32.const 1)) (call $join (global.get $reader) (call $set)) (call $wait)";

#[test]
fn a_task_that_has_returned_is_left_behind_and_goes_on_once_a_later_call_wakes_it() {
    let woken = "(call $log (local.get $code)) (call $log (local.get $result)) (i32.const 0)";
    let mut guest =
        begun(&streaming(&format!("(call $return) {SLEEP}"), woken, "(call $w (i32.const 1))"));
    guest.expect(Progress::Yielded);
    assert!(guest.instance.leave_task() && !guest.instance.resume_task());
    guest.begin("poke", &()).and_then(|()| guest.finish()).unwrap();
    assert_eq!(guest.log, [BLOCKED, completed(1)]);
    assert!(guest.instance.resume_task());
    guest.finish().unwrap();
    assert_eq!(guest.log[2..], [READ_EVENT, completed(1)]);
    assert!(!guest.instance.resume_task());
}

#[test]
fn a_task_that_has_yet_to_return_is_not_left_behind() {
    let mut guest = begun(&streaming(SLEEP, "unreachable", ""));
    guest.expect(Progress::Yielded);
    assert!(!guest.instance.leave_task());
    assert_eq!(guest.next(), Err(Trap::Deadlock));
    assert!(!guest.instance.leave_task() && !guest.instance.resume_task());
}

#[test]
fn the_task_that_would_fill_the_table_is_not_left_behind() {
    let ask = "(call $watch (call $ask (i32.const 7) (i32.const 0))) (call $return) (call $wait)";
    let mut guest = Guest::new(&crate::source::with_callback("run", ask, "unreachable").text());
    let mut leaves = || {
        guest.begin("run", &()).unwrap();
        guest.defer();
        guest.expect(Progress::Waiting);
        guest.instance.leave_task()
    };
    assert_eq!((0..).take_while(|_| leaves()).count(), 7);
}
