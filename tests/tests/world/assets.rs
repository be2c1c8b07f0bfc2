//! How maps, scenes and sounds reach a platform, and what comes of one that it cannot load.

use pipit_core::platform::Platform;
use pipit_core::{Level, LoadError, Loader, Recording};
use pipit_tests::{Mod, Record, Workshop, assert_has, assert_lacks};

use crate::cast::{cast, with_model};
use crate::engine::Engine;

fn with_scenes(id: &str, files: &[&str]) -> Mod {
    files.iter().enumerate().fold(Mod::new(id), |it, (n, file)| {
        it.archetype(&format!("s{n}"), &format!(r#"scene = "{file}"; interact = true"#))
    })
}

#[test]
fn a_mod_that_is_left_out_gives_its_triangles_back() {
    let cubes = |id, files: &[&str]| {
        let add = |it, file: &&str| with_model(it, file, r#"{ "mesh": 0 }"#);
        files.iter().fold(with_scenes(id, files), add)
    };
    let mods = [cubes("test:a", &["1.gltf", "2.gltf"]), cubes("test:b", &["1.gltf"])];
    let mut game = Workshop::of(mods).limits(|it| it.triangles_max = 12).start();
    assert_eq!(game.session.skipped().collect::<Vec<_>>(), ["test:a"]);
    assert_has(&game.host_said(Level::Error), &["a/2.gltf", "room for 0 more"]);
}

#[test]
fn the_platform_forgets_a_mod_that_is_left_out_and_its_ids_go_to_the_next() {
    let ray = "init: spawn s0 5 1 0; raycast 5.6 9 0 0 -1 0 20 => ok at 5.6,1.1,0 *";
    let mut rig = cast([
        (with_scenes("test:a", &["door.glb"]).sound("one", 0.1), ""),
        (with_scenes("test:b", &["door.glb", "garbled/door.glb"]).sound("two", 0.1), ""),
        (Mod::new("test:c").sound("three", 0.1).sound("garbled", 0.1), ""),
        (with_scenes("test:d", &["rails.glb"]).sound("four", 0.1), ray),
    ])
    .on_engine();
    rig.check();
    assert_eq!(rig.session.skipped().collect::<Vec<_>>(), ["test:b", "test:c"]);
    assert_has(&rig.said("host"), &["skipped test:b", "garbled/door.glb: it does not decode"]);
    assert_eq!(rig.engine.speakers.0, ["workshop/test/a/one.wav", "workshop/test/d/four.wav"]);
    assert_has(&rig.engine.screen.0, &["forget from 1"]);
    assert_has(&rig.engine.screen.0, &["SceneId(1)", "d/rails.glb"]);
}

#[test]
fn a_map_that_the_screen_refuses_gives_way_to_flat_ground() {
    let rig =
        cast([(Mod::new("test:a").file("map.toml", "map.gltf = 'garbled.glb'"), "")]).on_engine();
    assert_has(&rig.said("host"), &["skipped test:a", "it does not decode"]);
    assert_has(&rig.engine.screen.0, &["Map { path: None"]);
}

#[test]
fn a_platform_that_runs_out_of_memory_loses_the_session_and_not_a_mod() {
    let cases = [
        (Mod::new("test:a").sound("vast", 0.1), "vast.wav"),
        (with_scenes("test:a", &["vast/door.glb"]), "vast/door.glb"),
        (Mod::new("test:a").file("map.toml", "map.gltf = 'vast.glb'"), "vast.glb"),
    ];
    for (it, file) in cases {
        let Workshop { content, options } = Workshop::of([it]);
        let error = Loader::new(options).finish(&mut Engine::new(content)).err();
        assert_eq!(error, Some(LoadError::PlatformMemory(format!("workshop/test/a/{file}"))));
    }
}

#[test]
fn a_piece_of_loading_hands_over_one_asset_at_most_and_a_shared_scene_once() {
    let it = with_scenes("test:a", &["door.glb", "rails.glb", "door.glb"]);
    let Workshop { content, options } = Workshop::of([it.sound("one", 0.1).sound("two", 0.1)]);
    let (mut loader, mut engine, mut count) = (Loader::new(options), Engine::new(content), 0);
    while loader.step(&mut engine).unwrap().is_none() {
        let models = engine.screen.0.iter().filter(|call| call.contains("path")).count();
        let before = std::mem::replace(&mut count, models + engine.speakers.0.len());
        assert!(count <= before + 1);
    }
    assert_eq!(count, 5, "the ground, two scenes and two sounds");
}

#[test]
fn a_replay_refuses_what_the_physics_and_the_screen_did_and_no_more() {
    let Workshop { content, options } = Workshop::of([
        with_scenes("test:a", &["door.glb", "garbled/door.glb"]).server("init: log here"),
        with_scenes("test:b", &["rails.glb"]).server("init: spawn s0 0 0 0; spawn-points"),
        with_scenes("test:c", &["yard.glb"]).file(
            "map.toml",
            "[map]\ngltf = 'yard.glb'\nspawn_points = [{ position = [7, 1, 0] }]",
        ),
    ]);
    let (mut engine, mut tape) = (Engine::new(content), Vec::new());
    let recorded = &mut engine.services().with_journal(&mut tape);
    let mut session = Loader::new(options).finish(recorded).unwrap();
    session.step(recorded, 10_000_000);
    let transcript = session.transcript();
    session.end(recorded);

    let replayed = Recording::open(&tape).unwrap().replay(None, &mut Record::default(), None);
    let session = replayed.unwrap().session;
    assert_eq!(
        (session.transcript(), session.skipped().collect()),
        (transcript, vec!["test:a", "test:c"])
    );
}

#[test]
fn the_first_map_that_loads_is_the_default_and_the_screen_gets_its_light() {
    let map = |id, toml| Mod::new(id).file("map.toml", toml);
    let lit = "map.gltf = 'yard.glb'
        environment = { sun_direction = [0, -1, 0], sun_illuminance = 9000, shadows = false }";
    let rig = cast([
        (map("test:a", "map.gltf = 'garbled.glb'"), ""),
        (map("test:b", lit), ""),
        (map("test:c", "map.gltf = 'yard.glb'"), ""),
    ])
    .on_engine();
    let light = "y: -1.0, z: 0.0 }), sun_illuminance: Some(9000.0), shadows: Some(false)";
    assert_has(&rig.engine.screen.0, &["b/yard.glb", light]);
    assert_lacks(&rig.engine.screen.0, "c/yard.glb");
}

#[test]
fn what_is_lost_with_a_mod_that_is_skipped_for_an_asset_is_named() {
    let rig = cast([
        (Mod::new("test:a").gamemode().sound("garbled", 0.1), ""),
        (Mod::new("test:b").needs("test:a", "*"), ""),
    ])
    .on_engine();
    assert_has(&rig.said("host"), &["there is no gamemode, since test:a was skipped"]);
    assert_has(&rig.said("host"), &["test:b runs without test:a, which it needs"]);
}
