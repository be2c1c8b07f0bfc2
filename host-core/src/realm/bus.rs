//! One realm's signal bus: who subscribes to what, and the raises that it holds while halves start.

use alloc::{boxed::Box, vec::Vec};

use heapless::Deque;
use pipit_interp::room::{NoRoom, boxed, filled};

use super::arena::{Arena, Payload, Stored};
use super::context::Context;
use crate::base::save::{Known, saved};
use crate::base::{HalfId, Limits, ModId, PlayerId, RealmId, Stamp};

/// One raise, as an inbox holds it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Raise {
    pub(crate) stamp: Stamp,
    pub(crate) signal: u32,
    pub(crate) source: ModId,
    /// The realm whose arena has the payload.
    pub(crate) home: RealmId,
    pub(crate) payload: Payload,
}

/// Keeps some raises from those who subscribe to their signal.
pub(crate) trait Filter {
    fn hears(&self, cx: &mut Context<'_>, half: HalfId, raise: Raise, payload: Stored<'_>) -> bool;
}

/// A raise that waits for halves to start.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) raise: Raise,
    /// The one player that it is for.
    pub(super) to: Option<PlayerId>,
    /// How many were held before it.
    pub(super) number: u64,
}

pub(crate) struct SignalBus {
    pub(crate) arena: Arena,
    /// For each signal, a bit for each half.
    subscribers: Vec<u64>,
    words_per_signal: usize,
    /// Until every half of the realm has started, and has been given them.
    pub(super) held: Option<Box<Deque<Held, { Limits::HELD_RAISES_MAX }>>>,
    /// Some halves hear raises already. Those that are held are for the rest.
    pub(super) is_flowing: bool,
    /// How many raises it has held.
    pub(super) held_count: u64,
    /// Every half of the realm has had an outcome of its `init`.
    pub(crate) is_open: bool,
}

impl SignalBus {
    pub(super) fn new(arena: Arena, signals: usize, halves: usize) -> Result<Self, NoRoom> {
        let words_per_signal = halves.div_ceil(64);
        let subscribers = filled(0, signals * words_per_signal)?;
        Ok(Self {
            arena,
            subscribers,
            words_per_signal,
            held: Some(boxed()?),
            is_flowing: false,
            held_count: 0,
            is_open: false,
        })
    }

    pub(super) fn unheard(arena: Arena) -> Self {
        Self {
            arena,
            subscribers: Vec::new(),
            words_per_signal: 0,
            held: None,
            is_flowing: true,
            held_count: 0,
            is_open: true,
        }
    }

    pub(crate) fn held(&self) -> impl Iterator<Item = &Raise> {
        self.held.iter().flat_map(|held| held.iter()).map(|it| &it.raise)
    }

    pub(crate) fn subscribe(&mut self, half: u16, signal: u32) {
        let word = signal as usize * self.words_per_signal + usize::from(half / 64);
        self.subscribers[word] |= 1 << (half % 64);
    }

    pub(crate) fn unsubscribe_all(&mut self, half: u16) {
        let words =
            self.subscribers.iter_mut().skip(usize::from(half / 64)).step_by(self.words_per_signal);
        words.for_each(|word| *word &= !(1 << (half % 64)));
    }

    /// The first half from `first` on that subscribes to a signal.
    #[inline]
    pub(super) fn next_subscriber(&self, signal: u32, first: usize) -> Option<u16> {
        let words =
            &self.subscribers[signal as usize * self.words_per_signal..][..self.words_per_signal];
        let (mut word, mut mask) = (first / 64, u64::MAX << (first % 64));
        loop {
            match words.get(word)? & mask {
                0 => (word, mask) = (word + 1, u64::MAX),
                bits => return Some((word * 64) as u16 + bits.trailing_zeros() as u16),
            }
        }
    }
}

saved!(struct Raise { stamp, signal, source, home, payload } if |it, known| (it.signal as usize) < known.signals);
saved!(struct Held { raise, to, number });

#[cfg(test)]
mod tests {
    use super::*;

    fn subscribers(bus: &SignalBus, signal: u32) -> Vec<u16> {
        let next = |&half: &u16| bus.next_subscriber(signal, usize::from(half) + 1);
        core::iter::successors(bus.next_subscriber(signal, 0), next).collect()
    }

    #[test]
    fn subscribers_come_once_each_in_load_order_until_they_are_unloaded() {
        let mut bus =
            SignalBus::new(Arena::new(0, crate::catalog::ShareSize::whole(0)).unwrap(), 3, 192)
                .unwrap();
        [191, 0, 64, 63, 64].into_iter().for_each(|half| bus.subscribe(half, 1));
        bus.subscribe(64, 2);
        assert_eq!([0, 1, 2].map(|it| subscribers(&bus, it)), [&[][..], &[0, 63, 64, 191], &[64]]);
        bus.unsubscribe_all(64);
        assert_eq!([1, 2].map(|it| subscribers(&bus, it)), [&[0, 63, 191][..], &[]]);
    }
}
