//! A host's tick: what its peers ask for, and what they are sent.

use alloc::boxed::Box;
use core::fmt;

use pipit_interp::room::{NoRoom, reserved};

use super::state::{Runner, State};
use crate::base::{
    Aim, Answer, ErrorCode, JoinError, LeaveReason, Limits, ModId, PlayerId, Rate, RealmId,
    Refusal, Seat,
};
use crate::catalog::Catalog;
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::net::wire::{Message, Note, require};
use crate::net::{Announcement, Hosting, Network, Pace, Parting, Peer, PeerSet, Peers};
use crate::platform::Transport;
use crate::realm::{Asker, Member, Player, check_request};

/// Machines that part before they have a seat are logged this often at most, after a burst.
const STRANGERS_LOGGED_PER_SECOND: u32 = 2;

impl State {
    /// Takes the memory for every peer that a host can have.
    pub(crate) fn open_to_peers(&mut self, announcement: &Announcement) -> Result<(), NoRoom> {
        let Catalog { limits, mods, signals, requests, .. } = &self.catalog;
        let newest_signals = signals.iter().filter(|it| it.facts.keeps_newest).count();
        let askers = if requests.is_empty() { 0 } else { mods.len() as u32 };
        self.realms.seats.expect_remote(limits.peers_max(), askers, limits)?;
        self.world.entities.keep_ledger(&self.catalog)?;
        self.network = Network::Hosting(Box::new(Hosting {
            peers: Peers::new(limits, mods.len(), newest_signals, announcement)?,
            motions: reserved(Limits::MOTIONS_PER_SEND_MAX)?,
            strangers: Rate::default(),
            pace: Pace::default(),
        }));
        Ok(())
    }
}

impl Runner<'_> {
    fn hosting(&mut self) -> &mut Hosting {
        self.host.network.hosting().expect("only a host has peers")
    }

    fn peer(&mut self, slot: usize) -> &mut Peer {
        &mut self.hosting().peers[slot]
    }

    pub(super) fn hear_peers(&mut self, transport: &mut dyn Transport) {
        let (limits, now) = (&self.host.cx.catalog.limits, self.host.cx.now());
        let Hosting { peers, pace, .. } = self.hosting();
        pace.clock = now;
        peers.receive(transport, pace.clock, limits);
        for slot in peers.connected.slots() {
            if self.peer(slot).visit.parting.is_none() {
                let mut inbound = core::mem::take(&mut self.peer(slot).link.inbound);
                let outcome = inbound.read(Limits::PEER_MESSAGES_PER_TICK_MAX, |message| {
                    self.take_from_peer(transport, slot, message)
                });
                self.peer(slot).link.inbound = inbound;
                self.peer(slot).judge(outcome);
            }
            let visit = &mut self.peer(slot).visit;
            if let Some(reason) = visit.parting {
                self.drop_peer(transport, slot, reason);
            } else if let Some(direction) = visit.walker.follow(limits) {
                visit.is_walk_owed = true;
                if let Some((player, _)) = self.participant_at(slot) {
                    self.steer(player, direction);
                }
            }
        }
    }

    fn participant_at(&mut self, slot: usize) -> Option<(PlayerId, Seat)> {
        let player = self.peer(slot).visit.player?;
        Some((player, self.host.realms.seats.participant(player)?))
    }

    fn take_from_peer(
        &mut self,
        transport: &dyn Transport,
        slot: usize,
        message: Message<'_>,
    ) -> Result<bool, Parting> {
        match (message, self.participant_at(slot)) {
            (Message::Enter { name }, _) => {
                let user = transport.account(self.peer(slot).link.peer);
                return self.admit(slot, name, user);
            }
            (Message::Press { eye, direction }, Some((_, seat))) => {
                self.press(seat, Aim { eye: eye.into(), direction: direction.into() });
            }
            (Message::Request { ask, asker, request, payload }, Some((_, seat))) => {
                self.take_request(seat, ModId(asker), ask, request, payload.0)?;
            }
            (Message::Cue(cue), _) => {
                let pace = &mut self.hosting().pace;
                if cue == pace.cue_said.wrapping_add(1) {
                    pace.cue_heard = Some(cue);
                }
            }
            _ => return Err(Parting::Forbidden),
        }
        Ok(true)
    }

    /// Gives `false` while the buffers that the player needs are still a leaver's.
    fn admit(&mut self, slot: usize, name: &str, user: Option<u128>) -> Result<bool, Parting> {
        if self.peer(slot).visit.player.is_some() {
            return Err(Parting::Forbidden);
        }
        let seats = &mut self.host.realms.seats;
        let mut players = seats.roster().iter().map(|&seat| &seats[seat]);
        if players.clone().any(|player| player.leaving.is_some()) {
            return Ok(false);
        } else if players.any(|player| player.name == name) {
            return Err(Parting::Name);
        } else if self.lifecycle.is_over {
            return Err(Parting::Full);
        }
        let seat = seats.seat_remote(name, user).map_err(|cause| match cause {
            JoinError::Name => Parting::Name,
            _ => Parting::Full,
        })?;
        let player = seats.next_id();
        self.enrol(seat, player);
        self.peer(slot).visit.player = Some(player);
        Ok(true)
    }

    fn take_request(
        &mut self,
        seat: Seat,
        owner: ModId,
        ask: u64,
        request: u32,
        bytes: &[u8],
    ) -> Result<(), Parting> {
        let Host { cx, realms, network, .. } = &mut self.host;
        // The peer's own machine has refused these already, unless it is modified.
        check_request(cx.catalog, request, bytes).map_err(|refusal| match refusal.code {
            ErrorCode::TooLarge => Parting::Oversized,
            _ => Parting::Malformed,
        })?;
        require(usize::from(owner.0) < cx.catalog.mods.len())?;
        let (half, member) = (RealmId::from(seat).half(0), realms.seats[seat].member);
        let asker = Asker { stamp: realms.stamp(cx.now()), ask, request, owner, half, member };
        match realms.answerer(cx, network, request, owner) {
            Ok(server) => match realms.store_remote(cx, network, half.realm, owner, bytes) {
                Some(payload) => realms.enqueue(cx, server, asker, payload),
                None => network.forward_answer(member.id, owner, ask, Answer::ArenaFull),
            },
            Err(Refusal { message, .. }) => {
                network.forward_answer(member.id, owner, ask, Answer::Unheard(message.as_bytes()))
            }
        }
        Ok(())
    }

    fn drop_peer(&mut self, transport: &mut dyn Transport, slot: usize, reason: Parting) {
        let Host { cx, realms, world, network, .. } = &mut self.host;
        let Some(Hosting { peers, strangers, pace, .. }) = network.hosting() else { return };
        peers.close(transport, slot, reason);
        world.entities.set_audience(peers.audience);
        let (peer, player) = (peers[slot].link.peer, peers[slot].visit.player);
        let tick_rate = cx.catalog.limits.tick_rate;
        let is_logged = player.is_some()
            || strangers.take(
                pace.clock,
                tick_rate,
                STRANGERS_LOGGED_PER_SECOND,
                Limits::PEERS_MAX,
            );
        let seat = player.and_then(|player| realms.seats.of(player));
        if let Some(seat) = seat {
            realms.seats[seat].leaving.get_or_insert(reason.leave_reason());
        }
        let level = match reason {
            _ if !is_logged => Level::Trace,
            Parting::Quit | Parting::Closed | Parting::Kicked => Level::Debug,
            _ => Level::Warn,
        };
        let name = seat.map(|seat| &realms.seats[seat].name);
        let whose = fmt::from_fn(|f| name.iter().try_for_each(|name| write!(f, " ({name})")));
        let message = format_args!("dropped peer {}{whose}: {reason}", peer.0);
        cx.emit_about(level, None, EventKind::Notice { message });
    }

    /// Tells the peers of an arrival. A remote one is told of everyone, and is owed the world.
    pub(super) fn forward_arrival(&mut self, seat: Seat) {
        let Host { realms, world, network, .. } = &mut self.host;
        let Some(Hosting { peers, .. }) = network.hosting() else { return };
        fn joined(player: &Player, is_you: bool) -> Message<'_> {
            Message::Joined { player: player.member.id.0, name: &player.name, is_you }
        }
        let arrival = &realms.seats[seat];
        peers.tell(peers.audience, &joined(arrival, false));
        let newcomer = peers.of(arrival.member.id);
        for other in realms.seats.participants() {
            peers.tell(newcomer, &joined(other, other.member.id == arrival.member.id));
        }
        for (owner, _) in (0..).zip(&realms.is_put_out).filter(|it| *it.1) {
            peers.tell(newcomer, &Message::PutOut(owner));
        }
        peers.audience.0 |= newcomer.0;
        world.entities.set_audience(peers.audience);
    }

    /// Tells the peers of a leaver. A remote one loses their connection.
    pub(super) fn forward_departure(&mut self, seat: Seat, reason: LeaveReason) {
        let Host { realms, world, network, .. } = &mut self.host;
        let Some(Hosting { peers, .. }) = network.hosting() else { return };
        let Player { member: Member { id: player, .. }, has_arrived, .. } = realms.seats[seat];
        let leaver = peers.of(player);
        leaver.slots().for_each(|slot| peers[slot].judge(Err(Parting::Kicked)));
        peers.audience.0 &= !leaver.0;
        if has_arrived {
            peers.tell(peers.audience, &Message::Left { player: player.0, reason });
        }
        world.entities.set_audience(peers.audience);
    }

    pub(super) fn send_to_peers(&mut self, transport: &mut dyn Transport) {
        let Host { cx, realms, world, network, .. } = &mut self.host;
        let Some(Hosting { peers, motions, pace, .. }) = network.hosting() else { return };
        if !pace.take_send(&cx.catalog.limits) {
            return;
        }
        world.entities.replicate(cx.catalog, cx.now(), peers, motions);
        for slot in peers.connected.slots() {
            if !peers[slot].link.is_up || peers[slot].visit.parting.is_some() {
                continue;
            }
            peers[slot].release_newest(None);
            if peers[slot].visit.cue_told.replace(pace.cue_said) != Some(pace.cue_said) {
                peers.tell(PeerSet::only(slot), &Message::Cue(pace.cue_said));
            }
            let Peer { link, visit, .. } = &mut peers[slot];
            let player = visit.player.filter(|&player| realms.seats.participant(player).is_some());
            // The place goes with the walk that led to it, so that the two always add up.
            let walk = core::mem::take(&mut visit.is_walk_owed).then_some(visit.walker.walked);
            let body = walk.and(player).and_then(|player| world.body_of(player));
            let own = body.map(|body| world.entities.motion_of(body));
            let others = motions.iter().copied().filter(|it| player.is_some() && Some(*it) != own);
            let (own, others) =
                ([walk.map(Note::Walk), own.map(Note::Motion)], &mut others.map(Note::Motion));
            link.send(transport, pace.clock, &cx.catalog.limits, own, others);
        }
    }
}
