//! Finds a module's stack, and decides how much of it to leave out.
//!
//! Rust puts the stack first in memory, from 0 up to 1 MiB, and a guest seldom touches more than the
//! top few kilobytes. What lies under the *floor* is left out, and the [`shift`](super::shift)
//! moves every address down by as much.

use wasm_encoder::SectionId;
use wasmparser::{ExternalKind, Global, MemoryType, ValType};

use super::calls::Calls;
use super::operators::Operators;
use super::{PAGE_BYTES, Sections, StackFit, data, imports};
use crate::LoadError;
use crate::plan::Plan;

/// Frames are aligned to this.
const FLOOR_ALIGNMENT: u32 = 16;

/// The stack's size, if global 0 is a stack pointer that begins under all data in the only memory.
pub(super) fn find(module: &Sections<'_>, calls: &Calls) -> Result<Option<u32>, LoadError> {
    let global = module.read::<Global<'_>>(SectionId::Global)?.into_iter().next();
    let memory = module.read::<MemoryType>(SectionId::Memory)?.into_iter().next();
    let (Some(Ok(global)), Some(Ok(memory))) = (global, memory) else { return Ok(None) };
    let Some(top) = Operators::of_constant(&global.init_expr).only_i32() else { return Ok(None) };
    let is_stack = global.ty.mutable
        && global.ty.content_type == ValType::I32
        && imports::count(module, ExternalKind::Global)? == 0
        && imports::count(module, ExternalKind::Memory)? == 0
        && module.count(SectionId::Memory)? == 1
        && u64::from(top) <= memory.initial * u64::from(PAGE_BYTES)
        && data::lowest_address(module)?.is_some_and(|lowest| lowest >= top)
        && calls.has_frames();
    Ok(is_stack.then_some(top))
}

/// How many bytes to leave out of a stack of `whole`. Less than a page is not worth slower code.
pub(super) fn floor(
    whole: u32,
    calls: &Calls,
    fit: StackFit,
    plan: &Plan,
) -> Result<u32, LoadError> {
    let kept = match fit {
        StackFit::Whole => whole,
        StackFit::Cut { bytes } => bytes,
        StackFit::Reachable { margin_bytes } => {
            calls.deepest(plan.limits.call_depth_max, whole)?.map_or(whole, |deepest| {
                deepest.saturating_mul(plan.stacks_per_instance()).saturating_add(margin_bytes)
            })
        }
    };
    let floor = whole.saturating_sub(kept) & !(FLOOR_ALIGNMENT - 1);
    Ok(if floor < PAGE_BYTES { 0 } else { floor })
}
