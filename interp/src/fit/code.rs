//! Takes each function's body through the stages that rewrite it.

use wasm_encoder::SectionId;

use super::charges::Charger;
use super::operators::op;
use super::sections::{Entries, Sections};
use super::split::Splitter;
use crate::{FuelModel, LoadError};

/// In place of a function that nothing can call. It has no locals.
pub(super) const LEFT_OUT: &[u8] = &[0, op::UNREACHABLE as u8, op::END as u8];

/// `is_live` says whether the function at a place among the module's own can be called.
pub(super) fn rewrite(
    module: &mut Sections<'_>,
    is_live: &dyn Fn(usize) -> bool,
    model: FuelModel,
) -> Result<(), LoadError> {
    let mut code = Entries::default();
    let (mut charger, mut splitter) = (Charger::default(), Splitter::new(module)?);
    for (place, body) in module.bodies()?.into_iter().enumerate() {
        // Each stage takes a whole body, with its locals, and gives one.
        code.add_body(match is_live(place) {
            false => LEFT_OUT,
            true if model.is_first() => body,
            true => splitter.split(charger.charge(body)?)?,
        })?;
    }
    for helper in splitter.finish(module)? {
        code.add_body(charger.charge(&helper)?)?;
    }
    module.replace(SectionId::Code, &code)
}
