//! Spawning, handles, ids and parts.

use pipit_core::math::{Quat, Vec3};
use pipit_core::{HalfStatus, Level, Side, Value};
use pipit_tests::{Mod, assert_has, raw_server};

use crate::cast::{CUBE, cast, east_from, props, solo, with_robot};

#[test]
fn an_entity_is_spawned_exactly_where_and_as_it_was_asked() {
    let mut play = solo(
        "init: spawn block 0.1 -0.3 7.7 1.25; set-id sunk
         spawn crate NaN 0 0 => error 6 *not finite
         spawn crate 0 0 0 inf => error 6 *not finite
         spawn lorry 0 0 0 => error 6 no enabled mod declares the archetype `lorry`",
    )
    .check();
    play.steps(30);
    let sunk = play.session.entity("test:a/entity/sunk").unwrap();
    let field = |name| play.session.field(sunk, name).unwrap();
    assert_eq!(field("transform.translation"), Value::Vec3(Vec3::new(0.1, -0.3, 7.7)));
    assert_eq!(field("transform.rotation"), Value::Quat(Quat::from_yaw(1.25)));
    assert_eq!(field("transform.scale"), Value::Vec3(Vec3::ONE));
}

#[test]
fn an_entity_outlives_the_handle_that_is_dropped() {
    solo(
        "init: spawn crate 1 2 3; set-id kept; drop
         tick@2: by-id kept; get transform translation => ok 1,2,3",
    )
    .check();
}

#[test]
fn a_handle_to_a_dead_entity_never_reaches_the_one_that_takes_its_slot() {
    let mut play = solo(
        "init: spawn crate 1 0 0; set-id old; keep stale
         tick@1: by-id old; despawn; spawn crate 2 0 0; set-id new; take stale
         get transform translation => error 6 the entity is gone
         set transform translation=9,9,9 => error 6 the entity is gone
         set-id again => error 6 the entity is gone
         part _ => error 6 the entity is gone
         despawn => error 6 the entity is gone
         by-id new; get transform translation => ok 2,0,0",
    )
    .start();
    let old = play.session.entity("test:a/entity/old").unwrap();
    play.check();
    assert_eq!(play.session.entity("test:a/entity/new").unwrap().index, old.index);
}

#[test]
fn a_refused_despawn_still_spends_the_handle() {
    let mut script = "tick@1: ".to_owned();
    script += &"body-of 1; despawn => error 6 *may not despawn*\n".repeat(12);
    solo(script.trim_end()).limits(|it| it.handles_max = 4).with_ada().0.check();
}

#[test]
fn a_handle_that_was_never_issued_to_a_half_stops_it_and_harms_nothing() {
    let code = raw_server("", "(call $despawn (i32.const 1) (i32.const 512))");
    let forger = Mod::new("test:b").hooks(Side::Server, &["on_tick"]).half(Side::Server, code);
    let owner = "init: spawn crate 1 2 3\ntick@2: get transform translation => ok 1,2,3";
    let mut play = cast([(props("test:a"), owner), (forger, "")]).check();
    assert_has(&play.host_said(Level::Error), &["test:b failed in on_tick", "handle"]);
}

#[test]
fn one_id_names_one_live_entity() {
    solo(
        "init: spawn crate 1 0 0; set-id door; set-id door; keep first
         spawn crate 2 0 0; keep second; set-id door => error 6 the id `door` is held by another live entity
         set-id _ => error 6 an id cannot be empty
         take first; set-id gate; by-id door => ok none
         take second; set-id door; by-id gate; despawn; by-id gate => ok none
         take second; set-id gate; by-id gate; get transform translation => ok 2,0,0",
    )
    .check();
}

#[test]
fn by_id_is_exact_and_find_gives_a_family() {
    let ids = ["door", "door/north", "door:7", "door-2", "doors", "do"];
    let spawns = ids.map(|id| format!("spawn crate 0 0 0; set-id {id}")).join("; ");
    solo(&format!(
        "init: {spawns}; spawn crate 0 0 0
         find door => ok 3
         find door/north => ok 1
         find door/n => ok 0
         find door-2 => ok 1
         find _ => ok 6
         by-id door:7 => ok found
         by-id doo => ok none
         by-id Door => ok none
         by-id _ => ok none"
    ))
    .check();
}

#[test]
fn ids_are_per_mod_and_one_entity_can_have_one_from_each() {
    let (mut play, ada) = cast([
        (
            props("test:a"),
            "init: spawn crate 9 9 9; set-id shared
             interact: by-id theirs => ok none
             set-id mine; by-id mine; get transform translation => ok 2,1,0
             find _ => ok 2",
        ),
        (
            props("test:b"),
            "init: spawn test:a/archetype/button 2 1 0; set-id theirs; spawn crate 0 0 0; set-id shared
             tick@5: by-id mine => ok none
             by-id test:a/entity/mine => ok none",
        ),
    ])
    .with_ada();
    let pressed = play.press_only(ada, east_from(0.0));
    play.check();
    let entity = |id| Some(play.session.entity(id).unwrap());
    assert_eq!([entity("test:a/entity/mine"), entity("test:b/entity/theirs")], [pressed; 2]);
    assert_ne!(entity("test:a/entity/shared"), entity("test:b/entity/shared"));
}

#[test]
fn a_mod_can_name_a_body_that_it_spawned_and_no_other() {
    let (mut play, ada) = solo(
        "init: spawn button 2 1 0; spawn character 5 1 5; set-id guard
         interact: body; set-id ada => error 6 test:a may not name an entity of the host: *
         raycast 9 1 9 0 -1 0 5 => ok at 9,0,9 * handle=false",
    )
    .with_ada();
    play.press(ada, east_from(0.0));
    play.check();
}

#[test]
fn a_body_that_the_gamemode_spawned_is_not_another_mods_to_name() {
    let (mut play, ada) = cast([
        (props("test:a").gamemode(), "join: spawn character 0 0.9 0; control $player; set-id hero"),
        (
            props("test:b"),
            "init: spawn button 2 1 0
             interact: body; set-id hero => error 6 test:b may not name an entity of test:a: *",
        ),
    ])
    .with_ada();
    play.press(ada, east_from(0.0));
    play.check();
    assert!(play.session.entity("test:a/entity/hero").is_some());
    assert_eq!(play.session.entity("test:b/entity/hero"), None);
}

#[test]
fn a_mods_own_archetype_wins_over_the_hosts_of_that_name() {
    let own = Mod::new("test:a").gamemode().archetype("character", CUBE);
    let script = "tick@1: spawn character 0 5 0; control 1 => error 6 the entity is not a body*";
    cast([(own, script)]).with_ada().0.check();
}

#[test]
fn the_named_nodes_of_a_scene_are_its_parts() {
    cast([(
        with_robot(props("test:a")),
        "init: spawn robot 5 0 0; keep robot
         part body/skin; get transform translation => ok 0,0.25,0
         take robot; part body; part skin; set transform translation=0,1,0
         take robot; part body/skin; get transform translation => ok 0,1,0
         despawn => error 6 a part cannot be despawned by itself*
         take robot; part skin => error 6 the entity has no part `skin`*
         part body/bone => error 6 the entity has no part `body/bone`*
         part _; get transform translation => ok 5,0,0
         part hat; set-id hat; keep hat; take robot; despawn; by-id hat => ok none
         take hat; get transform translation => error 6 the entity is gone",
    )])
    .check();
}

#[test]
fn a_shape_has_only_the_empty_path() {
    solo(
        "init: spawn crate 1 2 3; part _; get transform translation => ok 1,2,3
         part body => error 6 the entity has no part `body`*",
    )
    .check();
}

#[test]
fn a_mod_that_fails_loses_its_entities_each_time_and_others_keep_theirs() {
    let mut play = cast([
        (props("test:a").server("init: spawn crate 0 0 0; set-id mine\ntick/2: panic"), ""),
        (props("test:b"), "init: spawn test:a/archetype/crate 0 0 0; set-id borrowed"),
    ])
    .check();
    let mut lives = Vec::new();
    for _ in 0..8 {
        lives.push(play.session.entity("test:a/entity/mine"));
        play.steps(1);
    }
    lives.dedup();
    assert!(matches!(lives[..], [Some(first), Some(second), None] if first != second));
    assert_eq!(play.report("test:a", Side::Server).status, HalfStatus::Out);
    assert!(play.session.entity("test:b/entity/borrowed").is_some());
}

#[test]
fn a_failed_half_is_cleared_away_a_piece_each_tick_and_then_restarted() {
    let script = "init: log up\ntick@1: -x400 spawn button $i 0 0\ntick@2: panic now";
    let mut game = pipit_tests::Workshop::of([crate::cast::props("test:a").server(script)])
        .limits(|it| (it.piece_fuel_max, it.step_fuel, it.slice_fuel) = (1 << 20, 1 << 30, 1 << 30))
        .start();
    game.steps(2);
    let mut step = || {
        (
            game.steps(1).session.entities().count(),
            game.said("test:a").iter().filter(|it| *it == "up").count(),
        )
    };
    let [first, second, third] = [step(), step(), step()];
    assert!(matches!([first, second], [(201..300, 1), (1..100, 1)]), "{first:?} {second:?}");
    assert_eq!(third, (0, 2));
}
