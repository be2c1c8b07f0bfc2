//! Matches events with a scenario's expectations as they happen, so that no log has to be kept.
//!
//! A line goes to the first expectation that is still open and that it fits. That is the same as
//! each expectation, in its turn, taking the earliest line that none before it has taken.

use alloc::{string::String, string::ToString, vec::Vec};
use core::fmt::{self, Write};

use pipit_core::platform::Log;
use pipit_core::{Event, EventKind, Level, Limits};

use super::{Budget, Expectation, Scenario, StepKind};
use crate::is_shown;

const LAST_LINES_MAX: usize = 8;
const LAST_LINE_BYTES_MAX: usize = 200;
/// The longest line of a mod, and the columns before it.
const LINE_BYTES_MAX: usize = Limits::LOG_LINE_BYTES_MAX + 256;

/// A log that passes every event on.
pub(crate) struct Watch<L> {
    pub(crate) log: L,
    /// The expectations that no event has met, each with the index of its step.
    open: Vec<(usize, Expectation)>,
    line: String,
    last_lines: Vec<String>,
    pub(super) budgets: Vec<Budget>,
    /// Whether a failure that no step expects is a foul.
    is_strict: bool,
    /// The first one, with its budget's line if it has one.
    pub(super) foul: Option<(Option<u32>, String)>,
}

impl<L> Watch<L> {
    pub(crate) fn new(log: L) -> Self {
        Self {
            log,
            open: Vec::new(),
            line: String::new(),
            last_lines: Vec::new(),
            budgets: Vec::new(),
            is_strict: false,
            foul: None,
        }
    }

    pub(super) fn follow(&mut self, scenario: &Scenario, is_strict: bool) {
        (self.budgets, self.is_strict, self.foul) = (scenario.budgets.clone(), is_strict, None);
        let watched =
            scenario.steps.iter().enumerate().filter_map(|(index, step)| match &step.kind {
                StepKind::Expect(
                    it
                    @ (Expectation::Log(_) | Expectation::Sound(_) | Expectation::Failure { .. }),
                ) => Some((index, it.clone())),
                _ => None,
            });
        self.open = watched.collect();
        if !self.open.is_empty() {
            self.line = String::with_capacity(LINE_BYTES_MAX);
            self.last_lines =
                (0..LAST_LINES_MAX).map(|_| String::with_capacity(LAST_LINE_BYTES_MAX)).collect();
        }
    }

    pub(super) fn is_met(&self, step: usize) -> bool {
        self.open.binary_search_by_key(&step, |&(index, _)| index).is_err()
    }

    /// Stops waiting for an expectation that another machine has met.
    #[cfg(feature = "net")]
    pub(super) fn close(&mut self, step: usize) {
        self.open.retain(|&(index, _)| index != step);
    }

    pub(super) fn last_lines(&self) -> Vec<String> {
        self.last_lines.iter().filter(|line| !line.is_empty()).cloned().collect()
    }

    /// Gives whether an expectation took the event.
    fn meet(&mut self, fits: impl Fn(&Expectation, &str) -> bool) -> bool {
        let position = self.open.iter().position(|(_, expectation)| fits(expectation, &self.line));
        position.map(|position| self.open.remove(position)).is_some()
    }

    fn meet_line(&mut self, event: &Event<'_>) {
        overwrite(&mut self.line, format_args!("{event}"));
        self.last_lines.rotate_left(1);
        overwrite(&mut self.last_lines[LAST_LINES_MAX - 1], format_args!("{}", self.line));
        self.meet(|expectation, line| matches!(expectation, Expectation::Log(text) if line.contains(text.as_str())));
        if let EventKind::Sound { sound, .. } = event.kind {
            let names = [sound, sound.rsplit('/').next().unwrap_or(sound)];
            self.meet(|expectation, _| matches!(expectation, Expectation::Sound(name) if names.contains(&name.as_str())));
        }
    }

    fn meet_failure(&mut self, event: &Event<'_>) {
        let is_expected = self.meet(|expectation, line| match expectation {
            Expectation::Failure { mod_id, cause } => {
                event.mod_id == Some(mod_id) && line.contains(cause.as_str())
            }
            _ => false,
        });
        if self.is_strict && !is_expected {
            self.foul.get_or_insert_with(|| (None, event.text().to_string()));
        }
    }
}

impl<L: Log> Log for Watch<L> {
    fn event(&mut self, event: &Event<'_>) {
        self.log.event(event);
        if !self.open.is_empty() && is_shown(event, Level::Info) {
            self.meet_line(event);
        }
        if let EventKind::Failed { .. } | EventKind::Skipped { .. } = event.kind {
            self.meet_failure(event);
        } else if self.foul.is_none() {
            self.foul =
                self.budgets.iter_mut().find_map(|it| Some((Some(it.line), it.judge(event)?)));
        }
    }
}

/// Replaces a string with as much of `text` as fits its capacity.
fn overwrite(string: &mut String, text: fmt::Arguments<'_>) {
    struct Capped<'a>(&'a mut String);

    impl Write for Capped<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fitting = &text[..text.floor_char_boundary(self.0.capacity() - self.0.len())];
            self.0.push_str(fitting);
            if fitting.len() == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    string.clear();
    // The error only stops the formatting once the string is full.
    let _ = Capped(string).write_fmt(text);
}
