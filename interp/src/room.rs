//! Asks the allocator before work that cannot survive a refusal.
//!
//! `alloc` aborts when an allocation fails, and so do the validator and the compiler. On a fixed heap
//! a trial allocation of the most that the work could take turns that abort into an error.

use alloc::{boxed::Box, vec::Vec};

/// Every trial asks for this much more, which covers the small allocations up to the next one.
pub(crate) const SLACK_BYTES: usize = 8 << 10;

/// The heap is too small, or too fragmented.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the heap has no room for {bytes} more bytes")]
#[non_exhaustive]
pub struct NoRoom {
    /// What was asked for, in one block.
    pub bytes: usize,
}

/// Checks that the global allocator could give `bytes`, and a few kilobytes more, right now.
pub fn ensure_room(bytes: usize) -> Result<(), NoRoom> {
    let (bytes, mut trial) = (bytes.saturating_add(SLACK_BYTES), Vec::<u8>::new());
    trial.try_reserve_exact(bytes).map_err(|_| NoRoom { bytes })?;
    // The optimiser would otherwise remove an allocation that nothing uses.
    core::hint::black_box(&mut trial);
    Ok(())
}

/// An empty vector with room for `count` items, or an error where `Vec::with_capacity` would abort.
pub fn reserved<T>(count: usize) -> Result<Vec<T>, NoRoom> {
    ensure_room(count.saturating_mul(size_of::<T>())).map(|()| Vec::with_capacity(count))
}

/// `vec![value; count]`, or an error where that would abort.
pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>, NoRoom> {
    ensure_room(count.saturating_mul(size_of::<T>())).map(|()| alloc::vec![value; count])
}

/// `Vec::reserve`, or an error where that would abort.
#[inline]
pub(crate) fn reserve_within_room<T>(list: &mut Vec<T>, more: usize) -> Result<(), NoRoom> {
    if list.capacity() - list.len() < more {
        let count = list.len().saturating_add(more).max(list.capacity().saturating_mul(2));
        ensure_room(count.saturating_mul(size_of::<T>()))?;
        list.reserve(more);
    }
    Ok(())
}

/// `Vec::push`, or an error where that would abort.
#[inline]
pub(crate) fn push_within_room<T>(list: &mut Vec<T>, item: T) -> Result<(), NoRoom> {
    reserve_within_room(list, 1).map(|()| list.push(item))
}

/// `Box::default()`, or an error where that would abort.
pub fn boxed<T: Default>() -> Result<Box<T>, NoRoom> {
    ensure_room(size_of::<T>()).map(|()| Box::default())
}
