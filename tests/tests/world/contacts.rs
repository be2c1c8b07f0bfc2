//! Contact edges, and that they always come in pairs.

use std::collections::BTreeSet;

use pipit_core::math::Vec3;
use pipit_core::{LeaveReason, Level, PlayerId, Side};
use pipit_tests::assert_has;

use crate::cast::{Play, assert_lines, cast, east_from, props, solo, v};

const ZONE: &str = "init: spawn zone 5 1 0; set-id z\ncontact: trace";
const INSIDE: Vec3 = Vec3::new(5.0, 0.0, 0.0);
const STARTED: &str = r#"contact started id="z" by player 1 at *"#;
const ENDED: &str = r#"contact ended id="z" by player 1 at *"#;

/// `test:a` traces the contacts of a zone, which ada enters on tick 2.
fn ada_inside(more: &str) -> (Play, PlayerId) {
    let (mut play, ada) = solo(&format!("{ZONE}\n{more}")).with_ada();
    play.put(ada, INSIDE);
    play.steps(1);
    (play, ada)
}

/// Has ada go in and out this many times while no hook runs.
fn visit(play: &mut Play, ada: PlayerId, times: usize) {
    for feet in [INSIDE, Vec3::ZERO].repeat(times) {
        play.put(ada, feet);
        play.stall(1);
    }
}

/// How many starts and ends `test:a` has traced. Those of one instance and toucher must alternate.
#[track_caller]
fn edges(play: &mut Play) -> (usize, usize) {
    let (mut open, mut ends) = (BTreeSet::new(), 0);
    for line in play.said("test:a") {
        let Some(edge) = line.strip_prefix("contact ") else { continue };
        let (edge, pair) = edge.split_once(" at ").unwrap().0.split_once(' ').unwrap();
        let is_paired =
            if edge == "started" { open.insert(pair.to_owned()) } else { open.remove(pair) };
        assert!(is_paired, "{line}");
        ends += usize::from(edge == "ended");
    }
    (open.len() + ends, ends)
}

#[test]
fn walking_through_a_zone_gives_one_start_and_one_end() {
    let (mut play, ada) = solo(ZONE).with_ada();
    play.walk(ada, v(1.0, 0.0, 0.0), 120);
    assert_lines(&play.said("test:a"), &[r#"contact started id="z" by player 1 at 4.5*"#, ENDED]);
}

#[test]
fn a_toucher_is_a_player_an_entity_or_the_map_and_only_the_declarer_hears() {
    let (mut play, ada) = cast([
        (
            props("test:a"),
            r#"contact/1: trace => contact started id="" by map at *
               cause => ok engine
               get transform translation => ok 5,0.5,0
               contact/2: trace => contact started id="" by entity "test:b/entity/parcel" at *
               contact/3: trace => contact started id="" by player 1 at *
               cause => ok player 1"#,
        ),
        (
            props("test:b"),
            "init: spawn test:a/archetype/zone 5 0.5 0; set-id theirs
             tick@2: spawn ghost 5 1 0; set-id parcel; spawn crate 5 1 0
             contact: trace",
        ),
    ])
    .with_ada();
    play.until(4);
    play.put(ada, INSIDE);
    play.steps(5);
    play.check();
}

#[test]
fn two_instances_that_touch_are_each_told_once() {
    let script = format!(
        "{ZONE}\ninit: spawn block 5 1.5 0; set-id b\ntick@9: set transform translation=5,9,0"
    );
    let mut play = solo(&script).start();
    play.steps(12);
    assert_eq!(edges(&mut play), (2, 2));
    assert_has(&play.said("test:a"), &[r#"started id="z" by entity "test:a/entity/b""#]);
    assert_has(&play.said("test:a"), &[r#"started id="b" by entity "test:a/entity/z""#]);
}

#[test]
fn standing_on_a_block_and_leaning_on_another_does_not_flicker() {
    let script =
        "init: spawn block 5 1 0; set-id floor; spawn block 6.1 2.2 0; set-id wall\ncontact: trace";
    let (mut play, ada) = solo(script).with_ada();
    play.put(ada, v(5.0, 1.6, 0.0));
    play.steps(60);
    assert_eq!(edges(&mut play), (1, 0));
    play.walk(ada, v(1.0, 0.0, 0.0), 120);
    play.steps(60);
    assert_eq!(edges(&mut play), (2, 0));
}

#[test]
fn despawning_the_instance_ends_its_touches_under_its_id() {
    let (mut play, _) = ada_inside("tick@4: despawn");
    play.steps(9);
    assert_lines(&play.said("test:a"), &[STARTED, ENDED]);
}

#[test]
fn despawning_the_toucher_ends_its_touch_under_its_id() {
    let mut play =
        solo(&format!("{ZONE}\ninit: spawn ghost 5 1 0; set-id g\ntick@3: despawn")).start();
    play.steps(9);
    assert_eq!(edges(&mut play), (1, 1));
    assert_has(&play.said("test:a"), &["ended", "test:a/entity/g"]);
}

#[test]
fn a_leavers_touch_ends_before_the_mod_hears_that_they_left() {
    let (mut play, ada) = ada_inside("leave: trace");
    play.leave(ada);
    assert_lines(&play.said("test:a"), &[STARTED, ENDED, "leave 1 quit"]);
}

#[test]
fn a_touch_ends_and_starts_again_when_the_body_changes_hands() {
    let script = format!("{ZONE}\ninit: auto off; spawn character 5 0.9 0\njoin: control $player");
    let mut play = cast([(props("test:a").gamemode(), &script)]).start();
    for name in ["ada", "bo"] {
        play.join(name);
        play.steps(1);
    }
    let empty = [r#"contact started * by entity "" *"#, r#"contact ended * by entity "" *"#];
    let all = [empty[0], empty[1], STARTED, ENDED, "contact started * by player 2 *"];
    assert_lines(&play.said("test:a"), &all);
}

#[test]
fn the_queue_holds_64_edges_and_sheds_a_whole_touch_for_more() {
    let (mut play, ada) = solo(ZONE).with_ada();
    for (visits, total, sheds) in [(32, 32, 0), (33, 64, 1)] {
        visit(&mut play, ada, visits);
        play.run();
        assert_eq!(edges(&mut play), (total, total));
        assert_eq!(play.report("test:a", Side::Server).sheds, sheds);
    }
    assert_has(&play.host_said(Level::Warn), &["shed a touch for test:a", "limit of 64"]);
}

#[test]
fn a_full_queue_sheds_presses_before_older_touches() {
    let (mut play, ada) =
        solo(&format!("{ZONE}\ninit: spawn button 2 1 0\ninteract: trace")).with_ada();
    visit(&mut play, ada, 31);
    assert!(play.press_only(ada, east_from(0.0)).is_some());
    visit(&mut play, ada, 1);
    play.run();
    assert_eq!((edges(&mut play), play.said("test:a").len()), ((32, 32), 64));
}

#[test]
fn an_end_waits_for_room_once_its_start_has_been_heard_and_a_shed_start_has_no_end() {
    let heap = |first: usize| {
        (first..first + 40)
            .map(|id| format!("spawn ghost 5 1 0; set-id {id}"))
            .collect::<Vec<_>>()
            .join("; ")
    };
    let script = format!(
        "{ZONE}\ninit: {}\ntick@2: {}; {}\ntick@6: by-id z; set transform translation=50,1,0",
        heap(0),
        heap(40),
        heap(80)
    );
    let mut play = solo(&script).start();
    play.until(2);
    play.stall(3);
    play.run();
    assert_eq!(edges(&mut play), (40 + 64, 0));
    play.until(6);
    play.stall(3);
    play.run();
    assert_eq!(edges(&mut play), (104, 64));
    play.steps(3);
    assert_eq!(edges(&mut play), (104, 104));
    assert_eq!(play.report("test:a", Side::Server).sheds, 16);
}

/// `test:a` fails on tick 4, with ada inside a zone that it declares and `spawner` has spawned.
fn after_a_failure(spawner: &str) -> (Play, PlayerId) {
    let spawn = |id| if id == spawner { "spawn test:a/archetype/zone 5 1 0" } else { "drop" };
    let declarer = format!("init: {}\ncontact: trace\ntick@4: panic", spawn("test:a"));
    let other = format!("init: {}", spawn("test:b"));
    let (mut play, ada) =
        cast([(props("test:a"), &declarer), (props("test:b"), &other)]).with_ada();
    play.put(ada, INSIDE);
    play.until(4);
    assert_eq!((edges(&mut play), play.report("test:a", Side::Server).failures), ((1, 0), 1));
    play.lines().clear();
    (play, ada)
}

#[test]
fn a_restarted_mod_hears_a_fresh_start_for_each_touch_that_goes_on() {
    for spawner in ["test:a", "test:b"] {
        let (mut play, ada) = after_a_failure(spawner);
        play.steps(3);
        assert_eq!(edges(&mut play), (1, 0));
        play.put(ada, Vec3::ZERO);
        play.steps(3);
        assert_eq!(edges(&mut play), (1, 1));
    }
}

#[test]
fn a_restarted_mod_hears_nothing_of_a_player_who_left_while_it_was_down() {
    let (mut play, ada) = after_a_failure("test:b");
    play.session.leave(ada, LeaveReason::Quit);
    play.steps(3);
    assert_eq!(play.said("test:a"), [""; 0]);
}

#[test]
fn edges_stay_paired_through_random_visits_stalls_and_leaves() {
    let zones = (0..12).map(|id| format!("spawn zone {} 1 0; set-id {id}", 5.0 + id as f32 * 1.1));
    let script = format!("contact: trace\ninit: {}", zones.collect::<Vec<_>>().join("; "));
    let (mut play, rng) = (solo(&script).start(), &mut fastrand::Rng::with_seed(1));
    let mut players = [(); 6].map(|()| play.join("bot"));
    for _ in 0..600 {
        let player = &mut players[rng.usize(..6)];
        match rng.u32(..100) {
            0 => play.run(),
            1..3 => {
                play.session.leave(*player, LeaveReason::Quit);
                let game = &mut *play;
                *player = game.session.join(&mut game.platform, "bot", None).unwrap();
            }
            _ => _ = play.put(*player, v(rng.f32() * 20.0, 0.0, 0.0)),
        }
        play.stall(1);
    }
    players.into_iter().for_each(|player| play.leave(player));
    let (starts, ends) = edges(&mut play);
    assert!(starts == ends && starts > 100, "{starts} starts and {ends} ends");
    assert!(play.report("test:a", Side::Server).sheds > 100);
}

#[test]
fn an_ended_edge_keeps_its_id_however_many_named_entities_go_after_it() {
    let reset = "tick@3: -despawn; -x200 spawn button $i 50 0; ".to_owned()
        + &"-spawn button 0 9 0; -set-id b; -despawn; ".repeat(130);
    let (mut play, _) = ada_inside(&reset);
    assert_lines(&play.steps(3).said("test:a"), &[STARTED, ENDED]);
}

#[test]
fn a_press_that_finds_the_queue_full_of_touches_is_the_one_that_is_shed() {
    let (mut play, ada) =
        solo(&format!("{ZONE}\ninit: spawn button 2 0.9 0\ninteract: trace")).with_ada();
    visit(&mut play, ada, 32);
    assert!(play.press_only(ada, east_from(0.0)).is_some());
    play.steps(9);
    assert_eq!((edges(&mut play), play.said("test:a").len()), ((32, 32), 64));
    assert_eq!(play.report("test:a", Side::Server).sheds, 1);
}
