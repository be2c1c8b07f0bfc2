//! Drives a platform for one check, and keeps the story that a failure tells.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt::{self, Display};
use core::ops::ControlFlow;

use pipit_core::math::{Pose, Shape, Vec3};
use pipit_core::platform::{
    Capacity, Collider, EntityId, Object, Physics, Play, Ray, RayHit, SceneId, Services,
};

use crate::fixtures::Fixtures;
use crate::ledger::Ledger;
use crate::{Fault, Verdict, words};

pub(crate) const CAPACITY: Capacity = Capacity::new(32, 4, 16);
pub(crate) const TICK_SECONDS: f32 = 1.0 / 60.0;
/// Engines round their shapes, and keep a skin around their characters.
pub(crate) const TOLERANCE_METRES: f32 = 0.05;

/// An error ends a check early, with that verdict.
pub(crate) type Checked<T = ()> = Result<T, Verdict>;

pub(crate) trait Subject {
    fn services(&mut self) -> Services<'_>;
    fn playing(&self) -> Vec<Play>;
    fn walk(&mut self, body: EntityId, velocity: Vec3);
}

/// What a check keeps from one frame to the next.
#[derive(Default)]
pub(crate) struct Notes {
    story: Vec<String>,
    entity_count: u32,
    pub(crate) ledger: Ledger,
}

pub(crate) struct Bench<'a> {
    subject: &'a mut dyn Subject,
    pub(crate) notes: Notes,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(subject: &'a mut dyn Subject, notes: Notes) -> Self {
        Self { subject, notes }
    }

    pub(crate) fn services(&mut self) -> Services<'_> {
        self.subject.services()
    }

    pub(crate) fn physics(&mut self) -> &mut dyn Physics {
        self.services().physics
    }

    pub(crate) fn playing(&self) -> Vec<Play> {
        self.subject.playing()
    }

    /// Adds a step to what any later failure says was asked.
    pub(crate) fn note(&mut self, step: fmt::Arguments<'_>) {
        self.notes.story.push(step.to_string());
    }

    pub(crate) fn fail(
        &self,
        asked: impl Display,
        expected: impl Display,
        got: impl Display,
    ) -> Verdict {
        let story: String = self.notes.story.iter().flat_map(|step| [step, "; "]).collect();
        let asked = format!("{story}{asked}");
        Verdict::Failed(Fault { asked, expected: expected.to_string(), got: got.to_string() })
    }

    pub(crate) fn require(
        &self,
        is_right: bool,
        asked: impl Display,
        expected: impl Display,
        got: impl Display,
    ) -> Checked {
        if is_right { Ok(()) } else { Err(self.fail(asked, expected, got)) }
    }

    /// Starts a world as a session does, on one of the fixtures or on flat ground.
    pub(crate) fn open(&mut self, map: Option<&str>) -> Checked {
        self.open_with(CAPACITY, map)
    }

    pub(crate) fn open_with(&mut self, capacity: Capacity, map: Option<&str>) -> Checked {
        self.physics().close();
        (self.notes.entity_count, self.notes.ledger) = Default::default();
        let opened = self.physics().open(&capacity);
        opened.map_err(|cause| self.fail(format_args!("open {capacity:?}"), "it opens", cause))?;
        let loaded = self.physics().load_map(map, &Fixtures);
        let name = map.unwrap_or("of flat ground");
        loaded.map_err(|cause| self.fail(format_args!("load the map {name}"), "it loads", cause))
    }

    pub(crate) fn next_entity(&mut self) -> EntityId {
        self.notes.entity_count += 1;
        EntityId { index: self.notes.entity_count - 1, generation: 0 }
    }

    pub(crate) fn add(&mut self, collider: Collider, pose: Pose) -> EntityId {
        let entity = self.next_entity();
        self.add_as(entity, collider, pose);
        entity
    }

    pub(crate) fn add_as(&mut self, entity: EntityId, collider: Collider, pose: Pose) {
        let (what, place) = (words::collider(collider), words::pose(pose));
        self.note(format_args!("add {entity}, {what} at {place}"));
        self.physics().add_collider(entity, &collider, pose);
    }

    pub(crate) fn add_body(&mut self, centre: Vec3) -> EntityId {
        let body = self.next_entity();
        self.note(format_args!("add {body}, a body at {centre}"));
        self.physics().add_body(body, centre);
        self.notes.ledger.centres.insert(body, centre);
        body
    }

    pub(crate) fn set_pose(&mut self, entity: EntityId, pose: Pose) {
        self.note(format_args!("put {entity} at {}", words::pose(pose)));
        self.physics().set_pose(entity, pose);
        self.notes.ledger.centres.entry(entity).and_modify(|centre| *centre = pose.position);
    }

    pub(crate) fn steer(&mut self, body: EntityId, velocity: Vec3) {
        self.note(format_args!("steer {body} at {velocity}"));
        self.subject.walk(body, velocity);
    }

    pub(crate) fn remove(&mut self, entity: EntityId) {
        self.note(format_args!("remove {entity}"));
        self.physics().remove(entity);
    }

    pub(crate) fn forget_from(&mut self, first: SceneId) {
        self.note(format_args!("forget from scene {}", first.0));
        self.physics().forget_from(first);
    }

    pub(crate) fn step(&mut self, seconds: f32) {
        self.subject.services().physics.step(seconds, &mut self.notes.ledger);
    }

    pub(crate) fn expect_hit(
        &mut self,
        ray: Ray,
        object: impl Into<Target>,
        distance: f32,
    ) -> Checked<RayHit> {
        let (Target(object), hit) = (object.into(), self.physics().raycast(&ray));
        let is_right = |hit: &RayHit| {
            hit.object == object && (hit.distance - distance).abs() <= TOLERANCE_METRES
        };
        hit.filter(is_right).ok_or_else(|| {
            let got = hit.map(|hit| (hit.object, hit.distance));
            self.fail(cast(ray), answer(Some((object, distance))), answer(got))
        })
    }

    pub(crate) fn expect_normal(
        &mut self,
        ray: Ray,
        object: impl Into<Target>,
        distance: f32,
        expected: Vec3,
    ) -> Checked {
        let got = self.expect_hit(ray, object, distance)?.normal;
        self.require(
            (got - expected).length() <= 0.02,
            cast(ray),
            format_args!("the normal {expected}"),
            format_args!("the normal {got}"),
        )
    }

    pub(crate) fn expect_miss(&mut self, ray: Ray) -> Checked {
        let got = self.physics().raycast(&ray).map(|hit| (hit.object, hit.distance));
        self.require(got.is_none(), cast(ray), answer(None), answer(got))
    }

    /// Expects each of `expected` once, in any order.
    pub(crate) fn expect_overlap(
        &mut self,
        shape: Shape,
        pose: Pose,
        expected: &[Object],
    ) -> Checked {
        let mut got = Vec::new();
        self.physics().overlap(&shape, pose, &mut |object| {
            got.push(object);
            ControlFlow::Continue(())
        });
        self.require(
            got.len() == expected.len() && expected.iter().all(|it| got.contains(it)),
            format_args!("overlap {} at {}", words::shape(shape), words::pose(pose)),
            words::objects(expected),
            words::objects(&got),
        )
    }
}

/// Lets a check name an entity where an object is wanted.
pub(crate) struct Target(pub(crate) Object);

impl From<Object> for Target {
    fn from(object: Object) -> Self {
        Self(object)
    }
}

impl From<EntityId> for Target {
    fn from(entity: EntityId) -> Self {
        Self(Object::Entity(entity))
    }
}

pub(crate) fn cast(Ray { origin, direction, distance_max, .. }: Ray) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "cast a ray from {origin} along {direction} for {distance_max} m")
    })
}

fn answer(hit: Option<(Object, f32)>) -> impl Display {
    fmt::from_fn(move |f| match hit {
        Some((object, distance)) => write!(f, "{} at {distance} m", words::object(object)),
        None => f.write_str("no hit"),
    })
}
