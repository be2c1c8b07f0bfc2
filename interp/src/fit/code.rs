//! Takes each function's body through the stages that rewrite it.

use wasm_encoder::SectionId;

use super::calls::Calls;
use super::operators::op;
use super::sections::{Entries, Sections};
use crate::LoadError;

/// In place of a function that nothing can call. It has no locals.
const LEFT_OUT: &[u8] = &[0, op::UNREACHABLE as u8, op::END as u8];

pub(super) fn rewrite(module: &mut Sections<'_>, calls: &Calls) -> Result<(), LoadError> {
    let mut code = Entries::default();
    for (place, body) in module.bodies()?.into_iter().enumerate() {
        // Each stage takes a whole body, with its locals, and gives one.
        let body = if calls.is_live(place) { body } else { LEFT_OUT };
        code.add_body(body)?;
    }
    module.replace(SectionId::Code, &code)
}
