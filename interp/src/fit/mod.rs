//! The pass that fits a core module to the interpreter and the device.
//!
//! It runs after the author's own module has been validated, and wasmi validates and compiles what
//! it gives. So the sandbox never rests on it. It copies bytes where it can, and only appends to an
//! index space, so that no index moves.

mod code;
mod exports;
mod memories;
#[expect(dead_code, reason = "no stage rewrites a body yet")]
mod operators;
mod sections;

use alloc::vec::Vec;

pub(crate) use exports::export_name;
pub(crate) use sections::Sections;

use crate::LoadError;
use crate::plan::OwnMemory;

/// How a component is fitted as it is compiled. The default changes nothing that a host can see.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fit {
    /// Whether a large memory is reserved with one page to spare. A guest's allocator often asks for
    /// that page at once, and the memory would otherwise double for it.
    pub has_spare_page: bool,
}

/// A core module as wasmi is to see it.
pub(crate) struct Fitted {
    pub(crate) bytes: Vec<u8>,
    /// What it imports after the memories that it imported before.
    pub(crate) memories: Vec<OwnMemory>,
}

pub(crate) fn module(original: &Sections<'_>, fit: &Fit) -> Result<Fitted, LoadError> {
    let mut module = original.clone();
    code::rewrite(&mut module)?;
    exports::renumber(&mut module)?;
    let memories = memories::import(&mut module, fit)?;
    Ok(Fitted { bytes: module.encode(), memories })
}
