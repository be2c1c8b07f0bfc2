//! The fixed queues of one half, and the order in which it takes from them.

use alloc::boxed::Box;

use heapless::Deque;
use pipit_interp::room::{NoRoom, boxed};

use super::backlog::Backlog;
use super::bus::Raise;
use super::half::Stamp;
use super::requests::Request;
use super::roster::Member;
use crate::hook::Hooks;
use crate::math::Vec3;
use crate::platform::EntityId;
use crate::{Hook, LeaveReason, Limits, PlayerId, Queue, Side};

/// A queue that exists only for a half that has the hook.
type Optional<T, const N: usize> = Option<Box<Deque<T, N>>>;

pub(crate) struct Inbox {
    pub(super) signals: Optional<Raise, { Limits::SIGNAL_INBOX_MAX }>,
    pub(super) requests: Optional<Request, { Limits::REQUEST_QUEUE_MAX }>,
    pub(super) roster: Optional<RosterEvent, { Limits::ROSTER_QUEUE_MAX }>,
    pub(super) inputs: Optional<InputEdge, { Limits::INPUT_QUEUE_MAX }>,
    world: Optional<WorldEvent, { Limits::WORLD_QUEUE_MAX }>,
    pub(super) tick: Option<Stamp>,
    /// The tick that its next `dt` counts from.
    pub(super) last_tick: Option<u64>,
    events_since_tick: u32,
    /// It has been told of every present player up to this id.
    pub(super) joins_told: u64,
    /// What the log was last told.
    backlog: Backlog,
    side: Side,
}

#[derive(Clone, Copy)]
pub(super) struct RosterEvent {
    pub(super) stamp: Stamp,
    pub(super) member: Member,
    /// `None` for a join.
    pub(super) left: Option<LeaveReason>,
}

#[derive(Clone, Copy)]
pub(crate) struct InputEdge {
    pub(super) stamp: Stamp,
    pub(crate) hook: u32,
    pub(crate) is_pressed: bool,
}

/// Each has its entity's archetype, since the entity may be gone by the time that it is handled.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "legacy"), expect(dead_code))]
pub(crate) enum WorldEvent {
    Press {
        stamp: Stamp,
        entity: EntityId,
        archetype: u32,
        player: PlayerId,
        point: Vec3,
        distance: f32,
    },
    /// `ends` is the serial of the start that this edge closes.
    Touch {
        stamp: Stamp,
        entity: EntityId,
        archetype: u32,
        toucher: Toucher,
        point: Vec3,
        ends: Option<u64>,
    },
}

/// The other side of a touch, as it was when the touch began.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Toucher {
    Player(PlayerId),
    Entity(EntityId),
    Map,
}

impl WorldEvent {
    pub(super) fn stamp(&self) -> Stamp {
        let (Self::Press { stamp, .. } | Self::Touch { stamp, .. }) = *self;
        stamp
    }

    fn ends(&self) -> Option<u64> {
        if let Self::Touch { ends, .. } = *self { ends } else { None }
    }
}

pub(super) enum Due {
    Tick(Stamp),
    Signal(Raise),
    Request(Request),
    Roster(RosterEvent),
    Input(InputEdge),
    World(WorldEvent),
}

/// What became of a press or a touch that was offered to a queue.
pub(crate) struct Offered {
    /// It is queued, or it ended a touch that the mod now never hears of.
    pub(crate) is_settled: bool,
    /// What was lost to make room.
    pub(crate) shed: Option<Queue>,
}

impl Inbox {
    pub(super) fn new(hooks: Hooks, side: Side) -> Result<Self, NoRoom> {
        Ok(Self {
            signals: hooks.has(Hook::Signal).then(boxed).transpose()?,
            requests: hooks.has(Hook::Request).then(boxed).transpose()?,
            roster: hooks.has(Hook::Join).then(boxed).transpose()?,
            inputs: hooks.has(Hook::Input).then(boxed).transpose()?,
            world: (hooks.has(Hook::Interact) || hooks.has(Hook::Contact))
                .then(boxed)
                .transpose()?,
            tick: None,
            last_tick: None,
            events_since_tick: 0,
            joins_told: 0,
            backlog: Backlog::default(),
            side,
        })
    }

    /// A server half takes events in the order that they were raised, and a client half its signals
    /// before its input. The tick comes last, unless too many events have gone before it.
    #[inline]
    pub(super) fn take_next(&mut self) -> Option<Due> {
        if self.events_since_tick < Limits::EVENTS_BETWEEN_TICKS_MAX || self.tick.is_none() {
            let event = self.take_event();
            if event.is_some() {
                self.events_since_tick = self.events_since_tick.saturating_add(1);
                return event;
            }
        }
        let tick = self.tick.take()?;
        self.events_since_tick = 0;
        Some(Due::Tick(tick))
    }

    #[inline]
    fn take_event(&mut self) -> Option<Due> {
        if self.side == Side::Client {
            return pop(&mut self.signals)
                .map(Due::Signal)
                .or_else(|| pop(&mut self.inputs).map(Due::Input));
        }
        let serials = self.first_serials();
        match serials.iter().position(|serial| {
            serial.is_some() && serials.iter().flatten().min() == serial.as_ref()
        })? {
            0 => pop(&mut self.signals).map(Due::Signal),
            1 => pop(&mut self.requests).map(Due::Request),
            2 => pop(&mut self.roster).map(Due::Roster),
            _ => pop(&mut self.world).map(Due::World),
        }
    }

    #[inline]
    fn first_serials(&self) -> [Option<u64>; 4] {
        [
            front(&self.signals).map(|it| it.stamp.serial),
            front(&self.requests).map(|it| it.asker.stamp.serial),
            front(&self.roster).map(|it| it.stamp.serial),
            front(&self.world).map(|it| it.stamp().serial),
        ]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tick.is_none() && front(&self.inputs).is_none() && self.first_serials() == [None; 4]
    }

    /// How deep its queues are, if that differs from the last time.
    #[inline]
    pub(super) fn changed_backlog(&mut self) -> Option<Backlog> {
        let now = Backlog {
            signals: depth(&self.signals),
            requests: depth(&self.requests),
            roster: depth(&self.roster),
            world: depth(&self.world),
            inputs: depth(&self.inputs),
        };
        (core::mem::replace(&mut self.backlog, now) != now).then_some(now)
    }

    /// Takes anything at all, for a half that is being emptied.
    pub(super) fn discard_next(&mut self) -> Option<Due> {
        (self.last_tick, self.joins_told) = (None, 0);
        self.take_next()
    }

    /// A full queue gives up its oldest press, or else a touch whose two edges are both here.
    pub(crate) fn offer(&mut self, event: WorldEvent) -> Offered {
        let Some(queue) = &mut self.world else { return Offered { is_settled: true, shed: None } };
        let mut shed = None;
        if let Some(oldest) =
            queue.front().filter(|_| queue.is_full()).map(|event| event.stamp().serial)
        {
            // Edges leave from the front or in pairs, so a start is here if it is no older than that.
            let is_whole = |event: &&WorldEvent| event.ends().is_some_and(|start| start >= oldest);
            let is_press = |event: &&WorldEvent| matches!(event, WorldEvent::Press { .. });
            let press = queue.iter().chain([&event]).find(is_press);
            let Some(&victim) = press.or_else(|| queue.iter().chain([&event]).find(is_whole))
            else {
                return Offered { is_settled: false, shed: None };
            };
            queue.retain(|event| {
                event.stamp() != victim.stamp() && Some(event.stamp().serial) != victim.ends()
            });
            shed = Some(if victim.ends().is_some() { Queue::Touches } else { Queue::Presses });
            if victim.stamp() == event.stamp() {
                return Offered { is_settled: true, shed };
            }
        }
        Offered { is_settled: queue.push_back(event).is_ok(), shed }
    }

    pub(crate) fn has_event_of(&self, subject: EntityId) -> bool {
        self.world.iter().flat_map(|queue| queue.iter()).any(|event| {
            let (WorldEvent::Press { entity, .. } | WorldEvent::Touch { entity, .. }) = *event;
            entity == subject
        })
    }

    pub(super) fn forget_presses_of(&mut self, gone: PlayerId) {
        if let Some(queue) = &mut self.world {
            queue.retain(
                |event| !matches!(*event, WorldEvent::Press { player, .. } if player == gone),
            );
        }
    }
}

#[inline]
fn depth<T, const N: usize>(queue: &Optional<T, N>) -> u8 {
    const { assert!(N <= u8::MAX as usize) };
    queue.as_ref().map_or(0, |queue| queue.len() as u8)
}

#[inline]
fn front<T, const N: usize>(queue: &Optional<T, N>) -> Option<&T> {
    queue.as_ref()?.front()
}

#[inline]
fn pop<T, const N: usize>(queue: &mut Optional<T, N>) -> Option<T> {
    queue.as_mut()?.pop_front()
}
