//! Scenarios: files that script the players, and say what should come of it.

mod allowance;
mod budget;
mod driver;
mod expect;
mod messages;
mod parse;
mod players;
#[cfg(feature = "net")]
mod shared;
mod text;
mod walk;
mod watch;

use alloc::{string::String, sync::Arc, vec::Vec};

use pipit_core::math::Vec3;
use pipit_core::{Control, Diagnostic, LeaveReason};

pub use allowance::{Allowance, Concern};
use budget::Budget;
pub use driver::Driver;
pub use messages::{Courier, Message, MessageKind};

/// A list of steps, and budgets for hooks, read from TOML.
#[derive(Debug, Clone, Default)]
pub struct Scenario {
    path: String,
    steps: Vec<Step>,
    budgets: Vec<Budget>,
    allowances: Vec<Allowance>,
    courier: Option<Arc<dyn Courier>>,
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
    Join {
        is_bot: bool,
    },
    Leave(LeaveReason),
    Wait(u64),
    Press(Control),
    /// Puts it down, or up.
    Hold(Control, bool),
    Move(Spot, Motion),
    Send(Message),
    Expect(Expectation),
    /// No event may meet it until the step ends.
    Forbid(Expectation),
}

#[derive(Debug, Clone)]
enum Spot {
    Point(Vec3),
    /// By its full id.
    Entity(String),
}

#[derive(Debug, Clone, Copy)]
enum Motion {
    Place,
    Walk { is_meanwhile: bool },
    Look { from: Option<Vec3>, presses_use: bool },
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
    Message(Message),
    /// The entity that has had this full id is gone.
    Gone(String),
    /// So many entities of the archetype with this full name.
    Count(String, u64),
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
            let steps = parse::steps(file.table(&["steps", "budgets", "warnings"])?)?;
            Ok(Self {
                path: path.into(),
                steps,
                budgets: Budget::parse_all(file)?,
                allowances: Allowance::parse_all(file)?,
                courier: None,
                #[cfg(feature = "net")]
                digest: (text::hash(&pipit_core::document::decode(bytes)) >> 96) as u32,
            })
        })
        .map_err(Into::into)
    }

    fn failure(&self, line: u32, message: String) -> Failure {
        Failure { path: self.path.clone(), line, message, last_lines: Vec::new() }
    }
}
