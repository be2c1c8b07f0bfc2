//! A host's record of what each peer has yet to be told of each entity.
//!
//! It holds bits and no values, so its size is fixed, and a peer that is behind is told only how
//! things stand when its turn comes.

use alloc::{collections::VecDeque, vec::Vec};

use pipit_interp::room::{NoRoom, filled, reserved};

use super::entities::Aspect;
use crate::base::ModId;
use crate::net::PeerSet;

impl Aspect {
    pub(super) const ALL: [Self; 5] =
        [Self::Existence, Self::Holder, Self::Place, Self::Color, Self::Label];
}

#[derive(Clone, Default)]
pub(super) struct Debts {
    /// The peers that still have an earlier entity at this index.
    pub(super) owed_removal: PeerSet,
    /// By [`Aspect`].
    pub(super) owed: [PeerSet; Aspect::ALL.len()],
    /// It is in `Ledger::owing`.
    is_owing: bool,
    /// It is in `Ledger::moving`.
    pub(super) is_moving: bool,
    /// Since the last send.
    pub(super) has_moved: bool,
    /// Since peers were last owed its place.
    pub(super) has_moved_untold: bool,
    /// Its place in a list that is being interleaved.
    turn: (u32, u32),
}

impl Debts {
    /// Everyone who is owed anything of the entity that is here now.
    pub(super) fn creditors(&self) -> PeerSet {
        PeerSet(self.owed.iter().fold(0, |all, peers| all | peers.0))
    }
}

pub(super) struct Ledger {
    /// By index, as far as any has been used.
    pub(super) records: Vec<Debts>,
    /// The indices with anything owed, oldest first.
    pub(super) owing: Vec<u32>,
    /// The indices that may be in the next send's motions.
    pub(super) moving: VecDeque<u32>,
    pub(super) audience: PeerSet,
    /// Space to count in: the host's entities, and then each mod's.
    counts: Vec<u32>,
}

impl Ledger {
    pub(super) fn new(capacity: usize, mods: usize) -> Result<Self, NoRoom> {
        Ok(Self {
            records: reserved(capacity)?,
            owing: reserved(capacity)?,
            moving: reserved(capacity)?.into(),
            audience: PeerSet::default(),
            counts: filled(0, mods + 1)?,
        })
    }

    /// Orders a list so that each maker's oldest entity comes first, then each one's second, and so
    /// on. However little of it is sent, a mod that changes many entities then delays only its own.
    pub(super) fn interleave(&mut self, indices: &mut [u32], maker: impl Fn(u32) -> Option<ModId>) {
        self.counts.fill(0);
        for (position, &index) in (0..).zip(&*indices) {
            let count = &mut self.counts[maker(index).map_or(0, |id| usize::from(id.0) + 1)];
            self.records[index as usize].turn = (*count, position);
            *count += 1;
        }
        indices.sort_unstable_by_key(|&index| self.records[index as usize].turn);
    }

    /// A move is not owed until the entity comes to rest. Until then it goes out as a motion.
    pub(super) fn note(&mut self, index: u32, aspect: Aspect) {
        let record = grown(&mut self.records, index);
        if matches!(aspect, Aspect::Existence | Aspect::Place) && !record.is_moving {
            record.is_moving = true;
            self.moving.push_back(index);
        }
        if aspect == Aspect::Place {
            (record.has_moved, record.has_moved_untold) = (true, true);
        } else {
            self.owe(index, aspect, self.audience);
        }
    }

    /// A part goes with its instance, and a peer that never heard of an entity need not hear of its end.
    pub(super) fn note_removal(&mut self, index: u32, is_part: bool) {
        let record = &mut self.records[index as usize];
        let unaware = core::mem::take(&mut record.owed)[Aspect::Existence as usize];
        record.owed_removal.0 |= if is_part { 0 } else { self.audience.0 & !unaware.0 };
        (record.has_moved, record.has_moved_untold) = (false, false);
        self.list(index);
    }

    pub(super) fn owe(&mut self, index: u32, aspect: Aspect, peers: PeerSet) {
        self.records[index as usize].owed[aspect as usize].0 |= peers.0;
        self.list(index);
    }

    fn list(&mut self, index: u32) {
        if !core::mem::replace(&mut self.records[index as usize].is_owing, true) {
            self.owing.push(index);
        }
    }

    /// Cancels what is owed to peers that have gone, and unlists what is owed to nobody.
    pub(super) fn tidy(&mut self) {
        self.owing.retain(|&index| {
            let record = &mut self.records[index as usize];
            let debts = record.owed.iter_mut().chain([&mut record.owed_removal]);
            debts.for_each(|peers| peers.0 &= self.audience.0);
            record.is_owing = record.creditors().0 | record.owed_removal.0 != 0;
            record.is_owing
        });
    }
}

/// The item at `index`, in a table that has the capacity for it.
pub(super) fn grown<T: Default + Clone>(table: &mut Vec<T>, index: u32) -> &mut T {
    if table.len() <= index as usize {
        table.resize(index as usize + 1, T::default());
    }
    &mut table[index as usize]
}
