//! What Rust needs from the engine: an allocator, and somewhere for a panic to go.

use core::cell::UnsafeCell;
use core::ffi::{c_char, c_void};
use core::sync::atomic::{AtomicBool, Ordering};

use crate::abi::{self, Growable, require};
use crate::status::{Error, PipitStatus, Result};

/// What every host shares. Pipit takes memory only from here, and from a host's own block.
#[repr(C)]
pub(crate) struct PipitRuntime {
    size: usize,
    /// The first argument of each callback, here and in every other group.
    pub(crate) user: *mut c_void,
    /// Gives `bytes`, never 0, at a multiple of `align`, which can be more than malloc's. Pipit tries
    /// large blocks and releases them at once to learn what is free, so null is an ordinary answer.
    /// This and `release` may be null if `thread_slot` is not, and every host has a block.
    pub(crate) allocate:
        Option<extern "C" fn(user: *mut c_void, bytes: usize, align: usize) -> *mut c_void>,
    /// Takes back a block, with the numbers that it was allocated with.
    pub(crate) release:
        Option<extern "C" fn(user: *mut c_void, block: *mut c_void, bytes: usize, align: usize)>,
    /// Hears that Pipit cannot go on, and must not return: `allocate` has refused what its earlier
    /// answers promised or, without `std`, Pipit has a bug. With `std` it may be null.
    pub(crate) fatal: Option<extern "C" fn(user: *mut c_void, message: *const c_char)>,
    /// Gives the address of a pointer that is the calling thread's own, and starts as null. Pipit
    /// keeps in it which host the thread is inside. It may be null, but without `std` a host can then
    /// have no block, and only one session at a time keeps its guests from fragmenting the heap.
    pub(crate) thread_slot: Option<extern "C" fn(user: *mut c_void) -> *mut *mut c_void>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitRuntime {}

struct Installed {
    runtime: UnsafeCell<Option<PipitRuntime>>,
    is_claimed: AtomicBool,
    is_ready: AtomicBool,
}

// SAFETY: `runtime` is written once, before `is_ready` is set, and read only after.
unsafe impl Sync for Installed {}

static INSTALLED: Installed = Installed {
    runtime: UnsafeCell::new(None),
    is_claimed: AtomicBool::new(false),
    is_ready: AtomicBool::new(false),
};

/// What `pipit_init` was given.
pub(crate) fn runtime() -> Option<&'static PipitRuntime> {
    let is_ready = INSTALLED.is_ready.load(Ordering::Acquire);
    // SAFETY: once it is ready, nothing writes it.
    is_ready.then(|| unsafe { &*INSTALLED.runtime.get() })?.as_ref()
}

fn install(runtime: PipitRuntime) -> Result<()> {
    if runtime.thread_slot.is_none() || runtime.allocate.is_some() {
        require!(runtime: allocate, release);
    }
    #[cfg(not(feature = "std"))]
    require!(runtime: fatal);
    if INSTALLED.is_claimed.swap(true, Ordering::Relaxed) {
        return Err(Error::State("`pipit_init` has been called already"));
    }
    // SAFETY: only the one caller who claimed it gets here, and nobody reads it yet.
    unsafe { *INSTALLED.runtime.get() = Some(runtime) };
    INSTALLED.is_ready.store(true, Ordering::Release);
    Ok(())
}

#[cfg(not(any(feature = "std", test)))]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    let message = abi::Text::<256>::of(info);
    runtime().and_then(|it| abi::call!(it, fatal(message.as_ptr())));
    loop {
        core::hint::spin_loop();
    }
}

/// Gives Pipit its allocator. Call it once in a process, before anything else.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_init(runtime: *const PipitRuntime) -> PipitStatus {
    // SAFETY: the header's terms.
    PipitStatus::of(&unsafe { abi::read(runtime, "runtime") }.and_then(install))
}
