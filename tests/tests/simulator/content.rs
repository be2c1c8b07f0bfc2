//! Random mods, and random limits to run them under.

use std::sync::LazyLock;

use fastrand::Rng;
use pipit_core::{Control, Limits};
use pipit_tests::{Workshop, random_mods};

pub(crate) static KEYS: LazyLock<[Control; 2]> =
    LazyLock::new(|| ["key:f", "key:g"].map(|name| name.parse().unwrap()));

pub(crate) fn workshop(rng: &mut Rng) -> Workshop {
    LazyLock::force(&KEYS);
    Workshop::of(random_mods(rng.u64(..))).limits(|limits| {
        *limits = Limits::HANDHELD;
        limits.tick_rate = [5, 60][rng.usize(..2)];
        limits.slice_fuel = 200 << rng.u32(..14);
        limits.call_fuel_max = 3_000_000;
        limits.arena_share_bytes = 2048 << rng.u32(..4);
        limits.payload_bytes_max = 800;
        limits.contacts_max = 16 << rng.u32(..5);
        // The puppet stops if it is told to use an entity that it could not make.
        limits.entities_per_mod_max = [24, 256][rng.usize(..2)];
    })
}
