//! Colliders, bodies, rays, overlaps and contacts.

use core::ops::ControlFlow;

use super::asset_error::AssetError;
use super::scenes::{SceneId, Scenes};
use crate::base::math::{Pose, Shape, Vec3};
use crate::base::{EntityId, Limits, Object};

/// The collision world, in the units and axes of [`math`](crate::math).
///
/// It holds mechanism only. The core decides who may move what, pairs contacts up and checks
/// reach. Every number passed in is finite, every coordinate and size is within
/// [`Capacity::EXTENT_MAX`], and every entity passed in is live. Nothing but `open` and the loading
/// of scenes should allocate.
///
/// ```
/// use core::ops::ControlFlow;
/// use pipit_core::math::{Pose, Shape, Vec3};
/// use pipit_core::platform::*;
///
/// /// Bodies that glide over flat ground, and through everything else.
/// #[derive(Default)]
/// struct Rink { skaters: Vec<Option<Skater>> }
///
/// #[derive(Clone)]
/// struct Skater { entity: EntityId, centre: Vec3, velocity: Vec3 }
///
/// impl Physics for Rink {
///     fn open(&mut self, capacity: &Capacity) -> Result<(), AssetError> {
///         self.skaters = vec![None; capacity.entities as usize];
///         Ok(())
///     }
///     fn close(&mut self) {
///         self.skaters = Vec::new();
///     }
///     fn add_collider(&mut self, _: EntityId, _: &Collider, _: Pose) {}
///     fn add_body(&mut self, entity: EntityId, centre: Vec3) {
///         self.skaters[entity.index as usize] = Some(Skater { entity, centre, velocity: Vec3::ZERO });
///     }
///     fn set_pose(&mut self, entity: EntityId, pose: Pose) {
///         self.skaters[entity.index as usize].iter_mut().for_each(|it| it.centre = pose.position);
///     }
///     fn steer(&mut self, entity: EntityId, velocity: Vec3) {
///         self.skaters[entity.index as usize].iter_mut().for_each(|it| it.velocity = velocity);
///     }
///     fn remove(&mut self, entity: EntityId) {
///         self.skaters[entity.index as usize] = None;
///     }
///     fn step(&mut self, seconds: f32, report: &mut dyn Report) {
///         for it in self.skaters.iter_mut().flatten() {
///             it.centre = Vec3 { y: body::HEIGHT / 2.0, ..it.centre + it.velocity * seconds };
///             report.moved(it.entity, it.centre);
///         }
///     }
///     fn raycast(&mut self, ray: &Ray) -> Option<RayHit> {
///         let distance = if ray.origin.y <= 0.0 { 0.0 } else { ray.origin.y / -ray.direction.y };
///         let hit = RayHit::new(Object::Map, distance, Vec3::UP);
///         (0.0..=ray.distance_max).contains(&distance).then_some(hit)
///     }
///     fn overlap(&mut self, _: &Shape, _: Pose, _: &mut dyn FnMut(Object) -> ControlFlow<()>) {}
/// }
/// # impl Scenes for Rink {
/// #     fn load_map(&mut self, _: Option<&str>, _: &dyn Content) -> Result<(), AssetError> { Ok(()) }
/// #     fn load_scene(&mut self, _: SceneId, _: &str, _: &dyn Content) -> Result<(), AssetError> { Ok(()) }
/// #     fn forget_from(&mut self, _: SceneId) {}
/// #     fn part(&self, _: SceneId, _: PartId, _: &str) -> Option<Part> { None }
/// # }
///
/// let down = Ray::new(Vec3::UP * 2.0, Vec3::UP * -1.0, 9.0);
/// assert_eq!(Rink::default().raycast(&down).map(|hit| hit.distance), Some(2.0));
/// ```
pub trait Physics: Scenes {
    /// Starts an empty world and takes the memory that it will need. An error refuses the session.
    fn open(&mut self, capacity: &Capacity) -> Result<(), AssetError>;

    /// Forgets the world and its scenes, and gives their memory back.
    fn close(&mut self);

    /// Adds a collider. It moves only when the core moves it.
    fn add_collider(&mut self, entity: EntityId, collider: &Collider, pose: Pose);

    /// Adds a character, shaped and moved as [`body`] says. `position` is its centre.
    fn add_body(&mut self, entity: EntityId, position: Vec3);

    /// Puts a collider or a body somewhere at once. A body stays upright.
    fn set_pose(&mut self, entity: EntityId, pose: Pose);

    /// Sets the level velocity that a body walks at from now on, in metres a second. An engine that
    /// reads the pad and moves its characters itself can ignore this.
    fn steer(&mut self, entity: EntityId, velocity: Vec3);

    /// Removes a collider or a body. The core ends its contacts, so they need no report.
    fn remove(&mut self, entity: EntityId);

    /// Called once a tick: advances the world by `seconds` and reports what changed. An engine that
    /// steps on its own clock only reports what has changed since the last call. A machine that has
    /// joined another's session never calls it.
    fn step(&mut self, seconds: f32, report: &mut dyn Report);

    /// The nearest surface of the map or of a collider that [blocks rays](Collider::blocks_rays).
    /// Bodies are never hit. A ray that starts inside a shape hits it at distance 0.
    fn raycast(&mut self, ray: &Ray) -> Option<RayHit>;

    /// Names each collider and body that `shape` touches, and the map if it does, once each, until
    /// `found` breaks.
    fn overlap(
        &mut self,
        shape: &Shape,
        pose: Pose,
        found: &mut dyn FnMut(Object) -> ControlFlow<()>,
    );

    /// The fuel that the last ray or overlap cost, which a mod pays on top of the core's flat price.
    /// Count tests, never time, so that it is the same in every run: about 24 for each bounding box.
    ///
    /// Left out, every query is priced as a dear one, and a load warns of that. The load tells by
    /// calling this once before any query.
    fn last_query_fuel(&self) -> u64 {
        UNPRICED_QUERY_FUEL
    }

    /// Writes what the core could not tell it again, for a save: how bodies move, what touches, and
    /// whatever sets the price of a query. It may write in any number of pieces.
    fn save(&self, _out: &mut dyn FnMut(&[u8])) {}

    /// Takes that back, once the core has added every collider and body again. Gives `false` if the
    /// bytes are none, or another engine's: it then reports afresh each pair that touches.
    ///
    /// The bytes are untrusted. An error refuses the save.
    fn resume(&mut self, _saved: &[u8]) -> Result<bool, AssetError> {
        Ok(false)
    }
}

/// What [`Physics::last_query_fuel`] gives if a port leaves it out: about the most that the reference
/// physics spends on a ray through one mesh. It is odd so that no count of tests is mistaken for it.
#[doc(hidden)]
pub const UNPRICED_QUERY_FUEL: u64 = 98_317;

/// Takes what a physics step found.
///
/// The core keeps a count for each pair, so an engine may report each of an entity's several
/// shapes by itself, and the two sides in either order. It ignores entities that are gone, and
/// pairs of which neither side [reports contacts](Collider::reports_contacts).
pub trait Report {
    /// A body's centre is now at `position`.
    fn moved(&mut self, body: EntityId, position: Vec3);

    /// Two things began to touch, at `point` in the world.
    fn touched(&mut self, a: Object, b: Object, point: Vec3);

    /// Two things stopped touching. Things at rest against each other must not part and touch again.
    fn parted(&mut self, a: Object, b: Object);
}

/// The size of a character. It is an upright capsule that falls, is lifted out of the ground, slides
/// along what blocks it, and passes through other characters.
pub mod body {
    /// From the feet to the top of the head.
    pub const HEIGHT: f32 = 1.8;
    /// Half its width.
    pub const RADIUS: f32 = 0.4;
    /// From the feet to the eye.
    pub const EYE_HEIGHT: f32 = 1.6;
    /// The highest ledge that it walks onto.
    pub const STEP_HEIGHT: f32 = 0.3;
    /// Its top speed on foot, in metres a second.
    pub const WALK_SPEED: f32 = 4.0;
}

/// The most that a session will ask of its physics.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// Every [`EntityId::index`] is below this.
    pub entities: u32,
    /// How many of the entities can be bodies.
    pub bodies: u32,
    /// How many pairs can touch at once. Those past a [`ContactRoom`](super::ContactRoom) of this
    /// size need no report.
    pub contacts: u32,
    /// Every [`Collider::owner`] is below this.
    pub owners: u32,
    /// The largest file of a map or scene, in bytes. The physics refuses a larger one.
    pub scene_bytes: u32,
    /// The most triangles that collide in the map and all scenes together, counting each copy of a
    /// mesh. The physics refuses a file that would pass it.
    pub triangles: u32,
}

impl Capacity {
    /// No coordinate, size or ray is larger than this many metres.
    pub const EXTENT_MAX: f32 = 1.0e6;

    /// The capacity for a test of a platform by itself. A session passes its own.
    pub const fn new(entities: u32, bodies: u32, contacts: u32) -> Self {
        Self { entities, bodies, contacts, owners: 1, scene_bytes: 64 << 20, triangles: 1 << 21 }
    }

    /// What the host and up to `makers` mods that make entities can ask of the physics.
    pub(crate) fn of(limits: &Limits, makers: u32) -> Self {
        let host_bodies = limits.host_bodies_max();
        let entities = makers.saturating_mul(limits.entities_per_mod_max).min(limits.entities_max);
        Self {
            entities: host_bodies.saturating_add(entities),
            bodies: host_bodies
                .saturating_add(makers.saturating_mul(limits.bodies_per_mod_max).min(entities)),
            contacts: limits.contacts_max,
            owners: makers.max(1),
            scene_bytes: limits.scene_bytes_max,
            triangles: limits.triangles_max,
        }
    }
}

/// What an entity is made of: a solid that is described, or a model that was loaded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Model {
    /// One solid.
    Shape(Shape),
    /// The meshes of a loaded scene.
    Scene(SceneId),
}

/// An entity's form, and what it gets in the way of.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// Its form.
    pub model: Model,
    /// Bodies cannot walk through it.
    pub blocks_bodies: bool,
    /// [`Physics::raycast`] can hit it.
    pub blocks_rays: bool,
    /// The core wants to hear when it touches a body, the map or any other collider.
    pub reports_contacts: bool,
    /// A number for the mod that spawned it, whose share its contacts count against.
    pub owner: u16,
}

impl Collider {
    /// A collider that blocks bodies and rays, and reports nothing.
    pub const fn solid(model: Model) -> Self {
        Self { model, blocks_bodies: true, blocks_rays: true, reports_contacts: false, owner: 0 }
    }
}

/// A line to cast along.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Always of length one.
    pub direction: Vec3,
    /// How far it goes.
    pub distance_max: f32,
}

impl Ray {
    /// A ray from its fields, for a test of a platform by itself.
    pub const fn new(origin: Vec3, direction: Vec3, distance_max: f32) -> Self {
        Self { origin, direction, distance_max }
    }
}

/// The first surface that a ray met.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Whose surface it is.
    pub object: Object,
    /// How far along the ray it is.
    pub distance: f32,
    /// Of length one, on the side that the ray came from.
    pub normal: Vec3,
}

impl RayHit {
    /// A hit from its fields.
    pub const fn new(object: Object, distance: f32, normal: Vec3) -> Self {
        Self { object, distance, normal }
    }
}
