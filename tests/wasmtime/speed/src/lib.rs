//! The mods of the benchmark, and the runtimes that play them.

pub mod bare;
pub mod cast;
pub mod ours;
pub mod peer;
pub mod scale;

use std::hash::{DefaultHasher, Hasher};

/// Far more than any hook here takes.
const FUEL: u64 = 1 << 40;

/// Some mods, loaded and started.
pub trait Runtime {
    /// Gives them a tick, and runs everything that follows from it.
    fn step(&mut self);

    /// What they have logged so far.
    fn said(&mut self) -> Said;
}

impl<R: Runtime> Runtime for Vec<R> {
    fn step(&mut self) {
        self.iter_mut().for_each(R::step);
    }

    fn said(&mut self) -> Said {
        self.iter_mut().map(R::said).fold(Said::default(), Said::and)
    }
}

/// The lines that mods have logged, in no order.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Said {
    pub lines: u64,
    checksum: u64,
}

impl Said {
    fn add(&mut self, line: &[u8]) {
        let mut hasher = DefaultHasher::new();
        hasher.write(line);
        *self = self.and(Self { lines: 1, checksum: hasher.finish() });
    }

    fn and(self, other: Self) -> Self {
        let checksum = self.checksum.wrapping_add(other.checksum);
        Self { lines: self.lines + other.lines, checksum }
    }
}
