//! Saving a session, and writing out its flight recorder. A load resumes one.

#![cfg_attr(not(feature = "save"), allow(unused, reason = "every build has the same header"))]

use core::ffi::c_char;

use crate::abi::{Growable, Out, Text};
use crate::host::{PipitHost, Stage, enter, play};
use crate::platform::PipitJournal;
use crate::players::PipitPlayer;
use crate::status::{Error, PipitStatus};

/// A call of a hook that no save can hold: fuel has paused it, or it sleeps.
#[repr(C)]
pub(crate) struct PipitOpenCall {
    size: usize,
    /// The player whose client half it is in, or 0 for a server half.
    player: PipitPlayer,
    mod_id: [c_char; 131],
}

// SAFETY: it starts with its size.
unsafe impl Growable for PipitOpenCall {}

/// Writes the whole session to `to`, in pieces, for `options.resume`. It allocates nothing, and changes
/// nothing. A session without `is_savable`, a joiner, and one with a mod that changes its tables give
/// PIPIT_STATUS_REFUSED, and write nothing.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_save(
    host: Option<&PipitHost>,
    to: *const PipitJournal,
) -> PipitStatus {
    play(host, |session, platform| {
        // SAFETY: the header's terms.
        let mut to = unsafe { PipitJournal::read(to) }?;
        cfg_select! {
            feature = "save" => Ok(to.fill(|out| session.save(platform, out))?),
            _ => Err(Error::Lacks("save")),
        }
    })
}

/// Gives one of the calls that are open now, or PIPIT_STATUS_NOT_FOUND past the last. With none, a save
/// goes on exactly as this session does. A half that is saved with one restarts on resuming.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_open_call(
    host: Option<&PipitHost>,
    index: u32,
    call: *mut PipitOpenCall,
) -> PipitStatus {
    play(host, |session, _| {
        // SAFETY: the header's terms.
        let out = unsafe { Out::new(call, "call") }?;
        cfg_select! {
            feature = "save" => {
                let found = session.open_calls().nth(index as usize);
                let found = found.ok_or(Error::NotFound("`index` is past the last open call"))?;
                let (player, mod_id) = (found.player.map_or(0, |it| it.0), Text::of(found.mod_id));
                out.fill(PipitOpenCall { size: size_of::<PipitOpenCall>(), player, mod_id: mod_id.into_chars() });
                Ok(())
            }
            _ => Err(Error::Lacks("save")),
        }
    })
}

/// Writes what the platform's `flight_buffer` holds to `to`, as a recording for `pipit replay`. If it
/// holds no stretch that replays, this gives PIPIT_STATUS_NOT_FOUND and writes nothing.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_write_flight(
    host: Option<&PipitHost>,
    to: *const PipitJournal,
) -> PipitStatus {
    enter(host, |stage| {
        let Stage::Playing(_, port, _) = stage else { return Err(Error::NO_SESSION) };
        // SAFETY: the header's terms.
        port.recorder.write_out(&mut unsafe { PipitJournal::read(to) }?)
    })
}
