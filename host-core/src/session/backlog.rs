//! Tells the log of the work that a half has yet to do: its queues, and a call that is under way.

use pipit_interp::Instance;

use super::half::HalfId;
use super::host::Host;
use crate::{EventKind, Level};

/// How many entries wait in each queue of one half.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Backlog {
    /// Signals.
    pub signals: u8,
    /// Requests.
    pub requests: u8,
    /// Joins and leaves.
    pub roster: u8,
    /// Presses and touches.
    pub world: u8,
    /// Input edges.
    pub inputs: u8,
}

impl Host<'_> {
    #[inline]
    pub(super) fn note_backlog(&mut self, id: HalfId) {
        if let Some(backlog) = self.state[id].inbox.changed_backlog() {
            self.emit(Level::Trace, id, EventKind::Queued { backlog });
        }
    }

    /// A turn is over. Unless the half is between two calls, nothing else would show what it did.
    #[inline]
    pub(super) fn note_pause(&mut self, id: HalfId, guest: &Instance, is_waiting: bool) {
        if let Some(call) = &self.state[id].call {
            let (hook, fuel) = (call.hook, guest.fuel_spent() - call.fuel_before);
            self.emit(Level::Trace, id, EventKind::HookPaused { hook, fuel, is_waiting });
            self.note_backlog(id);
        }
    }
}
