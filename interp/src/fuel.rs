//! What the runtime's own work costs. One unit is about one WebAssembly instruction.

use wasmi::OperatorCost;

use crate::fit;

/// A way to charge fuel, as a recording names it. With one variant it takes no room and no code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FuelModel {
    /// wasmi's own: a function, a `loop` or an arm of an `if` pays for all that is in it.
    #[cfg(feature = "fuel-model-1")]
    First,
    /// Code pays for the path that it takes.
    Current,
}

impl FuelModel {
    /// Whether it is the first. Without the feature it never is.
    #[inline]
    pub fn is_first(self) -> bool {
        self != Self::Current
    }

    /// Stopping the guest for an import or a built-in, and resuming it.
    pub(crate) fn gate(self) -> u64 {
        if self.is_first() { 420 } else { 560 }
    }

    pub(crate) fn stride(self) -> u64 {
        if self.is_first() { u64::MAX } else { STRIDE_FUEL }
    }

    pub(crate) fn engine_prices(self) -> OperatorCost {
        if self.is_first() { first_prices() } else { fit::engine_prices() }
    }
}

/// How many bytes one unit of fuel copies, fills or clears.
pub const BYTES_PER_FUEL: u32 = 4;

/// The most fuel that wasmi is given at once. What growth copies is billed only when it stops.
pub const STRIDE_FUEL: u64 = 1 << 15;

/// Entering core code: a call, a callback or a `realloc`.
pub(crate) const ENTRY: u64 = 300;
/// A built-in that is served without stopping the guest.
pub(crate) const INLINE_BUILTIN: u64 = 40;
/// Looking at one task or subtask in a search.
pub(crate) const SCAN: u64 = 2;
/// Writing one element of a list, or copying one value between components.
pub(crate) const VALUE: u64 = 24;
/// Converting one code unit of a string.
pub(crate) const CODE_UNIT: u64 = 8;

pub(crate) fn for_bytes(bytes: usize) -> u64 {
    bytes as u64 / u64::from(BYTES_PER_FUEL)
}

/// The most that writing one value costs with the moves that its `realloc` brings about. The largest
/// move can be more than a piece, and is no fault of the value's, so a quarter of a piece is left beside it.
pub fn for_value_with_moves(piece_fuel_max: u64, memory_bytes_max: u64) -> u64 {
    (memory_bytes_max / u64::from(BYTES_PER_FUEL) + piece_fuel_max / 4).max(piece_fuel_max)
}

/// The prices of the first model, which never change. wasmi has the rest at 1 or 0.
fn first_prices() -> OperatorCost {
    const BRANCH: u8 = 4;
    const CALL: u8 = 24;
    const BULK: u8 = 16;
    const GROW: u8 = 48;
    const DIVIDE: u8 = 4;
    const ROUND: u8 = 4;
    const ROOT: u8 = 28;

    let mut cost = OperatorCost::default();
    [cost.br, cost.br_if, cost.br_table] = [BRANCH; 3];
    [cost.call, cost.return_call] = [CALL; 2];
    [cost.call_indirect, cost.return_call_indirect] = [CALL + 4; 2];
    [cost.memory_copy, cost.memory_fill, cost.memory_init] = [BULK; 3];
    [cost.table_copy, cost.table_fill, cost.table_init] = [BULK; 3];
    [cost.memory_grow, cost.table_grow] = [GROW, GROW * 3];
    [cost.i32_div_s, cost.i32_div_u, cost.i32_rem_s, cost.i32_rem_u] = [DIVIDE; 4];
    [cost.i64_div_s, cost.i64_div_u, cost.i64_rem_s, cost.i64_rem_u] = [DIVIDE; 4];
    [cost.f32_div, cost.f64_div] = [DIVIDE; 2];
    [cost.f32_ceil, cost.f32_floor, cost.f32_trunc, cost.f32_nearest] = [ROUND; 4];
    [cost.f64_ceil, cost.f64_floor, cost.f64_trunc, cost.f64_nearest] = [ROUND; 4];
    [cost.f32_sqrt, cost.f64_sqrt] = [ROOT; 2];
    cost
}
