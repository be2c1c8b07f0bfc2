//! Takes each function's body through the stages that rewrite it.

use alloc::vec::Vec;

use wasm_encoder::{Encode, SectionId};
use wasmparser::FunctionBody;

use super::charges;
use super::sections::{Entries, Sections};
use super::split::Splitter;
use crate::room::{ensure_room, try_reserve};
use crate::{FuelModel, LoadError};

/// The most bytes of the length before a body.
const LENGTH_BYTES_MAX: usize = 5;

/// Gives how many charges it has inserted.
pub(super) fn rewrite(module: &mut Sections<'_>, model: FuelModel) -> Result<usize, LoadError> {
    if model.is_first() {
        return Ok(0);
    }
    let (mut code, mut charge_count) = (Entries::default(), 0);
    let mut charge = |body: &[u8]| charges::insert(body, &mut charge_count);
    let mut add = |body: Vec<u8>| {
        let entry = code.add();
        try_reserve(entry, LENGTH_BYTES_MAX + body.len()).map(|()| body.encode(entry))
    };
    let mut splitter = Splitter::new(module)?;
    for body in module.read::<FunctionBody<'_>>(SectionId::Code)? {
        let body = body.map_err(LoadError::of_parser)?.as_bytes();
        // Each stage takes a whole body, with its locals, and gives one.
        add(splitter.split(charge(body)?)?)?;
    }
    ensure_room(module.bytes())?;
    for helper in splitter.finish(module)? {
        add(charge(&helper)?)?;
    }
    // The code is copied into its section, and with the others into the module.
    ensure_room(2 * code.bytes() + module.bytes())?;
    module.replace(SectionId::Code, &code);
    Ok(charge_count)
}
