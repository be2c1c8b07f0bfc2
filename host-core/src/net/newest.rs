//! The raises of NEWEST signals that wait for one peer, where a newer one replaces an older.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, reserved};

/// More than a raise takes besides its payload.
const HEAD_BYTES_MAX: usize = 48;

pub(super) struct Newest {
    /// A signal and its message. Those that wait come first, in raise order.
    slots: Vec<(u32, Vec<u8>)>,
    waiting: usize,
}

impl Newest {
    pub(super) fn new(signals: usize, payload_bytes_max: u32) -> Result<Self, NoRoom> {
        let mut slots = reserved(signals)?;
        for _ in 0..signals {
            slots.push((0, reserved(HEAD_BYTES_MAX + payload_bytes_max as usize)?));
        }
        Ok(Self { slots, waiting: 0 })
    }

    pub(super) fn put(&mut self, signal: u32, frame: &[u8]) {
        match self.slots[..self.waiting].iter().position(|slot| slot.0 == signal) {
            Some(older) => self.slots[older..self.waiting].rotate_left(1),
            None => self.waiting += 1,
        }
        let slot = &mut self.slots[self.waiting - 1];
        slot.0 = signal;
        slot.1.clear();
        slot.1.extend_from_slice(frame);
    }

    pub(super) fn take(&mut self) -> impl Iterator<Item = &[u8]> {
        self.slots[..core::mem::take(&mut self.waiting)].iter().map(|slot| slot.1.as_slice())
    }
}
