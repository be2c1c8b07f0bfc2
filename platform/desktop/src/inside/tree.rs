//! Fuel and runs of blocks, by the chain of calls under which they came about.

use std::collections::HashMap;

use pipit_core::platform::probe::Moment;

use crate::heap;

/// A deeper chain is counted as its outermost calls and its innermost one.
const DEPTH_MAX: usize = 64;
/// Nodes and their blocks, in one tree. Past that, a new chain is counted with the nearest that is known.
const ENTRIES_MAX: usize = 1 << 20;

/// The root. It takes the runs that belong to no hook or have no room, so that coverage is exact.
const ROOT: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Edge {
    Hook(&'static str),
    Call(u32),
}

#[derive(Default)]
pub(super) struct Node {
    /// Its parent, which comes before it in the tree, and the way from there. The root has none.
    pub(super) origin: Option<(u32, Edge)>,
    /// What its blocks were charged.
    pub(super) code_fuel: u64,
    /// What the runtime, the host or a bulk instruction was.
    pub(super) served_fuel: u64,
    /// How often the block at each site ran.
    pub(super) runs: HashMap<u32, u64>,
}

pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// What the host charged for giving turns.
    pub(super) turn_fuel: u64,
    children: HashMap<(u32, Edge), u32>,
    entries: usize,
}

/// The chain that was last looked up, since the next is nearly always the same or one call apart.
#[derive(Default)]
pub(super) struct Cursor {
    /// With the node of each edge.
    path: Vec<(Edge, u32)>,
}

impl Default for Tree {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], turn_fuel: 0, children: HashMap::new(), entries: 0 }
    }
}

impl Tree {
    /// Counts the fuel that was spent up to a moment.
    pub(super) fn add(
        &mut self,
        cursor: &mut Cursor,
        hook: Option<&'static str>,
        moment: Moment,
        calls: &[[u8; 4]],
        fuel: u64,
    ) {
        if fuel > 0 || matches!(moment, Moment::Block(_)) {
            let index = hook.map_or(ROOT, |hook| self.find(cursor, hook, calls));
            let node = &mut self.nodes[index as usize];
            match moment {
                Moment::Block(_) | Moment::Charged => node.code_fuel += fuel,
                _ => node.served_fuel += fuel,
            }
            if let Moment::Block(site) = moment {
                self.add_runs(index, site, 1);
            }
        }
        if let Moment::Rested { overhead_fuel, .. } = moment {
            self.turn_fuel += overhead_fuel;
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        let mut indices = Vec::with_capacity(other.nodes.len());
        for node in &other.nodes {
            let index = node
                .origin
                .map_or(ROOT, |(parent, edge)| self.child(indices[parent as usize], edge));
            indices.push(index);
            self.nodes[index as usize].code_fuel += node.code_fuel;
            self.nodes[index as usize].served_fuel += node.served_fuel;
            node.runs.iter().for_each(|(&site, &runs)| self.add_runs(index, site, runs));
        }
        self.turn_fuel += other.turn_fuel;
    }

    fn find(&mut self, cursor: &mut Cursor, hook: &'static str, calls: &[[u8; 4]]) -> u32 {
        let depth = calls.len().min(DEPTH_MAX);
        let mut index = ROOT;
        for level in 0..=depth {
            let edge = match level {
                0 => Edge::Hook(hook),
                _ if level == depth => Edge::Call(u32::from_le_bytes(calls[calls.len() - 1])),
                _ => Edge::Call(u32::from_le_bytes(calls[level - 1])),
            };
            if cursor.path.get(level).is_none_or(|known| known.0 != edge) {
                cursor.path.truncate(level);
                let child = self.child(index, edge);
                if cursor.path.capacity() == 0 {
                    heap::uncounted(|| cursor.path.reserve(DEPTH_MAX + 1));
                }
                cursor.path.push((edge, child));
            }
            index = cursor.path[level].1;
        }
        index
    }

    fn child(&mut self, parent: u32, edge: Edge) -> u32 {
        match self.children.get(&(parent, edge)) {
            Some(&child) => child,
            None if self.entries >= ENTRIES_MAX && parent != ROOT => parent,
            None => {
                let child = self.nodes.len() as u32;
                heap::uncounted(|| {
                    self.nodes.push(Node { origin: Some((parent, edge)), ..Node::default() });
                    self.children.insert((parent, edge), child);
                });
                self.entries += 1;
                child
            }
        }
    }

    fn add_runs(&mut self, index: u32, site: u32, runs: u64) {
        if let Some(known) = self.nodes[index as usize].runs.get_mut(&site) {
            *known += runs;
            return;
        }
        let node = &mut self.nodes[if self.entries < ENTRIES_MAX { index } else { ROOT } as usize];
        heap::uncounted(|| *node.runs.entry(site).or_default() += runs);
        self.entries += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_tree_grows_no_more_and_loses_no_fuel_and_no_run() {
        let (mut tree, cursor) =
            (Tree { entries: ENTRIES_MAX - 50, ..Tree::default() }, &mut Cursor::default());
        for depth in 0..200u32 {
            let calls = Vec::from_iter((0..depth).map(|level| (level * depth).to_le_bytes()));
            tree.add(cursor, Some("on_tick"), Moment::Block(depth % 3), &calls, 7);
        }
        assert!(tree.nodes.len() <= 51);
        assert_eq!(tree.nodes[1..].iter().map(|node| node.code_fuel).sum::<u64>(), 1400);
        assert_eq!(tree.nodes.iter().flat_map(|node| node.runs.values()).sum::<u64>(), 200);
    }
}
