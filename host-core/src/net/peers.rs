//! A host's connections. Every buffer of every one is taken when the session loads.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use pipit_interp::room::{NoRoom, filled, reserved};

use super::announcement::Announcement;
use super::lanes::Sender;
use super::link::{Frame, Heard, Link, say};
use super::newest::Newest;
use super::parting::Parting;
use super::walk::Walker;
use super::wire::{self, Bytes, Head, Message, Note, SEGMENT_BYTES_MAX};
use super::{say_goodbye, take_incoming};
use crate::base::{Limits, ModId, PlayerId, Rate};
use crate::platform::{PeerId, Transport};

/// A bit for each slot of [`Peers`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct PeerSet(pub(crate) u64);

const _: () = assert!(Limits::PEERS_MAX <= u64::BITS);

impl PeerSet {
    pub(crate) fn only(slot: usize) -> Self {
        Self(1 << slot)
    }

    pub(crate) fn slots(self) -> impl Iterator<Item = usize> {
        let rests = core::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rests.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }
}

pub(crate) struct Peer {
    pub(crate) link: Link,
    newest: Newest,
    pub(crate) visit: Visit,
}

/// What is known of the machine that has a slot now.
#[derive(Default)]
pub(crate) struct Visit {
    pub(crate) player: Option<PlayerId>,
    /// Why it is about to be dropped.
    pub(crate) parting: Option<Parting>,
    pub(crate) walker: Walker,
    /// It should be told how far its body has walked.
    pub(crate) is_walk_owed: bool,
    pub(crate) cue_told: Option<u64>,
    datagrams: Rate,
    /// The furthest piece of the announcement that it has asked for, and when it first did.
    greeted: (u32, u64),
}

impl Peer {
    pub(crate) fn judge(&mut self, outcome: Result<(), Parting>) {
        self.visit.parting = self.visit.parting.or(outcome.err());
    }

    /// Lets the NEWEST raises go that would not only queue up. Those of a sender that is about to
    /// send go in any case, which keeps their order.
    pub(crate) fn release_newest(&mut self, sender: Sender) {
        let lanes = &mut self.link.lanes;
        self.newest.offer(|source, frame| {
            (Some(source) == sender || lanes.bytes_of(Some(source)) == 0)
                && lanes.push(Some(source), frame)
        });
    }
}

pub(crate) struct Peers {
    slots: Vec<Peer>,
    /// The slots that have a connection.
    pub(crate) connected: PeerSet,
    /// Those whose player has arrived. They are told what happens.
    pub(crate) audience: PeerSet,
    announcement: Vec<u8>,
    frame: Frame,
    news_bytes_max: usize,
}

impl Peers {
    pub(crate) fn new(
        limits: &Limits,
        mods: usize,
        newest_signals: usize,
        announcement: &Announcement,
    ) -> Result<Self, NoRoom> {
        let mut slots = reserved(limits.peers_max())?;
        for _ in 0..limits.peers_max() {
            let newest = Newest::new(newest_signals, limits.newest_payload_bytes_max)?;
            slots.push(Peer {
                link: Link::new(limits, mods, false)?,
                newest,
                visit: Visit::default(),
            });
        }
        let size = postcard::ser_flavors::Size::default();
        let size = postcard::serialize_with_flavor(announcement, size);
        let mut bytes = filled(0, size.expect("counting cannot fail"))?;
        wire::put(announcement, &mut bytes).expect("it was just measured");
        let (connected, audience, frame) = (PeerSet(0), PeerSet(0), Frame::new(limits)?);
        let news_bytes_max = limits.news_bytes_max();
        Ok(Self { slots, connected, audience, announcement: bytes, frame, news_bytes_max })
    }

    /// The connection of a player, if they are remote and still have one.
    pub(crate) fn of(&self, player: PlayerId) -> PeerSet {
        self.filter(self.connected, |peer| peer.visit.player == Some(player))
    }

    /// Those of `peers` that can take news that could as well wait.
    pub(crate) fn clear_of(&self, peers: PeerSet) -> PeerSet {
        self.filter(peers, |peer| peer.link.lanes.bytes_of(None) < self.news_bytes_max)
    }

    /// Those of `peers` for whom a mod's share has no space for so many bytes.
    pub(super) fn full_of(&mut self, peers: PeerSet, source: ModId, bytes: usize) -> PeerSet {
        peers.slots().for_each(|slot| self[slot].release_newest(Some(source)));
        self.filter(peers, |peer| !peer.link.lanes.fits(Some(source), bytes))
    }

    fn filter(&self, peers: PeerSet, is_wanted: impl Fn(&Peer) -> bool) -> PeerSet {
        PeerSet(peers.slots().filter(|&slot| is_wanted(&self[slot])).map(|slot| 1 << slot).sum())
    }

    /// Sends a message of Pipit's own. No mod can take the space for it, so a peer that has none is dropped.
    pub(crate) fn tell(&mut self, peers: PeerSet, message: &Message<'_>) {
        let missed = self.tell_for(None, peers, message);
        missed.slots().for_each(|slot| self[slot].judge(Err(Parting::Backlog)));
    }

    /// Gives the peers for whom it did not fit.
    pub(super) fn tell_for(
        &mut self,
        sender: Sender,
        peers: PeerSet,
        message: &Message<'_>,
    ) -> PeerSet {
        let (frame, mut missed) = (self.frame.of(message), PeerSet(0));
        for slot in peers.slots() {
            self.slots[slot].release_newest(sender);
            missed.0 |= u64::from(!self.slots[slot].link.lanes.push(sender, frame)) << slot;
        }
        missed
    }

    pub(super) fn tell_newest(
        &mut self,
        source: ModId,
        peers: PeerSet,
        signal: u32,
        message: &Message<'_>,
    ) {
        let frame = self.frame.of(message);
        peers.slots().for_each(|slot| self.slots[slot].newest.put(signal, source, frame));
    }

    /// Reads a tick's worth of datagrams, and judges who has been silent or has stalled.
    pub(crate) fn receive(&mut self, transport: &mut dyn Transport, now: u64, limits: &Limits) {
        let buffer = &mut [0; _];
        for _ in 0..Limits::DATAGRAMS_PER_TICK_MAX * self.slots.len().max(1) {
            let Some((from, heard)) = take_incoming(transport, buffer) else { break };
            let known = self.connected.slots().find(|&slot| self[slot].link.peer == from);
            if known.is_none() && matches!(heard, Err(Parting::Closed)) {
                continue;
            }
            let Some(slot) = known.or_else(|| self.open(from, now, limits)) else {
                say_goodbye(transport, from, Parting::Full);
                continue;
            };
            if self[slot].visit.parting.is_none() {
                let outcome = heard.and_then(|it| self.take(transport, slot, it, now, limits));
                self[slot].judge(outcome);
            }
        }
        for slot in self.connected.slots() {
            let peer = &mut self[slot];
            peer.judge(peer.link.check(now, limits, Limits::PEER_LOAD_SECONDS));
            // Otherwise a machine that only keeps talking would hold its connection for ever.
            let is_late = now - peer.visit.greeted.1 > limits.ticks_in(Limits::PEER_LOAD_SECONDS);
            if is_late && peer.visit.player.is_none() {
                peer.judge(Err(Parting::Unseated));
            }
        }
    }

    fn open(&mut self, id: PeerId, now: u64, limits: &Limits) -> Option<usize> {
        let slot = self.connected.0.trailing_ones() as usize;
        let peer = self.slots.get_mut(slot)?;
        peer.link.reset(id, now, limits);
        peer.visit = Visit { greeted: (0, now), ..Visit::default() };
        peer.newest.clear();
        self.connected.0 |= 1 << slot;
        Some(slot)
    }

    /// Frees a slot, and tells its machine why.
    pub(crate) fn close(&mut self, transport: &mut dyn Transport, slot: usize, reason: Parting) {
        say_goodbye(transport, self[slot].link.peer, reason);
        self.connected.0 &= !(1 << slot);
        self.audience.0 &= !(1 << slot);
    }

    fn take(
        &mut self,
        transport: &mut dyn Transport,
        slot: usize,
        heard: Heard<'_>,
        now: u64,
        limits: &Limits,
    ) -> Result<(), Parting> {
        let Peer { link, visit, .. } = &mut self.slots[slot];
        let rate = Limits::PEER_DATAGRAMS_PER_SECOND_MAX;
        if !visit.datagrams.take(now, limits.tick_rate, rate, 2 * rate) {
            return Err(Parting::Flood);
        }
        match heard.head {
            Head::Hello { offset } => {
                let rest = self.announcement.get(offset as usize..).ok_or(Parting::Malformed)?;
                let bytes = Bytes(&rest[..rest.len().min(SEGMENT_BYTES_MAX)]);
                let total = self.announcement.len() as u32;
                say(transport, link.peer, &Head::Announcement { total, offset, bytes });
                link.heard_at = now;
                // Each piece takes a round trip, which is no part of its time to load.
                if offset >= visit.greeted.0 + SEGMENT_BYTES_MAX as u32 {
                    visit.greeted = (offset, now);
                }
                Ok(())
            }
            // Its reason is only its own word, and mods must not be told that it was kicked.
            Head::Bye(_) => Err(Parting::Quit),
            _ => {
                let take = |tick, note: Note<'_>| {
                    let Note::Walk(asked) = note else { return Err(Parting::Forbidden) };
                    if visit.walker.is_news(tick) {
                        (visit.walker.asked, visit.is_walk_owed) = (asked, true);
                    }
                    Ok(())
                };
                link.receive(heard, now, limits, take).map(drop)
            }
        }
    }
}

impl Index<usize> for Peers {
    type Output = Peer;

    fn index(&self, slot: usize) -> &Peer {
        &self.slots[slot]
    }
}

impl IndexMut<usize> for Peers {
    fn index_mut(&mut self, slot: usize) -> &mut Peer {
        &mut self.slots[slot]
    }
}
