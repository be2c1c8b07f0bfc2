//! Each size, at its limit and one past it.

use pipit_core::{HalfStatus, Level, Limits, Side};
use pipit_tests::{Mod, Workshop, assert_has, raw_server};

use crate::support::*;

#[test]
fn a_signal_carries_the_payload_limit_of_its_profile_and_no_more() {
    for (profile, max) in [(Limits::DESKTOP, 65_536), (Limits::HANDHELD, 16_384)] {
        let script = format!(
            "init: -subscribe ping; -raise ping #{max}; raise ping #{}\nsignal: trace",
            max + 1
        );
        let workshop = unhurried([Mod::new(A).signal("Ping", "SERVER_MODS").server(&script)]);
        let said =
            workshop.limits(|it| (*it, it.step_fuel) = (profile, it.step_fuel)).start().said(A);
        assert_lines(
            &said,
            &[&format!("* -> error 2 *the limit is {max}"), &format!("signal *: #{max}")],
        );
    }
}

#[test]
fn a_newest_signal_carries_1_kib_and_no_more() {
    let both = Mod::new(A)
        .signal("Latest", "CLIENTS NEWEST")
        .server("join: -raise latest #1024; raise latest #1025; raise-to 1 latest #1025")
        .client("init: -subscribe latest\nsignal: trace");
    let refused = "* -> error 2 *the limit is 1024";
    assert_lines(&with_ada([both]).0.said(A), &[refused, refused, "signal *: #1024"]);
}

#[test]
fn a_request_and_its_answer_each_carry_64_kib_and_no_more() {
    let client = "init: request ask #65536; request ask #65537; request ask _";
    assert_lines(
        &with_ada([asking("request/2: answer #65537", client)]).0.said(A),
        &[
            "* -> ok #65536",
            "* -> error 2 the payload*limit is 65536",
            "* -> error 2 the answer*limit is 65536",
        ],
    );
}

#[test]
fn a_name_of_256_bytes_is_looked_up_and_a_longer_one_is_too_large() {
    let mut game = start([Mod::new(A).server("init: resolve signal #256; resolve signal #257")]);
    assert_lines(
        &game.said(A),
        &["* -> error 3 *test:a declares", "* -> error 2 the limit is 256 bytes*"],
    );
}

#[test]
fn the_longest_name_that_can_be_declared_resolves_in_full() {
    let word = "w".repeat(64);
    let id = format!("{word}:{word}");
    let script = format!("init: resolve signal {id}/signal/{word}; resolve signal {word}");
    let longest = Mod::new(&id).signal(&word.replacen('w', "W", 1), "SERVER_MODS").server(&script);
    assert_lines(&start([longest]).said(&id), &["* -> ok 0"; 2]);
}

#[test]
fn a_mod_fills_its_own_share_of_the_arena_and_gets_it_back_on_delivery() {
    let fill = "x4 raise test:a/signal/ping #65536; raise test:a/signal/ping #1";
    let script = format!("init: -subscribe test:a/signal/ping; {fill}\ntick@2: {fill}");
    let mut game = start([
        Mod::new(A).signal("Ping", "SERVER_MODS").server(&script),
        Mod::new(B).server(&format!("init: {fill}")),
    ]);
    let filled = ["* -> 4 ok", "* -> error 4 *share of 262144 bytes"];
    assert_lines(&game.steps(2).said(A), &filled.repeat(2));
    assert_lines(&game.said(B), &filled);
}

#[test]
fn a_session_with_no_room_for_whole_arenas_keeps_each_raiser_its_largest_payload() {
    let fill = "init: x4 raise test:a/signal/ping #65536";
    // The pool is left with what the guests start with, so empty seats are what the others grow into.
    let mods =
        [Mod::new(A).signal("Ping", "SERVER_MODS"), Mod::new(B).client(""), Mod::new("test:c")];
    let mut game = Workshop::of(mods.map(|it| it.server(fill)))
        .limits(|it| (it.memory_bytes_max, it.pool_bytes) = (16 << 20, 15 << 20))
        .start();
    for early in [A, B] {
        assert_lines(&game.said(early), &["* -> 4 ok"]);
    }
    assert_lines(&game.said("test:c"), &["* -> 1 ok*error 4 *65536 bytes, and what others leave*"]);
    assert_has(&game.host_said(Level::Info), &["count on 65536 bytes"]);
}

#[test]
fn open_requests_count_against_the_share_of_the_half_that_asks() {
    let both = asking("request: answer _", "init: gather 4 ask #65536; gather 5 ask #65536");
    assert_lines(
        &with_ada([both]).0.steps(2).said(A),
        &["* -> ok 4 answered", "* -> ok 4 answered, error 4 *share of 262144 bytes"],
    );
}

const CUT: &str = "cut the log of test:a: *8192 bytes a line and 64 lines a call";

#[test]
fn a_log_line_is_cut_at_8_kib_between_characters_with_one_host_line() {
    for (text, kept, notices) in [("#8192", 8192, 0), ("#8193", 8192, 1), ("#2731€", 8190, 1)] {
        let mut game = start([Mod::new(A).server(&format!("init: x2 log {text}"))]);
        assert_eq!(game.said(A).iter().map(String::len).collect::<Vec<_>>(), [kept; 2]);
        assert_lines(&complaints(&mut game), &[CUT].repeat(notices));
    }
}

#[test]
fn a_call_logs_64_lines_on_all_its_streams_and_the_rest_are_dropped_with_one_host_line() {
    for (printed, notices) in [(32, 0), (33, 1), (99, 1)] {
        let script = format!("init: x32 log line; x{printed} print line\ntick@1: log next");
        let mut game = start([Mod::new(A).server(&script)]);
        assert_eq!(game.steps(1).said(A), [&["line"; 64][..], &["next"]].concat());
        assert_lines(&complaints(&mut game), &[CUT].repeat(notices));
    }
}

#[test]
fn an_overlay_line_is_cut_at_128_characters_however_many_bytes_they_take() {
    for (count, character) in [(128, "a"), (129, "a"), (128, "🐦"), (129, "🐦"), (129, "é")] {
        let (game, ada) =
            with_ada([Mod::new(A).client(&format!("init: overlay #{count}{character}"))]);
        assert_eq!(game.platform.ui.overlay_of(ada).collect::<Vec<_>>(), [character.repeat(128)]);
    }
}

#[test]
fn each_mod_resolves_its_share_of_field_paths_and_standard_ones_take_none_of_it() {
    let script = "init: x5 resolve field label extra$i; resolve field label extra0; resolve field transform scale";
    let workshop = unhurried([A, B].map(|id| Mod::new(id).server(script)));
    let mut game = workshop.limits(|it| it.fields_per_mod_max = 4).start();
    for id in [A, B] {
        assert_lines(&game.said(id), &["* -> 4 ok, error 2 *4*", "* -> ok *", "* -> ok *"]);
    }
}

#[test]
fn the_error_that_a_mod_is_given_has_no_data() {
    let init = "(i32.store (i32.const 532) (i32.const 99))
        (call $resolve (i32.const 0) (i32.const 4) (i32.const 512))
        (if (i32.load (i32.const 532)) (then unreachable))";
    let game = start([Mod::new(A).half(Side::Server, raw_server(init, ""))]);
    let report = game.report(A, Side::Server);
    assert_eq!((report.status, report.refusals), (HalfStatus::Ok, 1));
}
