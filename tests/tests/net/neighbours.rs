//! A well-behaved mod beside random bad ones, with local players and over a bad network. It must lose
//! no tick, signal, answer, touch or sound.
//!
//! `SIMULATOR_SEEDS=100..500` plays other seeds than the first few.

use fastrand::Rng;
use pipit_core::math::Vec3;
use pipit_core::{HalfReport, PlayerId, Side};
use pipit_tests::{Mod, Party, Record};

use crate::simulator::seeds;
use crate::support::*;

const GOOD: &str = "test:good";
const TICKS: u64 = 600;
/// The good mod plays a sound this often, and its zone is visited as often.
const PERIOD: u64 = 30;
const ZONE: &str = r#"shape = { kind = "box", size = [1, 1, 1] }; contact = true; solid = false"#;

/// A line for a server half, and one for a client half.
const MISDEEDS: [[&str; 2]; 19] = [
    ["tick: -raise wide #5000", ""],
    ["tick: -x16 raise wide #16000", ""],
    ["tick: -x16 raise wide _", "init: -subscribe wide\nsignal: burn 100"],
    ["tick: -x16 raise test:good/signal/beat _", ""],
    ["tick: -x16 raise latest #1000", ""],
    ["", "tick: -x40 abandon own #10"],
    ["", "tick: -x4 abandon own #16000"],
    ["", "tick: -gather 48 test:good/request/ask _"],
    ["request: answer #16000", "tick: -gather 8 own _"],
    ["request: sleep 60000", "tick: -x9 abandon own #2000"],
    ["", "init: -subscribe test:good/signal/beat\nsignal: sleep 60000"],
    ["", "init: sleep 5000"],
    ["tick: spin", "tick: spin"],
    ["tick/90: grow 5", "tick/9: grow 3"],
    ["tick: -x64 log #500", ""],
    ["tick/1: -x200 spawn zone 100 1 100", ""],
    ["tick: -x9 spawn zone 0 1 -5", ""],
    ["tick: -play long", "tick: -play long"],
    ["tick/200: panic no", "tick/9: panic no"],
];

fn bad_mod(id: &str, misdeeds: &[[&str; 2]]) -> Mod {
    println!("{id}: {misdeeds:?}");
    let [server, client] =
        [0, 1].map(|side| misdeeds.iter().map(|it| format!("{}\n", it[side])).collect::<String>());
    let it =
        Mod::new(id).signal("Wide", "CLIENTS").signal("Latest", "CLIENTS NEWEST").request("Own");
    it.sound("long", 15.0).archetype("zone", ZONE).server(&server).client(&client)
}

/// It asks from a mod of its own, since a half takes no tick while it waits for an answer. It rings from
/// another, since every line of a puppet's script makes all of its hooks dearer.
fn good_mods() -> [Mod; 3] {
    let sounds: String =
        (1..TICKS / PERIOD).map(|it| format!("tick@{}: -play bell\n", it * PERIOD)).collect();
    let server =
        "init: -spawn zone 0 1 -5\ntick: -raise beat #40\ncontact@started: log touched by $player";
    let good = Mod::new(GOOD).signal("Beat", "CLIENTS").request("Ask").archetype("zone", ZONE);
    let asker = Mod::new("test:good-asker").client("tick: request test:good/request/ask x");
    [
        good.server(server).client("init: -subscribe beat\nsignal: trace; context\ntick: burn 1"),
        asker,
        Mod::new("test:good-ringer").sound("bell", 0.1).server(&sounds),
    ]
}

/// When each of the good mod's own raises was raised. Others raise its signal too, with no payload.
fn beats(record: &Record, realm: &str) -> Vec<u64> {
    let lines: Vec<_> =
        record.0.iter().filter(|it| it.speaker == GOOD && it.realm == realm).cloned().collect();
    let own = lines.chunks_exact(2).filter(|pair| pair[0].text.ends_with("aaaa")).flatten();
    hearings(&Record(own.cloned().collect()), GOOD).into_iter().map(|it| it[0]).collect()
}

#[track_caller]
fn assert_player_lost_nothing(record: &Record, name: &str, reports: &[HalfReport]) {
    let (realm, lines) = (format!("client:{name}"), record.0.iter());
    let joined_at =
        lines.clone().find(|it| it.text.starts_with(&format!("{name} joined"))).unwrap().tick;
    let beats = beats(record, &realm);
    assert!(beats[0] <= joined_at && beats.last() >= Some(&TICKS), "{name} heard {beats:?}");
    assert_eq!(beats.windows(2).find(|pair| pair[1] != pair[0] + 1), None, "{name}'s signals");

    let answers = lines.clone().filter(|it| it.speaker == "test:good-asker" && it.realm == realm);
    assert!(answers.inspect(|it| assert!(it.text.ends_with("-> ok x"), "{it:?}")).count() >= 2);
    let bells =
        lines.filter(|it| it.text.contains("played test:good-ringer/sound/bell")).count() as u64;
    assert!(bells >= (TICKS - joined_at) / PERIOD - 1, "{name} heard {bells} bells");
    for it in reports.iter().filter(|it| it.mod_id == GOOD) {
        // A client half first hears what was held while its realm started, which can take a tick.
        let ticks_to_start = if it.side == Side::Client { 2 } else { 0 };
        assert!(it.failures + it.refusals == 0 && it.ticks_dropped <= ticks_to_start, "{it:?}");
    }
}

#[test]
fn a_good_mod_loses_nothing_beside_bad_ones() {
    for seed in seeds(2) {
        let mut misdeeds = MISDEEDS;
        Rng::with_seed(seed).shuffle(&mut misdeeds);
        let ids = ["test:bad", "test:worse", "test:worst"].into_iter();
        let bad_mods = ids.zip(misdeeds.chunks(3)).map(|(id, misdeeds)| bad_mod(id, misdeeds));
        let mut workshop = handheld(bad_mods.chain(good_mods()));
        workshop.options.seed = seed;
        let mut party: Party = Party::new(workshop, bad(), None);
        for name in ["hal", "ida"] {
            party.host.join(&mut party.platform, name, None).unwrap();
        }
        party.connect("ada", None);
        for visit in 0..TICKS / PERIOD {
            for z in [-3.0, -5.0] {
                party.host.place(&mut party.platform, PlayerId(1), Vec3::new(0.0, 0.0, z));
                party.steps(PERIOD as u32 / 2);
            }
            (visit == 6).then(|| party.connect("bo", None));
            assert_eq!(party.host.audit(), Ok(()));
        }
        party.steps(4 * SECOND);

        let touches = party.texts(|it| it.speaker == GOOD && it.text == "touched by 1");
        assert_eq!(touches.len() as u64, TICKS / PERIOD);
        let reports = party.host.reports().to_vec();
        assert_player_lost_nothing(party.record(), "hal", &reports);
        for (name, guest) in ["ada", "bo"].into_iter().zip(&mut party.guests) {
            assert_eq!(guest.outcome, None);
            let reports = guest.session().reports().to_vec();
            assert_player_lost_nothing(guest.record(), name, &reports);
        }
    }
}
