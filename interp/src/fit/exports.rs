//! Exports go by number, and only those that are used stay.
//!
//! wasmi copies each export's name into each instance. It would also run a start function inside
//! instantiation, where that can neither pause for fuel nor wait for the host, so that is exported too.

use alloc::string::{String, ToString};

use wasm_encoder::{Encode, SectionId};
use wasmparser::{Export, ExternalKind};

use super::calls::Calls;
use super::sections::{Entries, Sections};
use super::uses::Use;
use crate::LoadError;
use crate::room::reserve_within_room;

/// The export of a module that has a [`Stack`](crate::Stack).
pub(crate) const STACK_POINTER: &str = "sp";
/// An export with such a name takes less than this.
const ENTRY_BYTES_MAX: usize = 32;

/// The name of a module's export, from its place among them. The start function comes after the last.
pub(crate) fn export_name(place: u32) -> String {
    place.to_string()
}

pub(super) fn rewrite(
    module: &mut Sections<'_>,
    uses: &[Use],
    calls: &Calls,
    has_stack: bool,
) -> Result<(), LoadError> {
    let mut exports = Entries::default();
    let mut add = |name: &str, kind, index| add(&mut exports, name, kind, index);
    let originals = module.read::<Export<'_>>(SectionId::Export)?;
    let count = originals.count();
    for (export, place) in originals.into_iter().zip(0..) {
        let Export { kind, index, .. } = export.map_err(LoadError::of_parser)?;
        // An export may be all that allows a `ref.func`.
        let is_referenced = kind == ExternalKind::Func && calls.may_reference(index);
        if uses[place as usize] != Use::None || is_referenced {
            add(&export_name(place), kind, index)?;
        }
    }
    if let Some(start) = module.start {
        add(&export_name(count), ExternalKind::Func, start)?;
    }
    if has_stack {
        add(STACK_POINTER, ExternalKind::Global, 0)?;
    }
    module.replace(SectionId::Export, &exports)
}

pub(super) fn add(
    exports: &mut Entries,
    name: &str,
    kind: ExternalKind,
    index: u32,
) -> Result<(), LoadError> {
    let entry = exports.add();
    reserve_within_room(entry, ENTRY_BYTES_MAX)?;
    name.encode(entry);
    entry.push(kind as u8);
    index.encode(entry);
    Ok(())
}
