//! Counts what the process allocates, for the memory sum and the run's summary.

use peak_alloc::PeakAlloc;
use pipit_core::platform::Heap;
use stats_alloc::StatsAlloc;

/// The outer one counts allocations, and the inner one keeps the peak.
#[global_allocator]
static ALLOCATOR: StatsAlloc<PeakAlloc> = StatsAlloc::new(PeakAlloc);

pub(crate) struct ProcessHeap;

impl Heap for ProcessHeap {
    fn used_bytes(&self) -> u64 {
        PeakAlloc.current_usage() as u64
    }
}

/// Allocations and reallocations so far.
pub(crate) fn allocations() -> u64 {
    let stats = ALLOCATOR.stats();
    (stats.allocations + stats.reallocations) as u64
}

/// The most that has been allocated at once since a moment, beyond what was in use then.
pub(crate) struct Peak {
    floor: usize,
}

impl Peak {
    pub(crate) fn from_now() -> Self {
        PeakAlloc.reset_peak_usage();
        Self { floor: PeakAlloc.current_usage() }
    }

    /// Gives the peak so far, and starts a new one over the same floor.
    pub(crate) fn take(&self) -> u64 {
        let bytes = PeakAlloc.peak_usage().saturating_sub(self.floor) as u64;
        PeakAlloc.reset_peak_usage();
        bytes
    }
}
