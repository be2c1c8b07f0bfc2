//! Does one of four kinds of game logic each tick, in turn, and logs a checksum of the outcome.

mod protocol {
    ironlark::protocol!("../protocol.proto");
}
mod flock;
mod paths;

use std::fmt::Write;

use ironlark::prost::Message;
use ironlark::server::prelude::*;
use protocol::{Snapshot, Unit};

state! {
    static TICKS: u32 = 0;
}

struct Logic;

#[hooks("../mod.toml")]
impl ServerMod for Logic {
    async fn on_tick(_: Context, _: f32) {
        let seed = TICKS.get();
        TICKS.set(seed + 1);
        let work = [paths::corner_to_corner, flock::fly, code_snapshot, format_scores];
        log::info!("{}", work[seed as usize % work.len()](seed));
    }
}

/// The same numbers for the same seed.
fn numbers(mut seed: u32) -> impl FnMut() -> u32 {
    move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed >> 12
    }
}

fn code_snapshot(seed: u32) -> u32 {
    let mut next = numbers(seed);
    let unit = |id| Unit {
        id,
        name: "wanderer".into(),
        position: vec![next() as f32, 1.0, next() as f32],
        items: (0..6).map(|_| next()).collect(),
    };
    let bytes = Snapshot { units: (0..64).map(unit).collect() }.encode_to_vec();
    let units = Snapshot::decode(&bytes[..]).map(|it| it.units).unwrap_or_default();
    units.iter().flat_map(|unit| &unit.items).fold(bytes.len() as u32, |sum, item| sum ^ item)
}

fn format_scores(seed: u32) -> u32 {
    let (mut next, mut board) = (numbers(seed), String::new());
    for rank in 1..=64 {
        let (points, accuracy) = (next(), next() as f32 / 10_486.0);
        writeln!(board, "{rank:>2}. {:<12} {points:>8} {accuracy:.1}%", "wanderer").ok();
    }
    board.bytes().fold(0, |sum, byte| sum.rotate_left(3) ^ u32::from(byte))
}

export_server!(Logic);
