//! `request`: the one import that suspends its caller.

use pipit_interp::{Function, Instance, Signature};

use super::resolve::issued;
use super::{Caller, Interface, api, send_refusal};
use crate::refusal::{Fault, Refusal};
use crate::session::{Host, Stamp};

type Arguments<'a> = (u32, &'a [u8]);

pub(super) const NAME: &str = "ironlark:host/request@0.1.0";
pub(super) const REQUEST: Interface = Interface::new(
    NAME,
    &[Function::new(
        "request",
        Signature::of::<Arguments<'_>, api::Answer<'_>>().asynchronous(),
        request,
    )],
);

fn request(host: &mut Host<'_>, caller: Caller, guest: &mut Instance) -> Result<(), Fault> {
    let (request, payload): Arguments<'_> = guest.arguments()?;
    let queued = issued(&host.catalog.requests, "request", request)
        .and_then(|id| host.queue_request(caller.half, id, payload, guest.can_defer()));
    suspend(host, caller, guest, queued.map(|stamp| (request, stamp)))
}

/// Leaves the import open for a request that has been queued, or else refuses it.
pub(crate) fn suspend(
    host: &mut Host<'_>,
    caller: Caller,
    guest: &mut Instance,
    queued: Result<(u32, Stamp), Refusal>,
) -> Result<(), Fault> {
    match queued {
        Ok((request, stamp)) => host.open_ask(caller.half, request, stamp, guest.defer()?),
        Err(refusal) => send_refusal(host, caller, guest, &refusal)?,
    }
    Ok(())
}
