//! What a loader is at, so that `pipit check` can tell which mod takes the memory.

use super::{Loader, MemorySum, Piece};
use crate::Side;

#[doc(hidden)]
impl Loader {
    /// The id of the mod that the next [`step`](Self::step) works on. Some are for no one mod.
    pub fn subject(&self) -> Option<&str> {
        let owner = |side, index| Some(self.session.as_ref()?.owner_of(side, index));
        match *self.pieces.front()? {
            Piece::Read(ref id) => Some(id),
            Piece::Map => Some(&self.draft.chosen_map()?.1.id),
            Piece::Asset(index, _) | Piece::Admit(index) => Some(&self.draft.mods[index].id),
            Piece::Compile(id, _) => Some(&self.draft.catalog[id].id),
            Piece::Boot(index) => owner(Side::Server, index),
            Piece::Weigh(index) => owner(Side::Client, index),
            _ => None,
        }
    }

    /// The session's sum as far as loading has come. It grows only if the platform can measure its
    /// heap.
    pub fn memory_sum(&self) -> &MemorySum {
        &self.sum
    }
}
