//! Getting from reset to `main`, with a heap that cannot be executed.

#[cfg(target_arch = "aarch64")]
mod cortex_a;
#[cfg(target_arch = "arm")]
mod cortex_m;
