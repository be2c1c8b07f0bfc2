//! Each count, depth and rate, at its limit and one past it.

use pipit_core::{HalfStatus, LeaveReason, Level, Limits, PlayerId, Side};
use pipit_tests::{Game, Mod, raw_server};

use crate::support::*;

fn pinging(id: &str, script: &str) -> Mod {
    Mod::new(id).signal("Ping", "SERVER_MODS").server(script)
}

#[test]
fn a_half_raises_16_times_in_a_tick_on_each_bus() {
    let server = "tick@1: x16 raise ping _; raise ping _; x8 raise wide _; x9 raise-to 1 wide _\ntick@2: x16 raise ping _";
    let busy = pinging(A, server).signal("Wide", "CLIENTS").signal("Local", "CLIENT_MODS");
    let other = Mod::new(B).server("tick@1: x16 raise test:a/signal/ping _");
    let (mut game, _) = with_ada([busy.client("init: x17 raise local _"), other]);
    let refused = "error 4 the limit is 16 raises*";
    assert_lines(
        &game.steps(1).said_in("server", A),
        &[
            "* 16 ok",
            &format!("* -> {refused}"),
            "* 8 ok",
            &format!("* 8 ok, {refused}"),
            "* 16 ok",
        ],
    );
    assert_lines(&game.said_in("client:ada", A), &[&format!("* 16 ok, {refused}")]);
    assert_lines(&game.said(B), &["* 16 ok"]);
}

#[test]
fn a_bus_holds_256_raises_while_its_halves_load() {
    let rounds = format!("init: -x16 raise ping _; {}\n", pause(1)).repeat(16);
    let mut game =
        start([pinging(A, &format!("{rounds}init: raise ping _\ntick/1: raise ping _"))]);
    assert_lines(
        &game.steps(17).said(A),
        &["* -> error 4 the limit is 256 raises held*", "* -> ok"],
    );
}

#[test]
fn a_starting_client_realm_holds_256_raises_of_the_server_and_sheds_the_next() {
    let rounds: String = (1..=16).map(|tick| format!("tick@{tick}: -x16 raise wide _\n")).collect();
    let both = Mod::new(A).signal("Wide", "CLIENTS").client(&format!("init: {}", pause(20)));
    let (mut game, _) = with_ada([both.server(&format!("{rounds}tick@17: -raise wide _"))]);
    assert_lines(&complaints(game.steps(15)), &[]);
    assert_lines(&complaints(game.steps(1)), &["shed a signal for test:a: *256 raises are held*"]);
}

#[test]
fn an_inbox_holds_64_signals_and_the_next_is_shed_for_that_half_alone() {
    let listen = "init: -subscribe test:a/signal/ping\nsignal: trace";
    for (extra, sheds) in [("", 0), ("tick@6: -raise ping last", 1)] {
        let rounds: String =
            (2..6).map(|tick| format!("tick@{tick}: -x16 raise ping $i\n")).collect();
        let slow = Mod::new(B).server(&format!("{listen}\ntick@1: {}", pause(6)));
        let mut game = start([pinging(A, &format!("{listen}\n{rounds}{extra}")), slow]);
        assert_eq!(game.steps(8).said(A).len(), 64 + sheds);
        assert_eq!(game.said(B), game.said(A)[..64]);
        assert_eq!(game.report(B, Side::Server).sheds, sheds as u64);
        assert_lines(&complaints(&mut game), &["shed a signal for test:b: *64*"].repeat(sheds));
    }
}

/// A mod that is busy until tick 11, by when so many players have arrived.
fn crowded(players: usize) -> Game {
    let mut game =
        start([Mod::new(A).server(&format!("join: trace\nleave: trace\ntick@1: {}", pause(10)))]);
    seat(game.steps(1), players);
    game.steps(3);
    game
}

#[test]
fn a_mod_queues_32_joins_and_one_more_fails_it_rather_than_be_shed() {
    for (players, failures) in [(32, 0), (33, 1)] {
        let mut game = crowded(players);
        let joins: Vec<_> = (1..=players).map(|player| format!("join {player}")).collect();
        assert_eq!(game.steps(8).said(A), joins);
        assert_lines(
            &complaints(&mut game),
            &["*test:a failed*32 joins and leaves*"].repeat(failures),
        );
    }
}

#[test]
fn a_failure_is_put_down_to_the_hook_that_is_open_or_to_none() {
    assert_lines(&complaints(&mut crowded(33)), &["*test:a failed in on_tick and*"]);
    let mut game = start([Mod::new(A).server("join: trace")]);
    seat(&mut game, 33);
    (0..3).for_each(|_| game.session.tick(&mut game.platform));
    assert_lines(&complaints(&mut game), &["*test:a failed between hooks and will restart*"]);
}

#[test]
fn a_leave_that_finds_the_queue_full_cancels_its_undelivered_join() {
    for (players, told) in [(31, &["join 5", "leave 5 quit"][..]), (32, &[])] {
        let mut game = crowded(players);
        game.leave(PlayerId(5));
        let mut said = game.steps(8).said(A);
        said.retain(|line| line.split(' ').nth(1) == Some("5"));
        assert_eq!(said, told);
        assert_eq!(status(&game, A, Side::Server), HalfStatus::Ok);
    }
}

#[test]
fn sixteen_joins_and_leaves_take_effect_in_a_tick_and_the_rest_in_the_next() {
    let mut game = start([Mod::new(A).server("join: trace\nleave: trace")]);
    let players = seat(&mut game, 17);
    assert_eq!([1, 1].map(|ticks| game.steps(ticks).said(A).len()), [16, 17]);
    players.iter().for_each(|&player| game.session.leave(player, LeaveReason::Quit));
    assert_eq!([1, 1].map(|ticks| game.steps(ticks).said(A).len()), [33, 34]);
}

#[test]
fn a_half_queues_8_input_edges_and_a_new_one_is_shed() {
    let keys = Mod::new(A).client("input: trace").input("old", &["key:a"]).input("new", &["key:b"]);
    let (mut game, ada) = with_ada([keys]);
    (0..4).for_each(|_| _ = game.tap(ada, "key:a"));
    assert_lines(&complaints(&mut game), &[]);
    game.session.set_control(&mut game.platform, ada, "key:b".parse().unwrap(), true);
    assert_eq!(game.steps(1).said(A), ["input 0 pressed", "input 0 released"].repeat(4));
    assert_lines(&complaints(&mut game), &["shed an input edge for test:a: *8*"]);
    assert_eq!(game.report(A, Side::Client).sheds, 1);
}

#[test]
fn one_tick_waits_and_a_newer_one_replaces_it() {
    for (waiting, dropped) in [(1, 0), (2, 1)] {
        let mut game = start([Mod::new(A).server("tick: trace")]);
        (0..waiting).for_each(|_| game.session.tick(&mut game.platform));
        game.run();
        assert_lines(&game.said(A), &[&format!("tick {waiting} *")]);
        assert_eq!(game.report(A, Side::Server).ticks_dropped, dropped);
    }
}

#[test]
fn a_waiting_tick_goes_next_after_8_events() {
    for events in [8, 9] {
        let mut game = start([Mod::new(A).server("join: log event\ntick: log tick")]);
        seat(&mut game, events);
        let mut expected = vec!["event"; events];
        expected.insert(8, "tick");
        assert_eq!(game.steps(1).said(A), expected);
    }
}

/// A mod whose `init` counts to 100,000, and the fuel that this takes when it is never paused.
fn counting() -> (Mod, u64) {
    let init = "(local $i i32) (loop $again (br_if $again (i32.ne (i32.const 100000)
        (local.tee $i (i32.add (local.get $i) (i32.const 1))))))";
    let counting = Mod::new(A).half(Side::Server, raw_server(init, ""));
    let fuel = start([counting.clone()]).report(A, Side::Server).fuel;
    (counting, fuel)
}

#[test]
fn a_call_may_use_its_whole_budget_however_often_it_is_paused_and_no_more() {
    let (counting, needed) = counting();
    for pauses in [1, 400] {
        for (budget, expected) in
            [(needed, HalfStatus::Ok), (needed * 99 / 100, HalfStatus::Restarted)]
        {
            let workshop = unhurried([counting.clone()]);
            let game = workshop
                .limits(|it| (it.call_fuel_max, it.slice_fuel) = (budget, needed / pauses))
                .start();
            assert!(game.session.is_ready());
            assert_eq!(status(&game, A, Side::Server), expected, "{budget} in {pauses} slices");
        }
    }
}

#[test]
fn every_profile_gives_a_call_400_slices() {
    for (name, limits) in Limits::PROFILES {
        assert_eq!(limits.call_fuel_max, 400 * limits.slice_fuel, "{name}");
    }
}

#[test]
fn a_hook_within_a_slice_runs_whole_and_a_longer_one_is_paused_and_resumed() {
    let spoken = |slice_fuel| {
        let long = Mod::new(A).server("tick: log begin; burn 200000; log end");
        let workshop = unhurried([long, Mod::new(B).server("tick: log other")]);
        let mut game = workshop.limits(|it| it.slice_fuel = slice_fuel).start();
        let before = game.report(A, Side::Server).fuel;
        let lines = game.steps(1).lines().iter().filter(|line| line.speaker != "host");
        let texts: Vec<_> = lines.map(|line| &*line.text).collect();
        (texts.join(" "), game.report(A, Side::Server).fuel - before)
    };
    let needed = spoken(u64::MAX).1;
    assert_eq!(spoken(needed).0, "begin end other");
    assert_eq!(spoken(needed * 3 / 4).0, "begin other end");
}

#[test]
fn every_refusal_is_counted_and_only_a_few_a_second_are_warned_of() {
    let mut game =
        start([Mod::new(A).server("init: x100 resolve signal gone\ntick@60: resolve signal late")]);
    let refused = |name| format!("refused `signal` of test:a with code 3: `{name}` *");
    let (gone, late) = (refused("gone"), refused("late"));
    assert_lines(&game.steps(60).host_said(Level::Warn), &[&[&*gone; 8][..], &[&late]].concat());
    assert_eq!(game.report(A, Side::Server).refusals, 101);
}
