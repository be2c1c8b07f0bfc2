//! A Cortex-M with an MPU.

use cortex_m_rt::{ExceptionFrame, entry, exception};

const RAM_BASE: u32 = 0x2000_0000;
/// Never execute, full access, normal memory, 512 MiB, enabled.
const RAM_ATTRIBUTES: u32 = 1 << 28 | 0b011 << 24 | 1 << 17 | 28 << 1 | 1;
/// The default map applies everywhere else, and the unit is on.
const MPU_ON: u32 = 1 << 2 | 1;

#[entry]
fn reset() -> ! {
    if let Some(cortex_m::Peripherals { MPU: mpu, .. }) = cortex_m::Peripherals::take() {
        // SAFETY: RAM stays readable and writable, and no code is in it.
        unsafe {
            mpu.rnr.write(0);
            mpu.rbar.write(RAM_BASE);
            mpu.rasr.write(RAM_ATTRIBUTES);
            mpu.ctrl.write(MPU_ON);
        }
        cortex_m::asm::dsb();
        cortex_m::asm::isb();
    }
    crate::main()
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    defmt::error!("hard fault at {=u32:#010x}", frame.pc());
    semihosting::process::exit(101)
}
