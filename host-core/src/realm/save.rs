//! The realms in a save, without their guests.
//!
//! What follows from the rest is not stored, so that it cannot disagree: who holds a payload, and who
//! is scheduled.

use super::arena::Payload;
use super::asks::Ask;
use super::bus::Raise;
use super::context::Context;
use super::half::{Binding, Call, Cause, Half, Phase};
use super::realms::{RealmState, Realms};
use super::report::{HalfReport, HalfStatus};
use super::requests::{Asker, Request};
use super::starting::Start;
use crate::base::save::{Bits, Got, Known, Put, Reader, Writer, saved, sound};
use crate::base::text::is_unsafe;
use crate::base::{Answer, HalfId, Limits, MESSAGE_BYTES_MAX, RealmId, Side};
use crate::catalog::{Catalog, HalfFacts};

saved!(enum Phase { 0 Loaded, 1 InitDue, 2 InInit, 3 Up, 4 Down, 5 Out });
saved!(enum Start { 0 Queued, 1 Awaited(tick), 2 Late, 3 Done, 4 CatchingUp(number), 5 Hearing });
saved!(enum HalfStatus { 0 Ok, 1 Restarted, 2 Out, 3 NotLoaded });
saved!(enum Cause { 0 Engine, 1 Player(player), 2 Mod(source) });
saved!(enum Answer<Payload> {
    0 Given(bytes), 1 Declined(bytes), 2 Unheard(bytes), 3 TooLarge(count),
    4 ArenaFull, 5 HalfFailed, 6 TimedOut, 7 HostGone, 8 LinkFull
});
saved!(struct Binding { controls, is_held });
saved!(struct Ask { stamp, request, ticket, answer } if |it, known| (it.request as usize) < known.requests);
saved!(struct Asker { stamp, ask as Bits, request, owner, half, member } if |it, known| (it.request as usize) < known.requests);
saved!(struct Request { asker, payload, passes_on_at as Bits });
saved!(struct Call {
    hook, event, cause, member, subject, request, last_spawned,
    fuel_before, lines, has_cut_log, ticks_waited, waited_until
});

impl Put for Half {
    fn put(&self, to: &mut Writer<'_>) {
        let Self {
            guest: _,
            placed_bytes: _,
            share: _,
            asleep_until: _,
            phase,
            start,
            has_failed,
            call,
            was_in_background,
            inbox,
            asks,
            unanswered,
            account,
            raises,
            bindings,
            overlay,
            overlay_lines,
            streams,
            random,
            warnings,
            was_crowded,
            sounds,
        } = self;
        to.put((phase, start, has_failed, call, was_in_background));
        to.put((account, raises, overlay_lines, Bits(*random), warnings));
        to.put((was_crowded, sounds, inbox, streams, &**overlay));
        to.list(asks);
        to.list(unanswered);
        bindings.iter().for_each(|it| to.put(it));
    }
}

impl Half {
    /// Whether it has a guest, but for the length of its turn.
    pub(crate) fn needs_guest(&self, facts: &HalfFacts) -> bool {
        !facts.is_games && !matches!(self.phase, Phase::Down | Phase::Out)
    }

    fn restore(&mut self, facts: &HalfFacts, from: &mut Reader<'_>) -> Got {
        (self.phase, self.start, self.has_failed, self.call, self.was_in_background) =
            from.get()?;
        (self.account, self.raises, self.overlay_lines, Bits(self.random), self.warnings) =
            from.get()?;
        (self.was_crowded, self.sounds) = from.get()?;
        self.inbox.restore(facts, from)?;
        self.streams.restore(from)?;
        let overlay = from.text()?;
        let fits = overlay.len() <= self.overlay.capacity()
            && overlay.chars().count() <= Limits::OVERLAY_CHARS_MAX;
        sound(fits && !overlay.contains(is_unsafe))?;
        self.overlay.push_str(overlay);
        from.fill(&mut self.asks)?;
        from.fill(&mut self.unanswered)?;
        self.bindings.iter_mut().try_for_each(|it| from.get().map(|binding| *it = binding))?;
        sound(self.call.is_none() || self.needs_guest(facts))?;
        sound(self.asks.iter().all(|it| it.ticket.is_none() == facts.is_games))
    }

    /// Those that wait for it, and those that it has in hand.
    fn requests_mut(&mut self) -> impl Iterator<Item = &mut Request> {
        let queued = self.inbox.requests.iter_mut().flat_map(|it| it.iter_mut());
        queued
            .chain(self.call.iter_mut().flat_map(|it| &mut it.request))
            .chain(&mut self.unanswered)
    }
}

/// Those of a [`HalfReport`], to read or to assign.
macro_rules! counters {
    ($report:ident) => {
        [
            $report.calls,
            $report.fuel,
            $report.code_fuel,
            $report.memory_bytes,
            $report.failures,
            $report.refusals,
            $report.sheds,
            $report.ticks_dropped,
        ]
    };
}

impl Realms {
    /// All that belongs to no one realm.
    pub(crate) fn save_roster(&self, to: &mut Writer<'_>) {
        for it in &self.reports {
            to.put((it.status, counters!(it)));
        }
        self.is_put_out.iter().for_each(|it| to.put(it));
        to.put((Bits(self.next_timer), self.last_serial, &self.seats));
        self.scheduler.queues().into_iter().for_each(|queue| to.list(queue));
    }

    /// Gives the report of a half that has loaded in only one of the two sessions, if there is one.
    pub(crate) fn restore_roster(
        &mut self,
        limits: &Limits,
        from: &mut Reader<'_>,
    ) -> Got<Option<&HalfReport>> {
        for (index, it) in self.reports.iter_mut().enumerate() {
            let status = from.get()?;
            if (status == HalfStatus::NotLoaded) != (it.status == HalfStatus::NotLoaded) {
                return Ok(self.reports.get(index));
            }
            it.status = status;
            counters!(it) = from.get()?;
        }
        self.is_put_out.iter_mut().try_for_each(|it| from.get().map(|flag| *it = flag))?;
        (Bits(self.next_timer), self.last_serial) = from.get()?;
        self.seats.restore(limits, from)?;
        self.scheduler.queues_mut().into_iter().try_for_each(|queue| from.fill(queue))?;
        Ok(None)
    }

    /// The server's realm, and those of this machine's players.
    pub(crate) fn local(&self) -> impl Iterator<Item = RealmId> {
        self.all().filter(|realm| realm.seat().is_none_or(|seat| !self.seats[seat].is_remote))
    }

    pub(crate) fn save_realm(&self, catalog: &Catalog, realm: RealmId, to: &mut Writer<'_>) {
        let RealmState { halves, bus, .. } = &self[realm];
        to.put((&bus.arena, bus.is_flowing, bus.held_count, bus.is_open, bus.held.is_some()));
        to.list(bus.held.iter().flat_map(|held| held.iter()));
        let subscribers = |signal| {
            let next = move |first| Some((signal, bus.next_subscriber(signal, first)?));
            core::iter::successors(next(0), move |&(_, half)| next(usize::from(half) + 1))
        };
        to.list((0..catalog.signals.len() as u32).flat_map(subscribers));
        halves.iter().for_each(|half| to.put(half));
    }

    pub(crate) fn restore_realm(
        &mut self,
        catalog: &Catalog,
        realm: RealmId,
        from: &mut Reader<'_>,
    ) -> Got {
        if realm != RealmId::SERVER {
            self[realm] = RealmState::new(catalog, Side::Client)?;
        }
        let (RealmState { halves, bus, .. }, facts) =
            (&mut self[realm], catalog.halves(realm.side()));
        bus.arena.restore(from)?;
        let is_holding: bool;
        (bus.is_flowing, bus.held_count, bus.is_open, is_holding) = from.get()?;
        bus.held.take_if(|_| !is_holding);
        from.fill(&mut bus.held)?;
        while let Some((signal, half)) = from.get::<Option<(u32, u16)>>()? {
            let both = catalog.signal(realm.side(), signal).ok().zip(facts.get(usize::from(half)));
            // The game is lent a payload in a buffer that no envelope fits.
            sound(both.is_some_and(|(signal, half)| !half.is_games || signal.envelope_bytes == 0))?;
            bus.subscribe(half, signal);
        }
        halves.iter_mut().zip(facts).try_for_each(|(half, facts)| half.restore(facts, from))
    }

    /// Once every realm is restored, checks and counts what refers from one to another.
    pub(crate) fn link_restored(&mut self, cx: &mut Context<'_>) -> Got {
        for queue in 0..self.scheduler.queues().len() {
            for place in 0..self.scheduler.queues()[queue].len() {
                let id = self.scheduler.queues()[queue][place];
                sound(
                    self.has(id) && !core::mem::replace(&mut self[id].account.is_scheduled, true),
                )?;
            }
        }
        let mut position = 0;
        while let Some(realm) = self.at(position) {
            position += 1;
            let held = self[realm].bus.held.take();
            held.iter()
                .flat_map(|it| it.iter())
                .try_for_each(|it| self.adopt_raise(cx.catalog, realm, it.raise, true))?;
            self[realm].bus.held = held;
            self.halves_of(realm).try_for_each(|id| self.link_half(cx, id))?;
        }
        self.server.bus.arena.end_restoring();
        self.seats.players_mut().for_each(|it| it.realm.bus.arena.end_restoring());
        Ok(())
    }

    /// For a half that a save has named.
    pub(crate) fn has(&self, id: HalfId) -> bool {
        let realm =
            id.realm.seat().map_or(Some(&self.server), |it| Some(&self.seats.get(it)?.realm));
        realm.is_some_and(|it| usize::from(id.index) < it.halves.len())
    }

    fn link_half(&mut self, cx: &mut Context<'_>, id: HalfId) -> Got {
        let (catalog, signals) = (cx.catalog, self[id].inbox.signals.take());
        let mut raises = signals.iter().flat_map(|it| it.iter());
        raises
            .try_for_each(|&it| self.adopt_raise(catalog, id.realm, it, !catalog[id].is_games))?;
        self[id].inbox.signals = signals;
        for place in 0..self[id].asks.len() {
            let bytes_max = match self[id].asks[place].answer {
                Some(Answer::Given(_)) => catalog.limits.payload_bytes_max,
                _ => MESSAGE_BYTES_MAX as u32,
            };
            let answer = self[id].asks[place].stored_answer().unwrap_or(Payload::EMPTY);
            self[id.realm].bus.arena.adopt(answer, bytes_max)?;
        }
        self.link_requests(cx, id)
    }

    /// A request from another machine is dropped, since its payload was not saved and nobody waits.
    fn link_requests(&mut self, cx: &mut Context<'_>, server: HalfId) -> Got {
        let (catalog, has_queue) = (cx.catalog, self[server].inbox.requests.is_some());
        let mut dropped = heapless::Vec::<RealmId, { 2 * Limits::REQUEST_QUEUE_MAX + 1 }>::new();
        for place in 0..self[server].requests_mut().count() {
            let Some(&mut Request { asker, payload, .. }) = self[server].requests_mut().nth(place)
            else {
                break;
            };
            let (declared, seat) =
                (&catalog.requests[asker.request as usize], asker.half.realm.seat());
            let player =
                seat.and_then(|it| self.seats.get(it)).filter(|it| it.member.id == asker.member.id);
            let is_answerer = server.realm == RealmId::SERVER
                && declared.facts.answerers.contains(&catalog[server].owner);
            sound(has_queue && is_answerer && player.is_some())?;
            if player.is_some_and(|it| it.is_remote) {
                self[server]
                    .requests_mut()
                    .nth(place)
                    .into_iter()
                    .for_each(|it| it.payload = Payload::EMPTY);
                dropped.extend([asker.half.realm]);
            } else {
                sound(self.has(asker.half))?;
                let bytes_max = catalog.limits.payload_bytes_max + declared.envelope_bytes;
                self[asker.half.realm].bus.arena.adopt(payload, bytes_max)?;
            }
        }
        self.forget_requests(cx, server, |asker| dropped.contains(&asker.half.realm));
        Ok(())
    }

    /// A raise must not outlive the realm that has its payload.
    fn adopt_raise(
        &mut self,
        catalog: &Catalog,
        realm: RealmId,
        raise: Raise,
        takes_envelopes: bool,
    ) -> Got {
        let (limits, signal) = (&catalog.limits, &catalog.signals[raise.signal as usize]);
        sound(
            [realm, RealmId::SERVER].contains(&raise.home)
                && (takes_envelopes || signal.envelope_bytes == 0),
        )?;
        let bytes_max = limits.payload_bytes_max.max(limits.newest_payload_bytes_max);
        self[raise.home].bus.arena.adopt(raise.payload, bytes_max + signal.envelope_bytes)
    }
}
