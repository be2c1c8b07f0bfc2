//! What every part of a running session is lent.

use crate::base::{ModId, cost};
use crate::catalog::Catalog;
use crate::event::transcript::{Emitter, Origin};
use crate::event::{EventKind, Level};

/// The facts of a session, its way out for events, and a meter, for one call from the port.
pub(crate) struct Context<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) out: Emitter<'a>,
    /// Fuel that the running half owes for what the host has just done.
    pub(crate) work: u64,
}

impl Context<'_> {
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.out.tick
    }

    /// Emits an event of the server realm, about a mod or about none.
    pub(crate) fn emit_about(&mut self, level: Level, about: Option<ModId>, kind: EventKind<'_>) {
        self.work += cost::EVENT;
        self.out.emit(level, about.map_or(Origin::HOST, |id| self.catalog[id].origin()), kind);
    }
}
