//! What came of one test, as JSON and as text.

use std::collections::{HashSet, VecDeque};
use std::fmt::{self, Display};
use std::time::Duration;

use pipit_core::Escaped;
use pipit_core::platform::Content;
use serde::Serialize;

use super::health::HalfHealth;
use super::warning::Warning;
use crate::author::console::{ASIDE, BAD, GOOD, counted};
use crate::author::problem::Problem;
use crate::inside::Backtrace;

#[derive(Default, Serialize)]
pub(super) struct Outcome {
    pub(super) name: String,
    pub(super) path: String,
    pub(super) r#mod: Option<String>,
    pub(super) profile: String,
    pub(super) seed: u64,
    /// Plays just this again.
    pub(super) command: String,
    pub(super) passed: bool,
    pub(super) problems: Vec<Problem>,
    /// Those that its scenario does not speak of.
    pub(super) warnings: Vec<Warning>,
    /// Of each half that failed, passed a budget or was left in a hook.
    pub(super) backtraces: Vec<Backtrace>,
    pub(super) ticks: u64,
    /// `None` if no session loaded.
    pub(super) transcript: Option<String>,
    pub(super) hooks: Vec<HookUse>,
    pub(super) halves: Vec<HalfHealth>,
    /// Its last lines, as `pipit run` prints them.
    pub(super) log: VecDeque<String>,
    #[serde(skip)]
    pub(super) time: Duration,
    /// For JUnit, as far as it is kept.
    #[serde(skip)]
    pub(super) whole_log: String,
    #[serde(skip)]
    pub(super) lines_left_out: u64,
    /// A sentence for each stand-in.
    #[serde(skip)]
    pub(super) notes: Vec<String>,
    /// Tells it from the same scenario under another profile or seed, if there is one.
    #[serde(skip)]
    pub(super) variant: String,
}

/// One hook of one half, over all the players.
#[derive(Serialize)]
pub(super) struct HookUse {
    pub(super) r#mod: String,
    pub(super) half: &'static str,
    pub(super) hook: &'static str,
    pub(super) calls: u64,
    /// In its costliest call, which is what a budget holds.
    pub(super) fuel_max: u64,
}

impl Outcome {
    pub(super) fn title(&self) -> String {
        format!("{}{}", self.name, self.variant)
    }

    /// A test that has passed leaves out the warnings that have been `shown`.
    pub(super) fn render(&self, content: &dyn Content, shown: &HashSet<String>) -> impl Display {
        fmt::from_fn(move |f| {
            let name = Escaped(self.title());
            if !self.passed {
                return writeln!(f, "{BAD}FAIL{BAD:#} {name}\n{}", self.explain(content));
            }
            write!(
                f,
                "{GOOD}ok{GOOD:#}   {name}{ASIDE}: {}",
                counted(self.ticks as usize, "tick")
            )?;
            if let Some(HookUse { r#mod: id, half, hook, fuel_max, .. }) =
                self.hooks.iter().max_by_key(|it| it.fuel_max)
            {
                write!(f, ", at most {fuel_max} fuel in a call ({hook}, {half} half of {id})")?;
            }
            write!(f, "{ASIDE:#}")?;
            let mut new =
                self.warnings.iter().filter(|it| !shown.contains(&it.problem.to_string()));
            new.try_for_each(|it| write!(f, "\n{}", it.problem.render(content)))?;
            let mut stuck = self.backtraces.iter().filter(|it| it.is_of_unfinished_hook());
            stuck.try_for_each(|backtrace| write!(f, "\n{backtrace}"))
        })
    }

    fn explain(&self, content: &dyn Content) -> String {
        let problems = self.problems.iter().chain(self.warnings.iter().map(|it| &it.problem));
        let mut lines: Vec<_> = problems.map(|it| it.render(content)).collect();
        lines.extend(self.backtraces.iter().map(Backtrace::to_string));
        lines.extend(self.log.front().map(|_| "the log ends with:".into()));
        lines.extend(self.log.iter().map(|line| format!("  {line}")));
        lines.push(format!(
            "to repeat it, with the seed {}: {}",
            self.seed,
            Escaped(&self.command)
        ));
        lines.join("\n")
    }
}
