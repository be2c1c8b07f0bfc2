//! The count of the memory that guests share.

use alloc::boxed::Box;

use pipit_interp::Instance;

use super::state::Runner;
use crate::base::{HalfId, Limits};

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) bytes_used: u64,
    /// How often a guest's memory has been allocated or moved.
    pub(crate) allocations: u64,
}

impl Pool {
    pub(super) fn bytes_free(&self, limits: &Limits) -> u64 {
        limits.pool_bytes - self.bytes_used
    }

    pub(super) fn take_back(&mut self, guest: Box<Instance>) {
        self.bytes_used -= guest.memory_reserved();
    }
}

impl Runner<'_> {
    /// Runs guest code, and books what its memory grows by.
    pub(super) fn in_pool<T>(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        run: impl FnOnce(&mut Self, &mut Instance) -> T,
    ) -> T {
        let (before, allocations) = (guest.memory_reserved(), guest.memory_allocations());
        guest.set_pool_room(self.pool.bytes_free(&self.host.cx.catalog.limits));
        self.host.cx.work = 0;
        let outcome = run(self, guest);
        if guest.memory_reserved() != before {
            self.pool.bytes_used += guest.memory_reserved() - before;
            self.pool.allocations += guest.memory_allocations() - allocations;
            let report = self.host.realms.report(self.host.cx.catalog, id);
            report.memory_bytes = report.memory_bytes.max(guest.memory_reserved());
        }
        outcome
    }
}
