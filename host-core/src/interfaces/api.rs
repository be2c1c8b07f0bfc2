//! `server-api` and `client-api`: the hooks that a half exports, as tuples of their parameters.

use pipit_interp::{Borrow, Export, LinkError, Linked, Signature, Text, cases, record};

use super::Handler;
use super::entity::Handle;
use super::player::Player;
pub(crate) use super::types::{Context, Error, Touched, Uuid};
use crate::math::Vec3;
use crate::session::Stored;
use crate::{Hook, LeaveReason, Side};

pub(crate) type OnJoin<'a> = (Context, Borrow<Player>, Arrival<'a>);
pub(crate) type OnLeave = (Context, Borrow<Player>, LeaveReason);
pub(crate) type OnTick = (Context, f32);
pub(crate) type OnInteract<'a> = (Context, Borrow<Player>, Target<'a>, Vec3, f32);
pub(crate) type OnContact<'a> = (Context, Target<'a>, Touched<'a>, Vec3, ContactEdge);
pub(crate) type OnRequest<'a> = (Context, Borrow<Player>, u32, Stored<'a>);
pub(crate) type OnSignal<'a> = (Context, u32, u32, Stored<'a>);
pub(crate) type OnInput = (Context, u32, InputEdge);
/// The result of `on-request`.
pub(crate) type Answer<'a> = Result<&'a [u8], Error<'a>>;

pub(crate) fn find_export(
    linked: &Linked<Handler>,
    side: Side,
    hook: Hook,
) -> Result<Export, LinkError> {
    let interface = match side {
        Side::Server => "ironlark:host/server-api@0.1.0",
        Side::Client => "ironlark:host/client-api@0.1.0",
    };
    let (name, signature) = match hook {
        Hook::Init => ("init", Signature::of::<(), ()>()),
        Hook::Join => ("on-join", Signature::of::<OnJoin<'_>, ()>()),
        Hook::Leave => ("on-leave", Signature::of::<OnLeave, ()>()),
        Hook::Tick => ("on-tick", Signature::of::<OnTick, ()>()),
        Hook::Interact => ("on-interact", Signature::of::<OnInteract<'_>, ()>()),
        Hook::Contact => ("on-contact", Signature::of::<OnContact<'_>, ()>()),
        Hook::Request => ("on-request", Signature::of::<OnRequest<'_>, Answer<'_>>()),
        Hook::Signal => ("on-signal", Signature::of::<OnSignal<'_>, ()>()),
        Hook::Input => ("on-input", Signature::of::<OnInput, ()>()),
    };
    linked.export(interface, name, &signature.asynchronous())
}

pub(crate) enum Arrival<'a> {
    Fresh,
    Migrated(&'a [u8]),
}

cases!(Variant Arrival<'a> { "fresh" Fresh, "migrated" Migrated(state: &'a [u8]) });
cases!(Variant LeaveReason { "quit" Quit, "kicked" Kicked, "timeout" Timeout });

pub(crate) struct Target<'a> {
    pub(crate) entity: Option<Borrow<Handle>>,
    pub(crate) id: Text<'a>,
}

record!(Target<'a> { "entity" entity: Option<Borrow<Handle>>, "id" id: Text<'a> });

pub(crate) enum ContactEdge {
    Started,
    Ended,
}

cases!(Enum ContactEdge { "started" Started, "ended" Ended });

pub(crate) enum InputEdge {
    Pressed,
    Released,
}

cases!(Enum InputEdge { "pressed" Pressed, "released" Released });
