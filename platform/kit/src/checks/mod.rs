//! The list of checks, and the shapes and places that they share.

mod audio;
mod bodies;
mod contacts;
mod content;
mod loading;
mod maps;
mod overlaps;
mod parts;
mod prices;
mod props;
mod rays;
mod scenes;
mod world;

use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{Collider, EntityId, Model, Object, Ray, body};

use crate::bench::{Bench, Checked, TICK_SECONDS};
use crate::wait::{NOTICE_TICKS, Next, Wait};

/// One promise of the traits. It starts on flat ground, with nothing else in the world.
pub(crate) struct Check {
    pub(crate) name: &'static str,
    pub(crate) promise: &'static str,
    pub(crate) needs: &'static [Need],
    pub(crate) body: Body,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Instant(fn(&mut Bench<'_>) -> Checked),
    /// It may wait for frames.
    Timed(fn(&mut Bench<'_>) -> Checked<Next>),
}

/// Something that the traits let a platform do without.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Time,
    Movement,
    /// The kit's models and sounds, as files or cooked.
    Models,
    /// Reading glTF on the device.
    Files,
    Speakers,
    Ears,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Check> {
    [
        rays::CHECKS,
        overlaps::CHECKS,
        prices::CHECKS,
        world::CHECKS,
        bodies::CHECKS,
        contacts::CHECKS,
        maps::CHECKS,
        scenes::CHECKS,
        parts::CHECKS,
        loading::CHECKS,
        audio::CHECKS,
        content::CHECKS,
    ]
    .into_iter()
    .flatten()
}

const fn check(
    name: &'static str,
    promise: &'static str,
    needs: &'static [Need],
    run: fn(&mut Bench<'_>) -> Checked,
) -> Check {
    Check { name, promise, needs, body: Body::Instant(run) }
}

const fn timed(
    name: &'static str,
    promise: &'static str,
    needs: &'static [Need],
    run: fn(&mut Bench<'_>) -> Checked<Next>,
) -> Check {
    Check { name, promise, needs, body: Body::Timed(run) }
}

const RIGHT: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const DOWN: Vec3 = Vec3::new(0.0, -1.0, 0.0);
const FORWARD: Vec3 = Vec3::new(0.0, 0.0, -1.0);
/// Well clear of the ground.
const ALOFT: Vec3 = Vec3::new(0.0, 10.0, 0.0);
/// The centre of a body that stands at the origin.
const STANDING: Vec3 = Vec3::new(0.0, body::HEIGHT / 2.0, 0.0);
/// The shapes are of different sizes along each axis, so that no mix-up goes unseen.
const BRICK: Shape = cuboid(2.0, 4.0, 6.0);
const BALL: Shape = Shape::Sphere { radius: 1.0 };
const PEA: Shape = Shape::Sphere { radius: 0.05 };
const PILL: Shape = Shape::Capsule { radius: 1.0, length: 3.0 };
const DRUM: Shape = Shape::Cylinder { radius: 1.0, height: 3.0 };

const fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::Box { size: Vec3::new(x, y, z) }
}

fn solid(shape: Shape) -> Collider {
    Collider::solid(Model::Shape(shape))
}

/// A collider that is in nothing's way, and reports what touches it.
fn zone(shape: Shape) -> Collider {
    let mut zone = solid(shape);
    (zone.blocks_bodies, zone.blocks_rays, zone.reports_contacts) = (false, false, true);
    zone
}

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::at(Vec3::new(x, y, z))
}

fn aloft(x: f32, y: f32, z: f32) -> Pose {
    Pose::at(ALOFT + Vec3::new(x, y, z))
}

/// Turns +X towards -Z, by half of a right angle.
fn half_turned(pose: Pose) -> Pose {
    Pose { rotation: Quat::from_yaw(core::f32::consts::FRAC_PI_4), ..pose }
}

/// A ray that passes `target` after 5 m, and goes 3 m further.
fn ray_at(target: Vec3, direction: Vec3) -> Ray {
    Ray::new(target - direction * 5.0, direction, 8.0)
}

/// Expects a box that is 8 m along X and 1 m thick, and then [half turned](half_turned).
fn expect_plank(bench: &mut Bench<'_>, centre: Vec3, object: Object) -> Checked {
    bench.expect_hit(ray_at(centre + Vec3::new(2.0, 0.0, -2.0), DOWN), object, 4.5)?;
    bench.expect_miss(ray_at(centre + Vec3::new(2.0, 0.0, 2.0), DOWN))
}
