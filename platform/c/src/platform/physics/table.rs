//! The physics as the header declares it.

use core::ffi::{c_char, c_void};

use super::answers::{PipitFound, PipitReport};
use crate::abi::Growable;
use crate::bytes::PipitBytes;
use crate::math::{
    PipitEntity, PipitModel, PipitObject, PipitPose, PipitRgba, PipitTransform, PipitVec3,
};
use crate::platform::content::PipitFiles;
use crate::platform::journal::PipitSink;

/// The most that a session will ask of its physics.
#[repr(C)]
pub(crate) struct PipitCapacity {
    pub(crate) size: usize,
    /// Every entity's index is below this.
    pub(crate) entities: u32,
    /// How many of them can be bodies.
    pub(crate) bodies: u32,
    /// How many pairs can touch at once. Pipit shares these out among the owners. An engine that
    /// cannot report every pair should too, or one mod can crowd out another.
    pub(crate) contacts: u32,
    /// Every collider's `owner` is below this.
    pub(crate) owners: u32,
    /// The largest file of a map or scene. Refuse a larger one.
    pub(crate) scene_bytes: u32,
    /// The most that collide in the map and all scenes together, counting each copy of a mesh. Refuse
    /// a file that would pass it.
    pub(crate) triangles: u32,
}

/// An entity's form, and what it gets in the way of.
#[repr(C)]
pub(crate) struct PipitCollider<'a> {
    pub(crate) size: usize,
    pub(crate) model: &'a PipitModel,
    /// A number for the mod that spawned it, whose share its contacts count against.
    pub(crate) owner: u16,
    pub(crate) blocks_bodies: bool,
    pub(crate) blocks_rays: bool,
    /// Pipit wants to hear when it touches a body, the map or any other collider.
    pub(crate) reports_contacts: bool,
}

/// A line to cast along.
#[repr(C)]
pub(crate) struct PipitRay {
    pub(crate) size: usize,
    pub(crate) origin: PipitVec3,
    /// Of length one.
    pub(crate) direction: PipitVec3,
    pub(crate) distance_max: f32,
}

/// The first surface that a ray met. It comes zeroed, but for its `size`.
#[repr(C)]
#[derive(Default)]
pub(crate) struct PipitRayHit {
    pub(crate) size: usize,
    pub(crate) object: PipitObject,
    pub(crate) distance: f32,
    /// Of length one, on the side that the ray came from.
    pub(crate) normal: PipitVec3,
}

/// A node of a scene, as it was authored. It comes filled in as an unmoved root with no mesh.
#[repr(C)]
pub(crate) struct PipitPart {
    pub(crate) size: usize,
    /// As the engine likes, except that 0 is the scene as a whole.
    pub(crate) id: u32,
    /// Relative to its parent node.
    pub(crate) transform: PipitTransform,
    /// The base colour of the first mesh at or below it.
    pub(crate) color: PipitRgba,
    pub(crate) has_mesh: bool,
}

/// The triangles that collide in a map or a scene, which Pipit has read from its glTF.
#[repr(C)]
pub(crate) struct PipitMesh {
    pub(crate) size: usize,
    /// Null for the map of endless flat ground at y = 0, which has no triangles.
    pub(crate) path: *const c_char,
    /// Three for each triangle, anticlockwise from its front, with every node's transform applied.
    /// Both sides collide. A triangle may have no area.
    pub(crate) corners: *const PipitVec3,
    /// May be 0.
    pub(crate) triangle_count: u32,
    /// Its id, unless it is the map.
    pub(crate) scene: u32,
    /// It replaces the last map.
    pub(crate) is_map: bool,
}

/// The collision world. It holds mechanism only: Pipit decides who may move what, pairs contacts up
/// and checks reach. Every number that it is given is finite, every coordinate and size is within
/// 1000 km, and every entity is live. Only `open` and the loading callbacks should allocate.
#[repr(C)]
pub(crate) struct PipitPhysics {
    pub(crate) size: usize,
    pub(crate) user: *mut c_void,
    /// Starts an empty world. An error refuses the session.
    pub(crate) open:
        Option<extern "C" fn(user: *mut c_void, capacity: &PipitCapacity) -> *const c_char>,
    /// Forgets the world and its scenes. It is also called when none is open.
    pub(crate) close: Option<extern "C" fn(user: *mut c_void)>,
    /// Loads a glTF map, whose nodes named `col_*` collide. A null path is endless flat ground at
    /// y = 0, and replaces a map that this or the screen has refused. An engine with cooked assets
    /// looks the path up, and ignores `files`.
    pub(crate) load_map: Option<
        extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            files: &PipitFiles<'_>,
        ) -> *const c_char,
    >,
    /// Loads a model, all of whose meshes collide. Ids count up from 0, skipping none, so the id of
    /// one that was refused is used again.
    pub(crate) load_scene: Option<
        extern "C" fn(
            user: *mut c_void,
            scene: u32,
            path: *const c_char,
            files: &PipitFiles<'_>,
        ) -> *const c_char,
    >,
    /// Forgets the scenes from `first` on, if there are any, since their mod is left out. Ids go on
    /// from `first`.
    pub(crate) forget_from: Option<extern "C" fn(user: *mut c_void, first: u32)>,
    /// Adds a collider, which moves only when Pipit moves it.
    pub(crate) add_collider: Option<
        extern "C" fn(
            user: *mut c_void,
            entity: PipitEntity,
            collider: &PipitCollider<'_>,
            pose: &PipitPose,
        ),
    >,
    /// Adds a character. It falls, is lifted out of the ground, slides along what blocks it, and
    /// passes through other characters.
    pub(crate) add_body:
        Option<extern "C" fn(user: *mut c_void, entity: PipitEntity, centre: PipitVec3)>,
    /// Puts a collider or a body somewhere at once. A body stays upright.
    pub(crate) set_pose:
        Option<extern "C" fn(user: *mut c_void, entity: PipitEntity, pose: &PipitPose)>,
    /// Removes a collider or a body. Its contacts need no report.
    pub(crate) remove: Option<extern "C" fn(user: *mut c_void, entity: PipitEntity)>,
    /// Once a tick: advances the world and reports what changed. An engine that steps on its own
    /// clock only reports.
    pub(crate) step:
        Option<extern "C" fn(user: *mut c_void, seconds: f32, report: &PipitReport<'_>)>,
    /// Finds the nearest surface of the map or of a collider that blocks rays, or gives false. Bodies
    /// are never hit. A ray that starts inside a shape hits it at distance 0.
    pub(crate) raycast:
        Option<extern "C" fn(user: *mut c_void, ray: &PipitRay, hit: &mut PipitRayHit) -> bool>,
    /// Calls pipit_found_add once for each collider and body that `shape` touches, and for the map if
    /// it does. `shape` is never a scene.
    pub(crate) overlap: Option<
        extern "C" fn(
            user: *mut c_void,
            shape: &PipitModel,
            pose: &PipitPose,
            found: &PipitFound<'_>,
        ),
    >,
    /// May be null, if the engine moves its characters itself. Sets the level velocity that a body
    /// walks at from now on, in metres a second.
    pub(crate) steer:
        Option<extern "C" fn(user: *mut c_void, body: PipitEntity, velocity: PipitVec3)>,
    /// May be null, with `load_mesh` or if scenes have no parts. Finds a node below `from` by the names
    /// on the way down, as in "body/skin". Unnamed nodes are skipped, and "" is `from` itself. False
    /// also serves for a scene that is still streaming in.
    pub(crate) part: Option<
        extern "C" fn(
            user: *mut c_void,
            scene: u32,
            from: u32,
            path: *const c_char,
            part: &mut PipitPart,
        ) -> bool,
    >,
    /// What the last ray or overlap cost, which a mod pays on top of a flat price. Count tests, never
    /// time, so that it is the same in every run: about 24 for each bounding box. It is also called
    /// once before any query. If null, every query is priced as a dear one, and a load warns of that.
    pub(crate) last_query_fuel: Option<extern "C" fn(user: *mut c_void) -> u64>,
    /// May be given in place of `load_map` and `load_scene`, with the feature `reference-physics`. Pipit
    /// then reads the glTF, holds it to the capacity, and finds its parts unless `part` is given.
    pub(crate) load_mesh:
        Option<extern "C" fn(user: *mut c_void, mesh: &PipitMesh) -> *const c_char>,
    /// `step` calls pipit_report_near, and Pipit works out what has touched and parted.
    pub(crate) reports_near: bool,
    /// May be null. Writes what Pipit could not tell it again, for a save: how bodies move, and what
    /// touches.
    pub(crate) save: Option<extern "C" fn(user: *mut c_void, sink: &PipitSink<'_>)>,
    /// May be null. Takes that back, once every collider and body has been added again. The bytes are
    /// untrusted, and may be none, or another engine's. Unless it sets `knows_contacts`, it must report
    /// afresh each pair that touches. An error refuses the save.
    pub(crate) resume: Option<
        extern "C" fn(
            user: *mut c_void,
            saved: PipitBytes,
            knows_contacts: &mut bool,
        ) -> *const c_char,
    >,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitPhysics {}
