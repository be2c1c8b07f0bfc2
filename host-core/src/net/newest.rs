//! The raises of NEWEST signals that wait for one peer, where a newer one replaces an older.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, reserved};

use super::wire::SIGNAL_HEAD_BYTES_MAX;
use crate::base::ModId;

struct Waiting {
    signal: u32,
    source: ModId,
    frame: Vec<u8>,
}

pub(super) struct Newest {
    /// Those that wait come first, in raise order.
    slots: Vec<Waiting>,
    waiting: usize,
}

impl Newest {
    pub(super) fn new(signals: usize, payload_bytes_max: u32) -> Result<Self, NoRoom> {
        let mut slots = reserved(signals)?;
        for _ in 0..signals {
            let frame = reserved(SIGNAL_HEAD_BYTES_MAX + payload_bytes_max as usize)?;
            slots.push(Waiting { signal: 0, source: ModId(0), frame });
        }
        Ok(Self { slots, waiting: 0 })
    }

    pub(super) fn clear(&mut self) {
        self.waiting = 0;
    }

    pub(super) fn put(&mut self, signal: u32, source: ModId, frame: &[u8]) {
        match self.slots[..self.waiting].iter().position(|slot| slot.signal == signal) {
            Some(older) => self.slots[older..self.waiting].rotate_left(1),
            None => self.waiting += 1,
        }
        let slot = &mut self.slots[self.waiting - 1];
        (slot.signal, slot.source) = (signal, source);
        slot.frame.clear();
        slot.frame.extend_from_slice(frame);
    }

    /// Offers each in turn, and keeps those that `take` answers with `false`.
    pub(super) fn offer(&mut self, mut take: impl FnMut(ModId, &[u8]) -> bool) {
        for index in 0..core::mem::take(&mut self.waiting) {
            if !take(self.slots[index].source, &self.slots[index].frame) {
                self.slots.swap(self.waiting, index);
                self.waiting += 1;
            }
        }
    }
}
