//! Each processor's floating-point modes and exception flags, as one word.

pub(crate) type State = usize;

/// Sets the state, and gives the one that was there.
pub(super) fn replace(state: State) -> State {
    let old = read();
    // A write can stall the processor.
    if old != state {
        // SAFETY: every state is the default or was read here, and no arithmetic of Rust's runs in
        // any but the default.
        unsafe { write(state) };
    }
    old
}

cfg_select! {
    all(target_arch = "x86_64", target_feature = "sse") => {
        use core::arch::asm;

        /// MXCSR, with every exception masked. Rust does not use the x87.
        pub(super) const DEFAULT: State = 0x1f80;

        pub(super) fn read() -> State {
            let mut mxcsr = 0_u32;
            // SAFETY: it writes those four bytes.
            unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mxcsr, options(nostack)) };
            mxcsr as State
        }

        unsafe fn write(state: State) {
            // SAFETY: the caller's terms.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &(state as u32), options(nostack)) };
        }
    }
    all(target_arch = "aarch64", target_feature = "neon", target_pointer_width = "64") => {
        use core::arch::asm;

        /// FPCR, with FPSR in the upper half.
        pub(super) const DEFAULT: State = 0;

        pub(super) fn read() -> State {
            let (modes, flags): (State, State);
            // SAFETY: it only reads them.
            unsafe {
                asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) modes, out(reg) flags, options(nostack));
            }
            modes | flags << 32
        }

        unsafe fn write(state: State) {
            let (modes, flags) = (state & 0xffff_ffff, state >> 32);
            // SAFETY: the caller's terms.
            unsafe {
                asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) modes, in(reg) flags, options(nostack));
            }
        }
    }
    // With flush-to-zero off, the 3DS's VFP11 traps on a subnormal for the system to finish.
    all(target_arch = "arm", target_abi = "eabihf", not(target_os = "horizon")) => {
        use core::arch::asm;

        /// FPSCR.
        pub(super) const DEFAULT: State = 0;

        pub(super) fn read() -> State {
            let fpscr;
            // SAFETY: it only reads it.
            unsafe { asm!("vmrs {}, fpscr", out(reg) fpscr, options(nostack)) };
            fpscr
        }

        unsafe fn write(state: State) {
            // SAFETY: the caller's terms.
            unsafe { asm!("vmsr fpscr, {}", in(reg) state, options(nostack)) };
        }
    }
    // The state stays the engine's, and a load warns if that is wrong.
    _ => {
        pub(super) const DEFAULT: State = 0;

        pub(super) fn read() -> State {
            DEFAULT
        }

        unsafe fn write(_: State) {}
    }
}
