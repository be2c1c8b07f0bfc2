//! `event`: what a hook may ask about the event that it is handling.

use pipit_interp::cases;

use super::types::Uuid;
use crate::base::{Refusal, refusal};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import};
use crate::realm::{Call, Cause};

pub(super) const EVENT: Interface = Interface::new(
    "ironlark:host/event@0.1.0",
    &[import!("cause-of", cause_of), import!("instance-of", instance_of)],
);

enum WitCause {
    Engine,
    Player(u64),
    Mod(u32),
    Operator,
    Platform,
}

cases!(Variant WitCause {
    "engine" Engine,
    "player" Player(session: u64),
    "mod" Mod(source: u32),
    "operator" Operator,
    "platform" Platform,
});

fn cause_of(host: &mut Host<'_>, caller: Caller, (event,): (Uuid,)) -> Refusable<Option<WitCause>> {
    Ok(call_for(host, caller, event)?.cause.map(|cause| match cause {
        Cause::Engine => WitCause::Engine,
        Cause::Player(player) => WitCause::Player(player.0),
        Cause::Mod(source) => WitCause::Mod(source.0.into()),
    }))
}

fn instance_of(host: &mut Host<'_>, caller: Caller, (event,): (Uuid,)) -> Refusable<u64> {
    let subject = call_for(host, caller, event)?.subject;
    Ok(subject
        .ok_or_else(|| refusal!(Refused, "only a press or a touch is about an instance"))?
        .to_bits())
}

fn call_for<'a>(host: &'a Host<'_>, caller: Caller, event: Uuid) -> Result<&'a Call, Refusal> {
    let is_for_event = |call: &&Call| {
        call.event.is_some_and(|stamp| Uuid::of_event(stamp, host.cx.catalog) == event)
    };
    host.realms[caller.half]
        .call
        .as_ref()
        .filter(is_for_event)
        .ok_or_else(|| refusal!(Refused, "that is not the event being handled"))
}
