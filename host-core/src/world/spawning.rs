//! Making entities and their parts, and removing them.

use super::contacts::owner_number;
use super::entities::{Entity, Kind};
use super::{Row, pose_of};
use crate::catalog::{ModId, NameKind};
use crate::content::SpawnPoint;
use crate::math::{Quat, Rgba, Transform, Vec3};
use crate::platform::{Change, Collider, EntityId, Look};
use crate::refusal::{Refusal, refusal, refuse};
use crate::session::Host;
use crate::{EventKind, Level, cost};

/// The host's own archetype: a player's body.
const CHARACTER: &str = "character";
/// How many named nodes deep a part can lie.
const PART_DEPTH_MAX: usize = 32;

impl Host<'_> {
    pub(crate) fn spawn(
        &mut self,
        caller: ModId,
        name: &str,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        self.work += cost::LOOKUP;
        let archetype = self.catalog.resolve(caller, NameKind::Archetype, name);
        if archetype.is_none() && name != CHARACTER {
            refuse!(Declined, "no enabled mod declares the archetype `{name}`");
        }
        self.spawn_resolved(caller, name, archetype, at)
    }

    /// With no archetype, it is a character.
    pub(crate) fn spawn_resolved(
        &mut self,
        caller: ModId,
        name: &str,
        archetype: Option<u32>,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        let kind = archetype.map_or(Kind::Body(None), Kind::Instance);
        let bodies_max = self.catalog.limits.bodies_per_mod_max;
        if !at.position.is_finite() || !at.yaw.is_finite() {
            refuse!(Declined, "the place to spawn `{name}` at is not finite");
        } else if kind == Kind::Body(None)
            && self.state.world.usage[usize::from(caller.0)].bodies == bodies_max
        {
            refuse!(Overloaded, "the limit is {bodies_max} characters for one mod");
        }
        self.make(Some(caller), kind, at)
    }

    pub(super) fn make(
        &mut self,
        maker: Option<ModId>,
        kind: Kind,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        let archetype = if let Kind::Instance(index) = kind {
            Some(&self.catalog.archetypes[index as usize])
        } else {
            None
        };
        let transform = Transform {
            translation: at.position,
            rotation: Quat::from_yaw(at.yaw),
            scale: Vec3::ONE,
        };
        let mut fresh = Entity::new(
            kind,
            maker,
            transform,
            archetype.map_or(Some(Rgba::WHITE), |it| it.facts.color),
        );
        fresh.is_painted = archetype.is_none_or(|it| it.facts.scene.is_none());
        let entity = self.insert(fresh)?;

        match archetype.map(|it| &it.facts.collider) {
            None => self.physics.add_body(entity, pose_of(&transform).position),
            Some(Some(collider)) => {
                let owner = owner_number(self.catalog, maker).unwrap_or(0);
                let collider = Collider { owner, ..*collider };
                self.physics.add_collider(entity, &collider, pose_of(&transform))
            }
            Some(None) => {}
        }
        self.ui.draw(&Change::Spawned {
            entity,
            look: archetype.map_or(Look::Body, |it| it.facts.look),
            transform,
        });
        self.work += cost::EVENT + if self.is_physical(entity) { cost::COLLIDER } else { 0 };
        let archetype = archetype.map_or(CHARACTER, |it| &it.name);
        self.emit_about(
            Level::Debug,
            maker,
            EventKind::Spawned { entity, archetype, position: at.position },
        );
        Ok(entity)
    }

    fn insert(&mut self, entity: Entity) -> Result<EntityId, Refusal> {
        let world = &mut self.state.world;
        let (usage, share) =
            (entity.maker.map(|maker| &mut world.usage[usize::from(maker.0)]), world.share);
        let is_body = matches!(entity.kind, Kind::Body(_));
        let has_room = usage.as_ref().is_none_or(|usage| usage.entities < share);
        let id = has_room.then(|| world.entities.insert(entity)).flatten();
        let id = id.ok_or_else(|| {
            refusal!(Overloaded, "the limit is {share} entities and parts for one mod")
        })?;
        if let Some(usage) = usage {
            usage.entities += 1;
            usage.bodies += u32::from(is_body);
        }
        Ok(id)
    }

    /// Each node on the way gets an entity, so that a colour can be passed down through them.
    pub(crate) fn part(
        &mut self,
        maker: Option<ModId>,
        from: EntityId,
        path: &str,
    ) -> Result<EntityId, Refusal> {
        let scene = match self.root_of(from)?.kind {
            Kind::Instance(archetype) => self.catalog.archetypes[archetype as usize].facts.scene,
            _ => None,
        };
        let node = self.state.world.entities.node(from);
        let missing = || {
            refusal!(Declined, "the entity has no part `{path}`, or its scene has not loaded yet")
        };
        if path.is_empty() {
            return Ok(from);
        }
        self.work += cost::COLLIDER;
        let scene = scene
            .filter(|&scene| self.physics.part(scene, node.part, path).is_some())
            .ok_or_else(missing)?;

        let (root, mut parent) = (node.entity, from);
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let entities = &self.state.world.entities;
            let part =
                self.physics.part(scene, entities.node(parent).part, name).ok_or_else(missing)?;
            let kind = Kind::Part { root, parent, part: part.id };
            let known = entities
                .family(root)
                .inspect(|_| self.work += cost::SCAN)
                .find(|&id| entities[id].kind == kind);
            self.work += cost::COLLIDER;
            parent = match known {
                Some(known) => known,
                None if entities.lineage(parent).count() > PART_DEPTH_MAX => {
                    refuse!(TooLarge, "the limit is {PART_DEPTH_MAX} names down to a part");
                }
                None => {
                    let (above, next_part) = (&entities[parent], entities[root].next_part);
                    let color =
                        if above.is_painted { part.color.and(above.color) } else { part.color };
                    let fresh = Entity {
                        is_painted: above.is_painted,
                        next_part,
                        ..Entity::new(kind, maker, part.transform, color)
                    };
                    let id = self.insert(fresh)?;
                    self.state.world.entities[root].next_part = Some(id);
                    #[cfg(feature = "net")]
                    if let Some(ledger) = &mut self.state.world.entities.ledger {
                        ledger.name_part(id.index, name);
                    }
                    id
                }
            };
        }
        Ok(parent)
    }

    pub(crate) fn despawn(&mut self, caller: ModId, entity: EntityId) -> Result<(), Refusal> {
        self.may_remove(caller, entity)?;
        self.remove(entity);
        Ok(())
    }

    /// Removes an instance or a body, with its parts and its ids.
    pub(super) fn remove(&mut self, root: EntityId) {
        self.dispossess(root);
        let is_physical = self.is_physical(root);
        let mut is_awaited = false;
        if is_physical {
            self.physics.remove(root);
            let declarer = self.declarer_of(&self.state.world.entities[root]);
            let hearer = declarer.and_then(|declarer| self.server_half(declarer));
            is_awaited = self.state.world.contacts.part_from(root)
                || hearer.is_some_and(|half| self.state[half].inbox.has_event_of(root));
            self.work += cost::COLLIDER + self.state.world.contacts.search_fuel();
        }
        let (world, mut next) = (&mut self.state.world, Some(root));
        while let Some(entity) = next.and_then(|id| world.entities.remove(id)) {
            for (role, id) in entity.ids.into_iter().enumerate() {
                let Some((holder, record)) = id else { continue };
                if is_physical && next == Some(root) {
                    world.ids.remember(holder, record, role, is_awaited);
                }
                world.ids.remove(holder, record);
                self.work += cost::LOOKUP + u64::from(world.share) / 8;
            }
            if let Some(usage) = entity.maker.map(|maker| &mut world.usage[usize::from(maker.0)]) {
                usage.entities -= 1;
                usage.bodies -= u32::from(matches!(entity.kind, Kind::Body(_)));
            }
            self.work += cost::DELIVERY;
            next = entity.next_part;
        }
        self.ui.draw(&Change::Despawned { entity: root });
        self.emit_about(Level::Debug, None, EventKind::Despawned { entity: root });
    }

    /// Removes what a mod has spawned, now that its server half has stopped, from the index `first`
    /// on. Gives the index to go on from, if it has done a piece's work before the end.
    pub(crate) fn clear_world_of(
        &mut self,
        owner: ModId,
        is_final: bool,
        first: u32,
    ) -> Option<u32> {
        for index in first..self.state.world.entities.span() {
            if self.work > self.catalog.limits.piece_fuel_max {
                return Some(index);
            }
            self.work += cost::SCAN;
            let Some(id) = self.state.world.entities.at(index) else { continue };
            let entity = &self.state.world.entities[id];
            if entity.maker == Some(owner) && !matches!(entity.kind, Kind::Part { .. }) {
                self.remove(id);
            } else if is_final && entity.label_writer == Some(owner) {
                self.reset_label(id);
            }
        }
        None
    }

    pub(crate) fn teleport(&mut self, entity: EntityId, translation: Vec3) {
        let transform = Transform { translation, ..self.state.world.entities[entity].transform };
        self.apply_row(None, entity, &Row::Transform(transform));
    }
}
