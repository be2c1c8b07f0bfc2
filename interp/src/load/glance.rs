//! Finds the size of a component's memory with a few short reads, before any of it is loaded.

use wasm_encoder::SectionId;
use wasmparser::{BinaryReader, MemoryType};

use crate::fit::PAGE_BYTES;

/// A toolchain puts its main module well before this many sections.
const SECTIONS_MAX: usize = 512;
/// The magic number and the version of a module or a component.
const HEADER_BYTES: u64 = 8;
/// A section's id and length, a count, and the type of a memory.
const WINDOW_BYTES: usize = 24;

/// What the first memory in a component's file begins with, as its author linked it.
///
/// A host of many components can then choose each one's [`Fit`](crate::Fit) knowing them all.
/// `read` fills a buffer from an offset, and says whether it could. Nothing is validated, and a
/// file that makes no sense gives `None`.
pub fn first_memory_bytes(
    file_bytes: u64,
    read: &mut dyn FnMut(u64, &mut [u8]) -> bool,
) -> Option<u64> {
    const MEMORY: u8 = SectionId::Memory as u8;
    const MODULE: u8 = 1;
    const COMPONENT: u8 = 4;

    let (mut at, mut module_end, mut window) = (HEADER_BYTES, 0, [0; WINDOW_BYTES]);
    for _ in 0..SECTIONS_MAX {
        let window = &mut window[..file_bytes.checked_sub(at)?.min(WINDOW_BYTES as u64) as usize];
        read(at, window).then_some(())?;
        let mut reader = BinaryReader::new(window, at);
        let (id, length) = (reader.read_u8().ok()?, reader.read_var_u32().ok()?);
        let (start, end) =
            (reader.original_position(), reader.original_position() + u64::from(length));
        at = match (at < module_end, id) {
            (true, MEMORY) if reader.read_var_u32().ok()? > 0 => {
                return reader.read::<MemoryType>().ok()?.initial.checked_mul(PAGE_BYTES.into());
            }
            (false, MODULE) => {
                module_end = end;
                start + HEADER_BYTES
            }
            (false, COMPONENT) => start + HEADER_BYTES,
            _ => end,
        };
    }
    None
}
