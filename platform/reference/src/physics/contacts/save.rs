//! The pairs that touch, and what is still to do, in a save.

use pipit_core::codec::{Got, Put, Writer, sound};

use super::super::save::Reader;
use super::super::stage::{MAP, Slot, Stage};
use super::{Contacts, Progress};

impl Put for Contacts {
    fn put(&self, to: &mut Writer<'_>) {
        to.list(self.pairs.all());
        // An entity that has gone still waits its turn, on its owner's share.
        to.list(self.queue.iter().map(|&slot| (slot, self.pairs.owner(slot))));
        let begun = (0u32..)
            .zip(&self.progress)
            .filter(|(_, it)| it.has_changed || it.sweep_next | it.sweep_left > 0);
        to.list(begun.map(|(slot, it)| (slot, it.has_changed, it.sweep_next, it.sweep_left)));
        self.shares.iter().for_each(|it| to.put(it.spent));
    }
}

impl Contacts {
    /// Nothing touches yet, and every entity waits in the queue as a new one.
    pub(crate) fn restore(&mut self, stage: &Stage, from: &mut Reader<'_>) -> Got {
        self.queue.drain(..).for_each(|slot| self.progress[slot as usize] = Progress::default());
        while let Some((a, b)) = from.get::<Option<(Slot, Slot)>>()? {
            let is_new = a < b && !self.pairs.contains(a, b);
            sound(
                is_new
                    && stage.has(a)
                    && (b == MAP || stage.has(b))
                    && self.pairs.has_room_for(a, b),
            )?;
            self.pairs.insert(a, b);
        }
        let count = stage.slot_count();
        while let Some((slot, owner)) = from.get::<Option<(Slot, _)>>()? {
            sound(slot < count)?;
            self.enqueue(slot);
            if !stage.has(slot) {
                self.pairs.set_owner(slot, owner);
            }
        }
        while let Some((slot, has_changed, sweep_next, sweep_left)) = from.get()? {
            sound(stage.has(slot) && sweep_next < count && sweep_left <= count)?;
            let progress = &mut self.progress[slot as usize];
            *progress = Progress { has_changed, sweep_next, sweep_left, ..*progress };
        }
        self.shares.iter_mut().try_for_each(|it| from.get().map(|spent| it.spent = spent))
    }
}
