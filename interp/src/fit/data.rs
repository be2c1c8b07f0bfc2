//! Moves data segments down with their memory, and orders them so that wasmi keeps no slack.

use alloc::vec::Vec;

use wasm_encoder::{Encode, InstructionSink, SectionId};
use wasmparser::{Data, DataKind};

use super::operators::Operators;
use super::sections::{Entries, Sections};
use crate::LoadError;
use crate::room::{push_within_room, reserve_within_room};

/// A segment's flags, memory, address and length take less than this.
const HEADER_BYTES_MAX: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    /// Its memory and its address there, unless it is passive.
    pub(super) place: Option<(u32, u32)>,
    pub(super) bytes: &'a [u8],
}

/// The lowest address of an active segment. `None` if there is none, and 0 if one is computed.
pub(super) fn lowest_address(module: &Sections<'_>) -> Result<Option<u32>, LoadError> {
    let Some(segments) = read(module)? else { return Ok(Some(0)) };
    Ok(segments.iter().filter_map(|segment| Some(segment.place?.1)).min())
}

/// No segment may lie under the `floor`.
pub(super) fn rewrite(module: &mut Sections<'_>, floor: u32) -> Result<(), LoadError> {
    let Some(mut segments) = read(module)? else { return Ok(()) };
    // wasmi adds each to one vector, which doubles unless the last is the largest. Their order
    // cannot be seen if all are active and none overlaps another.
    let are_apart = segments.array_windows().all(|[first, second]| {
        let end = first.place.map(|(_, address)| u64::from(address) + first.bytes.len() as u64);
        end.zip(second.place).is_some_and(|(end, (_, address))| end <= address.into())
    });
    let largest = (0..segments.len()).max_by_key(|&index| segments[index].bytes.len());
    if let Some(largest) = largest.filter(|_| are_apart) {
        let last = segments.len() - 1;
        segments.swap(largest, last);
    }

    let mut data = Entries::default();
    for Segment { place, bytes } in segments {
        const PASSIVE: u8 = 1;
        const ACTIVE_IN_MEMORY: u8 = 2;
        let entry = data.add();
        reserve_within_room(entry, bytes.len() + HEADER_BYTES_MAX)?;
        entry.push(if place.is_some() { ACTIVE_IN_MEMORY } else { PASSIVE });
        if let Some((memory, address)) = place {
            memory.encode(entry);
            InstructionSink::new(entry).i32_const((address - floor) as i32).end();
        }
        bytes.encode(entry);
    }
    module.replace(SectionId::Data, &data)
}

/// `None` if the address of one is not a plain number.
pub(super) fn read<'a>(module: &'a Sections<'_>) -> Result<Option<Vec<Segment<'a>>>, LoadError> {
    let mut segments = Vec::new();
    for data in module.read::<Data<'_>>(SectionId::Data)? {
        let data = data.map_err(LoadError::of_parser)?;
        let place = match data.kind {
            DataKind::Passive => None,
            DataKind::Active { memory_index, offset_expr } => {
                let Some(address) = Operators::of_constant(&offset_expr).only_i32() else {
                    return Ok(None);
                };
                Some((memory_index, address))
            }
        };
        push_within_room(&mut segments, Segment { place, bytes: data.data })?;
    }
    Ok(Some(segments))
}
