//! What has a collider, and what rays, overlaps and walking bodies make of it.

use pipit_core::math::Vec3;

use crate::cast::{STANDING, assert_near, cast, props, solo, v};

#[test]
fn only_the_map_and_archetypes_that_interact_or_touch_have_colliders() {
    solo(
        "init: spawn crate 0 5 0; spawn button 2 5 0; spawn block 4 5 0; spawn zone 6 5 0; spawn ghost 8 5 0
         overlap sphere:0.1 0 5 0 => ok 0
         overlap box:20,1,1 4 5 0 => ok 4 *
         overlap sphere:0.1 0 0 0 => ok 1 map
         raycast 0 9 0 0 -1 0 20 => ok at 0,0,0 *",
    )
    .check();
}

#[test]
fn a_collider_follows_position_and_rotation_and_never_scale() {
    let plank = r#"shape = { kind = "box", size = [4, 1, 1] }; interact = true"#;
    cast([(
        props("test:a").archetype("plank", plank),
        "init: spawn plank 0 5 0; raycast 9 5 0 -1 0 0 20 => ok at 2,5,0 *
         set transform translation=1,5,0; raycast 9 5 0 -1 0 0 20 => ok at 3,5,0 *
         set transform rotation=quat:0,1,0,1; raycast 9 5 0 -1 0 0 20 => ok at 1.5,5,0 *
         set transform scale=3,3,3; raycast 9 5 0 -1 0 0 20 => ok at 1.5,5,0 *
         despawn; raycast 9 5 0 -1 0 0 20 => ok none",
    )])
    .check();
}

#[test]
fn a_ray_gives_the_nearest_surface_in_metres_whatever_its_directions_length() {
    solo(
        "init: spawn button 8 5 0; spawn button 4 5 0
         raycast 0 5 0 250 0 0 20 => ok at 3.5,5,0 normal=-1,0,0 distance=3.50 handle=false
         raycast 0 5 0 1e-30 0 0 3.51 => ok at 3.5,5,0 *
         raycast 0 5 0 250 0 0 3.49 => ok none
         raycast 0 4 0 3 -4 0 inf => ok at 3,0,0 normal=0,1,0 distance=5.00 handle=false",
    )
    .check();
}

#[test]
fn a_query_with_bad_input_finds_nothing() {
    solo(
        "init: raycast 0 5 0 0 0 0 20 => ok none
         raycast 0 5 0 0 -inf 0 20 => ok none
         raycast NaN 5 0 0 -1 0 20 => ok none
         raycast 0 5 0 0 -1 0 NaN => ok none
         raycast 0 -5 0 0 -1 0 0 => ok none
         raycast 0 5 0 0 1 0 -20 => ok none
         overlap sphere:-1 0 0 0 => ok 0
         overlap box:1,NaN,1 0 0 0 => ok 0
         overlap sphere:1 inf 0 0 => ok 0",
    )
    .check();
}

#[test]
fn a_ray_passes_through_bodies_and_zones_but_not_through_what_can_be_pressed() {
    let script = "init: spawn character 2 0.9 0; spawn zone 4 1 0; spawn ghost 6 1 0
                  tick@2: raycast -2 1 0 1 0 0 20 => ok at 5.5,1,0 *";
    solo(script).with_ada().0.check();
}

#[test]
fn a_ray_gives_a_handle_only_for_what_the_caller_has_named() {
    cast([
        (
            props("test:a"),
            "init: spawn button 4 5 0; raycast 0 5 0 1 0 0 9 => ok * handle=false
             set-id mine; drop; raycast 0 5 0 1 0 0 9 => ok * handle=true
             get transform translation => ok 4,5,0",
        ),
        (props("test:b"), "init: raycast 0 5 0 1 0 0 9 => ok at 3.5,5,0 * handle=false"),
    ])
    .check();
}

#[test]
fn an_overlap_names_players_the_map_and_entities_by_full_id() {
    let (mut play, _) = cast([
        (props("test:a"), "init: spawn button 2 1 0; set-id door/north; spawn zone -2 1 0"),
        (
            props("test:b"),
            r#"tick@2: overlap sphere:3 0 1 0 => ok 4 entity "", entity "test:a/entity/door/north", map, player 1
               overlap box:3.1,0.1,0.1 0 1 0 => ok 3 *
               overlap box:2.9,0.1,0.1 0 1 0 => ok 1 player 1
               overlap capsule:0.5,2 2 2.9 0 => ok 1 entity *
               overlap cylinder:0.5,2 2 2.9 0 => ok 0"#,
        ),
    ])
    .with_ada();
    play.check();
}

#[test]
fn bodies_walk_through_what_is_not_solid_and_stop_at_every_other_collider() {
    let (mut play, ada) = solo(
        "init: spawn crate 2 1 0; spawn zone 2 1 3; spawn ghost 2 1 6; spawn button 2 1 9; spawn block 2 1 12",
    )
    .with_ada();
    for (z, x) in [(0.0, 4.0), (3.0, 4.0), (6.0, 4.0), (9.0, 1.1), (12.0, 1.1)] {
        play.put(ada, v(0.0, 0.0, z));
        assert_near(play.walk(ada, v(1.0, 0.0, 0.0), 60), v(x, STANDING, z));
    }
}

#[test]
fn a_body_steps_up_30_centimetres_and_not_35() {
    let (mut play, ada) = solo("init: spawn button 2 -0.2 0; spawn button -2 -0.15 0").with_ada();
    let top = play.walk(ada, v(1.0, 0.0, 0.0), 32);
    assert!((top.y - STANDING - 0.3).abs() < 0.02 && top.x > 1.5, "{top}");
    play.put(ada, Vec3::ZERO);
    let foot = play.walk(ada, v(-1.0, 0.0, 0.0), 60);
    assert!((foot.y - STANDING).abs() < 0.02 && foot.x > -1.2, "{foot}");
}
