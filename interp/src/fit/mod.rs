//! The pass that fits a core module to the interpreter and the device.
//!
//! It runs after the author's own module has been validated, and wasmi validates and compiles what
//! it gives. So the sandbox never rests on it. It copies bytes where it can, and only appends to an
//! index space, so that no index moves.

mod charges;
mod code;
mod exports;
mod memories;
mod operators;
mod sections;
mod split;

use alloc::vec::Vec;

use wasmi::{Engine, Module};

pub(crate) use charges::engine_prices;
pub(crate) use exports::export_name;
pub(crate) use sections::Sections;

use crate::plan::OwnMemory;
use crate::{FuelModel, LoadError};

/// How a component is fitted as it is compiled. The default changes nothing that a host can see.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fit {
    /// Whether a large memory is reserved with one page to spare. A guest's allocator often asks for
    /// that page at once, and the memory would otherwise double for it.
    pub has_spare_page: bool,
}

/// A core module as wasmi is to see it. Any other would run almost for free.
pub(crate) struct Fitted {
    bytes: Vec<u8>,
    /// How many charges of fuel it has been given.
    pub(crate) charges: usize,
    /// What it imports after the memories that it imported before.
    pub(crate) memories: Vec<OwnMemory>,
}

impl Fitted {
    /// The only way for code to reach an engine that runs it.
    pub(crate) fn compile(&self, engine: &Engine) -> Result<Module, LoadError> {
        Module::new(engine, &self.bytes).map_err(LoadError::of_engine)
    }
}

/// Fits an author's module.
pub(crate) fn module(
    original: &Sections<'_>,
    fit: &Fit,
    model: FuelModel,
) -> Result<Fitted, LoadError> {
    let mut module = original.clone();
    exports::renumber(&mut module)?;
    let memories = memories::import(&mut module, fit)?;
    let charges = code::rewrite(&mut module, model)?;
    Ok(Fitted { bytes: module.encode(), charges, memories })
}

/// Fits a module of the runtime's own, which needs nothing but its charges.
pub(crate) fn own_module(bytes: &[u8], model: FuelModel) -> Result<Fitted, LoadError> {
    let mut module = Sections::of(bytes)?;
    let charges = code::rewrite(&mut module, model)?;
    Ok(Fitted { bytes: module.encode(), charges, memories: Vec::new() })
}
