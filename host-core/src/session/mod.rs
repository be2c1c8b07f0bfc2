//! A running session, and the methods that a port calls on it.

mod answer;
mod arena;
mod audit;
mod backlog;
pub(crate) mod bus;
mod dispatch;
mod half;
mod host;
mod inbox;
mod input;
mod lifecycle;
mod output;
#[cfg(feature = "net")]
mod remote;
mod report;
mod requests;
mod roster;
mod schedule;
mod screen;
mod sounds;
mod timers;
mod weigh;

use alloc::{boxed::Box, string::String, vec::Vec};

#[cfg(feature = "net")]
pub use answer::Answer;
pub(crate) use arena::Stored;
pub use backlog::Backlog;
pub(crate) use bus::Raise;
#[cfg(feature = "net")]
pub(crate) use half::Rate;
pub(crate) use half::{Call, Cause, HalfId, RealmId, Stamp};
pub(crate) use host::{Host, State};
pub(crate) use inbox::{InputEdge, Toucher, WorldEvent};
pub use input::Aim;
pub(crate) use output::Stream;
pub use report::{HalfReport, HalfStatus};
pub(crate) use roster::Seat;
pub use roster::{JoinError, LeaveReason, PlayerId};
pub use schedule::Spent;

use crate::catalog::Catalog;
use crate::journal::{self, Pen, recording};
use crate::platform::{EntityId, Platform, Services};
use crate::transcript::{Emitter, Transcript};
use crate::{Limits, MemorySum, Side, Value};

/// One game, from its [`Loader`](crate::Loader) to its [`end`](Self::end).
///
/// It allocates only to load a half, for a local player or for a [restart](Self::restart_failed),
/// and when a guest grows its own memory. Every method that takes a platform must get the one that
/// the session was loaded with.
pub struct Session {
    catalog: Box<Catalog>,
    state: Box<State>,
    transcript: Transcript,
    tick: u64,
    /// Whether a failed half may still be loaded again before the next tick.
    may_restart: bool,
    skipped: Vec<String>,
    memory: Option<MemorySum>,
}

impl Session {
    pub(crate) fn new(
        catalog: Catalog,
        state: State,
        transcript: Transcript,
        skipped: Vec<String>,
    ) -> Self {
        Self {
            catalog: catalog.into(),
            state: state.into(),
            transcript,
            tick: 0,
            may_restart: true,
            skipped,
            memory: None,
        }
    }

    pub(crate) fn begin(&mut self, services: &mut Services<'_>, memory: Option<MemorySum>) {
        self.memory = memory;
        self.host(services).start_next(RealmId::SERVER);
    }

    /// One frame of a game that runs at the tick rate: a [`tick`](Self::tick), then a [`run`](Self::run).
    pub fn step(&mut self, platform: &mut dyn Platform, fuel: u64) -> Spent {
        self.tick(platform);
        self.run(platform, fuel)
    }

    /// Advances the world by one tick, and queues what mods should hear of it. No hook runs.
    pub fn tick(&mut self, platform: &mut dyn Platform) {
        if !self.is_over() {
            recording(platform, self, Self::note_tick, Self::advance);
        }
    }

    fn advance(&mut self, services: &mut Services<'_>) {
        self.restart_next(services);
        (self.tick, self.may_restart) = (self.tick + 1, true);
        #[cfg(feature = "net")]
        self.receive(services);
        let host = &mut self.host(services);
        host.change_roster();
        if !host.state.is_joiner() {
            host.step_world();
        }
        host.update_hints();
        host.fire_timers();
        host.queue_ticks();
    }

    /// Runs hooks until none is waiting or `fuel` is spent. The next call goes on from there.
    ///
    /// It passes `fuel` by at most [`Limits::overdraft_fuel_max`], and only for work that cannot be
    /// paused.
    pub fn run(&mut self, platform: &mut dyn Platform, fuel: u64) -> Spent {
        self.serve(platform, journal::Call::Run { fuel }, |session, services| {
            let spent = session.host(services).run(fuel);
            #[cfg(feature = "net")]
            session.send(services);
            spent
        })
    }

    /// Ends the session: unloads every half, and clears the platform for the next one.
    pub fn end(mut self, platform: &mut dyn Platform) {
        #[cfg(feature = "net")]
        self.hang_up(&mut platform.services());
        recording(
            platform,
            &mut self,
            |_, pen| pen.end(),
            |_, services| crate::load::clear(services),
        );
    }

    /// The number of the latest tick. It is 0 before the first.
    pub fn now(&self) -> u64 {
        self.tick
    }

    /// Whether every server half's `init` has had an outcome. Until then, joins wait.
    pub fn is_ready(&self) -> bool {
        self.state.server.bus.is_open()
    }

    /// Whether the session has stopped by itself, having lost the gamemode that places its players,
    /// or its host.
    pub fn is_over(&self) -> bool {
        self.state.is_over
    }

    /// The limits that it runs under.
    pub fn limits(&self) -> &Limits {
        &self.catalog.limits
    }

    /// A hash of all the gameplay so far. It is the same on every target for the same inputs.
    pub fn transcript(&self) -> u64 {
        self.transcript.hash()
    }

    /// How each declared half has fared: the server halves in load order, then the client halves.
    pub fn reports(&self) -> &[HalfReport] {
        &self.state.reports
    }

    /// The id, or else the folder, of each mod that was left out for a fault in its files.
    pub fn skipped(&self) -> impl ExactSizeIterator<Item = &str> {
        self.skipped.iter().map(String::as_str)
    }

    /// The most memory that it will take, if the platform can measure its heap.
    pub fn memory_sum(&self) -> Option<&MemorySum> {
        self.memory.as_ref()
    }

    /// The bytes of the pool that guests' memories take now.
    pub fn pool_bytes_used(&self) -> u64 {
        self.state.pool_bytes_used
    }

    /// How many allocations guests' memories have taken, for telling those from any others.
    #[doc(hidden)]
    pub fn guest_allocations(&self) -> u64 {
        self.state.guest_allocations
    }

    /// The entity with a full id such as `ada:door/entity/north`.
    pub fn entity(&self, full_id: &str) -> Option<EntityId> {
        let (mod_id, id) = full_id.split_once("/entity/")?;
        self.state.world.ids.get(self.catalog.find_mod(mod_id)?, id)
    }

    /// The body that a player controls.
    pub fn body(&self, player: PlayerId) -> Option<EntityId> {
        self.state[self.state.seat_of(player)?].body
    }

    /// The value of a field such as `transform.translation`, if the entity has that row.
    pub fn field(&self, entity: EntityId, field: &str) -> Option<Value<'_>> {
        self.state.world.entities.get(entity)?.field(crate::world::Field::named(field)?)
    }

    /// The id of the mod that a program is a half of.
    pub(crate) fn owner_of(&self, side: Side, index: u16) -> &str {
        &self.catalog[self.catalog.programs(side)[usize::from(index)].owner].id
    }

    /// Does what the port has called for, and tells the journal first if there is one.
    #[inline]
    fn serve<T>(
        &mut self,
        platform: &mut dyn Platform,
        call: journal::Call<'_>,
        work: impl FnOnce(&mut Self, &mut Services<'_>) -> T,
    ) -> T {
        recording(platform, self, |_, pen| pen.call(call), work)
    }

    /// Aims and leaves come with no platform, and so with no journal. Both wait for a tick anyway.
    fn note_tick(&mut self, pen: &Pen<'_>) {
        for player in self.state.seats.iter_mut().flatten() {
            player.note_changes(pen);
        }
        pen.call(journal::Call::Tick);
    }

    fn host<'a>(&'a mut self, services: &'a mut Services<'_>) -> Host<'a> {
        Host {
            catalog: &self.catalog,
            state: &mut self.state,
            out: Emitter { log: services.log, transcript: &mut self.transcript, tick: self.tick },
            physics: services.physics,
            audio: services.audio,
            ui: services.ui,
            work: 0,
        }
    }
}
