//! The whole boundary between a mod and the host: one module for each interface.
//!
//! An import is a plain function from the host, the caller and a tuple of arguments. Its Rust types
//! are its WIT type, which the linker compares with the guest's.

pub(crate) mod api;
mod audio;
mod entity;
mod event;
mod log;
mod map_api;
mod player;
mod request;
mod resolve;
mod session;
mod signal;
mod signal_to;
mod spatial;
mod spawn;
mod types;
mod ui;
mod wasi;

use alloc::vec::Vec;

use pipit_interp::{Instance, Linked, Lower, Signature, Text, Typed};

pub(crate) use api::find_export;

use crate::catalog::{ModId, Uses};
use crate::refusal::{Denied, Fault, Refusal, refusal};
use crate::session::{HalfId, Host};
use crate::{Limits, Side, cost};

/// Room in a half's handle table that entity handles never take: for what a hook is lent, and for
/// the subtasks of its open requests.
pub(crate) const HANDLES_KEPT_FREE: u32 = 2 * Limits::OPEN_REQUESTS_MAX as u32 + 16;

pub(crate) type Handler = fn(&mut Host<'_>, Caller, &mut Instance) -> Result<(), Fault>;
type Interface = pipit_interp::Interface<Handler>;

/// The import set is a realm's whole permission. There is no check behind it.
pub(crate) fn offered_to(side: Side) -> Vec<&'static Interface> {
    const BOTH: &[&Interface] = &[
        &log::LOG,
        &resolve::RESOLVE,
        &event::EVENT,
        &session::SESSION,
        &audio::AUDIO,
        &signal::SIGNAL,
    ];
    const SERVER: &[&Interface] = &[
        &player::PLAYER,
        &entity::ENTITY,
        &spawn::SPAWN,
        &map_api::MAP_API,
        &signal_to::SIGNAL_TO,
        &spatial::SPATIAL,
    ];
    const CLIENT: &[&Interface] = &[&ui::UI, &request::REQUEST];
    [BOTH, if side == Side::Server { SERVER } else { CLIENT }, wasi::SANDBOX].concat()
}

pub(crate) fn subscribes(linked: &Linked<Handler>) -> bool {
    linked.imports(signal::NAME, "subscribe")
}

pub(crate) fn uses(linked: &Linked<Handler>) -> Uses {
    Uses {
        signals: linked.imports(signal::NAME, "signal")
            || linked.imports(signal_to::NAME, "signal-to"),
        requests: linked.imports(request::NAME, "request"),
        overlay: linked.imports(ui::NAME, "set-overlay-text"),
        streams: wasi::writes(linked),
        entities: linked.imports(entity::NAME, "spawn") || linked.imports(entity::NAME, "part"),
        ids: linked.imports(entity::NAME, "set-id"),
        fields: linked.imports(resolve::NAME, "field"),
    }
}

/// Who is calling, and what.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub(crate) half: HalfId,
    pub(crate) owner: ModId,
    pub(crate) function: &'static str,
    pub(crate) handles_free: u32,
}

/// What an import returns when WIT says `result<T, error>`.
type Refusable<T> = Result<T, Denied>;
/// What an import returns when WIT says `T`.
type Plain<T> = Result<T, Fault>;

/// The return type of an import.
trait Reply {
    type Wire: Typed;

    /// Answers the guest, unless the answer is a refusal, which has to be logged first.
    fn send(self, guest: &mut Instance) -> Result<Option<Refusal>, Fault>;
}

impl<T: Typed + Lower> Reply for Plain<T> {
    type Wire = T;

    #[inline]
    fn send(self, guest: &mut Instance) -> Result<Option<Refusal>, Fault> {
        guest.answer(&self?)?;
        Ok(None)
    }
}

impl<T: Typed + Lower> Reply for Refusable<T> {
    type Wire = Result<T, api::Error<'static>>;

    #[inline]
    fn send(self, guest: &mut Instance) -> Result<Option<Refusal>, Fault> {
        match self {
            Ok(value) => Plain::Ok(Ok::<_, api::Error<'_>>(value)).send(guest),
            Err(Denied::Refusal(refusal)) => Ok(Some(refusal)),
            Err(Denied::Fault(fault)) => Err(fault),
        }
    }
}

#[cold]
fn send_refusal(
    host: &mut Host<'_>,
    caller: Caller,
    guest: &mut Instance,
    refusal: &Refusal,
) -> Result<(), Fault> {
    host.note_refusal(caller.half, caller.function, refusal);
    Ok(guest.answer(&Err::<(), _>(api::Error::of(refusal)))?)
}

const fn signature_of<P: Typed, R: Reply>(
    _: fn(&'static mut Host<'static>, Caller, P) -> R,
) -> Signature {
    Signature::of::<P, R::Wire>()
}

/// One row of an interface: its name in WIT, whether it is `async` there, and the function for it.
macro_rules! import {
    (async $name:literal, $function:expr) => {
        import!(@ $name, $function, $crate::interfaces::signature_of($function).asynchronous())
    };
    ($name:literal, $function:expr) => {
        import!(@ $name, $function, $crate::interfaces::signature_of($function))
    };
    (@ $name:literal, $function:expr, $signature:expr) => {
        pipit_interp::Function::new($name, $signature, |host, caller, guest| {
            let reply = $function(host, caller, guest.arguments()?);
            match $crate::interfaces::Reply::send(reply, guest)? {
                None => Ok(()),
                Some(refusal) => $crate::interfaces::send_refusal(host, caller, guest, &refusal),
            }
        })
    };
}

use import;

/// Room for a name that a mod passes.
type NameBuffer = [u8; Limits::NAME_BYTES_MAX];

/// Reads a name, a path or an id.
fn read_name<'a>(
    host: &mut Host<'_>,
    text: Text<'a>,
    buffer: &'a mut NameBuffer,
) -> Refusable<&'a str> {
    let name = text.read(buffer)?;
    host.work += cost::LOOKUP + name.text.len() as u64 * cost::PAYLOAD_BYTE;
    if name.is_whole {
        Ok(name.text)
    } else {
        Err(refusal!(TooLarge, "the limit is {} bytes for a name", Limits::NAME_BYTES_MAX).into())
    }
}
