//! Walks a hierarchy of bounding boxes, nearer branch first, on a fixed stack.

use super::space::Bounds;
use super::work::Work;

/// No hierarchy is this deep: a mesh's is evenly split, and the broad phase stays balanced.
pub(super) const DEPTH_MAX: usize = 64;

/// A binary tree whose every box holds the boxes below it.
pub(super) trait Hierarchy {
    fn root(&self) -> Option<u32>;

    /// `None` for a node with nothing of interest below it.
    fn bounds(&self, node: u32) -> Option<Bounds>;

    /// `None` for a leaf.
    fn children(&self, node: u32) -> Option<[u32; 2]>;

    /// The number that the owner knows a leaf by.
    fn name_of(&self, leaf: u32) -> u32 {
        leaf
    }
}

/// A walk in progress. `measure` says how far away a box is, in any unit.
pub(super) struct Search<'a, H, M> {
    hierarchy: H,
    measure: M,
    work: &'a Work,
    /// Nodes still to visit, each with its measure.
    pending: heapless::Vec<(u32, f64), DEPTH_MAX>,
}

impl<'a, H: Hierarchy, M: Fn(&Bounds) -> f64> Search<'a, H, M> {
    pub(super) fn new(hierarchy: H, work: &'a Work, measure: M) -> Self {
        let mut search = Self { hierarchy, measure, work, pending: heapless::Vec::new() };
        let root = search.hierarchy.root().map(|root| search.measured(root));
        search.pending.extend(root);
        search
    }

    /// The next leaf that measures at most `limit`, or `None` when the leaves or the work run out.
    /// A search for the nearest thing lowers the limit as it goes.
    pub(super) fn next_within(&mut self, limit: f64) -> Option<u32> {
        let mut node = self.pop_within(limit)?;
        while !self.work.is_spent() {
            let Some([first, second]) = self.hierarchy.children(node) else {
                return Some(self.hierarchy.name_of(node));
            };
            let (a, b) = (self.measured(first), self.measured(second));
            // As branches, these let the processor fetch the next level while it measures this one.
            node = match (a.1 <= limit, b.1 <= limit) {
                (true, false) => first,
                (false, true) => second,
                (false, false) => self.pop_within(limit)?,
                (true, true) => {
                    let (near, far) = if a.1 <= b.1 { (a, b) } else { (b, a) };
                    self.pending.push(far).expect("the hierarchy is balanced");
                    near.0
                }
            };
        }
        None
    }

    fn pop_within(&mut self, limit: f64) -> Option<u32> {
        core::iter::from_fn(|| self.pending.pop()).find(|it| it.1 <= limit).map(|it| it.0)
    }

    fn measured(&self, node: u32) -> (u32, f64) {
        self.work.spend(1);
        (node, self.hierarchy.bounds(node).map_or(f64::INFINITY, |bounds| (self.measure)(&bounds)))
    }
}
