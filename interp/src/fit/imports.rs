//! A module's own memories become imports, so that the runtime makes them and chooses their capacity.
//!
//! Imports also lose their names, which wasmi would keep and the plan does not need.

use alloc::vec::Vec;

use wasm_encoder::{Encode, EntityType, SectionId};
use wasmparser::{ExternalKind, MemoryType, TypeRef};

use super::sections::{Entries, Sections};
use super::{Fit, PAGE_BYTES};
use crate::LoadError;
use crate::plan::OwnMemory;
use crate::room::reserve_within_room;

/// A smaller memory loses little when it doubles, and would lose as much to a page that it never uses.
const SPARED_PAGES_MIN: u64 = 8;
/// The most pages that 32 bits address.
const PAGES_MAX: u64 = 1 << 16;
/// An import with no names takes less than this.
const ENTRY_BYTES_MAX: usize = 32;

/// How many of a module's imports are of this kind.
pub(super) fn count(module: &Sections<'_>, kind: ExternalKind) -> Result<u32, LoadError> {
    let mut count = 0;
    each(module, &mut |ty| {
        count += u32::from(ty[0] == kind as u8);
        Ok(())
    })?;
    Ok(count)
}

/// Imported memories are numbered before a module's own, so every index stays as it was.
pub(super) fn rewrite(
    module: &mut Sections<'_>,
    fit: &Fit,
    floor: u32,
    has_allocator: bool,
) -> Result<Vec<OwnMemory>, LoadError> {
    // The validator has matched each import with what it is given, so any size will do here.
    let any_memory = EntityType::Memory(wasm_encoder::MemoryType {
        minimum: 0,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: (floor > 0).then_some(0),
    });
    let mut imports = Entries::default();
    let mut add = |ty: &[u8]| {
        let entry = imports.add();
        reserve_within_room(entry, ty.len() + ENTRY_BYTES_MAX)?;
        entry.extend_from_slice(&[0, 0]);
        if ty[0] == ExternalKind::Memory as u8 {
            any_memory.encode(entry);
        } else {
            entry.extend_from_slice(ty);
        }
        Ok(())
    };
    each(module, &mut add)?;
    let mut memories = Vec::new();
    for ty in module.read::<MemoryType>(SectionId::Memory)? {
        memories.push(own_memory(ty.map_err(LoadError::of_parser)?, fit, floor, has_allocator));
        add(&[ExternalKind::Memory as u8])?;
    }
    module.replace(SectionId::Import, &imports)?;
    module.replace(SectionId::Memory, &Entries::default())?;
    Ok(memories)
}

/// A memory with a floor is counted in pages of one byte, so that the floor can lie anywhere.
fn own_memory(ty: MemoryType, fit: &Fit, floor: u32, has_allocator: bool) -> OwnMemory {
    let page_log2 = if floor > 0 { 0 } else { PAGE_BYTES.ilog2() as u8 };
    let bytes = |pages: u64| pages * u64::from(PAGE_BYTES) - u64::from(floor);
    let pages_max = ty.maximum.unwrap_or(PAGES_MAX);
    let has_spare = fit.has_spare_page
        && (SPARED_PAGES_MIN..pages_max).contains(&ty.initial)
        // A capacity can be chosen only under twice the size.
        && bytes(ty.initial) > PAGE_BYTES.into();
    // A capacity comes of doubling, so in whole pages it is even.
    let capacity = match (has_spare, floor) {
        (true, 0) => (ty.initial + 1).next_multiple_of(2),
        _ => ty.initial + u64::from(has_spare),
    };
    let will_double = fit.has_spare_page && has_allocator && ty.initial < SPARED_PAGES_MIN;
    OwnMemory {
        page_log2,
        pages: bytes(ty.initial) >> page_log2,
        pages_max: Some(bytes(pages_max) >> page_log2),
        capacity_pages: bytes(capacity) >> page_log2,
        expected_pages: bytes(capacity) << u8::from(will_double) >> page_log2,
    }
}

/// Visits the bytes of each import's type, the first of which is its kind.
fn each(
    module: &Sections<'_>,
    visit: &mut dyn FnMut(&[u8]) -> Result<(), LoadError>,
) -> Result<(), LoadError> {
    let (count, mut rest) = module.entries(SectionId::Import)?;
    for _ in 0..count {
        let mut reader = wasmparser::BinaryReader::new(rest, 0);
        let mut skip_names_and_type = || {
            reader.skip_string()?;
            reader.skip_string()?;
            let start = reader.current_position();
            reader.read::<TypeRef>().map(|_| start..reader.current_position())
        };
        let ty = skip_names_and_type().map_err(LoadError::of_parser)?;
        visit(&rest[ty.clone()])?;
        rest = &rest[ty.end..];
    }
    Ok(())
}
