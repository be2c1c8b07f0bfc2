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
