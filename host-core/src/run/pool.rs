//! Gives guests their memories from the pool, and keeps the figures of what they take.

use alloc::boxed::Box;

use pipit_interp::{Instance, Pool, Trap};

use super::lifecycle::run_setup;
use super::state::Runner;
use crate::base::{HalfId, JoinError, Side};
use crate::realm::{HalfStatus, RealmState};

pub(crate) struct GuestMemory {
    pub(crate) pool: Pool,
    /// How often a guest's memory has been allocated or moved.
    pub(crate) allocations: u64,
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
        let trap = run_setup(&mut guest, &self.host.cx.catalog.limits).err();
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
        Ok(realm)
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
        let outcome = run(self, guest);
        if guest.memory_allocations() != before {
            self.memory.allocations += guest.memory_allocations() - before;
            self.report_memory(id, guest);
        }
        outcome
    }

    pub(super) fn report_memory(&mut self, id: HalfId, guest: &Instance) {
        let report = self.host.realms.report(self.host.cx.catalog, id);
        report.memory_bytes = report.memory_bytes.max(guest.memory_placed());
    }
}
