//! One mod's heap of colliders does not use up the contacts of another.

use pipit_core::{Level, Side};
use pipit_tests::{Workshop, assert_has, assert_lacks};

use crate::cast::{Cast, assert_lines, cast, props, solo, v};

const HEARD: [&str; 2] = ["contact started * by player 1 *", "contact started * by map *"];

/// `test:a` runs `heap`. Then a player meets one zone of `test:b`, and the map another.
fn beside(heap: &str) -> Cast {
    let victim = "init: spawn zone 5 1 0
                  tick@20: spawn zone 20 0 0
                  contact@started: trace";
    cast([(props("test:a"), &format!("init: {heap}")), (props("test:b"), victim)])
}

fn without_entities(mut lines: Vec<String>) -> Vec<String> {
    lines.retain(|line| !line.contains("by entity"));
    lines
}

#[test]
fn a_heap_leaves_other_mods_their_contacts_wherever_it_is_and_whoever_declares_it() {
    let heaps = [
        (4096, "x100 spawn zone 50 5 0"),
        (64, "x20 spawn test:b/archetype/zone 50 5 0"),
        (64, "x80 spawn ghost 5 1 0"),
    ];
    for (contacts_max, heap) in heaps {
        let (mut play, ada) = beside(heap).limits(|it| it.contacts_max = contacts_max).with_ada();
        play.until(15);
        play.put(ada, v(5.0, 0.0, 0.0));
        play.until(25);
        assert_lines(&without_entities(play.said("test:b")), &HEARD);
    }
}

#[test]
fn the_core_shares_the_room_out_for_a_physics_that_reports_everything() {
    let mut rig = beside("x20 spawn zone 50 5 0").limits(|it| it.contacts_max = 64).on_engine();
    let ada = rig.join("ada");
    rig.frames(3);
    rig.carry(ada, v(5.0, 1.0, 0.0));
    rig.frames(20);
    assert_lines(&rig.said("test:b"), &HEARD);
    assert_has(
        &rig.said("host"),
        &["the entities of test:a have used up their share", "64 contacts"],
    );
}

#[test]
fn a_mod_alone_has_all_the_room_and_gets_back_what_has_parted() {
    let mut play = solo(
        "contact@started: trace
         init: spawn zone 5 1 0; keep zone; x7 spawn ghost 5 1 0
         tick@3: x2 spawn ghost 5 1 0
         tick@6: take zone; set transform translation=5,9,0
         tick@9: set transform translation=5,1,0
         tick@12: despawn
         tick@15: spawn zone 5 1 0",
    )
    .limits(|it| it.contacts_max = 8)
    .start();
    play.until(3);
    assert_lacks(&play.host_said(Level::Warn), "contacts");
    for (tick, starts) in [(3, 7), (6, 8), (12, 16), (18, 24)] {
        play.until(tick);
        assert_eq!(play.said("test:a").len(), starts, "by tick {tick}");
    }
    assert_has(&play.host_said(Level::Warn), &["test:a", "limit of 8 contacts"]);
}

#[test]
fn contacts_that_are_lost_are_warned_of_whether_or_not_another_server_half_loads() {
    let heap = "contact@started: trace\ninit: x40 spawn zone 50 5 0";
    let heard =
        [props("test:b").server("init: log up"), props("test:b").half(Side::Server, *b"no")].map(
            |other| {
                let mods = [props("test:a").server(heap), other];
                let mut game = Workshop::of(mods).limits(|it| it.contacts_max = 512).start();
                assert_has(
                    &game.steps(3).host_said(Level::Warn),
                    &["test:a", "limit of 512 contacts"],
                );
                game.said("test:a").len()
            },
        );
    assert_eq!(heard[0], heard[1]);
}
