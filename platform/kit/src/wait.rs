//! How a check lets time pass without holding the engine's thread: it hands over what comes after.

use alloc::boxed::Box;

use crate::bench::{Bench, Checked, TICK_SECONDS};

/// An engine may report a few steps late, however long its steps are.
pub(crate) const NOTICE_TICKS: u32 = 6;

/// What is left of a check, if anything.
#[must_use]
pub(crate) struct Next(pub(crate) Option<Wait>);

impl From<()> for Next {
    fn from((): ()) -> Self {
        Self(None)
    }
}

type Rest = Box<dyn FnOnce(&mut Bench<'_>) -> Checked<Next> + Send>;

pub(crate) struct Wait {
    pub(crate) tick_seconds: f32,
    seconds_left: f32,
    frames_left: u32,
    rest: Rest,
}

impl Wait {
    pub(crate) fn new<T: Into<Next>>(
        ticks: u32,
        tick_seconds: f32,
        rest: impl FnOnce(&mut Bench<'_>) -> Checked<T> + Send + 'static,
    ) -> Self {
        Self {
            tick_seconds,
            seconds_left: ticks as f32 * tick_seconds,
            frames_left: ticks.min(NOTICE_TICKS),
            rest: Box::new(|bench| rest(bench).map(T::into)),
        }
    }

    /// Takes one frame, and goes on with the check at the frame that ends nearest to its time.
    pub(crate) fn pass(mut self, bench: &mut Bench<'_>, seconds: f32) -> Checked<Next> {
        let is_time = seconds >= 0.0 && seconds.is_finite();
        bench.require(is_time, "take a frame", "its length in seconds", seconds)?;
        if seconds > 0.0 {
            bench.step(seconds);
            self.seconds_left -= seconds;
            self.frames_left = self.frames_left.saturating_sub(1);
        }
        let is_over = self.frames_left == 0 && self.seconds_left <= seconds / 2.0;
        if is_over { (self.rest)(bench) } else { Ok(Next(Some(self))) }
    }
}

impl Bench<'_> {
    /// Goes on with `rest` once this many sixtieths of a second have passed.
    pub(crate) fn after<T: Into<Next>>(
        &mut self,
        ticks: u32,
        rest: impl FnOnce(&mut Bench<'_>) -> Checked<T> + Send + 'static,
    ) -> Checked<Next> {
        self.note(format_args!("step for {:.1} s", ticks as f32 * TICK_SECONDS));
        Ok(Next(Some(Wait::new(ticks, TICK_SECONDS, rest))))
    }
}
