//! The things in the world, and every rule about them.

mod bodies;
mod contacts;
mod entities;
mod fields;
mod ids;
#[cfg(feature = "net")]
mod ledger;
mod press;
mod reach;
#[cfg(feature = "net")]
mod replica;
#[cfg(feature = "net")]
mod replicate;
mod rows;
mod spawning;

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled, reserved};

pub(crate) use contacts::toucher;
pub(crate) use entities::Entities;
pub(crate) use fields::{Component, Field};
#[cfg(feature = "net")]
pub(crate) use replica::Replica;
pub(crate) use rows::Row;
pub use rows::Value;

use crate::catalog::{Catalog, ModId, Uses};
use crate::math::{Pose, Quat, Transform, Vec3};
use crate::platform::{Capacity, EntityId};
use crate::session::Toucher;
use crate::{Limits, Side};

pub(crate) struct World {
    pub(crate) entities: Entities,
    pub(crate) ids: ids::Ids,
    contacts: contacts::Contacts,
    /// By mod.
    usage: Vec<Usage>,
    /// The entities, and the ids, that each mod may have.
    share: u32,
    /// The bodies that the host has made, each with the player that it was for.
    host_bodies: Vec<(EntityId, crate::PlayerId)>,
    arrivals: usize,
    /// By mod: the field paths that it has resolved and that no row has.
    pub(crate) unknown_fields: Vec<Vec<fields::UnknownField>>,
    /// What the latest `find` gave.
    pub(crate) found: Vec<EntityId>,
    /// What the latest `intersections` gave.
    pub(crate) touched: Vec<Toucher>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    entities: u32,
    bodies: u32,
}

/// A body that the gamemode takes from its player stays, so each player can account for two.
const HOST_BODIES_PER_PLAYER: u32 = 2;

/// What the host and up to `makers` mods that make entities can ask of the physics.
pub(crate) fn capacity(limits: &Limits, makers: u32) -> Capacity {
    let host_bodies = limits.players_max * HOST_BODIES_PER_PLAYER;
    let entities = makers.saturating_mul(limits.entities_per_mod_max).min(limits.entities_max);
    Capacity {
        entities: host_bodies + entities,
        bodies: host_bodies + makers.saturating_mul(limits.bodies_per_mod_max).min(entities),
        contacts: limits.contacts_max,
        owners: makers.max(1),
        scene_bytes: limits.scene_bytes_max,
        triangles: limits.triangles_max,
    }
}

/// How many mods have a share of the entities.
fn makers(catalog: &Catalog) -> u32 {
    catalog.programs(Side::Server).iter().filter(|it| it.uses.entities || it.uses.ids).count()
        as u32
}

impl World {
    pub(crate) fn new(catalog: &Catalog) -> Result<Self, NoRoom> {
        let (limits, makers) = (&catalog.limits, makers(catalog));
        let capacity = capacity(limits, makers);
        let share = limits.entities_per_mod_max.min(limits.entities_max / makers.max(1));
        // For each mod, `room` if either of its halves has a use for it.
        let rooms = |is_used: fn(Uses) -> bool, room: u32| {
            let mut rooms = filled(0, catalog.mods.len())?;
            let users = catalog.programs.iter().flatten().filter(|program| is_used(program.uses));
            users.for_each(|program| rooms[usize::from(program.owner.0)] = room as usize);
            Ok::<_, NoRoom>(rooms)
        };
        let mut unknown_fields = reserved(catalog.mods.len())?;
        for room in rooms(|uses| uses.fields, limits.fields_per_mod_max)? {
            unknown_fields.push(reserved(room)?);
        }
        Ok(Self {
            entities: Entities::new(capacity.entities)?,
            ids: ids::Ids::new(rooms(|uses| uses.ids, share)?)?,
            contacts: contacts::Contacts::new(catalog)?,
            usage: filled(Usage::default(), catalog.mods.len())?,
            share,
            host_bodies: reserved((limits.players_max * HOST_BODIES_PER_PLAYER) as usize)?,
            arrivals: 0,
            unknown_fields,
            found: reserved(Limits::RESULTS_MAX.min(share as usize))?,
            touched: reserved(Limits::RESULTS_MAX.min(capacity.entities as usize + 1))?,
        })
    }

    pub(crate) fn retell_contacts(&mut self, declarer: ModId) {
        self.contacts.retell(declarer);
    }
}

/// The nearest point that a platform has to cope with.
pub(crate) fn within_extent(point: Vec3) -> Vec3 {
    [point.x, point.y, point.z]
        .map(|part| part.clamp(-Capacity::EXTENT_MAX, Capacity::EXTENT_MAX))
        .into()
}

/// A collider follows position and rotation, and never scale.
fn pose_of(transform: &Transform) -> Pose {
    Pose {
        position: within_extent(transform.translation),
        rotation: transform.rotation.normalized().unwrap_or(Quat::IDENTITY),
    }
}
