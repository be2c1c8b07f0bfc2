//! Waiting for a later tick: sleeps, deadlines, and the limit on both in `init`.

use core::ops::Range;

use super::half::HalfId;
use super::host::Host;
use crate::refusal::Fault;
use crate::{Hook, Limits};

impl Host<'_> {
    /// Holds a half inside its current import until `tick`.
    pub(crate) fn sleep(&mut self, half: HalfId, tick: u64) -> Result<(), Fault> {
        self.state[half].asleep_until = Some(tick);
        self.state.next_timer = self.state.next_timer.min(tick);
        self.note_wait(half, self.now()..tick)
    }

    /// Waiting costs no fuel, and an `init` that waits holds its whole realm up.
    pub(super) fn note_wait(&mut self, half: HalfId, ticks: Range<u64>) -> Result<(), Fault> {
        let Some(call) = self.state[half].call.as_mut().filter(|call| call.hook == Hook::Init)
        else {
            return Ok(());
        };
        call.ticks_waited += ticks.end.saturating_sub(ticks.start.max(call.waited_until));
        call.waited_until = call.waited_until.max(ticks.end);
        let is_too_long =
            call.ticks_waited > self.catalog.limits.ticks_in(Limits::INIT_WAIT_SECONDS);
        if is_too_long { Err(Fault::InitWait) } else { Ok(()) }
    }

    /// Times requests out or passes them on, and wakes sleepers.
    pub(super) fn fire_timers(&mut self) {
        let now = self.now();
        if now < self.state.next_timer {
            return;
        }
        self.state.next_timer = u64::MAX;
        self.for_each_half(|host, half| {
            if host.state[half].asleep_until.take_if(|&mut tick| tick <= now).is_some() {
                host.wake(half);
            }
            let waking = host.state[half].asleep_until.unwrap_or(u64::MAX);
            let next = host.time_out_requests(half).min(host.pass_on_requests(half)).min(waking);
            host.state.next_timer = host.state.next_timer.min(next);
        });
    }
}
