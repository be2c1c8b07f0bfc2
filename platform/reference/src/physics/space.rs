//! Frames, rays and bounding boxes: the geometry that the rest is written in.
//!
//! What is stored in bulk is `f32`. What is computed is `f64`, in which no product of lengths
//! within the world overflows, and a millimetre still counts beside a thousand kilometres.

use glamx::Vec3 as Stored;
use parry3d_f64::math::{Matrix, Rotation};
use pipit_core::math::{Pose, Vec3};

pub(super) use parry3d_f64::math::Vector;

pub(super) fn widen(vector: Vec3) -> Vector {
    Vector::new(vector.x.into(), vector.y.into(), vector.z.into())
}

pub(super) fn narrow(vector: Vector) -> Vec3 {
    vector.as_vec3().to_array().into()
}

/// The vector without its height.
pub(super) fn level(vector: Vector) -> Vector {
    vector.with_y(0.0)
}

/// A rotation and then a translation.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) axes: Matrix,
    pub(super) origin: Vector,
}

impl Frame {
    pub(super) const WORLD: Self = Self::at(Vector::ZERO);

    pub(super) const fn at(origin: Vector) -> Self {
        Self { axes: Matrix::IDENTITY, origin }
    }

    pub(super) fn point_out(&self, local: Vector) -> Vector {
        self.axes * local + self.origin
    }

    pub(super) fn point_in(&self, outer: Vector) -> Vector {
        self.direction_in(outer - self.origin)
    }

    pub(super) fn direction_in(&self, outer: Vector) -> Vector {
        self.axes.transpose() * outer
    }

    /// `other`, as seen from this frame.
    pub(super) fn frame_in(&self, other: &Self) -> Self {
        Self { axes: self.axes.transpose() * other.axes, origin: self.point_in(other.origin) }
    }

    pub(super) fn ray_in(&self, ray: &Ray) -> Ray {
        Ray::new(self.point_in(ray.origin), self.direction_in(ray.direction), ray.length)
    }

    /// A box along the outer axes that holds `local`.
    pub(super) fn bounds_out(&self, local: &Bounds) -> Bounds {
        let half = self.axes.abs() * (local.max - local.min) / 2.0;
        Bounds::around(self.point_out(local.centre()), half)
    }
}

impl From<Pose> for Frame {
    fn from(Pose { position, rotation: q }: Pose) -> Self {
        // Length one as an `f32` is not close enough to keep a large shape square.
        let rotation = Rotation::from_xyzw(q.x.into(), q.y.into(), q.z.into(), q.w.into());
        Self { axes: Matrix::from_quat(rotation.normalize()), origin: widen(position) }
    }
}

/// A line of limited length.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub(super) origin: Vector,
    pub(super) direction: Vector,
    pub(super) length: f64,
    /// Kept finite, so that a ray along a face of a box never multiplies zero by infinity.
    reciprocal: Vector,
}

impl Ray {
    pub(super) fn new(origin: Vector, direction: Vector, length: f64) -> Self {
        let reciprocal = direction.recip().clamp(Vector::splat(-1e100), Vector::splat(1e100));
        Self { origin, direction, length, reciprocal }
    }

    pub(super) fn point_at(&self, distance: f64) -> Vector {
        self.origin + self.direction * distance
    }

    /// How far along the ray `bounds` begins, or infinity if the ray passes it by.
    pub(super) fn distance_to(&self, bounds: &Bounds) -> f64 {
        let to_min = (bounds.min - self.origin) * self.reciprocal;
        let to_max = (bounds.max - self.origin) * self.reciprocal;
        let enters = to_min.min(to_max).max_element().max(0.0);
        let leaves = to_min.max(to_max).min_element();
        if enters <= leaves { enters } else { f64::INFINITY }
    }
}

/// Where a ray met a surface.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) distance: f64,
    /// On the side that the ray came from.
    pub(super) normal: Vector,
    /// The ray began inside a solid, or met the back of a triangle.
    pub(super) from_inside: bool,
}

impl Hit {
    pub(super) fn inside(ray: &Ray) -> Self {
        Self { distance: 0.0, normal: -ray.direction, from_inside: true }
    }

    pub(super) fn outside(distance: f64, normal: Vector) -> Self {
        Self { distance, normal, from_inside: false }
    }
}

/// A box along the axes.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) min: Vector,
    pub(super) max: Vector,
}

impl Bounds {
    /// Holds nothing, so a union with it changes nothing.
    pub(super) const EMPTY: Self = Self { min: Vector::MAX, max: Vector::MIN };

    pub(super) fn around(centre: Vector, half: Vector) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    pub(super) fn centre(&self) -> Vector {
        (self.min + self.max) / 2.0
    }

    pub(super) fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// The square of the shortest way to `other`. Nothing in the two boxes is any closer.
    pub(super) fn gap_squared(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(Vector::ZERO).length_squared()
    }
}

/// [`Bounds`] in half the memory, rounded outwards.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PackedBounds {
    min: Stored,
    max: Stored,
}

impl PackedBounds {
    /// Holds nothing, so a union with it changes nothing.
    pub(super) const EMPTY: Self = Self { min: Stored::MAX, max: Stored::MIN };

    pub(super) fn new(bounds: &Bounds) -> Self {
        // Even a flat box gets some thickness, or rounding would let rays slip past its edges.
        let Bounds { min, max } = bounds.grown(1e-6);
        Self { min: min.as_vec3().map(f32::next_down), max: max.as_vec3().map(f32::next_up) }
    }

    pub(super) fn corners(&self) -> [[f32; 3]; 2] {
        [self.min.into(), self.max.into()]
    }

    pub(super) fn of_corners([min, max]: [[f32; 3]; 2]) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    pub(super) fn unpack(&self) -> Bounds {
        Bounds { min: self.min.as_dvec3(), max: self.max.as_dvec3() }
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Half its surface, which measures how likely a query is to meet it.
    pub(super) fn area(&self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}
