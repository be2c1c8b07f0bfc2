//! The one way from the world to the halves.

use core::{fmt, mem};

use super::context::Context;
use super::inbox::{Offered, WorldEvent};
use super::realms::Realms;
use crate::base::{EntityId, ModId, Stamp};
use crate::catalog::Catalog;
use crate::event::{EventKind, Level};

/// The server halves' queues of presses and touches, by mod.
pub(crate) struct WorldInboxes<'a>(&'a mut Realms);

impl Realms {
    pub(crate) fn world_inboxes(&mut self) -> WorldInboxes<'_> {
        WorldInboxes(self)
    }
}

impl WorldInboxes<'_> {
    pub(crate) fn stamp(&mut self, now: u64) -> Stamp {
        self.0.stamp(now)
    }

    pub(crate) fn hears(&self, catalog: &Catalog, hearer: ModId) -> bool {
        self.0.server_half(catalog, hearer).is_some()
    }

    /// Gives `false` if the event was turned away, and `None` if the mod has no half to hear it.
    ///
    /// What is turned away is shed, except for the end of a touch, which is to be offered again.
    pub(crate) fn offer(
        &mut self,
        cx: &mut Context<'_>,
        to: ModId,
        event: WorldEvent,
    ) -> Option<bool> {
        let half = self.0.server_half(cx.catalog, to)?;
        let Offered { is_taken, shed } = self.0[half].inbox.offer_world(event);
        shed.into_iter().for_each(|queue| self.0.note_shed(cx, half, queue));
        self.0.wake(half);
        Some(is_taken)
    }

    pub(crate) fn is_half_full(&self, catalog: &Catalog, hearer: ModId) -> bool {
        self.0
            .server_half(catalog, hearer)
            .is_some_and(|half| self.0[half].inbox.is_world_half_full())
    }

    pub(crate) fn has_event_of(&self, catalog: &Catalog, hearer: ModId, entity: EntityId) -> bool {
        self.0
            .server_half(catalog, hearer)
            .is_some_and(|half| self.0[half].inbox.has_event_of(entity))
    }

    /// The touches that fill a share also flood a queue, whose warnings must not drown this one.
    pub(crate) fn warn_of_crowding(
        &mut self,
        cx: &mut Context<'_>,
        spawner: ModId,
        message: fmt::Arguments<'_>,
    ) {
        let Some(half) = self.0.server_half(cx.catalog, spawner) else { return };
        let (is_repeat, level) =
            (mem::replace(&mut self.0[half].was_crowded, true), self.0.take_warning(cx, half));
        self.0.emit(
            cx,
            if is_repeat { level } else { Level::Warn },
            half,
            EventKind::Notice { message },
        );
    }
}
