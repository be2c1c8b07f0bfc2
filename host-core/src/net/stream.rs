//! An ordered stream of messages over datagrams, in buffers of a fixed size.
//!
//! The sender cuts the stream into numbered segments, and repeats each until it is acknowledged.
//! The receiver writes each where it belongs, and says how far its space goes.

use alloc::{collections::VecDeque, vec::Vec};

use pipit_interp::room::{NoRoom, filled, reserved};

use super::lanes::Lanes;
use super::parting::Parting;
use super::wire::{self, Ack, Bytes, COUNT_MAX, Message, Note, SEGMENT_BYTES_MAX, require};
use crate::base::Limits;

/// Segments that can be under way: one for each bit of [`Ack::beyond`].
const WINDOW: usize = u128::BITS as usize;
/// The most that the length before a message takes.
pub(super) const LENGTH_BYTES_MAX: usize = 5;

/// A segment that has been sent, and is not yet behind the window.
struct Flight {
    bytes: usize,
    sent_at: u64,
    has_arrived: bool,
}

pub(super) struct Outbound {
    /// The flights' bytes, and then the rest of the last message that was begun.
    bytes: VecDeque<u8>,
    bytes_max: usize,
    flights: VecDeque<Flight>,
    /// The number and the offset of the first flight.
    first: (u64, u64),
    /// The offset that the receiver's space ends at.
    limit: u64,
    /// Messages that have been begun, and those of them that the receiver has handled.
    begun: u64,
    taken: u64,
    /// When nothing last waited, or the window last moved.
    progress_at: u64,
}

/// What one send may do.
pub(super) struct Allowance {
    pub(super) bytes: usize,
    /// The ticks after which a segment is sent again.
    pub(super) patience: u64,
    /// Messages that the receiver has yet to handle. More would wait there, in no fair order.
    pub(super) messages: u64,
}

impl Outbound {
    pub(super) fn new(bytes_max: usize) -> Result<Self, NoRoom> {
        let (bytes, flights) = (reserved(bytes_max)?.into(), reserved(WINDOW)?.into());
        let (first, limit, begun, taken, progress_at) = Default::default();
        Ok(Self { bytes, bytes_max, flights, first, limit, begun, taken, progress_at })
    }

    /// Every receiver starts with space for `limit` bytes.
    pub(super) fn reset(&mut self, now: u64, limit: usize) {
        self.bytes.clear();
        self.flights.clear();
        (self.first, self.limit, self.progress_at) = ((0, 0), limit as u64, now);
        (self.begun, self.taken) = (0, 0);
    }

    pub(super) fn ticks_stalled(&self, now: u64) -> u64 {
        now - self.progress_at
    }

    /// Gives the bytes that it learns have arrived.
    pub(super) fn acknowledge(&mut self, ack: Ack, now: u64) -> Result<usize, Parting> {
        require(ack.next <= self.first.0 + self.flights.len() as u64)?;
        self.limit = self.limit.max(ack.limit);
        self.taken = self.taken.max(ack.taken).min(self.begun);
        let mut arrived = 0;
        for (number, flight) in (self.first.0..).zip(&mut self.flights) {
            let bit = number.checked_sub(ack.next);
            if !flight.has_arrived
                && bit.is_none_or(|bit| bit < WINDOW as u64 && ack.beyond >> bit & 1 == 1)
            {
                (flight.has_arrived, arrived) = (true, arrived + flight.bytes);
            }
        }
        while let Some(flight) = self.flights.pop_front_if(|flight| flight.has_arrived) {
            self.bytes.drain(..flight.bytes);
            self.first = (self.first.0 + 1, self.first.1 + flight.bytes as u64);
            self.progress_at = now;
        }
        Ok(arrived)
    }

    /// Gives `send` the segments that are overdue, and then new ones from the lanes. The last may
    /// pass the allowance. Gives whether that kept any back.
    pub(super) fn send(
        &mut self,
        lanes: &mut Lanes,
        now: u64,
        mut allowance: Allowance,
        mut send: impl FnMut(&Note<'_>),
    ) -> bool {
        if self.bytes.is_empty() && lanes.is_empty() {
            self.progress_at = now;
        }
        let mut start = 0;
        for index in 0..WINDOW {
            let flight = self.flights.get(index);
            if flight.is_none_or(|it| !it.has_arrived && now - it.sent_at >= allowance.patience) {
                let is_new = flight.is_none();
                if allowance.bytes == 0 {
                    return !is_new || self.bytes.len() > start || lanes.has_due();
                } else if is_new && !self.cut_segment(lanes, start, allowance.messages) {
                    break;
                }
                let flight = &mut self.flights[index];
                (allowance.bytes, flight.sent_at) =
                    (allowance.bytes.saturating_sub(flight.bytes), now);
                let buffer = &mut [0; SEGMENT_BYTES_MAX][..flight.bytes];
                copy_out(&self.bytes, start, buffer);
                let (number, offset) = (self.first.0 + index as u64, self.first.1 + start as u64);
                send(&Note::Segment { number, offset, bytes: Bytes(buffer) });
            }
            start += self.flights[index].bytes;
        }
        false
    }

    /// Adds a flight of the bytes from `start` on, if there are any and the receiver has space.
    /// A message leaves the lanes only now, so that whose turn it is gets decided late.
    fn cut_segment(&mut self, lanes: &mut Lanes, start: usize, messages_max: u64) -> bool {
        let space = self.limit.saturating_sub(self.first.1 + start as u64);
        let bytes_max = space.min(SEGMENT_BYTES_MAX as u64) as usize;
        while self.bytes.len() - start < bytes_max
            && self.begun - self.taken < messages_max
            && lanes.pop_into(&mut self.bytes, self.bytes_max)
        {
            self.begun += 1;
        }
        let bytes = (self.bytes.len() - start).min(bytes_max);
        self.flights.extend((bytes > 0).then_some(Flight {
            bytes,
            sent_at: 0,
            has_arrived: false,
        }));
        bytes > 0
    }
}

fn copy_out(ring: &VecDeque<u8>, start: usize, into: &mut [u8]) {
    let (front, back) = ring.as_slices();
    let (front, back) = match start.checked_sub(front.len()) {
        None => (&front[start..], back),
        Some(start) => (&back[start..], &[][..]),
    };
    let (first, second) = into.split_at_mut(front.len().min(into.len()));
    first.copy_from_slice(&front[..first.len()]);
    second.copy_from_slice(&back[..second.len()]);
}

/// Offsets in the stream, in rising order.
#[derive(Default)]
struct Marks {
    /// Of the buffer's first byte.
    base: u64,
    /// Of the next message.
    read: u64,
    /// Of the first byte that is missing.
    whole: u64,
    /// Past the last byte that has come.
    held: u64,
}

#[derive(Default)]
pub(crate) struct Inbound {
    /// At least two of the longest message, so that one can come while the other is read.
    bytes: Vec<u8>,
    message_bytes_max: usize,
    taken: u64,
    marks: Marks,
    next: u64,
    beyond: u128,
    /// Where each segment that has come early starts and ends, by its number within the window.
    spans: Vec<(u64, u64)>,
    pub(super) is_ack_owed: bool,
}

impl Inbound {
    pub(super) fn new(bytes: usize, limits: &Limits) -> Result<Self, NoRoom> {
        let (bytes, spans) = (filled(0, bytes)?, filled((0, 0), WINDOW)?);
        Ok(Self { bytes, spans, message_bytes_max: limits.message_bytes_max(), ..Self::default() })
    }

    pub(super) fn reset(&mut self) {
        (self.marks, self.next, self.beyond, self.is_ack_owed) = (Marks::default(), 0, 0, false);
        self.taken = 0;
    }

    pub(super) fn ack(&self) -> Ack {
        let limit = self.marks.base + self.bytes.len() as u64;
        Ack { next: self.next, beyond: self.beyond, limit, taken: self.taken }
    }

    pub(super) fn accept(&mut self, number: u64, offset: u64, bytes: &[u8]) -> Result<(), Parting> {
        self.is_ack_owed = true;
        let Some(bit) = number.checked_sub(self.next) else { return Ok(()) };
        require(bit < WINDOW as u64 && (self.marks.whole..COUNT_MAX).contains(&offset))?;
        let end = offset + bytes.len() as u64;
        require(end <= self.ack().limit)?;
        self.bytes[(offset - self.marks.base) as usize..][..bytes.len()].copy_from_slice(bytes);
        self.marks.held = self.marks.held.max(end);
        self.spans[number as usize % WINDOW] = (offset, end);
        self.beyond |= 1 << bit;
        while self.beyond & 1 == 1 {
            let (offset, end) = self.spans[self.next as usize % WINDOW];
            // A gap would pass off what an earlier peer left in the buffer as this one's.
            require(offset == self.marks.whole)?;
            (self.marks.whole, self.next, self.beyond) = (end, self.next + 1, self.beyond >> 1);
        }
        Ok(())
    }

    /// Offers up to `count` messages in turn. One that `take` answers with `false` stays for next time.
    pub(crate) fn read(
        &mut self,
        count: usize,
        mut take: impl FnMut(Message<'_>) -> Result<bool, Parting>,
    ) -> Result<(), Parting> {
        let Marks { base, read, whole, held } = &mut self.marks;
        for _ in 0..count {
            let unread = &self.bytes[(*read - *base) as usize..(*whole - *base) as usize];
            let mut rest = unread;
            let length = match wire::take::<u32>(&mut rest) {
                Err(_) if unread.len() < LENGTH_BYTES_MAX => break,
                length => length? as usize,
            };
            if length > self.message_bytes_max {
                return Err(Parting::Oversized);
            }
            let Some((mut body, rest)) = rest.split_at_checked(length) else { break };
            let message = wire::take(&mut body)?;
            require(body.is_empty())?;
            if !take(message)? {
                break;
            }
            *read += (unread.len() - rest.len()) as u64;
            self.taken += 1;
        }
        if read > base {
            self.bytes.copy_within((*read - *base) as usize..(*held - *base) as usize, 0);
            (*base, self.is_ack_owed) = (*read, true);
        }
        Ok(())
    }
}
