//! The sun, and the square around the camera in which it casts shadows.

use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use pipit_core::platform::Environment;

use crate::play::screen::to_glam;

pub(super) const SHADOW_TEXELS: u32 = 2048;
/// From the eye to a side of the square.
const SHADOW_METRES: f32 = 24.0;
/// How far towards the sun, and away from it, things cast and take shadows.
const SHADOW_DEPTH_METRES: f32 = 100.0;
/// For a map that chooses neither.
const DIRECTION: Vec3 = Vec3::new(-0.4, -1.0, -0.55);
const DAYLIGHT_LUX: f32 = 10_000.0;

pub(super) struct Sun {
    /// The way that its light travels.
    pub(super) direction: Vec3,
    /// 1 for daylight.
    pub(super) strength: f32,
    /// From the world, with the eye for its origin, to the shadow map's clip space.
    pub(super) shadows: Option<Mat4>,
}

impl Sun {
    pub(super) fn new(environment: &Environment, eye: Vec3) -> Self {
        let direction = environment.sun_direction.and_then(|it| it.normalized());
        let direction = direction.map_or(DIRECTION.normalize(), to_glam);
        let lux = environment.sun_illuminance.unwrap_or(DAYLIGHT_LUX);
        // An eye adapts, so ten times the light looks nothing like ten times as bright.
        let strength = (lux / DAYLIGHT_LUX).clamp(0.0, 2.0).sqrt();

        let turn = view::look_to_mat4(Vec3::ZERO, direction, direction.any_orthonormal_vector());
        // The square moves by whole texels, so that shadows keep still as the eye moves.
        let slip = turn.transform_point3(eye) % (2.0 * SHADOW_METRES / SHADOW_TEXELS as f32);
        let (side, depth) = (SHADOW_METRES, SHADOW_DEPTH_METRES);
        let shadows = proj::opengl::orthographic(-side, side, -side, side, -depth, depth)
            * Mat4::from_translation(slip)
            * turn;
        Self {
            direction,
            strength,
            shadows: environment.shadows.unwrap_or(true).then_some(shadows),
        }
    }
}
