//! Finds what began and stopped touching, among the entities that have changed.
//!
//! An entity that was added or moved waits in a queue for a turn of bounded length. Most are done
//! in one. One in a crowd goes to the back, and in its later turns sweeps through all the slots in
//! order. Unlike a place in the broad phase, a place in that order stays good as the world changes.
//!
//! Each owner whose entities wait has an equal share of a step's work, so a crowd delays only its own.

mod save;

use alloc::{collections::VecDeque, vec, vec::Vec};

use pipit_core::platform::{Capacity, Report};

use super::broad_phase::Roles;
use super::convex::Convex;
use super::pairs::Pairs;
use super::space::{Bounds, Vector, narrow};
use super::stage::{Form, MAP, Slot, Stage};
use super::touch::touch;
use super::work::{PAIR_MAX, PASS_MAX, Work};

/// Things touch once they are this close,
const TOUCH_METRES: f64 = 0.01;
/// and go on touching until they are this far apart, so that nothing at rest flickers.
const PART_METRES: f64 = 0.03;
/// The entities of one mod that a body in a crowd tests in a second look.
const TESTS_PER_OWNER_MAX: u8 = 4;

/// What is still to do for one slot.
#[derive(Clone, Copy, Default)]
struct Progress {
    is_queued: bool,
    has_changed: bool,
    sweep_next: Slot,
    sweep_left: u32,
}

pub(super) struct Contacts {
    pairs: Pairs,
    queue: VecDeque<Slot>,
    progress: Vec<Progress>,
    /// That of bodies, and then each owner's.
    shares: Vec<Share>,
}

#[derive(Clone, Copy, Default)]
struct Share {
    is_waiting: bool,
    /// What it has had of this step's share. A turn that overruns that is paid for in later steps.
    spent: u32,
}

impl Contacts {
    pub(super) fn new(capacity: &Capacity) -> Self {
        Self {
            pairs: Pairs::new(capacity),
            queue: VecDeque::with_capacity(capacity.entities as usize),
            progress: vec![Progress::default(); capacity.entities as usize],
            shares: vec![Share::default(); capacity.owners as usize + 1],
        }
    }

    /// Notes a new entity. A body has no owner.
    pub(super) fn added(&mut self, slot: Slot, owner: Option<u16>) {
        self.pairs.set_owner(slot, owner);
        self.changed(slot);
    }

    /// Notes that an entity was put somewhere else.
    pub(super) fn changed(&mut self, slot: Slot) {
        self.progress[slot as usize].has_changed = true;
        self.enqueue(slot);
    }

    pub(super) fn forget(&mut self, slot: Slot) {
        self.pairs.remove_all_of(slot);
        let progress = &mut self.progress[slot as usize];
        *progress = Progress { is_queued: progress.is_queued, ..Progress::default() };
    }

    /// Gives a turn at once to a body that has walked or fallen. `trail` leads back to its start.
    pub(super) fn follow(
        &mut self,
        stage: &Stage,
        body: Slot,
        trail: Vector,
        report: &mut dyn Report,
        work: &Work,
    ) {
        self.progress[body as usize].has_changed = true;
        self.take_turn(stage, body, trail, report, work);
    }

    /// Gives turns to the waiting entities, oldest first: to each owner's as far as its share goes,
    /// and then to any while the work lasts.
    pub(super) fn step(&mut self, stage: &Stage, report: &mut dyn Report, work: &Work) {
        let mut owners = 0;
        for position in 0..self.queue.len() {
            let share = self.share_of(self.queue[position]);
            owners += u32::from(!core::mem::replace(&mut share.is_waiting, true));
        }
        if owners == 0 {
            return;
        }
        let share_max = (work.left() / owners).max(1);
        for _ in 0..self.queue.len() {
            let Some(slot) = self.queue.pop_front_if(|_| !work.is_spent()) else { break };
            if self.share_of(slot).spent < share_max {
                let before = work.spent();
                self.leave_queue(stage, slot, report, work);
                self.share_of(slot).spent += work.spent() - before;
            } else {
                self.queue.push_back(slot);
            }
        }
        while let Some(slot) = self.queue.pop_front_if(|_| !work.is_spent()) {
            self.leave_queue(stage, slot, report, work);
        }
        for share in &mut self.shares {
            *share = Share { is_waiting: false, spent: share.spent.saturating_sub(share_max) };
        }
    }

    fn share_of(&mut self, slot: Slot) -> &mut Share {
        let index = self.pairs.owner(slot).map_or(0, |owner| usize::from(owner) + 1);
        let last = self.shares.len() - 1;
        &mut self.shares[index.min(last)]
    }

    fn leave_queue(&mut self, stage: &Stage, slot: Slot, report: &mut dyn Report, work: &Work) {
        work.spend(1);
        self.progress[slot as usize].is_queued = false;
        if stage.roles(slot).has(Roles::PRESENT) {
            self.take_turn(stage, slot, Vector::ZERO, report, work);
        }
    }

    fn take_turn(
        &mut self,
        stage: &Stage,
        slot: Slot,
        trail: Vector,
        report: &mut dyn Report,
        work: &Work,
    ) {
        work.spend(8);
        let progress = &mut self.progress[slot as usize];
        let mut turn = Turn::new(stage, slot, &mut self.pairs, report);
        if core::mem::take(&mut progress.has_changed) {
            // In this order, a zone that the body has been right through is met and then left.
            let met_all = work.lend(PASS_MAX, |work| turn.meet_neighbours(trail, work));
            let checked_all = work.lend(PASS_MAX, |work| turn.check_partners(work));
            // A crowd that has taken up a body's passes must not hide other mods' entities from it.
            if !(met_all && checked_all) && turn.pairs.owner(slot).is_none() {
                turn.tests = Some([0; _]);
                work.lend(PASS_MAX, |work| turn.meet_neighbours(trail, work));
                turn.tests = Some([0; _]);
                work.lend(PASS_MAX, |work| turn.check_partners(work));
            }
            progress.sweep_left = if met_all && checked_all { 0 } else { stage.slot_count() };
            turn.judge_map(work);
        }
        work.lend(PASS_MAX, |work| turn.sweep(progress, work));
        if progress.sweep_left > 0 {
            self.enqueue(slot);
        }
    }

    fn enqueue(&mut self, slot: Slot) {
        if !core::mem::replace(&mut self.progress[slot as usize].is_queued, true) {
            self.queue.push_back(slot);
        }
    }
}

/// One entity's look at what is around it.
struct Turn<'a> {
    stage: &'a Stage,
    pairs: &'a mut Pairs,
    report: &'a mut dyn Report,
    slot: Slot,
    form: Form<'a>,
    reach: Bounds,
    /// What another entity must be for a contact with this one to matter.
    wanted: Roles,
    /// In a pass that tests only a few entities of each owner, how many it has.
    tests: Option<[u8; 32]>,
}

impl<'a> Turn<'a> {
    fn new(stage: &'a Stage, slot: Slot, pairs: &'a mut Pairs, report: &'a mut dyn Report) -> Self {
        let form = stage.form(slot);
        let reports = stage.roles(slot).has(Roles::REPORTS_CONTACTS);
        let wanted = if reports { Roles::PRESENT } else { Roles::REPORTS_CONTACTS };
        Self {
            stage,
            pairs,
            report,
            slot,
            form,
            reach: form.bounds().grown(TOUCH_METRES),
            wanted,
            tests: None,
        }
    }

    fn may_test(&mut self, other: Slot) -> bool {
        let owner = self.pairs.owner(other).map_or(0, usize::from);
        self.tests.as_mut().is_none_or(|tests| {
            let count = &mut tests[owner % tests.len()];
            *count = count.saturating_add(1);
            *count <= TESTS_PER_OWNER_MAX
        })
    }

    fn judge_map(&mut self, work: &Work) {
        if self.pairs.contains(self.slot, MAP) {
            self.check(MAP, work);
        } else if self.stage.roles(self.slot).has(Roles::REPORTS_CONTACTS) {
            self.meet(self.form, MAP, work);
        }
    }

    /// Looks for new contacts. False if the work ran out first.
    fn meet_neighbours(&mut self, trail: Vector, work: &Work) -> bool {
        let smeared = match self.form {
            Form::Convex(convex) => Form::Convex(Convex { trail, ..convex }),
            other => other,
        };
        let mut search = self.stage.near(smeared.bounds().grown(TOUCH_METRES), self.wanted, work);
        while !self.pairs.is_full()
            && let Some(other) = search.next_within(0.0)
        {
            work.spend(2);
            if other != self.slot && !self.pairs.contains(self.slot, other) && self.may_test(other)
            {
                // The trail is straight, and may cut the corner of a solid that the body rounded.
                let is_solid = self.stage.roles(other).has(Roles::BLOCKS_BODIES);
                self.meet(if is_solid { self.form } else { smeared }, other, work);
            }
        }
        !work.is_spent()
    }

    /// Looks for contacts with entities that have ended. False if the work ran out first.
    fn check_partners(&mut self, work: &Work) -> bool {
        let mut from = 0;
        while let Some(other) = self.pairs.partner_from(self.slot, from).filter(|&it| it != MAP) {
            if work.is_spent() {
                return false;
            }
            if self.may_test(other) {
                self.check(other, work);
            }
            from = other + 1;
        }
        true
    }

    fn sweep(&mut self, progress: &mut Progress, work: &Work) {
        while progress.sweep_left > 0 && !work.is_spent() {
            let other = progress.sweep_next;
            progress.sweep_next = (other + 1) % self.stage.slot_count();
            progress.sweep_left -= 1;
            work.spend(1);
            if other != self.slot && self.stage.roles(other).has(self.wanted) {
                work.spend(2);
                if self.pairs.contains(self.slot, other) {
                    self.check(other, work);
                } else if self.reach.gap_squared(&self.stage.loose_bounds(other)) == 0.0 {
                    self.meet(self.form, other, work);
                }
            }
        }
    }

    fn meet(&mut self, own: Form, other: Slot, work: &Work) {
        if !self.pairs.has_room_for(self.slot, other) {
            return;
        }
        let theirs = self.stage.form(other);
        if let Some(point) = work.lend(PAIR_MAX, |work| touch(&own, &theirs, TOUCH_METRES, work)) {
            work.spend(self.pairs.edit_cost());
            self.pairs.insert(self.slot, other);
            let (a, b) = (self.stage.object(self.slot), self.stage.object(other));
            self.report.touched(a, b, narrow(point));
        }
    }

    /// A pair that is too intricate to decide stays as it is.
    fn check(&mut self, other: Slot, work: &Work) {
        let theirs = self.stage.form(other);
        let has_parted = work.lend(PAIR_MAX, |work| {
            touch(&self.form, &theirs, PART_METRES, work).is_none() && !work.is_spent()
        });
        if has_parted {
            work.spend(self.pairs.edit_cost());
            self.pairs.remove(self.slot, other);
            self.report.parted(self.stage.object(self.slot), self.stage.object(other));
        }
    }
}
