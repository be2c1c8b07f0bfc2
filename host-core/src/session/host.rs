//! A session's changing state, and the view through which every rule works on it.

use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::ops::{Index, IndexMut};

use pipit_interp::room::{NoRoom, filled, reserved};

use super::half::{Half, HalfId, Realm, RealmId, Stamp};
use super::roster::{Player, Seat};
use super::schedule::Scheduler;
use super::sounds::Voices;
use crate::catalog::{Catalog, ModId, Program};
use crate::platform::{Audio, Physics, Ui};
use crate::refusal::Refusal;
use crate::transcript::{Emitter, Origin};
use crate::world::World;
use crate::{EventKind, HalfReport, Level, Limits, Queue, Side, cost, legacy};

pub(crate) struct State {
    pub(crate) server: Realm,
    pub(super) seats: Vec<Option<Box<Player>>>,
    /// The seats that are taken, in the order of their players' ids.
    pub(super) roster: Vec<Seat>,
    pub(super) players_joined: u64,
    pub(super) scheduler: Scheduler,
    /// Halves that wait to be loaded again.
    pub(super) restarts: VecDeque<HalfId>,
    /// Server halves that have failed, each with the index from which its entities have yet to go.
    pub(super) sweeps: VecDeque<(HalfId, u32)>,
    /// No request times out and no sleeper wakes before this tick.
    pub(super) next_timer: u64,
    pub(super) voices: Voices,
    pub(crate) world: World,
    /// Whether the host gives each arrival a body.
    pub(crate) is_placing: bool,
    pub(super) is_over: bool,
    pub(super) pool_bytes_used: u64,
    pub(super) guest_allocations: u64,
    pub(super) reports: Vec<HalfReport>,
    /// Room to convert one log line in. It is taken out while it is in use.
    pub(crate) line_buffer: Vec<u8>,
    pub(super) events_raised: u64,
    #[cfg_attr(not(feature = "legacy"), expect(dead_code))]
    pub(crate) channels: legacy::Channels,
    #[cfg(feature = "net")]
    pub(super) net: super::remote::Net,
}

impl State {
    pub(crate) fn new(catalog: &Catalog, reports: Vec<HalfReport>) -> Result<Self, NoRoom> {
        let seats = catalog.limits.players_max as usize;
        let halves =
            catalog.programs(Side::Server).len() + seats * catalog.programs(Side::Client).len();
        let mut empty_seats = reserved(seats)?;
        empty_seats.resize_with(seats, || None);
        Ok(Self {
            server: Realm::new(catalog, Side::Server)?,
            seats: empty_seats,
            roster: reserved(seats)?,
            players_joined: 0,
            scheduler: Scheduler::new(halves)?,
            restarts: reserved(halves)?.into(),
            sweeps: reserved(catalog.programs(Side::Server).len())?.into(),
            next_timer: u64::MAX,
            voices: Voices::default(),
            world: World::new(catalog)?,
            is_placing: true,
            is_over: false,
            pool_bytes_used: 0,
            guest_allocations: 0,
            reports,
            line_buffer: filled(0, Limits::LOG_LINE_BYTES_MAX)?,
            events_raised: 0,
            channels: legacy::Channels::new(catalog)?,
            #[cfg(feature = "net")]
            net: Default::default(),
        })
    }

    /// Whether another machine runs the server halves and moves the world.
    #[inline]
    pub(super) fn is_joiner(&self) -> bool {
        cfg_select! {
        feature = "net" => self.net.is_joiner(),
        _ => false,
        }
    }

    /// The server's realm, then each player's.
    pub(super) fn realm_at(&self, position: usize) -> Option<RealmId> {
        match position.checked_sub(1) {
            None => Some(RealmId::SERVER),
            Some(index) => self.roster.get(index).map(|&seat| seat.into()),
        }
    }

    pub(crate) fn origin<'a>(&'a self, catalog: &'a Catalog, half: HalfId) -> Origin<'a> {
        Origin { mod_id: Some(&catalog[catalog[half].owner].id), ..self.realm_origin(half.realm) }
    }

    pub(crate) fn realm_origin(&self, realm: RealmId) -> Origin<'_> {
        let player = realm.seat().map(|seat| &self[seat]);
        let realm = player.map_or(crate::Realm::Server, |it| crate::Realm::Client {
            player: it.member.id,
            name: &it.name,
        });
        Origin { mod_id: None, realm }
    }
}

impl Index<Seat> for State {
    type Output = Player;

    fn index(&self, seat: Seat) -> &Player {
        self.seats[usize::from(seat.0)].as_ref().expect("a seat outlived its player")
    }
}

impl IndexMut<Seat> for State {
    fn index_mut(&mut self, seat: Seat) -> &mut Player {
        self.seats[usize::from(seat.0)].as_mut().expect("a seat outlived its player")
    }
}

impl Index<RealmId> for State {
    type Output = Realm;

    #[inline]
    fn index(&self, id: RealmId) -> &Realm {
        id.seat().map_or(&self.server, |seat| &self[seat].realm)
    }
}

impl IndexMut<RealmId> for State {
    #[inline]
    fn index_mut(&mut self, id: RealmId) -> &mut Realm {
        match id.seat() {
            None => &mut self.server,
            Some(seat) => &mut self[seat].realm,
        }
    }
}

impl Index<HalfId> for State {
    type Output = Half;

    #[inline]
    fn index(&self, id: HalfId) -> &Half {
        &self[id.realm].halves[usize::from(id.index)]
    }
}

impl IndexMut<HalfId> for State {
    #[inline]
    fn index_mut(&mut self, id: HalfId) -> &mut Half {
        &mut self[id.realm].halves[usize::from(id.index)]
    }
}

impl Index<HalfId> for Catalog {
    type Output = Program;

    #[inline]
    fn index(&self, id: HalfId) -> &Program {
        &self.programs(id.realm.side())[usize::from(id.index)]
    }
}

/// A session and its platform, borrowed for one call from the port.
pub(crate) struct Host<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) state: &'a mut State,
    pub(crate) out: Emitter<'a>,
    pub(crate) physics: &'a mut dyn Physics,
    pub(crate) audio: &'a mut dyn Audio,
    pub(crate) ui: &'a mut dyn Ui,
    /// Fuel that the running half owes for what the host has just done.
    pub(crate) work: u64,
}

impl Host<'_> {
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.out.tick
    }

    /// Gives an event its identity, once for all who hear it.
    #[inline]
    pub(crate) fn stamp(&mut self) -> Stamp {
        self.state.events_raised += 1;
        Stamp { tick: self.now(), serial: self.state.events_raised }
    }

    #[inline]
    pub(crate) fn emit(&mut self, level: Level, half: HalfId, kind: EventKind<'_>) {
        self.out.emit(level, self.state.origin(self.catalog, half), kind);
    }

    /// Emits an event of the server realm, about a mod or about none.
    pub(crate) fn emit_about(&mut self, level: Level, about: Option<ModId>, kind: EventKind<'_>) {
        self.work += cost::EVENT;
        self.out.emit(
            level,
            Origin { mod_id: about.map(|id| self.catalog[id].id.as_str()), ..Origin::HOST },
            kind,
        );
    }

    pub(super) fn report(&mut self, half: HalfId) -> &mut HalfReport {
        &mut self.state.reports[self.catalog[half].report]
    }

    /// The server halves, then those of each player.
    pub(super) fn for_each_half(&mut self, mut visit: impl FnMut(&mut Self, HalfId)) {
        let mut position = 0;
        while let Some(realm) = self.state.realm_at(position) {
            position += 1;
            (0..self.state[realm].halves.len() as u16)
                .for_each(|index| visit(self, HalfId { realm, index }));
        }
    }

    /// The server half of a mod, unless it has none or that is out.
    pub(crate) fn server_half(&self, owner: ModId) -> Option<HalfId> {
        let half = HalfId { realm: RealmId::SERVER, index: self.catalog[owner].server? };
        (!self.state[half].is_out()).then_some(half)
    }

    pub(crate) fn note_refusal(&mut self, half: HalfId, call: &str, refusal: &Refusal) {
        self.report(half).refusals += 1;
        self.warn(half, EventKind::Refused { call, code: refusal.code, message: &refusal.message });
        self.work += cost::LINE;
    }

    pub(crate) fn note_shed(&mut self, half: HalfId, queue: Queue) {
        self.report(half).sheds += 1;
        self.warn(half, EventKind::Shed { queue });
    }

    /// A half gets a few warnings a second. The rest are still events, but too low to be printed.
    pub(crate) fn warn(&mut self, half: HalfId, kind: EventKind<'_>) {
        const WARNINGS_BURST: u32 = 8;
        const WARNINGS_PER_SECOND: u32 = 2;
        let (now, tick_rate) = (self.now(), self.catalog.limits.tick_rate);
        let is_allowed =
            self.state[half].warnings.take(now, tick_rate, WARNINGS_PER_SECOND, WARNINGS_BURST);
        self.work += if is_allowed { cost::LINE } else { cost::EVENT };
        self.emit(if is_allowed { Level::Warn } else { Level::Trace }, half, kind);
    }
}
