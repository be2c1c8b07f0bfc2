//! What the runtime's own work costs. One unit is about one WebAssembly instruction.

use wasmi::OperatorCost;

/// How many bytes one unit of fuel copies, fills or clears.
pub const BYTES_PER_FUEL: u32 = 4;

/// Entering core code: a call, a callback or a `realloc`.
pub(crate) const ENTRY: u64 = 300;
/// Stopping the guest for an import or a built-in, and resuming it.
pub(crate) const GATE: u64 = 420;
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

/// wasmi charges one unit for any instruction. These take as long as many.
pub(crate) fn instruction_costs() -> OperatorCost {
    const BRANCH: u8 = 4;
    const CALL: u8 = 24;
    const BULK: u8 = 16;
    const GROW: u8 = 48;
    const DIVIDE: u8 = 4;
    // Without `std` these are done in software.
    const ROUND: u8 = 4;
    const ROOT: u8 = 28;

    let mut cost = OperatorCost::default();
    [cost.br, cost.br_if, cost.br_table] = [BRANCH; 3];
    [cost.call, cost.return_call] = [CALL; 2];
    [cost.call_indirect, cost.return_call_indirect] = [CALL + 4; 2];
    [cost.memory_copy, cost.memory_fill, cost.memory_init] = [BULK; 3];
    [cost.table_copy, cost.table_fill, cost.table_init] = [BULK; 3];
    // A table can grow by one element at a time, and each time the meter looks at every region.
    [cost.memory_grow, cost.table_grow] = [GROW, GROW * 3];
    [cost.i32_div_s, cost.i32_div_u, cost.i32_rem_s, cost.i32_rem_u] = [DIVIDE; 4];
    [cost.i64_div_s, cost.i64_div_u, cost.i64_rem_s, cost.i64_rem_u] = [DIVIDE; 4];
    [cost.f32_div, cost.f64_div] = [DIVIDE; 2];
    [cost.f32_ceil, cost.f32_floor, cost.f32_trunc, cost.f32_nearest] = [ROUND; 4];
    [cost.f64_ceil, cost.f64_floor, cost.f64_trunc, cost.f64_nearest] = [ROUND; 4];
    [cost.f32_sqrt, cost.f64_sqrt] = [ROOT; 2];
    cost
}
