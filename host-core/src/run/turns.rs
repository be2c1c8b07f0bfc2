//! Spends a step's fuel, one half's turn at a time.

use pipit_interp::{Instance, Progress};

use super::state::Runner;
use crate::base::{Fault, HalfId, cost};
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::platform::HAS_GAME;
use crate::realm::{Budget, Phase, Turn};

/// What one call of [`Session::run`](crate::Session::run) did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spent {
    /// The fuel that it used.
    pub fuel: u64,
    /// Whether every half is done, or waits for a later tick.
    pub is_idle: bool,
}

/// Readings of a guest's fuel at which its turn changes.
struct Readings {
    /// Events, which other mods can send, take no more of a share before a tick that waits.
    tick_is_due: u64,
    until: u64,
    /// The step's budget is spent, and the half runs only because another has overdrawn.
    overdrawn_at: u64,
}

impl Runner<'_> {
    pub(crate) fn run(&mut self, fuel: u64) -> Spent {
        let limits = &self.host.cx.catalog.limits;
        let grace_max = if limits.fuel_model.is_first() { u64::MAX } else { limits.grace_fuel() };
        let budget = &mut Budget::new(fuel, limits.slice_fuel, grace_max);
        while !self.lifecycle.is_over
            && let Some(turn) = self.host.realms.scheduler.next_turn(budget)
        {
            let (used, has_more) = self.take_turn(&turn, budget.left());
            let (half, scheduler) = self.host.realms.with_scheduler(turn.half);
            scheduler.end_turn(budget, turn, &mut half.account, used, has_more);
        }
        let is_idle = self.lifecycle.is_over || self.host.realms.scheduler.is_idle();
        self.send();
        Spent { fuel: budget.spent, is_idle }
    }

    /// Gives the fuel that the turn took, and whether the half has more to do. The share is more than
    /// is `left` of the budget only after an overdraft.
    fn take_turn(&mut self, turn: &Turn, left: u64) -> (u64, bool) {
        let Turn { half: id, share, is_contested, .. } = *turn;
        let half = &mut self.host.realms[id];
        let (is_starting, repaid) = (half.phase != Phase::Up, half.account.repay(share));
        if repaid == share {
            return (share, true);
        }
        let Some(mut guest) = half.guest.take() else {
            if !HAS_GAME || !self.host.cx.catalog[id].is_games {
                return (repaid, false);
            }
            let (used, has_more) = self.take_game_turn(id, share - repaid);
            return (repaid.saturating_add(used), has_more);
        };
        let (before, code_before) = (guest.fuel_spent(), guest.code_fuel_spent());
        let until = before.saturating_add(share - repaid);
        let is_first_model = self.host.cx.catalog.limits.fuel_model.is_first();
        // The first fuel model shares a step out as it always did.
        let from = |applies: bool, fuel: u64| match applies && !is_first_model {
            true => before.saturating_add(fuel),
            false => u64::MAX,
        };
        let readings = Readings {
            tick_is_due: from(is_contested, (share - repaid) / 2),
            until,
            overdrawn_at: from(share > left, left.saturating_sub(repaid)),
        };
        let outcome =
            self.in_pool(id, &mut guest, |runner, guest| runner.run_hooks(id, guest, readings));
        let Host { cx, realms, .. } = &mut self.host;
        // Unless the half is between two calls, nothing else would show what it did.
        if let (Ok(has_more), Some(call)) = (outcome, &realms[id].call) {
            let (hook, fuel) = (call.hook, guest.fuel_spent() - call.fuel_before);
            realms.emit(
                cx,
                Level::Trace,
                id,
                EventKind::HookPaused { hook, fuel, is_waiting: !has_more },
            );
            realms.note_backlog(cx, id);
        }
        let debt = guest.fuel_spent().saturating_sub(until);
        guest.charge(cost::TURN);
        let used = guest.fuel_spent() - before;
        let report = realms.report(cx.catalog, id);
        report.fuel += used;
        report.code_fuel += guest.code_fuel_spent() - code_before;
        let half = &mut realms[id];
        half.account.owe(debt, is_starting);
        // How often a call is paused is not its doing, so turns do not count against its budget.
        if let Some(call) = &mut half.call {
            call.fuel_before += cost::TURN;
        }
        #[cfg(feature = "probes")]
        guest.tell(pipit_interp::probes::Moment::Rested {
            overhead_fuel: cost::TURN,
            is_in_call: half.call.is_some(),
        });
        half.guest = Some(guest);
        if let Err(fault) = outcome {
            self.fail(id, fault);
        }
        (repaid + used, outcome.unwrap_or(false))
    }

    /// Runs one half's hooks, one at a time, and gives whether it stopped with work left.
    fn run_hooks(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        Readings { tick_is_due, until, overdrawn_at }: Readings,
    ) -> Result<bool, Fault> {
        let fuel_max = self.host.cx.catalog.limits.call_fuel_max;
        loop {
            let half = &self.host.realms[id];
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
                if self.resume_task(id, guest) {
                    continue;
                }
                self.host.realms.note_backlog(&mut self.host.cx, id);
                let half = &self.host.realms[id];
                if half.phase != Phase::InitDue && half.inbox.is_empty() {
                    return Ok(false);
                } else if !has_fuel {
                    return Ok(true);
                } else if guest.fuel_spent() >= tick_is_due {
                    self.host.realms[id].inbox.hurry_tick();
                }
                self.begin_hook(id, guest)?;
                continue;
            };
            let call_ends = call.fuel_before.saturating_add(fuel_max);
            match guest.run(until.min(call_ends))? {
                Progress::Import(import) => {
                    let is_overdrawn = guest.fuel_spent() >= overdrawn_at;
                    self.serve(id, guest, import, is_overdrawn)?;
                    if is_overdrawn && guest.is_at_import() {
                        return Ok(true);
                    }
                }
                Progress::Returned => self.take_answer(id, guest)?,
                Progress::Finished => self.end_hook(id, guest),
                Progress::Cancelled(ticket) => {
                    self.host
                        .realms
                        .withdraw(&mut self.host.cx, id, &|it| it.ticket == Some(ticket))
                }
                Progress::OutOfFuel if guest.fuel_spent() >= call_ends => {
                    return Err(Fault::CallBudget { fuel_max });
                }
                Progress::OutOfFuel => return Ok(true),
                stop @ (Progress::Waiting | Progress::Yielded)
                    if self.leaves_task(id, guest, stop == Progress::Waiting) =>
                {
                    self.end_hook(id, guest)
                }
                Progress::Waiting if !self.host.realms[id].has_answer() => return Ok(false),
                _ => {}
            }
            guest.charge(core::mem::take(&mut self.host.cx.work));
        }
    }
}
