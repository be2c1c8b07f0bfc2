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
mod words;

use alloc::vec::Vec;

use pipit_core::platform::{Platform, Play, Services};

use bench::{Bench, Subject};
use checks::{Check, Need};
pub use fuel::{MeasureError, fuel_per_millisecond};
pub use outcome::{Fault, Outcome, Verdict};

/// What the kit must know about a platform of type `P`. The default skips as little as it can.
#[non_exhaustive]
pub struct Kit<P> {
    /// The engine moves its characters itself. This skips the checks in which a body falls or walks.
    pub moves_own_characters: bool,
    /// [`Physics::step`](pipit_core::platform::Physics::step) only reports, and advances nothing.
    /// This skips every check that needs time to pass, contacts included. To keep those, have `step`
    /// advance the engine while the kit runs.
    pub has_own_clock: bool,
    /// The engine cannot load the kit's glTF and sound files. This skips scenes and audio.
    pub has_cooked_assets: bool,
    /// The platform has no speakers. This skips audio.
    pub is_silent: bool,
    /// Asks the mixer what it is playing now, since the audio trait cannot say. Without it, sounds
    /// are loaded and the checks of playing them are skipped.
    pub playing: Option<fn(&P) -> Vec<Play>>,
}

impl<P> Default for Kit<P> {
    fn default() -> Self {
        Self {
            moves_own_characters: false,
            has_own_clock: false,
            has_cooked_assets: false,
            is_silent: false,
            playing: None,
        }
    }
}

impl<P: Platform> Kit<P> {
    /// Runs one check for each item that is taken, so a console can draw in between.
    ///
    /// No session may be using the platform. Each check leaves its physics closed and its audio
    /// cleared.
    pub fn run(self, platform: &mut P) -> impl Iterator<Item = Outcome> {
        checks::all().map(move |check| Outcome {
            check: check.name,
            promise: check.promise,
            verdict: self.judge(check, platform),
        })
    }

    fn judge(&self, check: &Check, platform: &mut P) -> Verdict {
        if let Some(reason) = check.needs.iter().find_map(|&need| self.lack(need)) {
            return Verdict::Skipped(reason);
        }
        let mut port = Port { platform, playing: self.playing };
        let mut bench = Bench::new(&mut port);
        let result = bench.open(None).and_then(|()| (check.run)(&mut bench));
        bench.physics().close();
        bench.services().audio.clear();
        result.err().unwrap_or(Verdict::Passed)
    }

    fn lack(&self, need: Need) -> Option<&'static str> {
        let (is_lacking, reason) = match need {
            Need::Time => (self.has_own_clock, "the engine steps on its own clock"),
            Need::Movement => (self.moves_own_characters, "the engine moves its own characters"),
            Need::Files => (self.has_cooked_assets, "the engine loads only cooked assets"),
            Need::Speakers => (self.is_silent, "the platform has no audio"),
            Need::Ears => (self.playing.is_none(), "the kit cannot ask what is playing"),
        };
        is_lacking.then_some(reason)
    }
}

/// Hides `P`, so that the checks are compiled once.
struct Port<'a, P> {
    platform: &'a mut P,
    playing: Option<fn(&P) -> Vec<Play>>,
}

impl<P: Platform> Subject for Port<'_, P> {
    fn services(&mut self) -> Services<'_> {
        self.platform.services()
    }

    fn playing(&self) -> Vec<Play> {
        self.playing.map(|playing| playing(self.platform)).unwrap_or_default()
    }
}
