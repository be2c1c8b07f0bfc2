//! Counts work, so that every step and query ends after a known amount of it.
//!
//! One unit is about one test against a bounding box. It is a count and not a time, so a world that
//! runs short does so at the same place on every machine.

use core::cell::Cell;

use pipit_core::platform::Capacity;

/// What a mod pays for one unit of a query.
const FUEL_PER_UNIT: u64 = 24;

/// One round of the search for the gap between two convex solids.
pub(super) const GAP_ROUND_COST: u32 = 6;
/// A ray against one shape or triangle.
pub(super) const RAY_TEST_COST: u32 = 3;

/// A ray against the map, and again against the colliders.
pub(super) const RAY_MAX: u32 = 4096;
/// An overlap with the entities.
pub(super) const OVERLAP_MAX: u32 = 49_152;
/// One body's move in one step.
pub(super) const MOVE_MAX: u32 = 16_384;
/// Deciding whether one pair touches.
pub(super) const PAIR_MAX: u32 = 16_384;
/// Each of the three passes of one entity's turn at finding its contacts.
pub(super) const PASS_MAX: u32 = 2048;

/// What a step may spend on moving bodies and finding their contacts.
pub(super) fn bodies_per_step(capacity: &Capacity) -> u32 {
    capacity.bodies.saturating_mul(512).saturating_add(4096)
}

/// What a step may spend on the contacts of colliders.
pub(super) fn colliders_per_step(capacity: &Capacity) -> u32 {
    capacity.contacts.saturating_mul(16).saturating_add(4096)
}

/// An allowance. Loops ask whether it is spent, and overrun it by one test at most.
pub(super) struct Work {
    allowed: u32,
    spent: Cell<u32>,
}

impl Work {
    pub(super) fn new(allowed: u32) -> Self {
        Self { allowed, spent: Cell::new(0) }
    }

    pub(super) fn spend(&self, units: u32) {
        self.spent.set(self.spent.get().saturating_add(units));
    }

    pub(super) fn spent(&self) -> u32 {
        self.spent.get()
    }

    pub(super) fn left(&self) -> u32 {
        self.allowed.saturating_sub(self.spent.get())
    }

    pub(super) fn is_spent(&self) -> bool {
        self.spent.get() >= self.allowed
    }

    pub(super) fn as_fuel(&self) -> u64 {
        u64::from(self.spent.get()) * FUEL_PER_UNIT
    }

    /// Runs `task` on an allowance of its own, and pays for what it used. The task's answer then
    /// does not depend on how much was spent before it.
    pub(super) fn lend<T>(&self, allowed: u32, task: impl FnOnce(&Self) -> T) -> T {
        let loan = Self::new(allowed);
        let answer = task(&loan);
        self.spend(loan.spent.get());
        answer
    }
}
