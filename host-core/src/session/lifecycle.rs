//! Loading halves, starting them in order, and stopping and restarting those that fail.

use alloc::boxed::Box;
use core::fmt;

use pipit_interp::{BYTES_PER_FUEL, Instance, Progress, Trap};
use xxhash_rust::xxh64::xxh64;

use super::half::{Call, HalfId, Phase, RealmId};
use super::host::{Host, State};
use super::inbox::Due;
use super::{HalfStatus, Session};
use crate::platform::{Platform, Services};
use crate::refusal::Fault;
use crate::{EventKind, Hook, Level, Limits, Side, journal};

/// A Rust mod starts at 17 pages, nearly all of them stack, unless it is linked with this.
const SMALL_STACK_ADVICE: &str =
    "; if it is written in Rust, link it with `-Clink-arg=-zstack-size=16384`";

impl Session {
    /// Clears up after failed halves, and loads one again. It allocates, inside the session's sum.
    ///
    /// [`tick`](Self::tick) begins with this, and one half restarts for each tick. Call it yourself
    /// first to keep every allocation out of `tick`.
    pub fn restart_failed(&mut self, platform: &mut dyn Platform) {
        self.serve(platform, journal::Call::RestartFailed, Self::restart_next);
    }

    pub(super) fn restart_next(&mut self, services: &mut Services<'_>) {
        if !core::mem::take(&mut self.may_restart) {
            return;
        }
        self.host(services).sweep();
        let State { restarts, sweeps, .. } = &mut *self.state;
        let swept = restarts.iter().position(|&half| sweeps.iter().all(|it| it.0 != half));
        if let Some(half) = swept.and_then(|position| restarts.remove(position)) {
            self.load_half(services, half);
        }
    }

    /// Gives the fault that took the half out, which has been logged.
    pub(super) fn load_half(&mut self, services: &mut Services<'_>, id: HalfId) -> Option<Fault> {
        if self.state.reports[self.catalog[id].report].status == HalfStatus::NotLoaded {
            self.state[id].phase = Phase::Out;
            return None;
        }
        let guest = self.instantiate(id.realm.side(), id.index);
        self.host(services).boot(id, guest).err()
    }

    pub(super) fn instantiate(&mut self, side: Side, index: u16) -> Result<Box<Instance>, Trap> {
        self.catalog.programs[side as usize][usize::from(index)].linked.instantiate().map(Box::new)
    }
}

impl Host<'_> {
    pub(super) fn seed_random(&mut self, id: HalfId) {
        let player = id.realm.seat().map_or(0, |seat| self.state[seat].member.id.0);
        let half = &mut self.state[id];
        let seed = xxh64(self.catalog[self.catalog[id].owner].id.as_bytes(), self.catalog.seed);
        half.random = xxh64(&(player << 1 | u64::from(half.has_failed)).to_le_bytes(), seed);
    }

    /// Sets a new instance up, which runs its start functions.
    fn boot(&mut self, id: HalfId, guest: Result<Box<Instance>, Trap>) -> Result<(), Fault> {
        self.seed_random(id);
        self.catalog[id].revision.prepare(self, id);
        self.state[id].call = Some(Call::new(Hook::Init, None, None, 0));

        let outcome = guest.map_err(Fault::from).and_then(|mut guest| {
            let outcome =
                self.in_pool(id, &mut guest, |host, guest| host.run_start_functions(id, guest));
            self.state[id].guest = Some(guest);
            outcome
        });
        self.flush_output(id);
        let half = &mut self.state[id];
        half.call = None;
        match outcome {
            Ok(()) if half.phase == Phase::Down => {
                half.phase = Phase::InitDue;
                self.wake(id);
            }
            Ok(()) => {}
            Err(fault) => self.stop(id, None, fault, true),
        }
        outcome
    }

    fn run_start_functions(&mut self, id: HalfId, guest: &mut Instance) -> Result<(), Fault> {
        let fuel_max = self.catalog.limits.piece_fuel_max;
        while self.state[id].asleep_until.is_none() {
            match run_setup(guest, &self.catalog.limits)? {
                Progress::Finished => return Ok(()),
                Progress::Import(import) => self.serve(id, guest, import)?,
                Progress::Cancelled(ticket) => self.withdraw(id, |ask| ask.ticket == ticket),
                Progress::Dropped(_) => {}
                _ => break,
            }
            guest.charge(core::mem::take(&mut self.work));
        }
        Err(Fault::StartBudget { fuel_max })
    }

    /// Lets the next half of a realm run `init`, or opens the realm if none is left.
    pub(super) fn start_next(&mut self, realm: RealmId) {
        while usize::from(self.state[realm].started) < self.state[realm].halves.len() {
            let id = HalfId { realm, index: self.state[realm].started };
            self.state[realm].started += 1;
            if self.state[id].phase == Phase::Loaded {
                self.state[id].phase = Phase::InitDue;
                return self.wake(id);
            }
        }
        self.open_bus(realm);
    }

    /// A half's `init` has ended, well or badly.
    pub(super) fn note_outcome(&mut self, id: HalfId) {
        let realm = &self.state[id.realm];
        if !realm.bus.is_open() && realm.started == id.index + 1 {
            self.start_next(id.realm);
        }
    }

    /// Stops a half. The first time, it will be loaded again.
    #[cold]
    pub(super) fn fail(&mut self, id: HalfId, fault: Fault) {
        let half = &self.state[id];
        let hook = half.call.as_ref().map_or(Hook::Join, |call| call.hook);
        self.stop(id, Some(hook), fault, half.has_failed || fault.is_final());
    }

    fn stop(&mut self, id: HalfId, hook: Option<Hook>, fault: Fault, is_final: bool) {
        self.flush_output(id);
        let last_words = self.state[id].output.take_panic();
        let cause = format_args!("{}", describe(fault, hook, &last_words));
        self.emit(
            Level::Error,
            id,
            EventKind::Failed { side: id.realm.side(), hook, cause, is_final },
        );
        let report = self.report(id);
        report.failures += 1;
        report.status =
            report.status.max(if is_final { HalfStatus::Out } else { HalfStatus::Restarted });

        self.unload(id);
        self.note_backlog(id);
        let (owner, half) = (self.catalog[id].owner, &mut self.state[id]);
        let was_waiting = half.phase == Phase::Down;
        (half.has_failed, half.phase) = (true, if is_final { Phase::Out } else { Phase::Down });
        if !is_final {
            self.state.restarts.push_back(id);
        } else if was_waiting {
            self.state.restarts.retain(|&waiting| waiting != id);
        }
        if id.realm == RealmId::SERVER {
            self.state.sweeps.retain(|it| it.0 != id);
            self.state.sweeps.push_back((id, 0));
            self.state.world.retell_contacts(owner);
            self.tell_joins(id);
            if is_final && self.catalog.gamemode == Some(owner) && !self.state.is_placing {
                self.state.is_over = true;
                self.emit(Level::Error, id, EventKind::Ended);
            }
        }
        self.note_outcome(id);
    }

    /// Removes what failed halves have spawned. A mod's share can take many frames, so each tick
    /// does one piece's worth.
    fn sweep(&mut self) {
        while let Some((half, first)) = self.state.sweeps.pop_front() {
            let (owner, is_out) = (self.catalog[half].owner, self.state[half].is_out());
            if let Some(next) = self.clear_world_of(owner, is_out, first) {
                return self.state.sweeps.push_front((half, next));
            }
        }
    }

    /// Drops a half's instance, and everything that waits for it or on it.
    pub(super) fn unload(&mut self, id: HalfId) {
        let half = &mut self.state[id];
        (half.asleep_until, half.debt) = (None, 0);
        let (guest, call) = (half.guest.take(), half.call.take());
        self.state.pool_bytes_used -= guest.map_or(0, |guest| guest.memory_reserved());
        if let Some(request) = call.and_then(|call| call.request) {
            self.abandon(id, request);
        }
        while let Some(due) = self.state[id].inbox.discard_next() {
            match due {
                Due::Signal(raise) => self.release(raise),
                Due::Request(request) => self.abandon(id, request),
                _ => {}
            }
        }
        self.withdraw(id, |_| true);
        self.state[id.realm].bus.unsubscribe_all(id.index);
        self.set_overlay(id, "");
    }
}

/// Runs instantiation on. Start functions get one piece's fuel, beside what it costs to clear the
/// memory and copy the data in.
pub(super) fn run_setup(guest: &mut Instance, limits: &Limits) -> Result<Progress, Trap> {
    let allowance = |guest: &Instance| {
        let bytes = guest.memory_reserved() + u64::from(limits.component_bytes_max);
        limits.piece_fuel_max.saturating_add(bytes / u64::from(BYTES_PER_FUEL))
    };
    loop {
        let until = allowance(guest);
        match guest.run(until)? {
            Progress::OutOfFuel if allowance(guest) > until => {}
            progress => return Ok(progress),
        }
    }
}

pub(super) fn describe(fault: Fault, hook: Option<Hook>, panic: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| match fault {
        Fault::Trap(Trap::Unreachable) if !panic.is_empty() => write!(f, "it {panic}"),
        Fault::Trap(Trap::Unreachable) => {
            write!(f, "{fault}, which is how a panic looks with no stream to print it on")
        }
        _ if fault.is_memory() && hook.is_none_or(|hook| hook == Hook::Init) => {
            write!(f, "{fault}{SMALL_STACK_ADVICE}")
        }
        _ => write!(f, "{fault}"),
    })
}
