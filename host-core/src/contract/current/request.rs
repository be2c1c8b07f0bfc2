//! `request`: the one import that suspends its caller.

use pipit_interp::{Function, Instance, Signature};

use super::api;
use super::resolve::issued;
use crate::base::{Fault, Refusal, Stamp};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, send_refusal};
use crate::realm::Ask;

type Question<'a> = (u32, &'a [u8]);

pub(super) const NAME: &str = "ironlark:host/request@0.1.0";
pub(super) const REQUEST: Interface = Interface::new(
    NAME,
    &[Function::new(
        "request",
        Signature::of::<Question<'_>, api::RequestResult<'_>>().asynchronous(),
        request,
    )],
);

fn request(host: &mut Host<'_>, caller: Caller, guest: &mut Instance) -> Result<(), Fault> {
    let (request, payload): Question<'_> = guest.arguments()?;
    let queued = issued(&host.cx.catalog.requests, "request", request).and_then(|id| {
        host.realms.queue_request(
            &mut host.cx,
            host.network,
            caller.half,
            id,
            payload,
            guest.can_defer(),
        )
    });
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
        Ok((request, stamp)) => {
            let ask = Ask { stamp, request, ticket: Some(guest.defer()?), answer: None };
            host.realms.open_ask(&host.cx.catalog.limits, caller.half, ask);
        }
        Err(refusal) => send_refusal(host, caller, guest, &refusal)?,
    }
    Ok(())
}
