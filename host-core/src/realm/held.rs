//! The raises that a realm holds while its halves start, and giving them to each half once it has.

use super::bus::{Filter, Held, Raise};
use super::context::Context;
use super::realms::{RealmState, Realms};
use super::signals::{crosses, take_older};
use super::starting::Start;
use crate::base::{HalfId, Limits, ModId, PlayerId, RealmId, cost};
use crate::event::Queue;

/// After so many batches the rest go at once, or a mod that keeps raising would hold the realm back.
const BATCHES_MAX: u8 = (Limits::HELD_RAISES_MAX / Limits::SIGNAL_INBOX_MAX) as u8;

impl Realms {
    /// A realm that is starting holds only the newest raise of a NEWEST signal, as an inbox does.
    /// Otherwise a stream of them would fill its queue, and their raiser's share of the arena.
    pub(super) fn hold(
        &mut self,
        cx: &mut Context<'_>,
        realm: RealmId,
        raise: Raise,
        to: Option<PlayerId>,
    ) {
        let keeps_newest = cx.catalog.signals[raise.signal as usize].facts.keeps_newest;
        let Some(held) = &mut self[realm].bus.held else { return };
        let is_older = |other: &Held| other.raise.signal == raise.signal && other.to == to;
        let replaced = keeps_newest.then(|| take_older(cx, held, is_older)).flatten();
        self.make_way_in_held(cx, realm, raise.source);
        let held = self[realm].bus.held.as_mut();
        if held.is_some_and(|held| held.push_back(Held { raise, to, is_told: false }).is_ok()) {
            self[raise.home].bus.arena.hold(raise.payload);
        } else {
            self.note_held_shed(cx, realm, Queue::HeldSignals);
        }
        replaced.into_iter().for_each(|older| self.release(older.raise));
    }

    /// Gives whether a realm can hold another raise of a mod's.
    pub(super) fn make_way_in_held(
        &mut self,
        cx: &mut Context<'_>,
        realm: RealmId,
        source: ModId,
    ) -> bool {
        let Some(mut held) = self[realm].bus.held.take_if(|held| held.is_full()) else {
            return true;
        };
        let ousted = self.tally.oust(cx, held.as_mut_view(), source, |it| it.raise.source);
        self[realm].bus.held = Some(held);
        let Some(ousted) = ousted else { return false };
        self.release(ousted.raise);
        self.note_held_shed(cx, realm, Queue::HeldSignals);
        true
    }

    pub(super) fn shed_held(
        &mut self,
        cx: &mut Context<'_>,
        realm: RealmId,
        which: impl Fn(&Raise) -> bool,
    ) {
        let Some(mut held) = self[realm].bus.held.take() else { return };
        cx.work += cost::SCAN * held.len() as u64;
        for it in held.iter().filter(|it| which(&it.raise)) {
            self.release(it.raise);
            self.note_held_shed(cx, realm, Queue::StaleSignals);
        }
        held.retain(|it| !which(&it.raise));
        self[realm].bus.held = Some(held);
    }

    /// The loss is put down to the half that the realm is waiting for.
    fn note_held_shed(&mut self, cx: &mut Context<'_>, realm: RealmId, queue: Queue) {
        self.awaited(realm).into_iter().for_each(|half| self.note_shed(cx, half, queue));
    }

    /// Gives a batch of what was held to the halves that have started since, and keeps it for any
    /// that has not. The timers bring on the next batch.
    pub(super) fn let_hear(&mut self, cx: &mut Context<'_>, filter: &impl Filter, realm: RealmId) {
        let Some(mut held) = self[realm].bus.held.take() else { return };
        let batches = self[realm].bus.batches;
        if batches == 0 {
            self[realm].promote(Start::Done, Start::CatchingUp);
            held.iter_mut().for_each(|it| it.is_told = false);
        }
        let is_awaited = |id: HalfId| {
            (Start::Awaited(0)..=Start::Done).contains(&self[id].start) || self.may_start(id)
        };
        let keeps_holding = self.halves_of(realm).any(is_awaited);
        let mut left = if batches < BATCHES_MAX { Limits::SIGNAL_INBOX_MAX } else { usize::MAX };
        held.retain_mut(|Held { raise, to, is_told }| {
            if !*is_told && left > 0 {
                self.fan_out(cx, filter, realm, (*raise, *to), Start::CatchingUp);
                (*is_told, left) = (true, left - 1);
            }
            let is_kept = !*is_told || keeps_holding && !crosses(cx.catalog, realm, *raise);
            if !is_kept {
                self.release(*raise);
            }
            is_kept
        });
        let state = &mut self[realm];
        if held.iter().all(|it| it.is_told) {
            state.promote(Start::CatchingUp, Start::Hearing);
            (state.bus.held, state.bus.is_flowing, state.bus.batches) =
                (keeps_holding.then_some(held), true, 0);
            // One that has finished in the meantime starts from the first.
            if state.halves.iter().any(|it| it.start == Start::Done) {
                self.let_hear(cx, filter, realm);
            }
        } else {
            (state.bus.held, state.bus.batches) = (Some(held), batches + 1);
            self.set_timer(cx.now() + 1);
        }
    }

    /// Lets go of what a realm that is unloaded was holding.
    pub(crate) fn close_bus(&mut self, realm: RealmId) {
        for it in self[realm].bus.held.take().iter().flat_map(|held| held.iter()) {
            self.release(it.raise);
        }
    }
}

impl RealmState {
    fn promote(&mut self, from: Start, to: Start) {
        self.halves.iter_mut().filter(|it| it.start == from).for_each(|it| it.start = to);
    }
}
