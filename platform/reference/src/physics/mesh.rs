//! A fixed set of triangles under a hierarchy of bounding boxes.

use alloc::{collections::TryReserveError, vec::Vec};
use core::ops::Range;

use parry3d_f64::shape::Triangle;

use super::search::Hierarchy;
use super::space::{Bounds, PackedBounds, Vector};
use crate::gltf::Corners;

const LEAF_TRIANGLES_MAX: usize = 4;
const ROOT: u32 = 1;

/// The hierarchy is a complete binary tree, so it needs no links: the children of node `n` are `2n`
/// and `2n + 1`, and the nodes of a level share out the triangles evenly, in order.
#[derive(Default)]
pub(super) struct Mesh {
    triangles: Vec<Corners>,
    boxes: Vec<PackedBounds>,
    /// Those with no area are left out, and still take their memory.
    given_count: usize,
}

impl Mesh {
    pub(super) const EMPTY: &Self =
        &Self { triangles: Vec::new(), boxes: Vec::new(), given_count: 0 };

    pub(super) fn new(mut triangles: Vec<Corners>) -> Result<Self, TryReserveError> {
        let given_count = triangles.len();
        triangles.retain(|corners| triangle(corners).scaled_normal() != Vector::ZERO);
        if triangles.is_empty() {
            return Ok(Self { given_count, ..Self::default() });
        }
        let nodes = 2 * triangles.len().div_ceil(LEAF_TRIANGLES_MAX).next_power_of_two();
        let mut boxes = Vec::new();
        boxes.try_reserve_exact(nodes)?;
        boxes.resize(nodes, PackedBounds::EMPTY);
        let mut mesh = Self { triangles, boxes, given_count };
        (ROOT..nodes as u32).for_each(|node| mesh.arrange(node));
        Ok(mesh)
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.given_count
    }

    /// A point at the origin if there are no triangles.
    pub(super) fn whole_bounds(&self) -> Bounds {
        self.root().map_or(Bounds::around(Vector::ZERO, Vector::ZERO), |root| self.box_of(root))
    }

    pub(super) fn box_of(&self, node: u32) -> Bounds {
        self.boxes[node as usize].unpack()
    }

    pub(super) fn triangles_of(&self, node: u32) -> impl Iterator<Item = Triangle> {
        self.triangles[self.share(node)].iter().map(triangle)
    }

    /// Measures a node, and parts its triangles between its children where they spread the widest.
    fn arrange(&mut self, node: u32) {
        let (mut whole, mut centres) = (Bounds::EMPTY, Bounds::EMPTY);
        for bounds in self.triangles_of(node).map(|triangle| bounds_of(&triangle)) {
            whole = whole.union(&bounds);
            centres = centres.union(&Bounds::around(bounds.centre(), Vector::ZERO));
        }
        self.boxes[node as usize] = PackedBounds::new(&whole);

        // Ties go by the corners, so that the outcome does not depend on the sorting algorithm.
        let axis = (centres.max - centres.min).max_position();
        let bits = |corners: &Corners| corners.map(|corner| corner.map(f32::to_bits));
        let along = |[a, b, c]: &Corners| a[axis] + b[axis] + c[axis];
        let order = |a: &Corners, b: &Corners| {
            along(a).total_cmp(&along(b)).then_with(|| bits(a).cmp(&bits(b)))
        };
        let share = self.share(node);
        match (&*self).children(node).map(|[first, _]| self.share(first).len()) {
            Some(half) => _ = self.triangles[share].select_nth_unstable_by(half, order),
            None => self.triangles[share].sort_unstable_by(order),
        }
    }

    fn share(&self, node: u32) -> Range<usize> {
        let depth = node.ilog2();
        let place = u64::from(node - (1 << depth));
        let edge = |place: u64| ((place * self.triangles.len() as u64) >> depth) as usize;
        edge(place)..edge(place + 1)
    }
}

impl Hierarchy for &Mesh {
    fn root(&self) -> Option<u32> {
        (!self.boxes.is_empty()).then_some(ROOT)
    }

    fn bounds(&self, node: u32) -> Option<Bounds> {
        Some(self.box_of(node))
    }

    fn children(&self, node: u32) -> Option<[u32; 2]> {
        ((node as usize) < self.boxes.len() / 2).then(|| [2 * node, 2 * node + 1])
    }
}

pub(super) fn bounds_of(&Triangle { a, b, c }: &Triangle) -> Bounds {
    Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
}

fn triangle(corners: &Corners) -> Triangle {
    let [a, b, c] = corners.map(|[x, y, z]| Vector::new(x.into(), y.into(), z.into()));
    Triangle { a, b, c }
}
