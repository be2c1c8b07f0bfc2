//! An ordered stream of messages over datagrams, in buffers of a fixed size.
//!
//! The sender cuts the stream into numbered segments, and repeats each until it is acknowledged.
//! The receiver writes each where it belongs, and says how far its space goes.

use alloc::{collections::VecDeque, vec::Vec};

use pipit_interp::room::{NoRoom, filled, reserved};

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
    first_sent_at: u64,
    sent_at: u64,
    has_arrived: bool,
}

#[derive(Default)]
pub(crate) struct Outbound {
    /// The flights' bytes, and then those that have never been sent.
    bytes: VecDeque<u8>,
    bytes_max: usize,
    flights: VecDeque<Flight>,
    /// The number and the offset of the first flight.
    first: (u64, u64),
    flying_bytes: usize,
    /// The offset that the receiver's space ends at.
    limit: u64,
    /// In sixteenths of a tick.
    round_trip: Option<u64>,
    /// When nothing last waited, or the window last moved.
    progress_at: u64,
}

impl Outbound {
    pub(super) fn new(limits: &Limits) -> Result<Self, NoRoom> {
        let bytes_max = (limits.peer_backlog_bytes as usize).max(2 * limits.message_bytes_max());
        let (bytes, flights) = (reserved(bytes_max)?.into(), reserved(WINDOW)?.into());
        Ok(Self { bytes, bytes_max, flights, ..Self::default() })
    }

    pub(super) fn reset(&mut self, now: u64) {
        self.bytes.clear();
        self.flights.clear();
        (self.first, self.flying_bytes, self.limit) = ((0, 0), 0, 0);
        (self.round_trip, self.progress_at) = (None, now);
    }

    /// Queues a message with its length, and gives whether it fitted.
    pub(crate) fn push(&mut self, frame: &[u8]) -> bool {
        let fits = self.bytes.len() + frame.len() <= self.bytes_max;
        if fits {
            self.bytes.extend(frame);
        }
        fits
    }

    /// Whether to queue what could as well wait, and be newer when it goes.
    pub(super) fn is_clear(&self) -> bool {
        self.bytes.len() - self.flying_bytes < Limits::STREAM_BYTES_PER_SEND_MAX
            && self.bytes.len() < self.bytes_max / 2
    }

    pub(super) fn ticks_stalled(&self, now: u64) -> u64 {
        if self.bytes.is_empty() { 0 } else { now - self.progress_at }
    }

    pub(super) fn acknowledge(&mut self, ack: Ack, now: u64) -> Result<(), Parting> {
        require(ack.next <= self.first.0 + self.flights.len() as u64)?;
        self.limit = self.limit.max(ack.limit);
        let mut sample = None;
        for (number, flight) in (self.first.0..).zip(&mut self.flights) {
            let bit = number.checked_sub(ack.next);
            if !flight.has_arrived
                && bit.is_none_or(|bit| bit < WINDOW as u64 && ack.beyond >> bit & 1 == 1)
            {
                flight.has_arrived = true;
                sample = Some(16 * (now - flight.first_sent_at));
            }
        }
        // A loss only ever makes a sample too long, so a long one counts for little.
        self.round_trip = match (self.round_trip, sample) {
            (Some(held), Some(sample)) if sample > held => Some(sample.min(held + held / 16 + 1)),
            (Some(held), Some(sample)) => Some((held + sample) / 2),
            (held, sample) => held.or(sample),
        };
        while let Some(flight) = self.flights.pop_front_if(|flight| flight.has_arrived) {
            self.bytes.drain(..flight.bytes);
            self.flying_bytes -= flight.bytes;
            self.first = (self.first.0 + 1, self.first.1 + flight.bytes as u64);
            self.progress_at = now;
        }
        Ok(())
    }

    /// Gives `send` the segments that are overdue, and then new ones.
    pub(super) fn send(&mut self, now: u64, limits: &Limits, mut send: impl FnMut(&Note<'_>)) {
        if self.bytes.is_empty() {
            self.progress_at = now;
        }
        let (second, interval) =
            (limits.ticks_in(1), limits.ticks_between(Limits::SENDS_PER_SECOND));
        let patience = self.round_trip.map_or(second / 2, |it| it * 9 / 128 + 2 * interval);
        let (mut start, mut budget) = (0, Limits::STREAM_BYTES_PER_SEND_MAX);
        for index in 0..WINDOW {
            let is_new = index == self.flights.len();
            if is_new {
                let space = self.limit.saturating_sub(self.first.1 + start as u64);
                let bytes = (self.bytes.len() - start).min(SEGMENT_BYTES_MAX).min(budget);
                let bytes = space.min(bytes as u64) as usize;
                if bytes == 0 {
                    return;
                }
                let flight = Flight { bytes, first_sent_at: now, sent_at: now, has_arrived: false };
                self.flights.push_back(flight);
                self.flying_bytes += bytes;
            }
            let flight = &mut self.flights[index];
            if is_new || !flight.has_arrived && now - flight.sent_at >= patience.min(2 * second) {
                let Some(left) = budget.checked_sub(flight.bytes) else { return };
                (budget, flight.sent_at) = (left, now);
                let buffer = &mut [0; SEGMENT_BYTES_MAX][..flight.bytes];
                copy_out(&self.bytes, start, buffer);
                let (number, offset) = (self.first.0 + index as u64, self.first.1 + start as u64);
                send(&Note::Segment { number, offset, bytes: Bytes(buffer) });
            }
            start += flight.bytes;
        }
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
    /// Two of the longest message, so that one can come while the other is read.
    bytes: Vec<u8>,
    marks: Marks,
    next: u64,
    beyond: u128,
    /// Where each segment that has come early starts and ends, by its number within the window.
    spans: Vec<(u64, u64)>,
    pub(super) is_ack_owed: bool,
}

impl Inbound {
    pub(super) fn new(limits: &Limits) -> Result<Self, NoRoom> {
        let bytes = filled(0, 2 * limits.message_bytes_max())?;
        Ok(Self { bytes, spans: filled((0, 0), WINDOW)?, ..Self::default() })
    }

    pub(super) fn reset(&mut self) {
        (self.marks, self.next, self.beyond, self.is_ack_owed) = (Marks::default(), 0, 0, false);
    }

    pub(super) fn ack(&self) -> Ack {
        let limit = self.marks.base + self.bytes.len() as u64;
        Ack { next: self.next, beyond: self.beyond, limit }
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
            if length > self.bytes.len() / 2 {
                return Err(Parting::Oversized);
            }
            let Some((mut body, rest)) = rest.split_at_checked(length) else { break };
            let message = wire::take(&mut body)?;
            require(body.is_empty())?;
            if !take(message)? {
                break;
            }
            *read += (unread.len() - rest.len()) as u64;
        }
        if read > base {
            self.bytes.copy_within((*read - *base) as usize..(*held - *base) as usize, 0);
            (*base, self.is_ack_owed) = (*read, true);
        }
        Ok(())
    }
}
