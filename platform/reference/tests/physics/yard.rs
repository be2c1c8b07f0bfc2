//! A world to test in, which checks and keeps what it is told.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{
    Capacity, Collider, EntityId, Model, Object, Physics, Ray, RayHit, Report, SceneId, Scenes,
};
use pipit_reference::World;

use crate::gltf_files::{Files, Gltf, PATH, Triangle};

pub(crate) const TICK: f32 = 1.0 / 60.0;
/// The height of the centre of a body that stands at y = 0.
pub(crate) const STANDING: f32 = 0.9;

pub(crate) fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub(crate) fn cuboid(x: f32, y: f32, z: f32) -> Model {
    Model::Shape(Shape::Box { size: v(x, y, z) })
}

pub(crate) fn ball(radius: f32) -> Model {
    Model::Shape(Shape::Sphere { radius })
}

pub(crate) fn reporting(model: Model) -> Collider {
    let mut collider = Collider::solid(model);
    collider.reports_contacts = true;
    collider
}

pub(crate) fn zone(model: Model) -> Collider {
    let mut collider = reporting(model);
    (collider.blocks_bodies, collider.blocks_rays) = (false, false);
    collider
}

/// A turn about +Z.
pub(crate) fn roll(degrees: f32) -> Quat {
    let (z, w) = libm::sincosf(degrees.to_radians() / 2.0);
    Quat { x: 0.0, y: 0.0, z, w }
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3, metres: f32) {
    assert!((found - expected).length() <= metres, "{found:?} is not {expected:?}");
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) positions: BTreeMap<EntityId, Vec3>,
    pub(crate) touching: BTreeSet<(Object, Object)>,
    pub(crate) moves: usize,
    pub(crate) points: Vec<Vec3>,
    pub(crate) partings: usize,
}

impl Report for Log {
    fn moved(&mut self, body: EntityId, position: Vec3) {
        self.positions.insert(body, position);
        self.moves += 1;
    }

    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        assert!(self.touching.insert((a.min(b), a.max(b))), "{a:?} touched {b:?} twice");
        self.points.push(point);
    }

    fn parted(&mut self, a: Object, b: Object) {
        assert!(self.touching.remove(&(a.min(b), a.max(b))), "{a:?} never touched {b:?}");
        self.partings += 1;
    }
}

pub(crate) struct Yard {
    pub(crate) world: World,
    pub(crate) log: Log,
    entities: u32,
    scenes: u32,
}

impl Yard {
    pub(crate) fn with_capacity(capacity: Capacity) -> Self {
        let mut world = World::default();
        world.open(&capacity).unwrap();
        world.load_map(None, &Files::default()).unwrap();
        Self { world, log: Log::default(), entities: 0, scenes: 0 }
    }

    pub(crate) fn flat() -> Self {
        Self::with_capacity(Capacity::new(64, 4, 64))
    }

    pub(crate) fn mapped(triangles: &[Triangle]) -> Self {
        let mut yard = Self::flat();
        yard.world.load_map(Some(PATH), &Gltf::of(triangles).files()).unwrap();
        yard
    }

    pub(crate) fn scene(&mut self, triangles: &[Triangle]) -> Model {
        let scene = SceneId(self.scenes);
        self.scenes += 1;
        self.world.load_scene(scene, PATH, &Gltf::of(triangles).files()).unwrap();
        Model::Scene(scene)
    }

    pub(crate) fn add_posed(&mut self, collider: Collider, pose: Pose) -> EntityId {
        let entity = self.next_entity();
        self.world.add_collider(entity, &collider, pose);
        entity
    }

    pub(crate) fn add(&mut self, collider: Collider, position: Vec3) -> EntityId {
        self.add_posed(collider, Pose::at(position))
    }

    pub(crate) fn solid(&mut self, model: Model, position: Vec3) -> EntityId {
        self.add(Collider::solid(model), position)
    }

    pub(crate) fn body(&mut self, centre: Vec3) -> EntityId {
        let entity = self.next_entity();
        self.world.add_body(entity, centre);
        self.log.positions.insert(entity, centre);
        entity
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.world.step(TICK, &mut self.log));
    }

    /// Where the body is afterwards.
    pub(crate) fn walk(&mut self, body: EntityId, velocity: Vec3, ticks: u32) -> Vec3 {
        self.world.steer(body, velocity);
        self.run(ticks);
        self.position(body)
    }

    pub(crate) fn position(&self, body: EntityId) -> Vec3 {
        self.log.positions[&body]
    }

    #[track_caller]
    pub(crate) fn assert_still(&mut self) {
        let moves = self.log.moves;
        self.run(30);
        assert_eq!(self.log.moves, moves, "a body is still moving");
    }

    pub(crate) fn are_touching(&self, a: EntityId, b: EntityId) -> bool {
        self.log.touching.contains(&(Object::Entity(a.min(b)), Object::Entity(a.max(b))))
    }

    pub(crate) fn cast(&mut self, origin: Vec3, direction: Vec3) -> Option<RayHit> {
        let direction = direction.normalized().unwrap();
        self.world.raycast(&Ray::new(origin, direction, Capacity::EXTENT_MAX))
    }

    pub(crate) fn overlap(&mut self, shape: Shape, position: Vec3) -> Vec<Object> {
        let mut found = Vec::new();
        self.world.overlap(&shape, Pose::at(position), &mut |object| {
            found.push(object);
            ControlFlow::Continue(())
        });
        found.sort();
        found
    }

    fn next_entity(&mut self) -> EntityId {
        self.entities += 1;
        EntityId { index: self.entities - 1, generation: 7 }
    }
}
