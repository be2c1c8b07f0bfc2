//! What Rust needs from the engine: an allocator, and somewhere for a panic to go.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::UnsafeCell;
use core::ffi::{c_char, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use pipit_core::platform::Heap;

use crate::abi::{self, Growable, call, require};
use crate::status::{Error, PipitStatus, Result};

/// The engine's memory, which every host shares. Pipit takes none from anywhere else.
#[repr(C)]
pub(crate) struct PipitRuntime {
    size: usize,
    /// The first argument of each callback, here and in every other group.
    user: *mut c_void,
    /// Gives `bytes`, never 0, at a multiple of `align`, which can be more than malloc's. Pipit tries
    /// large blocks and releases them at once to learn what is free, so null is an ordinary answer.
    allocate: Option<extern "C" fn(user: *mut c_void, bytes: usize, align: usize) -> *mut c_void>,
    /// Takes back a block, with the numbers that it was allocated with.
    release:
        Option<extern "C" fn(user: *mut c_void, block: *mut c_void, bytes: usize, align: usize)>,
    /// Hears of a bug in Pipit, and must not return. Only a library built without `std` calls it, and
    /// for any other it may be null.
    fatal: Option<extern "C" fn(user: *mut c_void, message: *const c_char)>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitRuntime {}

pub(crate) struct Engine {
    runtime: UnsafeCell<Option<PipitRuntime>>,
    is_claimed: AtomicBool,
    is_ready: AtomicBool,
    used_bytes: AtomicUsize,
}

// SAFETY: `runtime` is written once, before `is_ready` is set, and read only after.
unsafe impl Sync for Engine {}

// The test harness allocates before anything could call `pipit_init`.
#[cfg_attr(not(test), global_allocator)]
pub(crate) static ENGINE: Engine = Engine {
    runtime: UnsafeCell::new(None),
    is_claimed: AtomicBool::new(false),
    is_ready: AtomicBool::new(false),
    used_bytes: AtomicUsize::new(0),
};

impl Engine {
    pub(crate) fn runtime(&self) -> Option<&PipitRuntime> {
        // SAFETY: once it is ready, nothing writes it.
        self.is_ready.load(Ordering::Acquire).then(|| unsafe { &*self.runtime.get() })?.as_ref()
    }

    fn install(&self, runtime: PipitRuntime) -> Result<()> {
        require!(runtime: allocate, release);
        #[cfg(not(feature = "std"))]
        require!(runtime: fatal);
        if self.is_claimed.swap(true, Ordering::Relaxed) {
            return Err(Error::State("`pipit_init` has been called already"));
        }
        // SAFETY: only the one caller who claimed it gets here, and nobody reads it yet.
        unsafe { *self.runtime.get() = Some(runtime) };
        self.is_ready.store(true, Ordering::Release);
        Ok(())
    }
}

// SAFETY: the header asks the same of the engine's allocator.
unsafe impl GlobalAlloc for Engine {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block =
            self.runtime().and_then(|it| call!(it, allocate(layout.size(), layout.align())));
        let block = block.unwrap_or(null_mut());
        if !block.is_null() {
            self.used_bytes.fetch_add(layout.size(), Ordering::Relaxed);
        }
        block.cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.used_bytes.fetch_sub(layout.size(), Ordering::Relaxed);
        self.runtime()
            .and_then(|it| call!(it, release(block.cast(), layout.size(), layout.align())));
    }
}

impl Heap for Engine {
    fn used_bytes(&self) -> u64 {
        self.used_bytes.load(Ordering::Relaxed) as u64
    }
}

#[cfg(not(any(feature = "std", test)))]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    let message = abi::Text::<256>::of(info);
    ENGINE.runtime().and_then(|it| call!(it, fatal(message.as_ptr())));
    loop {
        core::hint::spin_loop();
    }
}

/// Gives Pipit its allocator. Call it once in a process, before anything else.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_init(runtime: *const PipitRuntime) -> PipitStatus {
    // SAFETY: the header's terms.
    PipitStatus::of(&unsafe { abi::read(runtime, "runtime") }.and_then(|it| ENGINE.install(it)))
}
