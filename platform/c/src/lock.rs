//! Keeps a second caller out, from another thread or from a callback, and never waits.

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, Ordering};

pub(crate) struct Lock<T> {
    is_busy: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { is_busy: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    /// Gives `None` if another call is inside.
    pub(crate) fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        if self.is_busy.swap(true, Ordering::Acquire) {
            return None;
        }
        // SAFETY: the flag keeps everyone else out.
        let result = body(unsafe { &mut *self.value.get() });
        self.is_busy.store(false, Ordering::Release);
        Some(result)
    }

    pub(crate) fn into_inner(self) -> T {
        self.value.into_inner()
    }
}
