//! How much memory is in use.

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
}
