//! The parts of memory that the board's linker script names.

use core::ops::Range;
use core::{ptr, slice};

use pipit_core::Limits;

use crate::heap::Unclaimed;

macro_rules! region {
    ($begin:ident..$end:ident) => {{
        unsafe extern "C" {
            static $begin: u8;
            static $end: u8;
        }
        (&raw const $begin).addr()..(&raw const $end).addr()
    }};
}

const PAINT: u32 = 0x5061_696e;

pub(crate) fn heap_for(limits: &Limits, bytes_max: usize) -> Unclaimed {
    let region = if limits.memory_bytes_max <= Limits::MICRO.memory_bytes_max {
        region!(small_heap_begin..small_heap_end)
    } else {
        region!(large_heap_begin..large_heap_end)
    };
    Unclaimed(region.start..region.start + region.len().min(bytes_max))
}

/// The pack, and whatever follows it in its partition.
pub(crate) fn pack() -> &'static [u8] {
    flash(region!(pack_begin..pack_end))
}

/// The text up to the first blank byte, which is 0 under QEMU and 0xff in erased flash.
pub(crate) fn scenario() -> &'static [u8] {
    let partition = flash(region!(scenario_begin..scenario_end));
    partition.split(|byte| matches!(byte, 0 | 0xff)).next().unwrap_or_default()
}

fn flash(region: Range<usize>) -> &'static [u8] {
    // SAFETY: the region is mapped, and nothing writes to it once the board has started.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(region.start), region.len()) }
}

/// Fills the stack below this call with a pattern.
#[inline(never)]
pub(crate) fn paint_stack() {
    // More than the frames of this function and of those that it calls.
    const MARGIN_BYTES: usize = 512;
    let (local, bottom) = (0u8, region!(stack_begin..stack_end).start);
    for address in (bottom..(&raw const local).addr() - MARGIN_BYTES).step_by(4) {
        // SAFETY: no live frame is this low, and no interrupt is enabled.
        unsafe { ptr::with_exposed_provenance_mut::<u32>(address).write_volatile(PAINT) }
    }
}

/// How far down the pattern has been overwritten.
pub(crate) fn stack_high_water() -> usize {
    let stack = region!(stack_begin..stack_end);
    // SAFETY: the search stops at the first word that a frame has used, so it reads no live one.
    let word_at = |address| unsafe { ptr::with_exposed_provenance::<u32>(address).read_volatile() };
    let lowest = stack.clone().step_by(4).find(|&address| word_at(address) != PAINT);
    stack.end - lowest.unwrap_or(stack.end)
}
