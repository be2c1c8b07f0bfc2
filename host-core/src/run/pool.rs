//! Gives guests their memories from the pool, and keeps the figures of what they take.
//!
//! A guest may grow into whatever the others leave. When the pool runs out, a half of the mod that
//! holds most fails, and not the one that happens to ask.

use alloc::{boxed::Box, vec::Vec};

use pipit_interp::{Instance, Pool, Trap};

use super::lifecycle::run_setup;
use super::state::Runner;
use crate::base::{Fault, HalfId, JoinError, ModId, Side};
use crate::realm::RealmState;

pub(crate) struct GuestMemory {
    pub(crate) pool: Pool,
    /// How often a guest's memory has been allocated or moved.
    pub(crate) allocations: u64,
    /// What each mod's guests take together.
    pub(super) bytes_by_mod: Vec<u64>,
    /// Of the halves that have grown past their share, the largest of the mod that takes most.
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
        let owner = self.host.cx.catalog.halves(side)[usize::from(index)].owner;
        let pledged = self.pledge_to(&mut guest, owner, 0);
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
            if facts.is_games || self.host.realms.is_barred(facts) {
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
        let pledged = self.memory.greediest.and_then(|_| {
            self.pledge_to(guest, self.host.cx.catalog[id].owner, self.host.realms[id].placed_bytes)
        });
        let outcome = run(self, guest);
        pledged.into_iter().for_each(|half| self.redeem(half, guest));
        if guest.memory_allocations() != before {
            self.memory.allocations += guest.memory_allocations() - before;
            self.report_memory(id, guest);
        }
        outcome
    }

    /// A growth cannot be paused, so the guest that would have to give way is handed over beforehand.
    /// `booked` is what the other guest has of its mod's total.
    fn pledge_to(&mut self, guest: &mut Instance, owner: ModId, booked: u64) -> Option<HalfId> {
        let half = self.memory.greediest?;
        let greedy = Some(self.host.cx.catalog[half].owner).filter(|&it| it != owner)?;
        let [theirs, own] = [greedy, owner].map(|it| self.memory.bytes_by_mod[usize::from(it.0)]);
        let pledge = self.host.realms[half].guest.take()?;
        *guest.pledge() = Some((pledge, theirs.saturating_sub(own - booked)));
        Some(half)
    }

    #[cold]
    fn redeem(&mut self, half: HalfId, guest: &mut Instance) {
        match guest.pledge().take() {
            None => self.evict(half),
            Some((pledge, _)) => self.host.realms[half].guest = Some(pledge),
        }
    }

    fn evict(&mut self, half: HalfId) {
        let (bytes, work) = (self.host.realms[half].placed_bytes, self.host.cx.work);
        self.fail(half, Fault::PoolShare { bytes });
        self.host.cx.work = work;
    }

    /// Books what a half's guest takes of the pool now, and finds who would have to give way.
    pub(super) fn book_memory(&mut self, id: HalfId, bytes: u64) {
        let (catalog, GuestMemory { bytes_by_mod, greediest, .. }) =
            (self.host.cx.catalog, &mut *self.memory);
        let total = &mut bytes_by_mod[usize::from(catalog[id].owner.0)];
        *total = *total + bytes - core::mem::replace(&mut self.host.realms[id].placed_bytes, bytes);
        // Nearly every guest doubles its memory once, so that is within any share.
        let share = catalog.limits.pool_bytes / catalog.instances_max() as u64;
        let is_past_share = |half: HalfId, bytes| bytes > share.max(2 * catalog[half].memory_bytes);
        if greediest.take().is_none() && !is_past_share(id, bytes) {
            return;
        }
        let mut most = [0; 2];
        self.host.realms.for_each_half(|realms, half| {
            let bytes =
                [bytes_by_mod[usize::from(catalog[half].owner.0)], realms[half].placed_bytes];
            if is_past_share(half, bytes[1]) && bytes > most {
                (*greediest, most) = (Some(half), bytes);
            }
        });
    }

    pub(super) fn report_memory(&mut self, id: HalfId, guest: &Instance) {
        let report = self.host.realms.report(self.host.cx.catalog, id);
        report.memory_bytes = report.memory_bytes.max(guest.memory_placed());
        self.book_memory(id, guest.memory_placed());
    }
}
