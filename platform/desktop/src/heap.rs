//! Counts what the process allocates, for the memory sum and the run's summary.

use std::sync::atomic::{AtomicU64, Ordering};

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

    fn peak_bytes(&self) -> u64 {
        PeakAlloc.peak_usage() as u64
    }
}

static SET_ASIDE: AtomicU64 = AtomicU64::new(0);

/// Allocations and reallocations so far.
pub(crate) fn allocations() -> u64 {
    let stats = ALLOCATOR.stats();
    (stats.allocations + stats.reallocations) as u64 - SET_ASIDE.load(Ordering::Relaxed)
}

/// Leaves the allocations of a tool that watches the session out of the session's count.
pub(crate) fn uncounted(work: impl FnOnce()) {
    let before = allocations();
    work();
    SET_ASIDE.fetch_add(allocations() - before, Ordering::Relaxed);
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
