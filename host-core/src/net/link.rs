//! One connection: its two streams, the datagrams that carry them, and its timeouts.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled};

use super::lanes::Lanes;
use super::parting::Parting;
use super::path::Path;
use super::stream::{Allowance, Inbound, LENGTH_BYTES_MAX, Outbound};
use super::wire::{self, Ack, COUNT_MAX, Head, Message, Note, VERSION, require};
use crate::base::Limits;
use crate::platform::{Datagram, Incoming, PeerId, Transport};

/// Nothing answers a goodbye, so it is said this often.
const GOODBYES: usize = 3;
/// One in so many datagrams is answered, even if it has nothing to confirm.
const ECHO_INTERVAL: u64 = 4;
/// A segment is sent at least this often before its connection counts as stalled.
const TRIES: u64 = 8;
/// How long a connection may carry nothing before it counts as failing.
const SHORTFALL_SECONDS: u64 = 1;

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
    let mut buffer: Datagram = [0; _];
    let bytes = put_head(head, &mut buffer);
    transport.send(to, &buffer[..bytes]);
}

fn put_head(head: &Head<'_>, buffer: &mut Datagram) -> usize {
    wire::put(&(VERSION, head), buffer).expect("any head fits a datagram")
}

/// Tells the other machine why, and closes the connection.
pub(crate) fn say_goodbye(transport: &mut dyn Transport, to: PeerId, reason: Parting) {
    (0..GOODBYES).for_each(|_| say(transport, to, &Head::Bye(reason)));
    transport.close(to);
}

/// Fills the datagrams of one send.
struct Packer<'a> {
    transport: &'a mut dyn Transport,
    to: PeerId,
    path: &'a mut Path,
    now: u64,
    ack: Ack,
    buffer: Datagram,
    /// 0 until a datagram is begun.
    bytes: usize,
}

impl Packer<'_> {
    fn begin(&mut self) {
        if self.bytes == 0 {
            let (number, echo) = (self.path.next_number(), self.path.echo(self.now));
            let head = Head::Play { number, tick: self.now, echo, ack: self.ack };
            self.bytes = put_head(&head, &mut self.buffer);
        }
    }

    /// Gives the bytes that the note takes.
    fn add(&mut self, note: &Note<'_>) -> usize {
        self.begin();
        let written = wire::put(note, &mut self.buffer[self.bytes..]).or_else(|| {
            self.flush();
            self.begin();
            wire::put(note, &mut self.buffer[self.bytes..])
        });
        let written = written.expect("any note fits after any head");
        self.bytes += written;
        written
    }

    fn flush(&mut self) {
        self.begin();
        self.transport.send(self.to, &self.buffer[..self.bytes]);
        self.path.note_sent(core::mem::take(&mut self.bytes));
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

/// Its times are in steps that this machine has taken, which never jump as a joiner's tick can.
pub(crate) struct Link {
    pub(crate) peer: PeerId,
    pub(super) lanes: Lanes,
    outbound: Outbound,
    /// Taken out while its messages are handled.
    pub(crate) inbound: Inbound,
    path: Path,
    /// What the other machine handles in a tick.
    messages_per_tick: usize,
    /// Bytes by which it has carried less than the least speed, while more was waiting.
    shortfall: u64,
    /// Whether the other machine has begun to play.
    pub(crate) is_up: bool,
    pub(super) heard_at: u64,
    sent_at: u64,
}

impl Link {
    /// A host's connection to a peer, or with `is_to_host` a joiner's.
    pub(crate) fn new(limits: &Limits, mods: usize, is_to_host: bool) -> Result<Self, NoRoom> {
        let [to_host, from_host] = limits.window_bytes();
        let (outward, inward, messages_per_tick) = match is_to_host {
            true => (to_host, from_host, Limits::PEER_MESSAGES_PER_TICK_MAX),
            false => (from_host, to_host, Limits::HOST_MESSAGES_PER_TICK_MAX),
        };
        let mut link = Self {
            peer: PeerId::HOST,
            lanes: Lanes::new(limits, mods, is_to_host)?,
            outbound: Outbound::new(outward)?,
            inbound: Inbound::new(inward, limits)?,
            path: Path::default(),
            messages_per_tick,
            shortfall: 0,
            is_up: false,
            heard_at: 0,
            sent_at: 0,
        };
        link.reset(PeerId::HOST, 0, limits);
        Ok(link)
    }

    /// Starts afresh, with another machine.
    pub(super) fn reset(&mut self, peer: PeerId, now: u64, limits: &Limits) {
        self.lanes.clear();
        self.outbound.reset(now, limits.window_bytes()[0]);
        self.inbound.reset();
        (self.path, self.shortfall) = (Path::new(now), 0);
        (self.peer, self.is_up, self.heard_at, self.sent_at) = (peer, false, now, now);
    }

    /// Takes a datagram of play. `take` gets each note that is no segment, with the sender's tick.
    pub(crate) fn receive(
        &mut self,
        Heard { head, mut notes }: Heard<'_>,
        now: u64,
        limits: &Limits,
        mut take: impl FnMut(u64, Note<'_>) -> Result<(), Parting>,
    ) -> Result<u64, Parting> {
        let Head::Play { number, tick, echo, ack } = head else { return Err(Parting::Forbidden) };
        require(tick.max(number) < COUNT_MAX)?;
        (self.is_up, self.heard_at) = (true, now);
        self.path.hear(number, tick, now);
        self.path.learn(echo, now, limits);
        let arrived = self.outbound.acknowledge(ack, now)?;
        self.shortfall = self.shortfall.saturating_sub(arrived as u64);
        // Motions alone must be echoed too, or their sender could not tell that they are too many.
        self.inbound.is_ack_owed |= !notes.is_empty() && number.is_multiple_of(ECHO_INTERVAL);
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

    /// Sends what is due, as fast as the path allows. With nothing due it sends nothing.
    ///
    /// All of `own` go. `others` go as far as they fit, and leave messages half of the allowance.
    pub(crate) fn send(
        &mut self,
        transport: &mut dyn Transport,
        now: u64,
        limits: &Limits,
        own: [Option<Note<'static>>; 2],
        others: &mut dyn Iterator<Item = Note<'static>>,
    ) {
        let (allowed, patience) = (self.path.allowance(now, limits), self.path.patience(limits));
        let (to, path, ack) = (self.peer, &mut self.path, self.inbound.ack());
        let mut packer = Packer { transport, to, path, now, ack, buffer: [0; _], bytes: 0 };
        let mut spent: usize = own.iter().flatten().map(|note| packer.add(note)).sum();
        let mut add_others = |packer: &mut Packer<'_>, spent: &mut usize, bytes_max: usize| {
            while *spent < bytes_max
                && let Some(note) = others.next()
            {
                *spent += packer.add(&note);
            }
        };
        add_others(&mut packer, &mut spent, allowed / 2);
        let bytes = allowed.saturating_sub(spent).min(Limits::STREAM_BYTES_PER_SEND_MAX);
        let messages = self.messages_per_tick as u64 * patience;
        let allowance = Allowance { bytes, patience, messages };
        let is_held = self.outbound.send(&mut self.lanes, now, allowance, |segment| {
            spent += packer.add(segment);
        });
        add_others(&mut packer, &mut spent, allowed);
        if core::mem::take(&mut self.inbound.is_ack_owed)
            || packer.bytes > 0
            || !self.is_up
            || now - self.sent_at >= limits.ticks_between(Limits::KEEPALIVES_PER_SECOND)
        {
            packer.flush();
            self.sent_at = now;
        }
        if spent >= allowed && (is_held || others.next().is_some()) {
            self.path.note_held();
        }
        self.note_shortfall(limits);
        self.lanes.end_send();
    }

    fn note_shortfall(&mut self, limits: &Limits) {
        let speed = u64::from(Limits::LINK_SPEED_MIN);
        let due = speed * limits.ticks_between(Limits::SENDS_PER_SECOND) / limits.ticks_in(1);
        self.shortfall = match self.lanes.has_due() {
            false => self.shortfall.saturating_sub(due),
            true => (self.shortfall + due).min(2 * SHORTFALL_SECONDS * speed),
        };
    }

    /// Whether it has carried too little for its fullness to be any mod's fault.
    pub(super) fn is_failing(&self) -> bool {
        self.shortfall > SHORTFALL_SECONDS * u64::from(Limits::LINK_SPEED_MIN)
    }

    /// How long it waits for a confirmation, in ticks.
    pub(crate) fn patience(&self, limits: &Limits) -> u64 {
        self.path.patience(limits)
    }

    /// How much the round trip varies, in ticks.
    pub(crate) fn jitter(&self) -> u64 {
        self.path.jitter()
    }

    /// Whether the other machine still keeps up. Before it is up, it may be silent for `first_seconds`.
    pub(crate) fn check(
        &self,
        now: u64,
        limits: &Limits,
        first_seconds: u32,
    ) -> Result<(), Parting> {
        let (silence, wait) = (now - self.heard_at, limits.ticks_in(Limits::PEER_WAIT_SECONDS));
        let tries = match self.path.is_measured() {
            true => TRIES * self.path.patience(limits),
            false => limits.ticks_in(Limits::FIRST_WAIT_SECONDS),
        };
        if silence > if self.is_up { wait } else { limits.ticks_in(first_seconds) } {
            Err(Parting::Silent)
        // One that has stopped sending too is reported as silent, when its time is up.
        } else if silence < limits.ticks_in(1) && self.outbound.ticks_stalled(now) > wait + tries {
            Err(Parting::Stalled)
        } else {
            Ok(())
        }
    }
}
