//! The board's heap, and a count of what is in use.

use alloc::boxed::Box;
use core::alloc::{GlobalAlloc, Layout};
use core::ops::Range;
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pipit_core::platform::{Heap, PoolBlock};
use pipit_heap::{FixedHeap, Pooled};

#[global_allocator]
static ALLOCATOR: Pooled<CountedHeap> = Pooled::new(CountedHeap {
    fixed: FixedHeap::empty(),
    size: AtomicUsize::new(0),
    used: AtomicUsize::new(0),
    peak: AtomicUsize::new(0),
});

pub(crate) static HEAP: &CountedHeap = ALLOCATOR.inner();

/// It counts what is asked for, without headers. With them, the board would refuse a session whose
/// sum `pipit run` finds to be just inside the limit.
pub(crate) struct CountedHeap {
    fixed: FixedHeap,
    size: AtomicUsize,
    used: AtomicUsize,
    peak: AtomicUsize,
}

/// Memory that nothing else uses.
pub(crate) struct Unclaimed(pub(crate) Range<usize>);

impl CountedHeap {
    pub(crate) fn claim(&'static self, Unclaimed(region): Unclaimed) {
        self.size.store(region.len(), Relaxed);
        let start = ptr::with_exposed_provenance_mut(region.start);
        if let Some(memory) = NonNull::new(ptr::slice_from_raw_parts_mut(start, region.len())) {
            // SAFETY: the linker script gives the region to nothing else, and the heap is a static.
            unsafe { self.fixed.add(memory) }
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.size.load(Relaxed)
    }

    /// Gives the peak so far, and starts a new one.
    pub(crate) fn take_peak(&self) -> usize {
        self.peak.swap(self.used.load(Relaxed), Relaxed)
    }
}

// SAFETY: every block comes from the inner allocator and goes back to it.
unsafe impl GlobalAlloc for CountedHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the inner allocator's conditions.
        let block = unsafe { self.fixed.alloc(layout) };
        if !block.is_null() {
            let bytes = layout.size();
            self.peak.fetch_max(self.used.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.used.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { self.fixed.dealloc(block, layout) }
    }
}

impl Heap for CountedHeap {
    fn used_bytes(&self) -> u64 {
        self.used.load(Relaxed) as u64
    }

    fn hold_pool(&self, bytes: usize) -> Option<Box<dyn PoolBlock>> {
        ALLOCATOR.hold_pool(bytes)
    }
}
