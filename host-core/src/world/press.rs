//! The aimed press. The use hint is the same test, so it never promises what would be rejected.

use super::entities::EntityKind;
use super::{Stage, World, within_extent};
use crate::base::math::Vec3;
use crate::base::{Aim, EntityId, Object, PlayerId};
use crate::catalog::Catalog;
use crate::event::{EventKind, Level};
use crate::platform::{Physics, Ray};
use crate::realm::WorldEvent;

/// From the centre of the body to the point that is pressed.
const REACH_METRES: f32 = 3.0;
/// From the centre of the body to a camera that can be believed.
const EYE_METRES_MAX: f32 = 10.0;

/// What a press would land on.
pub(crate) struct Pressable {
    pub(crate) entity: EntityId,
    archetype: u32,
    point: Vec3,
    distance: f32,
}

impl World {
    pub(crate) fn pressable(
        &self,
        catalog: &Catalog,
        physics: &mut dyn Physics,
        player: PlayerId,
        aim: Aim,
    ) -> Option<Pressable> {
        let centre = self.entities[self.body_of(player)?].transform.translation;
        let setback =
            Some((aim.eye - centre).length()).filter(|&metres| metres <= EYE_METRES_MAX)?;
        let ray = Ray {
            origin: within_extent(aim.eye),
            direction: aim.direction.normalized()?,
            distance_max: setback + REACH_METRES + 1.0,
        };
        let hit = physics.raycast(&ray)?;
        let Object::Entity(entity) = hit.object else { return None };
        let EntityKind::Instance(archetype) = self.entities.get(entity)?.kind else { return None };
        let point = ray.origin + ray.direction * hit.distance;
        let distance = (point - centre).length();
        let is_pressable = catalog.archetypes[archetype as usize].facts.is_pressable;
        (is_pressable && distance <= REACH_METRES).then_some(Pressable {
            entity,
            archetype,
            point,
            distance,
        })
    }

    /// The press goes to the mod that declares the archetype, whoever spawned the instance.
    pub(crate) fn press(
        &self,
        stage: &mut Stage<'_, '_>,
        player: PlayerId,
        aim: Aim,
    ) -> Option<EntityId> {
        let Stage { cx, physics, inboxes, .. } = stage;
        let Pressable { entity, archetype, point, distance } =
            self.pressable(cx.catalog, *physics, player, aim)?;
        let declarer = cx.catalog.archetypes[archetype as usize].owner;
        cx.emit_about(Level::Debug, Some(declarer), EventKind::Pressed { player, entity, point });
        if inboxes.hears(cx.catalog, declarer) {
            let stamp = inboxes.stamp(cx.now());
            inboxes.offer(
                cx,
                declarer,
                WorldEvent::Press { stamp, entity, archetype, player, point, distance },
            );
        }
        Some(entity)
    }
}
