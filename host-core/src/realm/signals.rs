//! The way of a signal, from its raiser to the inbox of each subscriber.

use super::arena::{Payload, Stored};
use super::bus::{Filter, Raise};
use super::context::Context;
use super::half::Half;
use super::realms::Realms;
use super::starting::Start;
use crate::base::save::{Known, saved};
use crate::base::{HalfId, Limits, ModId, PlayerId, RealmId, Refusal, cost, refusal, refuse};
use crate::catalog::{Catalog, Declared, ShareSize, SignalFacts};
use crate::content::Audience;
use crate::event::{EventKind, Level, Queue};
use crate::net::{Hosting, Network, PeerSet};

/// How often a half has raised in one tick: on its own bus, and towards the clients.
#[derive(Default)]
pub(super) struct RaiseCount {
    tick: u64,
    own: u32,
    crossing: u32,
}

saved!(struct RaiseCount { tick, own, crossing } if |it, _| it.own.max(it.crossing) <= Limits::RAISES_PER_TICK_MAX);

impl RaiseCount {
    fn at(&mut self, now: u64, crosses: bool) -> &mut u32 {
        if self.tick != now {
            *self = Self { tick: now, ..Self::default() };
        }
        if crosses { &mut self.crossing } else { &mut self.own }
    }
}

impl Realms {
    /// Raises a signal on every machine that it is for, for everyone or for one player.
    pub(crate) fn raise(
        &mut self,
        cx: &mut Context<'_>,
        network: &mut Network,
        filter: &impl Filter,
        half: HalfId,
        (id, bytes): (u32, &[u8]),
        to: Option<PlayerId>,
    ) -> Result<(), Refusal> {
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
        let (source, is_sent) = (catalog[half].owner, crosses && network.hosting().is_some());
        if raises == Limits::RAISES_PER_TICK_MAX {
            refuse!(Overloaded, "the limit is {raises} raises in one tick on one bus");
        } else if !self[half.realm].bus.is_flowing && !self.make_way_in_held(cx, half.realm, source)
        {
            refuse!(
                Overloaded,
                "the limit is {} raises held while halves load",
                Limits::HELD_RAISES_MAX
            );
        }
        let mut missed = PeerSet(0);
        if is_sent && !facts.keeps_newest {
            let is_heard_here = to.is_none() && self.seats.has_local();
            missed =
                network.admit_signal(&catalog.limits, source, bytes.len(), to, is_heard_here)?;
        }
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
        if is_sent {
            cx.work += network.forward_signal(raise.stamp, (id, *facts), source, bytes, to);
            self.note_missed(cx, network, half, name, missed);
        }
        Ok(())
    }

    fn note_missed(
        &mut self,
        cx: &mut Context<'_>,
        network: &mut Network,
        raiser: HalfId,
        signal: &str,
        missed: PeerSet,
    ) {
        let Some(Hosting { peers, .. }) = network.hosting() else { return };
        for player in missed.slots().filter_map(|slot| peers[slot].visit.player) {
            let message =
                format_args!("shed `{signal}` for {player}, whose connection carries too little");
            self.report(cx.catalog, raiser).sheds += 1;
            self.warn(cx, raiser, EventKind::Notice { message });
        }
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
            let is_before = |raise: &Raise, tick: u64| {
                (raise.home, raise.source) == (home, source) && raise.stamp.tick < tick
            };
            let is_stale = |raise: &Raise| is_before(raise, now.saturating_sub(1));
            self.for_each_half(|realms, half| {
                // One that will sleep through the next tick too is stuck already.
                let is_stuck = realms[half].asleep_until > Some(now + 1);
                realms.shed_signals(cx, half, |it| is_stale(it) || is_stuck && is_before(it, now));
            });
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
        let (is_holding, is_flowing) = (bus.held.is_some(), bus.is_flowing);
        if !is_flowing || is_holding && !crosses(cx.catalog, realm, raise) {
            self.hold(cx, realm, raise, to);
        }
        if is_flowing {
            self.fan_out(cx, filter, realm, (raise, to), |it| it.start == Start::Hearing);
        }
    }

    /// Sends a raise on to the clients' realms, or else to the subscribers that are ready for it.
    pub(super) fn fan_out(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        realm: RealmId,
        (raise, to): (Raise, Option<PlayerId>),
        is_ready: impl Fn(&mut Half) -> bool,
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
            if is_ready(&mut self[half]) && filter.hears(cx, half, raise, self.payload_of(raise)) {
                self.deliver(cx, half, raise, keeps_newest);
            }
        }
    }

    fn deliver(&mut self, cx: &mut Context<'_>, half: HalfId, raise: Raise, keeps_newest: bool) {
        let Some(inbox) = &mut self[half].inbox.signals else { return };
        let is_older = |other: &Raise| other.signal == raise.signal;
        let replaced = keeps_newest.then(|| take_older(cx, inbox, is_older)).flatten();
        if inbox.push_back(raise).is_err() && !self.deliver_to_full(cx, half, raise) {
            return;
        }
        self[raise.home].bus.arena.hold(raise.payload);
        replaced.into_iter().for_each(|older| self.release(older));
        self.wake(half);
    }

    /// Sheds a delivery of whichever mod has most waiting. Gives whether the new one is queued.
    #[cold]
    fn deliver_to_full(&mut self, cx: &mut Context<'_>, half: HalfId, raise: Raise) -> bool {
        self.note_shed(cx, half, Queue::Signals);
        let Some(mut inbox) = self[half].inbox.signals.take() else { return false };
        let ousted = self.tally.oust(cx, inbox.as_mut_view(), raise.source, |it| it.source);
        let is_queued = inbox.push_back(raise).is_ok();
        self[half].inbox.signals = Some(inbox);
        ousted.into_iter().for_each(|ousted| self.release(ousted));
        is_queued
    }
}

/// Whether a raise in this realm is for the clients' realms instead.
pub(super) fn crosses(catalog: &Catalog, realm: RealmId, raise: Raise) -> bool {
    realm == RealmId::SERVER
        && catalog.signals[raise.signal as usize].facts.audience == Audience::Clients
}

/// Each NEWEST raise has taken the place of the last, so there is at most one.
pub(super) fn take_older<T: Copy, const N: usize>(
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
    let (ShareSize { own, max, .. }, fill) =
        (catalog.arena_share, "its undelivered payloads fill its arena share of");
    match own == max {
        true => refusal!(Overloaded, "{fill} {max} bytes"),
        false => refusal!(Overloaded, "{fill} {own} bytes, and what others leave, up to {max}"),
    }
}
