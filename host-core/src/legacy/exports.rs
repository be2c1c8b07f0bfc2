//! The earlier `server-api` and `client-api`. Every export is mandatory, and every one is called.

use pipit_interp::{Export, Instance, Kind, Lower, Shape, Signature, Sink, Text, Trap, Typed};

use super::channels::open;
use crate::content::HalfDeclaration;
use crate::interfaces::api::ContactEdge;
use crate::interfaces::types::Touched;
use crate::math::Vec3;
use crate::revision::Occasion;
use crate::session::{HalfId, Host, Toucher, WorldEvent};
use crate::text::append;
use crate::{Hook, PlayerId, Side};

/// The one input that every client half has, and its control.
const ACTION: (&str, &str) = ("echo", "key:f");

type Bytes<'a> = &'a [u8];
pub(super) type Answer<'a> = Result<Bytes<'a>, Text<'a>>;

pub(super) fn export_of(side: Side, hook: Hook) -> (&'static str, Signature) {
    fn of<Parameters: Typed>() -> Signature {
        Signature::of::<Parameters, ()>()
    }
    match hook {
        Hook::Init => ("init", of::<()>()),
        Hook::Join => ("on-player-join", of::<(&str,)>()),
        Hook::Leave => ("on-player-leave", of::<(&str,)>()),
        Hook::Tick => ("update", of::<(f32,)>()),
        Hook::Interact => ("on-interact", of::<(&str, &str, Vec3, f32)>()),
        Hook::Contact => ("on-contact", of::<(&str, Party<'_>, Vec3, ContactEdge)>()),
        Hook::Request => ("handle-rpc", Signature::of::<(&str, &str, Bytes<'_>), Answer<'_>>()),
        Hook::Signal if side == Side::Client => ("on-message", of::<(&str, Bytes<'_>)>()),
        Hook::Signal => ("on-signal", of::<(&str, &str, Bytes<'_>)>()),
        Hook::Input => ("on-input", of::<(&str,)>()),
    }
}

pub(super) fn all_of(side: Side) -> HalfDeclaration {
    let mut half = HalfDeclaration::default();
    let has = |hook: &Hook| match side {
        Side::Server => *hook != Hook::Input,
        Side::Client => matches!(hook, Hook::Init | Hook::Signal | Hook::Input),
    };
    Hook::ALL.into_iter().filter(has).for_each(|hook| half.hooks.add(hook));
    if side == Side::Client {
        half.inputs.push((ACTION.0.into(), ACTION.1.parse().into_iter().collect()));
    }
    half
}

pub(super) fn call(
    host: &Host<'_>,
    half: HalfId,
    guest: &mut Instance,
    export: Export,
    occasion: Occasion<'_>,
) -> Result<(), Trap> {
    let (catalog, world) = (host.catalog, &host.state.world);
    let target = |entity, archetype: u32| match world.id_of(entity, catalog[half].owner) {
        "" => catalog.archetypes[archetype as usize].name.rsplit('/').next().unwrap_or_default(),
        id => id,
    };
    match occasion {
        Occasion::Init => guest.call(export, &()),
        Occasion::Tick { seconds } => guest.call(export, &(seconds,)),
        Occasion::Join(player) | Occasion::Leave(player, _) => {
            guest.call(export, &(PlayerText(player),))
        }
        Occasion::Signal { signal, source, payload } => {
            let (channel, bytes) = open(&catalog.signals[signal as usize], payload);
            match half.realm.side() {
                Side::Server => guest.call(export, &(&*channel, &*catalog[source].id, bytes)),
                Side::Client => guest.call(export, &(&*channel, bytes)),
            }
        }
        Occasion::Request { player, request, payload } => {
            let (method, bytes) = open(&catalog.requests[request as usize], payload);
            guest.call(export, &(PlayerText(player), &*method, bytes))
        }
        Occasion::Input(_) => guest.call(export, &(ACTION.0,)),
        Occasion::World(WorldEvent::Press {
            entity, archetype, player, point, distance, ..
        }) => guest.call(export, &(PlayerText(player), target(entity, archetype), point, distance)),
        Occasion::World(WorldEvent::Touch { entity, archetype, toucher, point, ends, .. }) => {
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
