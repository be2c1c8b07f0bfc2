//! The aimed press, and the use hint.

use pipit_core::math::Vec3;
use pipit_core::{Aim, Level, Side};
use pipit_tests::assert_has;

use crate::cast::{STANDING, assert_lines, cast, centre, east_from, props, solo, v, with_robot};

/// Its near face is at x = 1.5.
const BUTTON: &str = "init: spawn button 2 1 0";

#[test]
fn a_press_arrives_from_2_9_metres_and_not_from_3_1_wherever_the_camera_is() {
    let (mut play, ada) = solo("init: spawn button 0.5 1 0\ninteract: trace").with_ada();
    for (metres, arrives) in [(2.9, true), (3.1, false)] {
        play.put(ada, v(-metres, 0.0, 0.0));
        for setback in [0.0, 4.0, 9.9, -2.5] {
            assert_eq!(
                play.press(ada, east_from(-metres - setback)),
                arrives,
                "{metres} {setback}"
            );
        }
    }
    assert_lines(&play.said("test:a"), &[r#"interact by 1 id="" at 0,0.9,0 distance=2.90"#; 4]);
}

#[test]
fn an_eye_over_10_metres_from_the_body_or_an_aim_that_is_no_ray_is_rejected() {
    let (mut play, ada) = solo(BUTTON).with_ada();
    assert!(play.press(ada, east_from(-9.99)));
    let aimed = |direction| Aim::new(east_from(0.0).eye, direction);
    for aim in [
        east_from(-10.01),
        east_from(f32::NAN),
        aimed(Vec3::ZERO),
        aimed(v(f32::INFINITY, 0.0, 0.0)),
    ] {
        assert!(!play.press(ada, aim), "{aim:?}");
    }
    assert!(play.press(ada, aimed(v(1e-20, 0.0, 0.0))));
}

#[test]
fn a_wall_blocks_a_press_and_a_zone_a_body_or_a_bare_model_does_not() {
    let (mut play, ada) = solo(
        "init: spawn button 3 1 0; spawn zone 1 1 0; spawn crate 1 1 0; spawn character 0.8 0.9 0
         spawn block 1.9 1 0
         tick@10: despawn",
    )
    .with_ada();
    assert!(!play.press(ada, east_from(0.0)));
    let from_below = Aim::new(v(3.0, -1.0, 0.0), Vec3::UP);
    play.until(10);
    assert!(play.press(ada, east_from(0.0)));
    play.put(ada, v(1.5, 0.0, 0.0));
    assert!(!play.press(ada, from_below), "the ground is in the way");
}

#[test]
fn only_the_line_from_the_eye_must_be_clear_and_not_that_from_the_body() {
    let (mut play, ada) = solo("init: spawn button 3 1 0; spawn block 1.2 1 0").with_ada();
    let over_the_block = Aim::new(v(0.0, 4.0, 0.0), v(2.5, -2.7, 0.0));
    assert_eq!([east_from(0.0), over_the_block].map(|aim| play.press(ada, aim)), [false, true]);
}

#[test]
fn each_instance_has_one_number_of_its_own() {
    let (mut play, ada) =
        solo(&format!("{BUTTON}; spawn button -2 1 0\ninteract: instance => ok *")).with_ada();
    for x in [1.0, -1.0, 1.0] {
        assert!(play.press(ada, Aim::new(east_from(0.0).eye, v(x, 0.0, 0.0))));
    }
    let said = play.said("test:a");
    assert!(said[0] == said[2] && said[0] != said[1], "{said:?}");
}

#[test]
fn a_player_with_no_body_presses_nothing() {
    let script = format!("{BUTTON}\ntick@5: body-of 1; release");
    let (mut play, ada) = cast([(props("test:a").gamemode(), &script)]).with_ada();
    assert_eq!([(); 2].map(|()| play.press(ada, east_from(0.0))), [true, false]);
}

#[test]
fn a_press_goes_to_the_declaring_mod_with_its_own_id_for_the_instance_or_none() {
    let (mut play, ada) = cast([
        (
            props("test:a"),
            r#"interact/1: trace => interact by 1 id="" at 1.5,0.9,0 distance=1.50
               cause => ok player 1
               get transform translation => ok 2,1,0
               set-id ours
               interact/2: trace => interact by 1 id="ours" *"#,
        ),
        (
            props("test:b"),
            "init: spawn test:a/archetype/button 2 1 0; set-id theirs\ninteract: trace",
        ),
    ])
    .with_ada();
    assert!(play.press(ada, east_from(-3.0)) && play.press(ada, east_from(0.0)));
    play.check();
}

#[test]
fn a_moved_entity_is_pressed_where_it_now_is_and_a_scaled_one_over_its_old_size() {
    let (mut play, ada) = solo(&format!(
        "{BUTTON}; set transform translation=2,1,2 scale=4,4,4\ntick@40: set transform scale=0.1,0.1,0.1"
    ))
    .with_ada();
    for tick in [1, 40] {
        play.until(tick);
        for (z, arrives) in [(0.0, false), (1.45, false), (1.55, true), (2.45, true), (2.55, false)]
        {
            let aim = Aim::new(v(0.0, STANDING, z), east_from(0.0).direction);
            assert_eq!(play.press(ada, aim), arrives, "at z = {z} after tick {tick}");
        }
    }
}

#[test]
fn a_press_of_an_entity_that_has_gone_since_still_has_its_id() {
    let (mut play, ada) = solo(&format!(
        r#"{BUTTON}; set-id fuse
           interact/1: by-id fuse; despawn
           interact/2: trace => interact by 2 id="fuse" *
           get transform scale => error 6 the entity is gone"#
    ))
    .with_ada();
    for player in [ada, play.join("bo")] {
        play.press_only(player, east_from(0.0));
    }
    play.run();
    play.check();
}

#[test]
fn the_queue_holds_64_presses_and_the_oldest_goes_for_the_65th() {
    let (mut play, ada) = solo(&format!("{BUTTON}\ninteract: trace")).with_ada();
    for (presses, sheds, first) in [(64, 0, "1.50"), (65, 1, "2.50")] {
        for press in 0..presses {
            play.put(ada, v(if press == 0 { 0.0 } else { -1.0 }, 0.0, 0.0));
            assert!(play.press_only(ada, east_from(0.0)).is_some());
            play.stall(6);
        }
        play.lines().retain(|line| line.speaker == "host");
        play.run();
        let said = play.said("test:a");
        assert_eq!((said.len(), play.report("test:a", Side::Server).sheds), (64, sheds));
        assert_has(&said[..1], &[first]);
    }
    assert_has(&play.host_said(Level::Warn), &["shed a press for test:a", "limit of 64"]);
}

#[test]
fn over_random_poses_the_hint_shows_exactly_what_a_press_would_reach() {
    let kinds = ["button", "ghost", "robot", "block", "zone", "crate"];
    let (mut hits, mut misses) = (0, 0);
    for seed in 0..4 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut within =
            |metres: f32| Vec3::from([(); 3].map(|()| (rng.f32() * 2.0 - 1.0) * metres));
        let things: Vec<_> =
            (0..18).map(|_| within(1.0)).map(|at| v(5.0 * at.x, 1.0 + at.y, 5.0 * at.z)).collect();
        let spawns = things.iter().zip(kinds.iter().cycle()).map(|(Vec3 { x, y, z }, kind)| {
            let axis = within(1.0);
            format!(
                "spawn {kind} {x} {y} {z}; set transform rotation=quat:{},{},{},1",
                axis.x, axis.y, axis.z
            )
        });
        let script = format!("init: {}", spawns.collect::<Vec<_>>().join("; "));
        let (mut play, ada) = cast([(with_robot(props("test:a")), &script)]).with_ada();

        for pose in 0..300 {
            let thing = things[pose % things.len()];
            play.put(ada, Vec3 { y: 0.0, ..thing + within(3.0) });
            let eye = centre(&play.session, ada) + Vec3::UP + within([0.5, 2.0, 9.0][pose / 100]);
            let aim = Aim::new(eye, thing + within(0.6) - eye);
            play.session.set_aim(ada, Some(aim));
            play.steps(6);
            let hint = play.platform.ui.hint_of(ada);
            assert_eq!(hint, play.press_only(ada, aim), "seed {seed}, pose {pose}: {aim:?}");
            *if hint.is_some() { &mut hits } else { &mut misses } += 1;
        }
        play.check();
    }
    assert!(hits > 200 && misses > 200, "{hits} hits and {misses} misses");
}
