//! The current contract, with one module for each interface. This one says what each realm is offered,
//! and which hooks a half is called on.

pub(super) mod api;
mod audio;
pub(super) mod entity;
mod event;
mod ironlark;
pub(super) mod log;
pub(super) mod map_api;
mod player;
pub(super) mod request;
mod resolve;
mod session;
mod signal;
mod signal_to;
pub(super) mod spatial;
pub(super) mod spawn;
pub(super) mod types;
pub(super) mod ui;

use alloc::{format, string::String, vec::Vec};

use pipit_interp::{Component, Export, Instance, Lower, Signature, Sink, Text, Trap};

use super::host::Host;
use super::import::Interface;
use super::revision::{HookArguments, Revision};
use super::wasi;
use crate::base::{HalfId, Hook, Refusal, Side};
use crate::catalog::Uses;
use crate::content::{HalfDeclaration, Installed};

pub(crate) struct Current;

impl Revision for Current {
    fn offered_to(&self, side: Side) -> Vec<&'static Interface> {
        const BOTH: &[&Interface] = &[
            &log::LOG,
            &resolve::RESOLVE,
            &event::EVENT,
            &session::SESSION,
            &audio::AUDIO,
            &signal::SIGNAL,
        ];
        const SERVER: &[&Interface] = &[
            &player::PLAYER,
            &entity::ENTITY,
            &spawn::SPAWN,
            &map_api::MAP_API,
            &signal_to::SIGNAL_TO,
            &spatial::SPATIAL,
        ];
        const CLIENT: &[&Interface] = &[&ui::UI, &request::REQUEST];
        [BOTH, if side == Side::Server { SERVER } else { CLIENT }, wasi::SANDBOX].concat()
    }

    fn export_of(&self, _: Side, hook: Hook) -> (&'static str, Signature) {
        api::export_of(hook)
    }

    fn export_advice(&self, side: Side) -> String {
        format!("a {side} half ends with `ironlark::export_{side}!`")
    }

    /// The hooks that are listed, and those that follow from what the mod declares or imports.
    fn route(&self, installed: &Installed, side: Side, half: &Component) -> HalfDeclaration {
        let mut routed = installed.manifest.halves[side as usize].clone().unwrap_or_default();
        let (archetypes, is_server) = (&installed.manifest.archetypes, side == Side::Server);
        let following = [
            (Hook::Init, true),
            (Hook::Signal, half.imports(signal::NAME, "subscribe")),
            (Hook::Input, !routed.inputs.is_empty()),
            (Hook::Request, is_server && !installed.protocol.requests.is_empty()),
            (Hook::Interact, is_server && archetypes.iter().any(|archetype| archetype.interact)),
            (Hook::Contact, is_server && archetypes.iter().any(|archetype| archetype.contact)),
        ];
        for (hook, _) in following.into_iter().filter(|&(_, follows)| follows) {
            routed.hooks.add(hook);
        }
        routed
    }

    fn uses(&self, half: &Component) -> Uses {
        Uses {
            signals: half.imports(signal::NAME, "signal")
                || half.imports(signal_to::NAME, "signal-to"),
            requests: half.imports(request::NAME, "request"),
            overlay: half.imports(ui::NAME, "set-overlay-text"),
            streams: wasi::writes(half),
            entities: half.imports(entity::NAME, "spawn") || half.imports(entity::NAME, "part"),
            entity_handles: ["spawn", "part", "find", "by-id", "body-of"]
                .into_iter()
                .any(|verb| half.imports(entity::NAME, verb))
                || half.imports(player::NAME, "[method]player.body")
                || half.imports(spatial::NAME, "raycast"),
            ids: half.imports(entity::NAME, "set-id"),
            fields: half.imports(resolve::NAME, "field"),
        }
    }

    fn call(
        &self,
        host: &Host<'_>,
        half: HalfId,
        guest: &mut Instance,
        export: Export,
        arguments: HookArguments<'_>,
    ) -> Result<(), Trap> {
        api::call(host, half, guest, export, arguments)
    }

    fn answer<'a>(&self, guest: &'a Instance) -> Result<Result<&'a [u8], Text<'a>>, Trap> {
        Ok(guest.result::<api::RequestResult<'_>>()?.map_err(|error| error.message))
    }

    fn write_error(&self, refusal: &Refusal, to: Sink<'_>) -> Result<(), Trap> {
        types::WitError::of(refusal).lower(to)
    }
}
