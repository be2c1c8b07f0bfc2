//! The set of pairs that are touching.

use alloc::{vec, vec::Vec};

use pipit_core::platform::{Capacity, ContactRoom, Owners};

use super::stage::Slot;

/// Each pair is listed both ways round, in order, so that an entity's partners lie together.
pub(super) struct Pairs {
    sorted: Vec<(Slot, Slot)>,
    count_max: usize,
    shares: ContactRoom,
    /// By slot. A body has none.
    owners: Vec<Option<u16>>,
}

impl Pairs {
    pub(super) fn new(capacity: &Capacity) -> Self {
        let count_max = capacity.contacts as usize;
        Self {
            sorted: Vec::with_capacity(2 * count_max),
            count_max,
            shares: ContactRoom::new(capacity),
            owners: vec![None; capacity.entities as usize],
        }
    }

    /// For a slot that is in no pair.
    pub(super) fn set_owner(&mut self, slot: Slot, owner: Option<u16>) {
        self.owners[slot as usize] = owner;
    }

    pub(super) fn owner(&self, slot: Slot) -> Option<u16> {
        self.owners[slot as usize]
    }

    pub(super) fn has_room_for(&self, a: Slot, b: Slot) -> bool {
        self.shares.fits(owners_of(&self.owners, a, b))
    }

    pub(super) fn is_full(&self) -> bool {
        self.sorted.len() / 2 >= self.count_max
    }

    /// The units of work in adding or removing a pair, which shifts the others.
    pub(super) fn edit_cost(&self) -> u32 {
        4 + self.sorted.len() as u32 / 64
    }

    /// Each once.
    pub(super) fn all(&self) -> impl Iterator<Item = &(Slot, Slot)> {
        self.sorted.iter().filter(|(a, b)| a < b)
    }

    pub(super) fn contains(&self, a: Slot, b: Slot) -> bool {
        self.sorted.binary_search(&(a, b)).is_ok()
    }

    /// The first partner of `slot` that is at least `from`.
    pub(super) fn partner_from(&self, slot: Slot, from: Slot) -> Option<Slot> {
        let place = self.sorted.partition_point(|&pair| pair < (slot, from));
        self.sorted.get(place).filter(|pair| pair.0 == slot).map(|pair| pair.1)
    }

    /// The pair must be new, and there must be room for it.
    pub(super) fn insert(&mut self, a: Slot, b: Slot) {
        self.shares.take(owners_of(&self.owners, a, b));
        for pair in [(a, b), (b, a)] {
            if let Err(place) = self.sorted.binary_search(&pair) {
                self.sorted.insert(place, pair);
            }
        }
    }

    /// The pair must be here.
    pub(super) fn remove(&mut self, a: Slot, b: Slot) {
        self.shares.give_back(owners_of(&self.owners, a, b));
        for pair in [(a, b), (b, a)] {
            if let Ok(place) = self.sorted.binary_search(&pair) {
                self.sorted.remove(place);
            }
        }
    }

    pub(super) fn remove_all_of(&mut self, slot: Slot) {
        if self.partner_from(slot, 0).is_some() {
            self.sorted.retain(|&(a, b)| {
                if a == slot {
                    self.shares.give_back(owners_of(&self.owners, a, b));
                }
                a != slot && b != slot
            });
        }
    }
}

/// The map's slot is past the end of `owners`.
fn owners_of(owners: &[Option<u16>], a: Slot, b: Slot) -> Owners {
    [a, b].map(|slot| *owners.get(slot as usize)?)
}
