//! The set of pairs that are touching.

use alloc::vec::Vec;

use super::stage::Slot;

/// Each pair is listed both ways round, in order, so that an entity's partners lie together.
pub(super) struct Pairs {
    sorted: Vec<(Slot, Slot)>,
    count_max: usize,
}

impl Pairs {
    pub(super) fn new(count_max: u32) -> Self {
        let count_max = count_max as usize;
        Self { sorted: Vec::with_capacity(2 * count_max), count_max }
    }

    pub(super) fn is_full(&self) -> bool {
        self.sorted.len() / 2 >= self.count_max
    }

    /// The units of work in adding or removing a pair, which shifts the others.
    pub(super) fn edit_cost(&self) -> u32 {
        4 + self.sorted.len() as u32 / 64
    }

    pub(super) fn contains(&self, a: Slot, b: Slot) -> bool {
        self.sorted.binary_search(&(a, b)).is_ok()
    }

    /// The first partner of `slot` that is at least `from`.
    pub(super) fn partner_from(&self, slot: Slot, from: Slot) -> Option<Slot> {
        let place = self.sorted.partition_point(|&pair| pair < (slot, from));
        self.sorted.get(place).filter(|pair| pair.0 == slot).map(|pair| pair.1)
    }

    /// There must be room.
    pub(super) fn insert(&mut self, a: Slot, b: Slot) {
        for pair in [(a, b), (b, a)] {
            if let Err(place) = self.sorted.binary_search(&pair) {
                self.sorted.insert(place, pair);
            }
        }
    }

    pub(super) fn remove(&mut self, a: Slot, b: Slot) {
        for pair in [(a, b), (b, a)] {
            if let Ok(place) = self.sorted.binary_search(&pair) {
                self.sorted.remove(place);
            }
        }
    }

    pub(super) fn remove_all_of(&mut self, slot: Slot) {
        if self.partner_from(slot, 0).is_some() {
            self.sorted.retain(|&(a, b)| a != slot && b != slot);
        }
    }
}
