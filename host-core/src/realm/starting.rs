//! Has a realm's halves run `init` one after another, without letting a slow one hold up the rest.

use core::fmt;

use super::bus::Filter;
use super::context::Context;
use super::half::Phase;
use super::realms::Realms;
use crate::base::{HalfId, Limits, RealmId};
use crate::catalog::Catalog;
use crate::event::{EventKind, Level};

/// How far a half has come with its first `init`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Start {
    Queued,
    /// It is at it, and every later half waits until this tick at most.
    Awaited(u64),
    /// It is still at it, and only the halves that need it wait.
    Late,
    /// It has an outcome, good or bad, and is owed the raises that were held.
    Done,
    /// Its inbox had no space for those from this number on.
    CatchingUp(u64),
    Hearing,
}

impl Realms {
    /// A half's `init` has ended, well or badly.
    pub(crate) fn note_outcome(&mut self, cx: &mut Context<'_>, filter: &impl Filter, id: HalfId) {
        let start = self[id].start;
        self[id].start = start.max(Start::Done);
        if matches!(start, Start::Awaited(_) | Start::Late) {
            self.start_next(cx, filter, id.realm);
        }
    }

    /// Lets the next half of a realm run `init`. If none can, those that are done begin to hear signals.
    pub(crate) fn start_next(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        realm: RealmId,
    ) {
        if self[realm].halves.iter().any(|half| matches!(half.start, Start::Awaited(_))) {
            return;
        }
        self.find_blocked(cx.catalog, realm);
        let Some(id) = self
            .halves_of(realm)
            .find(|&id| self.may_start(id) && !self.is_blocked(cx.catalog, id))
        else {
            return self.let_hear(cx, filter, realm);
        };
        let deadline = cx.now() + cx.catalog.limits.ticks_in(Limits::INIT_TURN_SECONDS);
        (self[id].start, self[id].phase) = (Start::Awaited(deadline), Phase::InitDue);
        self.set_timer(deadline);
        self.wake(id);
    }

    /// Goes on without a half whose time is up. Gives the tick on which that is.
    pub(super) fn give_up_waiting(
        &mut self,
        cx: &mut Context<'_>,
        filter: &impl Filter,
        late: HalfId,
    ) -> u64 {
        let Start::Awaited(deadline) = self[late].start else { return u64::MAX };
        if deadline > cx.now() {
            return deadline;
        }
        self[late].start = Start::Late;
        let catalog = cx.catalog;
        self.find_blocked(catalog, late.realm);
        let waiting = fmt::from_fn(|f| {
            let mut ids = self
                .halves_of(late.realm)
                .filter(|&id| self.may_start(id) && self.is_blocked(catalog, id));
            ids.try_for_each(|id| write!(f, "; {} waits too", catalog.mod_id(id)))
        });
        let (id, seconds) = (catalog.mod_id(late), Limits::INIT_TURN_SECONDS);
        let joins = if late.realm == RealmId::SERVER { ", and joins wait for it" } else { "" };
        let message = format_args!(
            "the `init` of {id} has taken {seconds} s, so mods that do not need it go on{joins}{waiting}"
        );
        self.emit(cx, Level::Info, late, EventKind::Notice { message });
        self.start_next(cx, filter, late.realm);
        u64::MAX
    }

    /// The first half that a realm waits for.
    pub(super) fn awaited(&self, realm: RealmId) -> Option<HalfId> {
        let is_at_it = |&id: &HalfId| {
            matches!(self[id].start, Start::Awaited(_) | Start::Late | Start::CatchingUp(_))
        };
        self.halves_of(realm).find(is_at_it).or(self.halves_of(realm).next())
    }

    /// Whether a half has yet to be told to run `init`.
    pub(super) fn may_start(&self, id: HalfId) -> bool {
        self[id].start == Start::Queued && self[id].phase == Phase::Loaded
    }

    fn is_blocked(&self, catalog: &Catalog, id: HalfId) -> bool {
        self.blocked[usize::from(catalog[id].owner.0)]
    }

    /// Marks each mod whose half is late in this realm, and each that needs one, however indirectly.
    fn find_blocked(&mut self, catalog: &Catalog, realm: RealmId) {
        self.blocked.fill(false);
        for id in self.halves_of(realm) {
            self.blocked[usize::from(catalog[id].owner.0)] = self[id].start == Start::Late;
        }
        // Needs come first in the load order.
        for (index, it) in catalog.mods.iter().enumerate() {
            self.blocked[index] |= it.needs.iter().any(|need| self.blocked[usize::from(need.0)]);
        }
    }
}
