//! A fixed heap with constant-time allocation, and a count of what is in use.

use core::alloc::{GlobalAlloc, Layout};
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use embedded_alloc::TlsfHeap;
use pipit_core::platform::Heap;

#[global_allocator]
pub(crate) static HEAP: FixedHeap = FixedHeap {
    tlsf: TlsfHeap::empty(),
    size: AtomicUsize::new(0),
    used: AtomicUsize::new(0),
    peak: AtomicUsize::new(0),
};

pub(crate) struct FixedHeap {
    tlsf: TlsfHeap,
    size: AtomicUsize,
    used: AtomicUsize,
    peak: AtomicUsize,
}

/// Memory that nothing else uses.
pub(crate) struct Unclaimed(pub(crate) Range<usize>);

impl FixedHeap {
    pub(crate) fn claim(&self, Unclaimed(region): Unclaimed) {
        self.size.store(region.len(), Relaxed);
        // SAFETY: the linker script gives the region to nothing else, and a second call panics.
        unsafe { self.tlsf.init(region.start, region.len()) }
    }

    pub(crate) fn size(&self) -> usize {
        self.size.load(Relaxed)
    }

    /// Gives the peak so far, and starts a new one.
    pub(crate) fn take_peak(&self) -> usize {
        self.peak.swap(self.used.load(Relaxed), Relaxed)
    }
}

/// What a block takes with its header, so that the session's sum includes the allocator's share.
fn block_bytes(layout: Layout) -> usize {
    const HEADER_BYTES: usize = 2 * size_of::<usize>();
    (layout.size() + HEADER_BYTES).next_multiple_of(2 * HEADER_BYTES)
}

// SAFETY: every block comes from the inner allocator and goes back to it.
unsafe impl GlobalAlloc for FixedHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the inner allocator's conditions.
        let block = unsafe { self.tlsf.alloc(layout) };
        if !block.is_null() {
            let bytes = block_bytes(layout);
            self.peak.fetch_max(self.used.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.used.fetch_sub(block_bytes(layout), Relaxed);
        // SAFETY: as above.
        unsafe { self.tlsf.dealloc(block, layout) }
    }
}

impl Heap for FixedHeap {
    fn used_bytes(&self) -> u64 {
        self.used.load(Relaxed) as u64
    }
}
