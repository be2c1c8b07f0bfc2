//! A host's recording and a joiner's each replay alone.

use fastrand::Rng;
use pipit_core::math::Vec3;
use pipit_core::{LeaveReason, Recording, RecordingError};
use pipit_tests::{Mod, Party, Record, Tape, random_mods};

use crate::support::*;

#[track_caller]
fn assert_replays(tape: &Tape, played: &Record) {
    let (bytes, mut replayed) = (tape.0.lock().unwrap(), Record::default());
    Recording::open(&bytes).unwrap().replay(None, &mut replayed, None).unwrap();
    assert_eq!(replayed.0.iter().zip(&played.0).find(|(a, b)| a != b), None);
    assert_eq!(replayed.0.len(), played.0.len());
}

fn recorded(mods: Vec<Mod>) -> (Party, [Tape; 3]) {
    let tapes = [(); 3].map(|()| Tape::default());
    let workshop =
        handheld(mods).limits(|it| (it.call_fuel_max, it.step_fuel) = (3_000_000, 1_000_000));
    let mut party: Party =
        Party::prepared(workshop, bad(), |it| it.journal = Some(Box::new(tapes[0].clone())));
    for (name, account, tape) in [("ada", Some(7), &tapes[1]), ("bo", None, &tapes[2])] {
        let index = party.connect(name, account);
        party.guests[index].joiner.platform.journal = Some(Box::new(tape.clone()));
    }
    (party, tapes)
}

#[test]
fn every_machine_replays_to_its_own_lines_with_floods_refused_at_the_same_calls() {
    let flood = Mod::new("test:z").signal("Wide", "CLIENTS").request("Own");
    let flood =
        flood.server("join: user\ntick: -raise wide #3000").client("tick: -abandon own #3000");
    let (mut party, tapes) = recorded(random_mods(1).into_iter().chain([flood]).collect());
    let mut rng = Rng::with_seed(1);
    for tick in 0..300 {
        party.host.set_cue(tick / 50);
        for guest in &mut party.guests {
            let way = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5);
            guest.act(|session, platform, player| session.steer(platform, player, way));
            (tick % 9 == 0).then(|| tap(guest));
        }
        if tick == 250 {
            party.guests[1].act(|session, _, bo| session.leave(bo, LeaveReason::Quit));
            party.host.run(&mut party.platform, 1000);
        }
        party.steps(1);
    }
    assert!(party.host.reports().iter().any(|it| it.mod_id == "test:z" && it.refusals > 0));
    assert_replays(&tapes[0], party.record());
    party
        .guests
        .iter_mut()
        .zip(&tapes[1..])
        .for_each(|(it, tape)| assert_replays(tape, it.record()));
}

#[test]
fn a_recording_of_another_protocol_says_so() {
    let (_, [tape, ..]) = recorded(Vec::new());
    let mut bytes = tape.0.lock().unwrap().clone();
    // The entry of a setting, that of the role, the version, and no announcement.
    let role = bytes.windows(4).position(|it| it == [0, 11, 2, 0]).unwrap();
    bytes[role + 2] = 9;
    // It is cut before the check that would call this damage.
    bytes.truncate(role + 6);
    assert_eq!(Recording::open(&bytes).err(), Some(RecordingError::Protocol(9)));
}
