//! Decides whether two forms touch, and where.

use parry3d_f64::shape::{SupportMap, Triangle};

use super::convex::Convex;
use super::gap::Gap;
use super::mesh::{Mesh, bounds_of};
use super::search::{DEPTH_MAX, Hierarchy, Search};
use super::space::{Bounds, Frame, Vector, level};
use super::stage::Form;
use super::work::{GAP_ROUND_COST, Work};

/// A point where the forms are at most `margin` apart. `None` proves nothing if the work ran out.
pub(super) fn touch(a: &Form, b: &Form, margin: f64, work: &Work) -> Option<Vector> {
    work.spend(GAP_ROUND_COST);
    match (a, b) {
        (Form::Ground, Form::Ground) => None,
        (Form::Convex(a), Form::Convex(b)) => {
            let gap = Gap::between(a, b, a.skin + b.skin + margin, work)?;
            Some(gap.meeting_point(a.skin, b.skin))
        }
        (Form::Convex(convex), Form::Ground) | (Form::Ground, Form::Convex(convex)) => {
            let lowest = convex.local_support_point(Vector::NEG_Y);
            (lowest.y - convex.skin <= margin).then(|| level(lowest))
        }
        (Form::Mesh(mesh, frame), Form::Ground) | (Form::Ground, Form::Mesh(mesh, frame)) => {
            mesh_on_ground(mesh, frame, margin, work)
        }
        (Form::Convex(convex), Form::Mesh(mesh, frame))
        | (Form::Mesh(mesh, frame), Form::Convex(convex)) => {
            convex_on_mesh(&convex.seen_from(frame), mesh, margin, work)
                .map(|point| frame.point_out(point))
        }
        (Form::Mesh(a, a_frame), Form::Mesh(b, b_frame)) => {
            mesh_on_mesh(a, b, &a_frame.frame_in(b_frame), margin, work)
                .map(|point| a_frame.point_out(point))
        }
    }
}

fn mesh_on_ground(mesh: &Mesh, frame: &Frame, margin: f64, work: &Work) -> Option<Vector> {
    let mut search = Search::new(mesh, work, |node| frame.bounds_out(node).min.y);
    while let Some(leaf) = search.next_within(margin) {
        work.spend(GAP_ROUND_COST);
        let corners = mesh.triangles_of(leaf).flat_map(|Triangle { a, b, c }| [a, b, c]);
        if let Some(low) = corners.map(|at| frame.point_out(at)).find(|at| at.y <= margin) {
            return Some(level(low));
        }
    }
    None
}

/// In the mesh's frame.
fn convex_on_mesh(convex: &Convex, mesh: &Mesh, margin: f64, work: &Work) -> Option<Vector> {
    let (core, reach) = (convex.core_bounds(), convex.skin + margin);
    let mut search = Search::new(mesh, work, |node| core.gap_squared(node));
    while let Some(leaf) = search.next_within(reach * reach) {
        let gap = mesh
            .triangles_of(leaf)
            .filter(|triangle| are_near(&core, &bounds_of(triangle), reach, work))
            .find_map(|triangle| Gap::between(convex, &triangle, reach, work));
        if let Some(gap) = gap {
            return Some(gap.meeting_point(convex.skin, 0.0));
        }
    }
    None
}

/// In the frame of `a`. It descends both hierarchies at once, always opening the larger box.
fn mesh_on_mesh(a: &Mesh, b: &Mesh, b_frame: &Frame, margin: f64, work: &Work) -> Option<Vector> {
    let mut pending = heapless::Vec::<_, DEPTH_MAX>::from_array([(a.root()?, b.root()?)]);
    while let Some((in_a, in_b)) = pending.pop().filter(|_| !work.is_spent()) {
        let (a_box, b_box) = (a.box_of(in_a), b_frame.bounds_out(&b.box_of(in_b)));
        work.spend(2);
        if !are_near(&a_box, &b_box, margin, work) {
            continue;
        }
        let size = |bounds: Bounds| (bounds.max - bounds.min).element_sum();
        match (a.children(in_a), b.children(in_b)) {
            (Some(halves), other) if other.is_none() || size(a_box) >= size(b_box) => {
                pending.extend(halves.map(|half| (half, in_b)));
            }
            (_, Some(halves)) => pending.extend(halves.map(|half| (in_a, half))),
            (_, None) => {
                let gap = b.triangles_of(in_b).find_map(|Triangle { a: p, b: q, c: r }| {
                    let moved = Triangle::from([p, q, r].map(|corner| b_frame.point_out(corner)));
                    a.triangles_of(in_a)
                        .filter(|own| are_near(&bounds_of(own), &bounds_of(&moved), margin, work))
                        .find_map(|own| Gap::between(&own, &moved, margin, work))
                });
                if let Some(gap) = gap {
                    return Some(gap.meeting_point(0.0, 0.0));
                }
            }
        }
    }
    None
}

fn are_near(a: &Bounds, b: &Bounds, margin: f64, work: &Work) -> bool {
    work.spend(1);
    a.gap_squared(b) <= margin * margin
}
