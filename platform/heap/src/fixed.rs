//! An allocator over memory that it is handed.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use core::ptr::{NonNull, null_mut};

use dlmalloc::Dlmalloc;
use spin::mutex::SpinMutex;

/// A best-fit allocator over fixed memory, with one word of overhead for each allocation.
///
/// A session is thousands of small allocations. With the two words and coarser sizes of a
/// constant-time allocator, their overhead alone is nearly 5% of a small session's sum.
pub struct FixedHeap(SpinMutex<Dlmalloc<Supply>>);

/// Memory that `dlmalloc` has yet to ask for.
struct Supply(Cell<Option<NonNull<[u8]>>>);

// SAFETY: nothing else uses that memory.
unsafe impl Send for Supply {}

impl FixedHeap {
    /// It has no memory yet.
    pub const fn empty() -> Self {
        let mut allocator = Dlmalloc::new_with_allocator(Supply(Cell::new(None)));
        assert!(allocator.set_granularity(4 * size_of::<usize>()));
        Self(SpinMutex::new(allocator))
    }

    /// Gives it memory, which it starts to use when an allocation fits nowhere else. Until then, a
    /// later call replaces this one.
    ///
    /// # Safety
    ///
    /// For as long as the heap is used, nothing else uses that memory, and the heap is not moved.
    pub unsafe fn add(&self, memory: NonNull<[u8]>) {
        self.0.lock().allocator().0.set(Some(memory));
    }
}

// SAFETY: `dlmalloc` keeps these promises, and the caller's are its conditions.
unsafe impl GlobalAlloc for FixedHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { self.0.lock().malloc(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, allocation: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { self.0.lock().free(allocation, layout.size(), layout.align()) }
    }
}

// SAFETY: it gives its memory once, and only if that is as much as was asked for.
unsafe impl dlmalloc::Allocator for Supply {
    fn alloc(&self, bytes: usize) -> (*mut u8, usize, u32) {
        /// Says never to free it, or to merge it with a neighbour.
        const EXTERN: u32 = 1;
        let Some(memory) = self.0.get() else { return (null_mut(), 0, 0) };
        // `dlmalloc` keeps flags in the low bits of a size.
        let (start, align) = (memory.cast::<u8>().as_ptr(), self.page_size());
        let padding = start.align_offset(align);
        let length = memory.len().saturating_sub(padding) / align * align;
        if length < bytes {
            return (null_mut(), 0, 0);
        }
        self.0.set(None);
        (start.wrapping_add(padding), length, EXTERN)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        false
    }

    fn page_size(&self) -> usize {
        2 * size_of::<usize>()
    }
}
