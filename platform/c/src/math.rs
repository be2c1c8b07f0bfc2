//! The plain values of the header. Only a model can grow.

use pipit_core::math::{Pose, Quat, Rgba, Shape, Transform, Vec3};
use pipit_core::platform::{EntityId, Model, Object, body};

use crate::status::{Error, Result};

/// A body, which is a character, is an upright capsule this tall. Its position is its centre.
pub const PIPIT_BODY_HEIGHT: f32 = 1.8;
/// Half of a body's width.
pub const PIPIT_BODY_RADIUS: f32 = 0.4;
/// From a body's feet to its eye.
pub const PIPIT_BODY_EYE_HEIGHT: f32 = 1.6;
/// The highest ledge that a body walks onto.
pub const PIPIT_BODY_STEP_HEIGHT: f32 = 0.3;
/// A body's top speed on foot, in metres a second.
pub const PIPIT_BODY_WALK_SPEED: f32 = 4.0;

// cbindgen reads only literals.
const _: () = assert!(
    PIPIT_BODY_HEIGHT == body::HEIGHT
        && PIPIT_BODY_RADIUS == body::RADIUS
        && PIPIT_BODY_EYE_HEIGHT == body::EYE_HEIGHT
        && PIPIT_BODY_STEP_HEIGHT == body::STEP_HEIGHT
        && PIPIT_BODY_WALK_SPEED == body::WALK_SPEED
);

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct PipitVec3 {
    x: f32,
    y: f32,
    z: f32,
}

/// A rotation.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct PipitQuat {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}

/// A colour in sRGB, each channel from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct PipitRgba {
    r: f32,
    g: f32,
    b: f32,
    a: f32,
}

/// Where a collider is. Colliders are never scaled.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct PipitPose {
    /// The centre of a shape or body, or the origin of a scene.
    position: PipitVec3,
    /// Of length one.
    rotation: PipitQuat,
}

/// Where a thing is drawn: scaled, then rotated, then moved.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct PipitTransform {
    translation: PipitVec3,
    /// As a mod wrote it, so not always of length one.
    rotation: PipitQuat,
    scale: PipitVec3,
}

/// One thing in the world, for as long as it lives.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct PipitEntity {
    /// Small and unique among live entities, so it can index an array.
    index: u32,
    /// Tells apart the entities that had the same index at different times.
    generation: u32,
}

/// Something that can be hit or touched: all of the map as one, or else an entity.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct PipitObject {
    is_map: bool,
    entity: PipitEntity,
}

/// Which fields of a PipitModel count. Take a kind that you do not know as a box.
#[repr(u32)]
#[derive(Clone, Copy)]
pub(crate) enum PipitModelKind {
    /// `extents` alone.
    Box = 0,
    /// `radius`.
    Sphere,
    /// Along Y: `radius`, and the `length` of the straight part alone.
    Capsule,
    /// Along Y: `radius`, and the `length` from end to end.
    Cylinder,
    /// The meshes of `scene`.
    Scene,
}

/// A solid that is centred on its pose, or a scene.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct PipitModel {
    size: usize,
    pub(crate) kind: PipitModelKind,
    /// For any solid, the whole width, height and depth of the smallest box that holds it.
    pub(crate) extents: PipitVec3,
    pub(crate) radius: f32,
    pub(crate) length: f32,
    pub(crate) scene: u32,
}

/// Converts each way between one of these and the core's struct with the same fields.
macro_rules! twins {
    ($($ours:ident, $theirs:ident: $($field:ident)+;)+) => {$(
        impl From<$theirs> for $ours {
            fn from(it: $theirs) -> Self {
                Self { $($field: it.$field.into()),+ }
            }
        }

        impl From<$ours> for $theirs {
            fn from(it: $ours) -> Self {
                Self { $($field: it.$field.into()),+ }
            }
        }
    )+};
}

twins! {
    PipitVec3, Vec3: x y z;
    PipitQuat, Quat: x y z w;
    PipitRgba, Rgba: r g b a;
    PipitPose, Pose: position rotation;
    PipitTransform, Transform: translation rotation scale;
    PipitEntity, EntityId: index generation;
}

impl PipitVec3 {
    pub(crate) fn finite(self, name: &'static str) -> Result<Vec3> {
        Some(Vec3::from(self)).filter(|it| it.is_finite()).ok_or(Error::NotFinite(name))
    }
}

impl From<PipitObject> for Object {
    fn from(object: PipitObject) -> Self {
        if object.is_map { Self::Map } else { Self::Entity(object.entity.into()) }
    }
}

#[cfg(test)]
impl From<Object> for PipitObject {
    fn from(object: Object) -> Self {
        match object {
            Object::Map => Self { is_map: true, ..Self::default() },
            Object::Entity(entity) => Self { is_map: false, entity: entity.into() },
        }
    }
}

impl From<Model> for PipitModel {
    fn from(model: Model) -> Self {
        use PipitModelKind as Kind;
        let (extents, scene) = match model {
            Model::Shape(shape) => (shape.size(), 0),
            Model::Scene(scene) => (Vec3::ZERO, scene.0),
        };
        let (kind, radius, length) = match model {
            Model::Shape(Shape::Sphere { radius }) => (Kind::Sphere, radius, 0.0),
            Model::Shape(Shape::Capsule { radius, length }) => (Kind::Capsule, radius, length),
            Model::Shape(Shape::Cylinder { radius, height }) => (Kind::Cylinder, radius, height),
            Model::Shape(_) => (Kind::Box, 0.0, 0.0),
            Model::Scene(_) => (Kind::Scene, 0.0, 0.0),
        };
        Self { size: size_of::<Self>(), kind, extents: extents.into(), radius, length, scene }
    }
}
