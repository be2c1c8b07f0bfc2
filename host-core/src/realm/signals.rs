//! The way of a signal, from its raiser to the inbox of each subscriber.

use super::arena::{Payload, Stored};
use super::bus::{Filter, Held, Raise};
use super::context::Context;
use super::realms::{RealmState, Realms};
use super::starting::Start;
use crate::base::{
    HalfId, Limits, ModId, PlayerId, RealmId, Refusal, Stamp, cost, refusal, refuse,
};
use crate::catalog::{Catalog, Declared, ShareSize, SignalFacts};
use crate::content::Audience;
use crate::event::{EventKind, Level, Queue};

/// How often a half has raised in one tick: on its own bus, and towards the clients.
#[derive(Default)]
pub(super) struct RaiseCount {
    tick: u64,
    own: u32,
    crossing: u32,
}

impl RaiseCount {
    fn at(&mut self, now: u64, crosses: bool) -> &mut u32 {
        if self.tick != now {
            *self = Self { tick: now, ..Self::default() };
        }
        if crosses { &mut self.crossing } else { &mut self.own }
    }
}

impl Realms {
    /// Raises a signal on this machine, for everyone or for one player.
    pub(crate) fn raise(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        half: HalfId,
        id: u32,
        bytes: &[u8],
        to: Option<PlayerId>,
    ) -> Result<Stamp, Refusal> {
        let (catalog, now) = (cx.catalog, cx.now());
        let signal @ Declared { name, facts, .. } = catalog.signal(half.realm.side(), id)?;
        let crosses = facts.audience == Audience::Clients;
        if crosses && half.realm != RealmId::SERVER {
            refuse!(Refused, "`{name}` is for CLIENTS, and a client half raises only CLIENT_MODS");
        } else if to.is_some() && !crosses {
            refuse!(Refused, "`{name}` is not for CLIENTS, so it cannot go to one player");
        }
        check_payload(&catalog.limits, signal, bytes)?;
        let (share, raises) = (self[half].share, *self[half].raises.at(now, crosses));
        let bus = &self[half.realm].bus;
        if raises == Limits::RAISES_PER_TICK_MAX {
            refuse!(Overloaded, "the limit is {raises} raises in one tick on one bus");
        } else if !bus.is_flowing && bus.held.as_ref().is_some_and(|held| held.is_full()) {
            refuse!(
                Overloaded,
                "the limit is {} raises held while halves load",
                Limits::HELD_RAISES_MAX
            );
        }
        let source = catalog[half].owner;
        let payload = self.store(cx, half.realm, source, share, bytes);
        let payload = payload.ok_or_else(|| arena_is_full(catalog))?;
        *self[half].raises.at(now, crosses) += 1;

        cx.work += cost::EVENT + bytes.len() as u64 * cost::PAYLOAD_BYTE;
        self.emit(cx, Level::Debug, half, EventKind::Raised { signal: name, payload: bytes, to });
        let raise = Raise { stamp: self.stamp(now), signal: id, source, home: half.realm, payload };
        match to.filter(|&player| self.seats.participant(player).is_none()) {
            None => self.publish(cx, filter, half.realm, raise, to),
            Some(stranger) => {
                let message = format_args!("`{name}` was raised for {stranger}, who is not here");
                self.warn(cx, half, EventKind::Notice { message });
            }
        }
        self.release(raise);
        Ok(raise.stamp)
    }

    /// A listener that is stuck must not silence its raiser. So a full share first takes back what
    /// has waited for more than a tick, in an inbox or for halves that are slow to start.
    pub(crate) fn store(
        &mut self,
        cx: &mut Context<'_>,
        home: RealmId,
        source: ModId,
        share: Option<u32>,
        bytes: &[u8],
    ) -> Option<Payload> {
        self[home].bus.arena.store(share, bytes).or_else(|| {
            let now = cx.now();
            let is_stale = |raise: &Raise| {
                (raise.home, raise.source) == (home, source) && raise.stamp.tick + 1 < now
            };
            self.for_each_half(|realms, half| realms.shed_signals(cx, half, is_stale));
            let mut position = 0;
            while let Some(realm) = self.at(position) {
                position += 1;
                // While its own realm starts as usual, a raiser is refused and nothing is lost.
                if realm != home || self[realm].bus.is_flowing {
                    self.shed_held(cx, realm, is_stale);
                }
            }
            self[home].bus.arena.store(share, bytes)
        })
    }

    fn shed_signals(&mut self, cx: &mut Context<'_>, half: HalfId, which: impl Fn(&Raise) -> bool) {
        cx.work += cost::SCAN;
        let Some(mut inbox) = self[half].inbox.signals.take() else { return };
        cx.work += cost::SCAN * inbox.len() as u64;
        for &raise in inbox.iter().filter(|raise| which(raise)) {
            self.release(raise);
            self.note_shed(cx, half, Queue::StaleSignals);
        }
        inbox.retain(|raise| !which(raise));
        self[half].inbox.signals = Some(inbox);
    }

    fn shed_held(&mut self, cx: &mut Context<'_>, realm: RealmId, which: impl Fn(&Raise) -> bool) {
        let Some(mut held) = self[realm].bus.held.take() else { return };
        cx.work += cost::SCAN * held.len() as u64;
        for &(raise, _) in held.iter().filter(|it| which(&it.0)) {
            self.release(raise);
            self.note_held_shed(cx, realm, Queue::StaleSignals);
        }
        held.retain(|it| !which(&it.0));
        self[realm].bus.held = Some(held);
    }

    /// The loss is put down to the half that the realm is waiting for.
    fn note_held_shed(&mut self, cx: &mut Context<'_>, realm: RealmId, queue: Queue) {
        self.awaited(realm).into_iter().for_each(|half| self.note_shed(cx, half, queue));
    }

    /// Gives what was held to the halves that have started since, and keeps it for any that has not.
    pub(super) fn let_hear(&mut self, cx: &mut Context<'_>, filter: &impl Filter, realm: RealmId) {
        let Some(mut held) = self[realm].bus.held.take() else { return };
        let is_awaited = |id: HalfId| self[id].start == Start::Late || self.may_start(id);
        let keeps_holding = self.halves_of(realm).any(is_awaited);
        held.retain(|&(raise, to)| {
            self.fan_out(cx, filter, realm, (raise, to), Start::Done);
            let is_kept = keeps_holding && !crosses(cx.catalog, realm, raise);
            if !is_kept {
                self.release(raise);
            }
            is_kept
        });
        let RealmState { halves, bus, .. } = &mut self[realm];
        halves
            .iter_mut()
            .filter(|it| it.start == Start::Done)
            .for_each(|it| it.start = Start::Hearing);
        (bus.held, bus.is_flowing) = (keeps_holding.then_some(held), true);
    }

    /// Lets go of what a realm that is unloaded was holding.
    pub(crate) fn close_bus(&mut self, realm: RealmId) {
        for &(raise, _) in self[realm].bus.held.take().iter().flat_map(|held| held.iter()) {
            self.release(raise);
        }
    }

    pub(crate) fn payload_of(&self, raise: Raise) -> Stored<'_> {
        self[raise.home].bus.arena.get(raise.payload)
    }

    pub(crate) fn release(&mut self, raise: Raise) {
        self[raise.home].bus.arena.release(raise.payload);
    }

    pub(crate) fn publish(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        realm: RealmId,
        raise: Raise,
        to: Option<PlayerId>,
    ) {
        let bus = &self[realm].bus;
        let (is_open, is_flowing) = (bus.is_open(), bus.is_flowing);
        if !is_flowing || !is_open && !crosses(cx.catalog, realm, raise) {
            self.hold(cx, realm, (raise, to));
        }
        if is_flowing {
            self.fan_out(cx, filter, realm, (raise, to), Start::Hearing);
        }
    }

    /// Sends a raise on to the clients' realms, or else to the subscribers that have come as far as `start`.
    fn fan_out(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        realm: RealmId,
        (raise, to): Held,
        start: Start,
    ) {
        if crosses(cx.catalog, realm, raise) {
            for position in 0..self.seats.roster().len() {
                let seat = self.seats.roster()[position];
                cx.work += cost::SCAN;
                if to.is_none_or(|to| to == self.seats[seat].member.id) {
                    self.publish(cx, filter, seat.into(), raise, None);
                }
            }
            return;
        }
        let (keeps_newest, mut first) =
            (cx.catalog.signals[raise.signal as usize].facts.keeps_newest, 0);
        while let Some(index) = self[realm].bus.next_subscriber(raise.signal, first) {
            let half = realm.half(index);
            first = usize::from(index) + 1;
            cx.work += cost::DELIVERY;
            if self[half].start == start && filter.hears(cx, half, raise, self.payload_of(raise)) {
                self.deliver(cx, half, raise, keeps_newest);
            }
        }
    }

    /// A realm that is starting holds only the newest raise of a NEWEST signal, as an inbox does.
    /// Otherwise a stream of them would fill its queue, and their raiser's share of the arena.
    fn hold(&mut self, cx: &mut Context<'_>, realm: RealmId, (raise, to): Held) {
        let keeps_newest = cx.catalog.signals[raise.signal as usize].facts.keeps_newest;
        let Some(held) = &mut self[realm].bus.held else { return };
        let is_older = |(other, for_whom): &Held| other.signal == raise.signal && *for_whom == to;
        let replaced = keeps_newest.then(|| take_older(cx, held, is_older)).flatten();
        if held.push_back((raise, to)).is_ok() {
            self[raise.home].bus.arena.hold(raise.payload);
        } else {
            self.note_held_shed(cx, realm, Queue::HeldSignals);
        }
        replaced.into_iter().for_each(|(older, _)| self.release(older));
    }

    fn deliver(&mut self, cx: &mut Context<'_>, half: HalfId, raise: Raise, keeps_newest: bool) {
        let Some(inbox) = &mut self[half].inbox.signals else { return };
        let is_older = |other: &Raise| other.signal == raise.signal;
        let replaced = keeps_newest.then(|| take_older(cx, inbox, is_older)).flatten();
        if inbox.push_back(raise).is_err() {
            return self.note_shed(cx, half, Queue::Signals);
        }
        self[raise.home].bus.arena.hold(raise.payload);
        replaced.into_iter().for_each(|older| self.release(older));
        self.wake(half);
    }
}

/// Whether a raise in this realm is for the clients' realms instead.
fn crosses(catalog: &Catalog, realm: RealmId, raise: Raise) -> bool {
    realm == RealmId::SERVER
        && catalog.signals[raise.signal as usize].facts.audience == Audience::Clients
}

/// Each NEWEST raise has taken the place of the last, so there is at most one.
fn take_older<T: Copy, const N: usize>(
    cx: &mut Context<'_>,
    queue: &mut heapless::Deque<T, N>,
    is_older: impl Fn(&T) -> bool,
) -> Option<T> {
    cx.work += cost::SCAN * queue.len() as u64;
    let older = queue.iter().copied().find(&is_older)?;
    queue.retain(|it| !is_older(it));
    Some(older)
}

pub(crate) fn check_payload(
    limits: &Limits,
    signal: &Declared<SignalFacts>,
    bytes: &[u8],
) -> Result<(), Refusal> {
    let bytes_max = if signal.facts.keeps_newest {
        limits.newest_payload_bytes_max
    } else {
        limits.payload_bytes_max
    };
    check_size(&signal.name, bytes, bytes_max + signal.envelope_bytes)
}

pub(crate) fn check_size(name: &str, payload: &[u8], bytes_max: u32) -> Result<(), Refusal> {
    let bytes = payload.len();
    if bytes > bytes_max as usize {
        refuse!(TooLarge, "the payload of `{name}` is {bytes} bytes, and the limit is {bytes_max}");
    }
    Ok(())
}

pub(crate) fn arena_is_full(catalog: &Catalog) -> Refusal {
    let (ShareSize { own, max }, fill) =
        (catalog.arena_share, "its undelivered payloads fill its arena share of");
    match own == max {
        true => refusal!(Overloaded, "{fill} {max} bytes"),
        false => refusal!(Overloaded, "{fill} {own} bytes, and what others leave, up to {max}"),
    }
}
