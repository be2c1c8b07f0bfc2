//! Real mods on an engine of a port's own, and what the core asks of it and tells it.

use std::mem::take;

use pipit_core::{Aim, LeaveReason, Loader};
use pipit_reference::{Driver, Scenario};
use pipit_tests::{Mod, Workshop, assert_has, demo};

use crate::cast::{CUBE, assert_lines, cast, centre, east_from, props, solo, v};
use crate::engine::{Engine, Rig};

fn rails(script: &str) -> Rig {
    let keys = r#"scene = "rails.glb"; contact = true"#;
    cast([(Mod::new("test:a").archetype("rails", keys), script)]).on_engine()
}

#[test]
fn the_demo_plays_on_an_engine_that_reads_no_gltf_and_moves_its_own_characters() {
    let mods = demo().map(|it| (it.without("yard.glb").without("door.glb"), ""));
    let mut rig = cast(mods).on_engine();
    let loaded_bytes = rig.engine.disc.bytes_read.get();
    let ada = rig.join("ada");
    let aim = Aim::new(v(2.0, 1.3, 2.0), v(0.0, 0.0, -1.0));
    assert_eq!(rig.session.press_use(&mut rig.engine, ada, aim), None, "she is still far off");

    rig.carry(ada, v(2.0, 1.0, 2.0));
    rig.frames(6);
    assert_eq!(centre(&rig.session, ada), v(2.0, 1.0, 2.0));
    assert!(rig.session.press_use(&mut rig.engine, ada, aim).is_some());
    rig.frames(40);
    rig.carry(ada, v(0.0, 1.0, -5.0));
    rig.frames(3);

    assert_eq!(rig.said("pipit:door"), ["door opened"]);
    assert_has(&rig.said("host"), &["played pipit:door/sound/slide"]);
    assert_has(&rig.engine.screen.0, &["Painted", "PartId(71)"]);
    assert_has(&rig.engine.screen.0, &["overlay", "carrying 3"]);
    assert_has(
        &rig.engine.screen.0,
        &["Map", "workshop/pipit/yard/yard.glb", "shadows: Some(true)"],
    );
    assert_eq!(rig.engine.disc.bytes_read.get(), loaded_bytes, "content is read only to load");
}

#[test]
fn a_scenario_plays_on_the_engine_whose_own_log_and_screen_hear_it_too() {
    let steps = br#"steps = [{ join = "ada" }, { expect-log = "ada is in the yard" },
        { player = "ada", place = [2, 0, 2] }, { player = "ada", use = [2, 1.3, 0.4] },
        { player = "ada", expect-hint = true }, { expect-sound = "slide" }, { wait = 40 },
        { player = "ada", place = [0, 0.1, -5] }, { player = "ada", expect-overlay = "carrying 3" }]"#;
    let Workshop { content, options } = Workshop::of(demo());
    let (fuel, engine) = (options.limits.step_fuel, &mut Engine::new(content));
    let mut driver = Driver::strict(Scenario::parse("visit.toml", steps).unwrap());
    let mut session = Loader::new(options).finish(&mut driver.watching(engine)).unwrap();
    while driver.advance(&mut session, engine).unwrap() {
        engine.boxes.simulate();
        session.step(&mut driver.watching(engine), fuel);
    }
    assert!(engine.log.0.iter().any(|line| line.text == "door opened"));
    assert_has(&engine.screen.0, &["overlay", "carrying 3"]);
}

#[test]
fn a_sound_is_admitted_by_its_headers_alone() {
    let rig = cast([(Mod::new("test:a").sound("long", 15.0), "")]).on_engine();
    assert_eq!(rig.session.skipped().len(), 0);
    assert!((1..1000).contains(&rig.engine.disc.bytes_read.get()));
}

#[test]
fn an_entity_of_several_shapes_gives_one_pair_of_edges_whichever_side_is_named_first() {
    let mut rig = rails("init: spawn rails 5 1 0\ncontact: trace");
    let ada = rig.join("ada");
    // On the first rail, on both, on the second, and off.
    for (x, lines) in [(4.7, 1), (5.3, 1), (5.9, 1), (9.0, 2)] {
        rig.carry(ada, v(x, 1.0, 0.0));
        rig.frames(2);
        assert_eq!(rig.said("test:a").len(), lines, "at {x}");
    }
    assert_lines(
        &rig.said("test:a"),
        &["contact started * player 1 *", "contact ended * player 1 *"],
    );
}

#[test]
fn a_touch_that_begins_and_ends_between_two_ticks_gives_both_edges() {
    let mut rig = rails("init: spawn rails 5 1 0\ncontact: trace");
    let ada = rig.join("ada");
    for x in [5.3, 9.0] {
        rig.carry(ada, v(x, 1.0, 0.0));
        rig.engine.boxes.simulate();
    }
    rig.frames(1);
    assert_lines(&rig.said("test:a"), &["contact started *", "contact ended *"]);
}

#[test]
fn late_news_of_an_entity_that_has_gone_reaches_no_newer_one() {
    let mut rig =
        rails("init: spawn rails 5 1 0\ntick@2: despawn; spawn rails 50 1 0\ncontact: trace");
    let ada = rig.join("ada");
    rig.session.tick(&mut rig.engine);
    rig.carry(ada, v(5.3, 1.0, 0.0));
    rig.engine.boxes.simulate();
    rig.run();
    rig.frames(3);
    assert_eq!(rig.said("test:a"), [""; 0]);
}

#[test]
fn part_fails_until_the_scene_has_streamed_in() {
    let mut rig = rails(
        "init: spawn rails 5 1 0; part leaf/lamp => error 6 *its scene has not loaded yet
         tick@1: part leaf/lamp => ok
         overlap sphere:2 5 1 0 => ok 2 entity \"\", map",
    );
    rig.engine.boxes.is_streaming = true;
    rig.run();
    rig.engine.boxes.is_streaming = false;
    rig.check();
}

#[test]
fn a_scene_that_the_engine_lacks_takes_its_mod_out_in_the_engines_words() {
    let rig =
        cast([(Mod::new("test:a").archetype("ship", r#"scene = "ship.glb""#), "")]).on_engine();
    assert_has(&rig.said("host"), &["skipped test:a", "a/ship.glb", "not cooked for this engine"]);
}

#[test]
fn a_second_press_within_100_ms_costs_no_raycast_whether_the_first_hit_or_missed() {
    for (tick_rate, ticks) in [(60, 6), (25, 3)] {
        let mut rig =
            solo("init: spawn button 2 1 0").limits(|it| it.tick_rate = tick_rate).on_engine();
        let (ada, bo) = (rig.join("ada"), rig.join("bo"));
        let mut press = |frames, player, aim| {
            rig.frames(frames);
            let is_accepted = rig.session.press_use(&mut rig.engine, player, aim).is_some();
            (is_accepted, take(&mut rig.engine.boxes.rays))
        };
        let (hit, miss) = (east_from(0.0), east_from(4.0));
        assert_eq!(press(0, ada, hit), (true, 1));
        assert_eq!(press(0, bo, hit), (true, 1), "each player has a clock of their own");
        assert_eq!(press(ticks - 1, ada, hit), (false, 0));
        assert_eq!(press(1, ada, miss), (false, 1));
        assert_eq!(press(ticks - 1, ada, hit), (false, 0));
        assert_eq!(press(1, ada, hit), (true, 1));
    }
}

#[test]
fn the_hint_is_told_only_when_it_changes() {
    let mut rig =
        solo("init: spawn button 2 1 0\ntick@5: despawn\ntick@8: spawn ghost 2 1 0").on_engine();
    let ada = rig.join("ada");
    rig.session.set_aim(ada, Some(east_from(0.0)));
    rig.frames(10);
    rig.session.set_aim(ada, None);
    rig.frames(2);
    rig.engine.screen.0.retain(|call| call.starts_with("hint"));
    assert_eq!(rig.engine.screen.0, ["hint true", "hint false", "hint true", "hint false"]);
}

#[test]
fn the_screen_is_told_each_change_and_nothing_of_a_value_that_is_already_held() {
    let writes = "set transform translation=1,2,3; set material base_color=rgba:0,1,0,1; set label text=text:hi";
    let mut rig = cast([(
        props("test:a").archetype("hidden", &format!("{CUBE}; visible = false")),
        &format!(
            "tick@1: spawn hidden 0 0 0; spawn crate 4 5 6; {writes}
             tick@2: {writes}; set transform scale=1,1,1; set label fade=5
             set label text=text:new fade=NaN => error 6 *
             tick@3: despawn"
        ),
    )])
    .on_engine();
    rig.run();
    let mut frame = || {
        rig.engine.screen.0.clear();
        rig.frames(1);
        take(&mut rig.engine.screen.0)
    };
    let first = [
        "Spawned *look: Invisible*",
        "Spawned *look: Model(Shape(Box*x: 4.0, y: 5.0, z: 6.0*",
        "Moved *x: 1.0, y: 2.0, z: 3.0*",
        "Painted *r: 0.0, g: 1.0*",
        "Labelled *text: \"hi\"*",
    ];
    assert_lines(&frame(), &first);
    assert_eq!(frame(), [""; 0]);
    assert_lines(&frame(), &["Despawned *"]);
    rig.check();
}

#[test]
fn the_screen_follows_a_players_body_from_arrival_to_leave() {
    let mut rig = cast([]).on_engine();
    rig.engine.screen.0.clear();
    let ada = rig.join("ada");
    for _ in 0..2 {
        rig.carry(ada, v(7.0, 1.0, 0.0));
        rig.frames(1);
    }
    rig.session.leave(ada, LeaveReason::Quit);
    rig.frames(1);
    rig.session.end(&mut rig.engine);
    let calls = [
        "Spawned *look: Body*",
        "Possessed *body: Some*",
        "Moved *x: 7.0*",
        "Possessed *body: None*",
        "Despawned *",
        "Cleared",
    ];
    assert_lines(&rig.engine.screen.0, &calls);
}
