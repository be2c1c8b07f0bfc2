//! Shares a step's fuel among the halves that have work.
//!
//! Halves that finished their last turn in time go first, so that no runaway can keep them from a
//! tick. The rest follow in a ring, which carries on next step where it stopped.

use alloc::collections::VecDeque;

use pipit_interp::room::{NoRoom, reserved};

use crate::base::save::{Known, saved};
use crate::base::{HalfId, RealmId};

/// A share is never cut smaller than this, since each turn has a cost of its own.
const SHARE_FUEL_MIN: u64 = 20_000;

/// How one half stands with the scheduler.
#[derive(Default)]
pub(crate) struct Account {
    /// It is in the scheduler's queues, or taking its turn.
    pub(crate) is_scheduled: bool,
    /// Fuel that it has used beyond its share, and must sit out.
    debt: u64,
    has_overdrawn: bool,
}

saved!(struct Account { debt, has_overdrawn; is_scheduled: false });

impl Account {
    /// Gives how much of a share goes to the debt.
    #[inline]
    pub(crate) fn repay(&mut self, share: u64) -> u64 {
        let repaid = self.debt.min(share);
        self.debt -= repaid;
        repaid
    }

    /// Starting up often takes one large piece of work, so that is not held against a half.
    #[inline]
    pub(crate) fn owe(&mut self, debt: u64, is_starting: bool) {
        self.debt = debt;
        self.has_overdrawn |= debt > SHARE_FUEL_MIN && !is_starting;
    }

    pub(crate) fn forgive(&mut self) {
        self.debt = 0;
    }
}

/// The fuel of one run, as it is shared out.
pub(crate) struct Budget {
    fuel: u64,
    share_max: u64,
    pub(crate) spent: u64,
    /// Overdue halves that have yet to have a turn before the ring comes round.
    left_in_round: usize,
    /// The largest overdraft so far, up to `grace_max`.
    grace: u64,
    grace_max: u64,
}

impl Budget {
    pub(crate) fn new(fuel: u64, share_max: u64, grace_max: u64) -> Self {
        Self { fuel, share_max, spent: 0, left_in_round: 0, grace: 0, grace_max }
    }

    /// What is left of it, without the grace.
    #[inline]
    pub(crate) fn left(&self) -> u64 {
        self.fuel.saturating_sub(self.spent)
    }
}

/// The half that goes next, and the fuel that it may spend.
pub(crate) struct Turn {
    pub(crate) half: HalfId,
    pub(crate) share: u64,
    /// Some half is behind, so this one may get no more than its share.
    pub(crate) is_contested: bool,
    was_overdue: bool,
}

pub(crate) struct Scheduler {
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

    #[inline]
    pub(super) fn wake(&mut self, half: HalfId, account: &mut Account) {
        if !core::mem::replace(&mut account.is_scheduled, true) {
            let queue = match (account.debt, account.has_overdrawn) {
                (0, false) => &mut self.punctual,
                (0, true) => &mut self.suspect,
                _ => &mut self.overdue,
            };
            queue.push_back(half);
        }
    }

    /// `None` once nobody has work, or the budget is spent.
    #[inline]
    pub(crate) fn next_turn(&mut self, budget: &mut Budget) -> Option<Turn> {
        let Self { punctual, suspect, overdue } = self;
        if budget.left_in_round == 0 {
            budget.left_in_round = overdue.len();
        }
        let fresh = punctual.len() + suspect.len();
        // One overdraft is not taken out of the shares of those who have yet to have a turn.
        let grace = if fresh == 0 { 0 } else { budget.grace };
        let left = budget.fuel.saturating_add(grace).saturating_sub(budget.spent);
        if left == 0 {
            return None;
        }
        let is_contested = !overdue.is_empty();
        let half = [punctual, suspect, overdue].into_iter().find_map(VecDeque::pop_front)?;
        let equal_share = left / (fresh + budget.left_in_round) as u64;
        let share = equal_share.max(SHARE_FUEL_MIN).min(left).min(budget.share_max);
        Some(Turn { half, share, is_contested, was_overdue: fresh == 0 })
    }

    #[inline]
    pub(crate) fn end_turn(
        &mut self,
        budget: &mut Budget,
        turn: Turn,
        account: &mut Account,
        used: u64,
        has_more: bool,
    ) {
        budget.spent = budget.spent.saturating_add(used);
        budget.grace = budget.grace.max(used.saturating_sub(turn.share)).min(budget.grace_max);
        account.is_scheduled = has_more;
        if has_more {
            self.overdue.push_back(turn.half);
        }
        match turn.was_overdue {
            true => budget.left_in_round -= 1,
            false => budget.left_in_round += usize::from(has_more),
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.punctual.is_empty() && self.suspect.is_empty() && self.overdue.is_empty()
    }

    pub(super) fn queues(&self) -> [&VecDeque<HalfId>; 3] {
        [&self.punctual, &self.suspect, &self.overdue]
    }

    pub(super) fn queues_mut(&mut self) -> [&mut VecDeque<HalfId>; 3] {
        [&mut self.punctual, &mut self.suspect, &mut self.overdue]
    }

    pub(crate) fn count(&self, half: HalfId) -> usize {
        self.queues().into_iter().flatten().filter(|&&queued| queued == half).count()
    }

    pub(crate) fn forget(&mut self, realm: RealmId) {
        for queue in self.queues_mut() {
            queue.retain(|half| half.realm != realm);
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    const ENDLESS: u64 = u64::MAX;

    /// Halves that each want some fuel, and stop exactly when their share is spent.
    struct Halves {
        scheduler: Scheduler,
        accounts: [Account; 4],
        wants: [u64; 4],
    }

    impl Halves {
        fn new() -> Self {
            Self {
                scheduler: Scheduler::new(4).unwrap(),
                accounts: Default::default(),
                wants: [0; 4],
            }
        }

        fn wake(&mut self, index: usize, wanted: u64) {
            self.wants[index] = wanted;
            self.scheduler.wake(RealmId::SERVER.half(index as u16), &mut self.accounts[index]);
        }

        /// Whose turn it was, and how much each took.
        fn run(&mut self, fuel: u64) -> Vec<(usize, u64)> {
            let (budget, mut turns) = (&mut Budget::new(fuel, 1_000_000, ENDLESS), Vec::new());
            while let Some(turn) = self.scheduler.next_turn(budget) {
                let index = usize::from(turn.half.index);
                let (account, wanted) = (&mut self.accounts[index], &mut self.wants[index]);
                let repaid = account.repay(turn.share);
                let used = (turn.share - repaid).min(*wanted);
                *wanted -= used;
                self.scheduler.end_turn(budget, turn, account, repaid + used, *wanted > 0);
                turns.push((index, used));
            }
            turns
        }
    }

    #[test]
    fn a_half_that_keeps_up_goes_before_a_runaway_which_gets_the_rest() {
        let mut halves = Halves::new();
        halves.wake(0, ENDLESS);
        halves.run(100_000);
        halves.wake(1, 1000);
        assert_eq!(halves.run(100_000), [(1, 1000), (0, 99_000)]);
    }

    #[test]
    fn runaways_get_equal_shares_and_the_ring_goes_on_where_it_stopped() {
        let mut halves = Halves::new();
        (0..3).for_each(|index| halves.wake(index, ENDLESS));
        halves.run(3 * SHARE_FUEL_MIN);
        assert_eq!(halves.run(90_000), [(0, 30_000), (1, 30_000), (2, 30_000)]);
        assert_eq!(halves.run(40_000), [(0, SHARE_FUEL_MIN), (1, SHARE_FUEL_MIN)]);
        assert_eq!(halves.run(40_000), [(2, SHARE_FUEL_MIN), (0, SHARE_FUEL_MIN)]);
        assert!(!halves.scheduler.is_idle());
    }

    #[test]
    fn a_debtor_sits_its_debt_out_and_then_goes_after_those_who_never_overdrew() {
        let mut halves = Halves::new();
        halves.accounts[0].owe(150_000, false);
        halves.wake(0, 500);
        assert_eq!(halves.run(100_000), [(0, 0)]);
        assert_eq!(halves.run(100_000), [(0, 500)]);
        halves.wake(0, 1);
        halves.wake(1, 1);
        assert_eq!(halves.run(100_000), [(1, 1), (0, 1)]);
    }

    #[test]
    fn one_overdraft_takes_no_turn_from_a_half_that_has_yet_to_have_one() {
        let (mut halves, budget) = (Halves::new(), &mut Budget::new(100_000, ENDLESS, 1_000_000));
        (0..2).for_each(|index| halves.wake(index, 1));
        let turn = halves.scheduler.next_turn(budget).unwrap();
        halves.scheduler.end_turn(budget, turn, &mut halves.accounts[0], 900_000, false);
        assert_eq!(halves.scheduler.next_turn(budget).map(|turn| turn.share), Some(50_000));
    }

    #[test]
    fn an_overdraft_past_the_grace_ends_the_run() {
        let (mut halves, budget) = (Halves::new(), &mut Budget::new(100_000, ENDLESS, 800_000));
        (0..2).for_each(|index| halves.wake(index, 1));
        let turn = halves.scheduler.next_turn(budget).unwrap();
        halves.scheduler.end_turn(budget, turn, &mut halves.accounts[0], 900_000, false);
        assert!(halves.scheduler.next_turn(budget).is_none());
    }

    #[test]
    fn a_half_that_is_woken_twice_is_queued_once_until_its_realm_is_forgotten() {
        let mut halves = Halves::new();
        (0..2).for_each(|_| halves.wake(2, 1));
        assert_eq!(halves.scheduler.count(RealmId::SERVER.half(2)), 1);
        halves.scheduler.forget(RealmId::SERVER);
        assert!(halves.scheduler.is_idle());
    }
}
