//! Where the engine keeps a recording or a save, and how it adds its own part to a save.

use core::ffi::c_void;

use pipit_core::platform::Journal;

use crate::abi::{self, Growable, Lent, call, require};
use crate::bytes::PipitBytes;
use crate::status::{Error, PipitStatus, Result};

/// Takes a recording of the session, which `pipit replay` plays again, or a save.
#[repr(C)]
pub(crate) struct PipitJournal {
    size: usize,
    user: *mut c_void,
    /// Appends some bytes. Once it has lost any, it must drop all that follow.
    write: Option<extern "C" fn(user: *mut c_void, data: *const c_void, bytes: usize)>,
    /// May be null. What has been written by now is enough to replay a crash in the current call.
    flush: Option<extern "C" fn(user: *mut c_void)>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitJournal {}

/// Takes the engine's part of a save, through pipit_sink_write.
pub(crate) struct PipitSink<'a>(Lent<Out<'a>>);

type Out<'a> = &'a mut dyn FnMut(&[u8]);

/// What a session is recorded to.
pub(crate) enum Recorder {
    None,
    Journal(PipitJournal),
    /// Its buffer lasts as long as the header asks, which is as long as this does.
    #[cfg(feature = "save")]
    Flight(pipit_core::platform::FlightRecorder<&'static mut [u8]>),
}

impl PipitJournal {
    /// # Safety
    ///
    /// `journal` is null, or as the header describes it.
    pub(crate) unsafe fn read(journal: *const Self) -> Result<Self> {
        // SAFETY: the caller's terms.
        let journal = unsafe { abi::read(journal, "journal") }?;
        require!(journal: write);
        Ok(journal)
    }

    /// Takes all that `write` gives.
    #[cfg(feature = "save")]
    pub(crate) fn fill<T>(&mut self, write: impl FnOnce(Out<'_>) -> T) -> T {
        let outcome = write(&mut |bytes| self.write(bytes));
        self.flush();
        outcome
    }
}

impl Journal for PipitJournal {
    fn write(&mut self, bytes: &[u8]) {
        call!(self, write(bytes.as_ptr().cast(), bytes.len()));
    }

    fn flush(&mut self) {
        call!(self, flush());
    }
}

impl Recorder {
    /// # Safety
    ///
    /// They are a platform's, as the header describes them.
    pub(super) unsafe fn new(
        journal: *const PipitJournal,
        buffer: *mut c_void,
        bytes: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's terms.
        unsafe {
            let is_flight = !PipitBytes { data: buffer, bytes }.read("flight_buffer")?.is_empty();
            match (journal.is_null(), is_flight) {
                (true, false) => Ok(Self::None),
                (false, false) => PipitJournal::read(journal).map(Self::Journal),
                (false, true) => {
                    Err(Error::Conflict("`flight_buffer` stands in for `journal`; leave that null"))
                }
                #[cfg(feature = "save")]
                (true, true) => {
                    let buffer = core::slice::from_raw_parts_mut(buffer.cast(), bytes);
                    Ok(Self::Flight(pipit_core::platform::FlightRecorder::new(buffer)))
                }
                #[cfg(not(feature = "save"))]
                (true, true) => Err(Error::Lacks("save")),
            }
        }
    }

    pub(super) fn as_journal(&mut self) -> Option<&mut dyn Journal> {
        match self {
            Self::None => None,
            Self::Journal(journal) => Some(journal),
            #[cfg(feature = "save")]
            Self::Flight(recorder) => Some(recorder),
        }
    }

    pub(crate) fn write_out(&self, _to: &mut PipitJournal) -> Result<()> {
        match self {
            #[cfg(feature = "save")]
            Self::Flight(recorder) => (_to.fill(|out| recorder.write_out(out)).then_some(()))
                .ok_or(Error::NotFound("the flight recorder holds no save to start from")),
            _ => Err(Error::State("the platform has no `flight_buffer`")),
        }
    }
}

impl PipitSink<'_> {
    pub(super) fn lend<T>(out: Out<'_>, callback: impl FnOnce(&PipitSink<'_>) -> T) {
        let sink = PipitSink(Lent::new(out));
        callback(&sink);
        sink.0.finish();
    }
}

/// Appends to the engine's part of a save, from inside a `save` callback.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_sink_write(
    sink: Option<&PipitSink<'_>>,
    bytes: PipitBytes,
) -> PipitStatus {
    let Some(PipitSink(sink)) = sink else { return PipitStatus::InvalidArgument };
    // SAFETY: the header's terms.
    sink.enter(|out| unsafe { bytes.read("bytes") }.map(out))
}
