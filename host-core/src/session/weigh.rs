//! Tells the loader what the halves take of the heap.

use pipit_interp::Trap;
use pipit_interp::room::NoRoom;

use super::half::{HalfId, Realm, RealmId};
use super::lifecycle::{describe, run_setup};
use super::roster::Player;
use super::{HalfStatus, Session};
use crate::platform::Services;
use crate::refusal::Fault;
use crate::{EventKind, Level, Side};

impl Session {
    /// Gives the bytes that the guest's own memory took.
    pub(crate) fn boot_server_half(
        &mut self,
        services: &mut Services<'_>,
        index: u16,
    ) -> Result<u64, NoRoom> {
        let before = self.state.pool_bytes_used;
        match self.load_half(services, HalfId { realm: RealmId::SERVER, index }) {
            Some(Fault::Trap(Trap::Heap(no_room))) => Err(no_room),
            _ => Ok(self.state.pool_bytes_used - before),
        }
    }

    /// Loads a client half for nobody, to learn what it takes in every seat together.
    pub(crate) fn weigh_client_half(
        &mut self,
        services: &mut Services<'_>,
        index: u16,
        used: &dyn Fn() -> i64,
    ) -> Result<i64, NoRoom> {
        let limits = self.catalog.limits;
        let before = used();
        let weight = self.instantiate(Side::Client, index).and_then(|mut guest| {
            guest.set_pool_room(limits.pool_bytes - self.state.pool_bytes_used);
            // It runs no further than its first import, so nobody can tell that it ran.
            run_setup(&mut guest, &limits)?;
            Ok(used() - before - guest.memory_reserved() as i64)
        });
        match weight {
            Ok(each) => Ok(each * i64::from(self.catalog.realms_max)),
            Err(Trap::Heap(no_room)) => Err(no_room),
            Err(trap) => {
                let host = &mut self.host(services);
                let program = &host.catalog.programs(Side::Client)[usize::from(index)];
                let report = &mut host.state.reports[program.report];
                (report.status, report.failures) = (HalfStatus::NotLoaded, 1);
                let cause = format_args!("{}", describe(trap.into(), None, ""));
                host.emit_about(
                    Level::Error,
                    Some(program.owner),
                    EventKind::Failed { side: Side::Client, hook: None, cause, is_final: true },
                );
                Ok(0)
            }
        }
    }

    /// What a player's queues and arenas take, in every seat together.
    pub(crate) fn weigh_client_realm(&mut self, used: &dyn Fn() -> i64) -> Result<i64, NoRoom> {
        let before = used();
        let realm = core::hint::black_box(Realm::new(&self.catalog, Side::Client)?);
        let bytes = used() - before + size_of::<Player>() as i64;
        drop(realm);
        Ok(bytes * i64::from(self.catalog.realms_max))
    }
}
