//! Tells a guest whose stack ran out from one that used a bad address.

use wasmi::{Store, TrapCode};

use super::State;
use crate::Trap;
use crate::abi::OUT_OF_BOUNDS;
use crate::fit::STACK_POINTER;
use crate::plan::Plan;

/// A function that calls no other may use this much under the stack pointer without moving it.
const RED_ZONE_BYTES: i64 = 128;

/// Nothing checks a guest's stack. It runs out when a frame is under the start of the memory, and
/// the first access there is out of bounds.
pub(super) fn explain(trap: Trap, plan: &Plan, store: &Store<State>) -> Trap {
    if trap != Trap::of_code(TrapCode::MemoryOutOfBounds) && trap != OUT_OF_BOUNDS {
        return trap;
    }
    let exhausted =
        plan.instantiated().zip(&store.data().modules).find_map(|(module, instance)| {
            let stack = plan.compiled.as_ref()?.modules[module.0 as usize].stack?;
            let pointer = instance.get_global(store, STACK_POINTER)?.get(store).i32()?;
            // As a signed number it is also under the floor when it has wrapped past 0.
            (i64::from(pointer) < i64::from(stack.floor()) + RED_ZONE_BYTES).then_some(stack)
        });
    exhausted.map_or(trap, Trap::OutOfStack)
}
