//! Checks a port of Pipit against what the [platform traits](pipit_core::platform) promise.
//!
//! It needs no mods, no files and no `std`, so it runs on the device. Each failure says what was
//! asked, what was expected and what came back.
//!
//! ```
//! # use pipit_core::{Event, Limits, platform::Log};
//! # struct Quiet;
//! # impl Log for Quiet { fn event(&mut self, _: &Event<'_>) {} }
//! # let content = pipit_reference::MemoryContent::default();
//! # let mut platform = pipit_reference::Reference::new(content, Quiet, &Limits::MICRO);
//! let mut kit = pipit_kit::Kit::default();
//! kit.has_cooked_assets = true;
//!
//! for outcome in kit.run(&mut platform) {
//!     println!("{outcome}");
//!     assert!(!outcome.is_failure());
//! }
//! ```
#![no_std]

extern crate alloc;

mod bench;
mod checks;
mod fixtures;
mod fuel;
mod ledger;
mod outcome;
mod run;
mod wait;
mod words;

use alloc::vec::Vec;

use pipit_core::math::Vec3;
use pipit_core::platform::{EntityId, Platform, Play};

use checks::Need;
pub use fixtures::files;
pub use fuel::{MeasureError, fuel_per_millisecond};
pub use outcome::{Fault, Outcome, Verdict};
pub use run::Run;

/// What the kit must know about a platform of type `P`. The default skips as little as it can.
#[non_exhaustive]
pub struct Kit<P> {
    /// The engine moves its characters itself. Without [`walk`](Self::walk), this skips the checks in
    /// which a body falls or walks.
    pub moves_own_characters: bool,
    /// [`Physics::step`](pipit_core::platform::Physics::step) only reports, and advances nothing.
    /// [`run`](Self::run) then skips every check that needs time to pass, contacts included.
    /// [`start`](Self::start) skips none.
    pub has_own_clock: bool,
    /// The engine cannot load glTF and sound files. This skips the checks of reading them, and
    /// without [`has_cooked_kit`](Self::has_cooked_kit) all those of maps, scenes and audio.
    pub has_cooked_assets: bool,
    /// The engine has cooked the kit's [`files`], and finds each by its path.
    pub has_cooked_kit: bool,
    /// The platform has no speakers. This skips audio.
    pub is_silent: bool,
    /// Asks the mixer what it is playing now, since the audio trait cannot say. Without it, sounds
    /// are loaded and the checks of playing them are skipped.
    pub playing: Option<fn(&P) -> Vec<Play>>,
    /// Stands in for [`steer`](pipit_core::platform::Physics::steer) where the engine ignores that:
    /// has a character walk at a velocity from now on, as its pad would.
    pub walk: Option<fn(&mut P, EntityId, Vec3)>,
}

impl<P> Default for Kit<P> {
    fn default() -> Self {
        Self {
            moves_own_characters: false,
            has_own_clock: false,
            has_cooked_assets: false,
            has_cooked_kit: false,
            is_silent: false,
            playing: None,
            walk: None,
        }
    }
}

impl<P: Platform> Kit<P> {
    /// Runs one check for each item that is taken, so a console can draw in between.
    ///
    /// No session may be using the platform. Each check leaves its physics closed and its audio
    /// cleared.
    pub fn run(self, platform: &mut P) -> impl Iterator<Item = Outcome> {
        let mut run = Run::new(self);
        core::iter::from_fn(move || {
            let mut outcome = None;
            while outcome.is_none() && !run.is_finished() {
                outcome = run.frame(platform, run.tick_seconds());
            }
            outcome
        })
    }

    /// As [`run`](Self::run), for an engine that keeps the loop and the clock.
    pub fn start(self) -> Run<P> {
        Run::new(Self { has_own_clock: false, ..self })
    }

    fn lack(&self, need: Need) -> Option<&'static str> {
        let is_cooked = self.has_cooked_assets || self.has_cooked_kit;
        let (is_lacking, reason) = match need {
            Need::Time => (
                self.has_own_clock,
                "the engine steps on its own clock; have it drive the kit frame by frame",
            ),
            Need::Movement => (
                self.moves_own_characters && self.walk.is_none(),
                "the engine moves its own characters; give the kit `walk`",
            ),
            Need::Models => (
                is_cooked && !self.has_cooked_kit,
                "the engine loads only cooked assets; cook the kit's files",
            ),
            Need::Files => (is_cooked, "the engine reads no glTF"),
            Need::Speakers => (self.is_silent, "the platform has no audio"),
            Need::Ears => (self.playing.is_none(), "the kit cannot ask what is playing"),
        };
        is_lacking.then_some(reason)
    }
}
