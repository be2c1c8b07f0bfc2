//! Lays the pool out, and has the heap hold it as one block.

use pipit_interp::room::NoRoom;
use pipit_interp::{POOL_PAGE_BYTES, Pool};

use super::draft::Draft;
use super::heap_used;
use crate::base::{Limits, SumPart};
use crate::platform::Heap;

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

impl Draft {
    pub(super) fn open_pool(&mut self, heap: Option<&dyn Heap>) -> Result<Pool, NoRoom> {
        let (limits, instances) = (&self.catalog.limits, self.catalog.instances_max());
        let bytes = block_bytes(limits, instances, self.fitting.host_bytes);
        self.sum.add(SumPart::Gaps, (bytes - limits.pool_bytes) as i64);

        let before = heap_used(heap);
        let block = heap.and_then(|heap| heap.hold_pool(bytes.try_into().ok()?));
        // The sum has the block already.
        self.sum.add(SumPart::World, before - heap_used(heap));
        Pool::new(limits.pool_bytes, bytes, instances, block)
    }
}
