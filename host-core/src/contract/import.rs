//! What every import has in common.
//!
//! An import is a plain function from the host, the caller and a tuple of arguments. Its Rust types
//! are its WIT type, which the linker compares with the guest's.

use pipit_interp::{Instance, Lower, Signature, Text, Typed};

use super::current::types::WitError;
use super::host::Host;
use super::revision::{Refused, Revision};
use crate::base::{Denied, Fault, HalfId, Limits, ModId, Refusal, cost, refusal};

/// The part of a half's handle table that entity handles never take: for what a hook is lent, for its
/// streams, and for the subtasks of its open requests.
pub(crate) const HANDLES_KEPT_FREE: u32 = 2 * Limits::OPEN_REQUESTS_MAX as u32 + 16;

pub(crate) type Handler = fn(&mut Host<'_>, Caller, &mut Instance) -> Result<(), Fault>;
pub(crate) type Interface = pipit_interp::Interface<Handler>;

/// Who is calling, and what.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub(crate) half: HalfId,
    pub(crate) owner: ModId,
    pub(crate) revision: &'static dyn Revision,
    pub(crate) function: &'static str,
    pub(crate) entity_handles_free: usize,
    /// Whether the step's budget is spent, and the half runs only because another has overdrawn.
    pub(crate) is_overdrawn: bool,
}

/// What an import returns when WIT says `result<T, error>`.
pub(crate) type Refusable<T> = Result<T, Denied>;
/// What an import returns when WIT says `T`.
pub(crate) type Plain<T> = Result<T, Fault>;

/// The return type of an import.
pub(crate) trait Reply {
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
    type Wire = Result<T, WitError<'static>>;

    #[inline]
    fn send(self, guest: &mut Instance) -> Result<Option<Refusal>, Fault> {
        match self {
            Ok(value) => Plain::Ok(Ok::<_, ()>(value)).send(guest),
            Err(Denied::Refusal(refusal)) => Ok(Some(refusal)),
            Err(Denied::Fault(fault)) => Err(fault),
        }
    }
}

#[cold]
pub(crate) fn send_refusal(
    host: &mut Host<'_>,
    caller: Caller,
    guest: &mut Instance,
    refusal: &Refusal,
) -> Result<(), Fault> {
    host.realms.note_refusal(&mut host.cx, caller.half, caller.function, refusal);
    Ok(guest.answer(&Err::<(), _>(Refused(caller.revision, refusal)))?)
}

pub(crate) const fn signature_of<P: Typed, R: Reply>(
    _: fn(&'static mut Host<'static>, Caller, P) -> R,
) -> Signature {
    Signature::of::<P, R::Wire>()
}

/// One row of an interface: its name in WIT, whether it is `async` there, and the function for it.
///
/// One that is `dear` can cost most of a budget. In a step that is overdrawn it is left unanswered,
/// and so served in the next.
macro_rules! import {
    (dear async $name:literal, $function:expr) => {
        import!(@ $name, $function, $crate::contract::import::signature_of($function).asynchronous(), true)
    };
    (async $name:literal, $function:expr) => {
        import!(@ $name, $function, $crate::contract::import::signature_of($function).asynchronous(), false)
    };
    ($name:literal, $function:expr) => {
        import!(@ $name, $function, $crate::contract::import::signature_of($function), false)
    };
    (@ $name:literal, $function:expr, $signature:expr, $is_dear:literal) => {
        pipit_interp::Function::new($name, $signature, |host, caller, guest| {
            if $is_dear && caller.is_overdrawn {
                return Ok(());
            }
            let reply = $function(host, caller, guest.arguments()?);
            match $crate::contract::import::Reply::send(reply, guest)? {
                None => Ok(()),
                Some(refusal) => $crate::contract::import::send_refusal(host, caller, guest, &refusal),
            }
        })
    };
}

pub(crate) use import;

/// A buffer for a name that a mod passes.
type NameBuffer = [u8; Limits::NAME_BYTES_MAX];

/// Reads a name, a path or an id.
pub(crate) fn read_name<'a>(
    host: &mut Host<'_>,
    text: Text<'a>,
    buffer: &'a mut NameBuffer,
) -> Refusable<&'a str> {
    let name = text.read(buffer)?;
    host.cx.work += cost::LOOKUP + name.text.len() as u64 * cost::PAYLOAD_BYTE;
    if name.is_whole {
        Ok(name.text)
    } else {
        Err(refusal!(TooLarge, "the limit is {} bytes for a name", Limits::NAME_BYTES_MAX).into())
    }
}
