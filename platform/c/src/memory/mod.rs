//! Where an allocation goes: to the heap of the host that its thread is inside.
//!
//! Whatever a host allocates, it frees inside a call on it. So no allocation has to say whose it is.

mod block;
mod callbacks;
mod spill;

use alloc::boxed::Box;
use core::alloc::{GlobalAlloc, Layout};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pipit_core::platform::{Heap, PoolBlock};
use pipit_heap::Pooled;

use crate::visit::{self, Visit};
pub(crate) use block::Block;
use callbacks::Callbacks;

/// All the memory of one host.
pub(crate) type HostHeap = Pooled<Counted>;

/// For a thread that is inside no host, or that has no slot to say which.
static SHARED: HostHeap = Pooled::new(Counted::new(Source::Callbacks));

/// Where a host's memory comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Callbacks,
    /// It lasts as long as the header asks, which is as long as the host does.
    Block(&'static Block),
}

impl Source {
    pub(crate) fn allocator(self) -> &'static (dyn GlobalAlloc + Sync) {
        match self {
            Self::Callbacks => &Callbacks,
            Self::Block(block) => block,
        }
    }
}

/// A source, and how much of it is in use.
pub(crate) struct Counted {
    pub(crate) source: Source,
    used_bytes: AtomicUsize,
}

impl Counted {
    pub(crate) const fn new(source: Source) -> Self {
        Self { source, used_bytes: AtomicUsize::new(0) }
    }
}

// SAFETY: every block comes from the source and goes back to it.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the source's conditions.
        let block = unsafe { self.source.allocator().alloc(layout) };
        if !block.is_null() {
            self.used_bytes.fetch_add(layout.size(), Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.used_bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { self.source.allocator().dealloc(block, layout) }
    }
}

/// Whether hosts can have heaps of their own.
pub(crate) fn has_slot() -> bool {
    visit::current().is_some()
}

/// The heap of the host that this thread is inside. Only what that host owns may keep it.
pub(crate) fn current() -> &'static HostHeap {
    // SAFETY: a visit holds null or a heap that `within` has borrowed.
    unsafe { visit::current().unwrap_or_default().heap.as_ref() }.unwrap_or(&SHARED)
}

/// Whether the current host has a block of its own, and found no room in it for its guests' pool.
pub(crate) fn lacks_its_pool() -> bool {
    matches!(current().inner().source, Source::Block(_)) && !current().has_pool()
}

/// Runs `body`, which must not unwind, with `heap` as the [current] one.
pub(crate) fn within<T>(heap: &HostHeap, body: impl FnOnce() -> T) -> T {
    visit::during(&Visit { heap, engine_state: None }, body)
}

/// Passes each request on to the [current] heap.
pub(crate) struct CurrentHeap;

// The test harness allocates before anything could call `pipit_init`.
#[cfg(not(test))]
#[global_allocator]
static ALLOCATOR: CurrentHeap = CurrentHeap;

// SAFETY: a block goes back to the heap that it came from, and the caller's promises hold for that.
unsafe impl GlobalAlloc for CurrentHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { current().alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { current().dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        unsafe { current().realloc(block, layout, bytes) }
    }
}

impl Heap for CurrentHeap {
    fn used_bytes(&self) -> u64 {
        current().inner().used_bytes.load(Relaxed) as u64
    }

    fn hold_pool(&self, bytes: usize) -> Option<Box<dyn PoolBlock>> {
        current().hold_pool(bytes)
    }
}
