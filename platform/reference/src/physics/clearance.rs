//! Finds the surface that is most in a body's way, and the way out of it.

use parry3d_f64::shape::{SupportMap, Triangle};

use super::broad_phase::Roles;
use super::convex::Convex;
use super::gap::Gap;
use super::mesh::{Mesh, bounds_of};
use super::search::Search;
use super::space::{Frame, Vector, level};
use super::stage::{BODY_SHAPE, Form, MAP, Stage};
use super::work::{GAP_ROUND_COST, Work};

/// The least upward part of the normal of a slope that can be stood on: the cosine of 50 degrees.
pub(super) const FLOOR_NORMAL_Y_MIN: f64 = 0.6427;

/// How a surface lies against the segment at a body's core.
#[derive(Clone, Copy)]
pub(super) struct Clearance {
    /// From the surface towards the body.
    pub(super) normal: Vector,
    /// From the surface to the core, and negative if the core has crossed it.
    pub(super) distance: f64,
}

/// The nearest surface that blocks bodies, within `limit` of the core of a body at `centre`.
pub(super) fn nearest(stage: &Stage, centre: Vector, limit: f64, work: &Work) -> Option<Clearance> {
    let body = Convex::new(&BODY_SHAPE, Frame::at(centre));
    let mut best = Best { found: None, limit };
    best.offer(from_form(&stage.form(MAP), &body, limit, work));
    let mut search = stage.near(body.core_bounds(), Roles::BLOCKS_BODIES, work);
    while let Some(slot) = search.next_within(best.reach_squared()) {
        best.offer(from_form(&stage.form(slot), &body, best.reach(), work));
    }
    best.found
}

/// The nearest so far.
struct Best {
    found: Option<Clearance>,
    limit: f64,
}

impl Best {
    fn offer(&mut self, candidate: Option<Clearance>) {
        if let Some(nearer) = candidate.filter(|candidate| candidate.distance < self.limit) {
            (self.found, self.limit) = (candidate, nearer.distance);
        }
    }

    fn reach(&self) -> f64 {
        self.limit.max(0.0)
    }

    fn reach_squared(&self) -> f64 {
        self.reach() * self.reach()
    }
}

fn from_form(form: &Form, body: &Convex, limit: f64, work: &Work) -> Option<Clearance> {
    work.spend(GAP_ROUND_COST);
    match form {
        Form::Ground => Some(Clearance { normal: Vector::Y, distance: body.core_bounds().min.y }),
        Form::Convex(solid) => from_convex(solid, body, limit, work),
        Form::Mesh(mesh, frame) => from_mesh(mesh, &body.seen_from(frame), limit, work)
            .map(|local| Clearance { normal: frame.axes * local.normal, ..local }),
    }
}

fn from_convex(solid: &Convex, body: &Convex, limit: f64, work: &Work) -> Option<Clearance> {
    let gap = Gap::between(solid, body, limit + solid.skin, work)?;
    if let Some(normal) = gap.direction {
        return Some(Clearance { normal, distance: gap.length - solid.skin });
    }
    // The cores cross. Of a few likely ways out, take the shortest that does not lead downwards.
    work.spend(4 * GAP_ROUND_COST);
    let axes = solid.frame.axes;
    let outwards = level(body.frame.origin - solid.frame.origin).normalize_or(Vector::X);
    let ways = [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().flat_map(|axis| [axis, -axis]);
    let way = [Vector::Y, outwards]
        .into_iter()
        .chain(ways.filter(|way| way.y > -FLOOR_NORMAL_Y_MIN))
        .map(|normal| along(normal, solid, body))
        .min_by(|a, b| b.distance.total_cmp(&a.distance))?;
    Some(Clearance { distance: way.distance - solid.skin, ..way })
}

/// In the mesh's frame.
fn from_mesh(mesh: &Mesh, body: &Convex, limit: f64, work: &Work) -> Option<Clearance> {
    let core = body.core_bounds();
    let mut best = Best { found: None, limit };
    let mut search = Search::new(mesh, work, |node| core.gap_squared(node));
    while let Some(leaf) = search.next_within(best.reach_squared()) {
        for triangle in mesh.triangles_of(leaf) {
            work.spend(1);
            if core.gap_squared(&bounds_of(&triangle)) <= best.reach_squared() {
                best.offer(from_triangle(&triangle, body, best.reach(), work));
            }
        }
    }
    best.found
}

fn from_triangle(triangle: &Triangle, body: &Convex, limit: f64, work: &Work) -> Option<Clearance> {
    let gap = Gap::between(triangle, body, limit, work)?;
    if let Some(normal) = gap.direction {
        return Some(Clearance { normal, distance: gap.length });
    }
    // The core crosses it. The way out of a floor is up, and out of a wall on the centre's side.
    let front = triangle.scaled_normal().try_normalize()?;
    let rise = front.dot(body.frame.axes.y_axis);
    let is_floor = rise.abs() >= FLOOR_NORMAL_Y_MIN;
    let side = if is_floor { rise } else { front.dot(body.frame.origin - triangle.a) };
    Some(along(if side < 0.0 { -front } else { front }, triangle, body))
}

/// The clearance as measured in one direction alone.
fn along(normal: Vector, obstacle: &impl SupportMap, body: &Convex) -> Clearance {
    let apart = body.local_support_point(-normal) - obstacle.local_support_point(normal);
    Clearance { normal, distance: apart.dot(normal) }
}
