//! Casts rays against the stage, and against each kind of form.

use parry3d_f64::query::RayCast;
use parry3d_f64::shape::{Cuboid, Cylinder, Triangle};

use super::broad_phase::Roles;
use super::convex::{Convex, Core};
use super::mesh::Mesh;
use super::search::Search;
use super::space::{Hit, Ray, Vector, level};
use super::stage::{Form, MAP, Slot, Stage};
use super::work::{RAY_MAX, RAY_TEST_COST, Work};

/// Triangles overlap their neighbours by this share of their size, so that no ray finds a crack.
const SEAM: f64 = 1e-9;

/// The nearest surface of the map or of an entity with `role`.
pub(super) fn cast(stage: &Stage, ray: &Ray, role: Roles, work: &Work) -> Option<(Slot, Hit)> {
    // The map has its own allowance, so that no heap of colliders can hide a wall.
    let on_map = work.lend(RAY_MAX, |work| on_form(&stage.form(MAP), ray, work));
    let mut nearest = on_map.map(|hit| (MAP, hit));
    work.lend(RAY_MAX, |work| {
        let mut rest = *ray;
        rest.length = on_map.map_or(ray.length, |hit| hit.distance);
        let mut search = stage.along(ray, role, work);
        while let Some(slot) = search.next_within(rest.length) {
            if let Some(hit) = on_form(&stage.form(slot), &rest, work) {
                rest.length = hit.distance;
                nearest = Some((slot, hit));
                if hit.distance == 0.0 {
                    break;
                }
            }
        }
    });
    nearest
}

pub(super) fn on_form(form: &Form, ray: &Ray, work: &Work) -> Option<Hit> {
    work.spend(2 * RAY_TEST_COST);
    let (frame, hit) = match form {
        Form::Ground => return on_ground(ray).filter(|hit| hit.distance <= ray.length),
        Form::Convex(convex) => (&convex.frame, on_convex(convex, &convex.frame.ray_in(ray))?),
        Form::Mesh(mesh, frame) => (frame, on_mesh(mesh, &frame.ray_in(ray), work)?),
    };
    (hit.distance <= ray.length).then(|| Hit { normal: frame.axes * hit.normal, ..hit })
}

fn on_ground(ray: &Ray) -> Option<Hit> {
    if ray.origin.y < 0.0 {
        return Some(Hit::inside(ray));
    }
    (ray.direction.y < 0.0).then(|| Hit::outside(ray.origin.y / -ray.direction.y, Vector::Y))
}

fn on_mesh(mesh: &Mesh, ray: &Ray, work: &Work) -> Option<Hit> {
    let (mut nearest, mut limit) = (None, ray.length);
    let mut search = Search::new(mesh, work, |node| ray.distance_to(node));
    while let Some(leaf) = search.next_within(limit) {
        for triangle in mesh.triangles_of(leaf) {
            work.spend(RAY_TEST_COST);
            if let Some(hit) = on_triangle(&triangle, ray).filter(|hit| hit.distance <= limit) {
                (nearest, limit) = (Some(hit), hit.distance);
            }
        }
    }
    nearest
}

fn on_triangle(&Triangle { a, b, c }: &Triangle, ray: &Ray) -> Option<Hit> {
    let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
    let front = ab.cross(ac);
    // Cramer's rule. A ray in the triangle's plane divides by zero, and then fails the comparisons.
    let approach = -ray.direction.dot(front);
    let swirl = from_a.cross(ray.direction);
    let (u, v) = (ac.dot(swirl) / approach, -ab.dot(swirl) / approach);
    let distance = from_a.dot(front) / approach;
    if !(u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM && distance >= 0.0) {
        return None;
    }
    let from_inside = approach < 0.0;
    let normal = if from_inside { -front } else { front }.try_normalize()?;
    Some(Hit { distance, normal, from_inside })
}

/// Round shapes are solved in closed form, which parry would do by iterating.
fn on_convex(convex: &Convex, ray: &Ray) -> Option<Hit> {
    match convex.core {
        Core::Segment { half_length } => on_capsule(half_length, convex.skin, ray),
        Core::Box(cuboid) => on_box(&cuboid, ray),
        Core::Cylinder(cylinder) => on_cylinder(&cylinder, ray),
    }
}

fn on_box(cuboid: &Cuboid, ray: &Ray) -> Option<Hit> {
    if ray.origin.abs().cmple(cuboid.half_extents).all() {
        return Some(Hit::inside(ray));
    }
    let line = parry3d_f64::query::Ray::new(ray.origin, ray.direction);
    let hit = cuboid.cast_local_ray_and_get_normal(&line, ray.length, true)?;
    Some(Hit::outside(hit.time_of_impact, hit.normal.normalize_or(-ray.direction)))
}

fn on_capsule(half_length: f64, radius: f64, ray: &Ray) -> Option<Hit> {
    let from_axis = |point: Vector| point - Vector::Y * point.y.clamp(-half_length, half_length);
    if from_axis(ray.origin).length() <= radius {
        return Some(Hit::inside(ray));
    }
    let on_end = |y: f64| on_round(ray.origin - Vector::Y * y, ray.direction, radius);
    on_tube(half_length, radius, ray).or_else(|| {
        let ends = [on_end(half_length), on_end(-half_length)].into_iter().flatten();
        ends.min_by(|a, b| a.distance.total_cmp(&b.distance))
    })
}

fn on_cylinder(&Cylinder { half_height, radius }: &Cylinder, ray: &Ray) -> Option<Hit> {
    let beyond_end = ray.origin.y.abs() - half_height;
    if beyond_end <= 0.0 && level(ray.origin).length() <= radius {
        return Some(Hit::inside(ray));
    }
    on_tube(half_height, radius, ray).or_else(|| {
        let normal = Vector::Y * ray.origin.y.signum();
        let distance = beyond_end / -ray.direction.dot(normal);
        (beyond_end > 0.0 && distance > 0.0 && level(ray.point_at(distance)).length() <= radius)
            .then(|| Hit::outside(distance, normal))
    })
}

fn on_tube(half_length: f64, radius: f64, ray: &Ray) -> Option<Hit> {
    on_round(level(ray.origin), level(ray.direction), radius)
        .filter(|hit| ray.point_at(hit.distance).y.abs() <= half_length)
}

/// Where `origin + distance * direction` first comes within `radius` of zero, from outside.
fn on_round(origin: Vector, direction: Vector, radius: f64) -> Option<Hit> {
    // Working back from the closest approach keeps a small, far shape from being lost in rounding.
    let closest = -origin.dot(direction) / direction.length_squared();
    let depth_squared = radius * radius - (origin + direction * closest).length_squared();
    let distance = closest - libm::sqrt(depth_squared / direction.length_squared());
    (distance >= 0.0)
        .then(|| Hit::outside(distance, (origin + direction * distance).normalize_or(Vector::Y)))
}
