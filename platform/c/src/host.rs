//! The handle, and the one door through which every call on it goes.

use alloc::boxed::Box;
use core::ffi::c_char;
use core::mem::MaybeUninit;

use pipit_core::Session;
use pipit_core::platform::ensure_room;

use crate::abi;
use crate::loader::TrialLoader;
use crate::lock::Lock;
use crate::platform::Port;
use crate::runtime::ENGINE;
use crate::status::{Error, PipitStatus, Result};

/// Holds the table of a memory sum, or several violations.
const ERROR_BYTES_MAX: usize = 1024;

/// Loads and plays one session at a time. Hosts share nothing but the allocator.
pub(crate) struct PipitHost(Lock<Inside>);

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
    Loading(TrialLoader, Box<Port>),
    Playing(Session, Box<Port>),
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
            Self::Loading(loader, mut port) => loader.cancel(&mut port),
            Self::Playing(session, mut port) => session.end(&mut *port),
        }
    }
}

impl PipitHost {
    pub(crate) fn new() -> Self {
        let inside =
            Inside { stage: Stage::Idle, failure: PipitStatus::Ok, error: [0; ERROR_BYTES_MAX] };
        Self(Lock::new(inside))
    }

    pub(crate) fn error_text(&self, status: u32) -> Option<*const c_char> {
        self.0.with(|inside| {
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
    host.0.with(|inside| inside.attempt(body)).unwrap_or(PipitStatus::Busy)
}

/// As [`enter`], for a function that needs a session.
pub(crate) fn play(
    host: Option<&PipitHost>,
    body: impl FnOnce(&mut Session, &mut Port) -> Result<()>,
) -> PipitStatus {
    enter(host, |stage| {
        let Stage::Playing(session, port) = stage else {
            return Err(Error::State("the host has no session; finish loading one first"));
        };
        let result = body(session, port);
        result.and(port.take_complaint())
    })
}

/// Makes a host with no session. On failure `*host` is null.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_create(
    host: Option<&mut MaybeUninit<*mut PipitHost>>,
) -> PipitStatus {
    PipitStatus::of(&abi::catch(|| {
        let host = host.ok_or(Error::Null("host"))?.write(core::ptr::null_mut());
        ENGINE.runtime().ok_or(Error::State("`pipit_init` has not been called"))?;
        ensure_room(size_of::<PipitHost>())?;
        *host = Box::into_raw(Box::new(PipitHost::new()));
        Ok(())
    }))
}

/// Does as pipit_end, and frees the host. Only PIPIT_STATUS_BUSY leaves it alive. Null is ignored.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_destroy(host: *mut PipitHost) -> PipitStatus {
    if host.is_null() {
        return PipitStatus::Ok;
    }
    // SAFETY: the header's terms.
    let status = crate::load::pipit_end(unsafe { host.as_ref() });
    if status != PipitStatus::Busy {
        // SAFETY: it came from `pipit_create`, and no call is inside it.
        let host = unsafe { Box::from_raw(host) };
        // What a panic left behind may panic again, and the status says so already.
        let _ = abi::catch(|| {
            drop(host);
            Ok(())
        });
    }
    status
}
