//! Who is in the session: joins, leaves, and telling the server halves of both.

use alloc::boxed::Box;
use core::fmt;

use super::half::{HalfId, Realm, RealmId};
use super::host::{Host, State};
use super::inbox::RosterEvent;
use super::{Aim, Session};
use crate::control::Controls;
use crate::journal::{Call, Pen, points_of};
use crate::math::Vec3;
use crate::platform::{EntityId, NoRoom, Platform, Services};
use crate::refusal::Fault;
use crate::text::{is_unsafe, is_visible};
use crate::{EventKind, Level, Limits, Side};

/// A participant. It is their session id, which counts up from 1 and is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub u64);

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// Why a player left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "net", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum LeaveReason {
    /// They chose to.
    Quit,
    /// They were removed.
    Kicked,
    /// They stopped answering.
    Timeout,
}

impl fmt::Display for LeaveReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Quit => "quit",
            Self::Kicked => "kicked",
            Self::Timeout => "timed out",
        })
    }
}

/// Why a player cannot join.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// Every seat is taken.
    #[error("the session is full, at its limit of {0} players")]
    Full(u32),
    /// The name could not be shown.
    #[error(
        "a player's name needs a visible character, no control characters, and at most {} bytes",
        Limits::PLAYER_NAME_BYTES_MAX
    )]
    Name,
    /// The session has ended by itself.
    #[error("the session is over")]
    Over,
    /// It takes another method on this machine.
    #[error("a joiner has one player, who enters its host's session; every other player joins")]
    Role,
    /// The heap is smaller than the session's sum, or too fragmented.
    #[error("their client realm cannot load: {0}")]
    Heap(#[from] NoRoom),
}

/// A place for one player, which a later one may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Seat(pub(super) u16);

/// What a mod can ask of a player, which must outlast them until `on_leave` has run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Member {
    pub(crate) id: PlayerId,
    /// The high and low halves of their account's UUID.
    pub(crate) user: Option<[u64; 2]>,
}

type Name = heapless::String<{ Limits::PLAYER_NAME_BYTES_MAX }>;

pub(crate) struct Player {
    pub(crate) member: Member,
    pub(crate) name: Name,
    /// Their client halves run on another machine.
    pub(super) is_remote: bool,
    /// The server halves have been told of them, or are being.
    pub(super) has_arrived: bool,
    pub(super) leaving: Option<LeaveReason>,
    pub(super) realm: Realm,
    pub(crate) body: Option<EntityId>,
    /// Kept for whichever body they are given next.
    pub(crate) velocity: Vec3,
    pub(super) controls_down: Controls,
    pub(super) aim: Option<Aim>,
    recorded_aim: Option<Aim>,
    pub(super) hint: Option<EntityId>,
    pub(super) last_press: Option<u64>,
}

impl Player {
    /// They have no id until they are enrolled.
    pub(super) fn new(name: Name, user: Option<u128>, realm: Realm) -> Self {
        let user = user.map(|uuid| [(uuid >> 64) as u64, uuid as u64]);
        Self {
            member: Member { id: PlayerId(0), user },
            name,
            is_remote: false,
            has_arrived: false,
            leaving: None,
            realm,
            body: None,
            velocity: Vec3::ZERO,
            controls_down: Controls::default(),
            aim: None,
            recorded_aim: None,
            hint: None,
            last_press: None,
        }
    }

    pub(super) fn note_changes(&mut self, pen: &Pen<'_>) {
        let player = self.member.id.0;
        // By bits, since a ray towards -0 is another question than one towards 0.
        let bits = |aim: Option<Aim>| aim.map(|aim| points_of(aim).map(|it| it.map(f32::to_bits)));
        if bits(core::mem::replace(&mut self.recorded_aim, self.aim)) != bits(self.aim) {
            pen.call(Call::SetAim { player, aim: self.aim.map(points_of) });
        }
        if let Some(reason) = self.leaving {
            pen.call(Call::Leave { player, reason: reason as u8 });
        }
    }
}

impl Session {
    /// Seats a local player and loads their client realm, which allocates inside the session's sum.
    /// They arrive on the first tick at which the session [is ready](Self::is_ready).
    ///
    /// `user` is the UUID of their account. A bot has none.
    pub fn join(
        &mut self,
        platform: &mut dyn Platform,
        name: &str,
        user: Option<u128>,
    ) -> Result<PlayerId, JoinError> {
        self.serve(platform, Call::Join { name, user }, |session, services| {
            session.seat(services, name, user)
        })
    }

    fn seat(
        &mut self,
        services: &mut Services<'_>,
        name: &str,
        user: Option<u128>,
    ) -> Result<PlayerId, JoinError> {
        if self.state.is_joiner() {
            return Err(JoinError::Role);
        }
        let seat = self.seat_local(name, user)?;
        let id = self.state.enrol(seat);
        self.load_realm(services, seat);
        Ok(id)
    }

    pub(super) fn seat_local(&mut self, name: &str, user: Option<u128>) -> Result<Seat, JoinError> {
        let (seat, name) = self.state.vacancy(name)?;
        let player = Player::new(name, user, Realm::new(&self.catalog, Side::Client)?);
        self.state.seats[usize::from(seat.0)] = Some(Box::new(player));
        Ok(seat)
    }

    pub(super) fn load_realm(&mut self, services: &mut Services<'_>, seat: Seat) {
        for index in 0..self.catalog.programs(Side::Client).len() as u16 {
            self.load_half(services, HalfId { realm: seat.into(), index });
        }
    }

    /// Who is in the session, on any machine, in the order that they arrived.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &str)> {
        let state = &*self.state;
        let seats = state.participants().filter_map(|member| state.seat_of(member.id));
        seats.map(|seat| (state[seat].member.id, state[seat].name.as_str()))
    }

    /// Has a player leave on the next tick, which frees their seat. A stranger is ignored.
    ///
    /// A host drops the machine of a remote player. A joiner can name only its own, and parts from its host.
    pub fn leave(&mut self, player: PlayerId, reason: LeaveReason) {
        #[cfg(feature = "net")]
        if self.state.is_joiner() {
            return self.state.net.forward_leaving(player);
        }
        if let Some(seat) = self.state.seat_of(player) {
            self.state[seat].leaving.get_or_insert(reason);
        }
    }
}

impl State {
    /// A free seat, if someone of this name may have it.
    pub(super) fn vacancy(&self, name: &str) -> Result<(Seat, Name), JoinError> {
        let is_legible = name.contains(is_visible) && !name.contains(is_unsafe);
        let name = name.try_into().ok().filter(|_| is_legible).ok_or(JoinError::Name)?;
        let free = self.seats.iter().position(Option::is_none);
        let free = free.ok_or(JoinError::Full(self.seats.len() as u32))?;
        if self.is_over { Err(JoinError::Over) } else { Ok((Seat(free as u16), name)) }
    }

    /// Gives the player in a seat the next id, and a place in the roster.
    pub(super) fn enrol(&mut self, seat: Seat) -> PlayerId {
        self.players_joined += 1;
        self[seat].member.id = PlayerId(self.players_joined);
        self.roster.push(seat);
        self[seat].member.id
    }

    pub(super) fn local_seat(&self, player: PlayerId) -> Option<Seat> {
        self.seat_of(player).filter(|&seat| !self[seat].is_remote)
    }

    pub(crate) fn seat_of(&self, player: PlayerId) -> Option<Seat> {
        self.roster
            .binary_search_by_key(&player, |&seat| self[seat].member.id)
            .ok()
            .map(|index| self.roster[index])
    }

    /// A player whom mods may know of.
    pub(crate) fn participant(&self, player: PlayerId) -> Option<Seat> {
        self.seat_of(player).filter(|&seat| self[seat].has_arrived)
    }

    pub(crate) fn participants(&self) -> impl Iterator<Item = Member> + Clone {
        self.roster
            .iter()
            .map(|&seat| &self[seat])
            .filter(|player| player.has_arrived)
            .map(|player| player.member)
    }
}

impl Host<'_> {
    /// Only so many take effect in one tick, so that a crowd cannot overflow the queue of a mod
    /// that is keeping up.
    pub(super) fn change_roster(&mut self) {
        for _ in 0..Limits::ROSTER_CHANGES_PER_TICK_MAX {
            let state = &*self.state;
            let mut seats = state.roster.iter().copied();
            if let Some((seat, reason)) =
                seats.clone().find_map(|seat| Some((seat, state[seat].leaving?)))
            {
                self.depart(seat, reason);
            } else if let Some(seat) =
                seats.find(|&seat| !state[seat].has_arrived && state.server.bus.is_open())
            {
                self.arrive(seat);
            } else {
                break;
            }
        }
    }

    pub(super) fn arrive(&mut self, seat: Seat) {
        let previous = self.state.participants().last().map_or(0, |member| member.id.0);
        let player = &mut self.state[seat];
        player.has_arrived = true;
        let (member, name) = (player.member, player.name.clone());
        self.emit_about(Level::Info, None, EventKind::Joined { player: member.id, name: &name });
        #[cfg(feature = "net")]
        self.forward_arrival(seat);
        if self.state.is_placing {
            self.place_arrival(seat);
        }
        let event = RosterEvent { stamp: self.stamp(), member, left: None };
        for half in self.server_halves() {
            // A half that is still being told of earlier players comes to this one in its turn.
            if self.state[half].inbox.joins_told >= previous {
                self.state[half].inbox.joins_told = member.id.0;
                self.tell(half, event);
            }
        }
        self.start_next(seat.into());
    }

    pub(super) fn depart(&mut self, seat: Seat, reason: LeaveReason) {
        #[cfg(feature = "net")]
        self.forward_departure(seat, reason);
        let realm = RealmId::from(seat);
        (0..self.state[realm].halves.len() as u16)
            .for_each(|index| self.unload(HalfId { realm, index }));
        self.close_bus(realm);
        self.set_hint(seat, None);
        self.remove_bodies_of(seat);
        self.state.scheduler.forget(realm);
        self.state.restarts.retain(|half| half.realm != realm);
        self.state.roster.retain(|&other| other != seat);

        let Some(player) = self.state.seats[usize::from(seat.0)].take() else { return };
        if player.has_arrived {
            self.tell_leave(&player, reason);
        }
        #[cfg(feature = "net")]
        self.state.recycle(player);
    }

    fn tell_leave(&mut self, player: &Player, reason: LeaveReason) {
        self.emit_about(
            Level::Info,
            None,
            EventKind::Left { player: player.member.id, name: &player.name, reason },
        );
        let event = RosterEvent { stamp: self.stamp(), member: player.member, left: Some(reason) };
        for half in self.server_halves() {
            self.state[half].inbox.forget_presses_of(player.member.id);
            if self.state[half].inbox.joins_told >= player.member.id.0 {
                self.tell(half, event);
            }
        }
    }

    pub(super) fn server_halves(&self) -> impl Iterator<Item = HalfId> + use<> {
        (0..self.state.server.halves.len() as u16)
            .map(|index| HalfId { realm: RealmId::SERVER, index })
    }

    /// A join or a leave is never shed. A full queue can only forget a visit that it holds whole.
    fn tell(&mut self, id: HalfId, event: RosterEvent) {
        let half = &mut self.state[id];
        let is_out = half.is_out();
        let Some(queue) = half.inbox.roster.as_mut().filter(|_| !is_out) else { return };
        if queue.is_full() {
            let has_join =
                |player| queue.iter().any(|it| it.left.is_none() && it.member.id == player);
            let mut leaves =
                core::iter::once(&event).chain(queue.iter()).filter(|it| it.left.is_some());
            let Some(visitor) = leaves.find(|it| has_join(it.member.id)).map(|it| it.member.id)
            else {
                return self.fail(id, Fault::RosterOverflow);
            };
            queue.retain(|it| it.member.id != visitor);
            if visitor == event.member.id {
                return;
            }
        }
        let _has_room = queue.push_back(event);
        self.wake(id);
    }

    /// Replays joins to a half that has restarted. Half of its queue is kept free for news.
    pub(super) fn tell_joins(&mut self, id: HalfId) {
        loop {
            let inbox = &self.state[id].inbox;
            let has_room = inbox
                .roster
                .as_ref()
                .is_some_and(|queue| queue.len() < Limits::ROSTER_QUEUE_MAX / 2);
            let untold = self.state.participants().find(|member| member.id.0 > inbox.joins_told);
            let Some(member) = untold.filter(|_| has_room) else { return };
            self.state[id].inbox.joins_told = member.id.0;
            let event = RosterEvent { stamp: self.stamp(), member, left: None };
            self.tell(id, event);
        }
    }
}
