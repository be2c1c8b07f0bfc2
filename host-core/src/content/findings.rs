//! Whether reading a mod stops at its first fault, or goes on to find the rest.

use alloc::{boxed::Box, vec::Vec};

use super::diagnostic::Diagnostic;
use super::document::Parsed;

/// The faults that reading has gone past. The default keeps none, which is what loading wants.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) found: Vec<Diagnostic>,
    count_max: usize,
}

impl Findings {
    pub(crate) fn up_to(count_max: usize) -> Self {
        Self { found: Vec::new(), count_max }
    }

    /// Gives `None` for a fault that it has kept, and an error for one too many.
    pub(crate) fn past<T>(
        &mut self,
        parsed: Result<T, impl Into<Box<Diagnostic>>>,
    ) -> Parsed<Option<T>> {
        match parsed.map_err(Into::into) {
            Err(fault) if self.found.len() < self.count_max => {
                self.found.push(*fault);
                Ok(None)
            }
            parsed => parsed.map(Some),
        }
    }
}
