//! Shares a step's fuel among the halves that have work.
//!
//! Halves that finished their last turn in time go first, so that no runaway can keep them from a
//! tick. The rest follow in a ring, which carries on next step where it stopped.

use alloc::collections::VecDeque;

use pipit_interp::room::{NoRoom, reserved};
use pipit_interp::{Instance, Progress};

use super::half::{HalfId, Phase, RealmId};
use super::host::Host;
use crate::cost;
use crate::refusal::Fault;

/// A share is never cut smaller than this, since each turn has a cost of its own.
const SHARE_FUEL_MIN: u64 = 20_000;

/// What one call of [`Session::run`](crate::Session::run) did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spent {
    /// The fuel that it used.
    pub fuel: u64,
    /// Whether every half is done, or waits for a later tick.
    pub is_idle: bool,
}

pub(super) struct Scheduler {
    /// Those with no debt, whose last turn ended with nothing left to do.
    punctual: VecDeque<HalfId>,
    /// The same, but they have once overdrawn a share, and could again.
    suspect: VecDeque<HalfId>,
    overdue: VecDeque<HalfId>,
}

impl Scheduler {
    pub(super) fn new(halves: usize) -> Result<Self, NoRoom> {
        let queue = || reserved(halves).map(VecDeque::from);
        Ok(Self { punctual: queue()?, suspect: queue()?, overdue: queue()? })
    }

    pub(super) fn count(&self, half: HalfId) -> usize {
        let all = self.punctual.iter().chain(&self.suspect).chain(&self.overdue);
        all.filter(|&&queued| queued == half).count()
    }

    pub(super) fn forget(&mut self, realm: RealmId) {
        for queue in [&mut self.punctual, &mut self.suspect, &mut self.overdue] {
            queue.retain(|half| half.realm != realm);
        }
    }
}

impl Host<'_> {
    /// Tells the scheduler that a half may have work.
    #[inline]
    pub(crate) fn wake(&mut self, id: HalfId) {
        let half = &mut self.state[id];
        if !half.is_scheduled && matches!(half.phase, Phase::InitDue | Phase::InInit | Phase::Up) {
            half.is_scheduled = true;
            let queue = match (half.debt, half.has_overdrawn) {
                (0, false) => &mut self.state.scheduler.punctual,
                (0, true) => &mut self.state.scheduler.suspect,
                _ => &mut self.state.scheduler.overdue,
            };
            queue.push_back(id);
        }
    }

    pub(super) fn run(&mut self, budget: u64) -> Spent {
        let (mut fuel, mut left_in_round, mut largest_overdraft) = (0, 0, 0);
        loop {
            let Scheduler { punctual, suspect, overdue } = &mut self.state.scheduler;
            if left_in_round == 0 {
                left_in_round = overdue.len();
            }
            let fresh = punctual.len() + suspect.len();
            // One overdraft is not taken out of the shares of those who have yet to have a turn.
            let grace = if fresh == 0 { 0 } else { largest_overdraft };
            let left = budget.saturating_add(grace).saturating_sub(fuel);
            let is_idle = self.state.is_over || fresh + overdue.len() == 0;
            let queues = [punctual, suspect, overdue];
            let next =
                (left > 0 && !is_idle).then(|| queues.into_iter().find_map(VecDeque::pop_front));
            let Some(half) = next.flatten() else { return Spent { fuel, is_idle } };
            let share = (left / (fresh + left_in_round) as u64)
                .max(SHARE_FUEL_MIN)
                .min(left)
                .min(self.catalog.limits.slice_fuel);

            let (used, has_more) = self.turn(half, share);
            fuel = fuel.saturating_add(used);
            largest_overdraft = largest_overdraft.max(used.saturating_sub(share));
            self.state[half].is_scheduled = has_more;
            if has_more {
                self.state.scheduler.overdue.push_back(half);
            }
            left_in_round =
                if fresh > 0 { left_in_round + usize::from(has_more) } else { left_in_round - 1 };
        }
    }

    /// Gives the fuel that the turn took, and whether the half has more to do.
    fn turn(&mut self, id: HalfId, share: u64) -> (u64, bool) {
        let half = &mut self.state[id];
        let is_starting = half.phase != Phase::Up;
        let repaid = half.debt.min(share);
        half.debt -= repaid;
        if repaid == share {
            return (share, true);
        }
        let Some(mut guest) = half.guest.take() else { return (repaid, false) };
        let before = guest.fuel_spent();
        let until = before.saturating_add(share - repaid);
        let outcome = self.in_pool(id, &mut guest, |host, guest| host.work(id, guest, until));
        if let Ok(has_more) = outcome {
            self.note_pause(id, &guest, !has_more);
        }
        guest.charge(cost::TURN);

        let used = guest.fuel_spent() - before;
        self.report(id).fuel += used;
        let half = &mut self.state[id];
        half.debt = (guest.fuel_spent() - cost::TURN).saturating_sub(until);
        half.has_overdrawn |= half.debt > SHARE_FUEL_MIN && !is_starting;
        // How often a call is paused is not its doing, so turns do not count against its budget.
        if let Some(call) = &mut half.call {
            call.fuel_before += cost::TURN;
        }
        half.guest = Some(guest);
        if let Err(fault) = outcome {
            self.fail(id, fault);
        }
        (repaid + used, outcome.unwrap_or(false))
    }

    /// Runs guest code, and books what its memory grows by.
    pub(super) fn in_pool<T>(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        run: impl FnOnce(&mut Self, &mut Instance) -> T,
    ) -> T {
        let (before, allocations) = (guest.memory_reserved(), guest.memory_allocations());
        guest.set_pool_room(self.catalog.limits.pool_bytes - self.state.pool_bytes_used);
        self.work = 0;
        let outcome = run(self, guest);
        if guest.memory_reserved() != before {
            self.state.pool_bytes_used += guest.memory_reserved() - before;
            self.state.guest_allocations += guest.memory_allocations() - allocations;
            let report = self.report(id);
            report.memory_bytes = report.memory_bytes.max(guest.memory_reserved());
        }
        outcome
    }

    /// Runs one half's hooks, one at a time, and gives whether it stopped with work left.
    fn work(&mut self, id: HalfId, guest: &mut Instance, until: u64) -> Result<bool, Fault> {
        let fuel_max = self.catalog.limits.call_fuel_max;
        loop {
            let half = &self.state[id];
            if half.asleep_until.is_some() {
                return Ok(false);
            }
            let has_fuel = guest.fuel_spent() < until;
            if half.has_answer() && guest.is_at_rest() {
                if !has_fuel {
                    return Ok(true);
                }
                self.deliver_answer(id, guest)?;
                continue;
            }
            let Some(call) = &half.call else {
                self.note_backlog(id);
                let half = &self.state[id];
                if half.phase != Phase::InitDue && half.inbox.is_empty() {
                    return Ok(false);
                } else if !has_fuel {
                    return Ok(true);
                }
                self.begin_hook(id, guest)?;
                continue;
            };

            let call_ends = call.fuel_before.saturating_add(fuel_max);
            match guest.run(until.min(call_ends))? {
                Progress::Import(import) => self.serve(id, guest, import)?,
                Progress::Returned => self.take_answer(id, guest)?,
                Progress::Finished => self.end_hook(id, guest),
                Progress::Cancelled(ticket) => self.withdraw(id, |ask| ask.ticket == ticket),
                Progress::OutOfFuel if guest.fuel_spent() >= call_ends => {
                    return Err(Fault::CallBudget { fuel_max });
                }
                Progress::OutOfFuel => return Ok(true),
                Progress::Waiting if !self.state[id].has_answer() => return Ok(false),
                _ => {}
            }
            guest.charge(core::mem::take(&mut self.work));
        }
    }
}
