//! Keeps the bodies, wakes them, and gives each its turn to move.

use alloc::vec::Vec;

use pipit_core::codec::{Got, Put, Writer};
use pipit_core::math::Pose;
use pipit_core::platform::{Report, body};

use super::character::Character;
use super::contacts::Contacts;
use super::save::Reader;
use super::space::{Bounds, Vector, narrow};
use super::stage::{Slot, Stage};
use super::work::{MOVE_MAX, Work};

pub(super) struct Bodies {
    /// Sorted by slot.
    all: Vec<(Slot, Character)>,
    count_max: usize,
    /// The first to move in the next step, so that a step that runs short slights each in turn.
    next: usize,
}

impl Bodies {
    pub(super) fn new(count_max: u32) -> Self {
        let count_max = count_max as usize;
        Self { all: Vec::with_capacity(count_max), count_max, next: 0 }
    }

    /// A body past the capacity never moves.
    pub(super) fn add(&mut self, slot: Slot, centre: Vector) {
        if let Err(place) = self.place_of(slot)
            && self.all.len() < self.count_max
        {
            self.all.insert(place, (slot, Character::new(centre)));
        }
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        if let Ok(place) = self.place_of(slot) {
            self.all.remove(place);
        }
    }

    pub(super) fn get_mut(&mut self, slot: Slot) -> Option<&mut Character> {
        let place = self.place_of(slot).ok()?;
        Some(&mut self.all[place].1)
    }

    /// Tells the bodies at `bounds` that something solid there has changed.
    pub(super) fn jostle(&mut self, bounds: &Bounds) {
        let half = Vector::new(body::RADIUS.into(), body::HEIGHT as f64 / 2.0, body::RADIUS.into());
        let centres = Bounds { min: bounds.min - half, max: bounds.max + half };
        for (_, character) in &mut self.all {
            if centres.contains(&Bounds::around(character.centre, Vector::ZERO)) {
                character.jostle();
            }
        }
    }

    pub(super) fn step(
        &mut self,
        stage: &mut Stage,
        contacts: &mut Contacts,
        seconds: f64,
        report: &mut dyn Report,
        work: &Work,
    ) {
        let first = self.next.min(self.all.len());
        for place in (first..self.all.len()).chain(0..first) {
            let (slot, character) = &mut self.all[place];
            if character.is_asleep() {
                continue;
            }
            if work.is_spent() {
                self.next = place;
                return;
            }
            let start = character.centre;
            work.lend(MOVE_MAX, |work| character.advance(stage, seconds, work));
            let position = narrow(character.centre);
            if position != stage.pose(*slot).position {
                stage.set_pose(*slot, Pose::at(position));
                report.moved(stage.id(*slot), position);
                contacts.follow(stage, *slot, start - character.centre, report, work);
            }
        }
    }

    pub(super) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        self.all.iter_mut().try_for_each(|it| from.get().map(|character| it.1 = character))?;
        from.get().map(|next| self.next = next)
    }

    fn place_of(&self, slot: Slot) -> Result<usize, usize> {
        self.all.binary_search_by_key(&slot, |(slot, _)| *slot)
    }
}

impl Put for Bodies {
    fn put(&self, to: &mut Writer<'_>) {
        self.all.iter().for_each(|it| to.put(&it.1));
        to.put(self.next);
    }
}
