//! What a field holds.

use core::fmt;

use crate::base::math::{Quat, Rgba, Vec3};

/// The value of one field.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A distance or a factor.
    Number(f32),
    /// A flag.
    Boolean(bool),
    /// One line.
    Text(&'a str),
    /// A point, an offset or a scale.
    Vec3(Vec3),
    /// A rotation.
    Quat(Quat),
    /// A colour.
    Rgba(Rgba),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) => number.fmt(f),
            Self::Boolean(flag) => flag.fmt(f),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Vec3(vector) => vector.fmt(f),
            Self::Quat(Quat { x, y, z, w }) => write!(f, "[{x}, {y}, {z}, {w}]"),
            Self::Rgba(Rgba { r, g, b, a }) => write!(f, "[{r}, {g}, {b}, {a}]"),
        }
    }
}
