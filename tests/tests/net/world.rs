//! Replication, walking, pressing and the use hint.

use pipit_core::math::Vec3;
use pipit_core::platform::body;
use pipit_core::{Aim, PlayerId};
use pipit_tests::{Mod, Party, assert_has};

use crate::support::*;

const ADA: PlayerId = PlayerId(1);
/// What one entity's motion adds to a send, at the least.
const MOTION_BYTES_MIN: u64 = 17;

/// What the host sends to the first joiner in a second.
fn bytes_a_second(party: &mut Party) -> u64 {
    let sent = |party: &Party| party.network.traffic(party.guests[0].id)[0].bytes;
    let before = sent(party);
    sent(party.steps(SECOND)) - before
}

#[test]
fn each_class_is_sent_as_often_as_it_says_and_a_write_reaches_everyone_in_any() {
    let rates = ["static", "dynamic", "high-frequency"].map(|class| {
        let script = "init: spawn crate 1 2 3; keep it
            tick: take it; set transform scale=1,1,1; keep it
            tick@100: take it; set transform translation=4,5,6; keep it";
        let it = Mod::new(A).archetype("crate", &format!("{CUBE}; replication = '{class}'"));
        let mut party = with_ada([it.server(script)]);
        let at_rest = bytes_a_second(&mut party);
        converge(party.steps(SECOND / 2));
        assert_has(&world_of(party.guests[0].session()), &["x: 4.0, y: 5.0, z: 6.0"]);
        at_rest
    });
    assert!(rates[0] <= 32 && rates[1] <= 32, "a world at rest sends only keepalives: {rates:?}");
    assert!((30 * MOTION_BYTES_MIN..30 * 36).contains(&rates[2]), "{rates:?}");
}

#[test]
fn the_default_class_rests_as_a_dynamic_one_does() {
    let it = Mod::new(A).archetype("crate", CUBE).server("init: spawn crate 1 2 3");
    let mut party = with_ada([it]);
    assert!(bytes_a_second(&mut party) <= 32);
    assert_eq!(party.guests[0].session().entities().count(), 2);
}

#[test]
fn a_static_entitys_move_is_sent_once_and_a_dynamic_or_default_ones_again_when_it_rests() {
    let script = "init: spawn crate 1 2 3; keep it
        tick@60: take it; set transform translation=4,5,6";
    let [fixed, dynamic, default] = ["; replication = 'static'", "; replication = 'dynamic'", ""]
        .map(|class| {
            let it = Mod::new(A).archetype("crate", &format!("{CUBE}{class}"));
            let mut party = with_ada([it.server(script)]);
            let bytes = bytes_a_second(&mut party);
            assert_has(&world_of(party.guests[0].session()), &["x: 4.0, y: 5.0, z: 6.0"]);
            bytes
        });
    assert!(dynamic >= fixed + MOTION_BYTES_MIN, "{dynamic} against {fixed}");
    assert_eq!(default, dynamic);
}

#[test]
fn a_late_joiner_gets_parts_paint_labels_and_who_holds_which_body() {
    let script = "init: spawn robot 1 0 0 2; keep robot
        init: take robot; part body/skin; set transform scale=2,2,2; set material base_color=rgba:0,1,0,1
        tick@50: spawn robot 2 0 0; despawn; spawn robot 3 0 0; set-id two; set material base_color=rgba:1,0,0,1
        tick@51: by-id two; part body/skin; set material base_color=rgba:0,0,1,1; set label text=text:skin fade=1
        tick@60: spawn character 5 1 5; control 1; set label text=text:mine";
    let mut party: Party =
        Party::new(handheld([with_robot(Mod::new(A).gamemode().server(script))]), bad(), None);
    party.host.join(&mut party.platform, "hal", None).unwrap();
    party.connect("ada", None);
    party.steps(3 * SECOND).join("bo");
    converge(&mut party);
    assert_eq!(party.said().iter().find(|line| line.contains("error")), None);
    let world = world_of(party.guests[1].session());
    assert_eq!(world.len(), 3 + 6 + 4, "{world:#?}");
    assert_has(&world, &["b: 1.0", "r: 0.0", "Text(\"skin\")"]);
}

#[test]
fn more_entities_than_one_send_holds_arrive_and_come_to_rest() {
    let script = "init: x250 spawn crate $i 9 0";
    let mods = ["test:a", "test:b"].map(|id| {
        Mod::new(id)
            .archetype("crate", &format!("{CUBE}; replication = 'high-frequency'"))
            .server(script)
    });
    let mut party: Party = Party::new(handheld(mods), bad(), None);
    party.join("ada");
    converge(&mut party);
    assert_eq!(party.guests[0].session().entities().count(), 501);
}

#[test]
fn a_remote_body_walks_as_far_as_it_was_steered_whatever_is_lost() {
    let mut party: Party = Party::new(handheld([]), bad(), None);
    party.join("ada");
    converge(&mut party);
    let steer = |party: &mut Party, x| {
        party.guests[0]
            .act(|session, platform, ada| session.steer(platform, ada, Vec3::new(x, 0.0, 0.0)))
    };
    steer(&mut party, 9.0);
    let ada = party.steps(SECOND).guests[0].session();
    let forecast = centre(ada, ADA).x + ada.walk_lead().x;
    assert!(ada.walk_lead().x > 1.0 && (forecast - body::WALK_SPEED).abs() < 0.01, "{forecast}");
    steer(&mut party, 0.0);
    converge(party.steps(2 * SECOND));
    assert!((centre(&party.host, ADA).x - body::WALK_SPEED).abs() < 0.01);
    assert_eq!(party.guests[0].session().walk_lead(), Vec3::ZERO);
    assert_eq!(
        party.guests[0].act(|session, platform, ada| session.place(platform, ada, Vec3::ONE)),
        Some(false)
    );
}

#[test]
fn the_hint_is_worked_out_on_the_joiner_and_the_press_on_the_host() {
    let script = "init: spawn button 0 1 -9; set-id it
        tick@50: by-id it; set transform translation=0,1,-2
        interact: trace";
    let mut party = with_ada([Mod::new(A)
        .archetype("button", &format!("{CUBE}; interact = true"))
        .server(script)]);
    let aim = Aim::new(Vec3::UP, Vec3::new(0.0, 0.0, -1.0));
    party.guests[0].act(|session, _, ada| session.set_aim(ada, Some(aim)));
    assert_eq!(party.steps(1).guests[0].joiner.platform.ui.hint_of(ADA), None);

    let button = party.steps(SECOND).host.entity("test:a/entity/it");
    assert_eq!(party.guests[0].joiner.platform.ui.hint_of(ADA), button);
    assert_eq!(party.platform.ui.hint_of(ADA), None);
    assert!(
        bytes_a_second(&mut party) <= 32
            && party.network.traffic(party.guests[0].id)[1].bytes < 600
    );

    assert_eq!(
        party.guests[0].act(|session, platform, ada| session.press_use(platform, ada, aim)),
        Some(button)
    );
    assert_has(&party.steps(5).said(), &["interact by 1 id=\"it\""]);
}
