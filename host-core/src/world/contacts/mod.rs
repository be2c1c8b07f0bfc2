//! Turns what the physics reports into edges that always come in pairs.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, ensure_room, reserved};

use crate::base::math::Vec3;
use crate::base::{EntityId, ModId, Object, Stamp, cost};
use crate::platform::{Capacity, ContactRoom, Owners};
use crate::realm::Toucher;

/// One thing against one instance that reports contacts. Two such instances make two of these.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) instance: EntityId,
    pub(super) other: Object,
    pub(super) archetype: u32,
    pub(super) declarer: ModId,
    /// Whose share it counts against.
    pub(super) owners: Owners,
    /// How much it takes: both sides of the pair, unless the other side has a touch of its own.
    pub(super) sides: u8,
    pub(super) point: Vec3,
    /// It is between two entities, and another mod than the declarer spawned one of them.
    pub(super) is_foreign: bool,
}

struct Tracked {
    touch: Touch,
    /// Pairs of shapes that touch now.
    count: u32,
    told: Told,
}

/// What the declaring mod knows of a touch.
#[derive(Clone, Copy, PartialEq)]
enum Told {
    /// It is owed a start, even if the touch is over already.
    Owed(Toucher),
    /// It has restarted, and is owed a start only if the touch goes on.
    Forgotten,
    /// It has a start with this serial, and is owed the end.
    Started(Toucher, u64),
    /// It hears neither edge.
    Nothing,
}

/// Those who are told of edges.
pub(super) trait Declarers {
    /// Who `object` is to a mod, or `None` if it is gone.
    fn toucher(&self, object: Object) -> Option<Toucher>;

    fn stamp(&mut self) -> Stamp;

    /// Whether the declarer's queue is half full. Other mods' entities must not take the rest.
    fn is_busy(&self, declarer: ModId) -> bool;

    /// Offers a start, or the end of the start with the serial `ends`. Gives whether it was taken.
    fn offer(&mut self, touch: &Touch, stamp: Stamp, toucher: Toucher, ends: Option<u64>) -> bool;
}

pub(super) struct Contacts {
    /// Sorted by instance and other.
    touches: Vec<Tracked>,
    shares: ContactRoom,
    /// Some touch may be owed an edge.
    pub(super) is_stale: bool,
}

impl Contacts {
    /// `capacity` must be the physics' own, which drops whatever its count of the shares refuses.
    pub(super) fn new(capacity: &Capacity, is_needed: bool) -> Result<Self, NoRoom> {
        let touches = reserved(if is_needed { 2 * capacity.contacts as usize } else { 0 })?;
        ensure_room(2 * capacity.owners as usize * size_of::<u32>())?;
        Ok(Self { touches, shares: ContactRoom::new(capacity).in_sides(), is_stale: false })
    }

    /// Counts a pair of shapes. Gives whether it took the last of its share. A touch that finds
    /// none left is never told.
    pub(super) fn touched(&mut self, mut touch: Touch, toucher: Toucher) -> bool {
        self.is_stale = true;
        let index = match self.position(touch.instance, touch.other) {
            Ok(index) => {
                let count = &mut self.touches[index].count;
                *count = count.saturating_add(1);
                return false;
            }
            Err(index) => index,
        };
        let wanted = core::mem::take(&mut touch.sides);
        while touch.sides < wanted && self.shares.fits(touch.owners) {
            self.shares.take(touch.owners);
            touch.sides += 1;
        }
        if touch.sides > 0 {
            self.touches.insert(index, Tracked { touch, count: 1, told: Told::Owed(toucher) });
        }
        touch.sides > 0 && !self.shares.fits(touch.owners)
    }

    pub(super) fn parted(&mut self, instance: EntityId, other: Object) {
        if let Ok(index) = self.position(instance, other) {
            let count = &mut self.touches[index].count;
            (*count, self.is_stale) = (count.saturating_sub(1), true);
        }
    }

    /// Ends every touch of an entity that is being removed, and gives whether it had any.
    pub(super) fn part_from(&mut self, entity: EntityId) -> bool {
        let mut had_any = false;
        for it in &mut self.touches {
            if it.touch.instance == entity || it.touch.other == Object::Entity(entity) {
                (it.count, self.is_stale, had_any) = (0, true, true);
            }
        }
        had_any
    }

    /// What it costs to look at every touch.
    pub(super) fn search_fuel(&self) -> u64 {
        self.touches.len() as u64 * cost::SCAN
    }

    /// A mod has lost its memory, so each touch that goes on is new to it, and the others never were.
    pub(super) fn retell(&mut self, declarer: ModId) {
        for it in self.touches.iter_mut().filter(|it| it.touch.declarer == declarer) {
            (it.told, self.is_stale) = (Told::Forgotten, true);
        }
    }

    /// Ends go before starts, so that a player who changes bodies is never inside twice.
    pub(super) fn tell(&mut self, declarers: &mut impl Declarers) {
        if !core::mem::take(&mut self.is_stale) {
            return;
        }
        for it in &mut self.touches {
            self.is_stale |= it.tell_end(declarers);
        }
        for it in &mut self.touches {
            self.is_stale |= it.tell_start(declarers);
            self.is_stale |= it.tell_end(declarers);
        }
        self.touches.retain(|Tracked { touch, count, told }| {
            let is_finished = *count == 0 && *told == Told::Nothing;
            if is_finished {
                (0..touch.sides).for_each(|_| self.shares.give_back(touch.owners));
            }
            !is_finished
        });
    }

    fn position(&self, instance: EntityId, other: Object) -> Result<usize, usize> {
        self.touches
            .binary_search_by_key(&(instance, other), |it| (it.touch.instance, it.touch.other))
    }
}

impl Tracked {
    fn must_wait(&self, declarers: &impl Declarers) -> bool {
        self.touch.is_foreign && declarers.is_busy(self.touch.declarer)
    }

    /// Gives whether the start has to wait.
    fn tell_start(&mut self, declarers: &mut impl Declarers) -> bool {
        let owed = match self.told {
            Told::Started(..) | Told::Nothing => return false,
            _ if self.must_wait(declarers) => return true,
            Told::Owed(earlier) => declarers.toucher(self.touch.other).or(Some(earlier)),
            Told::Forgotten => declarers.toucher(self.touch.other).filter(|_| self.count > 0),
        };
        let stamp = declarers.stamp();
        let started = owed.filter(|&toucher| declarers.offer(&self.touch, stamp, toucher, None));
        self.told = started.map_or(Told::Nothing, |toucher| Told::Started(toucher, stamp.serial));
        false
    }

    /// A touch also ends, and starts again, when a body changes hands. An end is never shed, so this
    /// gives whether one has to wait for its queue.
    fn tell_end(&mut self, declarers: &mut impl Declarers) -> bool {
        let Told::Started(started_as, start) = self.told else { return false };
        let now_is = declarers.toucher(self.touch.other).filter(|_| self.count > 0);
        if now_is == Some(started_as) {
            return false;
        } else if self.must_wait(declarers) {
            return true;
        }
        let stamp = declarers.stamp();
        let is_taken = declarers.offer(&self.touch, stamp, started_as, Some(start));
        if is_taken {
            self.told = now_is.map_or(Told::Nothing, Told::Owed);
        }
        !is_taken
    }
}

mod save;
#[cfg(test)]
mod tests;
