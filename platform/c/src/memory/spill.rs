//! Serves small allocations from large ones, for an engine whose pool of small blocks has run out.
//!
//! Pipit learns what is free by trying one large block, and then takes many small ones that it cannot
//! do without. With this, the trial holds for an allocator that keeps the two kinds apart.

use core::alloc::{GlobalAlloc, Layout};
use core::iter::successors;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pipit_heap::FixedHeap;
use spin::mutex::SpinMutex;

/// No trial of the heap is smaller.
const TRIAL_BYTES_MIN: usize = 8 << 10;
/// What is asked for, in turn. Even the smallest trial has found room for the last.
const CHUNK_BYTES: [usize; 4] = [64 << 10, 32 << 10, 16 << 10, TRIAL_BYTES_MIN];
/// More than a chunk's header, and what the allocator takes for a chunk and a block in it.
const OVERHEAD_BYTES: usize = 256;

/// The start of a large allocation.
struct Chunk {
    layout: Layout,
    next: Option<NonNull<Chunk>>,
}

struct Chunks {
    heap: FixedHeap,
    first: Option<NonNull<Chunk>>,
}

// SAFETY: nothing else points to the chunks.
unsafe impl Send for Chunks {}

/// It keeps its chunks until the last allocation in them is released.
pub(super) struct Spill<A> {
    large: A,
    chunks: SpinMutex<Chunks>,
    /// It changes only under the lock. While it is 0, nobody takes the lock to release.
    allocations: AtomicUsize,
}

impl<A: GlobalAlloc> Spill<A> {
    pub(super) const fn new(large: A) -> Self {
        let chunks = SpinMutex::new(Chunks { heap: FixedHeap::empty(), first: None });
        Self { large, chunks, allocations: AtomicUsize::new(0) }
    }

    pub(super) fn allocate(&'static self, layout: Layout) -> Option<*mut u8> {
        let needed = layout.size() + layout.align() + OVERHEAD_BYTES;
        if needed > CHUNK_BYTES[0] {
            return None;
        }
        let chunks = &mut *self.chunks.lock();
        let allocation = chunks.allocate(layout).or_else(|| {
            let mut sizes = CHUNK_BYTES.into_iter().filter(|&bytes| bytes >= needed);
            sizes.find_map(|bytes| chunks.add(&self.large, bytes))?;
            chunks.allocate(layout)
        })?;
        self.allocations.fetch_add(1, Relaxed);
        Some(allocation.as_ptr())
    }

    /// Whether a refusal of `layout` breaks what a trial had promised. If nothing has spilled, the
    /// heap is simply full, and then the caller is one that can take a refusal.
    pub(super) fn has_failed_a_trial(&self, layout: Layout) -> bool {
        layout.size() < TRIAL_BYTES_MIN && self.allocations.load(Relaxed) > 0
    }

    /// Gives whether the allocation was one of its own.
    ///
    /// # Safety
    ///
    /// It is a live allocation, with its layout.
    pub(super) unsafe fn release(&self, allocation: *mut u8, layout: Layout) -> bool {
        if self.allocations.load(Relaxed) == 0 {
            return false;
        }
        let chunks = &mut *self.chunks.lock();
        let holds = |(start, layout): (*mut u8, Layout)| {
            allocation.addr().wrapping_sub(start.addr()) < layout.size()
        };
        if !chunks.all().any(holds) {
            return false;
        }
        // SAFETY: the caller's terms, and it is in a chunk. Chunks are released once all are empty.
        unsafe {
            chunks.heap.dealloc(allocation, layout);
            if self.allocations.fetch_sub(1, Relaxed) == 1 {
                chunks.all().for_each(|(start, layout)| self.large.dealloc(start, layout));
                *chunks = Chunks { heap: FixedHeap::empty(), first: None };
            }
        }
        true
    }
}

impl Chunks {
    fn allocate(&self, layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: `dlmalloc` takes any layout.
        NonNull::new(unsafe { self.heap.alloc(layout) })
    }

    fn add(&mut self, large: &impl GlobalAlloc, bytes: usize) -> Option<()> {
        let layout = Layout::from_size_align(bytes, align_of::<Chunk>()).ok()?;
        // SAFETY: the size is not zero. The header and the rest are both inside, and apart. The
        // heap is in a static.
        unsafe {
            let chunk = NonNull::new(large.alloc(layout))?.cast::<Chunk>();
            chunk.write(Chunk { layout, next: self.first.replace(chunk) });
            let rest = bytes - size_of::<Chunk>();
            self.heap.add(NonNull::slice_from_raw_parts(chunk.add(1).cast(), rest));
        }
        Some(())
    }

    /// Each chunk's header is read before the chunk is given.
    fn all(&self) -> impl Iterator<Item = (*mut u8, Layout)> {
        // SAFETY: `add` has written it.
        let read = |chunk: NonNull<Chunk>| (chunk, unsafe { chunk.read() });
        successors(self.first.map(read), move |(_, header)| header.next.map(read))
            .map(|(chunk, header)| (chunk.as_ptr().cast(), header.layout))
    }
}
