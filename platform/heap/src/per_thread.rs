//! Counts what each thread allocates, so that sessions on several threads can each be measured.

extern crate std;

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use std::alloc::System;

/// A thread may free what another has allocated, so its count starts far from zero.
const START_BYTES: u64 = 1 << 56;

/// What one thread has done. Only differences mean anything.
#[derive(Clone, Copy)]
pub struct Usage {
    /// What it has allocated, less what it has freed.
    pub bytes: u64,
    /// The most that this has been since [`PerThread::reset_peak`].
    pub peak_bytes: u64,
    /// With reallocations.
    pub allocations: u64,
}

// With a constant and no destructor, it never allocates and is never gone.
std::thread_local!(static USAGE: Cell<Usage> = const {
    Cell::new(Usage { bytes: START_BYTES, peak_bytes: START_BYTES, allocations: 0 })
});

/// The system's allocator, with a count for each thread.
pub struct PerThread;

impl PerThread {
    /// That of the calling thread.
    pub fn usage() -> Usage {
        USAGE.get()
    }

    /// Starts the calling thread's peak again from what it has now.
    pub fn reset_peak() {
        USAGE.set(Usage { peak_bytes: USAGE.get().bytes, ..USAGE.get() });
    }
}

/// A block that grows may have to move, so the peak has both sizes in it.
fn count(block: *mut u8, taken_bytes: usize, freed_bytes: usize) -> *mut u8 {
    if !block.is_null() {
        let Usage { bytes, peak_bytes, allocations } = USAGE.get();
        let most = bytes + taken_bytes as u64;
        USAGE.set(Usage {
            bytes: most - freed_bytes as u64,
            peak_bytes: peak_bytes.max(most),
            allocations: allocations + u64::from(taken_bytes > 0),
        });
    }
    block
}

// SAFETY: each request goes to `System` as it came.
unsafe impl GlobalAlloc for PerThread {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's terms.
        count(unsafe { System.alloc(layout) }, layout.size(), 0)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's terms.
        count(unsafe { System.alloc_zeroed(layout) }, layout.size(), 0)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller's terms.
        count(unsafe { System.realloc(block, layout, bytes) }, bytes, layout.size())
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's terms.
        unsafe { System.dealloc(count(block, 0, layout.size()), layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_counts_only_its_own() {
        let take_and_free = |bytes| {
            let layout = Layout::from_size_align(bytes, 8).unwrap();
            // SAFETY: the size is not zero, and the block is freed as it was allocated.
            unsafe { PerThread.dealloc(PerThread.alloc(layout), layout) };
        };
        take_and_free(100);
        std::thread::spawn(move || take_and_free(5000)).join().unwrap();
        let Usage { bytes, peak_bytes, allocations } = PerThread::usage();
        assert_eq!((bytes, peak_bytes - bytes, allocations), (START_BYTES, 100, 1));
    }
}
