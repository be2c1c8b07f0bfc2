//! Who is in the session, on this machine or another.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Index, IndexMut};

use pipit_interp::room::{NoRoom, ensure_room, reserved};

use super::arena::Arena;
use super::realms::RealmState;
use crate::base::save::{Bits, Flaw, Get, Got, Known, Put, Reader, Writer, sound};
use crate::base::text::{is_unsafe, is_visible};
use crate::base::{Aim, Controls, EntityId, JoinError, LeaveReason, Limits, PlayerId, Seat};
use crate::catalog::ShareSize;

/// What a mod can ask of a player, which must outlast them until `on_leave` has run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Member {
    pub(crate) id: PlayerId,
    /// The high and low halves of their account's UUID.
    pub(crate) user: Option<[u64; 2]>,
}

type PlayerName = heapless::String<{ Limits::PLAYER_NAME_BYTES_MAX }>;

pub(crate) struct Player {
    pub(crate) member: Member,
    pub(crate) name: PlayerName,
    /// Their client halves run on another machine.
    pub(super) is_remote: bool,
    /// The server halves have been told of them, or are being.
    pub(crate) has_arrived: bool,
    pub(crate) leaving: Option<LeaveReason>,
    pub(crate) realm: RealmState,
    pub(crate) controls_down: Controls,
    pub(crate) aim: Option<Aim>,
    /// What the journal was last told.
    pub(crate) recorded_aim: Option<Aim>,
    pub(crate) hint: Option<EntityId>,
    pub(crate) last_press: Option<u64>,
}

impl Player {
    /// They have no id until they are enrolled.
    fn new(name: PlayerName, user: Option<u128>, realm: RealmState) -> Self {
        let user = user.map(|uuid| [(uuid >> 64) as u64, uuid as u64]);
        Self {
            member: Member { id: PlayerId(0), user },
            name,
            is_remote: false,
            has_arrived: false,
            leaving: None,
            realm,
            controls_down: Controls::default(),
            aim: None,
            recorded_aim: None,
            hint: None,
            last_press: None,
        }
    }
}

/// A free seat, and the name of someone who may have it.
pub(crate) struct Vacancy(Seat, PlayerName);

pub(crate) struct Seats {
    seats: Vec<Option<Box<Player>>>,
    /// The seats whose players have ids, in the order of those.
    roster: Vec<Seat>,
    last_id: PlayerId,
    /// One for each remote player that could still come, so that seating them allocates nothing.
    #[allow(clippy::vec_box, reason = "a seat takes the box as it is")]
    spares: Vec<Box<Player>>,
}

impl Seats {
    pub(super) fn new(count: u32) -> Result<Self, NoRoom> {
        let (mut seats, roster) = (reserved(count as usize)?, reserved(count as usize)?);
        seats.resize_with(count as usize, || None);
        Ok(Self { seats, roster, last_id: PlayerId(0), spares: Vec::new() })
    }

    /// Each gets an arena with `shares`, for the requests that their mods have waiting here.
    pub(crate) fn expect_remote(
        &mut self,
        count: usize,
        shares: u32,
        limits: &Limits,
    ) -> Result<(), NoRoom> {
        self.spares = reserved(count)?;
        for _ in 0..count {
            let max = limits.arena_share_bytes;
            let size = ShareSize { own: max / shares.max(1), max, at_max_at_once: 1 };
            let realm = RealmState::elsewhere(Arena::new(shares, size)?);
            ensure_room(size_of::<Player>())?;
            self.spares.push(Box::new(Player::new(Default::default(), None, realm)));
        }
        Ok(())
    }

    pub(crate) fn vacancy(&self, name: &str) -> Result<Vacancy, JoinError> {
        let name = name.try_into().ok().filter(|_| is_legible(name)).ok_or(JoinError::Name)?;
        let free = self.seats.iter().position(Option::is_none).ok_or(self.full())?;
        Ok(Vacancy(Seat(free as u16), name))
    }

    /// The seat is not in the roster yet.
    pub(crate) fn seat_local(
        &mut self,
        Vacancy(seat, name): Vacancy,
        user: Option<u128>,
        realm: RealmState,
    ) -> Seat {
        self.seats[usize::from(seat.0)] = Some(Box::new(Player::new(name, user, realm)));
        seat
    }

    /// The seat is not in the roster yet.
    pub(crate) fn seat_remote(
        &mut self,
        name: &str,
        user: Option<u128>,
    ) -> Result<Seat, JoinError> {
        let Vacancy(seat, name) = self.vacancy(name)?;
        let mut player = self.spares.pop().ok_or(self.full())?;
        *player = Player { is_remote: true, ..Player::new(name, user, player.realm) };
        self.seats[usize::from(seat.0)] = Some(player);
        Ok(seat)
    }

    fn full(&self) -> JoinError {
        JoinError::Full(self.seats.len() as u32)
    }

    /// The lowest id that has never been given.
    pub(crate) fn next_id(&self) -> PlayerId {
        PlayerId(self.last_id.0 + 1)
    }

    /// Gives the player in a seat an id, and the last place in the roster.
    pub(crate) fn enrol(&mut self, seat: Seat, id: PlayerId) {
        assert!(id > self.last_id, "the roster is in the order of ids");
        (self[seat].member.id, self.last_id) = (id, id);
        self.roster.push(seat);
    }

    pub(crate) fn vacate(&mut self, seat: Seat) {
        self.roster.retain(|&other| other != seat);
        self.spares.extend(self.seats[usize::from(seat.0)].take().filter(|it| it.is_remote));
    }

    #[inline]
    pub(crate) fn roster(&self) -> &[Seat] {
        &self.roster
    }

    pub(crate) fn of(&self, player: PlayerId) -> Option<Seat> {
        let found = self.roster.binary_search_by_key(&player, |&seat| self[seat].member.id);
        found.ok().map(|index| self.roster[index])
    }

    /// For a seat that a save has named.
    pub(super) fn get(&self, seat: Seat) -> Option<&Player> {
        self.seats.get(usize::from(seat.0))?.as_deref()
    }

    pub(crate) fn local(&self, player: PlayerId) -> Option<Seat> {
        self.of(player).filter(|&seat| !self[seat].is_remote)
    }

    pub(super) fn has_local(&self) -> bool {
        self.participants().any(|player| !player.is_remote)
    }

    /// A player whom mods may know of.
    pub(crate) fn participant(&self, player: PlayerId) -> Option<Seat> {
        self.of(player).filter(|&seat| self[seat].has_arrived)
    }

    pub(crate) fn participants(&self) -> impl Iterator<Item = &Player> + Clone {
        self.roster.iter().map(|&seat| &self[seat]).filter(|player| player.has_arrived)
    }

    /// In the order of the seats.
    pub(crate) fn players_mut(&mut self) -> impl Iterator<Item = &mut Player> {
        self.seats.iter_mut().flatten().map(|player| &mut **player)
    }
}

fn is_legible(name: &str) -> bool {
    name.contains(is_visible) && !name.contains(is_unsafe)
}

impl Put for Member {
    fn put(&self, to: &mut Writer<'_>) {
        to.put((self.id, self.user.map(|it| it.map(Bits))));
    }
}

impl Get<Known> for Member {
    fn get(from: &mut Reader<'_>) -> Got<Self> {
        let (id, user): (_, Option<[Bits; 2]>) = from.get()?;
        Ok(Self { id, user: user.map(|it| it.map(|it| it.0)) })
    }
}

/// Who has which seat. Their realms follow, one by one.
impl Put for Seats {
    fn put(&self, to: &mut Writer<'_>) {
        to.each(&self.roster, |to, &seat| {
            let Player {
                member,
                name,
                is_remote,
                has_arrived,
                leaving,
                realm: _,
                controls_down,
                aim,
                recorded_aim: _,
                hint,
                last_press,
            } = &self[seat];
            to.put((seat, member, name, is_remote));
            to.put((has_arrived, leaving, controls_down, aim, hint));
            to.put(last_press);
        });
        to.put(self.last_id);
    }
}

impl Seats {
    /// Seats everyone with a realm that has no halves yet. Those of other machines are about to leave.
    pub(super) fn restore(&mut self, limits: &Limits, from: &mut Reader<'_>) -> Got {
        let mut remote = 0;
        while let Some((seat, member, name, is_remote)) =
            from.get::<Option<(Seat, Member, PlayerName, bool)>>()?
        {
            sound(member.id > self.last_id && is_legible(&name))?;
            let place = self.seats.get_mut(usize::from(seat.0)).filter(|it| it.is_none());
            // A host has a spare for each, whose arena a later one will need.
            let realm = match self.spares.pop_if(|_| is_remote) {
                Some(spare) => spare.realm,
                None => RealmState::elsewhere(Arena::new(
                    0,
                    ShareSize::whole(limits.arena_share_bytes),
                )?),
            };
            ensure_room(size_of::<Player>())?;
            let mut it = Player { member, is_remote, ..Player::new(name, None, realm) };
            (it.has_arrived, it.leaving, it.controls_down, it.aim, it.hint) = from.get()?;
            (it.last_press, it.recorded_aim) = (from.get()?, it.aim);
            sound(it.last_press <= Some(from.known.now))?;
            it.leaving = it.leaving.or(is_remote.then_some(LeaveReason::Timeout));
            remote += usize::from(is_remote);
            *place.ok_or(Flaw::Unsound)? = Some(Box::new(it));
            self.enrol(seat, member.id);
        }
        ensure_room(remote * size_of::<usize>())?;
        self.spares.reserve(remote);
        self.last_id = from.get_if(|it| *it >= self.last_id)?;
        Ok(())
    }
}

impl Index<Seat> for Seats {
    type Output = Player;

    #[inline]
    fn index(&self, seat: Seat) -> &Player {
        self.seats[usize::from(seat.0)].as_ref().expect("a seat outlived its player")
    }
}

impl IndexMut<Seat> for Seats {
    #[inline]
    fn index_mut(&mut self, seat: Seat) -> &mut Player {
        self.seats[usize::from(seat.0)].as_mut().expect("a seat outlived its player")
    }
}
