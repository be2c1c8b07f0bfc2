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
    HEAP.set_limit(HEAP.allocated() + bytes).unwrap();
    let outcome = work();
    HEAP.set_limit(usize::MAX).unwrap();
    outcome
}
