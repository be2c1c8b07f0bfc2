//! How a session starts, keeps time, tells of its events and ends.

use std::collections::BTreeSet;

use pipit_core::{Level, Loader, Side};
use pipit_tests::{Game, Mod, assert_has, assert_lacks};

use crate::support::*;

#[test]
fn content_is_read_when_each_session_starts() {
    let workshop = unhurried([Mod::new(A)]);
    let loader = Loader::new(workshop.options.clone());
    let Game { session, mut platform } = workshop.start();
    session.end(&mut platform);
    platform.log().0.clear();
    Mod::new(B).install(&mut platform.content);
    let mut game = Game { session: loader.finish(&mut platform).unwrap(), platform };
    assert_eq!(load_order(&mut game), "test:a, test:b");
}

#[test]
fn every_declaration_of_an_enabled_mod_and_of_no_other_is_numbered_before_any_init() {
    let declaring = |id| {
        Mod::new(id)
            .signal("Ping", "SERVER_MODS")
            .archetype("ball", "shape = { kind = 'sphere', radius = 1 }")
    };
    let asks =
        |id| format!("init: resolve signal {id}/signal/ping; spawn {id}/archetype/ball 0 0 0\n");
    let first = Mod::new(A).server(&[asks(B), asks(C)].concat());
    let workshop = unhurried([first, declaring(B), declaring(C)]);
    let mut game = workshop.config("session.mods = ['test:a', 'test:c']").start();
    assert_lines(&game.said(A), &["* -> error 3 *", "* -> error 6 *", "* -> ok 0", "* -> ok"]);
}

#[test]
fn each_init_runs_to_its_end_in_load_order_and_server_halves_go_first() {
    let both = |id, init: &str| Mod::new(id).server(init).client(init);
    let slow = format!("init: log begin; {}; log end", pause(2));
    let mut game = start([both(A, "init: log last").needs(B, "0.1"), both(B, &slow)]);
    seat(&mut game, 1);
    let spoken = game.steps(6).lines().iter().filter(|line| line.speaker != "host");
    let lines: Vec<_> = spoken.map(|line| format!("{} {}", line.realm, line.text)).collect();
    let in_realm = |realm| ["begin", "end", "last"].map(|text| format!("{realm} {text}"));
    assert_eq!(lines, ["server", "client:bot"].map(in_realm).concat());
}

#[test]
fn joins_wait_until_every_half_has_an_outcome_good_or_bad() {
    for outcome in ["log done", "panic no"] {
        let slow = Mod::new(B).server(&format!("init: {}; {outcome}", pause(5)));
        let (mut game, _) = with_ada([Mod::new(A).server("join: trace"), slow]);
        assert!(!game.steps(3).session.is_ready());
        assert_eq!(timeline(game.steps(3), A), ["6 join 1"], "{outcome}");
    }
}

#[test]
fn an_init_may_hold_joins_for_thirty_seconds_and_no_longer() {
    for (ms, joined, failures) in [(30_000, "1801 join 1", 0), (30_001, "1 join 1", 2)] {
        let slow = Mod::new(B).server(&format!("init: sleep {ms}"));
        let (mut game, _) = with_ada([Mod::new(A).server("join: trace"), slow]);
        assert_eq!(timeline(game.steps(1800), A), [joined]);
        assert_lines(&complaints(&mut game), &["*test:b failed in init*30 s*"].repeat(failures));
    }
}

#[test]
fn after_a_second_only_joins_and_the_mods_that_need_a_slow_init_wait_for_it() {
    let mut game = start([
        Mod::new(A).server(&format!("init: {}", pause(100))),
        Mod::new("test:between").needs(A, "0.1"),
        Mod::new("test:dependent").needs("test:between", "0.1").server("init: log up"),
        Mod::new("test:stranger").server("init: log up\njoin: trace"),
    ]);
    seat(&mut game, 1);
    game.steps(110);
    assert_eq!(timeline(&mut game, "test:stranger"), ["60 up", "101 join 1"]);
    assert_eq!(timeline(&mut game, "test:dependent"), ["100 up"]);
    let line = ["`init` of test:a", "joins wait for it; test:dependent waits too"];
    pipit_tests::assert_has(&game.host_said(pipit_core::Level::Info), &line);
}

#[test]
fn mods_that_go_on_hear_each_other_at_once_and_the_slow_one_catches_up() {
    let listen = "init: -subscribe test:b/signal/ping\nsignal: log heard\n";
    let mut game = start([
        Mod::new(A).server(&format!("{listen}init: {}", pause(100))),
        Mod::new(B).signal("Ping", "SERVER_MODS").server(&format!(
            "{listen}init: -raise ping _\ntick@70: -raise ping _\ntick@105: -raise ping _"
        )),
    ]);
    game.steps(110);
    assert_eq!(timeline(&mut game, B), ["60 heard", "70 heard", "105 heard"]);
    assert_eq!(timeline(&mut game, A), ["100 heard", "100 heard", "105 heard"]);
}

#[test]
fn a_slow_init_in_a_newcomers_realm_costs_the_raiser_and_those_who_are_in_nothing() {
    let good = Mod::new(A).signal("Wide", "CLIENTS").server("tick: -raise wide #8000");
    let good = good.client("init: -subscribe test:a/signal/wide\nsignal: log heard");
    let mut game = start([good, Mod::new(B).client(&format!("init: {}", pause(300)))]);
    game.join("ada");
    let before = game.steps(400).said_in("client:ada", A).len();
    game.join("bo");
    assert_eq!(game.steps(399).said_in("client:ada", A).len(), before + 400);
    assert_eq!(game.report(A, Side::Server).refusals, 0);
    assert_eq!(game.report(A, Side::Client).sheds, 0);
}

#[test]
fn ticks_come_at_sixty_a_second_unless_the_port_says_otherwise() {
    let ticking = || unhurried([Mod::new(A).server("tick: trace")]);
    assert_eq!(ticking().start().steps(2).said(A), ["tick 1 dt=0.0167", "tick 2 dt=0.0167"]);
    assert_eq!(
        ticking().limits(|it| it.tick_rate = 20).start().steps(1).said(A),
        ["tick 1 dt=0.0500"]
    );
}

#[test]
fn the_host_never_waits_for_a_slow_half_whose_dt_makes_up_for_its_dropped_ticks() {
    let slow = Mod::new(A).server(&format!("tick: trace\ntick@1: {}", pause(6)));
    let mut game = start([slow, Mod::new(B).server("tick: trace")]);
    assert_eq!(game.steps(8).said(A), ["tick 1 dt=0.0167", "tick 7 dt=0.1000", "tick 8 dt=0.0167"]);
    assert_lines(&game.said(B), &["tick * dt=0.0167"; 8]);
}

#[test]
fn a_context_has_the_tick_of_its_event_and_the_tick_of_its_call() {
    let mut game = start([Mod::new(A).server(&format!("tick@1: {}\njoin: context", pause(4)))]);
    game.steps(1).join("ada");
    assert_lines(&game.steps(3).said(A), &["context -> ok id=* raised=2 now=5"]);
}

#[test]
fn a_client_half_gets_its_signals_then_its_input_then_its_tick() {
    let client = format!(
        "init: -subscribe wide\ntick@2: {}\nsignal: log signal\ninput@0: log input\ntick@5: log tick",
        pause(3)
    );
    let both =
        Mod::new(A).signal("Wide", "CLIENTS").server("tick@4: -raise wide _").client(&client);
    let (mut game, ada) = with_ada([both.input("jump", &["key:f"])]);
    game.steps(1).tap(ada, "key:f").steps(3);
    assert_eq!(timeline(&mut game, A), ["5 signal", "5 input", "5 tick"]);
}

#[test]
fn an_event_has_one_version_7_uuid_for_all_who_hear_it() {
    let script =
        "init: -subscribe test:a/signal/ping\njoin: context\nsignal: context\ntick: context";
    let raiser = Mod::new(A)
        .signal("Ping", "SERVER_MODS")
        .server(&format!("{script}\ninit: -x2 raise ping _"));
    let (mut game, _) = with_ada([raiser, Mod::new(B).server(script)]);
    let heard = game.steps(1).said(A);
    assert_eq!(heard, game.said(B));
    let id =
        |line: &String| u128::from_str_radix(&line["context -> ok id=".len()..][..32], 16).unwrap();
    let ids: BTreeSet<_> = heard.iter().map(id).collect();
    assert_eq!(ids.len(), 5, "two signals, a join and two ticks");
    assert!(ids.iter().all(|id| id >> 76 & 0xf == 7 && id >> 62 & 3 == 2), "{ids:x?}");
}

#[test]
fn the_cause_is_the_engine_the_raising_mod_the_player_or_none() {
    let server = "init: -subscribe test:b/signal/ping
        signal: cause\njoin: cause\ntick@1: cause\nrequest: cause\nleave: cause";
    let both = asking(server, "input@0: cause; -request ask _").input("jump", &["key:f"]);
    let (mut game, ada) =
        with_ada([both, Mod::new(B).signal("Ping", "SERVER_MODS").server("init: -raise ping _")]);
    game.tap(ada, "key:f").steps(1).leave(ada);
    let causes = ["mod 1", "player 1", "engine", "none", "player 1", "player 1"];
    assert_eq!(game.said(A), causes.map(|cause| format!("cause -> ok {cause}")));
}

#[test]
fn the_cause_of_a_touch_by_no_player_is_the_engine() {
    let keys = "shape = { kind = 'sphere', radius = 1 }; contact = true";
    let sunk =
        Mod::new(A).archetype("ball", keys).server("init: -spawn ball 9 0 9\ncontact: cause");
    assert_eq!(start([sunk]).steps(2).said(A), ["cause -> ok engine"]);
}

#[test]
fn only_the_event_being_handled_has_a_cause_and_a_tick_has_no_instance() {
    let mut game = start([Mod::new(A).server("init: cause\ntick: stale-cause; instance")]);
    let stale = "*cause -> error 1 *not the event being handled";
    assert_lines(
        &game.steps(1).said(A),
        &[stale, stale, "instance -> error 1 *a press or a touch*"],
    );
}

#[test]
fn the_next_session_on_a_platform_starts_clean() {
    let server = "init: by-id ball; -spawn ball 0 1 0; -set-id ball; overlap sphere:9 0 20 0; raycast 0 9 0 0 -1 0 20
        init: -subscribe ping; x16 raise ping _; x8 play hum\nsignal/16: trace\njoin: trace";
    let busy = Mod::new(A)
        .signal("Ping", "SERVER_MODS")
        .sound("hum", 5.0)
        .archetype("ball", "shape = { kind = 'sphere', radius = 1 }; interact = true");
    let workshop = unhurried([busy.server(server).client("init: overlay hello")]);
    let options = workshop.options.clone();
    let mut game = workshop.start();
    let ada = game.join("ada");
    let first = (std::mem::take(game.lines()), game.session.transcript());
    assert_eq!(game.platform.ui.overlay_of(ada).count(), 1);

    let Game { session, mut platform } = game;
    session.end(&mut platform);
    assert_eq!(platform.ui.overlay_of(ada).count(), 0);
    let mut game = Game { session: Loader::new(options).finish(&mut platform).unwrap(), platform };
    game.run();
    game.join("ada");
    assert_has(&game.said(A), &["x8 play hum -> 8 ok"]);
    assert_lacks(&game.host_said(Level::Warn), "refused");
    assert_eq!((game.lines().clone(), game.session.transcript()), first);
}

#[test]
fn a_player_who_leaves_takes_their_client_halves_and_their_memory_with_them() {
    let (mut game, ada) = with_ada([Mod::new(A).client("tick: trace")]);
    assert!(game.session.pool_bytes_used() > 0);
    game.steps(1).leave(ada);
    assert_lines(&game.steps(2).said(A), &["tick 2 *"]);
    assert_eq!((game.session.pool_bytes_used(), game.report(A, Side::Client).failures), (0, 0));
}
