//! A realm, and one instance of a half in it.

use alloc::{boxed::Box, string::String, vec::Vec};

use pipit_interp::Instance;
use pipit_interp::room::{NoRoom, reserved};

use super::bus::{Bus, Raises};
use super::inbox::Inbox;
use super::input::Binding;
use super::output::Output;
use super::requests::{Ask, Request};
use super::roster::{Member, Seat};
use crate::catalog::{Catalog, ModId, Program};
use crate::platform::EntityId;
use crate::{Hook, Limits, PlayerId, Side};

/// The server's realm, or that of the player in a seat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RealmId(u16);

impl RealmId {
    pub(crate) const SERVER: Self = Self(u16::MAX);

    #[inline]
    pub(crate) fn seat(self) -> Option<Seat> {
        (self != Self::SERVER).then_some(Seat(self.0))
    }

    #[inline]
    pub(crate) fn side(self) -> Side {
        if self == Self::SERVER { Side::Server } else { Side::Client }
    }
}

impl From<Seat> for RealmId {
    fn from(seat: Seat) -> Self {
        Self(seat.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct HalfId {
    pub(crate) realm: RealmId,
    /// Among its realm's halves, and among the programs of its side.
    pub(crate) index: u16,
}

pub(crate) struct Realm {
    pub(super) halves: Vec<Half>,
    pub(crate) bus: Bus,
    /// The halves that take ticks, so that the others cost a tick nothing.
    pub(super) tickers: Vec<u16>,
    /// How many halves have been told to run `init`. The last of them may still be at it.
    pub(super) started: u16,
}

impl Realm {
    pub(super) fn new(catalog: &Catalog, side: Side) -> Result<Self, NoRoom> {
        let (programs, mut shares) = (catalog.programs(side), 0..);
        let (mut halves, mut tickers) = (reserved(programs.len())?, reserved(programs.len())?);
        for (index, program) in (0..).zip(programs) {
            let raises = program.uses.signals || program.uses.requests;
            halves.push(Half::new(program, side, raises.then(|| shares.next()).flatten())?);
            tickers.extend(program.hooks.has(Hook::Tick).then_some(index));
        }
        let bus = Bus::new(catalog, programs.len(), shares.start)?;
        Ok(Self { halves, bus, tickers, started: 0 })
    }

    /// Stands for a realm on another machine, so it has no halves and nothing to wait for.
    #[cfg(feature = "net")]
    pub(super) fn elsewhere(shares: u32, limits: &Limits) -> Result<Self, NoRoom> {
        let bus = Bus::unheard(super::arena::Arena::new(shares, limits.arena_share_bytes)?);
        Ok(Self { halves: Vec::new(), bus, tickers: Vec::new(), started: 0 })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// It waits for the halves before it to start.
    Loaded,
    InitDue,
    InInit,
    Up,
    /// It has failed, and has no instance until it is loaded again. Events queue for the new one.
    Down,
    Out,
}

pub(crate) struct Half {
    /// Taken out for the length of its turn.
    pub(super) guest: Option<Box<Instance>>,
    pub(super) phase: Phase,
    pub(super) has_failed: bool,
    pub(crate) call: Option<Call>,
    pub(crate) inbox: Inbox,
    pub(super) asks: Vec<Ask>,
    /// It is in the scheduler's queues, or taking its turn.
    pub(super) is_scheduled: bool,
    /// Fuel that it has used beyond its share, and must sit out.
    pub(super) debt: u64,
    pub(super) has_overdrawn: bool,
    pub(super) asleep_until: Option<u64>,
    /// Its share of its bus's arena.
    pub(super) share: Option<u32>,
    pub(super) raises: Raises,
    pub(super) bindings: Vec<Binding>,
    pub(super) overlay: String,
    pub(super) overlay_lines: Rate,
    pub(super) output: Output,
    pub(crate) random: u64,
    pub(super) warnings: Rate,
    pub(super) sound_rate: Rate,
    /// When each of its sounds ends.
    pub(super) sounds: heapless::Vec<u64, { Limits::SOUNDS_PER_HALF_MAX }>,
}

impl Half {
    fn new(program: &Program, side: Side, share: Option<u32>) -> Result<Self, NoRoom> {
        let room = |is_used, capacity| if is_used { capacity } else { 0 };
        let mut bindings = reserved(program.inputs.len())?;
        bindings.extend(program.inputs.iter().map(|hook| Binding::new(hook.default_bindings)));
        Ok(Self {
            guest: None,
            phase: Phase::Loaded,
            has_failed: false,
            call: None,
            inbox: Inbox::new(program.hooks, side)?,
            asks: reserved(room(program.uses.requests, Limits::OPEN_REQUESTS_MAX))?,
            is_scheduled: false,
            debt: 0,
            has_overdrawn: false,
            asleep_until: None,
            share,
            raises: Raises::default(),
            bindings,
            overlay: String::with_capacity(room(
                program.uses.overlay,
                Limits::OVERLAY_CHARS_MAX * 4,
            )),
            overlay_lines: Rate::default(),
            output: Output::new(program.uses.streams)?,
            random: 0,
            warnings: Rate::default(),
            sound_rate: Rate::default(),
            sounds: heapless::Vec::new(),
        })
    }

    pub(crate) fn is_out(&self) -> bool {
        self.phase == Phase::Out
    }
}

/// The call of a hook that is under way.
pub(crate) struct Call {
    pub(super) hook: Hook,
    /// `None` for `init`, which is no event.
    pub(crate) event: Option<Stamp>,
    pub(crate) cause: Option<Cause>,
    /// The player whose handle is lent to it.
    pub(crate) member: Option<Member>,
    /// The entity that was pressed or touched.
    pub(crate) subject: Option<EntityId>,
    /// The request that it has yet to answer, for as long as anyone waits for that.
    pub(super) request: Option<Request>,
    pub(super) fuel_before: u64,
    pub(super) lines: u32,
    pub(super) has_cut_log: bool,
    pub(super) ticks_waited: u64,
    /// Waits that overlap count once, so none counts from before this tick.
    pub(super) waited_until: u64,
}

impl Call {
    #[inline]
    pub(super) fn new(
        hook: Hook,
        event: Option<Stamp>,
        cause: Option<Cause>,
        fuel_before: u64,
    ) -> Self {
        Self {
            hook,
            event,
            cause,
            member: None,
            subject: None,
            request: None,
            fuel_before,
            lines: 0,
            has_cut_log: false,
            ticks_waited: 0,
            waited_until: 0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Engine,
    Player(PlayerId),
    Mod(ModId),
}

/// An event's identity. Serials rise through a session, so they also order its queues.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) tick: u64,
    pub(crate) serial: u64,
}

/// A token bucket, kept as the moment at which it will be full again.
#[derive(Default)]
pub(crate) struct Rate {
    /// In ticks times tokens per second, so that nothing is rounded.
    full_at: u64,
}

impl Rate {
    pub(crate) fn take(&mut self, now: u64, tick_rate: u32, per_second: u32, burst: u32) -> bool {
        let (now, token) = (now * u64::from(per_second), u64::from(tick_rate));
        let full_at = self.full_at.max(now) + token;
        let has_token = full_at <= now + u64::from(burst) * token;
        if has_token {
            self.full_at = full_at;
        }
        has_token
    }
}
