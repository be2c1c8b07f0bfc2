//! What this machine is to the others, and where the rules hand something over to them.

use alloc::{boxed::Box, vec::Vec};

use super::clock::Lead;
use super::link::{Frame, Link};
use super::parting::Parting;
use super::peers::{PeerSet, Peers};
use super::walk::Walker;
use super::wire::{Bytes, Message, Motion, SIGNAL_HEAD_BYTES_MAX};
use crate::base::{
    Answer, Bus, Limits, ModId, PlayerId, Rate, Refusal, Seat, Stamp, cost, refusal, refuse,
};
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
    /// By mod.
    pub(crate) raisers: Vec<Raiser>,
    /// The step in which a signal was last delivered, and the tick that its first was raised on.
    pub(crate) first_signal: (u64, u64),
    pub(crate) lead: Lead,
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

/// What a joiner keeps of a mod whose signals come from the host.
#[derive(Default)]
pub(crate) struct Raiser {
    /// The share of the server realm's arena that they wait in, if it has a server half.
    pub(crate) share: Option<u32>,
    /// The step in which one was last delivered, and the tick that it was raised on.
    pub(crate) latest: (u64, u64),
    /// How many of the host's ticks that step has delivered.
    pub(crate) ticks: u32,
}

/// How one machine keeps in step with the others.
#[derive(Default)]
pub(crate) struct Pace {
    /// Steps taken on this machine. On a host that is its tick.
    pub(crate) clock: u64,
    next_send: u64,
    pub(crate) cue_said: u64,
    pub(crate) cue_heard: Option<u64>,
    /// What the journal was last told.
    pub(crate) cue_recorded: u64,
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
    /// Sends a message of Pipit's own, and gives whether it fitted.
    pub(crate) fn tell(&mut self, message: &Message<'_>) -> bool {
        self.link.lanes.push(None, self.frame.of(message))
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

    pub(crate) fn pace(&mut self) -> Option<&mut Pace> {
        match self {
            Self::Hosting(hosting) if IS_BUILT => Some(&mut hosting.pace),
            Self::Joined(joined) if IS_BUILT => Some(&mut joined.pace),
            _ => None,
        }
    }

    /// Whether another machine runs the server halves and moves the world.
    #[inline]
    pub(crate) fn is_joiner(&self) -> bool {
        IS_BUILT && matches!(self, Self::Joined(_))
    }

    /// Whether a raise for the clients can go. Gives the peers that are to miss it.
    ///
    /// A mod whose share of a connection is full is refused. But a connection that is failing must not
    /// silence it for others who could hear, on other machines or with `is_heard_here` on this one.
    pub(crate) fn admit_signal(
        &mut self,
        limits: &Limits,
        source: ModId,
        bytes: usize,
        to: Option<PlayerId>,
        is_heard_here: bool,
    ) -> Result<PeerSet, Refusal> {
        let Some(Hosting { peers, .. }) = self.hosting() else { return Ok(PeerSet(0)) };
        let hearers = hearers(peers, to);
        let full = peers.full_of(hearers, source, SIGNAL_HEAD_BYTES_MAX + bytes);
        let has_others = is_heard_here || full != hearers;
        match full.slots().all(|slot| has_others && peers[slot].link.is_failing()) {
            true => Ok(full),
            false => Err(link_is_full(limits)),
        }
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
        let hearers = hearers(peers, to);
        let message =
            Message::Signal { tick, serial, signal, source: source.0, payload: Bytes(bytes) };
        if facts.keeps_newest {
            peers.tell_newest(source, hearers, signal, &message);
        } else {
            let full = peers.full_of(hearers, source, SIGNAL_HEAD_BYTES_MAX + bytes.len());
            peers.tell_for(Some(source), PeerSet(hearers.0 & !full.0), &message);
        }
        u64::from(hearers.0.count_ones())
            * (cost::DELIVERY + bytes.len() as u64 / COPIED_BYTES_PER_FUEL)
    }

    /// A peer for whom the mod's share is full does not hear it. Gives the fuel that it costs.
    pub(crate) fn forward_sound(
        &mut self,
        source: ModId,
        sound: u32,
        bus: Bus,
        volume: f32,
    ) -> u64 {
        let Some(Hosting { peers, .. }) = self.hosting() else { return 0 };
        let message = Message::Sound { source: source.0, sound, bus: bus as u8, volume };
        peers.tell_for(Some(source), peers.audience, &message);
        u64::from(peers.audience.0.count_ones()) * cost::DELIVERY
    }

    /// It takes the asker's share, so that asking costs the answerer none of its own.
    pub(crate) fn forward_answer(
        &mut self,
        to: PlayerId,
        asker: ModId,
        ask: u64,
        answer: Answer<&[u8]>,
    ) {
        let Some(Hosting { peers, .. }) = self.hosting() else { return };
        let answer = answer.map(|it| Some(Bytes(it)));
        let missed = peers.tell_for(Some(asker), peers.of(to), &Message::Answer { ask, answer });
        // If even this does not fit, the ask times out.
        peers.tell_for(Some(asker), missed, &Message::Answer { ask, answer: Answer::LinkFull });
    }

    pub(crate) fn forward_request(
        &mut self,
        catalog: &Catalog,
        asker: ModId,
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
        let message = Message::Request { ask, asker: asker.0, request, payload: Bytes(bytes) };
        let fits = joined.link.lanes.push(Some(asker), joined.frame.of(&message));
        if fits { Ok(()) } else { Err(link_is_full(&catalog.limits)) }
    }
}

fn hearers(peers: &Peers, to: Option<PlayerId>) -> PeerSet {
    PeerSet(peers.audience.0 & to.map_or(u64::MAX, |player| peers.of(player).0))
}

pub(crate) fn link_is_full(limits: &Limits) -> Refusal {
    refusal!(
        Overloaded,
        "it sends more than a player's connection carries: what waits fills its share of the limit \
        `peer_backlog_bytes`, {}",
        limits.peer_backlog_bytes
    )
}
