//! Waiting for a later tick: sleeps, deadlines, and the limit on both in `init`.

use core::ops::Range;

use super::bus::Filter;
use super::context::Context;
use super::half::Half;
use super::realms::Realms;
use super::starting::Start;
use crate::base::{Fault, HalfId, Hook, Limits};

impl Half {
    /// Waiting costs no fuel, and an `init` that waits holds up joins and the mods that need it.
    pub(crate) fn note_wait(&mut self, limits: &Limits, ticks: Range<u64>) -> Result<(), Fault> {
        let Some(call) = self.call.as_mut().filter(|call| call.hook == Hook::Init) else {
            return Ok(());
        };
        let waited = ticks.end.saturating_sub(ticks.start.max(call.waited_until));
        call.ticks_waited = call.ticks_waited.saturating_add(waited);
        call.waited_until = call.waited_until.max(ticks.end);
        let is_too_long = call.ticks_waited > limits.ticks_in(Limits::INIT_WAIT_SECONDS);
        if is_too_long { Err(Fault::InitWait) } else { Ok(()) }
    }
}

impl Realms {
    /// Holds a half inside its current import until `tick`.
    pub(crate) fn sleep(&mut self, cx: &Context<'_>, half: HalfId, tick: u64) -> Result<(), Fault> {
        self[half].asleep_until = Some(tick);
        self.set_timer(tick);
        self[half].note_wait(&cx.catalog.limits, cx.now()..tick)
    }

    pub(super) fn set_timer(&mut self, tick: u64) {
        self.next_timer = self.next_timer.min(tick);
    }

    /// Times requests out or passes them on, wakes sleepers, and goes on with a realm's start.
    pub(crate) fn fire_timers(&mut self, cx: &mut Context<'_>, filter: &impl Filter) {
        let now = cx.now();
        if now < self.next_timer {
            return;
        }
        self.next_timer = u64::MAX;
        self.for_each_half(|realms, half| {
            if realms[half].asleep_until.take_if(|&mut tick| tick <= now).is_some() {
                realms.wake(half);
            }
            let waking = realms[half].asleep_until.unwrap_or(u64::MAX);
            let next = realms.time_out_asks(cx, half).min(realms.pass_on_requests(cx, half));
            realms.set_timer(next.min(waking));
            if matches!(realms[half].start, Start::CatchingUp(_)) {
                realms.catch_up(cx, filter, half);
            }
            let patience = realms.give_up_waiting(cx, filter, half);
            realms.set_timer(patience);
        });
    }
}
