//! Counts the work of loading, which a small file could otherwise multiply without bound.

use super::forecast;
use crate::room::ensure_room;
use crate::{Limits, LoadError};

/// A name counts as one more definition for each so many bytes.
const BYTES_PER_DEFINITION: usize = 64;
/// The heap is asked for so many definitions at a time.
const STRIDE: usize = 32;

pub(super) struct Budget {
    pub(super) spent: usize,
    /// So much of that is in lists that will not grow again.
    settled: usize,
    /// The heap is known to have room until this much is spent.
    covered: usize,
    max: u32,
}

impl Budget {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { spent: 0, settled: 0, covered: 0, max: limits.definitions_max }
    }

    /// The definitions in lists that may yet double.
    pub(super) fn unsettled(&self) -> usize {
        self.spent - self.settled
    }

    /// Says that all but `kept` of the definitions so far are in lists that will not grow again.
    pub(super) fn settle(&mut self, kept: usize) {
        self.settled = self.spent.saturating_sub(kept);
    }

    /// Call this before the work, not after.
    pub(super) fn spend(&mut self, definitions: usize) -> Result<(), LoadError> {
        let spent = self.spent.saturating_add(definitions);
        if spent > self.max as usize {
            return Err(LoadError::TooMany { what: "definitions", max: self.max });
        } else if spent > self.covered {
            ensure_room(forecast::for_definitions(self.unsettled(), definitions + STRIDE))?;
            self.covered = spent + STRIDE;
        }
        self.spent = spent;
        Ok(())
    }
}

/// What copying or comparing this many bytes counts as.
pub(super) fn for_bytes(bytes: usize) -> usize {
    bytes / BYTES_PER_DEFINITION
}
