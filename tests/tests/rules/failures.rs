//! A half that cannot load, traps or runs away is named, and stops alone.

use pipit_core::{HalfStatus, Level, Limits, Side};
use pipit_tests::{Mod, assert_has, raw_server};

use crate::support::*;

fn bystander() -> Mod {
    Mod::new(B).server("join: trace\ntick: trace")
}

#[test]
fn a_file_that_is_no_component_is_named_while_other_mods_and_joins_go_on() {
    let build = "build it with `cargo build --release --target wasm32-wasip2`";
    let whole = raw_server("", "");
    for (bytes, cause) in [
        (b"<html>".to_vec(), format!("it is not WebAssembly*{build}")),
        (Vec::new(), format!("it is not WebAssembly*{build}")),
        (wat::parse_str("(module)").unwrap(), format!("a core module, not a component*{build}")),
        (whole[..whole.len() / 2].to_vec(), "not a valid component*".into()),
        (wat::parse_str("(component)").unwrap(), "does not export `init`*".into()),
    ] {
        let broken = Mod::new(A).half(Side::Server, bytes.clone()).half(Side::Client, bytes);
        let (mut game, _) = with_ada([broken, bystander()]);
        let named =
            |side| format!("the {side} half of test:a cannot load: */a_{side}.wasm: *{cause}");
        assert_lines(&complaints(&mut game), &[&named("server"), &named("client")]);
        assert_lines(&game.said(B), &["join 1", "tick 1 *"]);
    }
}

#[test]
fn a_failure_names_the_mod_the_half_the_hook_the_tick_and_the_cause() {
    for (command, cause) in [
        ("panic the door is stuck", "it panicked at *.rs:*the door is stuck"),
        ("panic two\\nlines", "it panicked at *two lines"),
        ("x64 log _; panic past the log limit", "it panicked at *past the log limit"),
        ("recurse", "its call stack overflowed"),
    ] {
        let script = format!("tick@3: {command}");
        let (mut game, _) = with_ada([Mod::new(A).server(&script).client(&script), bystander()]);
        let errors = game.steps(3).lines().iter().filter(|line| line.level == Level::Error);
        let mut errors: Vec<_> =
            errors.map(|it| format!("{} {} {}", it.tick, it.realm, it.text)).collect();
        errors.sort();
        let named = |realm, side| {
            format!("3 {realm} the {side} half of test:a failed in on_tick*: {cause}")
        };
        assert_lines(&errors, &[&named("client:ada", "client"), &named("server", "server")]);
        assert_eq!(game.said(B).len(), 5, "a join and four ticks");
    }
}

#[test]
fn a_trap_with_no_panic_text_still_names_the_mod_and_the_hook() {
    let mut game = start([Mod::new(A).half(Side::Server, raw_server("unreachable", ""))]);
    assert_lines(
        &complaints(&mut game),
        &["the server half of test:a failed in init*`unreachable`*"],
    );
}

#[test]
fn a_half_that_spins_for_ever_is_stopped_while_other_mods_and_joins_go_on() {
    for (script, hook) in
        [("init: spin", "init"), ("tick: spin", "on_tick"), ("tick: x99999999 yield", "on_tick")]
    {
        let workshop = unhurried([Mod::new(A).server(script), bystander()]);
        let step = Limits::DESKTOP.step_fuel;
        let mut game =
            workshop.limits(|it| (it.step_fuel, it.call_fuel_max) = (step, step * 3 / 2)).start();
        game.join("ada");
        game.steps(12);
        let failed = |fate| format!("*test:a failed in {hook} and {fate}*past the budget*");
        assert_lines(&complaints(&mut game), &[&failed("will restart"), &failed("is out")]);
        assert_has(&game.said(B), &["join 1"]);
        assert_eq!(game.report(B, Side::Server).ticks_dropped, 0);
    }
}

#[test]
fn a_first_failure_despawns_runs_init_again_and_replays_the_joins_of_those_present() {
    let script = "init: trace\njoin: trace\nleave: trace\ntick@4: -spawn ball 0 9 0; -set-id ball\ntick@5: panic once";
    let ball = Mod::new(A).archetype("ball", "shape = { kind = 'sphere', radius = 1 }");
    let (mut game, ada) = with_ada([ball.server(script).client("init: log client")]);
    game.join("bob");
    game.leave(ada);
    assert!(game.steps(1).session.entity("test:a/entity/ball").is_some());
    game.steps(1).lines().clear();
    assert_eq!(game.join("eve").0, 3);
    assert_eq!(game.said_in("server", A), ["init", "join 2", "join 3"]);
    assert_eq!(game.said_in("client:bob", A), [""; 0]);
    assert_eq!(game.session.entity("test:a/entity/ball"), None);
    assert_eq!(status(&game, A, Side::Server), HalfStatus::Restarted);
}

#[test]
fn more_joins_than_the_queue_holds_are_replayed_each_once_and_in_order() {
    let mut game = start([Mod::new(A).server("join: trace\ntick@5: panic once")]);
    let players = seat(&mut game, 50);
    game.steps(5).lines().clear();
    let joins: Vec<_> = players.iter().map(|player| format!("join {}", player.0)).collect();
    assert_eq!(game.steps(3).said(A), joins);
}

#[test]
fn a_restart_forgets_the_subscriptions_and_the_state_of_the_old_instance() {
    let script = "tick@1: -subscribe ping\ntick/1: log first\nsignal: trace\ntick@2: panic once\ntick: -raise ping _";
    let mut game = start([Mod::new(A).signal("Ping", "SERVER_MODS").server(script)]);
    game.steps(5).lines().retain(|line| line.level == Level::Info);
    assert_lines(&timeline(&mut game, A), &["1 first", "1 signal *", "* first"]);
}

#[test]
fn a_second_failure_takes_the_half_out_for_the_session() {
    let mut game = start([Mod::new(A).server("init: log up\ntick: panic always\njoin: trace")]);
    game.steps(4).lines().retain(|line| line.level != Level::Warn);
    game.join("ada");
    assert_eq!(game.said(A), ["up", "up"]);
    assert_lines(&complaints(&mut game), &["*will restart*", "*is out for the session*"]);
    assert_eq!(status(&game, A, Side::Server), HalfStatus::Out);
}

#[test]
fn a_client_half_fails_for_its_own_player_alone() {
    let client = "init: overlay up\ninput@0: panic here\ntick@9: log alive";
    let (mut game, ada) = with_ada([Mod::new(A).client(client).input("jump", &["key:f"])]);
    let bob = game.join("bob");
    game.tap(ada, "key:f").steps(2).tap(ada, "key:f").steps(5);
    assert_eq!(game.said_in("client:bob", A), ["alive"]);
    assert_eq!([ada, bob].map(|player| game.platform.ui.overlay_of(player).count()), [0, 1]);
    assert_lines(&game.host_said(Level::Error), &["*on_input and will restart*", "*is out*"]);
}

#[test]
fn one_half_restarts_in_each_tick() {
    let mut game = start([A, B].map(|id| Mod::new(id).server("init: log up\ntick@1: panic once")));
    game.steps(4).lines().retain(|line| line.level == Level::Info);
    assert_eq!([A, B].map(|id| timeline(&mut game, id)), [["0 up", "2 up"], ["0 up", "3 up"]]);
}

#[test]
fn a_half_that_finds_the_pool_empty_is_restarted_like_any_other() {
    let growing = |id, tick| Mod::new(id).server(&format!("init: log up\ntick@{tick}: grow 4"));
    let mut game =
        unhurried([growing(A, 1), growing(B, 2)]).limits(|it| it.pool_bytes = 8 << 20).start();
    game.steps(3);
    assert_eq!(
        [A, B].map(|id| status(&game, id, Side::Server)),
        [HalfStatus::Ok, HalfStatus::Restarted]
    );
    assert_lines(&complaints(&mut game), &["*test:b*pool*"]);
}

#[test]
fn a_start_function_that_traps_or_spins_keeps_only_its_own_half_out() {
    for (body, cause) in
        [("unreachable", "unreachable"), ("(loop (br 0))", "start functions did not finish")]
    {
        for (side, api) in [(Side::Server, "server-api"), (Side::Client, "client-api")] {
            let half = wat::parse_str(format!(
                r#"(component
                (core module $m (func $start {body}) (start $start) (func (export "init")))
                (core instance $m (instantiate $m))
                (func $init async (canon lift (core func $m "init")))
                (instance (export "ironlark:host/{api}@0.1.0") (export "init" (func $init))))"#
            ));
            let (mut game, _) = with_ada([
                Mod::new(A).half(side, half.unwrap()),
                Mod::new(B).server("join: trace"),
            ]);
            assert_lines(&complaints(&mut game), &[&format!("*test:a*{cause}*")]);
            assert_eq!(game.said(B), ["join 1"]);
        }
    }
}

#[test]
fn a_start_function_that_sleeps_is_told_so_however_long_it_sleeps() {
    for seconds in [1, 60] {
        let half = wat::parse_str(format!(
            r#"(component
            (import "wasi:io/poll@0.2.0" (instance $poll
                (export "pollable" (type $it (sub resource)))
                (export "[method]pollable.block" (func (param "self" (borrow $it))))))
            (alias export $poll "pollable" (type $pollable))
            (import "wasi:clocks/monotonic-clock@0.2.0" (instance $clock
                (export "subscribe-duration" (func (param "when" u64) (result (own $pollable))))))
            (core func $timer (canon lower (func $clock "subscribe-duration")))
            (core func $block (canon lower (func $poll "[method]pollable.block")))
            (core module $m
                (import "" "timer" (func $timer (param i64) (result i32)))
                (import "" "block" (func $block (param i32)))
                (func $start (call $block (call $timer (i64.const {seconds}_000_000_000))))
                (start $start)
                (func (export "init")))
            (core instance $m (instantiate $m
                (with "" (instance (export "timer" (func $timer)) (export "block" (func $block))))))
            (func $init async (canon lift (core func $m "init")))
            (instance (export "ironlark:host/server-api@0.1.0") (export "init" (func $init))))"#
        ));
        let mut game = start([Mod::new(A).half(Side::Server, half.unwrap())]);
        assert_lines(&complaints(&mut game), &["*test:a cannot load: its start functions sleep*"]);
    }
}
