//! The handle, and the one door through which every call on it goes.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::ptr::{NonNull, null_mut};

use pipit_core::Session;
use pipit_core::platform::Platform;

use crate::abi::{self, require};
use crate::loader::TrialLoader;
use crate::lock::Lock;
use crate::memory::{self, Block, Counted, HostHeap, Source};
use crate::platform::Port;
use crate::runtime::{PipitRuntime, runtime};
use crate::scenario::Script;
use crate::status::{Error, PipitStatus, Result};

/// Holds the table of a memory sum, or several violations.
const ERROR_BYTES_MAX: usize = 1024;

/// Loads and plays one session at a time. Hosts share nothing but the runtime.
pub(crate) struct PipitHost {
    inside: Lock<Inside>,
    heap: HostHeap,
}

struct Inside {
    stage: Stage,
    /// The status of the latest call that failed. After a panic it stays as it is.
    failure: PipitStatus,
    error: [u8; ERROR_BYTES_MAX],
}

#[derive(Default)]
pub(crate) enum Stage {
    #[default]
    Idle,
    Loading(TrialLoader, Box<Port>, Box<Script>),
    Playing(Session, Box<Port>, Box<Script>),
    Checking(Box<crate::kit::Checking>),
}

impl Stage {
    pub(crate) fn require_idle(&self) -> Result<()> {
        match self {
            Self::Idle => Ok(()),
            _ => Err(Error::State("the host has a session; call `pipit_end` first")),
        }
    }

    pub(crate) fn end(&mut self) {
        match core::mem::take(self) {
            Self::Idle => {}
            Self::Loading(loader, mut port, _) => loader.cancel(&mut *port),
            Self::Playing(session, mut port, _) => session.end(&mut *port),
            Self::Checking(checking) => checking.stop(),
        }
    }
}

impl PipitHost {
    pub(crate) fn new(source: Source) -> Self {
        let inside =
            Inside { stage: Stage::Idle, failure: PipitStatus::Ok, error: [0; ERROR_BYTES_MAX] };
        Self { inside: Lock::new(inside), heap: HostHeap::new(Counted::new(source)) }
    }

    /// Runs `body` alone, and on the host's own heap. Gives `None` if another call is inside.
    fn with<T>(&self, body: impl FnOnce(&mut Inside) -> T) -> Option<T> {
        self.inside.with(|inside| memory::within(&self.heap, || body(inside)))
    }

    pub(crate) fn error_text(&self, status: u32) -> Option<*const c_char> {
        self.inside.with(|inside| {
            let is_known = inside.failure != PipitStatus::Ok && inside.failure as u32 == status;
            is_known.then_some(inside.error.as_ptr().cast())
        })?
    }
}

impl Inside {
    fn attempt(&mut self, body: impl FnOnce(&mut Stage) -> Result<()>) -> PipitStatus {
        if self.failure == PipitStatus::Panic {
            return PipitStatus::Panic;
        }
        let Err(error) = abi::catch(|| body(&mut self.stage)) else { return PipitStatus::Ok };
        self.failure = error.status();
        abi::write_text(&mut self.error, error);
        self.failure
    }
}

/// Runs the body of an exported function: alone, with its panics caught and its error kept.
pub(crate) fn enter(
    host: Option<&PipitHost>,
    body: impl FnOnce(&mut Stage) -> Result<()>,
) -> PipitStatus {
    let Some(host) = host else { return PipitStatus::InvalidArgument };
    host.with(|inside| inside.attempt(body)).unwrap_or(PipitStatus::Busy)
}

/// As [`enter`], for a function that needs a session.
pub(crate) fn play(
    host: Option<&PipitHost>,
    body: impl FnOnce(&mut Session, &mut dyn Platform) -> Result<()>,
) -> PipitStatus {
    enter(host, |stage| {
        let Stage::Playing(session, port, script) = stage else { return Err(Error::NO_SESSION) };
        let result = script.watch(&mut **port, |port| body(session, port));
        result.and(port.take_complaint())
    })
}

/// Puts a new host in the memory that it will use.
fn create(
    host: Option<&mut MaybeUninit<*mut PipitHost>>,
    source: impl FnOnce(&PipitRuntime) -> Result<Source>,
) -> PipitStatus {
    PipitStatus::of(&abi::catch(|| {
        let host = host.ok_or(Error::Null("host"))?.write(null_mut());
        let source = source(runtime().ok_or(Error::State("`pipit_init` has not been called"))?)?;
        // SAFETY: the layout is a host's, and its size is not zero.
        unsafe {
            let place = NonNull::new(source.allocator().alloc(Layout::new::<PipitHost>()));
            let place = place.ok_or(Error::NoRoomForHost)?.cast();
            place.write(PipitHost::new(source));
            *host = place.as_ptr();
        }
        Ok(())
    }))
}

/// Makes a host with no session, which takes its memory from `allocate`. On failure `*host` is null.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_create(
    host: Option<&mut MaybeUninit<*mut PipitHost>>,
) -> PipitStatus {
    create(host, |runtime| {
        require!(runtime: allocate);
        Ok(Source::Callbacks)
    })
}

/// Makes a host that lives in `block`, at any alignment, and takes no memory from anywhere else. The
/// block is the host's until pipit_destroy. Without `std` it needs the runtime's `thread_slot`.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_create_in(
    block: *mut c_void,
    bytes: usize,
    host: Option<&mut MaybeUninit<*mut PipitHost>>,
) -> PipitStatus {
    create(host, |_| {
        let start = NonNull::new(block).ok_or(Error::Null("block"))?;
        if !memory::has_slot() {
            return Err(Error::Null("runtime.thread_slot"));
        }
        if bytes > isize::MAX as usize {
            return Err(Error::OutOfRange("bytes", bytes as u64));
        }
        // SAFETY: the header's terms.
        unsafe { Block::new(start.cast(), bytes) }.map(Source::Block).ok_or(Error::NoRoomForHost)
    })
}

/// Does as pipit_end, and frees the host. Only PIPIT_STATUS_BUSY leaves it alive. Null is ignored.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_destroy(host: *mut PipitHost) -> PipitStatus {
    // SAFETY: the header's terms.
    let Some(alive) = (unsafe { host.as_ref() }) else { return PipitStatus::Ok };
    let status = crate::load::pipit_end(Some(alive));
    if status == PipitStatus::Busy {
        return status;
    }
    alive.with(|inside| {
        // What a panic left behind may panic again, and the status says so already.
        abi::catch(|| {
            inside.stage = Stage::Idle;
            Ok(())
        })
    });
    let source = alive.heap.inner().source;
    // SAFETY: it came from `create`, no call is inside it, and it owns nothing any more.
    unsafe { source.allocator().dealloc(host.cast(), Layout::new::<PipitHost>()) };
    status
}
