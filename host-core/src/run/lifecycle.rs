//! Booting halves, and stopping and restarting those that fail.

use alloc::collections::VecDeque;
use core::fmt;

use pipit_interp::room::{NoRoom, reserved};
use pipit_interp::{BYTES_PER_FUEL, Instance, Progress, Trap};
use xxhash_rust::xxh64::xxh64;

use super::state::Runner;
use crate::base::{Answer, Fault, HalfId, Hook, Limits, ModId, RealmId, Side};
use crate::catalog::Catalog;
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::net::{Hosting, wire::Message};
use crate::platform::HAS_GAME;
use crate::realm::{Call, Due, HalfStatus, Phase};

/// What failures have left to be done.
pub(crate) struct Lifecycle {
    /// Halves that wait to be booted again.
    pub(super) restarts: VecDeque<HalfId>,
    /// Server halves that have failed, each with the index from which its entities have yet to go.
    pub(super) sweeps: VecDeque<(HalfId, u32)>,
    /// Whether a failed half may still be booted again before the next tick.
    pub(super) may_restart: bool,
    /// The session cannot go on.
    pub(crate) is_over: bool,
}

impl Lifecycle {
    pub(super) fn new(catalog: &Catalog) -> Result<Self, NoRoom> {
        Ok(Self {
            restarts: reserved(catalog.instances_max())?.into(),
            sweeps: reserved(catalog.halves(Side::Server).len())?.into(),
            may_restart: true,
            is_over: false,
        })
    }
}

impl Runner<'_> {
    /// Clears up after failed halves, and boots one again, unless that was done since the last tick.
    pub(crate) fn restart_next(&mut self) {
        if !core::mem::take(&mut self.lifecycle.may_restart) {
            return;
        }
        self.sweep();
        let Lifecycle { restarts, sweeps, .. } = self.lifecycle;
        let swept = restarts.iter().position(|&half| sweeps.iter().all(|it| it.0 != half));
        if let Some(half) = swept.and_then(|position| restarts.remove(position)) {
            self.boot(half);
        }
    }

    /// Gives a half a new instance, which runs its start functions. A fault has taken the half out,
    /// and has been logged.
    pub(super) fn boot(&mut self, id: HalfId) -> Option<Fault> {
        let facts = &self.host.cx.catalog[id];
        if self.host.realms.is_barred(facts) {
            self.host.realms[id].phase = Phase::Out;
            return None;
        }
        let outcome = if HAS_GAME && facts.is_games { Ok(()) } else { self.boot_guest(id) };
        let realms = &mut self.host.realms;
        match outcome {
            Ok(()) if realms[id].phase == Phase::Down => {
                realms[id].phase = Phase::InitDue;
                realms.wake(id);
            }
            Ok(()) => {}
            Err(fault) => self.stop(id, fault, true),
        }
        outcome.err()
    }

    fn boot_guest(&mut self, id: HalfId) -> Result<(), Fault> {
        self.seed_random(id);
        self.programs[id].revision.prepare(&mut self.host, id);
        self.host.realms[id].call = Some(Call::new(Hook::Init, None, None, 0));
        // A join has made its guests already.
        let guest = self.host.realms[id].guest.take();
        let guest = guest.map_or_else(|| Ok(self.new_guest(id.realm.side(), id.index)?.0), Ok);
        let outcome = guest.map_err(Fault::Trap).and_then(|mut guest| {
            self.report_memory(id, &guest);
            let outcome =
                self.in_pool(id, &mut guest, |runner, guest| runner.run_start_functions(id, guest));
            self.host.realms[id].guest = Some(guest);
            outcome
        });
        let Host { cx, realms, .. } = &mut self.host;
        realms.flush_output(cx, id);
        realms[id].call = None;
        outcome
    }

    pub(super) fn seed_random(&mut self, id: HalfId) {
        let Host { cx, realms, .. } = &mut self.host;
        let player = id.realm.seat().map_or(0, |seat| realms.seats[seat].member.id.0);
        let (half, seed) =
            (&mut realms[id], xxh64(cx.catalog.mod_id(id).as_bytes(), cx.catalog.seed));
        half.random = xxh64(&(player << 1 | u64::from(half.has_failed)).to_le_bytes(), seed);
    }

    fn run_start_functions(&mut self, id: HalfId, guest: &mut Instance) -> Result<(), Fault> {
        let limits = &self.host.cx.catalog.limits;
        loop {
            match run_setup(guest, limits)? {
                Progress::Finished => return Ok(()),
                Progress::Import(import) => {
                    let served = self.serve(id, guest, import, false);
                    if self.host.realms[id].asleep_until.is_some() {
                        return Err(Fault::StartWait);
                    }
                    served?
                }
                Progress::Cancelled(ticket) => {
                    self.host
                        .realms
                        .withdraw(&mut self.host.cx, id, &|it| it.ticket == Some(ticket))
                }
                Progress::Dropped(_) => {}
                Progress::OutOfFuel => {
                    return Err(Fault::StartBudget { fuel_max: limits.piece_fuel_max });
                }
                _ => return Err(Fault::StartWait),
            }
            guest.charge(core::mem::take(&mut self.host.cx.work));
        }
    }

    pub(crate) fn start_realm(&mut self, realm: RealmId) {
        self.host.realms.start_next(&mut self.host.cx, self.host.channels, realm);
    }

    pub(super) fn note_outcome(&mut self, id: HalfId) {
        self.host.realms.note_outcome(&mut self.host.cx, self.host.channels, id);
    }

    /// Stops every half of a mod for good: here, and on a host on its peers too.
    pub(crate) fn put_out(&mut self, owner: ModId) {
        if core::mem::replace(&mut self.host.realms.is_put_out[usize::from(owner.0)], true) {
            return;
        }
        if let Some(Hosting { peers, .. }) = self.host.network.hosting() {
            peers.tell(peers.audience, &Message::PutOut(owner.0));
        }
        let mut position = 0;
        while let Some(realm) = self.host.realms.at(position) {
            position += 1;
            let mut halves = self.host.realms.halves_of(realm);
            let half = halves.find(|&it| self.host.cx.catalog[it].owner == owner);
            if let Some(half) = half.filter(|&it| !self.host.realms[it].is_out()) {
                self.fail(half, Fault::PutOut);
            }
        }
    }

    /// Stops a half that has booted. The first time, it will be booted again.
    #[cold]
    pub(super) fn fail(&mut self, id: HalfId, fault: Fault) {
        self.stop(id, fault, false);
    }

    fn stop(&mut self, id: HalfId, fault: Fault, is_loading: bool) {
        let Host { cx, realms, .. } = &mut self.host;
        realms.flush_output(cx, id);
        let half = &mut realms[id];
        #[cfg(feature = "probes")]
        half.guest.iter_mut().for_each(|guest| guest.tell(pipit_interp::probes::Moment::Failed));
        let (hook, last_words) =
            (half.call.as_ref().map(|call| call.hook), half.streams.take_panic());
        let is_final = is_loading || half.has_failed || fault.is_final();
        let cause = format_args!("{}", describe(fault, &last_words));
        let failed = EventKind::Failed { side: id.realm.side(), hook, cause, is_final, is_loading };
        realms.emit(cx, Level::Error, id, failed);
        let report = realms.report(cx.catalog, id);
        report.failures += 1;
        report.status =
            report.status.max(if is_final { HalfStatus::Out } else { HalfStatus::Restarted });

        self.host.realms[id].has_failed = true;
        self.take_down(id, is_final);
        self.note_outcome(id);
    }

    /// Unloads a half. Unless that is final, it waits to be booted again.
    pub(super) fn take_down(&mut self, id: HalfId, is_final: bool) {
        self.unload(id);
        self.host.realms.note_backlog(&mut self.host.cx, id);
        self.host.realms[id].phase = if is_final { Phase::Out } else { Phase::Down };
        self.lifecycle.restarts.retain(|&waiting| waiting != id);
        self.lifecycle.restarts.extend((!is_final).then_some(id));
        if id.realm == RealmId::SERVER {
            self.note_server_failure(id, is_final);
        }
    }

    /// Its entities go, and its next instance is told afresh of touches and players.
    fn note_server_failure(&mut self, id: HalfId, is_final: bool) {
        let (catalog, sweeps) = (self.host.cx.catalog, &mut self.lifecycle.sweeps);
        sweeps.retain(|it| it.0 != id);
        sweeps.push_back((id, 0));
        self.host.world.retell_contacts(catalog[id].owner);
        self.replay_joins(id);
        if is_final && catalog.gamemode == Some(catalog[id].owner) && !self.host.world.is_placing {
            self.lifecycle.is_over = true;
            self.host.realms.emit(&mut self.host.cx, Level::Error, id, EventKind::Ended);
        }
    }

    /// Removes what failed halves have spawned. A mod's share can take many frames, so each tick
    /// does one piece's worth.
    fn sweep(&mut self) {
        while let Some((half, first)) = self.lifecycle.sweeps.pop_front() {
            let (owner, is_out) =
                (self.host.cx.catalog[half].owner, self.host.realms[half].is_out());
            let (world, stage) = &mut self.host.stage();
            if let Some(next) = world.clear_world_of(stage, owner, is_out, first) {
                return self.lifecycle.sweeps.push_front((half, next));
            }
        }
    }

    /// Drops a half's instance, and everything that waits for it or on it.
    pub(super) fn unload(&mut self, id: HalfId) {
        let Host { cx, realms, network, ui, .. } = &mut self.host;
        let half = &mut realms[id];
        half.asleep_until = None;
        half.account.forgive();
        half.guest = None;
        if let Some(request) = half.call.take().and_then(|call| call.request) {
            realms.conclude(cx, network, id, request, Answer::HalfFailed);
        }
        while let Some(due) = realms[id].inbox.discard_next() {
            match due {
                Due::Signal(raise) => realms.release(raise),
                Due::Request(request) => {
                    realms.conclude(cx, network, id, request, Answer::HalfFailed)
                }
                _ => {}
            }
        }
        while let Some(request) = realms[id].unanswered.pop().filter(|_| HAS_GAME) {
            realms.conclude(cx, network, id, request, Answer::HalfFailed);
        }
        realms.withdraw(cx, id, &|_| true);
        realms[id.realm].bus.unsubscribe_all(id.index);
        realms.set_overlay(cx, *ui, id, "");
        self.book_memory(id, 0);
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

pub(super) fn describe(fault: Fault, panic: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| match fault {
        Fault::Trap(Trap::Unreachable) if !panic.is_empty() => write!(f, "it {panic}"),
        Fault::Trap(Trap::Unreachable) => {
            write!(f, "{fault}, which is how a panic looks with no stream to print it on")
        }
        Fault::Trap(Trap::OutOfStack(stack)) => {
            let remedy = if stack.is_cut() {
                "raise the limit `cut_stack_bytes`, to which it was cut for the session to fit"
            } else {
                "link it with a larger `-Clink-arg=-zstack-size`"
            };
            write!(f, "{fault}; keep large values on the heap and recurse less, or {remedy}")
        }
        _ => write!(f, "{fault}"),
    })
}
