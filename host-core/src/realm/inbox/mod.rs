//! The fixed queues of one half, and the order in which it takes from them.

use alloc::boxed::Box;

use heapless::Deque;
use pipit_interp::room::{NoRoom, boxed};

use super::bus::Raise;
use super::requests::Request;
use super::seats::Member;
use crate::base::math::Vec3;
use crate::base::{EntityId, Fault, Hook, Hooks, LeaveReason, Limits, PlayerId, Side, Stamp};
use crate::event::{Backlog, Queue};

/// A queue that exists only for a half that has the hook.
type Optional<T, const N: usize> = Option<Box<Deque<T, N>>>;

pub(crate) struct Inbox {
    pub(crate) signals: Optional<Raise, { Limits::SIGNAL_INBOX_MAX }>,
    pub(crate) requests: Optional<Request, { Limits::REQUEST_QUEUE_MAX }>,
    roster: Optional<RosterEvent, { Limits::ROSTER_QUEUE_MAX }>,
    pub(crate) inputs: Optional<InputEdge, { Limits::INPUT_QUEUE_MAX }>,
    world: Optional<WorldEvent, { Limits::WORLD_QUEUE_MAX }>,
    tick: Option<Stamp>,
    /// The tick that its next `dt` counts from.
    last_tick: Option<u64>,
    events_since_tick: u32,
    /// It has been told of every present player up to this id.
    pub(crate) joins_told: u64,
    /// What the log was last told.
    backlog: Backlog,
    side: Side,
}

#[derive(Clone, Copy)]
pub(crate) struct RosterEvent {
    pub(crate) stamp: Stamp,
    pub(crate) member: Member,
    /// `None` for a join.
    pub(crate) left: Option<LeaveReason>,
}

#[derive(Clone, Copy)]
pub(crate) struct InputEdge {
    pub(crate) stamp: Stamp,
    pub(crate) hook: u32,
    pub(crate) is_pressed: bool,
}

/// Each has its entity's archetype, since the entity may be gone by the time that it is handled.
#[derive(Clone, Copy)]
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
    pub(crate) fn stamp(&self) -> Stamp {
        let (Self::Press { stamp, .. } | Self::Touch { stamp, .. }) = *self;
        stamp
    }

    fn queue(&self) -> Queue {
        if let Self::Press { .. } = self { Queue::Presses } else { Queue::Touches }
    }

    fn ends(&self) -> Option<u64> {
        if let Self::Touch { ends, .. } = *self { ends } else { None }
    }
}

pub(crate) enum Due {
    /// With the ticks since the last one that the half was given.
    Tick(Stamp, u64),
    Signal(Raise),
    Request(Request),
    Roster(RosterEvent),
    Input(InputEdge),
    World(WorldEvent),
}

/// What became of a press or a touch that was offered to a queue.
pub(crate) struct Offered {
    /// It is queued, or it ended a touch that the mod now never hears of.
    pub(crate) is_taken: bool,
    /// What was lost: something older that made way, or else the event itself.
    pub(crate) shed: Option<Queue>,
}

impl Inbox {
    pub(crate) fn new(hooks: Hooks, side: Side) -> Result<Self, NoRoom> {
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
    pub(crate) fn take_next(&mut self) -> Option<Due> {
        if self.events_since_tick < Limits::EVENTS_BETWEEN_TICKS_MAX || self.tick.is_none() {
            let event = self.take_event();
            if event.is_some() {
                self.events_since_tick = self.events_since_tick.saturating_add(1);
                return event;
            }
        }
        let tick = self.tick.take()?;
        self.events_since_tick = 0;
        let last = self.last_tick.replace(tick.tick).unwrap_or(tick.tick - 1);
        Some(Due::Tick(tick, tick.tick - last))
    }

    /// Lets a tick that waits go next.
    pub(crate) fn hurry_tick(&mut self) {
        if self.tick.is_some() {
            self.events_since_tick = Limits::EVENTS_BETWEEN_TICKS_MAX;
        }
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

    pub(crate) fn is_empty(&self) -> bool {
        self.tick.is_none() && front(&self.inputs).is_none() && self.first_serials() == [None; 4]
    }

    /// How deep its queues are, if that differs from the last time.
    #[inline]
    pub(crate) fn changed_backlog(&mut self) -> Option<Backlog> {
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
    pub(crate) fn discard_next(&mut self) -> Option<Due> {
        let due = self.take_next();
        (self.last_tick, self.joins_told) = (None, 0);
        due
    }

    /// Gives whether it takes the place of a tick that the half was too slow for.
    #[inline]
    pub(super) fn offer_tick(&mut self, stamp: Stamp) -> bool {
        self.last_tick.get_or_insert(stamp.tick - 1);
        self.tick.replace(stamp).is_some()
    }

    /// A join or a leave is never shed. A full queue can only forget a visit that it holds whole.
    /// Gives whether the event is queued.
    pub(crate) fn offer_roster(&mut self, event: RosterEvent) -> Result<bool, Fault> {
        let Some(queue) = &mut self.roster else { return Ok(false) };
        if queue.is_full() {
            let has_join =
                |player| queue.iter().any(|it| it.left.is_none() && it.member.id == player);
            let mut leaves =
                core::iter::once(&event).chain(queue.iter()).filter(|it| it.left.is_some());
            let visitor =
                leaves.find(|it| has_join(it.member.id)).ok_or(Fault::RosterOverflow)?.member.id;
            queue.retain(|it| it.member.id != visitor);
            if visitor == event.member.id {
                return Ok(false);
            }
        }
        assert!(queue.push_back(event).is_ok(), "a full queue has just forgotten a visit");
        Ok(true)
    }

    /// Whether an old join may be replayed to it now. Half of its queue is kept free for news.
    pub(crate) fn takes_replayed_join(&self) -> bool {
        self.roster.as_ref().is_some_and(|queue| queue.len() < Limits::ROSTER_QUEUE_MAX / 2)
    }

    /// A full queue gives up its oldest press, or else a touch whose two edges are both here.
    pub(super) fn offer_world(&mut self, event: WorldEvent) -> Offered {
        let Some(queue) = &mut self.world else { return Offered { is_taken: true, shed: None } };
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
                return Offered {
                    is_taken: false,
                    shed: event.ends().is_none().then(|| event.queue()),
                };
            };
            queue.retain(|event| {
                event.stamp() != victim.stamp() && Some(event.stamp().serial) != victim.ends()
            });
            shed = Some(victim.queue());
            if victim.stamp() == event.stamp() {
                return Offered { is_taken: true, shed };
            }
        }
        assert!(queue.push_back(event).is_ok(), "a full queue has just given something up");
        Offered { is_taken: true, shed }
    }

    pub(super) fn is_world_half_full(&self) -> bool {
        usize::from(depth(&self.world)) >= Limits::WORLD_QUEUE_MAX / 2
    }

    pub(crate) fn has_event_of(&self, subject: EntityId) -> bool {
        self.world.iter().flat_map(|queue| queue.iter()).any(|event| {
            let (WorldEvent::Press { entity, .. } | WorldEvent::Touch { entity, .. }) = *event;
            entity == subject
        })
    }

    pub(crate) fn forget_presses_of(&mut self, gone: PlayerId) {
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

mod save;
#[cfg(test)]
mod tests;
