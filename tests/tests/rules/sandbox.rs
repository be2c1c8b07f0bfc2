//! WASI, as a sandbox that leads nowhere.

use std::collections::BTreeSet;

use pipit_core::{HalfStatus, Level, Side};
use pipit_tests::{Mod, assert_has};

use crate::support::*;

#[test]
fn standard_output_and_error_go_to_the_log_of_the_mod() {
    let script = "init: print one\\ntwo; eprint three";
    let (mut game, _) = with_ada([Mod::new(A).server(script).client(script)]);
    for realm in ["server", "client:ada"] {
        let own = game.lines().iter().filter(|line| line.speaker == A && line.realm == realm);
        let lines: Vec<_> = own.map(|line| (line.level, &*line.text)).collect();
        assert_eq!(lines, [(Level::Info, "one"), (Level::Info, "two"), (Level::Warn, "three")]);
    }
}

#[test]
fn a_long_printed_line_is_logged_in_pieces_that_split_no_character() {
    let mut game = start([Mod::new(A).server("init: print #700€")]);
    let pieces = game.said(A);
    assert!(pieces.len() > 1);
    assert_eq!(pieces.concat(), "€".repeat(700));
}

#[test]
fn there_is_no_environment_argument_input_file_or_socket() {
    let script = "init: env; stdin; open Cargo.toml; open /; bind";
    let (mut game, _) = with_ada([Mod::new(A).server(script).client(script)]);
    let expected = [
        "env -> ok vars=0 args=0",
        "stdin -> ok 0 bytes",
        "open Cargo.toml -> ok NotFound",
        "open / -> ok NotFound",
        "bind -> ok PermissionDenied",
    ];
    assert_eq!(game.said(A), [expected, expected].concat());
}

#[test]
fn clocks_stand_still_within_a_tick_and_follow_the_ticks() {
    let mut game = start([Mod::new(A).server("init: clock; burn 9000; clock\ntick@90: clock")]);
    let start = "clock -> ok elapsed=0 wall=1767225600000";
    assert_eq!(
        game.steps(90).said(A),
        [start, start, "clock -> ok elapsed=1500 wall=1767225601500"]
    );
}

#[test]
fn a_sleep_ends_on_the_first_tick_that_is_late_enough() {
    let mut game =
        start([Mod::new(A).server("tick@1: sleep 0; log a; sleep 50; log b; sleep 51; log c")]);
    assert_eq!(timeline(game.steps(9), A), ["1 a", "4 b", "8 c"]);
}

#[test]
fn random_bytes_follow_the_seed_and_differ_between_mods_realms_and_players() {
    let draws = |seed| {
        let drawing = |id| Mod::new(id).server("init: random");
        let mut workshop = unhurried([drawing(A).client("init: random"), drawing(B)]);
        workshop.options.seed = seed;
        let mut game = workshop.start();
        seat(&mut game, 2);
        [game.steps(1).said(A), game.said(B)].concat()
    };
    let first = draws(1);
    assert_eq!(first, draws(1));
    let distinct: BTreeSet<_> = first.into_iter().chain(draws(2)).collect();
    assert_eq!(distinct.len(), 8, "{distinct:#?}");
}

#[test]
fn exit_is_a_failure_even_with_status_zero() {
    let mut game = start([Mod::new(A).server("tick@1: exit; log after")]);
    assert_has(&complaints(game.steps(1)), &["test:a failed in on_tick", "`exit`"]);
    assert_eq!(status(&game, A, Side::Server), HalfStatus::Restarted);
    assert_lines(&game.said(A), &[]);
}

#[test]
fn random_bytes_come_16_kib_at_a_time_and_no_more() {
    let asking_for = |bytes: u32| {
        let half = format!(
            r#"(component
              (import "wasi:random/random@0.2.0" (instance $random
                (export "get-random-bytes" (func (param "len" u64) (result (list u8))))))
              (core module $heap (memory (export "memory") 1)
                (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 8)))
              (core instance $heap (instantiate $heap))
              (core func $get (canon lower (func $random "get-random-bytes")
                (memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))))
              (core module $main (import "" "get" (func $get (param i64 i32)))
                (func (export "init") (call $get (i64.const {bytes}) (i32.const 0))))
              (core instance $main (instantiate $main (with "" (instance (export "get" (func $get))))))
              (func $init async (canon lift (core func $main "init")))
              (instance $api (export "init" (func $init)))
              (export "ironlark:host/server-api@0.1.0" (instance $api)))"#
        );
        complaints(&mut start([Mod::new(A).half(Side::Server, wat::parse_str(half).unwrap())]))
    };
    assert_lines(&asking_for(16 << 10), &[]);
    assert_has(&asking_for((16 << 10) + 1), &["failed in init", "16 KiB of random bytes"]);
}

/// What the host has to say of a half whose `init` runs these instructions, with `$write` and `$poll`.
fn streaming(instructions: &str) -> Vec<String> {
    let half = format!(
        r#"(component
          (import "wasi:io/error@0.2.0" (instance $errors (export "error" (type (sub resource)))))
          (alias export $errors "error" (type $error))
          (import "wasi:io/poll@0.2.0" (instance $polls
            (export "pollable" (type $pollable (sub resource)))
            (export "poll" (func (param "in" (list (borrow $pollable))) (result (list u32))))))
          (alias export $polls "pollable" (type $pollable))
          (import "wasi:io/streams@0.2.0" (instance $streams
            (export "output-stream" (type $stream (sub resource)))
            (type $cases (variant (case "last-operation-failed" (own $error)) (case "closed")))
            (export "stream-error" (type $fault (eq $cases)))
            (export "[method]output-stream.subscribe"
              (func (param "self" (borrow $stream)) (result (own $pollable))))
            (export "[method]output-stream.write"
              (func (param "self" (borrow $stream)) (param "contents" (list u8)) (result (result (error $fault)))))))
          (alias export $streams "output-stream" (type $stream))
          (import "wasi:cli/stdout@0.2.0" (instance $cli (export "get-stdout" (func (result (own $stream))))))
          (core module $heap (memory (export "memory") 1)
            (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 0x4000)))
          (core instance $heap (instantiate $heap))
          (alias core export $heap "memory" (core memory $memory))
          (core func $stdout (canon lower (func $cli "get-stdout")))
          (core func $subscribe (canon lower (func $streams "[method]output-stream.subscribe")))
          (core func $write (canon lower (func $streams "[method]output-stream.write") (memory $memory)))
          (core func $poll (canon lower (func $polls "poll") (memory $memory) (realloc (core func $heap "realloc"))))
          (core module $main
            (import "" "memory" (memory 1))
            (import "" "stdout" (func $stdout (result i32)))
            (import "" "subscribe" (func $subscribe (param i32) (result i32)))
            (import "" "write" (func $write-to (param i32 i32 i32 i32)))
            (import "" "poll" (func $poll-list (param i32 i32 i32)))
            (func $write (param $bytes i32)
              (memory.fill (i32.const 16) (i32.const 0x78) (local.get $bytes))
              (call $write-to (call $stdout) (i32.const 16) (local.get $bytes) (i32.const 0)))
            (func $poll (param $count i32) (local $i i32)
              (loop $again
                (i32.store offset=16 (i32.shl (local.get $i) (i32.const 2)) (call $subscribe (call $stdout)))
                (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $count))))
              (call $poll-list (i32.const 16) (local.get $count) (i32.const 0))
              (if (i32.ne (i32.load (i32.const 4)) (local.get $count)) (then unreachable)))
            (func (export "init") {instructions}))
          (core instance $main (instantiate $main (with "" (instance
            (export "memory" (memory $memory)) (export "stdout" (func $stdout))
            (export "subscribe" (func $subscribe)) (export "write" (func $write)) (export "poll" (func $poll))))))
          (func $init async (canon lift (core func $main "init")))
          (instance $api (export "init" (func $init)))
          (export "ironlark:host/server-api@0.1.0" (instance $api)))"#
    );
    complaints(&mut start([Mod::new(A).half(Side::Server, wat::parse_str(half).unwrap())]))
}

#[test]
fn one_write_takes_4_kib_and_no_more() {
    assert_lines(&streaming("(call $write (i32.const 4096))"), &[]);
    assert_has(&streaming("(call $write (i32.const 4097))"), &["failed in init", "4096 bytes"]);
}

#[test]
fn one_poll_takes_from_1_to_32_pollables() {
    let polling = |count: u32| streaming(&format!("(call $poll (i32.const {count}))"));
    for count in [1, 32] {
        assert_lines(&polling(count), &[]);
    }
    for count in [0, 33] {
        assert_has(&polling(count), &["failed in init", "limit of 32"]);
    }
}
