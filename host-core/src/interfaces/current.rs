//! The current contract as a whole: what each realm is offered, and which hooks a half is called on.

use alloc::{format, string::String, vec::Vec};

use pipit_interp::{Component, Export, Instance, Lower, Signature, Sink, Text, Trap};

use super::{
    Interface, api, audio, entity, event, log, map_api, player, request, resolve, session, signal,
    signal_to, spatial, spawn, types, ui, wasi,
};
use crate::catalog::Uses;
use crate::content::{HalfDeclaration, Installed};
use crate::refusal::Refusal;
use crate::revision::{Occasion, Revision};
use crate::session::{HalfId, Host};
use crate::{Hook, Side};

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
        occasion: Occasion<'_>,
    ) -> Result<(), Trap> {
        api::call(host, half, guest, export, occasion)
    }

    fn answer<'a>(&self, guest: &'a Instance) -> Result<Result<&'a [u8], Text<'a>>, Trap> {
        Ok(guest.result::<api::Answer<'_>>()?.map_err(|error| error.message))
    }

    fn write_error(&self, refusal: &Refusal, to: Sink<'_>) -> Result<(), Trap> {
        types::Error::of(refusal).lower(to)
    }
}
