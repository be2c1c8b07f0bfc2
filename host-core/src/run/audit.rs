//! Checks a session's books against each other, for the simulator.

use alloc::{collections::BTreeMap, vec::Vec};

use super::state::State;
use crate::base::{HalfId, RealmId};
use crate::realm::{Half, Payload, Phase};

/// What a client half holds at rest: its standard streams, and the waitable sets that it reuses.
const RESTING_HANDLES_MAX: u32 = 8;

impl State {
    /// Names the first invariant that does not hold.
    pub(crate) fn audit(&self) -> Result<(), &'static str> {
        let state = &self.realms;
        let realms: Vec<_> = state.all().collect();

        let halves: Vec<_> = realms
            .iter()
            .flat_map(|&realm| state.halves_of(realm))
            .map(|id| (id, &state[id]))
            .collect();

        let mut held: Vec<(RealmId, Payload)> = Vec::new();
        for &realm in &realms {
            held.extend(state[realm].bus.held().map(|raise| (raise.home, raise.payload)));
        }
        for &(id, half) in &halves {
            held.extend(
                half.inbox
                    .signals
                    .iter()
                    .flat_map(|it| it.iter())
                    .map(|raise| (raise.home, raise.payload)),
            );
            let in_hand = half.call.iter().flat_map(|call| &call.request).chain(&half.unanswered);
            let requests = half.inbox.requests.iter().flat_map(|it| it.iter()).chain(in_hand);
            held.extend(requests.map(|it| (it.asker.half.realm, it.payload)));
            held.extend(half.asks.iter().filter_map(|ask| Some((id.realm, ask.stored_answer()?))));
            self.audit_half(id, half)?;
        }
        for &realm in &realms {
            let mut holders = BTreeMap::new();
            held.iter()
                .filter(|it| it.0 == realm)
                .for_each(|it| *holders.entry(it.1).or_insert(0) += 1);
            check(
                state[realm].bus.arena.is_held_by(&holders),
                "an arena's blocks and its holders disagree",
            )?;
        }
        let placed: u64 =
            halves.iter().filter_map(|(_, half)| Some(half.guest.as_ref()?.memory_placed())).sum();
        check(
            placed == self.memory.pool.bytes_used(),
            "the pool's count is not the sum of the guests' memories",
        )
    }

    fn audit_half(&self, id: HalfId, half: &Half) -> Result<(), &'static str> {
        let is_stopped = matches!(half.phase, Phase::Down | Phase::Out);
        check(
            half.guest.is_none() == (is_stopped || self.catalog[id].is_games),
            "a half has an instance and is stopped, or neither",
        )?;
        check(
            !half.is_out() || half.inbox.is_empty() && half.asks.is_empty(),
            "a half that is out has work",
        )?;
        check(
            (half.phase == Phase::Down) == self.lifecycle.restarts.contains(&id),
            "a restart is lost",
        )?;
        check(
            self.realms.scheduler.count(id) == usize::from(half.account.is_scheduled),
            "a half's place in the scheduler is wrong",
        )?;

        let is_waiting = half.asleep_until.is_some() || !half.asks.is_empty() && !half.has_answer();
        let has_work = half.call.is_some()
            || half.phase == Phase::InitDue
            || half.phase == Phase::Up && !half.inbox.is_empty();
        check(
            !has_work || is_waiting || half.account.is_scheduled || self.lifecycle.is_over,
            "a half has work and is not scheduled",
        )?;

        let handles_max = crate::contract::handles_max(self.catalog[id].uses, &self.catalog.limits);
        let resting =
            half.guest.as_ref().filter(|_| id.realm != RealmId::SERVER && half.call.is_none());
        check(
            resting.is_none_or(|guest| {
                half.asks.is_empty() && handles_max - guest.handles_free() <= RESTING_HANDLES_MAX
            }),
            "a client half at rest has leaked a request or a subtask",
        )
    }
}

fn check(holds: bool, broken: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(broken) }
}
