//! Tells the loader what the halves take of the heap.

use pipit_interp::Trap;
use pipit_interp::room::NoRoom;

use super::lifecycle::describe;
use super::state::Runner;
use crate::base::{Fault, RealmId, Side};
use crate::catalog::Catalog;
use crate::realm::{Player, RealmState};

impl Runner<'_> {
    /// Gives what the heap has counted of the guest that belongs to the pool.
    pub(crate) fn boot_server_half(&mut self, index: u16) -> Result<u64, NoRoom> {
        let id = RealmId::SERVER.half(index);
        if let Some(Fault::Trap(Trap::Heap(no_room))) = self.boot(id) {
            return Err(no_room);
        }
        Ok(self.host.realms[id].guest.as_ref().map_or(0, |guest| self.memory.counted_twice(guest)))
    }

    /// Instantiates a server half that a save will take the place of, to learn what it takes.
    pub(crate) fn measure_server_half(
        &mut self,
        index: u16,
        used: &dyn Fn() -> i64,
    ) -> Result<i64, NoRoom> {
        let before = used();
        if self.host.cx.catalog[RealmId::SERVER.half(index)].is_games {
            return Ok(0);
        }
        match self.new_guest(Side::Server, index) {
            Err(Trap::Heap(no_room)) | Ok((_, Some(Trap::Heap(no_room)))) => Err(no_room),
            guest => {
                Ok(guest
                    .map_or(0, |(it, _)| used() - before - self.memory.counted_twice(&it) as i64))
            }
        }
    }

    /// Instantiates a client half for nobody, to learn what it takes in every seat together.
    pub(crate) fn measure_client_half(
        &mut self,
        index: u16,
        used: &dyn Fn() -> i64,
    ) -> Result<i64, NoRoom> {
        let (catalog, before) = (self.host.cx.catalog, used());
        if catalog.halves(Side::Client)[usize::from(index)].is_games {
            return Ok(0);
        }
        let bytes = self.new_guest(Side::Client, index).and_then(|(guest, trap)| {
            #[cfg(feature = "probes")]
            let guest = {
                let mut guest = guest;
                trap.iter().for_each(|_| guest.tell(pipit_interp::probes::Moment::Failed));
                guest
            };
            trap.map_or(Ok(used() - before - self.memory.counted_twice(&guest) as i64), Err)
        });
        match bytes {
            Ok(each) => Ok(each * i64::from(catalog.realms_max)),
            Err(Trap::Heap(no_room)) => Err(no_room),
            Err(trap) => {
                let facts = &catalog.halves(Side::Client)[usize::from(index)];
                let cause = format_args!("{}", describe(trap.into(), ""));
                self.host.realms.reports[facts.report].mark_not_loaded(
                    &mut self.host.cx.out,
                    catalog[facts.owner].origin(),
                    cause,
                );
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
