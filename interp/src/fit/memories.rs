//! A module's own memories become imports, so that the runtime makes them and chooses their capacity.

use alloc::vec::Vec;

use wasm_encoder::{Encode, EntityType, SectionId};
use wasmparser::MemoryType;

use super::Fit;
use super::sections::{Entries, Sections};
use crate::LoadError;
use crate::plan::OwnMemory;

const PAGE_LOG2: u8 = 16;
/// A smaller memory loses little when it doubles, and would lose as much to a page that it never uses.
const SPARED_PAGES_MIN: u64 = 8;

/// Imported memories are numbered before a module's own, so every index stays as it was.
pub(super) fn import(module: &mut Sections<'_>, fit: &Fit) -> Result<Vec<OwnMemory>, LoadError> {
    let (mut memories, mut imports) = (Vec::new(), Entries::default());
    for ty in module.read::<MemoryType>(SectionId::Memory)? {
        let ty = ty.map_err(LoadError::of_parser)?;
        let has_spare = fit.has_spare_page
            && ty.initial >= SPARED_PAGES_MIN
            && ty.maximum.is_none_or(|maximum| maximum > ty.initial);
        let memory = OwnMemory {
            page_log2: PAGE_LOG2,
            pages: ty.initial,
            pages_max: ty.maximum,
            capacity_pages: ty.initial + u64::from(has_spare),
        };
        write_import(&memory, imports.add());
        memories.push(memory);
    }
    module.append(SectionId::Import, &imports)?;
    module.replace(SectionId::Memory, &Entries::default());
    Ok(memories)
}

fn write_import(memory: &OwnMemory, entry: &mut Vec<u8>) {
    let ty = wasm_encoder::MemoryType {
        minimum: memory.pages,
        maximum: memory.pages_max,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    "".encode(entry);
    "".encode(entry);
    EntityType::Memory(ty).encode(entry);
}
