//! Seeded inputs for the fuzz target `datagrams`: messages with small numbers in them, some damaged.

#[path = "../../fuzz/fuzz_targets/datagrams/play.rs"]
mod play;

use fastrand::Rng;
use pipit_core::LeaveReason;
use pipit_core::net::wire::{self, Answer, Bytes, Form, Message, Motion, News, Note, Place};

use crate::simulator::seeds;

const INPUTS_PER_SEED: u32 = 400;

fn number(rng: &mut Rng) -> u64 {
    if rng.u32(..40) == 0 { u64::MAX >> rng.u32(..64) } else { rng.u64(..3) }
}

fn floats<const N: usize>(rng: &mut Rng) -> [f32; N] {
    [(); N].map(|()| {
        if rng.u32(..80) == 0 { f32::from_bits(rng.u32(..) | 0x7f00_0000) } else { rng.f32() }
    })
}

fn text(rng: &mut Rng) -> &'static str {
    rng.choice(["a", "a", "a", "b", "b", "a/b", "", "\x1b"]).unwrap()
}

fn place(rng: &mut Rng) -> Place {
    Place { translation: floats(rng), rotation: rng.bool().then(|| floats(rng)), scale: None }
}

fn spawn(rng: &mut Rng, index: u32) -> News<'static> {
    let part = Form::Part { parent: index.wrapping_sub(1), name: text(rng) };
    let forms = [Form::Instance(1), Form::Instance(number(rng) as u32), Form::Body, part];
    let (generation, form) = (number(rng) as u32, rng.choice(forms).unwrap());
    News::Spawned { generation, form, tick: number(rng), place: place(rng) }
}

fn change(rng: &mut Rng) -> News<'static> {
    match rng.u32(..6) {
        0 => News::Gone,
        1 | 2 => News::Held(rng.bool().then(|| number(rng))),
        3 => News::Moved { tick: number(rng), place: place(rng) },
        4 => News::Painted(floats(rng)),
        _ => {
            let (text, offset, [max_distance, fade]) = (text(rng), floats(rng), floats(rng));
            News::Labelled { text, offset, max_distance, fade, through_walls: true }
        }
    }
}

/// `spawned` counts the indices that have been given an entity, so that most messages make sense.
fn message(rng: &mut Rng, is_for_host: bool, spawned: &mut u32) -> Message<'static> {
    let ([a, b], payload) = ([number(rng), number(rng)], Bytes(text(rng).as_bytes()));
    match if is_for_host { rng.u32(..3) } else { rng.u32(2..20) } {
        0 => Message::Press { eye: floats(rng), direction: floats(rng) },
        1 => Message::Request { ask: a, asker: a as u16 / 3, request: b as u32 / 3, payload },
        2 => Message::Cue(a),
        3 => Message::Joined { player: a.saturating_add(2), name: text(rng), is_you: b > 2 },
        4 if rng.bool() => Message::Left { player: a, reason: LeaveReason::Quit },
        4 => Message::Sound { source: 0, sound: a as u32, bus: b as u8, volume: rng.f32() },
        5 => Message::Signal {
            tick: a,
            serial: b,
            signal: a as u32 / 3,
            source: b as u16 / 3,
            payload,
        },
        6 => Message::Answer { ask: a, answer: Answer::Declined(payload) },
        7..14 if *spawned > 0 => Message::World { index: rng.u32(..*spawned), news: change(rng) },
        _ => {
            *spawned += 1;
            Message::World { index: *spawned - 1, news: spawn(rng, *spawned - 1) }
        }
    }
}

fn input(rng: &mut Rng) -> Vec<u8> {
    let (mode, mut spawned, buffer) = (rng.choice([0, 1, 1, 1, 2]).unwrap(), 0, &mut [0; 255]);
    let mut input = vec![mode];
    if mode == 2 {
        // A seed, 60 Hz, six sizes, and then noise for the map and the mods.
        input.extend(
            [0, 60].into_iter().chain((0..40).map(|_| rng.choice([0, 0, 1, 1, 2, 27]).unwrap())),
        );
        return input;
    }
    for _ in 0..rng.u32(..24) {
        let motion = Motion { index: number(rng) as u32, generation: 0, place: place(rng) };
        let (kind, length) = match rng.u32(..10) {
            0 if mode == 1 => (1, wire::put(&Note::Motion(motion), buffer)),
            1 => (1, wire::put(&Note::Walk([rng.i32(..), rng.i32(..)]), buffer)),
            _ => (2, wire::put(&message(rng, mode == 0, &mut spawned), buffer)),
        };
        let length = length.unwrap();
        input.extend([length as u8, kind].iter().chain(&buffer[..length]));
    }
    if input.len() > 1 && rng.u32(..3) == 0 {
        let at = rng.usize(1..input.len());
        input[at] ^= 1 << rng.u32(..8);
    }
    input
}

#[test]
fn no_bytes_make_a_host_or_a_joiner_panic_or_allocate() {
    let (mut partings, mut most_entities) = (Vec::new(), 0);
    for seed in seeds(1) {
        let rng = &mut Rng::with_seed(seed);
        for _ in 0..INPUTS_PER_SEED {
            let counted = |step: &mut dyn FnMut()| {
                assert_eq!(allocation_counter::measure(step).count_total, 0)
            };
            let Some(session) = play::play(&input(rng), counted) else { continue };
            partings.extend(Some(session.parting()).filter(|it| !partings.contains(it)));
            most_entities = most_entities.max(session.entities().count());
        }
    }
    assert!(
        partings.len() >= 2 && most_entities >= 4,
        "the inputs came only to {partings:?} and {most_entities} entities"
    );
}
