//! Making entities and their parts, and removing them.

use super::entities::{Entity, EntityKind};
use super::reach::declarer_of;
use super::rows::Row;
use super::{Stage, World, owner_number, pose_of};
use crate::base::math::{Quat, Rgba, Transform, Vec3};
use crate::base::{EntityId, ModId, Refusal, cost, refusal, refuse};
use crate::catalog::NameKind;
use crate::content::SpawnPoint;
use crate::event::{EventKind, Level};
use crate::platform::{Change, Collider, Look};

/// The host's own archetype: a player's body.
const CHARACTER: &str = "character";
/// How many named nodes deep a part can lie.
pub(super) const PART_DEPTH_MAX: usize = 32;
/// Removing an id shifts all that follow it, so a despawn removes any more than this in one sweep.
const IDS_REMOVED_SINGLY_MAX: usize = 16;

impl World {
    pub(crate) fn spawn(
        &mut self,
        stage: &mut Stage<'_, '_>,
        caller: ModId,
        name: &str,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        stage.cx.work += cost::LOOKUP;
        let archetype = stage.cx.catalog.resolve(caller, NameKind::Archetype, name);
        if archetype.is_none() && name != CHARACTER {
            refuse!(Declined, "no enabled mod declares the archetype `{name}`");
        }
        self.spawn_resolved(stage, caller, name, archetype, at)
    }

    /// With no archetype, it is a character.
    pub(crate) fn spawn_resolved(
        &mut self,
        stage: &mut Stage<'_, '_>,
        caller: ModId,
        name: &str,
        archetype: Option<u32>,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        let kind = archetype.map_or(EntityKind::Body(None), EntityKind::Instance);
        let bodies_max = stage.cx.catalog.limits.bodies_per_mod_max;
        if !at.position.is_finite() || !at.yaw.is_finite() {
            refuse!(Declined, "the place to spawn `{name}` at is not finite");
        } else if kind == EntityKind::Body(None)
            && self.usage[usize::from(caller.0)].bodies == bodies_max
        {
            refuse!(Overloaded, "the limit is {bodies_max} characters for one mod");
        }
        self.make(stage, Some(caller), kind, at)
    }

    pub(super) fn make(
        &mut self,
        stage: &mut Stage<'_, '_>,
        maker: Option<ModId>,
        kind: EntityKind,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        let catalog = stage.cx.catalog;
        let archetype = if let EntityKind::Instance(index) = kind {
            Some(&catalog.archetypes[index as usize])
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

        self.introduce(stage, entity);
        stage.cx.work += cost::EVENT
            + if self.is_physical(stage.cx.catalog, entity) { cost::COLLIDER } else { 0 };
        let archetype = archetype.map_or(CHARACTER, |it| &it.name);
        stage.cx.emit_about(
            Level::Debug,
            maker,
            EventKind::Spawned { entity, archetype, position: at.position },
        );
        Ok(entity)
    }

    /// Tells the platform of an instance or a body.
    pub(super) fn introduce(&self, stage: &mut Stage<'_, '_>, entity: EntityId) {
        let (catalog, Entity { maker, transform, .. }) = (stage.cx.catalog, &self.entities[entity]);
        let facts = self.archetype_of(entity).map(|it| &catalog.archetypes[it as usize].facts);
        match facts.map(|it| it.collider) {
            None => stage.physics.add_body(entity, pose_of(transform).position),
            Some(Some(collider)) => {
                let collider =
                    Collider { owner: owner_number(catalog, *maker).unwrap_or(0), ..collider };
                stage.physics.add_collider(entity, &collider, pose_of(transform))
            }
            Some(None) => {}
        }
        let look = facts.map_or(Look::Body, |it| it.look);
        stage.ui.draw(&Change::Spawned { entity, look, transform: *transform });
    }

    fn insert(&mut self, entity: Entity) -> Result<EntityId, Refusal> {
        let (usage, share) =
            (entity.maker.map(|maker| &mut self.usage[usize::from(maker.0)]), self.share);
        let is_body = matches!(entity.kind, EntityKind::Body(_));
        let is_within_share = usage.as_ref().is_none_or(|usage| usage.entities < share);
        let id = is_within_share.then(|| self.entities.insert(entity)).flatten();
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
        stage: &mut Stage<'_, '_>,
        maker: Option<ModId>,
        from: EntityId,
        path: &str,
    ) -> Result<EntityId, Refusal> {
        let scene = match self.root_of(from)?.kind {
            EntityKind::Instance(archetype) => {
                stage.cx.catalog.archetypes[archetype as usize].facts.scene
            }
            _ => None,
        };
        let node = self.entities.node(from);
        let missing = || {
            refusal!(Declined, "the entity has no part `{path}`, or its scene has not loaded yet")
        };
        if path.is_empty() {
            return Ok(from);
        }
        stage.cx.work += cost::COLLIDER;
        let scene = scene
            .filter(|&scene| stage.physics.part(scene, node.part, path).is_some())
            .ok_or_else(missing)?;

        let (root, mut parent) = (node.entity, from);
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let entities = &self.entities;
            let part =
                stage.physics.part(scene, entities.node(parent).part, name).ok_or_else(missing)?;
            let kind = EntityKind::Part { root, parent, part: part.id };
            let known = entities
                .family(root)
                .inspect(|_| stage.cx.work += cost::SCAN)
                .find(|&id| entities[id].kind == kind);
            stage.cx.work += cost::COLLIDER;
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
                    self.entities[root].next_part = Some(id);
                    self.entities.name_part(id, name);
                    id
                }
            };
        }
        Ok(parent)
    }

    pub(crate) fn despawn(
        &mut self,
        stage: &mut Stage<'_, '_>,
        caller: ModId,
        entity: EntityId,
    ) -> Result<(), Refusal> {
        self.may_remove(stage.cx.catalog, caller, entity)?;
        self.remove(stage, entity);
        Ok(())
    }

    /// Removes an instance or a body, with its parts and its ids.
    pub(super) fn remove(&mut self, stage: &mut Stage<'_, '_>, root: EntityId) {
        self.dispossess(stage, root);
        let is_physical = self.is_physical(stage.cx.catalog, root);
        let mut is_awaited = false;
        if is_physical {
            stage.physics.remove(root);
            let (catalog, inboxes) = (stage.cx.catalog, &stage.inboxes);
            let declarer = declarer_of(catalog, &self.entities[root]);
            is_awaited = self.contacts.part_from(root)
                || declarer.is_some_and(|declarer| inboxes.has_event_of(catalog, declarer, root));
            stage.cx.work += cost::COLLIDER + self.contacts.search_fuel();
        }
        let is_first_model = stage.cx.catalog.limits.fuel_model.is_first();
        // By role, since all parts have the same spawner and the same declarer.
        let (mut next, mut removed_ids, mut to_sweep) = (Some(root), 0, [None; 2]);
        while let Some(entity) = next.and_then(|id| self.entities.remove(id)) {
            for (role, id) in entity.ids.into_iter().enumerate() {
                let Some((holder, record)) = id else { continue };
                if is_physical && next == Some(root) {
                    self.ids.remember(holder, record, role, is_awaited);
                }
                removed_ids += 1;
                if removed_ids <= IDS_REMOVED_SINGLY_MAX || is_first_model {
                    self.ids.remove(holder, record);
                    stage.cx.work += cost::LOOKUP + u64::from(self.share) / 8;
                } else {
                    self.ids.blank(holder, record);
                    to_sweep[role] = Some(holder);
                }
            }
            if let Some(usage) = entity.maker.map(|maker| &mut self.usage[usize::from(maker.0)]) {
                usage.entities -= 1;
                usage.bodies -= u32::from(matches!(entity.kind, EntityKind::Body(_)));
            }
            stage.cx.work += cost::DELIVERY;
            next = entity.next_part;
        }
        for holder in to_sweep.into_iter().flatten() {
            stage.cx.work += self.ids.sweep(holder) * 2 * cost::SCAN;
        }
        stage.ui.draw(&Change::Despawned { entity: root });
        stage.cx.emit_about(Level::Debug, None, EventKind::Despawned { entity: root });
    }

    /// Removes what a mod has spawned, now that its server half has stopped, from the index `first`
    /// on. Gives the index to go on from, if it has done a piece's work before the end.
    pub(crate) fn clear_world_of(
        &mut self,
        stage: &mut Stage<'_, '_>,
        owner: ModId,
        is_final: bool,
        first: u32,
    ) -> Option<u32> {
        for index in first..self.entities.span() {
            if stage.cx.work > stage.cx.catalog.limits.piece_fuel_max {
                return Some(index);
            }
            stage.cx.work += cost::SCAN;
            let Some(id) = self.entities.at(index) else { continue };
            let entity = &self.entities[id];
            if entity.maker == Some(owner) && !matches!(entity.kind, EntityKind::Part { .. }) {
                self.remove(stage, id);
            } else if is_final && entity.label_writer == Some(owner) {
                self.reset_label(stage, id);
            }
        }
        None
    }

    pub(crate) fn teleport(
        &mut self,
        stage: &mut Stage<'_, '_>,
        entity: EntityId,
        translation: Vec3,
    ) {
        let transform = Transform { translation, ..self.entities[entity].transform };
        self.apply_row(stage, None, entity, &Row::Transform(transform));
    }
}
