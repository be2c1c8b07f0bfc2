//! The plain values that cross between mods, the core and a platform.
//!
//! Space is right-handed with +Y up, and an unturned thing faces -Z, as in glTF's cameras. Lengths
//! are metres and angles radians. Every function here gives the same bits on every target.

use core::fmt;
use core::ops::{Add, Mul, Sub};

/// A point or a direction.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Vec3 {
    /// Rightwards.
    pub x: f32,
    /// Upwards.
    pub y: f32,
    /// Backwards.
    pub z: f32,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// The scale that changes nothing.
    pub const ONE: Self = Self::new(1.0, 1.0, 1.0);
    /// One metre up.
    pub const UP: Self = Self::new(0.0, 1.0, 0.0);

    /// A vector from its components.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The distance from the origin.
    pub fn length(self) -> f32 {
        libm::sqrtf(self.x * self.x + self.y * self.y + self.z * self.z)
    }

    /// The same direction at length one, or `None` if this is zero or not finite.
    pub fn normalized(self) -> Option<Self> {
        unit([self.x, self.y, self.z]).map(Self::from)
    }

    /// Whether no component is infinite or NaN.
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }
}

impl From<[f32; 3]> for Vec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f32; 3] {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}, {}]", self.x, self.y, self.z)
    }
}

impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A rotation, as a quaternion.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quat {
    /// The `i` coefficient.
    pub x: f32,
    /// The `j` coefficient.
    pub y: f32,
    /// The `k` coefficient.
    pub z: f32,
    /// The real part.
    pub w: f32,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };

    /// A turn about +Y, anticlockwise as seen from above.
    pub fn from_yaw(radians: f32) -> Self {
        let (y, w) = libm::sincosf(radians / 2.0);
        Self { x: 0.0, y, z: 0.0, w }
    }

    /// The same rotation at length one, or `None` if this is zero or not finite.
    pub fn normalized(self) -> Option<Self> {
        unit([self.x, self.y, self.z, self.w]).map(|[x, y, z, w]| Self { x, y, z, w })
    }

    /// Whether no component is infinite or NaN.
    pub fn is_finite(self) -> bool {
        [self.x, self.y, self.z, self.w].iter().all(|part| part.is_finite())
    }
}

/// Scales to length one. Squares of any `f32` fit an `f64`, so no size overflows or vanishes.
fn unit<const N: usize>(parts: [f32; N]) -> Option<[f32; N]> {
    let length = libm::sqrt(parts.iter().map(|&part| f64::from(part) * f64::from(part)).sum());
    (length > 0.0 && length.is_finite())
        .then(|| parts.map(|part| (f64::from(part) / length) as f32))
}

/// A colour in sRGB, each channel from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rgba {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Rgba {
    /// The colour of anything that names none.
    pub const WHITE: Self = Self { r: 1.0, g: 1.0, b: 1.0, a: 1.0 };

    /// Whether no channel is infinite or NaN.
    pub fn is_finite(self) -> bool {
        [self.r, self.g, self.b, self.a].iter().all(|channel| channel.is_finite())
    }
}

/// Where a collider is. It has no scale: colliders keep the size they were authored at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// The centre of a shape or body, or the origin of a scene.
    pub position: Vec3,
    /// Always of length one.
    pub rotation: Quat,
}

impl Pose {
    /// An unturned pose.
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY }
    }
}

/// Where a thing is drawn: scaled, then rotated, then moved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// In the world for an entity, and relative to its parent node for a part.
    pub translation: Vec3,
    /// As the mod wrote it, so not always of length one.
    pub rotation: Quat,
    /// One factor per axis.
    pub scale: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };
}

/// A solid centred on its pose. Sizes are full extents, positive and finite.
///
/// A later release can add kinds. Take one that you do not know as a box of its [`size`](Self::size).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Box {
        /// Its width, height and depth.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// Half its width.
        radius: f32,
    },
    /// A cylinder along Y with a half ball on each end.
    Capsule {
        /// Half its width.
        radius: f32,
        /// The straight part alone.
        length: f32,
    },
    /// A cylinder along Y.
    Cylinder {
        /// Half its width.
        radius: f32,
        /// From end to end.
        height: f32,
    },
}

impl Shape {
    /// The width, height and depth of the smallest box that holds it.
    pub fn size(self) -> Vec3 {
        let upright = |radius: f32, height| Vec3::new(2.0 * radius, height, 2.0 * radius);
        match self {
            Self::Box { size } => size,
            Self::Sphere { radius } => upright(radius, 2.0 * radius),
            Self::Capsule { radius, length } => upright(radius, length + 2.0 * radius),
            Self::Cylinder { radius, height } => upright(radius, height),
        }
    }
}
