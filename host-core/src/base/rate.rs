//! Limits how often something happens.

use super::save::{Known, saved};

/// A token bucket, kept as the moment at which it will be full again.
#[derive(Default)]
pub(crate) struct Rate {
    /// In ticks times tokens per second, so that nothing is rounded.
    full_at: u64,
}

impl Rate {
    pub(crate) fn take(&mut self, now: u64, tick_rate: u32, per_second: u32, burst: u32) -> bool {
        let (now, token) = (now * u64::from(per_second), u64::from(tick_rate));
        let full_at = self.full_at.max(now) + token;
        let has_token = full_at <= now + u64::from(burst) * token;
        if has_token {
            self.full_at = full_at;
        }
        has_token
    }
}

saved!(struct Rate { full_at });

#[cfg(test)]
mod tests {
    use super::Rate;

    #[test]
    fn a_burst_is_followed_by_the_steady_rate_and_a_rest_earns_one_burst() {
        let mut rate = Rate::default();
        let mut taken_at = |now| (0..100).filter(|_| rate.take(now, 60, 4, 8)).count();
        assert_eq!([0, 14, 15, 60, 6000].map(&mut taken_at), [8, 0, 1, 3, 8]);
    }
}
