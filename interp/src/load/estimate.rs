//! What a compiled component is likely to keep of a 64-bit heap, from numbers that every target shares.
//!
//! The [`forecast`](super::forecast) is the most that any file could take. This is a little more than
//! Rust's components do take.

use crate::plan::{Compiled, Plan};

/// Compiled code and data, for each 4 bytes of a fitted module. A sixth of those are `nop`s.
const PER_4_FITTED_BYTES: u64 = 5;
/// Each function, global, segment, import and export.
const PER_ITEM: u64 = 96;
/// The same in each instance.
const PER_INSTANCE_ITEM: u64 = 64;
/// The gate of each import or built-in.
const PER_INTRINSIC: u64 = 64;
/// An instance's store, tasks and subtasks.
const PER_INSTANCE: u64 = 14 << 10;
const PER_HANDLE: u64 = 24;
/// Its ends, its task and their handles.
const PER_STREAM: u64 = 512;
const PER_FRAME: u64 = 32;

pub(super) fn heap_bytes(plan: &Plan, compiled: &Compiled) -> u64 {
    let limits = &plan.limits;
    let fitted: u64 = compiled.modules.iter().map(|module| module.fitted_bytes as u64).sum();
    let items: u64 = compiled.modules.iter().map(|module| module.items as u64).sum();
    let code = fitted / 4 * PER_4_FITTED_BYTES
        + items * PER_ITEM
        + plan.intrinsics.len() as u64 * PER_INTRINSIC;
    let stack = u64::from(limits.stack_bytes) + u64::from(limits.call_depth_max) * PER_FRAME;
    let instance =
        (PER_INSTANCE + items * PER_INSTANCE_ITEM + u64::from(limits.handles_max) * PER_HANDLE)
            .saturating_add(u64::from(plan.streams_max) * PER_STREAM)
            .saturating_add(stack.saturating_mul(plan.stacks_per_instance().into()));
    code.saturating_add(instance.saturating_mul(limits.instances_max.into()))
}
