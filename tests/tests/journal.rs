//! A recording replays as its session went, wherever it is cut and whatever is done to it.

use fastrand::Rng;
use pipit_core::math::Vec3;
use pipit_core::platform::Log;
use pipit_core::{
    Aim, Event, LeaveReason, Limits, Loader, Recording, RecordingError, ReplayError, Side,
};
use pipit_reference::Reference;
use pipit_tests::{GROWING_TICKS, Grower, Mod, Record, Tape, Workshop, random_mods, raw_server};
use xxhash_rust::xxh64::xxh64;

struct Quiet;

impl Log for Quiet {
    fn event(&mut self, _: &Event<'_>) {}
}

/// Gives the recording of random inputs and budgets, and the session's events.
fn record(workshop: Workshop, rng: &mut Rng, steps: u32) -> (Vec<u8>, Record) {
    let tape = Tape::default();
    let mut reference =
        Reference::new(workshop.content, Record::default(), &workshop.options.limits);
    reference.journal = Some(Box::new(tape.clone()));
    let platform = &mut reference;
    let mut session = Loader::new(workshop.options).finish(platform).unwrap();
    let mut player = session.join(platform, "ada", Some(7)).unwrap();
    let keys = ["key:f", "key:g"].map(|name| name.parse().unwrap());
    for _ in 0..steps {
        let near = Vec3::new(rng.f32() * 6.0 - 3.0, 0.0, rng.f32() * 6.0 - 3.0);
        let aim = Aim::new(near + Vec3::UP * 3.0, Vec3::UP * -1.0);
        match rng.u32(..20) {
            0..5 => session.set_control(platform, player, keys[rng.usize(..2)], rng.bool()),
            5..7 => _ = session.place(platform, player, near),
            7..9 => session.steer(platform, player, near),
            9..12 => session.set_aim(player, rng.bool().then_some(aim)),
            12..15 => _ = session.press_use(platform, player, aim),
            15 => _ = session.rebind(platform, player, "sim:m0/hook/first", &keys[1..]),
            16 => session.restart_failed(platform),
            17 if rng.bool() => {
                session.leave(player, LeaveReason::Kicked);
                player = session.join(platform, "bo", None).unwrap();
            }
            _ => {}
        }
        session.step(platform, 4_000_000 >> rng.u32(..6));
    }
    session.end(platform);
    let bytes = tape.0.lock().unwrap().clone();
    (bytes, std::mem::take(reference.log()))
}

fn replay(bytes: &[u8]) -> Result<Record, ReplayError> {
    let mut log = Record::default();
    Recording::open(bytes).unwrap().replay(None, &mut log, None).map(|_| log)
}

/// A small mod that asks the physics each kind of question, so that many replays are quick.
fn short_recording() -> (Vec<u8>, Record) {
    let tick = "(call $overlap (f32.const 20)) (call $move (i32.wrap_i64 (local.get 3)))";
    let shape = r#"shape = { kind = "box", size = [3, 1, 3] }; interact = true"#;
    let half = raw_server("(call $scatter (i32.const 2))", tick);
    let it = Mod::new("test:a").archetype("crate", shape).hooks(Side::Server, &["on_tick"]);
    let workshop = Workshop::of([it.half(Side::Server, half)]).limits(|it| *it = Limits::HANDHELD);
    record(workshop, &mut Rng::with_seed(1), 12)
}

#[test]
fn random_sessions_replay_event_for_event() {
    let config = r#"
        session.mods = ["sim:m1", "sim:m0"]
        audio = { muted_mods = ["sim:m1"], gain.effects = 0.5 }
        mods."sim:m1".disabled-hooks = ["second"]
        grants.rule = [{ to = "sim:m1", verbs = ["write"], over = "owner:*" }]"#;
    for seed in 0..4 {
        let mut workshop = Workshop::of(random_mods(seed)).config(config).limits(|limits| {
            (*limits, limits.call_fuel_max) = (Limits::HANDHELD, 3_000_000);
        });
        workshop.options.seed = seed;
        let (bytes, events) = record(workshop, &mut Rng::with_seed(seed), 120);
        assert!(events.0.len() > 20 && Recording::open(&bytes).unwrap().is_whole());
        assert!(replay(&bytes).unwrap().0 == events.0, "seed {seed}");
    }
}

#[test]
fn a_replay_has_the_pool_that_its_session_had() {
    // `pool_bytes` would hold them, but the pool gives way to the host's part.
    let growers = [5, 15].map(|tick| Grower::new(1, &[(tick, 30)]));
    let mut limits = Limits::HANDHELD;
    (limits.memory_bytes_max, limits.pool_bytes) = (66 << 16, 65 << 16);
    let workshop = Workshop::of(Grower::as_mods(&growers)).limits(|it| *it = limits);
    let (bytes, played) = record(workshop, &mut Rng::with_seed(0), GROWING_TICKS as u32);
    assert!(played.0.iter().any(|line| line.text.contains("the pool has no room")));
    assert!(replay(&bytes).unwrap().0 == played.0);
}

#[test]
fn a_recording_that_is_cut_anywhere_replays_up_to_there() {
    let (whole, events) = short_recording();
    let mut counts = Vec::new();
    for length in (16..whole.len()).rev().step_by(5) {
        // Erased flash may follow it.
        let bytes = [&whole[..length], &[0xff; 9][..length % 2 * 9]].concat();
        match replay(&bytes) {
            Err(ReplayError::NothingPlayed) => break,
            replayed => {
                let replayed = replayed.unwrap().0;
                assert!(events.0.starts_with(&replayed), "cut at {length}");
                counts.push(replayed.len());
            }
        }
    }
    assert_eq!(counts[0], events.0.len());
    assert!(counts.len() > 50 && counts.is_sorted_by(|a, b| a >= b), "{counts:?}");
}

#[test]
fn damage_anywhere_is_called_so_and_what_comes_before_it_opens() {
    let ((whole, _), rng) = (short_recording(), &mut Rng::with_seed(2));
    for at in (16..whole.len()).step_by(7) {
        let mut bytes = whole.clone();
        bytes[at] ^= 1 << rng.u32(..8);
        let Err(RecordingError::Damaged(from)) = Recording::open(&bytes) else { panic!("at {at}") };
        assert!(from <= at && Recording::open(&bytes[..from]).is_ok());
    }
}

/// Each check is the tag 7 and 32 bits of the hash of what lies between it and the last.
fn without_checks(recording: &[u8]) -> Vec<u8> {
    let (mut bare, mut rest) = (recording[..16].to_vec(), &recording[16..]);
    let is_check = |rest: &[u8], at: usize| {
        rest[at] == 7 && rest[at + 1..].starts_with(&(xxh64(&rest[..at], 0) as u32).to_le_bytes())
    };
    while let Some(at) = (0..rest.len()).find(|&at| is_check(rest, at)) {
        bare.extend(&rest[..at]);
        rest = &rest[at + 5..];
    }
    assert!(bare.len() > 1000 && replay(&bare).is_ok());
    bare
}

/// Anyone can mend a check, or leave it out as version 1 does.
#[test]
fn an_altered_recording_is_refused_differs_or_replays_but_never_panics() {
    let (whole, rng, mut noticed) =
        (&without_checks(&short_recording().0), &mut Rng::with_seed(2), 0);
    for _ in 0..300 {
        let mut bytes = whole.to_vec();
        // The settings come first, and the play last.
        let at = if rng.bool() { rng.usize(..600) } else { whole.len() - rng.usize(1..900) };
        bytes[at] ^= 1 << rng.u32(..8);
        let opened = Recording::open(&bytes).ok();
        noticed += u32::from(opened.is_none_or(|it| it.replay(None, &mut Quiet, None).is_err()));
    }
    assert!(noticed > 50, "{noticed}");
}
