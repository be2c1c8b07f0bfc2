//! Takes the checks in turn, a frame at a time.

use alloc::vec::Vec;

use pipit_core::math::Vec3;
use pipit_core::platform::{EntityId, Platform, Play, Services};

use crate::bench::{Bench, Notes, Subject};
use crate::checks::{self, Body};
use crate::wait::{Next, Wait};
use crate::{Kit, Outcome, Verdict};

/// The kit, under way in an engine's own loop. [`Kit::start`] makes one.
///
/// ```
/// # use pipit_core::{Event, Limits, platform::Log};
/// # struct Quiet;
/// # impl Log for Quiet { fn event(&mut self, _: &Event<'_>) {} }
/// # let content = pipit_reference::MemoryContent::default();
/// # let mut platform = pipit_reference::Reference::new(content, Quiet, &Limits::MICRO);
/// let mut run = pipit_kit::Kit::default().start();
/// while !run.is_finished() {
///     // The engine's own frame goes here.
///     if let Some(outcome) = run.frame(&mut platform, 1.0 / 30.0) {
///         assert!(!outcome.is_failure(), "{outcome}");
///     }
/// }
/// ```
pub struct Run<P> {
    kit: Kit<P>,
    /// How many checks have ended.
    done: usize,
    /// The check that has begun, and waits for time to pass.
    waiting: Option<(Notes, Wait)>,
}

impl<P: Platform> Run<P> {
    pub(crate) fn new(kit: Kit<P>) -> Self {
        Self { kit, done: 0, waiting: None }
    }

    /// Call this after each of the engine's frames, with the time by which its physics advanced: a
    /// tenth of a second at most, or 0 if it is paused. Gives the outcome of a check that has ended.
    ///
    /// It calls [`step`](pipit_core::platform::Physics::step) as a tick would. Between two checks the
    /// world is closed.
    pub fn frame(&mut self, platform: &mut P, seconds: f32) -> Option<Outcome> {
        let check = checks::all().nth(self.done)?;
        let verdict = match check.needs.iter().find_map(|&need| self.kit.lack(need)) {
            Some(reason) => Verdict::Skipped(reason),
            None => {
                let port = &mut Port { platform, kit: &self.kit };
                advance(&mut self.waiting, port, check.body, seconds)?
            }
        };
        self.done += 1;
        Some(Outcome { check: check.name, promise: check.promise, verdict })
    }

    /// Whether every check has ended.
    pub fn is_finished(&self) -> bool {
        checks::all().nth(self.done).is_none()
    }

    /// Gives up early, and leaves the platform as the end of a check does.
    pub fn stop(self, platform: &mut P) {
        tidy(platform.services());
    }

    /// How long the next frame should be, where the kit keeps the clock.
    pub(crate) fn tick_seconds(&self) -> f32 {
        self.waiting.as_ref().map_or(0.0, |(_, wait)| wait.tick_seconds)
    }
}

/// Begins a check or carries it on, and gives its verdict once it has one.
fn advance(
    waiting: &mut Option<(Notes, Wait)>,
    subject: &mut dyn Subject,
    body: Body,
    seconds: f32,
) -> Option<Verdict> {
    let (notes, wait) = waiting.take().unzip();
    let mut bench = Bench::new(subject, notes.unwrap_or_default());
    let next = match wait {
        Some(wait) => wait.pass(&mut bench, seconds),
        None => bench.open(None).and_then(|()| match body {
            Body::Instant(run) => run(&mut bench).map(Next::from),
            Body::Timed(run) => run(&mut bench),
        }),
    };
    if let Ok(Next(Some(wait))) = next {
        *waiting = Some((bench.notes, wait));
        return None;
    }
    tidy(bench.services());
    Some(next.err().unwrap_or(Verdict::Passed))
}

fn tidy(services: Services<'_>) {
    services.physics.close();
    services.audio.clear();
}

/// Hides `P`, so that the checks are compiled once.
struct Port<'a, P> {
    platform: &'a mut P,
    kit: &'a Kit<P>,
}

impl<P: Platform> Subject for Port<'_, P> {
    fn services(&mut self) -> Services<'_> {
        self.platform.services()
    }

    fn playing(&self) -> Vec<Play> {
        self.kit.playing.map(|playing| playing(self.platform)).unwrap_or_default()
    }

    fn walk(&mut self, body: EntityId, velocity: Vec3) {
        match self.kit.walk {
            Some(walk) => walk(self.platform, body, velocity),
            None => self.services().physics.steer(body, velocity),
        }
    }
}
