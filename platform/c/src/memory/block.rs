//! An allocator over the one block that the engine has handed a host.

use core::alloc::{GlobalAlloc, Layout};
use core::ops::Range;
use core::ptr::NonNull;

use pipit_heap::FixedHeap;

use super::Callbacks;

/// It lives at the start of the memory that it gives out.
pub(crate) struct Block {
    heap: FixedHeap,
    addresses: Range<usize>,
}

impl Block {
    /// Gives `None` if there are too few bytes for its own tables.
    ///
    /// # Safety
    ///
    /// Nothing else uses these bytes for as long as the result is used.
    pub(crate) unsafe fn new(start: NonNull<u8>, bytes: usize) -> Option<&'static Self> {
        let padding = start.align_offset(align_of::<Self>());
        let rest = bytes.checked_sub(padding + size_of::<Self>())?;
        let addresses = start.addr().get()..start.addr().get().checked_add(bytes)?;
        // SAFETY: the caller's terms. It and the rest are both inside, and apart.
        unsafe {
            let block = start.add(padding).cast::<Self>();
            block.write(Self { heap: FixedHeap::empty(), addresses });
            let rest = NonNull::slice_from_raw_parts(block.add(1).cast(), rest);
            block.as_ref().heap.add(rest);
            Some(block.as_ref())
        }
    }
}

// SAFETY: each allocation goes back to where its address says that it came from.
unsafe impl GlobalAlloc for Block {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // What prints a backtrace keeps its tables for ever, and the block will be taken back.
        #[cfg(feature = "std")]
        if std::thread::panicking() {
            // SAFETY: the caller's promises are its conditions.
            return unsafe { Callbacks.alloc(layout) };
        }
        // SAFETY: the caller's promises are its conditions.
        unsafe { self.heap.alloc(layout) }
    }

    unsafe fn dealloc(&self, allocation: *mut u8, layout: Layout) {
        // SAFETY: the caller promises a live allocation, with its layout.
        unsafe {
            if self.addresses.contains(&allocation.addr()) {
                self.heap.dealloc(allocation, layout);
            } else {
                Callbacks.dealloc(allocation, layout);
            }
        }
    }
}
