//! Entities, bodies, queries, presses and touches.

use pipit_tests::Mod;

use super::*;
use crate::support::*;

/// What each command of one `init` gives.
fn outcomes(script: &str) -> Vec<String> {
    let said = start([with_gate(old(&format!("init: {script}")), "interact = true")]).said(OLD);
    said.iter().map(|line| line.split_once(" -> ").unwrap().1.into()).collect()
}

#[test]
fn an_archetype_is_named_by_its_mod_and_its_id() {
    let mut game = start([
        with_gate(Mod::in_addon(OLD), ""),
        other(&format!(
            "init: spawn {OLD}/gate 0 0 0; spawn {A}/ball 0 0 0; spawn {OLD}/fence 0 0 0"
        )),
        Mod::new(A)
            .archetype("ball", "shape = { kind = 'sphere', radius = 1 }")
            .server(&format!("init: spawn {OLD}/archetype/gate 0 0 0")),
    ]);
    assert_lines(&game.said(OTHER), &["*ok", "*ok", "*error no enabled mod declares*fence`"]);
    assert_lines(&game.said(A), &["*ok"]);
}

#[test]
fn rows_are_written_and_read_by_name() {
    let said = outcomes(
        "spawn old:fair/stall/gate 1 2 3; set-component transform scale=2,2,2 rotation=quat:0,1,0,0; \
         get-component transform rotation translation scale; \
         set-component label text=text:hi fade=2 through_walls=true; get-component label through_walls fade text; \
         part leaf/lamp; set-component material base_color=rgba:0,1,0,1; get-component material base_color",
    );
    let transform = "ok rotation=quat:0,1,0,0 translation=1,2,3 scale=2,2,2";
    assert_eq!(said[2], transform);
    assert_eq!(said[4], "ok through_walls=true fade=2 text=text:hi");
    assert_eq!(said[7], "ok base_color=rgba:0,1,0,1");
}

#[test]
fn a_verb_is_refused_by_the_current_rules_in_text() {
    let said = outcomes(
        "spawn old:fair/stall/gate 0 0 0; set-component mass kg=1; set-component transform scale=2,2,2 size=1; \
         set-component transform scale=1; get-component transform scale; part roof; release; body-of 7",
    );
    let expected = [
        "ok",
        "error `mass` is not an accessible component*",
        "error `transform` has no field `size`",
        "error `transform.scale` holds a vec3, not a number",
        "ok scale=1,1,1",
        "error the entity has no part `roof`*",
        "error only the gamemode may do this*",
        "error player 7 is not in the session",
    ];
    assert_lines(&said, &expected);
}

#[test]
fn find_and_the_queries_give_only_what_the_caller_has_named() {
    let said = outcomes(
        "spawn old:fair/stall/gate 0 0 0; identify gate/a; spawn old:fair/stall/gate 0 0 2; identify gate/b; \
         spawn old:fair/stall/gate 0 0 4; find gate; raycast 0 1 9 0 0 -1 20; raycast 0 1 3 0 0 -1 20; \
         overlap 0 1 2 9; overlap 0 1 0 0.5; despawn; find _",
    );
    assert_eq!(said[5..], ["ok 2", "ok 4.9 0", "ok 0.9 1", "ok 2", "ok 1", "ok", "ok 1"]);
}

#[test]
fn a_gamemode_places_its_players() {
    let script = "init: set-default-spawn false; list-spawns
        join: body-of $player; spawn core:character 3 1 3; control $player; body-of $player
        join@2: release";
    let (mut game, ada) = with_ada([old(script).gamemode(), other("init: set-default-spawn true")]);
    let bo = game.join("bo");
    let said =
        ["*ok", "list-spawns -> ok 0,*;", "*error player 1 controls no body", "*ok", "*ok", "*ok"];
    assert_lines(&game.said(OLD)[..6], &said);
    assert_eq!([ada, bo].map(|player| game.session.body(player).is_some()), [true, false]);
    assert_lines(&complaints(&mut game)[..1], &["*set-default-spawn*only the gamemode*"]);
}

#[test]
fn a_target_is_its_id_or_else_its_archetype() {
    let script =
        "init: spawn old:fair/stall/gate 0 0 -2; identify north; spawn old:fair/stall/gate 0 0 2
        interact: trace";
    let steps =
        "{ join = 'ada' }, { wait = 20 }, { player = 'ada', use = [0, 1, -2] }, { wait = 10 },
        { player = 'ada', use = [0, 1, 2] }, { wait = 1 }";
    let mut game = unhurried([with_gate(old(script), "interact = true")]).play(steps).unwrap();
    assert_lines(
        &game.said(OLD)[3..],
        &["interact north 1 *,-1.9 1.9", "interact gate 1 *,1.9 1.9"],
    );
}

#[test]
fn a_touch_names_a_player_an_entity_or_the_map_and_outlives_its_target() {
    let script = "init: spawn old:fair/stall/gate 9 -0.1 9; identify sunk
        init: spawn old:fair/stall/gate 0 0.5 -2; spawn old:fair/stall/gate 9 1 9; find sunk
        leave: despawn
        contact: trace";
    let steps =
        "{ join = 'ada' }, { player = 'ada', walk = [0, 0, -4] }, { leave = 'ada' }, { wait = 2 }";
    let mut game =
        unhurried([with_gate(old(script), "contact = true;solid = false")]).play(steps).unwrap();
    let mut touches: Vec<_> =
        game.said(OLD).into_iter().filter(|it| it.starts_with("contact")).collect();
    touches.sort();
    let expected = [
        "contact gate ended entity old:fair/stall/entity/sunk",
        "contact gate ended player 1",
        "contact gate started entity old:fair/stall/entity/sunk",
        "contact gate started player 1",
        "contact sunk ended entity",
        "contact sunk ended map",
        "contact sunk started entity",
        "contact sunk started map",
    ];
    assert_eq!(touches, expected);
}
