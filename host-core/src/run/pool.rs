//! Gives guests their memories from the pool, and keeps the figures of what they take.
//!
//! A guest may grow into whatever the others leave. When the pool runs out, the one that has grown
//! furthest past an equal share fails, and not the one that happens to ask.

use alloc::boxed::Box;

use pipit_interp::{Instance, Pool, Trap};

use super::lifecycle::run_setup;
use super::state::Runner;
use crate::base::{Fault, HalfId, JoinError, Side};
use crate::realm::{HalfStatus, RealmState};

pub(crate) struct GuestMemory {
    pub(crate) pool: Pool,
    /// How often a guest's memory has been allocated or moved.
    pub(crate) allocations: u64,
    /// The half that takes most, of those that have grown past their share.
    pub(super) greediest: Option<HalfId>,
}

impl GuestMemory {
    /// What the heap counts of a guest, though the sum has it in the pool.
    pub(super) fn counted_twice(&self, guest: &Instance) -> u64 {
        if self.pool.has_block() { 0 } else { guest.memory_placed() }
    }
}

impl Runner<'_> {
    /// A guest that has run as far as its first import, so nobody can tell yet that it exists. By
    /// then it has its memory. After a trap, its next run gives that trap again.
    pub(super) fn new_guest(
        &mut self,
        side: Side,
        index: u16,
    ) -> Result<(Box<Instance>, Option<Trap>), Trap> {
        let mut guest = self.programs.instantiate(side, index)?;
        guest.use_pool(&self.memory.pool);
        let pledged = self.pledge_to(&mut guest);
        let trap = run_setup(&mut guest, &self.host.cx.catalog.limits).err();
        pledged.into_iter().for_each(|half| self.redeem(half, &mut guest));
        self.memory.allocations += guest.memory_allocations();
        Ok((guest, trap))
    }

    /// A player's realm, with a guest for every half or with none.
    pub(super) fn new_client_realm(&mut self) -> Result<RealmState, JoinError> {
        let catalog = self.host.cx.catalog;
        let mut realm = RealmState::new(catalog, Side::Client)?;
        for (index, facts) in (0..).zip(catalog.halves(Side::Client)) {
            if self.host.realms.reports[facts.report].status == HalfStatus::NotLoaded {
                continue;
            }
            match self.new_guest(Side::Client, index) {
                Ok((_, Some(Trap::MemoryPool { bytes }))) => return Err(JoinError::Pool { bytes }),
                Ok((_, Some(Trap::Heap(no_room)))) | Err(Trap::Heap(no_room)) => {
                    return Err(no_room.into());
                }
                // Any other fault is the half's own, and booting it reports that.
                guest => realm.halves[usize::from(index)].guest = guest.ok().map(|it| it.0),
            }
        }
        let guests = realm.halves.iter().flat_map(|half| &half.guest);
        let bytes = guests.map(|guest| guest.memory_foreseen()).sum();
        if let Some(half) = self.memory.greediest.filter(|_| bytes > self.memory.pool.bytes_free())
        {
            self.evict(half);
        }
        if bytes > self.memory.pool.bytes_free() {
            Err(JoinError::Pool { bytes })
        } else {
            Ok(realm)
        }
    }

    /// Runs guest code, and books what its memory grows by.
    pub(super) fn in_pool<T>(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        run: impl FnOnce(&mut Self, &mut Instance) -> T,
    ) -> T {
        let before = guest.memory_allocations();
        self.host.cx.work = 0;
        let pledged = self.pledge_to(guest);
        let outcome = run(self, guest);
        pledged.into_iter().for_each(|half| self.redeem(half, guest));
        if guest.memory_allocations() != before {
            self.memory.allocations += guest.memory_allocations() - before;
            self.report_memory(id, guest);
            self.note_growth(id, guest.memory_placed());
        }
        outcome
    }

    /// A growth cannot be paused, so the guest that would have to give way is handed over beforehand.
    #[inline]
    fn pledge_to(&mut self, guest: &mut Instance) -> Option<HalfId> {
        let half = self.memory.greediest?;
        *guest.pledge() = Some(self.host.realms[half].guest.take()?);
        Some(half)
    }

    #[cold]
    fn redeem(&mut self, half: HalfId, guest: &mut Instance) {
        match guest.pledge().take() {
            None => self.evict(half),
            pledge => self.host.realms[half].guest = pledge,
        }
    }

    fn evict(&mut self, half: HalfId) {
        let (bytes, work) = (self.host.realms[half].excessive_bytes, self.host.cx.work);
        self.fail(half, Fault::PoolShare { bytes });
        self.host.cx.work = work;
    }

    /// Nearly every guest doubles its memory once, so that is within any share.
    fn note_growth(&mut self, id: HalfId, bytes: u64) {
        let (catalog, realms) = (self.host.cx.catalog, &mut *self.host.realms);
        let share = catalog.limits.pool_bytes / catalog.instances_max() as u64;
        if bytes > share.max(2 * catalog[id].memory_bytes) {
            realms[id].excessive_bytes = bytes;
            let greedier = self.memory.greediest.filter(|&it| realms[it].excessive_bytes > bytes);
            self.memory.greediest = greedier.or(Some(id));
        }
    }

    pub(super) fn note_memory_freed(&mut self, id: HalfId) {
        self.host.realms[id].excessive_bytes = 0;
        if self.memory.greediest.take_if(|it| *it == id).is_some() {
            let (greediest, mut most) = (&mut self.memory.greediest, 0);
            self.host.realms.for_each_half(|realms, half| {
                if realms[half].excessive_bytes > most {
                    (*greediest, most) = (Some(half), realms[half].excessive_bytes);
                }
            });
        }
    }

    pub(super) fn report_memory(&mut self, id: HalfId, guest: &Instance) {
        let report = self.host.realms.report(self.host.cx.catalog, id);
        report.memory_bytes = report.memory_bytes.max(guest.memory_placed());
    }
}
