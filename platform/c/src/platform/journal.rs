//! Where the engine keeps a recording.

use core::ffi::c_void;

use pipit_core::platform::Journal;

use crate::abi::{Growable, call};

/// Takes a recording of the session, which `pipit replay` plays again.
#[repr(C)]
pub(crate) struct PipitJournal {
    size: usize,
    user: *mut c_void,
    /// Appends some bytes. Once it has lost any, it must drop all that follow.
    pub(super) write: Option<extern "C" fn(user: *mut c_void, data: *const c_void, bytes: usize)>,
    /// May be null. What has been written by now is enough to replay a crash in the current call.
    flush: Option<extern "C" fn(user: *mut c_void)>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitJournal {}

impl Journal for PipitJournal {
    fn write(&mut self, bytes: &[u8]) {
        call!(self, write(bytes.as_ptr().cast(), bytes.len()));
    }

    fn flush(&mut self) {
        call!(self, flush());
    }
}
