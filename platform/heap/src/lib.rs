//! Makes a port's allocator keep a session's guests in one block, so that they cannot fragment its heap.
//!
//! The core gives each guest's memory a place in the session's pool, and refuses a growth that finds
//! none. It has no `unsafe`, so it cannot put a memory there: it can only say where its next
//! allocation belongs. [`Pooled`] is the allocator that listens. It wraps any other, such as a
//! [`FixedHeap`].
//!
//! ```
//! use pipit_core::platform::{Heap, PoolBlock};
//! use pipit_heap::Pooled;
//! # use std::alloc::System as DeviceAllocator;
//! # fn bytes_in_use(_: &DeviceAllocator) -> u64 { 0 }
//!
//! #[global_allocator]
//! static ALLOCATOR: Pooled<DeviceAllocator> = Pooled::new(DeviceAllocator);
//!
//! struct DeviceHeap;
//!
//! impl Heap for DeviceHeap {
//!     fn used_bytes(&self) -> u64 {
//!         bytes_in_use(ALLOCATOR.inner())
//!     }
//!
//!     fn hold_pool(&self, bytes: usize) -> Option<Box<dyn PoolBlock>> {
//!         ALLOCATOR.hold_pool(bytes)
//!     }
//! }
//! ```
#![no_std]

extern crate alloc;

mod block;
mod fixed;
#[cfg(feature = "per-thread")]
#[doc(hidden)]
pub mod per_thread;

use alloc::boxed::Box;
use core::alloc::{GlobalAlloc, Layout};
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pipit_core::platform::PoolBlock;
use spin::mutex::SpinMutex;

use block::Block;
pub use fixed::FixedHeap;

/// An allocator that can hold the pool of one session. All else goes to the allocator inside.
pub struct Pooled<A> {
    inner: A,
    block: SpinMutex<Option<Block>>,
    /// These three copy what the lock guards, so that only a guest's memory ever takes the lock.
    start: AtomicUsize,
    end: AtomicUsize,
    next_bytes: AtomicUsize,
}

impl<A: GlobalAlloc + Sync> Pooled<A> {
    /// It holds no pool yet.
    pub const fn new(inner: A) -> Self {
        Self {
            inner,
            block: SpinMutex::new(None),
            start: AtomicUsize::new(0),
            end: AtomicUsize::new(0),
            next_bytes: AtomicUsize::new(0),
        }
    }

    /// The allocator inside. It sees a pool as one allocation, and nothing of the guests in it.
    pub const fn inner(&self) -> &A {
        &self.inner
    }

    /// Answers [`Heap::hold_pool`](pipit_core::platform::Heap::hold_pool). Gives `None` if the
    /// allocator inside has no such block, or another session's pool is still held.
    pub fn hold_pool(&'static self, bytes: usize) -> Option<Box<dyn PoolBlock>> {
        // Made first, since the block may leave no room for it.
        let handle = Box::new_uninit();
        let mut held = self.block.lock();
        if held.is_some() {
            return None;
        }
        let addresses = held.insert(Block::allocate(&self.inner, bytes)?).addresses();
        self.start.store(addresses.start, Relaxed);
        self.end.store(addresses.end, Relaxed);
        let handle: Box<Handle<A>> = Box::write(handle, Handle(self));
        Some(handle)
    }

    /// Whether a pool's block is allocated.
    pub fn has_pool(&self) -> bool {
        self.block.lock().is_some()
    }

    /// Runs `change` on the block, and frees the block if nothing needs it any more.
    fn with_block<T>(&self, change: impl FnOnce(&mut Block) -> T) -> Option<T> {
        let mut held = self.block.lock();
        let block = held.as_mut()?;
        let outcome = change(block);
        self.next_bytes.store(block.next_bytes(), Relaxed);
        if let Some(block) = held.take_if(|block| block.is_unused()) {
            self.end.store(0, Relaxed);
            // SAFETY: it came from this allocator, and nothing is in it.
            unsafe { block.free(&self.inner) };
        }
        Some(outcome)
    }

    /// Gives the place that was named for an allocation like this, if there is one. What `old` holds
    /// is moved there, and `old` is freed.
    ///
    /// # Safety
    ///
    /// `old` is a live allocation of this allocator, with its layout, and is no longer than `new`.
    unsafe fn place(&self, new: Layout, old: Option<(*mut u8, Layout)>) -> Option<NonNull<u8>> {
        if new.size() != self.next_bytes.load(Relaxed) {
            return None;
        }
        self.with_block(|block| {
            let own = old.filter(|&(old, _)| block.contains(old));
            let place = block.take_next(new, own)?;
            if let Some((old, layout)) = old {
                // SAFETY: both are ours while the lock is held, and they may overlap.
                unsafe { ptr::copy(old, place.as_ptr(), layout.size()) };
                if own.is_none() {
                    // SAFETY: what is not in the block came from the allocator inside.
                    unsafe { self.inner.dealloc(old, layout) };
                }
            }
            Some(place)
        })?
    }

    fn is_placed(&self, allocation: *mut u8) -> bool {
        // The copies are right for as long as anything is in the block. Otherwise they may be stale.
        (self.start.load(Relaxed)..self.end.load(Relaxed)).contains(&allocation.addr())
            && self.block.lock().as_ref().is_some_and(|block| block.contains(allocation))
    }
}

// SAFETY: an allocation comes from the allocator inside, or is pages that the block has given to
// nothing else. Each goes back to where it came from.
unsafe impl<A: GlobalAlloc + Sync> GlobalAlloc for Pooled<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the inner allocator's conditions.
        unsafe {
            self.place(layout, None).map_or_else(|| self.inner.alloc(layout), NonNull::as_ptr)
        }
    }

    unsafe fn dealloc(&self, allocation: *mut u8, layout: Layout) {
        if self.is_placed(allocation) {
            self.with_block(|block| block.give_back(allocation, layout));
        } else {
            // SAFETY: as above.
            unsafe { self.inner.dealloc(allocation, layout) }
        }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller promises a live allocation, and a size that suits its alignment.
        unsafe {
            let new_layout = Layout::from_size_align_unchecked(bytes, layout.align());
            if bytes >= layout.size()
                && let Some(place) = self.place(new_layout, Some((old, layout)))
            {
                return place.as_ptr();
            }
            if !self.is_placed(old) {
                return self.inner.realloc(old, layout, bytes);
            }
            let new = self.inner.alloc(new_layout);
            if !new.is_null() {
                ptr::copy_nonoverlapping(old, new, layout.size().min(bytes));
                self.dealloc(old, layout);
            }
            new
        }
    }
}

/// The session's hold on the block.
struct Handle<A: GlobalAlloc + Sync + 'static>(&'static Pooled<A>);

impl<A: GlobalAlloc + Sync> PoolBlock for Handle<A> {
    fn place_next(&mut self, offset: usize, bytes: usize) {
        self.0.with_block(|block| block.name_next(offset, bytes));
    }
}

impl<A: GlobalAlloc + Sync> Drop for Handle<A> {
    fn drop(&mut self) {
        self.0.with_block(|block| block.let_go());
    }
}
