//! The server's realm and each player's, and how to find, wake and speak of a half in one.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use pipit_interp::room::{NoRoom, filled, reserved};

use super::arena::Arena;
use super::bus::SignalBus;
use super::context::Context;
use super::half::{Half, Phase};
use super::report::{HalfReport, HalfStatus};
use super::scheduler::Scheduler;
use super::seats::Seats;
use super::tally::Tally;
use crate::base::{HalfId, Hook, ModId, RealmId, Refusal, Side, Stamp, cost};
use crate::catalog::{Catalog, HalfFacts};
use crate::event::transcript::Origin;
use crate::event::{EventKind, Level, Queue, Realm};

/// The halves of one realm, and their signal bus.
pub(crate) struct RealmState {
    pub(crate) halves: Vec<Half>,
    pub(crate) bus: SignalBus,
    /// The halves that take ticks, so that the others cost a tick nothing.
    tickers: Vec<u16>,
}

impl RealmState {
    pub(crate) fn new(catalog: &Catalog, side: Side) -> Result<Self, NoRoom> {
        let (all, mut shares) = (catalog.halves(side), 0..);
        let (mut halves, mut tickers) = (reserved(all.len())?, reserved(all.len())?);
        for (index, facts) in (0..).zip(all) {
            let raises = facts.uses.signals || facts.uses.requests;
            halves.push(Half::new(facts, side, raises.then(|| shares.next()).flatten())?);
            tickers.extend(facts.hooks.has(Hook::Tick).then_some(index));
        }
        let arena = Arena::new(shares.start, catalog.arena_share)?;
        let bus = SignalBus::new(arena, catalog.signals.len(), all.len())?;
        Ok(Self { halves, bus, tickers })
    }

    /// Stands for a realm on another machine, so it has no halves and nothing to wait for.
    pub(super) fn elsewhere(arena: Arena) -> Self {
        Self { halves: Vec::new(), bus: SignalBus::unheard(arena), tickers: Vec::new() }
    }
}

pub(crate) struct Realms {
    pub(crate) server: RealmState,
    pub(crate) seats: Seats,
    pub(crate) scheduler: Scheduler,
    pub(crate) reports: Vec<HalfReport>,
    /// No request times out and no sleeper wakes before this tick.
    pub(super) next_timer: u64,
    pub(crate) last_serial: u64,
    /// By mod, for finding who may start.
    pub(super) blocked: Vec<bool>,
    pub(super) tally: Tally,
    /// By mod: whether the game has put it out.
    pub(crate) is_put_out: Vec<bool>,
}

impl Realms {
    pub(crate) fn new(catalog: &Catalog, reports: Vec<HalfReport>) -> Result<Self, NoRoom> {
        Ok(Self {
            server: RealmState::new(catalog, Side::Server)?,
            seats: Seats::new(catalog.limits.players_max)?,
            scheduler: Scheduler::new(catalog.instances_max())?,
            reports,
            next_timer: u64::MAX,
            last_serial: 0,
            blocked: filled(false, catalog.mods.len())?,
            is_put_out: filled(false, catalog.mods.len())?,
            tally: Tally::new(catalog)?,
        })
    }

    /// Gives an event its identity, once for all who hear it.
    #[inline]
    pub(crate) fn stamp(&mut self, now: u64) -> Stamp {
        self.last_serial += 1;
        Stamp { tick: now, serial: self.last_serial }
    }

    /// The server's realm, then each player's.
    pub(crate) fn all(&self) -> impl Iterator<Item = RealmId> {
        (0..).map_while(|position| self.at(position))
    }

    /// One of [`all`](Self::all), for a loop that changes them on its way.
    pub(crate) fn at(&self, position: usize) -> Option<RealmId> {
        match position.checked_sub(1) {
            None => Some(RealmId::SERVER),
            Some(index) => self.seats.roster().get(index).map(|&seat| seat.into()),
        }
    }

    pub(crate) fn halves_of(&self, realm: RealmId) -> impl Iterator<Item = HalfId> + use<> {
        (0..self[realm].halves.len() as u16).map(move |index| realm.half(index))
    }

    /// The server halves, then those of each player.
    pub(crate) fn for_each_half(&mut self, mut visit: impl FnMut(&mut Self, HalfId)) {
        let mut position = 0;
        while let Some(realm) = self.at(position) {
            position += 1;
            self.halves_of(realm).for_each(|half| visit(self, half));
        }
    }

    /// The server half of a mod, unless it has none or that is out.
    pub(crate) fn server_half(&self, catalog: &Catalog, owner: ModId) -> Option<HalfId> {
        let half = RealmId::SERVER.half(catalog[owner].server?);
        (!self[half].is_out()).then_some(half)
    }

    /// Tells the scheduler that a half may have work.
    #[inline]
    pub(crate) fn wake(&mut self, id: HalfId) {
        let (half, scheduler) = self.with_scheduler(id);
        if matches!(half.phase, Phase::InitDue | Phase::InInit | Phase::Up) {
            scheduler.wake(id, &mut half.account);
        }
    }

    #[inline]
    pub(crate) fn with_scheduler(&mut self, id: HalfId) -> (&mut Half, &mut Scheduler) {
        let realm = match id.realm.seat() {
            None => &mut self.server,
            Some(seat) => &mut self.seats[seat].realm,
        };
        (&mut realm.halves[usize::from(id.index)], &mut self.scheduler)
    }

    pub(crate) fn queue_ticks(&mut self, cx: &Context<'_>) {
        let (stamp, mut position) = (self.stamp(cx.now()), 0);
        while let Some(realm) = self.at(position) {
            position += 1;
            for ticker in 0..self[realm].tickers.len() {
                let id = realm.half(self[realm].tickers[ticker]);
                if self[id].phase == Phase::Up {
                    let is_dropped = self[id].inbox.offer_tick(stamp);
                    self.report(cx.catalog, id).ticks_dropped += u64::from(is_dropped);
                    self.wake(id);
                }
            }
        }
    }

    pub(crate) fn report(&mut self, catalog: &Catalog, half: HalfId) -> &mut HalfReport {
        &mut self.reports[catalog[half].report]
    }

    pub(crate) fn origin<'a>(&'a self, realm: RealmId, about: Origin<'a>) -> Origin<'a> {
        let player = realm.seat().map(|seat| &self.seats[seat]);
        let realm = player
            .map_or(Realm::Server, |it| Realm::Client { player: it.member.id, name: &it.name });
        Origin { realm, ..about }
    }

    /// Emits an event about a half.
    #[inline]
    pub(crate) fn emit(
        &self,
        cx: &mut Context<'_>,
        level: Level,
        half: HalfId,
        kind: EventKind<'_>,
    ) {
        cx.out.emit(
            level,
            self.origin(half.realm, cx.catalog[cx.catalog[half].owner].origin()),
            kind,
        );
    }

    pub(crate) fn warn(&mut self, cx: &mut Context<'_>, half: HalfId, kind: EventKind<'_>) {
        let level = self.take_warning(cx, half);
        self.emit(cx, level, half, kind);
    }

    /// A half gets a few warnings a second. The rest are still events, but too low to be printed.
    pub(super) fn take_warning(&mut self, cx: &mut Context<'_>, half: HalfId) -> Level {
        const WARNINGS_BURST: u32 = 8;
        const WARNINGS_PER_SECOND: u32 = 2;
        let (now, tick_rate) = (cx.now(), cx.catalog.limits.tick_rate);
        let is_allowed =
            self[half].warnings.take(now, tick_rate, WARNINGS_PER_SECOND, WARNINGS_BURST);
        cx.work += if is_allowed { cost::LINE } else { cost::EVENT };
        if is_allowed { Level::Warn } else { Level::Trace }
    }

    pub(crate) fn note_refusal(
        &mut self,
        cx: &mut Context<'_>,
        half: HalfId,
        call: &str,
        refusal: &Refusal,
    ) {
        self.report(cx.catalog, half).refusals += 1;
        self.warn(
            cx,
            half,
            EventKind::Refused { call, code: refusal.code, message: &refusal.message },
        );
        cx.work += cost::LINE;
    }

    pub(crate) fn note_shed(&mut self, cx: &mut Context<'_>, half: HalfId, queue: Queue) {
        self.report(cx.catalog, half).sheds += 1;
        self.warn(cx, half, EventKind::Shed { queue });
    }

    #[inline]
    pub(crate) fn note_backlog(&mut self, cx: &mut Context<'_>, half: HalfId) {
        if let Some(backlog) = self[half].inbox.changed_backlog() {
            self.emit(cx, Level::Trace, half, EventKind::Queued { backlog });
        }
    }

    /// Whether a half is to have no further instance: it did not load, or its mod was put out.
    pub(crate) fn is_barred(&self, facts: &HalfFacts) -> bool {
        self.reports[facts.report].status == HalfStatus::NotLoaded
            || self.is_put_out[usize::from(facts.owner.0)]
    }
}

impl Index<RealmId> for Realms {
    type Output = RealmState;

    #[inline]
    fn index(&self, id: RealmId) -> &RealmState {
        id.seat().map_or(&self.server, |seat| &self.seats[seat].realm)
    }
}

impl IndexMut<RealmId> for Realms {
    #[inline]
    fn index_mut(&mut self, id: RealmId) -> &mut RealmState {
        match id.seat() {
            None => &mut self.server,
            Some(seat) => &mut self.seats[seat].realm,
        }
    }
}

impl Index<HalfId> for Realms {
    type Output = Half;

    #[inline]
    fn index(&self, id: HalfId) -> &Half {
        &self[id.realm].halves[usize::from(id.index)]
    }
}

impl IndexMut<HalfId> for Realms {
    #[inline]
    fn index_mut(&mut self, id: HalfId) -> &mut Half {
        &mut self[id.realm].halves[usize::from(id.index)]
    }
}
