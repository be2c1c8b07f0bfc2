//! Takes each function's body through the stages that rewrite it.

use alloc::vec::Vec;

use wasm_encoder::{Encode, SectionId};
use wasmparser::FunctionBody;

use super::operators::Operators;
use super::sections::{Entries, Sections};
use crate::LoadError;

pub(super) fn rewrite(module: &mut Sections<'_>) -> Result<(), LoadError> {
    let mut code = Entries::default();
    for body in module.read::<FunctionBody<'_>>(SectionId::Code)? {
        let body = body.map_err(LoadError::of_parser)?.as_bytes();
        // Each stage takes a whole body, with its locals, and gives one.
        let body = copy(body)?;
        body.encode(code.add());
    }
    module.replace(SectionId::Code, &code);
    Ok(())
}

fn copy(body: &[u8]) -> Result<Vec<u8>, LoadError> {
    let (locals, mut operators) = Operators::of_body(body)?;
    let mut copy = locals.to_vec();
    while let Some(operator) = operators.read()? {
        copy.extend_from_slice(operator.bytes);
    }
    Ok(copy)
}
