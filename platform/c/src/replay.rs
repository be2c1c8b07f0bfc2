//! Playing a recording again.

use core::mem::MaybeUninit;

use pipit_core::Recording;
use pipit_core::platform::ensure_room;

use crate::abi;
use crate::bytes::PipitBytes;
use crate::host::{PipitHost, enter};
use crate::memory::CurrentHeap;
use crate::platform::{Logger, PipitLog};
use crate::status::PipitStatus;

/// Plays what a PipitJournal was given, on a host with no session, and gives its events to `log`. The
/// first that differs from the recorded one gives PIPIT_STATUS_REFUSED. `log` and `transcript` may be null.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_replay(
    host: Option<&PipitHost>,
    recording: PipitBytes,
    log: *const PipitLog,
    transcript: Option<&mut MaybeUninit<u64>>,
) -> PipitStatus {
    enter(host, |stage| {
        stage.require_idle()?;
        // SAFETY: the header's terms.
        let (bytes, log) =
            unsafe { (recording.read("recording")?, abi::read_or_zero(log, "log")?) };
        let recording = Recording::open(bytes)?;
        ensure_room(recording.index_bytes_max())?;
        let replayed = recording.replay(None, &mut Logger::new(log)?, Some(&CurrentHeap))?;
        transcript.map(|it| it.write(replayed.session.transcript()));
        Ok(())
    })
}
