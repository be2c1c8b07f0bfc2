//! One instance of a half, and the call that it has open.

use alloc::{boxed::Box, string::String, vec::Vec};

use pipit_interp::Instance;
use pipit_interp::room::{NoRoom, reserved};

use super::arena::Payload;
use super::asks::Ask;
use super::inbox::Inbox;
use super::output::Streams;
use super::requests::Request;
use super::scheduler::Account;
use super::seats::Member;
use super::signals::RaiseCount;
use super::sounds::SoundQuota;
use super::starting::Start;
use crate::base::{Answer, Controls, EntityId, Hook, Limits, ModId, PlayerId, Rate, Side, Stamp};
use crate::catalog::HalfFacts;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// It waits for the halves before it to start.
    Loaded,
    InitDue,
    InInit,
    Up,
    /// It has failed, and has no instance until it is booted again. Events queue for the new one.
    Down,
    Out,
}

pub(crate) struct Half {
    /// Taken out for the length of its turn.
    pub(crate) guest: Option<Box<Instance>>,
    pub(crate) phase: Phase,
    pub(super) start: Start,
    pub(crate) has_failed: bool,
    pub(crate) call: Option<Call>,
    /// Its latest call went on with a task that had outlived its hook, so an event goes next.
    pub(crate) was_in_background: bool,
    pub(crate) inbox: Inbox,
    pub(crate) asks: Vec<Ask>,
    /// The requests that a half of the game's has heard, and has yet to answer.
    pub(crate) unanswered: Vec<Request>,
    pub(crate) account: Account,
    pub(crate) asleep_until: Option<u64>,
    /// What its guest takes of the pool.
    pub(crate) placed_bytes: u64,
    /// Its share of its bus's arena.
    pub(super) share: Option<u32>,
    pub(super) raises: RaiseCount,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) overlay: String,
    pub(super) overlay_lines: Rate,
    pub(crate) streams: Streams,
    pub(crate) random: u64,
    pub(super) warnings: Rate,
    /// Its entities have once used up their share of the contacts.
    pub(super) was_crowded: bool,
    pub(crate) sounds: SoundQuota,
}

impl Half {
    pub(super) fn new(facts: &HalfFacts, side: Side, share: Option<u32>) -> Result<Self, NoRoom> {
        let if_used = |is_used, capacity| if is_used { capacity } else { 0 };
        let mut bindings = reserved(facts.inputs.len())?;
        bindings.extend(
            facts
                .inputs
                .iter()
                .map(|hook| Binding { controls: hook.default_bindings, is_held: false }),
        );
        Ok(Self {
            guest: None,
            phase: Phase::Loaded,
            start: Start::Queued,
            has_failed: false,
            call: None,
            was_in_background: false,
            inbox: Inbox::new(facts.hooks, side)?,
            asks: reserved(if_used(facts.uses.requests, Limits::OPEN_REQUESTS_MAX))?,
            unanswered: reserved(if_used(
                facts.is_games && facts.hooks.has(Hook::Request),
                Limits::REQUEST_QUEUE_MAX,
            ))?,
            account: Account::default(),
            asleep_until: None,
            placed_bytes: 0,
            share,
            raises: RaiseCount::default(),
            bindings,
            overlay: String::with_capacity(if_used(
                facts.uses.overlay,
                Limits::OVERLAY_CHARS_MAX * 4,
            )),
            overlay_lines: Rate::default(),
            streams: Streams::new(facts.uses.streams)?,
            random: 0,
            warnings: Rate::default(),
            was_crowded: false,
            sounds: SoundQuota::default(),
        })
    }

    pub(crate) fn is_out(&self) -> bool {
        self.phase == Phase::Out
    }

    /// The oldest ask that has its answer.
    pub(crate) fn first_answer(&self) -> Option<(Ask, Answer<Payload>)> {
        self.asks.iter().find_map(|ask| Some((*ask, ask.answer?)))
    }

    #[inline]
    pub(crate) fn has_answer(&self) -> bool {
        self.asks.iter().any(|ask| ask.answer.is_some())
    }
}

/// What one player has bound an input hook to.
pub(crate) struct Binding {
    pub(crate) controls: Controls,
    pub(crate) is_held: bool,
}

/// The call of a hook that is under way.
pub(crate) struct Call {
    pub(crate) hook: Hook,
    /// `None` for `init`, which is no event.
    pub(crate) event: Option<Stamp>,
    pub(crate) cause: Option<Cause>,
    /// The player whose handle is lent to it.
    pub(crate) member: Option<Member>,
    /// The entity that was pressed or touched.
    pub(crate) subject: Option<EntityId>,
    /// The request that it has yet to answer, for as long as anyone waits for that.
    pub(crate) request: Option<Request>,
    /// The latest entity that it has spawned. Only a build for the `pipit` command keeps it.
    pub(crate) last_spawned: Option<EntityId>,
    pub(crate) fuel_before: u64,
    pub(super) lines: u32,
    pub(super) has_cut_log: bool,
    pub(super) ticks_waited: u64,
    /// Waits that overlap count once, so none counts from before this tick.
    pub(super) waited_until: u64,
}

impl Call {
    #[inline]
    pub(crate) fn new(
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
            last_spawned: None,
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
