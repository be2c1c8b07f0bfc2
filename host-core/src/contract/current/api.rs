//! `server-api` and `client-api`: the hooks that a half exports, as tuples of their parameters.

use pipit_interp::{Borrow, Export, Instance, Signature, Text, Trap, cases, record};

use super::entity::Handle;
use super::player::PlayerHandle;
use super::types::{Touched, Uuid, WitContext, WitError};
use crate::base::math::Vec3;
use crate::base::{HalfId, Hook, LeaveReason, PlayerId};
use crate::contract::host::Host;
use crate::contract::revision::HookArguments;
use crate::realm::{Stored, WorldEvent};

type OnJoin<'a> = (WitContext, Borrow<PlayerHandle>, Arrival<'a>);
type OnLeave = (WitContext, Borrow<PlayerHandle>, LeaveReason);
type OnTick = (WitContext, f32);
type OnInteract<'a> = (WitContext, Borrow<PlayerHandle>, WitTarget<'a>, Vec3, f32);
type OnContact<'a> = (WitContext, WitTarget<'a>, Touched<'a>, Vec3, ContactEdge);
type OnRequest<'a> = (WitContext, Borrow<PlayerHandle>, u32, Stored<'a>);
type OnSignal<'a> = (WitContext, u32, u32, Stored<'a>);
type OnInput = (WitContext, u32, WitInputEdge);
/// The result of `on-request`.
pub(super) type RequestResult<'a> = Result<&'a [u8], WitError<'a>>;

pub(super) fn export_of(hook: Hook) -> (&'static str, Signature) {
    match hook {
        Hook::Init | Hook::Background => ("init", Signature::of::<(), ()>()),
        Hook::Join => ("on-join", Signature::of::<OnJoin<'_>, ()>()),
        Hook::Leave => ("on-leave", Signature::of::<OnLeave, ()>()),
        Hook::Tick => ("on-tick", Signature::of::<OnTick, ()>()),
        Hook::Interact => ("on-interact", Signature::of::<OnInteract<'_>, ()>()),
        Hook::Contact => ("on-contact", Signature::of::<OnContact<'_>, ()>()),
        Hook::Request => ("on-request", Signature::of::<OnRequest<'_>, RequestResult<'_>>()),
        Hook::Signal => ("on-signal", Signature::of::<OnSignal<'_>, ()>()),
        Hook::Input => ("on-input", Signature::of::<OnInput, ()>()),
    }
}

#[inline]
pub(super) fn call(
    host: &Host<'_>,
    half: HalfId,
    guest: &mut Instance,
    export: Export,
    arguments: HookArguments<'_>,
) -> Result<(), Trap> {
    let Some(stamp) = host.realms[half].call.as_ref().and_then(|call| call.event) else {
        return guest.call(export, &());
    };
    let (catalog, world) = (host.cx.catalog, &*host.world);
    let context = WitContext {
        id: Uuid::of_event(stamp, catalog),
        raised_at: stamp.tick,
        now: host.cx.now(),
    };
    let lent = |player: PlayerId| Borrow::<PlayerHandle>::new(player.0);
    let target = |entity| WitTarget {
        id: world.id_of(entity, catalog[half].owner).into(),
        entity: Some(Borrow::new(entity.to_bits())),
    };
    match arguments {
        HookArguments::Init => guest.call(export, &()),
        HookArguments::Tick { seconds } => guest.call(export, &(context, seconds)),
        HookArguments::Join(player) => guest.call(export, &(context, lent(player), Arrival::Fresh)),
        HookArguments::Leave(player, reason) => {
            guest.call(export, &(context, lent(player), reason))
        }
        HookArguments::Signal { signal, source, payload } => {
            guest.call(export, &(context, signal, u32::from(source.0), payload))
        }
        HookArguments::Request { player, request, payload } => {
            guest.call(export, &(context, lent(player), request, payload))
        }
        HookArguments::Input(input) => {
            let edge =
                if input.is_pressed { WitInputEdge::Pressed } else { WitInputEdge::Released };
            guest.call(export, &(context, input.hook, edge))
        }
        HookArguments::World(WorldEvent::Press { entity, player, point, distance, .. }) => {
            guest.call(export, &(context, lent(player), target(entity), point, distance))
        }
        HookArguments::World(WorldEvent::Touch { entity, toucher, point, ends, .. }) => {
            let (other, edge) = (Touched { toucher, world, catalog }, ContactEdge::of(ends));
            guest.call(export, &(context, target(entity), other, point, edge))
        }
    }
}

enum Arrival<'a> {
    Fresh,
    Migrated(&'a [u8]),
}

cases!(Variant Arrival<'a> { "fresh" Fresh, "migrated" Migrated(state: &'a [u8]) });
cases!(Variant LeaveReason { "quit" Quit, "kicked" Kicked, "timeout" Timeout });

struct WitTarget<'a> {
    entity: Option<Borrow<Handle>>,
    id: Text<'a>,
}

record!(WitTarget<'a> { "entity" entity: Option<Borrow<Handle>>, "id" id: Text<'a> });

pub(crate) enum ContactEdge {
    Started,
    Ended,
}

cases!(Enum ContactEdge { "started" Started, "ended" Ended });

impl ContactEdge {
    pub(crate) fn of(ends: Option<u64>) -> Self {
        if ends.is_some() { Self::Ended } else { Self::Started }
    }
}

enum WitInputEdge {
    Pressed,
    Released,
}

cases!(Enum WitInputEdge { "pressed" Pressed, "released" Released });
