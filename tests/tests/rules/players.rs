//! What a player sees and presses, and what mods may know of them.

use pipit_core::{JoinError, LeaveReason, PlayerId};
use pipit_tests::{Game, Mod};

use crate::support::*;

fn overlay(game: &Game, player: PlayerId) -> Vec<&str> {
    game.platform.ui.overlay_of(player).collect()
}

fn set(game: &mut Game, player: PlayerId, control: &str, is_down: bool) {
    game.session.set_control(&mut game.platform, player, control.parse().unwrap(), is_down);
}

fn jumper(bindings: &[&str]) -> Mod {
    Mod::new(A).client("input: trace").input("jump", bindings)
}

const EDGES: [&str; 2] = ["input 0 pressed", "input 0 released"];

#[test]
fn each_half_has_one_overlay_line_and_lines_show_by_mod_id_not_by_load_order() {
    let loads_last = Mod::new(A).needs(B, "0.1").client("init: overlay old; overlay first");
    let (game, ada) = with_ada([loads_last, Mod::new(B).client("init: overlay second")]);
    assert_eq!(overlay(&game, ada), ["first", "second"]);
}

#[test]
fn an_empty_text_or_unloading_removes_an_overlay_line_for_that_player_alone() {
    let clearing =
        Mod::new(A).client("init: overlay a\ninput@0: overlay _").input("hide", &["key:h"]);
    let (mut game, ada) = with_ada([clearing, Mod::new(B).client("init: overlay b")]);
    let bob = game.join("bob");
    assert_eq!(overlay(game.tap(ada, "key:h").steps(1), ada), ["b"]);
    game.leave(ada);
    assert_eq!([ada, bob].map(|player| overlay(&game, player)), [&[][..], &["a", "b"]]);
}

#[test]
fn an_overlay_line_cannot_become_two_or_carry_an_escape() {
    let (game, ada) = with_ada([Mod::new(A).client("init: overlay one\\ntwo\\e[2J")]);
    assert_eq!(overlay(&game, ada), ["one two [2J"]);
}

#[test]
fn an_input_hook_gets_both_edges_and_cannot_tell_its_controls_apart() {
    let (mut game, ada) = with_ada([jumper(&["key:space", "pad:south"])]);
    game.tap(ada, "key:space").tap(ada, "key:x").tap(ada, "pad:south").steps(1);
    assert_eq!(game.said(A), EDGES.repeat(2));
}

#[test]
fn a_repeat_or_a_second_control_makes_no_edge_while_the_hook_is_held() {
    let (mut game, ada) = with_ada([jumper(&["key:a", "key:b"])]);
    for (control, is_down) in [("key:a", true), ("key:a", true), ("key:b", true), ("key:a", false)]
    {
        set(&mut game, ada, control, is_down);
    }
    assert_eq!(game.steps(1).said(A), EDGES[..1]);
    set(&mut game, ada, "key:b", false);
    assert_eq!(game.steps(1).said(A), EDGES);
}

#[test]
fn one_control_reaches_every_mod_that_is_bound_to_it() {
    let other = Mod::new(B).client("input: trace").input("hop", &["key:f"]);
    let (mut game, ada) = with_ada([jumper(&["key:f"]), other]);
    game.tap(ada, "key:f").steps(1);
    assert_eq!([A, B].map(|id| game.said(id)), [EDGES; 2]);
}

#[test]
fn a_player_rebinds_a_hook_for_themselves_and_a_held_one_is_released() {
    let (mut game, ada) = with_ada([jumper(&["key:f"])]);
    let bob = game.join("bob");
    set(&mut game, ada, "key:f", true);
    let mut rebind =
        |hook| game.session.rebind(&mut game.platform, ada, hook, &["key:g".parse().unwrap()]);
    assert_eq!(["test:a/hook/jump", "test:a/hook/fly"].map(&mut rebind), [true, false]);
    assert_eq!(game.steps(1).said(A), EDGES);
    game.lines().clear();
    game.tap(ada, "key:f").tap(bob, "key:g").steps(1);
    assert_lines(&game.said(A), &[]);
    game.tap(ada, "key:g").tap(bob, "key:f").steps(1);
    assert_eq!(["client:ada", "client:bob"].map(|realm| game.said_in(realm, A)), [EDGES; 2]);
}

#[test]
fn either_realm_learns_the_name_of_a_participant_and_nothing_of_a_stranger() {
    let script = "tick@4: participants; facts 2; facts 1; facts 9";
    let (mut game, ada) = with_ada([Mod::new(A).server(script).client(script)]);
    game.join("Zoë B");
    game.leave(ada);
    let told = [
        "participants -> ok [2]",
        r#"facts 2 -> ok [("name", "Zoë B")]"#,
        "facts 1 -> ok []",
        "facts 9 -> ok []",
    ];
    assert_eq!(game.steps(1).said(A), told.repeat(2));
}

#[test]
fn a_session_id_is_never_used_again_and_a_leave_has_its_reason() {
    let mut game = start([Mod::new(A).server("leave: trace")]);
    for reason in [LeaveReason::Quit, LeaveReason::Kicked, LeaveReason::Timeout] {
        let ada = game.join("ada");
        game.session.leave(ada, reason);
        game.steps(1);
    }
    assert_eq!(game.said(A), ["leave 1 quit", "leave 2 kicked", "leave 3 timeout"]);
}

#[test]
fn a_bot_has_no_user_id_an_account_keeps_its_own_to_the_end_and_nobody_has_a_profile() {
    let (mut game, _) = with_ada([Mod::new(A).server("join: user; profile\nleave: user")]);
    let bob = game.session.join(&mut game.platform, "bob", Some(0xab << 64 | 0xcd)).unwrap();
    game.steps(1).leave(bob);
    let (user, no_profile) = ("user -> ok 00000000000000ab00000000000000cd", "profile -> ok none");
    assert_eq!(game.said(A), ["user -> ok none", no_profile, user, no_profile, user]);
}

#[test]
fn a_full_session_or_a_name_that_cannot_be_shown_refuses_the_join() {
    let mut game = unhurried([]).limits(|it| it.players_max = 1).start();
    let mut join = |name: &str| game.session.join(&mut game.platform, name, None);
    for name in ["", " ", "a\nb", &"a".repeat(65)] {
        assert_eq!(join(name), Err(JoinError::Name), "{name:?}");
    }
    assert_eq!(join(&"a".repeat(64)), Ok(PlayerId(1)));
    assert_eq!(join("bob"), Err(JoinError::Full(1)));
}
