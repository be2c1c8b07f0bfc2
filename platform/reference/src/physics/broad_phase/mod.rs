//! The broad phase: a balanced tree of the entities' bounding boxes, in memory taken once.

mod save;

use alloc::{vec, vec::Vec};

use super::search::Hierarchy;
use super::space::{Bounds, PackedBounds};

/// Room around each leaf, so that most small moves leave the tree alone.
const SLACK_METRES: f64 = 0.1;
/// How much taller a node may be than its sibling. Some freedom makes for tighter boxes, and with
/// this much, 16,384 leaves are under 32 deep.
const IMBALANCE_MAX: u8 = 3;
const NONE: u32 = u32::MAX;
/// The place of the root, which has the first pair to itself.
const ROOT: u32 = 0;

/// A set of the parts that entities play. A branch knows those below it, so that a ray, say, pays
/// nothing for a heap of zones that it passes through.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Roles(u8);

impl Roles {
    pub(super) const PRESENT: Self = Self(1);
    pub(super) const BLOCKS_BODIES: Self = Self(2);
    pub(super) const BLOCKS_RAYS: Self = Self(4);
    pub(super) const REPORTS_CONTACTS: Self = Self(8);

    pub(super) fn with(self, other: Self, wanted: bool) -> Self {
        if wanted { Self(self.0 | other.0) } else { self }
    }

    pub(super) fn has(self, role: Self) -> bool {
        self.0 & role.0 != 0
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Node {
    bounds: PackedBounds,
    /// A leaf's entity, or the pair of a branch's children.
    content: u32,
    /// Zero for a leaf.
    height: u8,
    roles: Roles,
}

impl Node {
    const VACANT: Self =
        Self { bounds: PackedBounds::EMPTY, content: NONE, height: 0, roles: Roles(0) };
}

/// Siblings share a cache line, since a search always looks at both. Pair `n` has the places `2n`
/// and `2n + 1`.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Pair([Node; 2]);

const _: () = assert!(size_of::<Pair>() == 64);

/// The size of a subtree that might be built, for weighing one arrangement against another.
#[derive(Clone, Copy)]
struct Outline {
    bounds: PackedBounds,
    height: u8,
    balanced: bool,
}

impl Outline {
    fn join(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(&other.bounds),
            height: self.height.max(other.height) + 1,
            balanced: self.balanced
                && other.balanced
                && self.height.abs_diff(other.height) <= IMBALANCE_MAX,
        }
    }
}

pub(super) struct BroadPhase {
    pairs: Vec<Pair>,
    /// For each pair, the place of its parent. For a spare pair, the next spare one.
    parents: Vec<u32>,
    /// For each entity, the place of its leaf.
    leaves: Vec<u32>,
    spare: u32,
}

impl BroadPhase {
    pub(super) fn new(entities: u32) -> Self {
        Self {
            pairs: vec![Pair([Node::VACANT; 2]); entities as usize],
            parents: (1..=entities).collect(),
            leaves: vec![NONE; entities as usize],
            spare: 1,
        }
    }

    /// The part of the tree that leads to entities with `role`.
    pub(super) fn with_role(&self, role: Roles) -> impl Hierarchy {
        Filtered { tree: self, role }
    }

    /// A box that holds the entity, and a little more.
    pub(super) fn bounds(&self, entity: u32) -> Bounds {
        self.node(self.leaves[entity as usize]).bounds.unpack()
    }

    /// The empty set if there is no such entity.
    pub(super) fn roles(&self, entity: u32) -> Roles {
        match self.leaves[entity as usize] {
            NONE => Node::VACANT.roles,
            leaf => self.node(leaf).roles,
        }
    }

    pub(super) fn insert(&mut self, entity: u32, bounds: &Bounds, roles: Roles) {
        let bounds = PackedBounds::new(&bounds.grown(SLACK_METRES));
        let leaf = Node { bounds, content: entity, height: 0, roles };
        if self.is_empty() {
            return self.put(ROOT, leaf);
        }
        let (place, pair) = (self.best_sibling(&bounds), self.spare);
        self.spare = self.parents[pair as usize];
        self.put(2 * pair, *self.node(place));
        self.put(2 * pair + 1, leaf);
        self.put(place, Node { content: pair, height: 1, ..leaf });
        self.refit(place);
        self.repair_above(place);
    }

    pub(super) fn remove(&mut self, entity: u32) {
        let leaf = core::mem::replace(&mut self.leaves[entity as usize], NONE);
        let Some(parent) = self.parent(leaf) else {
            *self.node_mut(ROOT) = Node::VACANT;
            return;
        };
        let (pair, sibling) = (leaf / 2, leaf ^ 1);
        self.put(parent, *self.node(sibling));
        self.parents[pair as usize] = core::mem::replace(&mut self.spare, pair);
        self.repair_above(parent);
    }

    pub(super) fn update(&mut self, entity: u32, bounds: &Bounds) {
        let held = self.bounds(entity);
        if !held.contains(bounds) || !bounds.grown(4.0 * SLACK_METRES).contains(&held) {
            let roles = self.roles(entity);
            self.remove(entity);
            self.insert(entity, bounds, roles);
        }
    }

    /// Descends to the leaf beside which `bounds` adds the least area.
    fn best_sibling(&self, bounds: &PackedBounds) -> u32 {
        let cost = |child: u32| {
            let node = self.node(child);
            let joined = node.bounds.union(bounds).area();
            let added = if node.height == 0 { joined } else { joined - node.bounds.area() };
            (added, joined)
        };
        let mut node = ROOT;
        while let Some([first, second]) = self.children(node) {
            node = if cost(first) <= cost(second) { first } else { second };
        }
        node
    }

    /// Stops at the first branch that looks as it did, so a short move costs little in a large world.
    fn repair_above(&mut self, mut place: u32) {
        while let Some(parent) = self.parent(place) {
            let before = *self.node(parent);
            self.repair(parent);
            if *self.node(parent) == before {
                break;
            }
            place = parent;
        }
    }

    fn repair(&mut self, branch: u32) {
        if let Some((upper, lower)) = self.best_swap(branch) {
            let (sinking, rising) = (*self.node(upper), *self.node(lower));
            self.put(upper, rising);
            self.put(lower, sinking);
            self.children(branch).into_iter().flatten().for_each(|child| self.refit(child));
        }
        self.refit(branch);
    }

    /// The two nodes below `branch` whose exchange leaves it balanced, with the least area.
    ///
    /// Its height may end up at most one from the height on record. That in turn leaves its parent
    /// no more out of balance than one exchange can mend.
    fn best_swap(&self, branch: u32) -> Option<(u32, u32)> {
        let ([left, right], height) = (self.children(branch)?, self.node(branch).height);
        let (mut best, mut least_area) = (None, f32::INFINITY);
        let mut consider = |swap, a: Outline, b: Outline| {
            let (whole, area) = (a.join(b), a.bounds.area() + b.bounds.area());
            if whole.balanced && whole.height.abs_diff(height) <= 1 && area < least_area {
                (best, least_area) = (swap, area);
            }
        };
        let one = |node| self.outline(node);
        let two = |a, b| one(a).join(one(b));
        consider(None, one(left), one(right));
        for (uncle, parent) in [(left, right), (right, left)] {
            let Some([a, b]) = self.children(parent) else { continue };
            // Only the parent's box changes, so count the uncle's as when nothing is exchanged.
            for (nephew, other) in [(a, b), (b, a)] {
                let raised = Outline { bounds: self.node(uncle).bounds, ..one(nephew) };
                consider(Some((uncle, nephew)), raised, two(uncle, other));
            }
        }
        if let (Some([a, b]), Some([c, d])) = (self.children(left), self.children(right)) {
            consider(Some((b, c)), two(a, c), two(b, d));
            consider(Some((b, d)), two(a, d), two(b, c));
        }
        best
    }

    fn refit(&mut self, place: u32) {
        let Some(children) = self.children(place) else { return };
        let [a, b] = children.map(|child| *self.node(child));
        let node = self.node_mut(place);
        node.bounds = a.bounds.union(&b.bounds);
        node.height = a.height.max(b.height) + 1;
        node.roles = a.roles.with(b.roles, true);
    }

    /// Moves a node to `place`, and tells what it holds.
    fn put(&mut self, place: u32, node: Node) {
        *self.node_mut(place) = node;
        let places = if node.height == 0 { &mut self.leaves } else { &mut self.parents };
        places[node.content as usize] = place;
    }

    fn is_empty(&self) -> bool {
        self.pairs.is_empty() || self.node(ROOT).content == NONE
    }

    fn outline(&self, node: u32) -> Outline {
        let Node { bounds, height, .. } = *self.node(node);
        Outline { bounds, height, balanced: true }
    }

    fn parent(&self, place: u32) -> Option<u32> {
        (place != ROOT).then(|| self.parents[place as usize / 2])
    }

    fn children(&self, place: u32) -> Option<[u32; 2]> {
        let Node { content, height, .. } = *self.node(place);
        (height > 0).then(|| [2 * content, 2 * content + 1])
    }

    fn node(&self, place: u32) -> &Node {
        &self.pairs[place as usize / 2].0[place as usize % 2]
    }

    fn node_mut(&mut self, place: u32) -> &mut Node {
        &mut self.pairs[place as usize / 2].0[place as usize % 2]
    }
}

struct Filtered<'a> {
    tree: &'a BroadPhase,
    role: Roles,
}

impl Hierarchy for Filtered<'_> {
    fn root(&self) -> Option<u32> {
        (!self.tree.is_empty()).then_some(ROOT)
    }

    fn bounds(&self, node: u32) -> Option<Bounds> {
        let node = self.tree.node(node);
        node.roles.has(self.role).then(|| node.bounds.unpack())
    }

    fn children(&self, node: u32) -> Option<[u32; 2]> {
        self.tree.children(node)
    }

    fn name_of(&self, leaf: u32) -> u32 {
        self.tree.node(leaf).content
    }
}

#[cfg(test)]
mod tests {
    use super::super::space::Vector;
    use super::*;

    /// Checks every link, box and height below `node`, and counts the leaves.
    fn check(tree: &BroadPhase, node: u32) -> usize {
        let Some([a, b]) = tree.children(node) else {
            assert_eq!(tree.leaves[tree.node(node).content as usize], node);
            return 1;
        };
        let whole = tree.outline(a).join(tree.outline(b));
        assert!(whole.balanced);
        assert!(whole.bounds == tree.node(node).bounds);
        assert_eq!(whole.height, tree.node(node).height);
        assert_eq!(tree.parent(a), Some(node));
        check(tree, a) + check(tree, b)
    }

    #[test]
    fn stays_balanced_whatever_is_put_in() {
        let layouts: [fn(f64, f64) -> Bounds; 4] = [
            |_, _| Bounds::around(Vector::ZERO, Vector::ONE),
            |turn, _| Bounds::around(Vector::X * turn, Vector::ONE),
            |turn, _| Bounds::around(Vector::ZERO, Vector::splat(turn)),
            |_, luck| Bounds::around(Vector::Z * luck.powi(9) * 1e6, Vector::splat(luck)),
        ];
        for layout in layouts {
            let mut random = fastrand::Rng::with_seed(1);
            let (mut tree, mut leaves) = (BroadPhase::new(300), 0);
            for turn in 0..3000 {
                let leaf = if turn < 300 { turn } else { random.u32(..300) };
                if tree.roles(leaf).has(Roles::PRESENT) {
                    tree.remove(leaf);
                    leaves -= 1;
                } else {
                    tree.insert(leaf, &layout(turn.into(), random.f64()), Roles::PRESENT);
                    leaves += 1;
                }
                assert_eq!(check(&tree, ROOT), leaves);
            }
        }
    }
}
