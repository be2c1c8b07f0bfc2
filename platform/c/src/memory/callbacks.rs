//! The engine's own allocator.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::null_mut;

use super::spill::Spill;
use crate::abi::call;
use crate::runtime::runtime;

/// Asks the engine for each allocation, and [spills](Spill) the small ones that it refuses.
pub(super) struct Callbacks;

/// Only asks the engine.
struct Direct;

static SPILL: Spill<Direct> = Spill::new(Direct);

// SAFETY: the header asks the same of the engine's allocator.
unsafe impl GlobalAlloc for Direct {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(runtime) = runtime() else { return null_mut() };
        match call!(runtime, allocate(layout.size(), layout.align())) {
            Some(block) => block.cast(),
            // SAFETY: the caller's promises are its conditions. Only a panic gets here.
            #[cfg(feature = "std")]
            None => unsafe { std::alloc::System.alloc(layout) },
            #[cfg(not(feature = "std"))]
            None => null_mut(),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match runtime().filter(|it| it.allocate.is_some()) {
            Some(it) => _ = call!(it, release(block.cast(), layout.size(), layout.align())),
            // SAFETY: as above.
            #[cfg(feature = "std")]
            None => unsafe { std::alloc::System.dealloc(block, layout) },
            #[cfg(not(feature = "std"))]
            None => {}
        }
    }
}

// SAFETY: each allocation goes back to where it came from.
unsafe impl GlobalAlloc for Callbacks {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are its conditions.
        let block = unsafe { Direct.alloc(layout) };
        if !block.is_null() {
            return block;
        }
        SPILL.allocate(layout).unwrap_or_else(|| {
            // Without `std` the refusal becomes a panic, which goes there too. With it, an abort.
            if cfg!(feature = "std") && SPILL.has_failed_a_trial(layout) {
                let message = c"`allocate` has refused a small block, and every larger one";
                runtime().and_then(|it| call!(it, fatal(message.as_ptr())));
            }
            null_mut()
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises a live allocation, with its layout.
        unsafe {
            if !SPILL.release(block, layout) {
                Direct.dealloc(block, layout);
            }
        }
    }
}
