//! Counts what a session's thread allocates, for the memory sum and the run's summary.

use std::cell::Cell;

use pipit_core::platform::Heap;
use pipit_heap::per_thread::PerThread;

#[global_allocator]
static ALLOCATOR: PerThread = PerThread;

pub(crate) struct ThreadHeap;

impl Heap for ThreadHeap {
    fn used_bytes(&self) -> u64 {
        PerThread::usage().bytes
    }

    fn peak_bytes(&self) -> u64 {
        PerThread::usage().peak_bytes
    }
}

thread_local!(static SET_ASIDE: Cell<u64> = const { Cell::new(0) });

/// Allocations and reallocations so far.
pub(crate) fn allocations() -> u64 {
    PerThread::usage().allocations - SET_ASIDE.get()
}

/// Leaves the allocations of a tool that watches the session out of the session's count.
pub(crate) fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    let before = allocations();
    let outcome = work();
    SET_ASIDE.set(SET_ASIDE.get() + allocations() - before);
    outcome
}

/// The most that has been allocated at once since a moment, beyond what was in use then.
pub(crate) struct Peak {
    floor: u64,
}

impl Peak {
    pub(crate) fn from_now() -> Self {
        PerThread::reset_peak();
        Self { floor: PerThread::usage().bytes }
    }

    /// Gives the peak so far, and starts a new one over the same floor.
    pub(crate) fn take(&self) -> u64 {
        let bytes = PerThread::usage().peak_bytes.saturating_sub(self.floor);
        PerThread::reset_peak();
        bytes
    }
}
