//! Points out calls that work here and, by Ironlark's documentation, not in the game.
//!
//! They change nothing, and only a build for the `pipit` command has them.

use crate::base::{EntityId, Hook, PlayerId};
use crate::content::Replication;
use crate::contract::host::Host;
use crate::contract::import::Caller;
use crate::event::{EventKind, Level};
use crate::realm::Call;
use crate::world::RowKind;

/// What a call that has succeeded did.
pub(super) enum Use {
    Spawn(EntityId),
    /// A ray or an overlap has found something.
    Find,
    /// It has got a named part of this entity.
    Part(EntityId),
    Body(PlayerId),
    /// It has given a body to a player who had another.
    SecondBody,
    Write(EntityId, RowKind),
}

#[inline]
pub(super) fn note(host: &mut Host<'_>, caller: Caller, what: Use) {
    if !cfg!(feature = "probes") {
        return;
    }
    let (catalog, half) = (host.cx.catalog, &mut host.realms[caller.half]);
    let Some(Call { hook, member, last_spawned, .. }) = &mut half.call else { return };
    // After a restart the world and the players have long been there.
    let is_early = |wanted| *hook == wanted && !half.has_failed;
    let places_players = catalog.gamemode == Some(caller.owner) && !host.world.is_placing;
    let is_static = |entity| {
        let archetype = host.world.archetype_of(entity).map(|it| &catalog.archetypes[it as usize]);
        archetype.is_some_and(|it| it.facts.replication == Replication::Static)
    };
    let cause = match what {
        Use::Spawn(entity) => return *last_spawned = Some(entity),
        Use::Find if is_early(Hook::Init) => {
            "no collider has loaded during `init`; try from `on_tick` until it finds one"
        }
        Use::Part(entity) if is_early(Hook::Init) || *last_spawned == Some(entity) => {
            "a scene has no parts for some frames after its spawn; try from `on_tick` until it has"
        }
        Use::Body(player)
            if is_early(Hook::Join)
                && member.is_some_and(|it| it.id == player)
                && !places_players =>
        {
            "the body is not there yet in `on_join`; try from `on_tick` until it is"
        }
        Use::SecondBody => "the player keeps their first body too; `release` that first",
        Use::Write(entity, RowKind::Transform)
            if *last_spawned != Some(entity) && is_static(entity) =>
        {
            "other machines never see a `static` archetype move; make it `dynamic`"
        }
        _ => return,
    };
    let kind = EventKind::Unportable { call: caller.function, cause };
    host.realms.emit(&mut host.cx, Level::Debug, caller.half, kind);
}
