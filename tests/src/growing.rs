//! Mods whose memories grow and move, and seeded sets of them that crowd a pool.

use fastrand::Rng;
use pipit_core::{Limits, Side};

use crate::Mod;

/// Every schedule of [`Grower::random_set`] has ended by this tick.
pub const GROWING_TICKS: u64 = 40;

/// A half that logs `grew` each time that it grows, and traps if its memory loses a byte.
#[derive(Debug, Clone)]
pub struct Grower {
    /// Which half it is.
    pub side: Side,
    /// The pages that it starts with.
    pub pages: u64,
    /// Each tick in which it grows, and by how many pages.
    pub growths: Vec<(u64, u64)>,
    /// A tick in which it traps, so that it leaves a gap and starts again.
    pub trap_tick: Option<u64>,
    /// The size of a data segment that it never uses, which makes it costly to compile.
    pub ballast_bytes: usize,
}

impl Grower {
    /// A server half that never traps.
    pub fn new(pages: u64, growths: &[(u64, u64)]) -> Self {
        Self {
            side: Side::Server,
            pages,
            growths: growths.into(),
            trap_tick: None,
            ballast_bytes: 0,
        }
    }

    /// Three to seven halves, of sizes that suit the ceiling. Some sets want more than the pool has,
    /// and every fourth has a half that is nearly as large as a file may be.
    pub fn random_set(seed: u64, limits: &Limits) -> Vec<Self> {
        let (rng, ceiling) = (&mut Rng::with_seed(seed), limits.half_memory_bytes_max >> 16);
        let tick = |rng: &mut Rng| rng.u64(4..GROWING_TICKS);
        let steps = [1, 1, 4, 8, 16, 24, 40].map(|pages: u64| (pages * ceiling).div_ceil(128));
        let count = rng.usize(3..=7);
        let growers = (0..count).map(|index| Self {
            side: if index == 0 && rng.bool() { Side::Client } else { Side::Server },
            pages: (17 * ceiling / 128).max(1),
            growths: (0..rng.u32(1..=4)).map(|_| (tick(rng), steps[rng.usize(..7)])).collect(),
            trap_tick: (rng.u32(..5) == 0).then(|| tick(rng)),
            ballast_bytes: if index == 1 && seed % 4 == 3 {
                limits.component_bytes_max as usize / 8 * 7
            } else {
                0
            },
        });
        growers.collect()
    }

    /// The mods `test:grower0`, `test:grower1` and so on.
    pub fn as_mods(growers: &[Self]) -> Vec<Mod> {
        growers.iter().enumerate().map(|(number, it)| it.as_mod(number)).collect()
    }

    fn as_mod(&self, number: usize) -> Mod {
        let at =
            |tick, what| format!("(if (i64.eq (local.get $now) (i64.const {tick})) (then {what}))");
        let growths = self.growths.iter();
        let schedule = growths
            .map(|&(tick, pages)| at(tick, format!("(call $grow (i32.const {pages}))")))
            .chain(self.trap_tick.map(|tick| at(tick, "unreachable".into())));
        let text = include_str!("growing.wat")
            .replace("(; pages ;)", &self.pages.to_string())
            .replace("(; ballast ;)", &"x".repeat(self.ballast_bytes))
            .replace("(; mark ;)", &(number + 1).to_string())
            .replace("(; schedule ;)", &schedule.collect::<String>())
            .replace("(; side ;)", &self.side.to_string());
        Mod::new(&format!("test:grower{number}"))
            .hooks(self.side, &["on_tick"])
            .half(self.side, wat::parse_str(text).expect("the half parses"))
    }
}
