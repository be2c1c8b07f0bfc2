//! Who gives way when something that mods share is full: the mod that holds most of it.

use alloc::vec::Vec;

use heapless::deque::DequeView;
use pipit_interp::room::{NoRoom, filled};

use super::context::Context;
use crate::base::{ModId, cost};
use crate::catalog::Catalog;

/// Space to count in, by mod.
pub(super) struct Tally(Vec<u16>);

impl Tally {
    pub(super) fn new(catalog: &Catalog) -> Result<Self, NoRoom> {
        filled(0, catalog.mods.len()).map(Self)
    }

    /// The last place of the mod that holds most places, unless `newcomer` would then hold more.
    pub(super) fn last_of_greediest(
        &mut self,
        holders: &mut dyn Iterator<Item = ModId>,
        newcomer: ModId,
    ) -> Option<usize> {
        self.0.fill(0);
        let (mut most, mut last) = (0, 0);
        for (place, holder) in holders.enumerate() {
            let count = &mut self.0[usize::from(holder.0)];
            *count += 1;
            if *count >= most {
                (most, last) = (*count, place);
            }
        }
        (most > self.0[usize::from(newcomer.0)] + 1).then_some(last)
    }

    /// Takes that place's entry out of a full queue.
    pub(super) fn oust<T: Copy>(
        &mut self,
        cx: &mut Context<'_>,
        queue: &mut DequeView<T>,
        newcomer: ModId,
        holder: impl Fn(&T) -> ModId,
    ) -> Option<T> {
        if !cx.catalog.limits.fuel_model.is_first() {
            cx.work += cost::SCAN * queue.storage_len() as u64;
        }
        let place = self.last_of_greediest(&mut queue.iter().map(holder), newcomer)?;
        (place + 1..queue.storage_len()).for_each(|later| queue.swap(later - 1, later));
        queue.pop_back()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mod_that_holds_more_than_the_newcomer_would_gives_way() {
        let mut tally = Tally(alloc::vec![0; 3]);
        let mut place = |holders: &[u16], newcomer| {
            tally.last_of_greediest(&mut holders.iter().map(|&it| ModId(it)), ModId(newcomer))
        };
        assert_eq!([0, 1, 2].map(|it| place(&[0, 1, 0, 0, 1], it)), [None, None, Some(3)]);
        assert_eq!(place(&[1, 0, 0, 0, 2], 1), Some(3));
    }
}
