//! The things in the world, and every rule about them.

mod bodies;
mod contacts;
mod entities;
mod fields;
mod ids;
mod ledger;
mod press;
mod reach;
mod replica;
mod replicate;
mod rows;
mod save;
mod spawning;
mod step;

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled, reserved};

use bodies::Bodies;
use contacts::Contacts;
use entities::{Entities, EntityKind};
use fields::UnknownField;
pub(crate) use fields::{Field, RowKind};
use ids::Ids;
pub(crate) use reach::{Actor, require_gamemode};
use replica::Replica;
pub(crate) use rows::Row;

use crate::base::math::{Pose, Quat, Transform, Vec3};
use crate::base::{EntityId, Limits, ModId, Side};
use crate::catalog::{Catalog, Uses};
use crate::platform::{Capacity, Physics, Ui};
use crate::realm::{Context, Toucher, WorldInboxes};

pub(crate) struct World {
    pub(crate) entities: Entities,
    pub(crate) ids: Ids,
    contacts: Contacts,
    /// By mod.
    usage: Vec<Usage>,
    /// The entities, and the ids, that each mod may have.
    share: u32,
    bodies: Bodies,
    /// Whether the host gives each arrival a body.
    pub(crate) is_placing: bool,
    /// It is empty except on a joiner.
    replica: Replica,
    /// By mod: the field paths that it has resolved and that no row has.
    unknown_fields: Vec<Vec<UnknownField>>,
    /// What the latest `find` gave.
    pub(crate) found: Vec<EntityId>,
    /// What the latest `intersections` gave.
    pub(crate) touched: Vec<Toucher>,
}

/// What the world is lent for a change: the parts of the platform that follow it, and the queues of
/// the mods that hear of it.
pub(crate) struct Stage<'a, 'b> {
    pub(crate) cx: &'a mut Context<'b>,
    pub(crate) physics: &'a mut dyn Physics,
    pub(crate) ui: &'a mut dyn Ui,
    pub(crate) inboxes: WorldInboxes<'a>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    entities: u32,
    bodies: u32,
}

/// How many mods have a share of the entities.
fn makers(catalog: &Catalog) -> u32 {
    catalog.halves(Side::Server).iter().filter(|it| it.uses.entities || it.uses.ids).count() as u32
}

impl World {
    pub(crate) fn new(catalog: &Catalog) -> Result<Self, NoRoom> {
        let (limits, makers) = (&catalog.limits, makers(catalog));
        let capacity = Capacity::of(limits, makers);
        let share = limits.entities_per_mod_max.min(limits.entities_max / makers.max(1));
        // For each mod, `count` if either of its halves has a use for it.
        let capacities = |is_used: fn(Uses) -> bool, count: u32| {
            let mut capacities = filled(0, catalog.mods.len())?;
            let users = Side::BOTH.into_iter().flat_map(|side| catalog.halves(side));
            let users = users.filter(|half| is_used(half.uses));
            users.for_each(|half| capacities[usize::from(half.owner.0)] = count as usize);
            Ok::<_, NoRoom>(capacities)
        };
        let mut unknown_fields = reserved(catalog.mods.len())?;
        for count in capacities(|uses| uses.fields, limits.fields_per_mod_max)? {
            unknown_fields.push(reserved(count)?);
        }
        Ok(Self {
            entities: Entities::new(capacity.entities)?,
            ids: Ids::new(capacities(|uses| uses.ids, share)?)?,
            contacts: Contacts::new(
                &catalog.capacity,
                catalog.archetypes.iter().any(|it| it.facts.reports_contacts()),
            )?,
            usage: filled(Usage::default(), catalog.mods.len())?,
            share,
            bodies: Bodies::new(limits)?,
            is_placing: true,
            replica: Replica::default(),
            unknown_fields,
            found: reserved(Limits::RESULTS_MAX.min(share as usize))?,
            touched: reserved(Limits::RESULTS_MAX.min(capacity.entities as usize + 1))?,
        })
    }

    /// The number of a live instance's archetype.
    pub(crate) fn archetype_of(&self, entity: EntityId) -> Option<u32> {
        let EntityKind::Instance(archetype) = self.entities.get(entity)?.kind else { return None };
        Some(archetype)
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

/// What the physics knows a collider's spawner by.
fn owner_number(catalog: &Catalog, maker: Option<ModId>) -> Option<u16> {
    catalog[maker?].server
}
