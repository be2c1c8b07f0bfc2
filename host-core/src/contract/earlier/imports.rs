//! The earlier interfaces, apart from `entity`.

use pipit_interp::{Function, Instance, Lower, Signature, Text, Typed};

use super::channels;
use super::exports::WordedResult;
use crate::base::math::{Quat, Vec3};
use crate::base::{Denied, Fault, PlayerId, Refusal, refusal};
use crate::contract::current::entity::{Found, found};
use crate::contract::current::spatial::QueryShape;
use crate::contract::current::{map_api, request, spatial, spawn};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, Refusable, Reply, import, read_name};
use crate::realm::Toucher;

pub(super) const BROADCAST_NAME: &str = "ironlark:host/broadcast@0.1.0";
pub(super) const BROADCAST: Interface = Interface::new(
    BROADCAST_NAME,
    &[import!(async "send", send), import!(async "send-to", send_to)],
);

pub(super) const RPC_OUT_NAME: &str = "ironlark:host/rpc-out@0.1.0";
pub(super) const RPC_OUT: Interface = Interface::new(
    RPC_OUT_NAME,
    &[Function::new(
        "call",
        Signature::of::<NamedBytes<'_>, WordedResult<'_>>().asynchronous(),
        call,
    )],
);

pub(super) const SIGNAL_NAME: &str = "ironlark:host/signal@0.1.0";
pub(super) const SIGNAL: Interface =
    Interface::new(SIGNAL_NAME, &[import!("emit", emit), import!("subscribe", subscribe)]);

pub(super) const GAMEMODE: Interface = Interface::new(
    "ironlark:host/gamemode@0.1.0",
    &[import!("set-default-spawn", set_default_spawn)],
);

pub(super) const MAP_API: Interface = Interface::new(
    "ironlark:host/map-api@0.1.0",
    &[import!(async "list-spawns", map_api::spawn_points)],
);

pub(super) const SPATIAL: Interface = Interface::new(
    spatial::NAME,
    &[import!(async "raycast", spatial::raycast), import!(dear async "overlap", overlap)],
);

/// What an import returns when WIT says `result<T, string>`.
pub(super) struct Worded<T>(Refusable<T>);

pub(super) fn worded<T>(verb: impl FnOnce() -> Refusable<T>) -> Worded<T> {
    Worded(verb())
}

impl<T: Typed + Lower> Reply for Worded<T> {
    type Wire = Result<T, Text<'static>>;

    fn send(self, guest: &mut Instance) -> Result<Option<Refusal>, Fault> {
        self.0.send(guest)
    }
}

/// An import with no result cannot tell its caller of a refusal, so only the log hears of it.
fn unanswered(
    host: &mut Host<'_>,
    caller: Caller,
    verb: impl FnOnce(&mut Host<'_>) -> Refusable<()>,
) -> Plain<()> {
    match verb(host) {
        Ok(()) => {}
        Err(Denied::Refusal(refusal)) => {
            host.realms.note_refusal(&mut host.cx, caller.half, caller.function, &refusal)
        }
        Err(Denied::Fault(fault)) => return Err(fault),
    }
    Ok(())
}

pub(super) fn read_player(host: &mut Host<'_>, text: Text<'_>) -> Refusable<u64> {
    let buffer = &mut [0; _];
    let text = read_name(host, text, buffer)?;
    Ok(text.parse().map_err(|_| refusal!(Declined, "`{text}` is not a player of this session"))?)
}

/// A channel or a method, and its bytes.
type NamedBytes<'a> = (Text<'a>, &'a [u8]);

fn send(host: &mut Host<'_>, caller: Caller, message: NamedBytes<'_>) -> Plain<()> {
    unanswered(host, caller, |host| broadcast(host, caller, message, None))
}

fn send_to(
    host: &mut Host<'_>,
    caller: Caller,
    (player, channel, bytes): (Text<'_>, Text<'_>, &[u8]),
) -> Plain<()> {
    unanswered(host, caller, |host| {
        let player = PlayerId(read_player(host, player)?);
        broadcast(host, caller, (channel, bytes), Some(player))
    })
}

fn broadcast(
    host: &mut Host<'_>,
    caller: Caller,
    (channel, bytes): NamedBytes<'_>,
    to: Option<PlayerId>,
) -> Refusable<()> {
    let buffer = &mut [0; _];
    let channel = read_name(host, channel, buffer)?;
    Ok(channels::broadcast(host, caller.half, channel, bytes, to)?)
}

fn call(host: &mut Host<'_>, caller: Caller, guest: &mut Instance) -> Result<(), Fault> {
    let ((method, bytes), buffer): (NamedBytes<'_>, _) = (guest.arguments()?, &mut [0; _]);
    let queued = match read_name(host, method, buffer) {
        Ok(method) => channels::call(host, caller.half, method, bytes, guest.can_defer()),
        Err(Denied::Refusal(refusal)) => Err(refusal),
        Err(Denied::Fault(fault)) => return Err(fault),
    };
    request::suspend(host, caller, guest, queued)
}

fn emit(host: &mut Host<'_>, caller: Caller, (channel, bytes): NamedBytes<'_>) -> Worded<()> {
    worded(|| {
        let buffer = &mut [0; _];
        let channel = read_name(host, channel, buffer)?;
        Ok(channels::emit(host, caller.half, channel, bytes)?)
    })
}

fn subscribe(host: &mut Host<'_>, caller: Caller, (channel,): (Text<'_>,)) -> Worded<()> {
    worded(|| {
        let buffer = &mut [0; _];
        let channel = read_name(host, channel, buffer)?;
        Ok(channels::subscribe(host, caller.half, channel)?)
    })
}

fn set_default_spawn(host: &mut Host<'_>, caller: Caller, (is_placing,): (bool,)) -> Plain<()> {
    unanswered(host, caller, |host| Ok(spawn::set_placing(host, caller, is_placing)?))
}

/// It cannot refuse, so it gives as many as the caller has handles for.
fn overlap<'a>(
    host: &'a mut Host<'_>,
    caller: Caller,
    (centre, radius): (Vec3, f32),
) -> Plain<Found<'a>> {
    spatial::overlap(host, caller, QueryShape::Sphere(radius), centre, Quat::IDENTITY);
    let world = &mut *host.world;
    let mut named = core::mem::take(&mut world.found);
    let entities = world.touched.iter().filter_map(|&toucher| match toucher {
        Toucher::Entity(entity) if world.is_named_by(entity, caller.owner) => Some(entity),
        _ => None,
    });
    named.clear();
    named.extend(entities.take(caller.entity_handles_free.min(named.capacity())));
    world.found = named;
    Ok(found(host))
}
