//! Arrivals, their bodies, and the gamemode's control of them.

use pipit_core::math::Vec3;
use pipit_core::{HalfStatus, JoinError, Level, Side};
use pipit_tests::{Mod, assert_has};

use crate::cast::{Cast, STANDING, assert_near, cast, centre, props, solo, v};

fn gamemode(script: &str) -> Cast {
    cast([(props("test:a").gamemode(), script)])
}

#[test]
fn the_host_places_arrivals_except_while_the_gamemode_has_told_it_not_to() {
    let mut play = gamemode(
        "join@1: body; auto off
         join@2: body => error 6 player 2 controls no body
         auto on
         join@3: body-of 3; body-of 9 => error 6 player 9 is not in the session",
    )
    .start();
    let players = ["ada", "bo", "cy"].map(|name| play.join(name));
    play.check();
    assert_eq!(players.map(|it| play.session.body(it).is_some()), [true, false, true]);
}

#[test]
fn only_the_gamemode_places_controls_and_releases() {
    let script = |why: &str| {
        format!(
            "init: auto off => error 1 only the gamemode may do this, and {why}
             auto on => error 1 only the gamemode *
             join: spawn character 0 1 0; control 1 => error 6 only the gamemode *
             body; release => error 6 only the gamemode *"
        )
    };
    let beside_one = cast([
        (props("test:a"), &script("that is test:b, not test:a")),
        (Mod::new("test:b").gamemode(), ""),
    ]);
    for cast in [beside_one, solo(&script("the session has none*"))] {
        let (mut play, ada) = cast.with_ada();
        play.check();
        assert!(play.session.body(ada).is_some());
    }
}

#[test]
fn the_session_ends_with_its_gamemode_only_if_the_host_is_not_placing() {
    for (switch, is_over) in [("off", true), ("on", false)] {
        let broken =
            props("test:a").gamemode().server(&format!("init: auto {switch}\ntick: panic"));
        let mut play = cast([(broken, "")]).start();
        play.steps(1);
        assert!(!play.session.is_over(), "the first failure is a restart");
        play.steps(5);
        assert_eq!(play.report("test:a", Side::Server).status, HalfStatus::Out);
        assert_eq!(play.session.is_over(), is_over);
        let game = &mut *play;
        let joined = game.session.join(&mut game.platform, "ada", None);
        assert_eq!(joined.err(), is_over.then_some(JoinError::Over));
        if is_over {
            assert_has(&play.host_said(Level::Error), &["the session ends", "gamemode is out"]);
        }
    }
}

#[test]
fn control_needs_a_body_and_a_player() {
    gamemode(
        "join: spawn crate 0 0 0; control 1 => error 6 the entity is not a body; spawn a `character`
         release => error 6 the entity is not a body*
         spawn character 0 1 0; control 7 => error 6 player 7 is not in the session",
    )
    .with_ada()
    .0
    .check();
}

#[test]
fn control_first_releases_whoever_held_the_body() {
    let mut play = gamemode(
        "init: auto off; spawn character 0 1 0; set-id body
         join: control $player
         join@1: set label text=text:ada
         join@2: get label text => ok \"\"",
    )
    .start();
    let (body, ada) = (play.session.entity("test:a/entity/body"), play.join("ada"));
    assert_eq!(play.session.body(ada), body);
    let bo = play.join("bo");
    assert_eq!([ada, bo].map(|it| play.session.body(it)), [None, body]);
    play.check();
}

#[test]
fn a_released_body_stops_walking_and_loses_the_label_that_was_claimed() {
    let (mut play, ada) = cast([
        (props("test:a").gamemode(), "tick@5: body-of 1; release\ntick@30: control 1"),
        (
            props("test:b").declares(r#"body-rows = ["label"]"#),
            "join: body; set label text=text:ada",
        ),
    ])
    .with_ada();
    assert_eq!(play.label_over(ada).unwrap(), r#""ada""#);
    assert_near(play.walk(ada, v(1.0, 0.0, 0.0), 40), v(4.0 * 4.0 / 60.0, STANDING, 0.0));
    assert_eq!(play.label_over(ada).unwrap(), r#""""#);
    play.check();
}

#[test]
fn a_body_is_an_upright_capsule_around_its_position() {
    let (mut play, _) = solo(
        "tick@2: overlap sphere:0.01 0 1.78 0 => ok 1 player 1
         overlap sphere:0.01 0 1.82 0 => ok 0
         overlap sphere:0.01 0.4 0.9 0 => ok 1 player 1
         overlap sphere:0.01 0.42 0.9 0 => ok 0
         overlap sphere:0.01 0.35 1.75 0 => ok 0
         spawn character 5 0.9 0; set transform rotation=quat:0.71,0,0,0.71
         overlap sphere:0.01 5 1.78 0 => ok 1 entity \"\"",
    )
    .with_ada();
    play.check();
}

#[test]
fn a_body_falls_and_is_lifted_out_of_the_ground() {
    solo(
        "init: spawn character 0 5 0; keep high; spawn character 3 -0.5 0; keep low
         tick@10: take high; get transform translation => ok 0,4.8*,0
         tick@90: get transform translation => ok 0,0.9,0
         take low; get transform translation => ok 3,0.9,0",
    )
    .check();
}

#[test]
fn a_players_body_goes_when_they_leave_whoever_spawned_it() {
    let (mut play, ada) = gamemode("join@2: spawn character 4 1 0; control 2").with_ada();
    let bo = play.join("bo");
    assert_near(centre(&play.session, bo), v(4.0, 1.0, 0.0));
    for player in [ada, bo] {
        let body = play.session.body(player).unwrap();
        play.leave(player);
        assert_eq!(play.session.field(body, "transform.translation"), None);
    }
    play.check();
}

#[test]
fn the_body_that_the_host_made_goes_too_if_its_player_took_another() {
    let (mut play, ada) = gamemode(
        "join: spawn character 4 1 0; control 1; overlap box:20,1,1 0 1 0 => ok 2 entity \"\", player 1
         leave: overlap box:20,1,1 0 1 0 => ok 0",
    )
    .with_ada();
    play.leave(ada);
    play.check();
    assert!(!play.put(ada, Vec3::ZERO));
}

#[test]
fn steering_from_before_a_body_moves_that_body() {
    let mut play = crate::cast::solo("").start();
    let game: &mut pipit_tests::Game = &mut play;
    let ada = game.session.join(&mut game.platform, "ada", None).unwrap();
    game.session.steer(&mut game.platform, ada, v(1.0, 0.0, 0.0));
    let walked = centre(&game.steps(60).session, ada).x;
    assert!((3.8..4.1).contains(&walked), "{walked}");
}
