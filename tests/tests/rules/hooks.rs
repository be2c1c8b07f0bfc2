//! Which hooks are called: the listed ones, and those that follow from something else.

use pipit_core::Side;
use pipit_tests::Mod;

use crate::support::*;

const EVERY_HOOK: &str =
    "init: trace\njoin: trace\nleave: trace\ntick: trace\nsignal: trace\ninput: trace";

/// What the server half logs while a player comes and goes.
fn visit(installed: Mod) -> Vec<String> {
    let (mut game, ada) = with_ada([installed]);
    game.leave(ada);
    game.said_in("server", A)
}

#[test]
fn a_half_with_no_list_or_an_empty_one_runs_only_init() {
    for list in ["", "hooks = []"] {
        let manifest = format!("{HEAD}[declares.server]\n{list}\n[declares.client]\n{list}");
        let both = Mod::new(A).server(EVERY_HOOK).client(EVERY_HOOK).file("mod.toml", manifest);
        let (mut game, ada) = with_ada([both]);
        game.tap(ada, "key:f").steps(2).leave(ada);
        assert_eq!(game.said(A), ["init", "init"]);
    }
}

#[test]
fn only_listed_hooks_are_called_and_either_of_join_and_leave_admits_both() {
    let listing = |hook| visit(Mod::new(A).server(EVERY_HOOK).hooks(Side::Server, &[hook]));
    assert_lines(&listing("on_tick"), &["init", "tick 1 *", "tick 2 *"]);
    for hook in ["on_join", "on_leave"] {
        assert_eq!(listing(hook), ["init", "join 1", "leave 1 quit"]);
    }
}

#[test]
fn on_signal_follows_a_subscription_and_on_request_follows_an_rpc() {
    let server =
        "init: -subscribe heard; -raise heard a; -raise unheard b\nsignal: trace\nrequest: trace";
    let unlisted = asking(server, "init: -request ask c");
    let said = visit(unlisted.signal("Heard", "SERVER_MODS").signal("Unheard", "SERVER_MODS"));
    assert_eq!(said, ["signal 0 from 0: a", "request 0 from 1: c"]);
}

#[test]
fn on_interact_and_on_contact_follow_an_archetype_and_tell_their_cause_and_instance() {
    let script = "init: -spawn pad 0 1 5\ninteract: log press; cause; instance\ncontact: log touch; cause; instance";
    let steps = r#"{ join = "ada" }, { player = "ada", place = [0, 0, 3] }, { player = "ada", use = [0, 1, 5] },
        { player = "ada", place = [0, 0, 5] }, { wait = 2 }"#;
    for (flag, hook) in [("interact", "press"), ("contact", "touch")] {
        let keys =
            format!("shape = {{ kind = 'box', size = [1, 1, 1] }}; solid = false; {flag} = true");
        let workshop = unhurried([Mod::new(A).archetype("pad", &keys).server(script)]);
        let said = workshop.play(steps).unwrap().said(A);
        assert_lines(&said, &[hook, "cause -> ok player 1", "instance -> ok *"]);
    }
}

#[test]
fn the_id_of_an_input_hook_is_its_position_among_the_input_hooks_of_its_half() {
    let manifest = format!(
        "{HEAD}[declares.client]\nhooks = [{{ name = 'zoom', default-bindings = ['key:z'] }}, 'on_tick',
        {{ name = 'unbound', default-bindings = [] }}, {{ name = 'aim', default-bindings = ['key:a'] }}]"
    );
    let earlier = Mod::new(A).client("").input("other", &["key:o"]);
    let (mut game, ada) =
        with_ada([earlier, Mod::new(B).client("input: trace").file("mod.toml", manifest)]);
    game.tap(ada, "key:a").tap(ada, "key:z").steps(1);
    assert_lines(&game.said(B), &["input 2 pressed", "input 2 *", "input 0 pressed", "input 0 *"]);
}

#[test]
fn a_first_dt_covers_the_ticks_that_were_dropped_before_it() {
    let mut game = start([Mod::new(A).server("tick: trace")]);
    game.session.tick(&mut game.platform);
    assert_eq!(game.steps(2).said(A), ["tick 2 dt=0.0333", "tick 3 dt=0.0167"]);
}

#[test]
fn an_overlay_cannot_flood_the_log() {
    let (mut game, _) = with_ada([Mod::new(A).client("init: x100 overlay $i")]);
    let shown = |game: &mut pipit_tests::Game, level| {
        game.host_said(level).iter().filter(|it| it.starts_with("overlay")).count()
    };
    let levels = [pipit_core::Level::Info, pipit_core::Level::Trace];
    assert_eq!(levels.map(|level| shown(&mut game, level)), [8, 100]);
}
