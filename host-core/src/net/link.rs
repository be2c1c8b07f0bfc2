//! One connection: its two streams, the datagrams that carry them, and its timeouts.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled};

use super::parting::Parting;
use super::stream::{Inbound, LENGTH_BYTES_MAX, Outbound};
use super::wire::{self, COUNT_MAX, Head, Message, Note, VERSION, require};
use crate::base::Limits;
use crate::platform::{Datagram, Incoming, PeerId, Transport};

/// Nothing answers a goodbye, so it is said this often.
const GOODBYES: usize = 3;

/// A datagram's head, and the bytes after it.
pub(crate) struct Heard<'a> {
    pub(crate) head: Head<'a>,
    notes: &'a [u8],
}

/// The next datagram and its sender. An error is the end of that sender's connection.
pub(crate) fn take_incoming<'a>(
    transport: &mut dyn Transport,
    buffer: &'a mut Datagram,
) -> Option<(PeerId, Result<Heard<'a>, Parting>)> {
    let (from, incoming) = transport.receive(buffer)?;
    let Incoming::Datagram { bytes } = incoming else { return Some((from, Err(Parting::Closed))) };
    let heard = match buffer.get(..bytes) {
        Some([VERSION, notes @ ..]) => {
            let mut notes = notes;
            wire::take(&mut notes).map(|head| Heard { head, notes })
        }
        Some(&[version, ..]) => Err(Parting::Version(version)),
        _ => Err(Parting::Malformed),
    };
    Some((from, heard))
}

/// Sends a datagram that has no notes.
pub(super) fn say(transport: &mut dyn Transport, to: PeerId, head: &Head<'_>) {
    Packer::new(transport, to, head).flush();
}

/// Tells the other machine why, and closes the connection.
pub(crate) fn say_goodbye(transport: &mut dyn Transport, to: PeerId, reason: Parting) {
    (0..GOODBYES).for_each(|_| say(transport, to, &Head::Bye(reason)));
    transport.close(to);
}

/// Fills datagrams that all have one head.
struct Packer<'a> {
    transport: &'a mut dyn Transport,
    to: PeerId,
    buffer: Datagram,
    head_bytes: usize,
    bytes: usize,
}

impl<'a> Packer<'a> {
    fn new(transport: &'a mut dyn Transport, to: PeerId, head: &Head<'_>) -> Self {
        let mut buffer: Datagram = [0; _];
        let bytes = wire::put(&(VERSION, head), &mut buffer).expect("any head fits a datagram");
        Self { transport, to, buffer, head_bytes: bytes, bytes }
    }

    fn add(&mut self, note: &Note<'_>) {
        let written = wire::put(note, &mut self.buffer[self.bytes..]).or_else(|| {
            self.flush();
            wire::put(note, &mut self.buffer[self.bytes..])
        });
        self.bytes += written.expect("any note fits after any head");
    }

    fn flush(&mut self) {
        self.transport.send(self.to, &self.buffer[..self.bytes]);
        self.bytes = self.head_bytes;
    }
}

/// A buffer to write one message in, however many streams it then goes into.
pub(crate) struct Frame(Vec<u8>);

impl Frame {
    pub(crate) fn new(limits: &Limits) -> Result<Self, NoRoom> {
        filled(0, LENGTH_BYTES_MAX + limits.message_bytes_max()).map(Self)
    }

    /// The message, after its length.
    pub(crate) fn of(&mut self, message: &Message<'_>) -> &[u8] {
        let (before, body) = self.0.split_at_mut(LENGTH_BYTES_MAX);
        let body_bytes = wire::put(message, body).expect("a payload is checked before it is sent");
        let length_bytes = wire::put(&(body_bytes as u32), before).expect("any length fits");
        before.rotate_left(length_bytes);
        &self.0[LENGTH_BYTES_MAX - length_bytes..LENGTH_BYTES_MAX + body_bytes]
    }
}

/// Its times are in ticks that this machine has taken, which never jump as a joiner's tick can.
pub(crate) struct Link {
    pub(crate) peer: PeerId,
    pub(crate) outbound: Outbound,
    /// Taken out while its messages are handled.
    pub(crate) inbound: Inbound,
    /// Whether the other machine has begun to play.
    pub(crate) is_up: bool,
    pub(super) heard_at: u64,
    sent_at: u64,
}

impl Link {
    pub(crate) fn new(limits: &Limits) -> Result<Self, NoRoom> {
        let (outbound, inbound) = (Outbound::new(limits)?, Inbound::new(limits)?);
        Ok(Self { peer: PeerId::HOST, outbound, inbound, is_up: false, heard_at: 0, sent_at: 0 })
    }

    /// Starts afresh, with another machine.
    pub(super) fn reset(&mut self, peer: PeerId, now: u64) {
        self.outbound.reset(now);
        self.inbound.reset();
        (self.peer, self.is_up, self.heard_at, self.sent_at) = (peer, false, now, now);
    }

    /// Takes a datagram of play. `take` gets each note that is no segment, with the sender's tick.
    pub(crate) fn receive(
        &mut self,
        Heard { head, mut notes }: Heard<'_>,
        now: u64,
        mut take: impl FnMut(u64, Note<'_>) -> Result<(), Parting>,
    ) -> Result<u64, Parting> {
        let Head::Play { tick, ack } = head else { return Err(Parting::Forbidden) };
        require(tick < COUNT_MAX)?;
        (self.is_up, self.heard_at) = (true, now);
        self.outbound.acknowledge(ack, now)?;
        while !notes.is_empty() {
            match wire::take(&mut notes)? {
                Note::Segment { number, offset, bytes } => {
                    self.inbound.accept(number, offset, bytes.0)?;
                }
                note => take(tick, note)?,
            }
        }
        Ok(tick)
    }

    /// Sends `notes`, and whatever else is due. With nothing due it sends nothing.
    pub(crate) fn send(
        &mut self,
        transport: &mut dyn Transport,
        (now, tick): (u64, u64),
        limits: &Limits,
        notes: impl IntoIterator<Item = Note<'static>>,
    ) {
        let head = Head::Play { tick, ack: self.inbound.ack() };
        let mut packer = Packer::new(transport, self.peer, &head);
        notes.into_iter().for_each(|note| packer.add(&note));
        self.outbound.send(now, limits, |segment| packer.add(segment));
        if core::mem::take(&mut self.inbound.is_ack_owed)
            || packer.bytes > packer.head_bytes
            || !self.is_up
            || now - self.sent_at >= limits.ticks_between(Limits::KEEPALIVES_PER_SECOND)
        {
            packer.flush();
            self.sent_at = now;
        }
    }

    /// Whether the other machine still keeps up. It may be silent for `silence_seconds`.
    pub(crate) fn check(
        &self,
        now: u64,
        limits: &Limits,
        silence_seconds: u32,
    ) -> Result<(), Parting> {
        let silence = now - self.heard_at;
        if silence > limits.ticks_in(silence_seconds) {
            Err(Parting::Silent)
        // One that has stopped sending too is reported as silent, when its time is up.
        } else if silence < limits.ticks_in(1)
            && self.outbound.ticks_stalled(now) > limits.ticks_in(Limits::PEER_WAIT_SECONDS)
        {
            Err(Parting::Stalled)
        } else {
            Ok(())
        }
    }
}
