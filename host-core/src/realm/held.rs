//! The raises that a realm holds while its halves start, and giving them to each half once it has.

use super::bus::{Filter, Held, Raise, SignalBus};
use super::context::Context;
use super::half::Half;
use super::realms::Realms;
use super::signals::{crosses, take_older};
use super::starting::Start;
use crate::base::{HalfId, Limits, ModId, PlayerId, RealmId, cost};
use crate::event::Queue;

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
        let SignalBus { held, held_count, .. } = &mut self[realm].bus;
        let number = core::mem::replace(held_count, *held_count + 1);
        if held.as_mut().is_some_and(|held| held.push_back(Held { raise, to, number }).is_ok()) {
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

    /// Gives what was held to the halves that have started since, and keeps it for any that has not.
    pub(super) fn let_hear(&mut self, cx: &mut Context<'_>, filter: &impl Filter, realm: RealmId) {
        let is_awaited = |id: HalfId| matches!(self[id].start, Start::Awaited(_) | Start::Late);
        let is_open = !self.halves_of(realm).any(|id| is_awaited(id) || self.may_start(id));
        (self[realm].bus.is_open, self[realm].bus.is_flowing) = (is_open, true);
        self.give_held(cx, filter, realm, 0, false);
    }

    /// Goes on giving a half what was held, from where its inbox had no space.
    pub(super) fn catch_up(&mut self, cx: &mut Context<'_>, filter: &impl Filter, id: HalfId) {
        let Start::CatchingUp(first) = self[id].start else { return };
        // One that has only just started gets them all first, and this one goes on in the next tick.
        if self[id.realm].halves.iter().all(|it| it.start != Start::Done) {
            self[id].start = Start::Done;
            let is_behind = self[id].inbox.signals.as_ref().is_some_and(|it| !it.is_empty());
            self.give_held(cx, filter, id.realm, first, is_behind);
        } else {
            self.give_held(cx, filter, id.realm, 0, false);
        }
    }

    /// Gives each half that is `Done` the held raises from the number `first` on, as far as they fit.
    fn give_held(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        realm: RealmId,
        first: u64,
        is_behind: bool,
    ) {
        let Some(mut held) = self[realm].bus.held.take() else { return };
        for &Held { raise, to, number } in held.iter().filter(|it| it.number >= first) {
            self.fan_out(cx, filter, realm, (raise, to), |half: &mut Half| {
                if half.start == Start::Done
                    && half.inbox.signals.as_ref().is_some_and(|it| it.is_full())
                {
                    half.start = Start::CatchingUp(number);
                }
                half.start == Start::Done
            });
        }
        let mut first_owed = if self[realm].bus.is_open { u64::MAX } else { 0 };
        let next = self[realm].bus.held_count;
        for half in &mut self[realm].halves {
            // In a slow half's inbox one raiser's backlog would make that raiser the greediest.
            let waiting = half.inbox.signals.as_ref().map_or(0, |it| it.len());
            let lingers = is_behind && waiting > Limits::SIGNAL_INBOX_MAX / 2;
            if half.start == Start::Done {
                half.start = if lingers { Start::CatchingUp(next) } else { Start::Hearing };
            }
            if let Start::CatchingUp(number) = half.start {
                first_owed = first_owed.min(number);
            }
        }
        held.retain(|it| {
            let is_kept = it.number >= first_owed && !crosses(cx.catalog, realm, it.raise);
            if !is_kept {
                self.release(it.raise);
            }
            is_kept
        });
        if self[realm].halves.iter().any(|it| matches!(it.start, Start::CatchingUp(_))) {
            self.set_timer(cx.now() + 1);
        }
        self[realm].bus.held = (first_owed != u64::MAX).then_some(held);
    }

    /// Lets go of what a realm that is unloaded was holding.
    pub(crate) fn close_bus(&mut self, realm: RealmId) {
        for it in self[realm].bus.held.take().iter().flat_map(|held| held.iter()) {
            self.release(it.raise);
        }
    }
}
