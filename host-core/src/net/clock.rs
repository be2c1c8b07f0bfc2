//! Keeps a joiner's tick from running ahead of its host's.
//!
//! A joiner jumps forward to any tick that it hears of. It cannot jump back, so after its host has
//! stood still, it takes only every other tick until the two agree again.

use crate::base::Limits;

#[derive(Default)]
pub(crate) struct Lead {
    /// The least that it has been ahead by this second. A datagram that is late shows more.
    least: Option<u64>,
    /// Ticks that it has yet to leave out.
    owed: u64,
}

impl Lead {
    pub(crate) fn hear(&mut self, hosts_tick: u64, own_tick: u64) {
        let lead = own_tick.saturating_sub(hosts_tick);
        (self.least, self.owed) = (Some(self.least.unwrap_or(lead).min(lead)), self.owed.min(lead));
    }

    /// Whether to leave out the tick of this step. `clock` counts every step.
    pub(crate) fn take_pause(&mut self, clock: u64, jitter: u64, limits: &Limits) -> bool {
        if clock.is_multiple_of(limits.ticks_in(1))
            && let Some(lead) = self.least.take()
            && lead > limits.ticks_between(4) + 4 * jitter
        {
            self.owed = lead;
        }
        let pauses = self.owed > 0 && clock.is_multiple_of(2);
        if pauses {
            (self.owed, self.least) = (self.owed - 1, self.least.map(|it| it.saturating_sub(1)));
        }
        pauses
    }
}
