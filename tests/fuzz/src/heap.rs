//! Runs work on a heap of a size that the input picks, so that a wrong forecast shows as an abort.

use std::alloc::System;
use std::hash::{DefaultHasher, Hash, Hasher};

use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// The heap is between 32 KiB and 16 MiB.
pub fn tight<T>(input: impl Hash, work: impl FnOnce() -> T) -> T {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    let hash = hasher.finish() as usize;
    let bytes = ((32 << 10) + hash % (32 << 10)) << ((hash >> 32) % 9);
    with_room(bytes, work)
}

/// Any allocation aborts, unless as much was freed before it.
pub fn shut<T>(work: impl FnOnce() -> T) -> T {
    with_room(0, work)
}

/// An allocation past this much more aborts.
pub fn with_room<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    HEAP.set_limit(HEAP.allocated() + bytes).unwrap();
    let outcome = work();
    HEAP.set_limit(usize::MAX).unwrap();
    outcome
}
