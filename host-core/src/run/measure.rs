//! Tells the loader what the halves take of the heap.

use pipit_interp::Trap;
use pipit_interp::room::NoRoom;

use super::lifecycle::{describe, run_setup};
use super::state::Runner;
use crate::base::{Fault, RealmId, Side};
use crate::catalog::Catalog;
use crate::realm::{Player, RealmState};

impl Runner<'_> {
    /// Gives the bytes that the guest's own memory took.
    pub(crate) fn boot_server_half(&mut self, index: u16) -> Result<u64, NoRoom> {
        let before = self.pool.bytes_used;
        match self.boot(RealmId::SERVER.half(index)) {
            Some(Fault::Trap(Trap::Heap(no_room))) => Err(no_room),
            _ => Ok(self.pool.bytes_used - before),
        }
    }

    /// Instantiates a client half for nobody, to learn what it takes in every seat together.
    pub(crate) fn measure_client_half(
        &mut self,
        index: u16,
        used: &dyn Fn() -> i64,
    ) -> Result<i64, NoRoom> {
        let (catalog, before) = (self.host.cx.catalog, used());
        let bytes = self.programs.instantiate(Side::Client, index).and_then(|mut guest| {
            guest.set_pool_room(self.pool.bytes_free(&catalog.limits));
            // It runs no further than its first import, so nobody can tell that it ran.
            run_setup(&mut guest, &catalog.limits)?;
            Ok(used() - before - guest.memory_reserved() as i64)
        });
        match bytes {
            Ok(each) => Ok(each * i64::from(catalog.realms_max)),
            Err(Trap::Heap(no_room)) => Err(no_room),
            Err(trap) => {
                let facts = &catalog.halves(Side::Client)[usize::from(index)];
                let cause = format_args!("{}", describe(trap.into(), ""));
                self.host.realms.reports[facts.report].refuse(&mut self.host.cx.out, cause);
                Ok(0)
            }
        }
    }
}

/// What a player's queues and arenas take, in every seat together.
pub(crate) fn measure_client_realm(
    catalog: &Catalog,
    used: &dyn Fn() -> i64,
) -> Result<i64, NoRoom> {
    let before = used();
    let realm = core::hint::black_box(RealmState::new(catalog, Side::Client)?);
    let bytes = used() - before + size_of::<Player>() as i64;
    drop(realm);
    Ok(bytes * i64::from(catalog.realms_max))
}
