//! The four shapes, each as a convex core with a rounded skin.
//!
//! A ball is a point with a skin, and a capsule is a segment with one. Measuring between the cores
//! gives the depth of any overlap that is only skin deep, with no search from the inside.

use parry3d_f64::shape::{Cuboid, Cylinder, SupportMap};
use pipit_core::math::Shape;

use super::space::{Bounds, Frame, Vector, widen};

/// What is left of a shape without its skin, in the shape's own frame.
#[derive(Clone, Copy)]
pub(super) enum Core {
    /// Along Y. A ball's has no length.
    Segment {
        half_length: f64,
    },
    Box(Cuboid),
    Cylinder(Cylinder),
}

/// A shape, somewhere.
#[derive(Clone, Copy)]
pub(super) struct Convex {
    pub(super) core: Core,
    pub(super) skin: f64,
    pub(super) frame: Frame,
    /// The solid is smeared along this vector, to cover the way that it came.
    pub(super) trail: Vector,
}

impl Convex {
    pub(super) fn new(shape: &Shape, frame: Frame) -> Self {
        let half = |length: f32| f64::from(length) / 2.0;
        let (core, skin) = match *shape {
            Shape::Sphere { radius } => (Core::Segment { half_length: 0.0 }, radius),
            Shape::Capsule { radius, length } => {
                (Core::Segment { half_length: half(length) }, radius)
            }
            Shape::Cylinder { radius, height } => {
                (Core::Cylinder(Cylinder { half_height: half(height), radius: radius.into() }), 0.0)
            }
            _ => (Core::Box(Cuboid::new(widen(shape.size()) / 2.0)), 0.0),
        };
        Self { core, skin: skin.into(), frame, trail: Vector::ZERO }
    }

    pub(super) fn seen_from(&self, frame: &Frame) -> Self {
        Self { frame: frame.frame_in(&self.frame), trail: frame.direction_in(self.trail), ..*self }
    }

    pub(super) fn core_bounds(&self) -> Bounds {
        let half = match self.core {
            Core::Segment { half_length } => Vector::Y * half_length,
            Core::Box(cuboid) => cuboid.half_extents,
            Core::Cylinder(Cylinder { half_height, radius }) => {
                Vector::new(radius, half_height, radius)
            }
        };
        let here = Bounds::around(self.frame.origin, self.frame.axes.abs() * half);
        here.union(&Bounds { min: here.min + self.trail, max: here.max + self.trail })
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.core_bounds().grown(self.skin)
    }
}

/// The core's farthest point in a direction, with the frame and the trail applied.
impl SupportMap for Convex {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let local = self.frame.direction_in(direction);
        let corner = match self.core {
            Core::Segment { half_length } if local.y < 0.0 => Vector::NEG_Y * half_length,
            Core::Segment { half_length } => Vector::Y * half_length,
            Core::Box(cuboid) => cuboid.local_support_point(local),
            Core::Cylinder(cylinder) => cylinder.local_support_point(local),
        };
        let trail = if direction.dot(self.trail) > 0.0 { self.trail } else { Vector::ZERO };
        self.frame.point_out(corner) + trail
    }
}
