//! What is where: the map, the meshes of scenes, and each entity's form and pose.

use alloc::{vec, vec::Vec};

use pipit_core::codec::{Got, Put, Writer, sound};
use pipit_core::math::{Pose, Shape};
use pipit_core::platform::{EntityId, Model, Object, body};

use super::broad_phase::{BroadPhase, Roles};
use super::convex::Convex;
use super::mesh::Mesh;
use super::save::{Reader, Within};
use super::search::{Hierarchy, Search};
use super::space::{Bounds, Frame, Ray};
use super::work::Work;

pub(super) const BODY_SHAPE: Shape =
    Shape::Capsule { radius: body::RADIUS, length: body::HEIGHT - 2.0 * body::RADIUS };

/// An entity's index, or [`MAP`].
pub(super) type Slot = u32;
pub(super) const MAP: Slot = Slot::MAX;

/// The geometry of the map or of one entity, in the world.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// Everything below y = 0.
    Ground,
    Convex(Convex),
    /// A surface with nothing inside.
    Mesh(&'a Mesh, Frame),
}

impl Form<'_> {
    pub(super) fn bounds(&self) -> Bounds {
        match self {
            Self::Ground => Bounds { min: Bounds::EMPTY.max, max: Bounds::EMPTY.min.with_y(0.0) },
            Self::Convex(convex) => convex.bounds(),
            Self::Mesh(mesh, frame) => frame.bounds_out(&mesh.whole_bounds()),
        }
    }
}

#[derive(Clone, Copy)]
struct Entity {
    generation: u32,
    model: Model,
    pose: Pose,
}

pub(super) struct Stage {
    /// `None` is endless flat ground.
    pub(super) map: Option<Mesh>,
    /// By scene id.
    pub(super) meshes: Vec<Mesh>,
    entities: Vec<Entity>,
    broad_phase: BroadPhase,
}

impl Stage {
    pub(super) fn new(entities: u32) -> Self {
        let pose = Pose::at(Default::default());
        let vacant = Entity { generation: 0, model: Model::Shape(BODY_SHAPE), pose };
        Self {
            map: Some(Mesh::default()),
            meshes: Vec::new(),
            entities: vec![vacant; entities as usize],
            broad_phase: BroadPhase::new(entities),
        }
    }

    pub(super) fn add(&mut self, id: EntityId, model: Model, pose: Pose, roles: Roles) {
        self.entities[id.index as usize] = Entity { generation: id.generation, model, pose };
        self.broad_phase.insert(id.index, &self.form(id.index).bounds(), roles);
    }

    pub(super) fn set_pose(&mut self, slot: Slot, pose: Pose) {
        self.entities[slot as usize].pose = pose;
        self.broad_phase.update(slot, &self.form(slot).bounds());
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        self.broad_phase.remove(slot);
    }

    /// The entity's slot, if the entity is here.
    pub(super) fn find(&self, id: EntityId) -> Option<Slot> {
        let entity = self.entities.get(id.index as usize)?;
        (entity.generation == id.generation && self.roles(id.index).has(Roles::PRESENT))
            .then_some(id.index)
    }

    pub(super) fn slot_count(&self) -> u32 {
        self.entities.len() as u32
    }

    pub(super) fn id(&self, slot: Slot) -> EntityId {
        EntityId { index: slot, generation: self.entities[slot as usize].generation }
    }

    pub(super) fn object(&self, slot: Slot) -> Object {
        if slot == MAP { Object::Map } else { Object::Entity(self.id(slot)) }
    }

    pub(super) fn pose(&self, slot: Slot) -> Pose {
        self.entities[slot as usize].pose
    }

    pub(super) fn roles(&self, slot: Slot) -> Roles {
        self.broad_phase.roles(slot)
    }

    /// For a slot that a save has named.
    pub(super) fn has(&self, slot: Slot) -> bool {
        slot < self.slot_count() && self.roles(slot).has(Roles::PRESENT)
    }

    /// A box that holds the entity, and a little more.
    pub(super) fn loose_bounds(&self, slot: Slot) -> Bounds {
        self.broad_phase.bounds(slot)
    }

    pub(super) fn form(&self, slot: Slot) -> Form<'_> {
        if slot == MAP {
            return self.map.as_ref().map_or(Form::Ground, |mesh| Form::Mesh(mesh, Frame::WORLD));
        }
        let Entity { model, pose, .. } = &self.entities[slot as usize];
        match model {
            Model::Shape(shape) => Form::Convex(Convex::new(shape, Frame::from(*pose))),
            Model::Scene(scene) => {
                let mesh = self.meshes.get(scene.0 as usize).unwrap_or(Mesh::EMPTY);
                Form::Mesh(mesh, Frame::from(*pose))
            }
        }
    }

    /// Searches the entities with `role` by the square of their gap from `bounds`.
    pub(super) fn near<'a>(
        &'a self,
        bounds: Bounds,
        role: Roles,
        work: &'a Work,
    ) -> Search<'a, impl Hierarchy, impl Fn(&Bounds) -> f64> {
        Search::new(self.broad_phase.with_role(role), work, move |node| bounds.gap_squared(node))
    }

    /// Searches the entities with `role` by their distance along `ray`.
    pub(super) fn along<'a>(
        &'a self,
        ray: &'a Ray,
        role: Roles,
        work: &'a Work,
    ) -> Search<'a, impl Hierarchy, impl Fn(&Bounds) -> f64> {
        Search::new(self.broad_phase.with_role(role), work, |node| ray.distance_to(node))
    }
}

impl Put for Stage {
    fn put(&self, to: &mut Writer<'_>) {
        self.broad_phase.save(to, &|to, slot| to.put(Within(self.pose(slot))));
    }
}

impl Stage {
    pub(super) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        /// More than the slack and the rounding of any box.
        const LOOSENESS_METRES_MAX: f64 = 2.0;
        let Self { entities, broad_phase, .. } = self;
        broad_phase.restore(from, &mut |from, slot| {
            from.get().map(|Within(it)| entities[slot as usize].pose = it)
        })?;
        sound((0..self.slot_count()).filter(|&slot| self.has(slot)).all(|slot| {
            let (tight, loose) = (self.form(slot).bounds(), self.loose_bounds(slot));
            let margin = LOOSENESS_METRES_MAX + (tight.max - tight.min).max_element();
            loose.grown(margin).contains(&tight) && tight.grown(margin).contains(&loose)
        }))
    }
}
