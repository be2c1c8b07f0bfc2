//! The limits on entities, ids, handles, field paths and results: at each, and one past it.

use pipit_core::{HalfStatus, Level, Side};
use pipit_tests::{Mod, assert_has, raw_server};

use crate::cast::{CUBE, cast, east_from, props, solo, with_model, with_robot};

#[test]
fn a_mod_spawns_its_share_of_entities_and_leaves_the_rest_to_others() {
    let script = "init: x10 spawn crate 0 0 0 => 10 ok
                  spawn crate 0 0 0 => error 4 the limit is 10 entities and parts for one mod
                  despawn; x2 spawn crate 0 0 0 => 1 ok, error 4 *";
    let pair = cast([(props("test:a"), script), (props("test:b"), script)]);
    let (mut play, ada) = pair.limits(|it| it.entities_max = 20).with_ada();
    play.check();
    assert!(play.session.body(ada).is_some(), "the host has room of its own");
    solo(script).limits(|it| it.entities_per_mod_max = 10).check();
}

#[test]
fn a_part_counts_as_an_entity_once() {
    cast([(
        with_robot(props("test:a")),
        "init: spawn robot 0 0 0; keep robot; part body/skin; take robot; part body/skin; take robot
         part hat => error 4 the limit is 3 entities and parts for one mod
         despawn; x3 spawn crate 0 0 0 => 3 ok",
    )])
    .limits(|it| it.entities_per_mod_max = 3)
    .check();
}

#[test]
fn a_mod_spawns_so_many_characters_and_no_more() {
    solo(
        "init: x3 spawn character 0 1 0 => 3 ok
         spawn character 0 1 0 => error 4 the limit is 3 characters for one mod
         despawn; spawn character 0 1 0; spawn crate 0 0 0",
    )
    .limits(|it| it.bodies_per_mod_max = 3)
    .check();
}

#[test]
fn a_mod_gives_its_share_of_ids_and_can_still_rename() {
    let (mut play, ada) = cast([
        (
            props("test:a"),
            "init: spawn crate 0 0 0; set-id one; spawn crate 0 0 0; set-id two; set-id renamed
             interact/1: set-id three => error 4 the limit is 2 ids for one mod
             by-id one; despawn
             interact/2: set-id three => ok",
        ),
        (props("test:b"), "init: spawn test:a/archetype/button 2 1 0; set-id own"),
    ])
    .limits(|it| it.entities_per_mod_max = 2)
    .with_ada();
    assert!(play.press(ada, east_from(0.0)) && play.press(ada, east_from(0.0)));
    play.check();
}

#[test]
fn an_id_has_128_bytes_and_not_129() {
    solo(
        "init: spawn crate 0 0 0; set-id #128
         set-id #129 => error 2 the limit is 128 bytes for an id
         by-id #128 => ok found",
    )
    .check();
}

#[test]
fn a_half_holds_so_many_handles_and_a_verb_that_needs_another_does_nothing() {
    let holds = (0..8).map(|it| format!("spawn button 0 5 0; set-id {it}; keep {it}; "));
    let full = "error 4 the limit is 8 handles for one half; drop some";
    solo(&format!(
        "init: {}spawn button 0 5 0 => {full}
         by-id 0 => {full}
         part _ => {full}
         find 0 => {full}
         raycast 0 9 0 0 -1 0 9 => ok * handle=false
         overlap sphere:1 0 5 0 => ok 8 *
         take 0; despawn; find _ => {full}
         by-id 1 => ok found",
        holds.collect::<String>()
    ))
    .limits(|it| it.handles_max = 8)
    .check();
}

#[test]
fn a_mod_resolves_its_share_of_unknown_paths_and_the_standard_ones_are_free() {
    let script = "init: x4 resolve field transform path$i => 4 ok
                  resolve field transform path4 => error 2 *limit of 4 paths*
                  resolve field transform path0; resolve field label through_walls";
    cast([(props("test:a"), script), (props("test:b"), script)])
        .limits(|it| it.fields_per_mod_max = 4)
        .check();
}

#[test]
fn a_field_path_has_128_bytes_and_a_call_has_16_fields() {
    let fields = |count| "scale ".repeat(count).trim_end().to_owned();
    solo(&format!(
        "init: resolve field label #128
         resolve field label #129 => error 2 the limit is 128 bytes for a path
         spawn crate 0 0 0; get transform {}
         get transform {} => error 2 the limit is 16 fields in one call",
        fields(16),
        fields(17)
    ))
    .check();
}

#[test]
fn an_overlap_gives_1024_results_and_is_cut_past_that() {
    let mut play = solo(
        "init: x1024 spawn button $i 5 0
         overlap box:4000,2,2 0 5 0 => ok 1024 *
         tick@1: spawn button -1 5 0; overlap box:4000,2,2 0 5 0 => ok 1024 *",
    )
    .start();
    assert_eq!(play.host_said(Level::Warn), [""; 0]);
    play.check();
    assert_has(&play.host_said(Level::Warn), &["cut `intersections` of test:a", "1024 results"]);
}

#[test]
fn find_gives_1024_results_and_is_cut_past_that() {
    let finds_1024 = "(call $find-all) (if (i32.ne (i32.load (i32.const 520)) (i32.const 1024)) (then unreachable))";
    let code = raw_server(
        &format!("(call $scatter (i32.const 1024)) {finds_1024}"),
        &format!("(call $name (call $crate (i32.const 0)) (i32.const 0)) {finds_1024}"),
    );
    let finder = Mod::new("test:a").archetype("crate", CUBE).hooks(Side::Server, &["on_tick"]);
    let mut play = cast([(finder.half(Side::Server, code), "")]).start();
    assert_eq!(play.host_said(Level::Warn), [""; 0]);
    play.steps(1);
    assert_eq!(play.host_said(Level::Warn), ["cut `find` of test:a at the limit of 1024 results"]);
    assert_eq!(play.report("test:a", Side::Server).status, HalfStatus::Ok);
}

#[test]
fn a_part_lies_32_names_deep_and_not_33() {
    let chain = (1..=33).map(|next| format!(r#"{{ "name": "n", "children": [{next}] }},"#));
    let it = with_model(Mod::new("test:a"), "chain.gltf", &(chain.collect::<String>() + "{}"));
    let script = format!(
        "init: spawn chain 0 0 0; keep it; part n{}\ntake it; part n{} => error 2 *32*",
        "/n".repeat(31),
        "/n".repeat(32)
    );
    cast([(it.archetype("chain", "scene = 'chain.gltf'"), &script)]).check();
}

#[test]
fn a_sound_has_16_parameters_and_not_17() {
    let play = |count| {
        format!(
            "(call $play (i32.const 0) (i32.const 0) (i32.const 0x10000) (i32.const {count}) (i32.const 512))"
        )
    };
    let code = raw_server(&(play(16) + &play(17)), "");
    let mut play =
        cast([(Mod::new("test:a").sound("x", 0.1).half(Side::Server, code), "")]).start();
    assert_has(&play.host_said(Level::Warn), &["code 2", "16 parameters"]);
    assert_eq!(play.platform.audio.recent().count(), 1);
}
