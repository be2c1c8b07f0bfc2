//! Who hears a raise, and when.

use pipit_core::Side;
use pipit_tests::{Mod, assert_has};

use crate::support::*;

/// `test:a`, with a signal for each audience. Their ids are 0 to 3.
fn declaring() -> Mod {
    Mod::new(A)
        .signal("Near", "SERVER_MODS")
        .signal("Local", "CLIENT_MODS")
        .signal("Wide", "CLIENTS")
        .signal("Latest", "CLIENTS NEWEST")
}

/// A script that logs each raise of these signals of `test:a`, and goes on with `rest`.
fn hearing(names: &str, rest: &str) -> String {
    let subscribe = |name| format!("init: -subscribe test:a/signal/{name}\n");
    format!("{}signal: trace\n{rest}", names.split(' ').map(subscribe).collect::<String>())
}

#[test]
fn every_subscriber_hears_a_raise_in_order_with_its_source_and_the_raiser_does_too() {
    let raiser = declaring().server(&hearing("near", "tick@1: -raise near 1; -raise near 2"));
    let deaf = Mod::new(C).server("signal: trace");
    let mut game = start([raiser, Mod::new(B).server(&hearing("near", "")), deaf]);
    let heard = ["signal 0 from 0: 1", "signal 0 from 0: 2"];
    assert_eq!([A, B].map(|id| game.steps(1).said(id)), [heard, heard]);
    assert_lines(&game.said(C), &[]);
}

#[test]
fn any_mod_may_raise_a_declared_name_and_the_host_stamps_who_did() {
    let stranger = Mod::new(B).server("init: resolve source test:b; -raise test:a/signal/near hi");
    let mut game = start([declaring().server(&hearing("near", "")), stranger]);
    assert_eq!(game.said(B), ["resolve source test:b -> ok 1"]);
    assert_eq!(game.said(A), ["signal 0 from 1: hi"]);
}

#[test]
fn a_client_bus_is_one_players_own() {
    let raiser = declaring().client("input@0: -raise local hi").input("say", &["key:f"]);
    let (mut game, ada) = with_ada([raiser, Mod::new(B).client(&hearing("local", ""))]);
    game.join("bob");
    game.tap(ada, "key:f").steps(2);
    assert_eq!(game.said_in("client:ada", B), ["signal 1 from 0: hi"]);
    assert_lines(&game.said_in("client:bob", B), &[]);
}

#[test]
fn a_signal_for_clients_reaches_every_client_realm_and_no_server_half() {
    let listener = Mod::new(B).server(&hearing("wide", "")).client(&hearing("wide", ""));
    let (mut game, _) = with_ada([declaring().server("tick@3: -raise wide hi"), listener]);
    game.join("bob");
    game.steps(1);
    for realm in ["client:ada", "client:bob"] {
        assert_eq!(game.said_in(realm, B), ["signal 2 from 0: hi"]);
    }
    assert_lines(&game.said_in("server", B), &[]);
}

#[test]
fn neither_realm_reaches_the_bus_of_the_other_even_by_a_raw_id() {
    let both = declaring()
        .server("init: raise =1 _; subscribe =1")
        .client("init: raise =0 _; subscribe =0");
    assert_lines(&with_ada([both]).0.said(A), &["* -> error 3 *other realm*"; 4]);
}

#[test]
fn a_client_half_cannot_raise_a_signal_for_clients() {
    let (mut game, _) = with_ada([declaring().client(&hearing("wide", "init: raise wide _"))]);
    assert_lines(&game.said(A), &["raise wide _ -> error 1 *only CLIENT_MODS"]);
}

#[test]
fn signal_to_reaches_one_participant_even_as_they_join() {
    let both =
        declaring().server("join: -raise-to $player wide for-$player").client(&hearing("wide", ""));
    let (mut game, _) = with_ada([both]);
    game.join("bob");
    assert_eq!(game.said_in("client:ada", A), ["signal 2 from 0: for-1"]);
    assert_eq!(game.said_in("client:bob", A), ["signal 2 from 0: for-2"]);
}

#[test]
fn signal_to_takes_only_signals_for_clients() {
    let (mut game, _) = with_ada([declaring().server(&hearing("near", "join: raise-to 1 near _"))]);
    assert_lines(&game.said(A), &["raise-to 1 near _ -> error 1 *not for CLIENTS*"]);
}

#[test]
fn signal_to_someone_who_is_no_participant_is_a_warning_and_reaches_nobody() {
    let server =
        format!("init: {}; raise-to 1 wide early\ntick@3: raise-to 7 wide never", pause(1));
    let (mut game, _) = with_ada([declaring().server(&server).client(&hearing("wide", ""))]);
    assert_lines(&game.steps(3).said(A), &["raise-to 1 * -> ok", "raise-to 7 * -> ok"]);
    assert_lines(&complaints(&mut game), &["*for player 1, who is not here", "*for player 7, *"]);
}

#[test]
fn subscribing_twice_delivers_once_and_replays_nothing() {
    let script =
        "tick@1: -raise near before\ntick@2: -x2 subscribe near; -raise near after\nsignal: trace";
    assert_eq!(start([declaring().server(script)]).steps(3).said(A), ["signal 0 from 0: after"]);
}

#[test]
fn raises_made_while_halves_load_are_held_until_all_are_up() {
    let early = |name| hearing(name, &format!("init: -raise {name} early"));
    let late = |name| format!("init: {}\n{}", pause(2), hearing(name, ""));
    let first = declaring().server(&early("near")).client(&early("local"));
    let (mut game, _) = with_ada([first, Mod::new(B).server(&late("near")).client(&late("local"))]);
    game.steps(5);
    for id in [A, B] {
        assert_eq!(
            timeline(&mut game, id),
            ["2 signal 0 from 0: early", "5 signal 1 from 0: early"]
        );
    }
}

#[test]
fn a_newer_newest_raise_replaces_an_undelivered_one_and_no_other() {
    let server = "tick@3: -raise latest 1; -raise wide a; -raise latest 2; -raise wide b\ntick@6: -raise latest 3";
    let client = hearing("wide latest", &format!("tick@2: {}", pause(2)));
    let (mut game, _) = with_ada([declaring().server(server).client(&client)]);
    assert_lines(&game.steps(5).said(A), &["*: a", "*: 2", "*: b", "*: 3"]);
    assert_eq!(game.report(A, Side::Client).sheds, 0);
}

#[test]
fn newest_raises_do_not_pile_up_for_a_realm_that_is_slow_to_start() {
    let server = "tick: -x15 raise latest #1024\ntick@20: -raise wide kept";
    let client = hearing("wide latest", &format!("init: {}", pause(20)));
    let (mut game, _) = with_ada([declaring().server(server).client(&client)]);
    game.steps(20);
    assert_lines(&complaints(&mut game), &[]);
    assert_has(&game.said(A), &["kept"]);
    assert_eq!(game.session.audit(), Ok(()));
}

#[test]
fn a_held_newest_raise_for_one_player_does_not_replace_that_for_another() {
    let server = "join@2: -raise-to 1 latest old; -raise-to 2 latest two; -raise-to 1 latest one";
    let mut game = start([declaring()
        .server(server)
        .client(&hearing("latest", &format!("init: {}", pause(2))))]);
    game.join("ada");
    game.join("bob");
    assert_lines(&game.steps(2).said_in("client:ada", A), &["*: one"]);
    assert_lines(&game.said_in("client:bob", A), &["*: two"]);
}

#[test]
fn a_payload_arrives_whole_whether_it_is_empty_or_reuses_blocks_of_the_arena() {
    let text: String = ('0'..='9').chain('a'..='z').cycle().take(64).collect();
    let script = format!(
        "tick@1: -raise near #200; -raise near _\ntick@2: -raise near {text}; -raise near #65"
    );
    let mut game = start([declaring().server(&hearing("near", &script))]);
    assert_lines(&game.steps(2).said(A), &["*: #200", "*0:", &format!("*: {text}"), "*: #65"]);
}

#[test]
fn a_listener_that_is_stuck_loses_its_own_deliveries_and_silences_nobody() {
    let listener =
        |id, more| Mod::new(id).server(&format!("init: -subscribe test:a/signal/ping\n{more}"));
    let mut game = start([
        Mod::new(A).signal("Ping", "SERVER_MODS").server("tick: -raise ping #16384"),
        listener(B, "signal: sleep 99999999"),
        listener(C, "signal: trace"),
    ]);
    game.steps(40);
    assert_eq!((game.said(A).len(), game.said(C).len()), (0, 40));
    let sheds = [B, C].map(|id| game.report(id, Side::Server).sheds);
    assert!(sheds[0] > 16 && sheds[1] == 0, "{sheds:?}");
    assert_eq!(game.session.audit(), Ok(()));
}
