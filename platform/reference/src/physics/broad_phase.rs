//! The broad phase: a balanced tree of the entities' bounding boxes, in memory taken once.

use alloc::{vec, vec::Vec};

use super::search::Hierarchy;
use super::space::{Bounds, PackedBounds};

/// Room around each leaf, so that most small moves leave the tree alone.
const SLACK_METRES: f64 = 0.1;
/// How much taller a node may be than its sibling. Some freedom makes for tighter boxes, and with
/// this much, 16,384 leaves are at most 30 deep.
const IMBALANCE_MAX: u8 = 3;
const NONE: u32 = u32::MAX;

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

#[derive(Clone, Copy)]
struct Node {
    bounds: PackedBounds,
    /// For a spare branch, the next spare one.
    parent: u32,
    children: [u32; 2],
    height: u8,
    roles: Roles,
}

impl Node {
    const VACANT: Self = Self {
        bounds: PackedBounds::EMPTY,
        parent: NONE,
        children: [NONE; 2],
        height: 0,
        roles: Roles(0),
    };
}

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

/// An entity's leaf is the node at the entity's own index. The branches come after the leaves.
pub(super) struct BroadPhase {
    nodes: Vec<Node>,
    root: u32,
    spare: u32,
}

impl BroadPhase {
    pub(super) fn new(entities: u32) -> Self {
        let nodes = vec![Node::VACANT; 2 * entities as usize];
        let mut tree = Self { nodes, root: NONE, spare: NONE };
        (entities..2 * entities).rev().for_each(|branch| tree.release(branch));
        tree
    }

    /// The part of the tree that leads to entities with `role`.
    pub(super) fn with_role(&self, role: Roles) -> impl Hierarchy {
        Filtered { tree: self, role }
    }

    /// A box that holds the entity, and a little more.
    pub(super) fn bounds(&self, leaf: u32) -> Bounds {
        self.node(leaf).bounds.unpack()
    }

    /// The empty set if there is no such entity.
    pub(super) fn roles(&self, leaf: u32) -> Roles {
        self.node(leaf).roles
    }

    pub(super) fn insert(&mut self, leaf: u32, bounds: &Bounds, roles: Roles) {
        let bounds = PackedBounds::new(&bounds.grown(SLACK_METRES));
        *self.node_mut(leaf) = Node { bounds, roles, ..Node::VACANT };
        if self.root == NONE {
            self.root = leaf;
            return;
        }
        let sibling = self.best_sibling(&bounds);
        let branch = self.spare;
        self.spare = self.node(branch).parent;
        self.put_in_place_of(sibling, branch);
        *self.node_mut(branch) =
            Node { parent: self.node(branch).parent, children: [sibling, leaf], ..Node::VACANT };
        self.node_mut(sibling).parent = branch;
        self.node_mut(leaf).parent = branch;
        self.repair_upwards(branch);
    }

    pub(super) fn remove(&mut self, leaf: u32) {
        let branch = core::mem::replace(self.node_mut(leaf), Node::VACANT).parent;
        if branch == NONE {
            self.root = NONE;
            return;
        }
        let [first, second] = self.node(branch).children;
        let sibling = if first == leaf { second } else { first };
        self.put_in_place_of(branch, sibling);
        self.release(branch);
        self.repair_upwards(self.node(sibling).parent);
    }

    pub(super) fn update(&mut self, leaf: u32, bounds: &Bounds) {
        let held = self.bounds(leaf);
        if !held.contains(bounds) || !bounds.grown(4.0 * SLACK_METRES).contains(&held) {
            let roles = self.roles(leaf);
            self.remove(leaf);
            self.insert(leaf, bounds, roles);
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
        let mut node = self.root;
        while let Some([first, second]) = self.children(node) {
            node = if cost(first) <= cost(second) { first } else { second };
        }
        node
    }

    fn repair_upwards(&mut self, mut branch: u32) {
        while branch != NONE {
            if let Some((a, b)) = self.best_swap(branch) {
                self.swap(a, b);
            }
            self.refit(branch);
            branch = self.node(branch).parent;
        }
    }

    /// The two nodes below `branch` whose exchange leaves it balanced, with the least area.
    ///
    /// Its height may end up at most one from the height on record. That in turn leaves its parent
    /// no more out of balance than one exchange can mend.
    fn best_swap(&self, branch: u32) -> Option<(u32, u32)> {
        let Node { children: [left, right], height, .. } = *self.node(branch);
        let (mut best, mut least_area) = (None, f32::INFINITY);
        let mut weigh = |swap, a: Outline, b: Outline| {
            let (whole, area) = (a.join(b), a.bounds.area() + b.bounds.area());
            if whole.balanced && whole.height.abs_diff(height) <= 1 && area < least_area {
                (best, least_area) = (swap, area);
            }
        };
        let one = |node| self.outline(node);
        let two = |a, b| one(a).join(one(b));
        weigh(None, one(left), one(right));
        for (uncle, parent) in [(left, right), (right, left)] {
            let Some([a, b]) = self.children(parent) else { continue };
            // The uncle's own area stays in the tree, and the nephew's was in it already.
            for (nephew, other) in [(a, b), (b, a)] {
                let raised = Outline { bounds: self.node(uncle).bounds, ..one(nephew) };
                weigh(Some((uncle, nephew)), raised, two(uncle, other));
            }
        }
        if let (Some([a, b]), Some([c, d])) = (self.children(left), self.children(right)) {
            weigh(Some((b, c)), two(a, c), two(b, d));
            weigh(Some((b, d)), two(a, d), two(b, c));
        }
        best
    }

    /// Exchanges two nodes of different parents. `b` is at least as deep as `a`.
    fn swap(&mut self, a: u32, b: u32) {
        let (above_a, above_b) = (self.node(a).parent, self.node(b).parent);
        self.adopt(above_a, a, b);
        self.adopt(above_b, b, a);
        self.refit(above_b);
        self.refit(above_a);
    }

    fn put_in_place_of(&mut self, old: u32, new: u32) {
        self.adopt(self.node(old).parent, old, new);
    }

    fn adopt(&mut self, parent: u32, old: u32, new: u32) {
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.root = new;
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    fn refit(&mut self, branch: u32) {
        let [a, b] = self.node(branch).children.map(|child| *self.node(child));
        let node = self.node_mut(branch);
        node.bounds = a.bounds.union(&b.bounds);
        node.height = a.height.max(b.height) + 1;
        node.roles = a.roles.with(b.roles, true);
    }

    fn release(&mut self, branch: u32) {
        self.node_mut(branch).parent = self.spare;
        self.spare = branch;
    }

    fn outline(&self, node: u32) -> Outline {
        let Node { bounds, height, .. } = *self.node(node);
        Outline { bounds, height, balanced: true }
    }

    fn children(&self, node: u32) -> Option<[u32; 2]> {
        let children = self.node(node).children;
        (children[0] != NONE).then_some(children)
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }
}

struct Filtered<'a> {
    tree: &'a BroadPhase,
    role: Roles,
}

impl Hierarchy for Filtered<'_> {
    fn root(&self) -> Option<u32> {
        (self.tree.root != NONE).then_some(self.tree.root)
    }

    fn bounds(&self, node: u32) -> Option<Bounds> {
        let node = self.tree.node(node);
        node.roles.has(self.role).then(|| node.bounds.unpack())
    }

    fn children(&self, node: u32) -> Option<[u32; 2]> {
        self.tree.children(node)
    }
}

#[cfg(test)]
mod tests {
    use super::super::space::Vector;
    use super::*;

    /// Checks every link, box and height below `node`, and counts the leaves.
    fn check(tree: &BroadPhase, node: u32) -> usize {
        let Some([a, b]) = tree.children(node) else { return 1 };
        let whole = tree.outline(a).join(tree.outline(b));
        assert!(whole.balanced);
        assert!(whole.bounds == tree.node(node).bounds);
        assert_eq!(whole.height, tree.node(node).height);
        assert_eq!([tree.node(a).parent, tree.node(b).parent], [node; 2]);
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
                assert_eq!(check(&tree, tree.root), leaves);
            }
        }
    }
}
