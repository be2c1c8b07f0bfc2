//! The earlier `server-api` and `client-api`. Every export is mandatory, and every one is called.

use pipit_interp::{Export, Instance, Kind, Lower, Shape, Signature, Sink, Text, Trap, Typed};

use super::channels::open;
use crate::base::math::Vec3;
use crate::base::text::append;
use crate::base::{HalfId, Hook, PlayerId, Side};
use crate::content::HalfDeclaration;
use crate::contract::current::api::ContactEdge;
use crate::contract::current::types::Touched;
use crate::contract::host::Host;
use crate::contract::revision::HookArguments;
use crate::realm::{Toucher, WorldEvent};

pub(super) type WordedResult<'a> = Result<&'a [u8], Text<'a>>;

pub(super) fn export_of(side: Side, hook: Hook) -> (&'static str, Signature) {
    fn of<Parameters: Typed>() -> Signature {
        Signature::of::<Parameters, ()>()
    }
    match hook {
        Hook::Init | Hook::Background => ("init", of::<()>()),
        Hook::Join => ("on-player-join", of::<(&str,)>()),
        Hook::Leave => ("on-player-leave", of::<(&str,)>()),
        Hook::Tick => ("update", of::<(f32,)>()),
        Hook::Interact => ("on-interact", of::<(&str, &str, Vec3, f32)>()),
        Hook::Contact => ("on-contact", of::<(&str, Party<'_>, Vec3, ContactEdge)>()),
        Hook::Request => ("handle-rpc", Signature::of::<(&str, &str, &[u8]), WordedResult<'_>>()),
        Hook::Signal if side == Side::Client => ("on-message", of::<(&str, &[u8])>()),
        Hook::Signal => ("on-signal", of::<(&str, &str, &[u8])>()),
        Hook::Input => ("on-input", of::<(&str,)>()),
    }
}

pub(super) fn call(
    host: &Host<'_>,
    half: HalfId,
    guest: &mut Instance,
    export: Export,
    arguments: HookArguments<'_>,
) -> Result<(), Trap> {
    let (catalog, world) = (host.cx.catalog, &*host.world);
    let target = |entity, archetype: u32| match world.id_of(entity, catalog[half].owner) {
        "" => catalog.archetypes[archetype as usize].name.rsplit('/').next().unwrap_or_default(),
        id => id,
    };
    match arguments {
        HookArguments::Init => guest.call(export, &()),
        HookArguments::Tick { seconds } => guest.call(export, &(seconds,)),
        HookArguments::Join(player) | HookArguments::Leave(player, _) => {
            guest.call(export, &(PlayerText(player),))
        }
        HookArguments::Signal { signal, source, payload } => {
            let (channel, bytes) = open(&catalog.signals[signal as usize], payload);
            match half.realm.side() {
                Side::Server => guest.call(export, &(&*channel, &*catalog[source].id, bytes)),
                Side::Client => guest.call(export, &(&*channel, bytes)),
            }
        }
        HookArguments::Request { player, request, payload } => {
            let (method, bytes) = open(&catalog.requests[request as usize], payload);
            guest.call(export, &(PlayerText(player), &*method, bytes))
        }
        HookArguments::Input(_) => guest.call(export, &(HalfDeclaration::EARLIER_INPUT,)),
        HookArguments::World(WorldEvent::Press {
            entity,
            archetype,
            player,
            point,
            distance,
            ..
        }) => guest.call(export, &(PlayerText(player), target(entity, archetype), point, distance)),
        HookArguments::World(WorldEvent::Touch {
            entity, archetype, toucher, point, ends, ..
        }) => {
            let other = Party(Touched { toucher, world, catalog });
            guest.call(export, &(target(entity, archetype), other, point, ContactEdge::of(ends)))
        }
    }
}

/// A player is their session id, in decimal.
struct PlayerText(PlayerId);

impl Lower for PlayerText {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let mut digits = heapless::String::<20>::new();
        append(&mut digits, format_args!("{}", self.0.0));
        digits.as_str().lower(to)
    }
}

/// A `contact-party`, which is a `physics-object` but for how it gives a player.
struct Party<'a>(Touched<'a>);

impl Typed for Party<'_> {
    const SHAPE: Shape = Shape::Named(
        Kind::Variant,
        &[("player", str::SHAPE), ("entity", str::SHAPE), ("map-geometry", <()>::SHAPE)],
    );
}

impl Lower for Party<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        match self.0.toucher {
            Toucher::Player(player) => PlayerText(player).lower(to.case(0)?),
            _ => self.0.lower(to),
        }
    }
}
