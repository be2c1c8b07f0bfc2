//! A host's tick: what its peers ask for, and what they are sent.

use alloc::{boxed::Box, vec::Vec};
use core::fmt;

use pipit_interp::room::{NoRoom, reserved};

use crate::net::wire::{Message, Motion, Note};
use crate::net::{Announcement, Parting, PeerSet, Peers};
use crate::platform::Transport;
use crate::session::answer::Answer;
use crate::session::half::{HalfId, Rate};
use crate::session::host::Host;
use crate::session::requests::Asker;
use crate::session::roster::Seat;
use crate::{Aim, ErrorCode, EventKind, JoinError, Level, Limits, Session};

/// Machines that part before they have a seat are logged this often at most, after a burst.
const STRANGERS_LOGGED_PER_SECOND: u32 = 2;

pub(super) struct Hosting {
    pub(super) peers: Peers,
    /// Those of the send that is under way.
    motions: Vec<Motion>,
    strangers: Rate,
}

impl Session {
    pub(crate) fn open_to_peers(&mut self, announcement: &Announcement) -> Result<(), NoRoom> {
        let (catalog, state) = (&*self.catalog, &mut *self.state);
        let newest_signals = catalog.signals.iter().filter(|it| it.facts.keeps_newest).count();
        let shares = u32::from(!catalog.requests.is_empty());
        state.make_spare_players(catalog.limits.peers_max(), shares, &catalog.limits)?;
        state.world.entities.keep_ledger(catalog)?;
        state.net.hosting = Some(Box::new(Hosting {
            peers: Peers::new(&catalog.limits, newest_signals, announcement)?,
            motions: reserved(Limits::MOTIONS_PER_SEND_MAX)?,
            strangers: Rate::default(),
        }));
        Ok(())
    }
}

impl Host<'_> {
    fn peers(&mut self) -> &mut Peers {
        &mut self.state.net.hosting.as_mut().expect("only a host has peers").peers
    }

    pub(super) fn hear_peers(&mut self, transport: &mut dyn Transport) {
        let (now, limits) = (self.state.net.clock, &self.catalog.limits);
        self.peers().receive(transport, now, limits);
        for slot in self.peers().connected.slots() {
            if self.peers()[slot].visit.parting.is_none() {
                let mut inbound = core::mem::take(&mut self.peers()[slot].link.inbound);
                let outcome = inbound.read(Limits::PEER_MESSAGES_PER_TICK_MAX, |message| {
                    self.take_from_peer(transport, slot, message)
                });
                self.peers()[slot].link.inbound = inbound;
                self.peers()[slot].judge(outcome);
            }
            let visit = &mut self.peers()[slot].visit;
            if let Some(reason) = visit.parting {
                self.drop_peer(transport, slot, reason);
            } else if let Some(direction) = visit.walker.follow(limits) {
                visit.is_walk_owed = true;
                self.seat_of_peer(slot).into_iter().for_each(|seat| self.steer(seat, direction));
            }
        }
    }

    fn seat_of_peer(&mut self, slot: usize) -> Option<Seat> {
        self.peers()[slot].visit.player.and_then(|player| self.state.participant(player))
    }

    fn take_from_peer(
        &mut self,
        transport: &dyn Transport,
        slot: usize,
        message: Message<'_>,
    ) -> Result<bool, Parting> {
        match (message, self.seat_of_peer(slot)) {
            (Message::Enter { name }, _) => {
                let user = transport.account(self.peers()[slot].link.peer);
                return self.admit(slot, name, user);
            }
            (Message::Press { eye, direction }, Some(seat)) => {
                let now = self.now();
                if self.state[seat].may_press(now, &self.catalog.limits) {
                    self.press(seat, Aim { eye: eye.into(), direction: direction.into() });
                }
            }
            (Message::Request { ask, request, payload }, Some(seat)) => {
                self.take_request(seat, ask, request, payload.0)?;
            }
            (Message::Cue(cue), _) => {
                let net = &mut self.state.net;
                if cue == net.cue_said.wrapping_add(1) {
                    net.cue_heard = Some(cue);
                }
            }
            _ => return Err(Parting::Forbidden),
        }
        Ok(true)
    }

    /// Gives `false` while the buffers that the player needs are still a leaver's.
    fn admit(&mut self, slot: usize, name: &str, user: Option<u128>) -> Result<bool, Parting> {
        if self.peers()[slot].visit.player.is_some() {
            return Err(Parting::Forbidden);
        }
        let state = &mut *self.state;
        let mut players = state.roster.iter().map(|&seat| &state[seat]);
        if players.clone().any(|player| player.leaving.is_some()) {
            return Ok(false);
        } else if players.any(|player| player.name == name) {
            return Err(Parting::Name);
        }
        let seat = state.seat_remote(name, user).map_err(|cause| match cause {
            JoinError::Name => Parting::Name,
            _ => Parting::Full,
        })?;
        let player = state.enrol(seat);
        self.peers()[slot].visit.player = Some(player);
        Ok(true)
    }

    fn take_request(
        &mut self,
        seat: Seat,
        ask: u64,
        request: u32,
        bytes: &[u8],
    ) -> Result<(), Parting> {
        // The peer's own machine has refused these already, unless it is modified.
        self.check_request(request, bytes).map_err(|refusal| match refusal.code {
            ErrorCode::TooLarge => Parting::Oversized,
            _ => Parting::Malformed,
        })?;
        let (half, member) = (HalfId { realm: seat.into(), index: 0 }, self.state[seat].member);
        let asker = Asker { stamp: self.stamp(), ask, request, half, member };
        match self.answerer(request) {
            Ok(server) => match self.state[seat].realm.bus.arena.store(Some(0), bytes) {
                Some(payload) => self.enqueue(server, asker, payload),
                None => self.forward_answer(asker, Answer::NoRoom),
            },
            Err(refusal) => self.forward_answer(asker, Answer::Unheard(refusal.message.as_bytes())),
        }
        Ok(())
    }

    fn drop_peer(&mut self, transport: &mut dyn Transport, slot: usize, reason: Parting) {
        let (now, tick_rate) = (self.state.net.clock, self.catalog.limits.tick_rate);
        let Some(Hosting { peers, strangers, .. }) = self.state.net.hosting.as_deref_mut() else {
            return;
        };
        peers.close(transport, slot, reason);
        self.state.world.entities.set_audience(peers.audience);
        let (peer, player) = (peers[slot].link.peer, peers[slot].visit.player);
        let is_logged = player.is_some()
            || strangers.take(now, tick_rate, STRANGERS_LOGGED_PER_SECOND, Limits::PEERS_MAX);
        let seat = player.and_then(|player| self.state.seat_of(player));
        if let Some(seat) = seat {
            self.state[seat].leaving.get_or_insert(reason.leave_reason());
        }
        let level = match reason {
            _ if !is_logged => Level::Trace,
            Parting::Quit | Parting::Closed | Parting::Kicked => Level::Debug,
            _ => Level::Warn,
        };
        let name = seat.map(|seat| self.state[seat].name.clone());
        let whose = fmt::from_fn(|f| name.iter().try_for_each(|name| write!(f, " ({name})")));
        let message = format_args!("dropped peer {}{whose}: {reason}", peer.0);
        self.emit_about(level, None, EventKind::Notice { message });
    }

    pub(super) fn send_to_peers(&mut self, transport: &mut dyn Transport) {
        let Some(mut hosting) = self.state.net.hosting.take() else { return };
        let (Hosting { peers, motions, .. }, tick) = (&mut *hosting, self.now());
        self.state.world.entities.replicate(self.catalog, tick, peers, motions);
        let state = &*self.state;
        for slot in peers.connected.slots() {
            if !peers[slot].link.is_up || peers[slot].visit.parting.is_some() {
                continue;
            }
            peers[slot].release_newest();
            let cue = state.net.cue_said;
            if peers[slot].visit.cue_told.replace(cue) != Some(cue) {
                peers.tell(PeerSet::only(slot), &Message::Cue(cue));
            }
            let peer = &mut peers[slot];
            let seat = peer.visit.player.and_then(|player| state.participant(player));
            // The place goes with the walk that led to it, so that the two always add up.
            let walk =
                core::mem::take(&mut peer.visit.is_walk_owed).then_some(peer.visit.walker.walked);
            let body = walk.and(seat).and_then(|seat| state[seat].body);
            let own = body.map(|body| state.world.entities.motion_of(body));
            let others = motions.iter().copied().filter(|it| seat.is_some() && Some(*it) != own);
            let notes = walk
                .map(Note::Walk)
                .into_iter()
                .chain(own.into_iter().chain(others).map(Note::Motion));
            peer.link.send(transport, (state.net.clock, tick), &self.catalog.limits, notes);
        }
        self.state.net.hosting = Some(hosting);
    }
}
