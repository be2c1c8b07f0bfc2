//! Opens a module to a save: exports its memories and mutable globals, and notes what its data is.
//!
//! It follows the stages that decide what a guest can notice, so a session plays the same with it.

use alloc::vec::Vec;

use wasm_encoder::SectionId;
use wasmparser::{ExternalKind, Global};
use xxhash_rust::xxh64::xxh64;

use super::operators::{Operators, op};
use super::sections::{Entries, Sections};
use super::{Fitted, data, exports, imports};
use crate::LoadError;
use crate::plan::{CoreModule, Plan};
use crate::room::push_within_room;

/// So much data is saved if one byte of it has changed.
const PATCH_BYTES: usize = 256;

/// What a save must know of a module, or of a whole component.
#[derive(Default)]
pub(crate) struct Exposed {
    /// Whether it can change a table, drop a segment, or set a global to a reference.
    pub(crate) changes_tables: bool,
    /// Its active data, in order of address, unless that is not plain to see.
    pub(crate) data: Option<Vec<Patch>>,
}

/// A short stretch of a memory, as instantiation leaves it. wasmi does not show the bytes again.
pub(crate) struct Patch {
    pub(crate) address: u32,
    pub(crate) length: u16,
    hash: u64,
}

impl Patch {
    pub(crate) fn is_still(&self, bytes: &[u8]) -> bool {
        xxh64(bytes, 0) == self.hash
    }
}

/// The export of a module's own memory, or own mutable global, with this number among those.
pub(crate) fn exposed_name(kind: ExternalKind, number: u32) -> heapless::String<12> {
    heapless::format!("{}.{number}", kind as u8).unwrap_or_default()
}

impl Fitted {
    /// The globals that the pass has appended hold nothing between two instructions, and stay hidden.
    pub(crate) fn expose(&mut self, original: &Sections<'_>) -> Result<Exposed, LoadError> {
        let (mut module, mut added) = (Sections::of(&self.bytes)?, Entries::default());
        let mut changes_tables = changes_tables(&module)?;
        let mut add = |kind, number, place| {
            let index = imports::count(original, kind)? + place;
            exports::add(&mut added, &exposed_name(kind, number), kind, index)
        };
        (0..original.count(SectionId::Memory)?)
            .try_for_each(|it| add(ExternalKind::Memory, it, it))?;
        let mut number = 0;
        for (global, place) in original.read::<Global<'_>>(SectionId::Global)?.into_iter().zip(0..)
        {
            let ty = global.map_err(LoadError::of_parser)?.ty;
            if ty.mutable {
                changes_tables |= ty.content_type.is_reference_type();
                add(ExternalKind::Global, number, place)?;
                number += 1;
            }
        }
        module.append(SectionId::Export, &added)?;
        let exposed = Exposed { changes_tables, data: patches(&module)? };
        self.bytes = module.encode()?;
        Ok(exposed)
    }
}

impl Exposed {
    /// A component's data is plain to see if it has one memory, and one instance puts data there.
    pub(crate) fn of_component(plan: &Plan, modules: &[CoreModule], mut each: Vec<Self>) -> Self {
        let instantiated = || plan.instantiated().map(|id| id.0 as usize);
        let changes_tables = instantiated().any(|it| each[it].changes_tables);
        let memories: usize = instantiated().map(|it| modules[it].memories.len()).sum();
        let has_data = |it: &usize| each[*it].data.as_ref().is_none_or(|data| !data.is_empty());
        let mut with_data = instantiated().filter(has_data);
        let only = with_data.next().filter(|_| memories == 1 && with_data.next().is_none());
        drop(with_data);
        Self { changes_tables, data: only.and_then(|it| each[it].data.take()) }
    }
}

fn changes_tables(module: &Sections<'_>) -> Result<bool, LoadError> {
    use op::*;
    for body in module.bodies()? {
        let (_, mut operators) = Operators::of_body(body)?;
        while let Some(operator) = operators.read()? {
            if let TABLE_SET | DATA_DROP | TABLE_INIT..=TABLE_GROW | TABLE_FILL = operator.code {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn patches(module: &Sections<'_>) -> Result<Option<Vec<Patch>>, LoadError> {
    let (Some(segments), mut patches) = (data::read(module)?, Vec::new()) else { return Ok(None) };
    for data::Segment { place, bytes } in segments {
        let Some((_, start)) = place else { continue };
        for (address, bytes) in
            (u64::from(start)..).step_by(PATCH_BYTES).zip(bytes.chunks(PATCH_BYTES))
        {
            let (address, length) = (address as u32, bytes.len() as u16);
            push_within_room(&mut patches, Patch { address, length, hash: xxh64(bytes, 0) })?;
        }
    }
    patches.sort_unstable_by_key(|it| it.address);
    let are_apart = patches.array_windows().all(|[a, b]| b.address - a.address >= a.length.into());
    Ok(are_apart.then_some(patches))
}
