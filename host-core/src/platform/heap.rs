//! How much memory is in use, and where guests' memories go.

use alloc::boxed::Box;

use pipit_interp::PoolBlock;

/// A view of the global allocator, from which a [`Loader`](crate::Loader) sums a session's memory.
///
/// Only differences across one call into the loader are used, so nothing else should allocate from
/// the same heap during one.
///
/// ```
/// use core::sync::atomic::{AtomicUsize, Ordering};
///
/// /// The port's allocator adds to this, and takes away from it.
/// static USED_BYTES: AtomicUsize = AtomicUsize::new(0);
///
/// struct Meter;
///
/// impl pipit_core::platform::Heap for Meter {
///     fn used_bytes(&self) -> u64 {
///         USED_BYTES.load(Ordering::Relaxed) as u64
///     }
/// }
/// ```
pub trait Heap {
    /// The bytes that are allocated now.
    fn used_bytes(&self) -> u64;

    /// The most that has been allocated at once, since any moment before the load began. With it, a
    /// sum that is measured on a roomy heap also covers what loading takes for a moment.
    fn peak_bytes(&self) -> u64 {
        0
    }

    /// Sets one block aside for the guests of a session that is loading. `pipit-heap` makes any
    /// allocator able to. [`used_bytes`](Self::used_bytes) then counts the block, and not what is in it.
    ///
    /// Without a block the session plays the same, but guests that grow fragment the heap, and a
    /// heap of the session's sum may not be enough.
    fn hold_pool(&self, bytes: usize) -> Option<Box<dyn PoolBlock>> {
        let _ = bytes;
        None
    }
}
