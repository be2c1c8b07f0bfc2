//! What differs between two revisions of Ironlark's contract: names, types, and which events reach a
//! hook. Limits, queues and the rules of the world are the same for both.

use alloc::{string::String, vec::Vec};

use pipit_interp::{Component, Export, Instance, LinkError, Lower, Signature, Sink, Text, Trap};

use super::current::Current;
use super::earlier::Earlier;
use super::host::Host;
use super::import::Interface;
use crate::base::{HalfId, Hook, LeaveReason, ModId, PlayerId, Refusal, Side};
use crate::catalog::{Catalog, Uses};
use crate::content::{HalfDeclaration, Installed, Layout};
use crate::realm::{InputEdge, Stored, WorldEvent};

/// What a hook is given, in the words of no one revision.
pub(crate) enum HookArguments<'a> {
    Init,
    Tick { seconds: f32 },
    Join(PlayerId),
    Leave(PlayerId, LeaveReason),
    Signal { signal: u32, source: ModId, payload: Stored<'a> },
    Request { player: PlayerId, request: u32, payload: Stored<'a> },
    Input(InputEdge),
    World(WorldEvent),
}

/// How the host speaks to a half. The provided methods are as the current revision has them.
pub(crate) trait Revision: Sync {
    /// The import set is a realm's whole permission. There is no check behind it.
    fn offered_to(&self, side: Side) -> Vec<&'static Interface>;

    /// The name and the type of a hook's export.
    fn export_of(&self, side: Side, hook: Hook) -> (&'static str, Signature);

    /// What to do about an export that is missing.
    fn export_advice(&self, side: Side) -> String;

    /// The hooks that a half is called on.
    fn route(&self, installed: &Installed, side: Side, half: &Component) -> HalfDeclaration;

    fn uses(&self, half: &Component) -> Uses;

    /// Starts the export of the call that `half` has open.
    fn call(
        &self,
        host: &Host<'_>,
        half: HalfId,
        guest: &mut Instance,
        export: Export,
        arguments: HookArguments<'_>,
    ) -> Result<(), Trap>;

    /// Reads what a request's hook has returned: the answer, or why there is none.
    fn answer<'a>(&self, guest: &'a Instance) -> Result<Result<&'a [u8], Text<'a>>, Trap>;

    fn write_error(&self, refusal: &Refusal, to: Sink<'_>) -> Result<(), Trap>;

    /// Whether it is the contract from before the SDK.
    fn is_earlier(&self) -> bool {
        false
    }

    /// Numbers what its halves need, once every mod's own names have their numbers.
    fn declare(&self, _catalog: &mut Catalog, _owner: ModId, _side: Side) {}

    /// Readies a half that is being booted, or booted again.
    fn prepare(&self, _host: &mut Host<'_>, _half: HalfId) {}

    /// Whether an input hook hears its control go up.
    fn hears_releases(&self) -> bool {
        true
    }
}

impl dyn Revision {
    /// Both share a package name, so a half is of the one that has more of its exports. A tie goes
    /// to the one in whose layout it is installed.
    pub(crate) fn of(half: &Component, side: Side, installed: &Installed) -> &'static Self {
        let known = |revision: &Self| {
            Hook::ALL.iter().filter(|&&hook| revision.find_export(half, side, hook).is_ok()).count()
        };
        let all = cfg!(feature = "legacy")
            .then_some(&Earlier as &Self)
            .into_iter()
            .chain([&Current as &Self]);
        let is_favoured =
            |revision: &Self| revision.is_earlier() == matches!(installed.layout, Layout::Addon(_));
        all.max_by_key(|&it| (known(it), is_favoured(it))).unwrap_or(&Current)
    }

    pub(crate) fn find_export(
        &self,
        half: &Component,
        side: Side,
        hook: Hook,
    ) -> Result<Export, LinkError> {
        let interface = match side {
            Side::Server => "ironlark:host/server-api@0.1.0",
            Side::Client => "ironlark:host/client-api@0.1.0",
        };
        let (name, signature) = self.export_of(side, hook);
        half.export(interface, name, &signature.asynchronous())
    }
}

/// A refusal, as the error type of one revision.
pub(crate) struct Refused<'a>(pub(crate) &'a dyn Revision, pub(crate) &'a Refusal);

impl Lower for Refused<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        self.0.write_error(self.1, to)
    }
}
