//! The host's resources are given, lent and dropped.

use pipit_interp::{Borrow, Own, Progress};

use crate::guest::{CANCELLED, File, Guest, assert_broke, begun};
use crate::source::{Source, blocking};

pub(crate) const FILES: &str = r#"
    (import "test:host/files" (instance $files
        (export "file" (type $file (sub resource)))
        (export "folder" (type (sub resource)))
        (export "open" (func (result (own $file))))
        (export "close" (func (param "file" (own $file))))
        (export "flush" (func async (param "file" (borrow $file))))))
    (alias export $files "file" (type $file))
    (alias export $files "folder" (type $folder))"#;

pub(crate) fn with_files(source: Source) -> Source {
    source
        .declare(FILES)
        .canon("open", r#"lower (func $files "open")"#, "(result i32)")
        .canon("close", r#"lower (func $files "close")"#, "(param i32)")
        .canon("flush", r#"lower (func $files "flush") async"#, "(param i32) (result i32)")
        .canon("file.drop", "resource.drop $file", "(param i32)")
        .canon("folder.drop", "resource.drop $folder", "(param i32)")
}

/// More than a guest could hold or guess.
const REP: u64 = 0xfeed_0000_0001;

/// A guest that has opened `$file`, and goes on with `rest`.
fn opened(rest: &str) -> Guest {
    let body = format!("(local $file i32) (local.set $file (call $open)) {rest}");
    let mut guest = begun(&with_files(blocking(&body)).text());
    guest.expect_import().answer(&Own::<File>::new(REP)).unwrap();
    guest
}

fn expect_flush(guest: &mut Guest) {
    let (file,): (Borrow<File>,) = guest.expect_import().arguments().unwrap();
    assert_eq!(file.rep, REP);
}

/// A guest whose `run` is lent a file.
fn borrowing(body: &str) -> Guest {
    let source = with_files(Source::new(&format!(r#"(func (export "run") (param i32) {body})"#)));
    let mut guest =
        Guest::new(&source.export("run", r#"(param "file" (borrow $file))"#, "").text());
    guest.begin("run", &(Borrow::<File>::new(REP),)).unwrap();
    guest
}

#[test]
fn the_host_hears_of_a_drop() {
    let mut guest = opened("(call $log (local.get $file)) (call $file.drop (local.get $file))");
    let room = guest.instance.handles_free();
    guest.expect(Progress::Dropped(REP));
    guest.expect(Progress::Finished);
    assert_eq!(guest.log, [1]);
    assert_eq!(guest.instance.handles_free(), room + 1);
}

#[test]
fn an_owned_argument_leaves_the_guest() {
    let mut guest = opened("(call $close (local.get $file)) (call $file.drop (local.get $file))");
    let (file,): (Own<File>,) = guest.expect_import().arguments().unwrap();
    assert_eq!(file.rep, REP);
    guest.instance.answer(&()).unwrap();
    assert_broke(guest.next(), "handle is unknown");
}

#[test]
fn a_handle_cannot_be_forged_or_change_its_type() {
    assert_broke(opened("(call $folder.drop (local.get $file))").next(), "another type");
    assert_broke(opened("(call $set.drop (local.get $file))").next(), "another type");
    for forged in [0, 2, -1] {
        let mut guest = opened(&format!("(call $close (i32.const {forged}))"));
        assert_broke(guest.expect_import().arguments::<(Own<File>,)>(), "handle is unknown");
    }
}

#[test]
fn a_borrow_lasts_until_the_guest_learns_that_the_call_is_over() {
    let flush_and_drop =
        "(drop (call $flush (local.get $file))) (call $file.drop (local.get $file))";
    let mut answered = opened(flush_and_drop);
    expect_flush(&mut answered);
    answered.instance.answer(&()).unwrap();
    answered.expect(Progress::Dropped(REP));

    let mut deferred = opened(flush_and_drop);
    expect_flush(&mut deferred);
    deferred.instance.defer().unwrap();
    assert_broke(deferred.next(), "while a call borrows it");

    let mut resolved = opened(
        "(call $watch (call $flush (local.get $file)))
        (drop (call $set.wait (call $set) (i32.const 0)))
        (call $file.drop (local.get $file))",
    );
    expect_flush(&mut resolved);
    let ticket = resolved.instance.defer().unwrap();
    resolved.expect(Progress::Waiting);
    resolved.instance.resolve(ticket, &()).unwrap();
    resolved.expect(Progress::Dropped(REP));
}

#[test]
fn a_cancelled_call_keeps_no_borrow() {
    for cancel in ["$cancel", "$cancel-async"] {
        let mut guest = opened(&format!(
            "(call $log (call {cancel} (call $subtask (call $flush (local.get $file)))))
            (call $file.drop (local.get $file))"
        ));
        expect_flush(&mut guest);
        let ticket = guest.instance.defer().unwrap();
        guest.expect(Progress::Cancelled(ticket));
        guest.expect(Progress::Dropped(REP));
        assert_eq!(guest.log, [CANCELLED]);
    }
}

#[test]
fn a_guest_must_drop_what_it_was_lent_and_cannot_give_it_away() {
    borrowing("(call $file.drop (local.get 0))").expect(Progress::Finished);
    assert_broke(borrowing("").next(), "holds a borrowed handle");

    let mut thief = borrowing("(call $close (local.get 0))");
    assert_broke(thief.expect_import().arguments::<(Own<File>,)>(), "passed as an owned one");
}
