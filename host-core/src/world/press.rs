//! The aimed press. The use hint is the same test, so it never promises what would be rejected.

use super::entities::Kind;
use super::within_extent;
use crate::math::Vec3;
use crate::platform::{EntityId, Object, Ray};
use crate::session::{Aim, Host, Seat, WorldEvent};
use crate::{EventKind, Level, Queue};

/// From the centre of the body to the point that is pressed.
const REACH_METRES: f32 = 3.0;
/// From the centre of the body to a camera that can be believed.
const EYE_METRES_MAX: f32 = 10.0;

pub(crate) struct Target {
    pub(crate) entity: EntityId,
    archetype: u32,
    point: Vec3,
    distance: f32,
}

impl Host<'_> {
    pub(crate) fn pressable(&mut self, seat: Seat, aim: Aim) -> Option<Target> {
        let entities = &self.state.world.entities;
        let centre = entities[self.state[seat].body?].transform.translation;
        let setback =
            Some((aim.eye - centre).length()).filter(|&metres| metres <= EYE_METRES_MAX)?;
        let ray = Ray {
            origin: within_extent(aim.eye),
            direction: aim.direction.normalized()?,
            distance_max: setback + REACH_METRES + 1.0,
        };
        let hit = self.physics.raycast(&ray)?;
        let Object::Entity(entity) = hit.object else { return None };
        let Kind::Instance(archetype) = entities.get(entity)?.kind else { return None };
        let point = ray.origin + ray.direction * hit.distance;
        let distance = (point - centre).length();
        let is_pressable = self.catalog.archetypes[archetype as usize].facts.is_pressable;
        (is_pressable && distance <= REACH_METRES).then_some(Target {
            entity,
            archetype,
            point,
            distance,
        })
    }

    /// The press goes to the mod that declares the archetype, whoever spawned the instance.
    pub(crate) fn press(&mut self, seat: Seat, aim: Aim) -> Option<EntityId> {
        let Target { entity, archetype, point, distance } = self.pressable(seat, aim)?;
        let (declarer, player) =
            (self.catalog.archetypes[archetype as usize].owner, self.state[seat].member.id);
        self.emit_about(Level::Debug, Some(declarer), EventKind::Pressed { player, entity, point });
        if let Some(half) = self.server_half(declarer) {
            let stamp = self.stamp();
            if !self.offer(
                half,
                WorldEvent::Press { stamp, entity, archetype, player, point, distance },
            ) {
                self.note_shed(half, Queue::Presses);
            }
        }
        Some(entity)
    }
}
