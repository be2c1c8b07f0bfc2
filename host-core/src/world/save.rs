//! The world in a save, and telling a platform of it again.

use core::ops::Range;

use pipit_interp::room::filled;

use super::entities::{Entity, EntityKind};
use super::spawning::PART_DEPTH_MAX;
use super::{Stage, World};
use crate::base::EntityId;
use crate::base::math::{Rgba, Transform};
use crate::base::save::{Flaw, Got, Put, Reader, Writer, sound};
use crate::catalog::Catalog;
use crate::platform::{AssetError, Change, PartId, Physics, SceneId};

impl Put for World {
    fn put(&self, to: &mut Writer<'_>) {
        let Self {
            entities,
            ids,
            contacts,
            bodies,
            is_placing,
            unknown_fields,
            usage: _,
            share: _,
            replica: _,
            found: _,
            touched: _,
        } = self;
        to.put((entities, ids, bodies, contacts, is_placing));
        unknown_fields.iter().for_each(|fields| to.list(fields));
    }
}

impl World {
    /// Fills a world that has its players and nothing else. The platform hears nothing yet.
    pub(crate) fn restore(&mut self, catalog: &Catalog, from: &mut Reader<'_>) -> Got {
        self.entities.restore(from)?;
        self.count_restored(catalog)?;
        self.check_families(catalog)?;
        self.restore_ids(catalog, from)?;
        self.restore_bodies(catalog.spawn_points.len(), from)?;
        self.contacts.restore(from)?;
        self.is_placing = from.get()?;
        self.unknown_fields.iter_mut().try_for_each(|fields| from.fill(fields))
    }

    /// Counts each entity against its maker's share.
    fn count_restored(&mut self, catalog: &Catalog) -> Got {
        for Entity { kind, maker, transform, color, .. } in
            self.entities.ids().map(|id| &self.entities[id])
        {
            let (Transform { translation, rotation, scale }, is_body) =
                (transform, matches!(kind, EntityKind::Body(_)));
            let is_finite = translation.is_finite()
                && rotation.is_finite()
                && scale.is_finite()
                && color.is_none_or(|it| it.is_finite());
            sound(match *kind {
                EntityKind::Instance(archetype) => {
                    is_finite && (archetype as usize) < catalog.archetypes.len()
                }
                EntityKind::Body(_) => is_finite,
                // It may be as its scene has it.
                EntityKind::Part { .. } => true,
            })?;
            let Some(maker) = *maker else {
                sound(is_body)?;
                continue;
            };
            let usage = &mut self.usage[usize::from(maker.0)];
            (usage.entities, usage.bodies) =
                (usage.entities + 1, usage.bodies + u32::from(is_body));
            sound(
                catalog[maker].server.is_some()
                    && usage.entities <= self.share
                    && usage.bodies <= catalog.limits.bodies_per_mod_max,
            )?;
        }
        Ok(())
    }

    /// Each part must be in its instance's list just once, and ahead of its parent, which is older.
    fn check_families(&self, catalog: &Catalog) -> Got {
        let (entities, mut is_listed) =
            (&self.entities, filled(false, self.entities.span() as usize)?);
        for instance in entities.ids().filter(|&id| !entities[id].is_part()) {
            let mut next = entities[instance].next_part;
            sound(next.is_none() || self.scene_of(catalog, instance).is_some())?;
            let is_its = |id| {
                entities.get(id).is_some_and(
                    |it| matches!(it.kind, EntityKind::Part { root, .. } if root == instance),
                )
            };
            while let Some(id) = next {
                sound(is_its(id) && !core::mem::replace(&mut is_listed[id.index as usize], true))?;
                let EntityKind::Part { parent, .. } = entities[id].kind else {
                    return Err(Flaw::Unsound);
                };
                sound(parent == instance || is_its(parent) && !is_listed[parent.index as usize])?;
                next = entities[id].next_part;
            }
        }
        let parts = || entities.ids().filter(|&id| entities[id].is_part());
        sound(parts().all(|id| is_listed[id.index as usize]))?;
        sound(parts().all(|id| entities.lineage(id).nth(PART_DEPTH_MAX + 1).is_none()))
    }

    fn scene_of(&self, catalog: &Catalog, instance: EntityId) -> Option<SceneId> {
        catalog.archetypes[self.archetype_of(instance)? as usize].facts.scene
    }

    /// Tells the platform of each instance and body with such an index, and of its parts.
    pub(crate) fn show(&mut self, stage: &mut Stage<'_, '_>, indices: Range<u32>) -> Got {
        for index in indices {
            let Some(root) = self.entities.at(index).filter(|&it| !self.entities[it].is_part())
            else {
                continue;
            };
            self.introduce(stage, root);
            self.show_rows(stage, root);
            let Some(scene) = self.scene_of(stage.cx.catalog, root) else { continue };
            // A colour runs down from a part, so those above go first.
            for depth in 1..=PART_DEPTH_MAX {
                let (mut next, mut has_any) = (self.entities[root].next_part, false);
                while let Some(id) = next {
                    next = self.entities[id].next_part;
                    if self.entities.lineage(id).count() == depth + 1 {
                        self.find_again(stage.physics, scene, id)?;
                        self.show_rows(stage, id);
                        has_any = true;
                    }
                }
                if !has_any {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Each engine numbers parts in its own way. While a scene is streaming in, the saved number stands.
    fn find_again(&mut self, physics: &dyn Physics, scene: SceneId, id: EntityId) -> Got {
        let EntityKind::Part { root, parent, .. } = self.entities[id].kind else { return Ok(()) };
        match physics.part(scene, self.entities.node(parent).part, self.entities.part_name(id)) {
            Some(found) => {
                self.entities[id].kind = EntityKind::Part { root, parent, part: found.id }
            }
            None => sound(physics.part(scene, PartId::ROOT, "").is_none())?,
        }
        Ok(())
    }

    fn show_rows(&self, Stage { cx, ui, .. }: &mut Stage<'_, '_>, id: EntityId) {
        let (node, entity) = (self.entities.node(id), &self.entities[id]);
        if entity.is_part() {
            ui.draw(&Change::Moved { node, transform: entity.transform });
        }
        let facts = self.archetype_of(id).map(|it| &cx.catalog.archetypes[it as usize].facts);
        let is_as_spawned = |color| match facts {
            Some(facts) => facts.scene.is_none() && facts.color == Some(color),
            None => !entity.is_part() && color == Rgba::WHITE,
        };
        if let Some(color) = entity.color.filter(|&it| entity.is_painted && !is_as_spawned(it)) {
            ui.draw(&Change::Painted { node, color });
        }
        entity.label.iter().for_each(|label| ui.draw(&Change::Labelled { node, label }));
    }

    /// The last of showing: who walks where, and then what the physics has saved of itself.
    pub(crate) fn resume_physics(
        &mut self,
        stage: &mut Stage<'_, '_>,
        saved: &[u8],
    ) -> Result<(), AssetError> {
        self.show_bodies(stage);
        if !stage.physics.resume(saved)? {
            self.contacts.count_afresh();
        }
        Ok(())
    }
}
