//! Where the player looks from, and which way.

use std::f32::consts::TAU;

use glam::camera::rh::{proj, view};
use glam::{Mat4, Quat, Vec2, Vec3};

/// Short of straight up, where a view has no right side.
const PITCH_MAX: f32 = 1.55;
const FIELD_OF_VIEW: f32 = 1.1;
const NEAR_METRES: f32 = 0.1;
const FAR_METRES: f32 = 2000.0;

pub(crate) struct Camera {
    pub(crate) eye: Vec3,
    /// Anticlockwise from -Z, as seen from above.
    yaw: f32,
    pitch: f32,
}

/// A view of the origin, for a player who has no body yet.
impl Default for Camera {
    fn default() -> Self {
        Self { eye: Vec3::new(0.0, 4.0, 10.0), yaw: 0.0, pitch: -0.3 }
    }
}

impl Camera {
    /// A level view, the way that a thing with this rotation faces.
    pub(super) fn facing(eye: Vec3, rotation: Quat) -> Self {
        let back = rotation * Vec3::Z;
        Self { eye, yaw: back.x.atan2(back.z), pitch: 0.0 }
    }

    /// To the right, and upwards.
    pub(super) fn turn(&mut self, radians: Vec2) {
        self.yaw = (self.yaw - radians.x) % TAU;
        self.pitch = (self.pitch + radians.y).clamp(-PITCH_MAX, PITCH_MAX);
    }

    pub(crate) fn direction(&self) -> Vec3 {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch) * Vec3::NEG_Z
    }

    /// The way in the world that is this much to the right and ahead.
    pub(super) fn level_way(&self, way: Vec2) -> Vec3 {
        Quat::from_rotation_y(self.yaw) * Vec3::new(way.x, 0.0, -way.y)
    }

    /// From the world, with the eye for its origin, to OpenGL's clip space.
    pub(crate) fn projection(&self, aspect: f32) -> Mat4 {
        proj::opengl::perspective(FIELD_OF_VIEW, aspect, NEAR_METRES, FAR_METRES)
            * view::look_to_mat4(Vec3::ZERO, self.direction(), Vec3::Y)
    }
}
