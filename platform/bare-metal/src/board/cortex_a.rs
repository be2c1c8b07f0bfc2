//! One 64-bit ARM core at EL1.

use aarch64_rt::{
    ExceptionHandlers, InitialPagetable, entry, exception_handlers, initial_pagetable,
};
use critical_section::RawRestoreState;

const GIB: usize = 1 << 30;
const STACK_PAGES: usize = 32;

/// A valid, accessed, shareable block of the second kind in `MAIR`.
const NORMAL_BLOCK: usize = 1 << 10 | 0b11 << 8 | 1 << 2 | 1;
const NEVER_EXECUTE: usize = 0b11 << 53;
/// Device memory, then normal write-back memory.
const MAIR: u64 = 0xff04;

initial_pagetable!(
    {
        let mut blocks = [0; 512];
        blocks[1] = GIB | NORMAL_BLOCK;
        blocks[2] = (2 * GIB) | NORMAL_BLOCK | NEVER_EXECUTE;
        InitialPagetable(blocks)
    },
    MAIR
);

entry!(reset, STACK_PAGES);

fn reset(_: u64, _: u64, _: u64, _: u64) -> ! {
    crate::main()
}

/// Every exception panics.
struct Exceptions;

impl ExceptionHandlers for Exceptions {}

exception_handlers!(Exceptions);

struct OneCoreWithoutInterrupts;

critical_section::set_impl!(OneCoreWithoutInterrupts);

// SAFETY: no other core is started and no interrupt is unmasked, so nothing can intervene.
unsafe impl critical_section::Impl for OneCoreWithoutInterrupts {
    unsafe fn acquire() -> RawRestoreState {
        RawRestoreState::default()
    }

    unsafe fn release(_: RawRestoreState) {}
}
