//! The tree in a save: its shape and its leaves' boxes, from which the branches follow.

use pipit_core::codec::{Got, Writer, sound};

use super::super::save::Reader;
use super::super::search::DEPTH_MAX;
use super::super::space::PackedBounds;
use super::{BroadPhase, NONE, Node, ROOT};

/// Reads what is saved beside an entity's leaf.
type ReadLeaf<'a> = &'a mut dyn FnMut(&mut Reader<'_>, u32) -> Got;

/// Marks an entity whose leaf has yet to be read. Its roles are kept in the low bits meanwhile.
const AWAITED: u32 = 1 << 31;

impl BroadPhase {
    pub(crate) fn save(&self, to: &mut Writer<'_>, leaf: &dyn Fn(&mut Writer<'_>, u32)) {
        if !self.is_empty() {
            self.save_node(ROOT, to, leaf);
        }
    }

    fn save_node(&self, place: u32, to: &mut Writer<'_>, leaf: &dyn Fn(&mut Writer<'_>, u32)) {
        let Some(children) = self.children(place) else {
            let Node { content, bounds, .. } = self.node(place);
            to.put(Some((content, bounds.corners())));
            return leaf(to, *content);
        };
        to.put(false);
        children.into_iter().for_each(|child| self.save_node(child, to, leaf));
    }

    /// Gives the entities that it has the tree that they had.
    pub(crate) fn restore(&mut self, from: &mut Reader<'_>, leaf: ReadLeaf<'_>) -> Got {
        if self.is_empty() {
            return Ok(());
        }
        for entity in 0..self.leaves.len() {
            if self.leaves[entity] != NONE {
                self.leaves[entity] = AWAITED | u32::from(self.roles(entity as u32).0);
            }
        }
        self.parents.iter_mut().zip(1..).for_each(|(next, pair)| *next = pair);
        self.spare = 1;
        self.restore_node(ROOT, 0, from, leaf)?;
        sound(self.leaves.iter().all(|&it| it == NONE || it < AWAITED))
    }

    fn restore_node(
        &mut self,
        place: u32,
        depth: usize,
        from: &mut Reader<'_>,
        leaf: ReadLeaf<'_>,
    ) -> Got {
        if let Some((content, corners)) = from.get::<Option<(u32, _)>>()? {
            let mark = self.leaves.get(content as usize).copied().unwrap_or(NONE);
            sound((AWAITED..NONE).contains(&mark))?;
            let (bounds, roles) = (PackedBounds::of_corners(corners), super::Roles(mark as u8));
            self.put(place, Node { bounds, content, height: 0, roles });
            return leaf(from, content);
        }
        let pair = self.spare;
        sound(depth < DEPTH_MAX && (pair as usize) < self.pairs.len())?;
        self.spare += 1;
        self.put(place, Node { content: pair, height: 1, ..Node::VACANT });
        for child in [2 * pair, 2 * pair + 1] {
            self.restore_node(child, depth + 1, from, leaf)?;
        }
        self.refit(place);
        sound(self.outline(2 * pair).join(self.outline(2 * pair + 1)).balanced)
    }
}
