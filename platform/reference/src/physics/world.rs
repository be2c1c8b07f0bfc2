//! Implements the platform's physics and scene traits from the parts beside this file.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use pipit_core::math::{Pose, Shape, Vec3};
use pipit_core::platform::{
    AssetError, Capacity, Collider, Content, EntityId, Model, Object, Part, PartId, Physics, Ray,
    RayHit, Report, SceneId, Scenes, ensure_room,
};

use super::bodies::Bodies;
use super::broad_phase::Roles;
use super::contacts::Contacts;
use super::convex::Convex;
use super::mesh::Mesh;
use super::raycast;
use super::space::{self, narrow, widen};
use super::stage::{BODY_SHAPE, Form, MAP, Slot, Stage};
use super::touch::touch;
use super::work::{self, Work};
use crate::gltf::{self, Parts, Purpose};

/// Surfaces that were meant to meet still do after their positions were rounded.
const OVERLAP_METRES: f64 = 1e-4;
/// A body may be resting on anything this near.
const JOSTLE_METRES: f64 = 0.01;
/// More than the tables hold for one entity, one body, or four contacts.
const RECORD_BYTES_MAX: usize = 256;

/// A collision world that reads its maps and scenes from glTF.
///
/// It allocates only in [`open`](Physics::open) and while it loads, and caps each call's work.
///
/// ```
/// use pipit_core::math::{Pose, Shape, Vec3};
/// use pipit_core::platform::{Capacity, Collider, EntityId, Model, Physics, Ray};
/// use pipit_reference::World;
///
/// let mut world = World::default();
/// world.open(&Capacity::new(64, 4, 64)).unwrap();
/// let ball = Collider::solid(Model::Shape(Shape::Sphere { radius: 1.0 }));
/// world.add_collider(EntityId { index: 0, generation: 0 }, &ball, Pose::at(Vec3::UP * 5.0));
///
/// let up = Ray::new(Vec3::ZERO, Vec3::UP, 10.0);
/// assert_eq!(world.raycast(&up).map(|hit| hit.distance), Some(4.0));
/// ```
pub struct World {
    capacity: Capacity,
    pub(super) stage: Stage,
    pub(super) bodies: Bodies,
    pub(super) contacts: Contacts,
    /// By scene id.
    parts: Vec<Parts>,
    last_query_fuel: u64,
}

impl Default for World {
    fn default() -> Self {
        Self::new(Capacity::new(0, 0, 0))
    }
}

impl World {
    fn new(capacity: Capacity) -> Self {
        Self {
            capacity,
            stage: Stage::new(capacity.entities),
            bodies: Bodies::new(capacity.bodies),
            contacts: Contacts::new(&capacity),
            parts: Vec::new(),
            last_query_fuel: 0,
        }
    }

    fn add(
        &mut self,
        entity: EntityId,
        model: Model,
        pose: Pose,
        roles: Roles,
        owner: Option<u16>,
    ) {
        self.stage.add(entity, model, pose, roles);
        self.contacts.added(entity.index, owner);
        self.jostle_bodies_at(entity.index);
    }

    fn jostle_bodies_at(&mut self, slot: Slot) {
        if self.stage.roles(slot).has(Roles::BLOCKS_BODIES) {
            self.bodies.jostle(&self.stage.loose_bounds(slot).grown(JOSTLE_METRES));
        }
    }

    fn load(
        &self,
        path: &str,
        content: &dyn Content,
        purpose: Purpose,
    ) -> Result<(Mesh, Parts), AssetError> {
        let meshes = self.stage.map.iter().chain(&self.stage.meshes);
        let triangles_used = meshes.map(Mesh::triangle_count).sum::<usize>() as u32;
        let limits = gltf::Limits {
            file_bytes: self.capacity.scene_bytes,
            triangles: self.capacity.triangles.saturating_sub(triangles_used),
        };
        let (triangles, parts) = gltf::load(path, content, purpose, limits)?;
        Ok((Mesh::new(triangles)?, parts))
    }
}

impl Physics for World {
    fn open(&mut self, capacity: &Capacity) -> Result<(), AssetError> {
        // The old world goes first, so that the two never need memory together.
        self.close();
        let records =
            [capacity.entities, capacity.bodies, capacity.contacts / 4].map(|it| it as usize);
        ensure_room(records.iter().sum::<usize>() * RECORD_BYTES_MAX)?;
        *self = Self::new(*capacity);
        Ok(())
    }

    fn close(&mut self) {
        *self = Self::default();
    }

    fn add_collider(&mut self, entity: EntityId, collider: &Collider, pose: Pose) {
        let roles = Roles::PRESENT
            .with(Roles::BLOCKS_BODIES, collider.blocks_bodies)
            .with(Roles::BLOCKS_RAYS, collider.blocks_rays)
            .with(Roles::REPORTS_CONTACTS, collider.reports_contacts);
        self.add(entity, collider.model, pose, roles, Some(collider.owner));
    }

    fn add_body(&mut self, entity: EntityId, position: Vec3) {
        self.add(entity, Model::Shape(BODY_SHAPE), Pose::at(position), Roles::PRESENT, None);
        self.bodies.add(entity.index, widen(position));
    }

    fn set_pose(&mut self, entity: EntityId, pose: Pose) {
        let Some(slot) = self.stage.find(entity) else { return };
        let body = self.bodies.get_mut(slot);
        let pose = if body.is_some() { Pose::at(pose.position) } else { pose };
        if pose == self.stage.pose(slot) {
            return;
        }
        if let Some(body) = body {
            body.place(widen(pose.position));
        }
        self.jostle_bodies_at(slot);
        self.stage.set_pose(slot, pose);
        self.jostle_bodies_at(slot);
        self.contacts.changed(slot);
    }

    fn steer(&mut self, entity: EntityId, velocity: Vec3) {
        if let Some(body) = self.stage.find(entity).and_then(|slot| self.bodies.get_mut(slot)) {
            body.steer(widen(velocity));
        }
    }

    fn remove(&mut self, entity: EntityId) {
        let Some(slot) = self.stage.find(entity) else { return };
        self.jostle_bodies_at(slot);
        self.bodies.remove(slot);
        self.contacts.forget(slot);
        self.stage.remove(slot);
    }

    fn step(&mut self, seconds: f32, report: &mut dyn Report) {
        let Self { capacity, stage, bodies, contacts, .. } = self;
        let for_bodies = Work::new(work::bodies_per_step(capacity));
        bodies.step(stage, contacts, seconds.into(), report, &for_bodies);
        contacts.step(stage, report, &Work::new(work::colliders_per_step(capacity)));
    }

    fn raycast(&mut self, ray: &Ray) -> Option<RayHit> {
        let direction = widen(ray.direction).try_normalize()?;
        let ray = space::Ray::new(widen(ray.origin), direction, ray.distance_max.into());
        let work = Work::new(2 * work::RAY_MAX);
        let nearest = raycast::cast(&self.stage, &ray, Roles::BLOCKS_RAYS, &work);
        self.last_query_fuel = work.as_fuel();
        let (slot, hit) = nearest?;
        let object = self.stage.object(slot);
        Some(RayHit::new(object, hit.distance as f32, narrow(hit.normal)))
    }

    fn overlap(
        &mut self,
        shape: &Shape,
        pose: Pose,
        found: &mut dyn FnMut(Object) -> ControlFlow<()>,
    ) {
        let (stage, probe) = (&self.stage, Form::Convex(Convex::new(shape, pose.into())));
        let mut is_done_after = |slot, work: &Work| {
            touch(&probe, &stage.form(slot), OVERLAP_METRES, work).is_some()
                && found(stage.object(slot)).is_break()
        };
        let (on_map, work) = (Work::new(work::PAIR_MAX), Work::new(work::OVERLAP_MAX));
        if !is_done_after(MAP, &on_map) {
            let bounds = probe.bounds().grown(OVERLAP_METRES);
            let mut search = stage.near(bounds, Roles::PRESENT, &work);
            while search.next_within(0.0).is_some_and(|slot| !is_done_after(slot, &work)) {}
        }
        self.last_query_fuel = on_map.as_fuel() + work.as_fuel();
    }

    fn last_query_fuel(&self) -> u64 {
        self.last_query_fuel
    }

    fn save(&self, out: &mut dyn FnMut(&[u8])) {
        if cfg!(feature = "save") {
            super::save::write(self, out);
        }
    }

    fn resume(&mut self, saved: &[u8]) -> Result<bool, AssetError> {
        if cfg!(feature = "save") { super::save::restore(self, saved) } else { Ok(false) }
    }
}

impl Scenes for World {
    fn load_map(&mut self, path: Option<&str>, content: &dyn Content) -> Result<(), AssetError> {
        // The old map's triangles do not count against the new one.
        self.stage.map = Some(Mesh::default());
        let loaded = path.map(|path| self.load(path, content, Purpose::Map)).transpose()?;
        self.stage.map = loaded.map(|(mesh, _)| mesh);
        Ok(())
    }

    fn load_scene(
        &mut self,
        scene: SceneId,
        path: &str,
        content: &dyn Content,
    ) -> Result<(), AssetError> {
        let (mesh, parts) = self.load(path, content, Purpose::Scene)?;
        let index = scene.0 as usize;
        let count = self.parts.len().max(index + 1);
        self.stage.meshes.try_reserve(count - self.parts.len())?;
        self.parts.try_reserve(count - self.parts.len())?;
        self.stage.meshes.resize_with(count, Mesh::default);
        self.parts.resize_with(count, Parts::default);
        (self.stage.meshes[index], self.parts[index]) = (mesh, parts);
        Ok(())
    }

    fn forget_from(&mut self, first: SceneId) {
        self.stage.meshes.truncate(first.0 as usize);
        self.parts.truncate(first.0 as usize);
    }

    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        self.parts.get(scene.0 as usize)?.find(from, path)
    }
}
