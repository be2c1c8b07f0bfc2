//! The block of a pool, and which of its pages are taken.
//!
//! Places are named by safe code, so each is checked here. A wrong one is ignored.

use core::alloc::{GlobalAlloc, Layout};
use core::ops::Range;
use core::ptr::NonNull;

use pipit_core::platform::POOL_PAGE_BYTES;

/// More than a memory or a table asks for.
const ALIGN: usize = 16;

/// The pages, and after them one flag for each.
pub(crate) struct Block {
    start: NonNull<u8>,
    layout: Layout,
    pages: usize,
    /// The offset and size of the allocation that is expected.
    next: Option<(usize, usize)>,
    allocations: usize,
    is_held: bool,
}

// SAFETY: nothing else reaches the flags, and it never reads the pages.
unsafe impl Send for Block {}

impl Block {
    pub(crate) fn allocate(from: &impl GlobalAlloc, bytes: usize) -> Option<Self> {
        let pages = bytes.div_ceil(POOL_PAGE_BYTES).max(1);
        let layout =
            Layout::from_size_align(pages.checked_mul(POOL_PAGE_BYTES + 1)?, ALIGN).ok()?;
        // SAFETY: the size is not zero, and the flags are inside it.
        let start = unsafe {
            let start = NonNull::new(from.alloc(layout))?;
            start.add(pages * POOL_PAGE_BYTES).write_bytes(0, pages);
            start
        };
        Some(Self { start, layout, pages, next: None, allocations: 0, is_held: true })
    }

    /// # Safety
    ///
    /// It came from this allocator, and [is unused](Self::is_unused).
    pub(crate) unsafe fn free(self, to: &impl GlobalAlloc) {
        // SAFETY: the caller's terms.
        unsafe { to.dealloc(self.start.as_ptr(), self.layout) }
    }

    pub(crate) fn addresses(&self) -> Range<usize> {
        self.start.addr().get()..self.start.addr().get() + self.pages * POOL_PAGE_BYTES
    }

    pub(crate) fn contains(&self, allocation: *mut u8) -> bool {
        self.addresses().contains(&allocation.addr())
    }

    pub(crate) fn let_go(&mut self) {
        (self.is_held, self.next) = (false, None);
    }

    pub(crate) fn is_unused(&self) -> bool {
        !self.is_held && self.allocations == 0
    }

    pub(crate) fn name_next(&mut self, offset: usize, bytes: usize) {
        let end = offset.checked_add(bytes).filter(|&end| end <= self.addresses().len());
        let is_sound = end.is_some() && offset.is_multiple_of(POOL_PAGE_BYTES);
        self.next = is_sound.then_some((offset, bytes));
    }

    /// No allocation has a size of 0.
    pub(crate) fn next_bytes(&self) -> usize {
        self.next.map_or(0, |(_, bytes)| bytes)
    }

    /// Takes the place that was named, if it suits `layout` and nothing is in it but `own`. That
    /// one's pages are given back.
    pub(crate) fn take_next(
        &mut self,
        layout: Layout,
        own: Option<(*mut u8, Layout)>,
    ) -> Option<NonNull<u8>> {
        let suits = |&mut (_, bytes): &mut _| bytes == layout.size() && layout.align() <= ALIGN;
        let (offset, _) = self.next.take_if(suits)?;
        // SAFETY: `name_next` has checked that it is inside.
        let place = unsafe { self.start.add(offset) };
        let pages = self.pages_of(place.as_ptr(), layout);
        let own_pages = own.map_or(0..0, |(own, layout)| self.pages_of(own, layout));
        let flags = self.flags();
        if pages.clone().any(|page| flags[page] && !own_pages.contains(&page)) {
            return None;
        }
        flags[own_pages].fill(false);
        flags[pages].fill(true);
        self.allocations += usize::from(own.is_none());
        Some(place)
    }

    pub(crate) fn give_back(&mut self, allocation: *mut u8, layout: Layout) {
        let pages = self.pages_of(allocation, layout);
        self.flags()[pages].fill(false);
        self.allocations -= 1;
    }

    fn pages_of(&self, allocation: *mut u8, layout: Layout) -> Range<usize> {
        let first = (allocation.addr() - self.start.addr().get()) / POOL_PAGE_BYTES;
        first..first + layout.size().div_ceil(POOL_PAGE_BYTES)
    }

    /// Whether each page is taken.
    fn flags(&mut self) -> &mut [bool] {
        // SAFETY: `allocate` has set them, and no allocation reaches past the pages.
        unsafe {
            let first = self.start.add(self.pages * POOL_PAGE_BYTES).cast();
            NonNull::slice_from_raw_parts(first, self.pages).as_mut()
        }
    }
}
