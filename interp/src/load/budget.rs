//! Counts the work of loading, which a small file could otherwise multiply without bound.

use crate::{Limits, LoadError};

/// A name counts as one more definition for each so many bytes.
const BYTES_PER_DEFINITION: usize = 64;

pub(super) struct Budget {
    left: usize,
    max: u32,
}

impl Budget {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { left: limits.definitions_max as usize, max: limits.definitions_max }
    }

    pub(super) fn spend(&mut self, definitions: usize) -> Result<(), LoadError> {
        let too_many = LoadError::TooMany { what: "definitions", max: self.max };
        self.left = self.left.checked_sub(definitions).ok_or(too_many)?;
        Ok(())
    }
}

/// What copying or comparing this many bytes counts as.
pub(super) fn for_bytes(bytes: usize) -> usize {
    bytes / BYTES_PER_DEFINITION
}
