//! Follows one guest: notes its stack where it stops, and counts what it spends.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use pipit_core::platform::probe::{Moment, Sight, Watcher};
use pipit_core::{Hook, Side};
use pipit_reference::Scenario;
use serde::Serialize;

use super::tree::{Cursor, Tree};
use super::{Half, lock};
use crate::heap;

/// Failures that are kept until somebody takes them. The latest matter most.
const FAILURES_MAX: usize = 8;

/// A scenario's budget. The stack is noted where a session first passes one.
#[derive(Clone)]
pub(crate) struct Tripwire {
    mod_id: Option<String>,
    side: Option<Side>,
    hook: Hook,
    fuel_max: u64,
}

impl Tripwire {
    pub(crate) fn all_in(scenario: &Scenario) -> Vec<Self> {
        let of = |(id, side, hook, fuel_max): (Option<&str>, _, _, _)| Self {
            mod_id: id.map(Into::into),
            side,
            hook,
            fuel_max,
        };
        scenario.fuel_budgets().map(of).collect()
    }

    /// Whether a call of so much fuel has passed it.
    pub(crate) fn is_passed_by(&self, mod_id: &str, half: &str, hook: &str, fuel: u64) -> bool {
        fuel > self.fuel_max
            && self.hook.name() == hook
            && self.mod_id.as_ref().is_none_or(|covered| covered == mod_id)
            && self.side.is_none_or(|covered| covered.name() == half)
    }
}

/// What a session's followers have noted.
#[derive(Default)]
pub(super) struct Sightings {
    pub(super) failures: Vec<Stop>,
    /// Where a budget was first passed.
    pub(super) overrun: Option<Stop>,
    /// The guests that are in the middle of a hook, by their followers' numbers.
    pub(super) open: BTreeMap<u64, Stop>,
    followers_made: u64,
}

/// Where a guest was.
pub(super) struct Stop {
    pub(super) half: Arc<Half>,
    pub(super) hook: Option<&'static str>,
    pub(super) cause: Cause,
    /// From the outermost.
    pub(super) sites: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Cause {
    Failed,
    Budget,
    Unfinished,
}

pub(super) struct Follower {
    half: Arc<Half>,
    sightings: Arc<Mutex<Sightings>>,
    number: u64,
    tree: Option<(Tree, Cursor)>,
    tripwires: Arc<[Tripwire]>,
    /// The latest. What comes before the first is instantiation, which no budget pays for.
    hook: Option<&'static str>,
    is_in_call: bool,
    fuel_seen: u64,
    /// What the latest call has used, as its budget counts it.
    call_fuel: u64,
    /// Where that call last began to wait. An async hook has no stack of its own while it does.
    awaited: Vec<u32>,
}

impl Follower {
    pub(super) fn new(
        half: Arc<Half>,
        sightings: Arc<Mutex<Sightings>>,
        is_counted: bool,
        tripwires: Arc<[Tripwire]>,
    ) -> Self {
        let number = {
            let made = &mut lock(&sightings).followers_made;
            *made += 1;
            *made
        };
        Self {
            half,
            sightings,
            number,
            tree: is_counted.then(Default::default),
            tripwires,
            hook: None,
            is_in_call: false,
            fuel_seen: 0,
            call_fuel: 0,
            awaited: Vec::new(),
        }
    }

    fn stop(&self, cause: Cause, sight: &Sight<'_>) -> Stop {
        let is_waiting =
            sight.calls.is_empty() && !self.awaited.is_empty() && cause != Cause::Budget;
        let sites = if is_waiting { self.awaited.clone() } else { sight.sites().collect() };
        Stop { half: self.half.clone(), hook: self.hook.filter(|_| self.is_in_call), cause, sites }
    }

    /// A call that passes one while none of its code is under way is shown where it next or last runs.
    fn check_tripwires(&mut self, moment: Moment, sight: &Sight<'_>) {
        let (Half { mod_id, side, .. }, hook) = (&*self.half, self.hook.unwrap_or_default());
        if !self
            .tripwires
            .iter()
            .any(|it| it.is_passed_by(mod_id, side.name(), hook, self.call_fuel))
        {
            return;
        }
        let here = match moment {
            Moment::Block(site) => Some(site),
            Moment::Served if sight.calls.is_empty() => return,
            _ => sight.here,
        };
        heap::uncounted(|| {
            self.tripwires = Arc::default();
            let stop = self.stop(Cause::Budget, &Sight { here, ..*sight });
            lock(&self.sightings).overrun.get_or_insert(stop);
        });
    }

    fn note(&mut self, moment: Moment, sight: &Sight<'_>) {
        match moment {
            Moment::Began(hook) => {
                (self.hook, self.is_in_call, self.call_fuel) = (Some(hook), true, 0);
                self.awaited.clear();
            }
            Moment::Deferred => self.awaited = sight.sites().collect(),
            Moment::Rested { is_in_call, .. } => {
                self.is_in_call = is_in_call;
                let open = &mut lock(&self.sightings).open;
                match is_in_call {
                    true => open.insert(self.number, self.stop(Cause::Unfinished, sight)),
                    false => open.remove(&self.number),
                };
            }
            Moment::Failed => {
                let failures = &mut lock(&self.sightings).failures;
                failures.drain(..failures.len().saturating_sub(FAILURES_MAX - 1));
                failures.push(self.stop(Cause::Failed, sight));
            }
            Moment::Block(_) | Moment::Charged | Moment::Served => {}
        }
    }
}

impl Watcher for Follower {
    fn see(&mut self, moment: Moment, sight: Sight<'_>) {
        let overhead =
            if let Moment::Rested { overhead_fuel, .. } = moment { overhead_fuel } else { 0 };
        let fuel = sight.fuel.saturating_sub(self.fuel_seen + overhead);
        self.fuel_seen += fuel + overhead;
        self.call_fuel += fuel;
        if let Some((tree, cursor)) = &mut self.tree {
            tree.add(cursor, self.hook, moment, sight.calls, fuel);
        }
        self.check_tripwires(moment, &sight);
        if !matches!(moment, Moment::Block(_) | Moment::Charged | Moment::Served) {
            heap::uncounted(|| self.note(moment, &sight));
        }
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        heap::uncounted(|| {
            lock(&self.sightings).open.remove(&self.number);
            if let Some((tree, _)) = self.tree.take() {
                lock(&self.half.tree).absorb(&tree);
            }
        });
    }
}
