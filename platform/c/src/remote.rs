//! Hosting and joining. Without the feature `net`, each of these gives PIPIT_STATUS_UNSUPPORTED.

use core::ffi::c_char;

use crate::abi::{self, Growable, Out};
use crate::host::{PipitHost, play};
use crate::math::PipitVec3;
use crate::players::PipitPlayer;
use crate::status::PipitStatus;

/// What a session is to other machines.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PipitRole {
    Alone = 0,
    /// It runs the server halves, and lets other machines join.
    Host,
    /// It takes its mods, map and seed from its host, and has one player.
    Joiner,
}

/// How a joiner stands with its host.
#[repr(C)]
pub(crate) struct PipitConnection {
    size: usize,
    /// Its own, or 0 until the host has seated them.
    player: PipitPlayer,
    /// The way that their body has yet to go, for a camera that should not wait for the host.
    walk_lead: PipitVec3,
    /// It has parted from its host, and within a second its session is over.
    has_parted: bool,
    /// Somebody chose that, and nothing went wrong.
    is_orderly: bool,
    /// Why it has parted, or empty.
    parting: [c_char; 128],
}

// SAFETY: it starts with its size.
unsafe impl Growable for PipitConnection {}

/// On a joiner, asks the host to seat its player, and loads their client halves, which allocates.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_enter(
    host: Option<&PipitHost>,
    name: *const c_char,
) -> PipitStatus {
    play(host, |_session, _port| {
        // SAFETY: the header's terms.
        let _name = unsafe { abi::str(name, "name") }?;
        cfg_select! {
            feature = "net" => Ok(_session.enter(_port, _name)?),
            _ => Err(crate::status::Error::Lacks("net")),
        }
    })
}

/// On a joiner, says what has come of pipit_enter, and of the connection since.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_connection(
    host: Option<&PipitHost>,
    connection: *mut PipitConnection,
) -> PipitStatus {
    play(host, |_session, _| {
        // SAFETY: the header's terms.
        let _out = unsafe { Out::new(connection, "connection") }?;
        cfg_select! {
            feature = "net" => {
                let parting = _session.parting();
                _out.fill(PipitConnection {
                    size: size_of::<PipitConnection>(),
                    player: _session.own_player().map_or(0, |player| player.0),
                    walk_lead: _session.walk_lead().into(),
                    has_parted: parting.is_some(),
                    is_orderly: parting.is_some_and(|it| it.is_orderly()),
                    parting: parting.map_or([0; _], |it| abi::Text::of(it).into_chars()),
                });
                Ok(())
            }
            _ => Err(crate::status::Error::Lacks("net")),
        }
    })
}
