//! Whether reading a mod stops at its first fault, or goes on to find the rest.

use alloc::vec::Vec;

use crate::Diagnostic;
use crate::document::Parsed;

/// The faults that reading has gone past. The default has room for none, which is what loading wants.
#[derive(Default)]
pub(crate) struct Faults {
    pub(crate) found: Vec<Diagnostic>,
    room: usize,
}

impl Faults {
    pub(crate) fn up_to(room: usize) -> Self {
        Self { found: Vec::new(), room }
    }

    /// Gives `None` for a fault that it has kept, and an error for one that it has no room for.
    pub(crate) fn past<T>(&mut self, parsed: Parsed<T>) -> Parsed<Option<T>> {
        match parsed {
            Err(fault) if self.found.len() < self.room => {
                self.found.push(fault);
                Ok(None)
            }
            _ => parsed.map(Some),
        }
    }
}
