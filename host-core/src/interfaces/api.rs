//! `server-api` and `client-api`: the hooks that a half exports, as tuples of their parameters.

use pipit_interp::{Borrow, Export, Instance, Signature, Text, Trap, cases, record};

use super::entity::Handle;
use super::player::Player;
use super::types::{Context, Error, Touched, Uuid};
use crate::math::Vec3;
use crate::revision::Occasion;
use crate::session::{HalfId, Host, Stored, WorldEvent};
use crate::{Hook, LeaveReason, PlayerId};

type OnJoin<'a> = (Context, Borrow<Player>, Arrival<'a>);
type OnLeave = (Context, Borrow<Player>, LeaveReason);
type OnTick = (Context, f32);
type OnInteract<'a> = (Context, Borrow<Player>, Target<'a>, Vec3, f32);
type OnContact<'a> = (Context, Target<'a>, Touched<'a>, Vec3, ContactEdge);
type OnRequest<'a> = (Context, Borrow<Player>, u32, Stored<'a>);
type OnSignal<'a> = (Context, u32, u32, Stored<'a>);
type OnInput = (Context, u32, InputEdge);
/// The result of `on-request`.
pub(super) type Answer<'a> = Result<&'a [u8], Error<'a>>;

pub(super) fn export_of(hook: Hook) -> (&'static str, Signature) {
    match hook {
        Hook::Init => ("init", Signature::of::<(), ()>()),
        Hook::Join => ("on-join", Signature::of::<OnJoin<'_>, ()>()),
        Hook::Leave => ("on-leave", Signature::of::<OnLeave, ()>()),
        Hook::Tick => ("on-tick", Signature::of::<OnTick, ()>()),
        Hook::Interact => ("on-interact", Signature::of::<OnInteract<'_>, ()>()),
        Hook::Contact => ("on-contact", Signature::of::<OnContact<'_>, ()>()),
        Hook::Request => ("on-request", Signature::of::<OnRequest<'_>, Answer<'_>>()),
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
    occasion: Occasion<'_>,
) -> Result<(), Trap> {
    let Some(stamp) = host.state[half].call.as_ref().and_then(|call| call.event) else {
        return guest.call(export, &());
    };
    let (catalog, world) = (host.catalog, &host.state.world);
    let context =
        Context { id: Uuid::of_event(stamp, catalog), raised_at: stamp.tick, now: host.now() };
    let lent = |player: PlayerId| Borrow::<Player>::new(player.0);
    let target = |entity| Target {
        id: world.id_of(entity, catalog[half].owner).into(),
        entity: Some(Borrow::new(entity.to_bits())),
    };
    match occasion {
        Occasion::Init => guest.call(export, &()),
        Occasion::Tick { seconds } => guest.call(export, &(context, seconds)),
        Occasion::Join(player) => guest.call(export, &(context, lent(player), Arrival::Fresh)),
        Occasion::Leave(player, reason) => guest.call(export, &(context, lent(player), reason)),
        Occasion::Signal { signal, source, payload } => {
            guest.call(export, &(context, signal, u32::from(source.0), payload))
        }
        Occasion::Request { player, request, payload } => {
            guest.call(export, &(context, lent(player), request, payload))
        }
        Occasion::Input(input) => {
            let edge = if input.is_pressed { InputEdge::Pressed } else { InputEdge::Released };
            guest.call(export, &(context, input.hook, edge))
        }
        Occasion::World(WorldEvent::Press { entity, player, point, distance, .. }) => {
            guest.call(export, &(context, lent(player), target(entity), point, distance))
        }
        Occasion::World(WorldEvent::Touch { entity, toucher, point, ends, .. }) => {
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

struct Target<'a> {
    entity: Option<Borrow<Handle>>,
    id: Text<'a>,
}

record!(Target<'a> { "entity" entity: Option<Borrow<Handle>>, "id" id: Text<'a> });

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

enum InputEdge {
    Pressed,
    Released,
}

cases!(Enum InputEdge { "pressed" Pressed, "released" Released });
