//! What a compiled component is likely to keep of a 64-bit heap, from numbers that every target shares.
//!
//! The [`forecast`](super::forecast) is the most that any file could take. This is a little more than
//! Rust's components do take.

use crate::plan::{Compiled, Plan};

/// Compiled code and data, for each 4 bytes of a fitted module.
const PER_4_FITTED_BYTES: u64 = 6;
/// Each function, global, segment, import and export: once in the engine, and again in each instance.
const PER_ITEM: u64 = 72;
/// The types, gate and names of each import or built-in.
const PER_INTRINSIC: u64 = 640;
/// An instance's store, tasks and subtasks.
const PER_INSTANCE: u64 = 16 << 10;
const PER_HANDLE: u64 = 24;
const PER_FRAME: u64 = 32;

pub(super) fn heap_bytes(plan: &Plan, compiled: &Compiled) -> u64 {
    let limits = &plan.limits;
    let fitted: u64 = compiled.modules.iter().map(|module| module.fitted_bytes as u64).sum();
    let items: u64 = compiled.modules.iter().map(|module| module.items as u64 * PER_ITEM).sum();
    let code =
        fitted / 4 * PER_4_FITTED_BYTES + items + plan.intrinsics.len() as u64 * PER_INTRINSIC;
    let stack = u64::from(limits.stack_bytes) + u64::from(limits.call_depth_max) * PER_FRAME;
    let instance = (PER_INSTANCE + items + u64::from(limits.handles_max) * PER_HANDLE)
        .saturating_add(stack.saturating_mul(plan.stacks_per_instance().into()));
    code.saturating_add(instance.saturating_mul(limits.instances_max.into()))
}
