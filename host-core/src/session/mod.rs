//! A running session, and the methods that a port calls on it.

mod hidden;
mod input;
mod players;
#[cfg(feature = "net")]
mod remote;
#[cfg(feature = "save")]
mod save;

use alloc::{boxed::Box, string::String, vec::Vec};

use crate::base::{EntityId, Limits, MemorySum};
use crate::event::Value;
use crate::journal::{Command, Pen, recording};
use crate::platform::Platform;
use crate::realm::HalfReport;
use crate::run::{Runner, Spent, State};
use crate::world::Field;

/// One game, from its [`Loader`](crate::Loader) to its [`end`](Self::end).
///
/// It allocates only to load a half, for a local player or for a [restart](Self::restart_failed),
/// and when a guest grows its own memory. Every method that takes a platform must get the one that
/// the session was loaded with.
pub struct Session {
    pub(crate) state: Box<State>,
    pub(crate) skipped: Vec<String>,
    pub(crate) memory: Option<MemorySum>,
}

impl Session {
    /// One frame of a game that runs at the tick rate: a [`tick`](Self::tick), then a [`run`](Self::run).
    pub fn step(&mut self, platform: &mut dyn Platform, fuel: u64) -> Spent {
        self.tick(platform);
        self.run(platform, fuel)
    }

    /// Advances the world by one tick, and queues what mods should hear of it. No hook runs.
    ///
    /// A joiner keeps to its host's tick, so its own may leap, or now and then stand still.
    pub fn tick(&mut self, platform: &mut dyn Platform) {
        if !self.is_over() {
            recording(platform, &mut *self.state, State::record_tick, State::advance);
        }
    }

    /// Runs hooks until none is waiting or `fuel` is spent. The next call goes on from there.
    ///
    /// It passes `fuel` by at most [`Limits::overdraft_fuel_max`], and only for work that cannot be
    /// paused.
    pub fn run(&mut self, platform: &mut dyn Platform, fuel: u64) -> Spent {
        self.perform(platform, Command::Run { fuel }, |runner| runner.run(fuel))
    }

    /// Clears up after failed halves, and loads one again. It allocates, inside the session's sum.
    ///
    /// [`tick`](Self::tick) begins with this, and one half restarts for each tick. Call it yourself
    /// first to keep every allocation out of `tick`.
    pub fn restart_failed(&mut self, platform: &mut dyn Platform) {
        self.perform(platform, Command::RestartFailed, |runner| runner.restart_next());
    }

    /// Stops a mod at once and for good, as if each of its halves had failed twice. A host's joiners
    /// stop it too. Gives `false` if the session has no such mod.
    pub fn put_out(&mut self, platform: &mut dyn Platform, mod_id: &str) -> bool {
        let Some(owner) = self.state.catalog.find_mod(mod_id) else { return false };
        self.perform(platform, Command::PutOut { mod_id }, |runner| runner.put_out(owner));
        true
    }

    /// Ends the session: unloads every half, and clears the platform for the next one.
    pub fn end(mut self, platform: &mut dyn Platform) {
        if self.state.network.pace().is_some() {
            self.perform(platform, Command::HangUp, |runner| runner.hang_up());
        }
        recording(platform, &mut self, |_, pen| pen.end(), |_, services| services.clear());
    }

    /// The number of the latest tick. It is 0 before the first.
    pub fn now(&self) -> u64 {
        self.state.tick
    }

    /// Whether every server half's `init` has had an outcome. Until then, joins wait.
    pub fn is_ready(&self) -> bool {
        self.state.realms.server.bus.is_open
    }

    /// Whether the session has stopped by itself, having lost the gamemode that places its players,
    /// or its host.
    pub fn is_over(&self) -> bool {
        self.state.lifecycle.is_over
    }

    /// The limits that it runs under.
    pub fn limits(&self) -> &Limits {
        &self.state.catalog.limits
    }

    /// A hash of all the gameplay so far. It is the same on every target for the same inputs.
    pub fn transcript(&self) -> u64 {
        self.state.transcript.hash()
    }

    /// How each declared half has fared: the server halves in load order, then the client halves.
    pub fn reports(&self) -> &[HalfReport] {
        &self.state.realms.reports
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
        self.state.memory.pool.bytes_used()
    }

    /// The entity with a full id such as `ada:door/entity/north`.
    pub fn entity(&self, full_id: &str) -> Option<EntityId> {
        let (mod_id, id) = full_id.split_once("/entity/")?;
        self.state.world.ids.get(self.state.catalog.find_mod(mod_id)?, id)
    }

    /// The value of a field such as `transform.translation`, if the entity has that row.
    pub fn field(&self, entity: EntityId, field: &str) -> Option<Value<'_>> {
        self.state.world.entities.get(entity)?.field(Field::named(field)?)
    }

    /// Does what the port has called for, and tells the journal first if there is one.
    #[inline]
    fn perform<T>(
        &mut self,
        platform: &mut dyn Platform,
        command: Command<'_>,
        work: impl FnOnce(&mut Runner<'_>) -> T,
    ) -> T {
        let note = |state: &mut State, pen: &Pen<'_>| state.record(pen, command);
        recording(platform, &mut *self.state, note, |state, services| {
            work(&mut state.runner(services))
        })
    }
}
