//! What this machine is to the others, and where the rules hand something over to them.

use alloc::{boxed::Box, vec::Vec};

use super::link::{Frame, Link};
use super::parting::Parting;
use super::peers::Peers;
use super::walk::Walker;
use super::wire::{Bytes, Message, Motion};
use crate::base::{Answer, Bus, Limits, ModId, PlayerId, Rate, Refusal, Seat, Stamp, cost, refuse};
use crate::catalog::{Catalog, SignalFacts};

/// A message is encoded once, and then only copied.
const COPIED_BYTES_PER_FUEL: u64 = 16;

/// Whether this build hosts and joins. Every way to that code asks this, so a build without the
/// feature checks all of it and links none.
pub(crate) const IS_BUILT: bool = cfg!(feature = "net");

pub(crate) enum Network {
    Alone,
    Hosting(Box<Hosting>),
    Joined(Box<Joined>),
}

pub(crate) struct Hosting {
    pub(crate) peers: Peers,
    /// Those of the send that is under way.
    pub(crate) motions: Vec<Motion>,
    /// Holds down the lines about machines that part before they have a seat.
    pub(crate) strangers: Rate,
    pub(crate) pace: Pace,
}

pub(crate) struct Joined {
    pub(crate) link: Link,
    pub(crate) frame: Frame,
    /// By mod: the share of the server realm's arena that its signals wait in.
    pub(crate) shares: Vec<Option<u32>>,
    /// Its own player's, from when they ask to enter.
    pub(crate) seat: Option<Seat>,
    pub(crate) player: Option<PlayerId>,
    pub(crate) walker: Walker,
    pub(crate) cue_told: u64,
    pub(crate) parting: Option<Parting>,
    /// The tick by which the session is over, once the connection is closed.
    pub(crate) ends_at: Option<u64>,
    pub(crate) pace: Pace,
}

/// How one machine keeps in step with the others.
#[derive(Default)]
pub(crate) struct Pace {
    /// Ticks taken on this machine.
    pub(crate) clock: u64,
    next_send: u64,
    pub(crate) cue_said: u64,
    pub(crate) cue_heard: Option<u64>,
}

impl Pace {
    /// Whether it is time to send, which starts the wait for the next time.
    pub(crate) fn take_send(&mut self, limits: &Limits) -> bool {
        let is_due = self.clock >= self.next_send;
        if is_due {
            self.next_send = self.clock + limits.ticks_between(Limits::SENDS_PER_SECOND);
        }
        is_due
    }
}

impl Joined {
    /// Gives whether it fitted.
    pub(crate) fn tell(&mut self, message: &Message<'_>) -> bool {
        self.link.outbound.push(self.frame.of(message))
    }
}

impl Network {
    #[inline]
    pub(crate) fn hosting(&mut self) -> Option<&mut Hosting> {
        match self {
            Self::Hosting(hosting) if IS_BUILT => Some(hosting),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn joined(&mut self) -> Option<&mut Joined> {
        match self {
            Self::Joined(joined) if IS_BUILT => Some(joined),
            _ => None,
        }
    }

    /// Whether another machine runs the server halves and moves the world.
    #[inline]
    pub(crate) fn is_joiner(&self) -> bool {
        IS_BUILT && matches!(self, Self::Joined(_))
    }

    /// Gives the fuel that it costs.
    pub(crate) fn forward_signal(
        &mut self,
        Stamp { tick, serial }: Stamp,
        (signal, facts): (u32, SignalFacts),
        source: ModId,
        bytes: &[u8],
        to: Option<PlayerId>,
    ) -> u64 {
        let Some(Hosting { peers, .. }) = self.hosting() else { return 0 };
        let mut hearers = peers.audience;
        hearers.0 &= to.map_or(u64::MAX, |player| peers.of(player).0);
        let message =
            Message::Signal { tick, serial, signal, source: source.0, payload: Bytes(bytes) };
        if facts.keeps_newest {
            peers.tell_newest(hearers, signal, &message);
        } else {
            peers.tell(hearers, &message);
        }
        u64::from(hearers.0.count_ones())
            * (cost::DELIVERY + bytes.len() as u64 / COPIED_BYTES_PER_FUEL)
    }

    /// Gives the fuel that it costs.
    pub(crate) fn forward_sound(
        &mut self,
        source: ModId,
        sound: u32,
        bus: Bus,
        volume: f32,
    ) -> u64 {
        let Some(Hosting { peers, .. }) = self.hosting() else { return 0 };
        peers.tell(
            peers.audience,
            &Message::Sound { source: source.0, sound, bus: bus as u8, volume },
        );
        u64::from(peers.audience.0.count_ones()) * cost::DELIVERY
    }

    pub(crate) fn forward_answer(&mut self, to: PlayerId, ask: u64, answer: Answer<&[u8]>) {
        if let Some(Hosting { peers, .. }) = self.hosting() {
            peers.tell(
                peers.of(to),
                &Message::Answer { ask, answer: answer.map(|it| Some(Bytes(it))) },
            );
        }
    }

    pub(crate) fn forward_request(
        &mut self,
        catalog: &Catalog,
        ask: u64,
        request: u32,
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        let name = &catalog.requests[request as usize].name;
        let Some(joined) = self.joined().filter(|it| it.parting.is_none()) else {
            refuse!(
                Refused,
                "`{name}` has nobody to answer it: the connection to the host has ended"
            );
        };
        if !joined.tell(&Message::Request { ask, request, payload: Bytes(bytes) }) {
            let bytes_max = catalog.limits.peer_backlog_bytes;
            refuse!(Overloaded, "the limit is {bytes_max} bytes that wait to go to the host");
        }
        Ok(())
    }
}
