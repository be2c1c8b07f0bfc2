//! What the runtime's own work costs. One unit is about one WebAssembly instruction.

/// How many bytes one unit of fuel copies, fills or clears.
pub const BYTES_PER_FUEL: u32 = 4;

/// Entering core code: a call, a callback or a `realloc`.
pub(crate) const ENTRY: u64 = 150;
/// Stopping the guest for an import or a built-in, and resuming it.
pub(crate) const GATE: u64 = 120;
/// A built-in that is served without stopping the guest.
pub(crate) const INLINE_BUILTIN: u64 = 12;
/// Looking at one task or subtask in a search.
pub(crate) const SCAN: u64 = 2;
/// Writing one element of a list, or copying one value between components.
pub(crate) const VALUE: u64 = 24;
/// Converting one code unit of a string.
pub(crate) const CODE_UNIT: u64 = 8;

pub(crate) fn for_bytes(bytes: usize) -> u64 {
    bytes as u64 / u64::from(BYTES_PER_FUEL)
}
