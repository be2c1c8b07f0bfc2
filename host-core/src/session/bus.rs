//! Signals: raising, holding, subscribing and delivering.

use alloc::{boxed::Box, vec::Vec};

use heapless::Deque;
use pipit_interp::room::{NoRoom, boxed, filled};

use super::arena::{Arena, Payload, Stored};
use super::half::{HalfId, RealmId, Stamp};
use super::host::Host;
use crate::catalog::{Catalog, Declared, ModId, Signal};
use crate::content::Audience;
use crate::refusal::{Refusal, refusal, refuse};
use crate::{EventKind, Level, Limits, PlayerId, Queue, Side, cost};

/// One raise, as an inbox holds it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Raise {
    pub(super) stamp: Stamp,
    pub(crate) signal: u32,
    pub(crate) source: ModId,
    /// The realm whose arena has the payload.
    pub(super) home: RealmId,
    pub(super) payload: Payload,
}

/// How often a half has raised in one tick: on its own bus, and towards the clients.
#[derive(Default)]
pub(super) struct Raises {
    tick: u64,
    own: u32,
    crossing: u32,
}

impl Raises {
    fn count(&mut self, now: u64, crosses: bool) -> &mut u32 {
        if self.tick != now {
            *self = Self { tick: now, ..Self::default() };
        }
        if crosses { &mut self.crossing } else { &mut self.own }
    }
}

/// A raise, and the one player that it is for.
type Held = (Raise, Option<PlayerId>);

pub(crate) struct Bus {
    pub(super) arena: Arena,
    /// For each signal, a bit for each half.
    subscribers: Vec<u64>,
    words_per_signal: usize,
    /// Until every half of the realm has started.
    held: Option<Box<Deque<Held, { Limits::HELD_RAISES_MAX }>>>,
}

impl Bus {
    pub(super) fn new(catalog: &Catalog, halves: usize, shares: u32) -> Result<Self, NoRoom> {
        let words_per_signal = halves.div_ceil(64);
        Ok(Self {
            arena: Arena::new(shares, catalog.limits.arena_share_bytes)?,
            subscribers: filled(0, catalog.signals.len() * words_per_signal)?,
            words_per_signal,
            held: Some(boxed()?),
        })
    }

    #[cfg(feature = "net")]
    pub(super) fn unheard(arena: Arena) -> Self {
        Self { arena, subscribers: Vec::new(), words_per_signal: 0, held: None }
    }

    pub(super) fn is_open(&self) -> bool {
        self.held.is_none()
    }

    pub(super) fn held(&self) -> impl Iterator<Item = &Raise> {
        self.held.iter().flat_map(|held| held.iter()).map(|(raise, _)| raise)
    }

    pub(super) fn unsubscribe_all(&mut self, half: u16) {
        let words =
            self.subscribers.iter_mut().skip(usize::from(half / 64)).step_by(self.words_per_signal);
        words.for_each(|word| *word &= !(1 << (half % 64)));
    }
}

impl<'a> Host<'a> {
    /// A signal that halves on `side` can hear or raise.
    pub(crate) fn signal(&self, side: Side, id: u32) -> Result<&'a Declared<Signal>, Refusal> {
        let signal = self
            .catalog
            .signals
            .get(id as usize)
            .ok_or_else(|| refusal!(Unresolved, "no signal has the id {id}"))?;
        match (signal.facts.audience, side) {
            (Audience::ServerMods, Side::Client) | (Audience::ClientMods, Side::Server) => {
                refuse!(
                    Unresolved,
                    "`{}` is a signal of the other realm's bus, not of the {side} realm's",
                    signal.name
                )
            }
            _ => Ok(signal),
        }
    }

    pub(crate) fn subscribe(&mut self, half: HalfId, signal: u32) -> Result<(), Refusal> {
        self.signal(half.realm.side(), signal)?;
        let bus = &mut self.state[half.realm].bus;
        bus.subscribers[signal as usize * bus.words_per_signal + usize::from(half.index / 64)] |=
            1 << (half.index % 64);
        Ok(())
    }

    pub(super) fn check_payload(
        &self,
        signal: &Declared<Signal>,
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        let limits = &self.catalog.limits;
        let bytes_max = if signal.facts.keeps_newest {
            limits.newest_payload_bytes_max
        } else {
            limits.payload_bytes_max
        };
        check_size(&signal.name, bytes, bytes_max + signal.envelope_bytes)
    }

    pub(crate) fn raise(
        &mut self,
        half: HalfId,
        id: u32,
        bytes: &[u8],
        to: Option<PlayerId>,
    ) -> Result<(), Refusal> {
        let (limits, now) = (&self.catalog.limits, self.now());
        let signal @ Declared { name, facts, .. } = self.signal(half.realm.side(), id)?;
        let crosses = facts.audience == Audience::Clients;
        if crosses && half.realm != RealmId::SERVER {
            refuse!(Refused, "`{name}` is for CLIENTS, and a client half raises only CLIENT_MODS");
        } else if to.is_some() && !crosses {
            refuse!(Refused, "`{name}` is not for CLIENTS, so it cannot go to one player");
        }
        self.check_payload(signal, bytes)?;

        let realm = &mut self.state[half.realm];
        let raiser = &mut realm.halves[usize::from(half.index)];
        let (share, raises) = (raiser.share, *raiser.raises.count(now, crosses));
        if raises == Limits::RAISES_PER_TICK_MAX {
            refuse!(Overloaded, "the limit is {raises} raises in one tick on one bus");
        } else if realm.bus.held.as_ref().is_some_and(|held| held.is_full()) {
            refuse!(
                Overloaded,
                "the limit is {} raises held while halves load",
                Limits::HELD_RAISES_MAX
            );
        }
        let source = self.catalog[half].owner;
        let payload = self.store(half.realm, source, share, bytes);
        let payload = payload.ok_or_else(|| arena_is_full(limits))?;
        *self.state[half].raises.count(now, crosses) += 1;

        self.work += cost::EVENT + bytes.len() as u64 * cost::PAYLOAD_BYTE;
        self.emit(Level::Debug, half, EventKind::Raised { signal: name, payload: bytes, to });
        let raise = Raise { stamp: self.stamp(), signal: id, source, home: half.realm, payload };
        match to.filter(|&player| self.state.participant(player).is_none()) {
            None => self.publish(half.realm, raise, to),
            Some(stranger) => {
                let message = format_args!("`{name}` was raised for {stranger}, who is not here");
                self.warn(half, EventKind::Notice { message });
            }
        }
        #[cfg(feature = "net")]
        if crosses {
            self.forward_signal(raise, bytes, to);
        }
        self.release(raise);
        Ok(())
    }

    /// A listener that is stuck must not silence its raiser. So a full share first takes back what
    /// has waited in an inbox for more than a tick.
    pub(super) fn store(
        &mut self,
        home: RealmId,
        source: ModId,
        share: Option<u32>,
        bytes: &[u8],
    ) -> Option<Payload> {
        self.state[home].bus.arena.store(share, bytes).or_else(|| {
            let now = self.now();
            let is_stale = |raise: &Raise| {
                (raise.home, raise.source) == (home, source) && raise.stamp.tick + 1 < now
            };
            self.for_each_half(|host, half| host.shed_signals(half, is_stale));
            self.state[home].bus.arena.store(share, bytes)
        })
    }

    fn shed_signals(&mut self, half: HalfId, which: impl Fn(&Raise) -> bool) {
        self.work += cost::SCAN;
        let Some(mut inbox) = self.state[half].inbox.signals.take() else { return };
        self.work += cost::SCAN * inbox.len() as u64;
        for &raise in inbox.iter().filter(|raise| which(raise)) {
            self.release(raise);
            self.note_shed(half, Queue::Signals);
        }
        inbox.retain(|raise| !which(raise));
        self.state[half].inbox.signals = Some(inbox);
    }

    /// Every half of a realm has started, so what was held for them goes out.
    pub(super) fn open_bus(&mut self, realm: RealmId) {
        for &(raise, to) in self.state[realm].bus.held.take().iter().flat_map(|held| held.iter()) {
            self.publish(realm, raise, to);
            self.release(raise);
        }
    }

    /// Lets go of what a realm that is unloaded was holding.
    pub(super) fn close_bus(&mut self, realm: RealmId) {
        for &(raise, _) in self.state[realm].bus.held.take().iter().flat_map(|held| held.iter()) {
            self.release(raise);
        }
    }

    pub(crate) fn payload_of(&self, raise: Raise) -> Stored<'_> {
        self.state[raise.home].bus.arena.get(raise.payload)
    }

    pub(super) fn release(&mut self, raise: Raise) {
        self.state[raise.home].bus.arena.release(raise.payload);
    }

    pub(super) fn publish(&mut self, realm: RealmId, raise: Raise, to: Option<PlayerId>) {
        self.forget_outdated(realm, raise.signal, to);
        if let Some(held) = &mut self.state[realm].bus.held {
            match held.push_back((raise, to)) {
                Ok(()) => self.state[raise.home].bus.arena.hold(raise.payload),
                Err(_) => self.shed_held(realm),
            }
        } else if realm == RealmId::SERVER
            && self.catalog.signals[raise.signal as usize].facts.audience == Audience::Clients
        {
            for position in 0..self.state.roster.len() {
                let seat = self.state.roster[position];
                self.work += cost::SCAN;
                if to.is_none_or(|to| to == self.state[seat].member.id) {
                    self.publish(seat.into(), raise, None);
                }
            }
        } else {
            let words = self.state[realm].bus.words_per_signal;
            for word in 0..words {
                let mut bits =
                    self.state[realm].bus.subscribers[raise.signal as usize * words + word];
                while bits != 0 {
                    self.deliver(
                        HalfId { realm, index: (word * 64) as u16 + bits.trailing_zeros() as u16 },
                        raise,
                    );
                    bits &= bits - 1;
                }
            }
        }
    }

    /// A realm that is starting holds only the newest raise of such a signal, as an inbox does.
    /// Otherwise a stream of them would fill its queue, and their raiser's share of the arena.
    fn forget_outdated(&mut self, realm: RealmId, signal: u32, to: Option<PlayerId>) {
        let keeps_newest = self.catalog.signals[signal as usize].facts.keeps_newest;
        let Some(held) = self.state[realm].bus.held.as_mut().filter(|_| keeps_newest) else {
            return;
        };
        self.work += cost::SCAN * held.len() as u64;
        let is_older = |(raise, for_whom): &Held| raise.signal == signal && *for_whom == to;
        if let Some((older, _)) = held.iter().copied().find(is_older) {
            held.retain(|it| !is_older(it));
            self.release(older);
        }
    }

    /// The loss is put down to the half that the realm is waiting for.
    fn shed_held(&mut self, realm: RealmId) {
        if !self.state[realm].halves.is_empty() {
            self.note_shed(
                HalfId { realm, index: self.state[realm].started.saturating_sub(1) },
                Queue::HeldSignals,
            );
        }
    }

    fn deliver(&mut self, half: HalfId, raise: Raise) {
        self.work += cost::DELIVERY;
        if !self.catalog[half].revision.hears(self, half, raise) {
            return;
        }
        let Some(inbox) = &mut self.state[half].inbox.signals else { return };
        let is_older = |queued: &Raise| queued.signal == raise.signal;
        let keeps_newest = self.catalog.signals[raise.signal as usize].facts.keeps_newest;
        let replaced = keeps_newest.then(|| inbox.iter().copied().find(is_older)).flatten();
        if keeps_newest {
            self.work += cost::SCAN * inbox.len() as u64;
            inbox.retain(|queued| !is_older(queued));
        }
        if inbox.push_back(raise).is_err() {
            return self.note_shed(half, Queue::Signals);
        }
        self.state[raise.home].bus.arena.hold(raise.payload);
        if let Some(replaced) = replaced {
            self.release(replaced);
        }
        self.wake(half);
    }
}

pub(crate) fn check_size(name: &str, payload: &[u8], bytes_max: u32) -> Result<(), Refusal> {
    let bytes = payload.len();
    if bytes > bytes_max as usize {
        refuse!(TooLarge, "the payload of `{name}` is {bytes} bytes, and the limit is {bytes_max}");
    }
    Ok(())
}

pub(super) fn arena_is_full(limits: &Limits) -> Refusal {
    refusal!(
        Overloaded,
        "its undelivered payloads fill its arena share of {} bytes",
        limits.arena_share_bytes
    )
}
