//! Ironlark's earlier contract, as an adapter over the current one's buses, queues and world.
//!
//! It translates: players and errors become text, and names that the current contract numbers at load
//! are looked up at each call. A build without the feature `legacy` checks all of it and links none.

mod advice;
mod channels;
mod entity;
mod exports;
mod imports;

use alloc::{string::String, vec::Vec};

use pipit_interp::{Component, Export, Instance, Lower, Signature, Sink, Trap};

pub(crate) use advice::{advise_on_half, advise_on_layout};
pub(crate) use channels::Channels;

use super::current::{Current, log, spatial, ui};
use super::host::Host;
use super::import::Interface;
use super::revision::{HookArguments, Revision};
use super::wasi;
use crate::base::{HalfId, Hook, ModId, Refusal, Side};
use crate::catalog::{Catalog, Uses};
use crate::content::{HalfDeclaration, Installed};

pub(super) struct Earlier;

impl Revision for Earlier {
    fn offered_to(&self, side: Side) -> Vec<&'static Interface> {
        const SERVER: &[&Interface] = &[
            &log::LOG,
            &entity::ENTITY,
            &imports::BROADCAST,
            &imports::GAMEMODE,
            &imports::MAP_API,
            &imports::SIGNAL,
            &imports::SPATIAL,
        ];
        const CLIENT: &[&Interface] = &[&log::LOG, &ui::UI, &imports::RPC_OUT];
        [if side == Side::Server { SERVER } else { CLIENT }, wasi::SANDBOX].concat()
    }

    fn export_of(&self, side: Side, hook: Hook) -> (&'static str, Signature) {
        exports::export_of(side, hook)
    }

    fn export_advice(&self, side: Side) -> String {
        alloc::format!("a half of the earlier contract exports every function of `{side}-api`")
    }

    fn route(&self, _: &Installed, side: Side, _: &Component) -> HalfDeclaration {
        HalfDeclaration::earlier(side)
    }

    fn uses(&self, half: &Component) -> Uses {
        let shared = Current.uses(half);
        Uses {
            signals: half.imports(imports::SIGNAL_NAME, "emit")
                || half.imports(imports::BROADCAST_NAME, "send")
                || half.imports(imports::BROADCAST_NAME, "send-to"),
            requests: half.imports(imports::RPC_OUT_NAME, "call"),
            ids: half.imports(super::current::entity::NAME, "identify"),
            entity_handles: shared.entity_handles || half.imports(spatial::NAME, "overlap"),
            ..shared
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
        exports::call(host, half, guest, export, arguments)
    }

    fn answer<'a>(&self, guest: &'a Instance) -> Result<exports::WordedResult<'a>, Trap> {
        guest.result()
    }

    fn write_error(&self, refusal: &Refusal, to: Sink<'_>) -> Result<(), Trap> {
        refusal.message.as_str().lower(to)
    }

    fn declare(&self, catalog: &mut Catalog, owner: ModId, side: Side) {
        channels::declare(catalog, owner, side);
    }

    fn prepare(&self, host: &mut Host<'_>, half: HalfId) {
        channels::prepare(host, half);
    }

    fn is_earlier(&self) -> bool {
        true
    }

    fn hears_releases(&self) -> bool {
        false
    }
}
