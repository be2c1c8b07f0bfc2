//! Scenarios: files that script the players, and say what should come of it.

mod budget;
mod driver;
mod expect;
mod parse;
mod players;
#[cfg(feature = "net")]
mod shared;
mod text;
mod watch;

use alloc::{string::String, vec::Vec};

use pipit_core::math::Vec3;
use pipit_core::{Control, Diagnostic};

use budget::Budget;
pub use driver::Driver;

/// A list of steps, and budgets for hooks, read from TOML.
#[derive(Debug, Clone, Default)]
pub struct Scenario {
    path: String,
    steps: Vec<Step>,
    budgets: Vec<Budget>,
    /// Tells it from another file, whatever its line endings.
    #[cfg(feature = "net")]
    digest: u32,
}

#[derive(Debug, Clone)]
struct Step {
    line: u32,
    /// Whom it is about.
    player: Option<String>,
    /// The ticks that it may wait before it fails.
    within: u64,
    kind: StepKind,
}

#[derive(Debug, Clone)]
enum StepKind {
    Join { is_bot: bool },
    Leave,
    Wait(u64),
    Press(Control),
    Place(Vec3),
    Walk(Vec3),
    Look { gaze: Gaze, presses_use: bool },
    Expect(Expectation),
}

#[derive(Debug, Clone, Copy)]
struct Gaze {
    at: Vec3,
    /// The camera, if it is not at the player's eye.
    from: Option<Vec3>,
}

#[derive(Debug, Clone)]
enum Expectation {
    Log(String),
    Sound(String),
    /// A half of the mod fails, or the mod is skipped, with this text in the line that says so.
    Failure {
        mod_id: String,
        cause: String,
    },
    Overlay(String),
    Hint(bool),
    /// Of the entity with this full id, or else of the player's body.
    Row {
        entity: Option<String>,
        field: String,
        value: Wanted,
        tolerance: f32,
    },
}

#[derive(Debug, Clone)]
enum Wanted {
    Text(String),
    Flag(bool),
    Numbers(Vec<f32>),
}

/// A step that could not be done, an expectation that was not met, or a budget that was passed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}: {}", pipit_core::Escaped(.path), pipit_core::Escaped(.message))]
#[non_exhaustive]
pub struct Failure {
    /// The scenario's file.
    pub path: String,
    /// The line of the step, or of the budget, in it.
    pub line: u32,
    /// What was wanted, and what was there instead.
    pub message: String,
    /// For an expectation of the log or of a failure, the last lines that were logged, escaped.
    pub last_lines: Vec<String>,
}

impl Scenario {
    /// The largest file that is read.
    pub const BYTES_MAX: u32 = 1 << 20;

    /// Reads the bytes of a scenario. `path` is only for errors.
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        if bytes.len() > Self::BYTES_MAX as usize {
            return Err(Diagnostic::new(path, "it is longer than the limit of 1 MiB"));
        }
        pipit_core::document::read(path, bytes, |file| {
            let steps = parse::steps(file.table(&["steps", "budgets"])?)?;
            Ok(Self {
                path: path.into(),
                steps,
                budgets: Budget::parse_all(file)?,
                #[cfg(feature = "net")]
                digest: (text::hash(&pipit_core::document::decode(bytes)) >> 96) as u32,
            })
        })
        .map_err(Into::into)
    }
}
