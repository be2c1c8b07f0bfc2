//! What is known of the way to another machine: its round trip, and how fast to send on it.
//!
//! Radio loses datagrams at any speed, so a loss alone does not slow a sender. A queue that builds
//! up does, and so does sending half as much again as arrives.

use super::wire::Echo;
use crate::base::Limits;

/// What IP, UDP and a transport add to a datagram.
const OVERHEAD_BYTES: usize = 56;
/// Speeds, in bytes a second.
const SPEED_MIN: u64 = 4 << 10;
const SPEED_AT_FIRST: u64 = 64 << 10;
const SPEED_MAX: u64 = 384 << 10;
/// Loss alone takes the speed no lower, since it may be none of the sender's doing.
const LOSSY_SPEED_MIN: u64 = 32 << 10;
/// Fewer than this say too little about loss.
const ROUND_DATAGRAMS_MIN: u64 = 8;
/// The other machine reports the round trip, so it must not be able to stretch every wait.
const ROUND_TRIP_SECONDS_MAX: u32 = 20;
/// Smoothed times are in this part of a tick.
const FINE: u64 = 16;

/// Its times are in ticks.
#[derive(Default)]
pub(super) struct Path {
    /// Datagrams that were sent, which is the number of the last.
    sent: u64,
    /// What has come from the other machine, and when the latest did.
    heard: Echo,
    heard_at: u64,
    /// The number of the last datagram that is known to have arrived, and when that was told.
    echoed: u64,
    echoed_at: u64,
    round_trip: Option<u64>,
    deviation: u64,
    /// The round trip with no queue on the way.
    shortest: u64,
    speed: u64,
    has_queued: bool,
    /// The bytes that may go now.
    credit: i64,
    credited_at: u64,
    round: Round,
}

/// At least one round trip, after which the speed is judged.
#[derive(Default)]
struct Round {
    began_at: u64,
    began_with: Echo,
    sent_bytes: u64,
    sent: u64,
    /// Its shortest round trip and its longest.
    span: Option<(u64, u64)>,
    /// More would have been sent at a higher speed.
    was_held: bool,
}

impl Path {
    pub(super) fn new(now: u64) -> Self {
        Self {
            shortest: u64::MAX,
            speed: SPEED_AT_FIRST,
            credit: SPEED_AT_FIRST as i64,
            credited_at: now,
            echoed_at: now,
            round: Round { began_at: now, ..Round::default() },
            ..Self::default()
        }
    }

    /// Notes a datagram of the other machine's.
    pub(super) fn hear(&mut self, number: u64, tick: u64, now: u64) {
        self.heard.count += 1;
        if number > self.heard.latest {
            (self.heard.latest, self.heard.tick, self.heard_at) = (number, tick, now);
        }
    }

    /// The time that the latest datagram has waited here is added, so it is no part of a round trip.
    pub(super) fn echo(&self, now: u64) -> Echo {
        Echo { tick: self.heard.tick + (now - self.heard_at), ..self.heard }
    }

    pub(super) fn next_number(&self) -> u64 {
        self.sent + 1
    }

    pub(super) fn note_sent(&mut self, bytes: usize) {
        let bytes = bytes + OVERHEAD_BYTES;
        (self.sent, self.credit) = (self.sent + 1, self.credit - bytes as i64);
        self.round.sent_bytes += bytes as u64;
        self.round.sent += 1;
    }

    /// The bytes that may go now. An idle path saves up for an eighth of a second, and one that has
    /// stopped answering is only probed.
    pub(super) fn allowance(&mut self, now: u64, limits: &Limits) -> usize {
        let is_answering = now - self.echoed_at <= limits.ticks_in(1) + 2 * self.patience(limits);
        let speed = if is_answering { self.speed } else { SPEED_MIN };
        let earned = |ticks: u64| (speed * ticks / u64::from(limits.tick_rate)) as i64;
        let most = earned(limits.ticks_between(8)).max(Limits::DATAGRAM_BYTES_MAX as i64);
        let waited = now - core::mem::replace(&mut self.credited_at, now);
        self.credit = (self.credit + earned(waited)).clamp(-4 * most, most);
        self.credit.max(0) as usize
    }

    /// Says that the allowance kept something back.
    pub(super) fn note_held(&mut self) {
        self.round.was_held = true;
    }

    /// How long to wait for a confirmation.
    pub(super) fn patience(&self, limits: &Limits) -> u64 {
        let interval = limits.ticks_between(Limits::SENDS_PER_SECOND);
        self.round_trip.map_or(limits.ticks_between(2), |round_trip| {
            (round_trip + 2 * self.deviation).div_ceil(FINE) + 2 * interval
        })
    }

    /// Whether a datagram is known to have gone there and back.
    pub(super) fn is_measured(&self) -> bool {
        self.round_trip.is_some()
    }

    /// How much the round trip varies.
    pub(super) fn jitter(&self) -> u64 {
        self.deviation / FINE
    }

    /// Takes what the other machine says has arrived.
    pub(super) fn learn(&mut self, echo: Echo, now: u64, limits: &Limits) {
        if echo.latest <= self.echoed || echo.latest > self.sent {
            return;
        }
        (self.echoed, self.echoed_at) = (echo.latest, now);
        let sample = now.saturating_sub(echo.tick).min(limits.ticks_in(ROUND_TRIP_SECONDS_MAX));
        let smooth = self.round_trip.unwrap_or(FINE * sample);
        self.deviation = (3 * self.deviation + smooth.abs_diff(FINE * sample)) / 4;
        self.round_trip = Some((7 * smooth + FINE * sample) / 8);
        self.shortest = self.shortest.min(sample);

        let (least, most) = self.round.span.unwrap_or((sample, sample));
        let span = *self.round.span.insert((least.min(sample), most.max(sample)));
        let ticks = now - self.round.began_at;
        if ticks >= limits.ticks_between(10).max(smooth / FINE)
            && echo.latest - self.round.began_with.latest >= ROUND_DATAGRAMS_MIN
        {
            self.judge_speed(echo, span, ticks, limits);
            self.round = Round { began_at: now, began_with: echo, ..Round::default() };
        }
    }

    fn judge_speed(&mut self, echo: Echo, (least, most): (u64, u64), ticks: u64, limits: &Limits) {
        let Round { began_with, sent_bytes, was_held, .. } = self.round;
        let used = (sent_bytes * u64::from(limits.tick_rate) / ticks).min(self.speed);
        let sent = echo.latest - began_with.latest;
        let arrived = echo.count.saturating_sub(began_with.count).min(sent);
        // Where delays vary widely, even the least of them may be long by chance.
        let is_queued = least > self.shortest + limits.ticks_between(10) + (most - least) / 2;
        let carried = if was_held { self.speed } else { used } * arrived / sent;
        // Once the path's limit has been found, it is approached with more care.
        self.has_queued |= is_queued;
        let step = if self.has_queued { 12 } else { 4 };
        self.speed = if is_queued && used <= SPEED_MIN {
            // So little builds no queue: the way itself has become longer.
            self.shortest = least;
            self.speed
        } else if is_queued {
            // With a queue on the way, what arrives is what the path carries.
            (used.min(used * arrived / self.round.sent.max(1)) * 3 / 4).max(SPEED_MIN)
        } else if was_held {
            (carried * 3 / 2)
                .max(LOSSY_SPEED_MIN)
                .min(self.speed + self.speed / step)
                .min(SPEED_MAX)
        } else if used > LOSSY_SPEED_MIN && carried * 3 / 2 < used {
            used
        } else {
            self.speed
        };
    }
}
