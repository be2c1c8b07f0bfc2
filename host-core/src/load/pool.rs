//! What a fixed heap needs: the pool in one block, and room to have compiled the halves.

use pipit_interp::room::NoRoom;
use pipit_interp::{POOL_PAGE_BYTES, Pool};

use super::draft::Draft;
use super::heap_used;
use super::steps::Outcome;
use crate::base::{Limits, SumPart};
use crate::platform::{Heap, Services};

/// The pool and the gaps between its guests. This decides which growth is refused, so `host_bytes`
/// must be an estimate that is the same on every machine.
///
/// A memory moves only when it doubles, so gaps cannot be closed. They get as much as one memory may
/// be, which lets a lone guest double from just under its ceiling, as far as that leaves the allocator
/// its 5% of `memory_bytes_max`.
fn block_bytes(limits: &Limits, instances: usize, host_bytes: u64) -> u64 {
    let wanted = limits.half_memory_bytes_max.min(limits.pool_bytes);
    let spare = (limits.memory_bytes_max / 21 * 20).saturating_sub(host_bytes);
    // Each place is whole pages.
    let rounding = (instances * POOL_PAGE_BYTES) as u64;
    let gaps = wanted.min(spare.saturating_sub(limits.pool_bytes)).max(rounding);
    limits.pool_bytes.saturating_add(gaps)
}

/// What loading takes and frees again, as far as a fixed heap must allow for it.
#[derive(Default)]
pub(super) struct Transients {
    /// The most that the load has had at once.
    pub(super) peak_bytes: u64,
    pub(super) largest_half_bytes: u64,
}

impl Transients {
    /// Compiling leaves holes among the code, of about the file's size. The pool cannot use them.
    fn hole_bytes(&self) -> u64 {
        /// What later tables fill, or the allocator's 5% covers.
        const COVERED_BYTES: u64 = 512 << 10;
        self.largest_half_bytes.saturating_sub(COVERED_BYTES)
    }
}

impl Draft {
    /// Compiling comes before the pool is taken, and nearly always fits in its room.
    pub(super) fn allow_for_peak(&mut self, _: &mut Services<'_>) -> Outcome {
        let Transients { peak_bytes, largest_half_bytes } = self.transients;
        // The peak is a trial in one block, above the holes that the validator and the pass have left.
        let holes = if peak_bytes > 0 { 3 * largest_half_bytes } else { 0 };
        let excess = (peak_bytes + holes).saturating_sub(self.sum.total_bytes());
        self.sum.add(SumPart::Compiling, excess as i64);
        Ok(())
    }

    pub(super) fn open_pool(&mut self, heap: Option<&dyn Heap>) -> Result<Pool, NoRoom> {
        let (limits, instances) = (&self.catalog.limits, self.catalog.instances_max());
        let holes = self.transients.hole_bytes();
        let bytes = block_bytes(limits, instances, self.fitting.host_bytes.saturating_add(holes));
        self.sum.add(SumPart::Compiling, holes as i64);
        self.sum.add(SumPart::Gaps, (bytes - limits.pool_bytes) as i64);

        let before = heap_used(heap);
        let block = heap.and_then(|heap| heap.hold_pool(bytes.try_into().ok()?));
        // The sum has the block already.
        self.sum.add(SumPart::World, before - heap_used(heap));
        // A spare page doubles with its memory, and must not cost guests what they had without it.
        let spare = if self.fitting.has_spare_pages { limits.pool_bytes / 16 } else { 0 };
        Pool::new(limits.pool_bytes.saturating_add(spare), bytes, instances, block)
    }
}
