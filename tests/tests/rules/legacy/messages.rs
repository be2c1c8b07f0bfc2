//! Signals, broadcasts, calls, input and the roster.

use pipit_core::{HalfStatus, LeaveReason, Limits, Side};
use pipit_reference::Conditions;
use pipit_tests::{Mod, Party, Record, Workshop, assert_has};

use super::*;
use crate::support::*;

#[test]
fn every_hook_is_called_without_being_listed() {
    let (mut game, ada) = with_ada([old("init: trace\njoin: trace\nleave: trace\nupdate: trace")]);
    game.leave(ada);
    assert_eq!(game.said(OLD), ["init", "join 1", "update 0.0167", "leave 1", "update 0.0167"]);
}

#[test]
fn an_emit_reaches_the_subscribers_of_its_channel_but_not_its_emitter() {
    let mut game = start([
        old("init: subscribe bell; emit bell ding; emit horn toot; emit bell _\nsignal: trace"),
        other("init: subscribe bell; subscribe bell\nsignal: trace"),
    ]);
    assert_lines(&game.said(OLD), &["*ok"; 4]);
    assert_eq!(
        game.said(OTHER)[2..],
        [format!("signal bell {OLD} ding"), format!("signal bell {OLD}")]
    );
}

#[test]
fn a_channel_and_its_payload_each_have_their_whole_limit() {
    let mut game = start([
        old(
            "init: emit #256 #65536; emit #257 _; emit x #65537; emit _ _; subscribe _; x16 emit x _",
        ),
        other("init: subscribe #256; x256 subscribe c$i; subscribe c0\nsignal: trace"),
    ]);
    let emitted = [
        "* -> ok",
        "* -> error the limit is 256 bytes for a name",
        "* -> error the payload of `x` is 65537 bytes, and the limit is 65536",
        "* -> error a channel needs a name",
        "* -> error a channel needs a name",
        "* -> 15 ok, last error the limit is 16 raises in one tick*",
    ];
    assert_lines(&game.said(OLD), &emitted);
    let heard = ["*ok", "*255 ok, last error *256 channels*", "*ok", "signal #256 * #65536"];
    assert_lines(&game.said(OTHER), &heard);
}

#[test]
fn a_restart_forgets_subscriptions() {
    let mut game = start([
        old("join: subscribe bell\nleave: panic\nsignal: trace"),
        other("update: emit bell ding"),
    ]);
    let ada = game.join("ada");
    game.leave(ada);
    game.lines().clear();
    assert_eq!(game.steps(3).said(OLD), [""; 0]);
    assert_eq!(status(&game, OLD, Side::Server), HalfStatus::Restarted);
}

#[test]
fn mods_of_both_contracts_talk_through_a_declared_signal() {
    let ping = "test:a/signal/ping";
    let mut game = start([
        old(&format!("init: subscribe {ping}; emit {ping} old\nsignal: trace")),
        Mod::new(A)
            .signal("Ping", "SERVER_MODS")
            .server("init: -subscribe ping; -raise ping new\nsignal: trace"),
    ]);
    assert_eq!(game.said(OLD)[2..], [format!("signal {ping} {A} new")]);
    assert_eq!(game.said(A), ["signal 0 from 0: old", "signal 0 from 1: new"]);
}

#[test]
fn a_broadcast_reaches_only_the_client_halves_of_its_own_mod() {
    let server =
        "join@2: send all hello; send-to 1 one psst; send-to 9 one psst; send-to bo one psst";
    let (mut game, _) = with_ada([
        old(server).old_client("message: trace"),
        Mod::in_addon(OTHER).old_client("message: trace"),
    ]);
    game.join("bo");
    assert_eq!(game.said_in("client:ada", OLD), ["message all hello", "message one psst"]);
    assert_eq!(game.said_in("client:bo", OLD), ["message all hello"]);
    assert_eq!(game.said(OTHER), [""; 0]);
    assert_lines(&complaints(&mut game), &["*player 9, who is not here", "*`bo` is not a player*"]);
}

#[test]
fn f_is_the_one_input_and_only_its_press_is_heard() {
    let client = "input: trace; set-overlay-text pressed";
    let (mut game, ada) = with_ada([OLD, OTHER].map(|id| Mod::in_addon(id).old_client(client)));
    game.tap(ada, "key:g").tap(ada, "key:f").steps(1);
    for id in [OLD, OTHER] {
        assert_eq!(game.said(id), ["input echo", "set-overlay-text pressed -> ok"]);
    }
    assert_has(&game.host_said(pipit_core::Level::Info), &["overlay of", OTHER, "pressed"]);
}

#[test]
fn a_call_is_offered_in_load_order_until_one_answers() {
    let (mut game, _) = with_ada([
        Mod::in_addon("old:fair/caller")
            .old_client("init: call b x; call a #65536; call c _; call c #65537"),
        old("rpc: trace\nrpc@a: answer first"),
        other("rpc: trace\nrpc@a: answer second\nrpc@b: answer second"),
        Mod::new(A).request("Ask").server("request: trace"),
    ]);
    let answers = [
        "call b x -> ok second",
        "call a #65536 -> ok first",
        "call c _ -> error the handler refused: no method c",
        "* -> error the payload of `c` is 65537 bytes*",
    ];
    assert_lines(&game.said("old:fair/caller"), &answers);
    assert_lines(&game.said(OLD), &["rpc b 1 x", "rpc a 1 #65536", "answer*", "rpc c 1"]);
    assert_lines(&game.said(OTHER), &["rpc b 1 x", "answer*", "rpc c 1"]);
    assert_eq!(game.said(A), [""; 0]);
    assert_eq!(game.session.audit(), Ok(()));
}

#[test]
fn a_call_goes_past_a_half_that_fails_and_is_refused_where_there_is_none() {
    let asking = |it: Mod| it.old_client("init: call a _");
    let (mut game, _) = with_ada([asking(old("rpc: panic")), other("rpc: answer here")]);
    assert_eq!(game.said(OLD), ["call a _ -> ok here"]);
    let (mut game, _) = with_ada([asking(Mod::in_addon(OLD))]);
    assert_lines(&game.said(OLD), &["* -> error *nobody to answer it*is absent"]);
}

#[test]
fn a_caller_who_leaves_takes_the_call_along_wherever_it_has_got_to() {
    let mut seen = Vec::new();
    for slices in 0.. {
        let mut game = start([old("rpc: trace").old_client("init: call a x"), other("rpc: trace")]);
        let ada = seat(&mut game, 1)[0];
        game.session.tick(&mut game.platform);
        let is_idle = (0..slices).any(|_| game.session.run(&mut game.platform, 15_000).is_idle);
        game.session.leave(ada, LeaveReason::Quit);
        game.steps(2);
        assert_eq!(game.session.audit(), Ok(()), "after {slices} slices");
        seen.push((game.said_in("server", OLD).len(), game.said(OTHER).len()));
        if is_idle {
            break;
        }
    }
    seen.dedup();
    assert_eq!(seen, [(0, 0), (1, 0), (1, 1)]);
}

#[test]
fn a_current_mod_cannot_reach_channels_or_methods_by_guessing_their_numbers() {
    let (mut game, _) = with_ada([
        old("init: subscribe bell\nsignal: trace\nrpc: trace"),
        Mod::new(A)
            .server("init: raise =0 x; raise =1 x; raise-to 1 =1 x")
            .client("init: subscribe =1; request =0 x"),
    ]);
    assert_lines(&game.said(A), &["* -> error 3 no * has the id *"; 5]);
    assert_lines(&game.said(OLD), &["subscribe*"]);
}

#[test]
fn a_call_goes_past_a_half_that_is_stuck_after_a_second() {
    let stuck = Mod::in_addon("old:fair/busy").old_server("update: x100000000 emit bell _");
    let mut game = Workshop::of([stuck, old("rpc: answer here").old_client("input: call a _")])
        .limits(|it| (it.step_fuel, it.call_fuel_max) = (2_000_000, u64::MAX))
        .start();
    let ada = game.join("ada");
    assert_lines(&game.steps(9).tap(ada, "key:f").steps(55).said(OLD), &[]);
    assert_eq!(game.steps(10).said_in("client:ada", OLD), ["call a _ -> ok here"]);
}

#[test]
fn a_call_that_a_half_fails_on_blames_no_other() {
    let (mut game, _) = with_ada([old("").old_client("init: call a _"), other("rpc: panic")]);
    assert_lines(&game.said(OLD), &["call a _ -> error the last server half to be asked failed*"]);
}

#[test]
fn a_joiner_needs_no_server_half_to_call_and_to_hear() {
    let client = "init: call echo #16384\nmessage: trace";
    let handheld = |mods| Workshop::of(mods).limits(|it| *it = Limits::HANDHELD);
    let sender = old("rpc: send-to $player #256 #16384").old_client(client);
    let hosted = [sender, other("rpc: send x _; answer #16384")];
    let mut party = Party::<Record>::new(handheld(hosted.clone()), Conditions::default(), None);
    party.workshop =
        handheld(hosted.map(|it| it.without("stall_server.wasm").without("tent_server.wasm")));
    party.join("ada");
    party.steps(60);
    let lines = party.guests[0].joiner.platform.log().0.iter().filter(|it| it.speaker == OLD);
    let said: Vec<_> = lines.map(|it| it.text.clone()).collect();
    assert_eq!(said, ["call echo #16384 -> ok #16384", "message #256 #16384"]);
    assert_eq!(party.guests[0].outcome, None);
}

#[test]
fn channels_and_their_subscribers_go_on_from_a_save() {
    let workshop =
        unhurried([old("update: emit bell ding"), other("init: subscribe bell\nsignal: trace")])
            .savable();
    let mut game = workshop.clone().start();
    game.steps(2);
    let mut resumed = crate::saves::assert_goes_on(workshop, game, |it| _ = it.steps(1));
    assert_eq!(resumed.said(OTHER), [format!("signal bell {OLD} ding")]);
}
