//! Matches events with a scenario's expectations as they happen, so that no log has to be kept.
//!
//! A line goes to the first expectation that is still open and that it fits. That is the same as
//! each expectation, in its turn, taking the earliest line that none before it has taken.

use alloc::{boxed::Box, format, string::String, string::ToString, sync::Arc, vec::Vec};

use pipit_core::platform::{Log, Platform, Services};
use pipit_core::{Event, EventKind, Level, Session};

use super::text::{Recent, Window};
use super::{Budget, Courier, Expectation, Scenario, StepKind};

/// What a scenario has made of the events so far.
pub(super) struct Watch {
    /// The expectations that no event has met, each with the index of its step.
    open: Vec<(usize, Expectation)>,
    window: Window,
    courier: Option<Arc<dyn Courier>>,
    pub(super) last_lines: Recent,
    pub(super) last_sounds: Recent,
    pub(super) budgets: Vec<Budget>,
    /// Whether a failure that no step expects is a foul.
    is_strict: bool,
    /// The first one, with its budget's line if it has one.
    pub(super) foul: Option<(Option<u32>, String)>,
}

impl Expectation {
    /// The text that it looks for in events, if it looks at those.
    fn sought(&self) -> Option<&str> {
        match self {
            Self::Log(text) | Self::Sound(text) | Self::Failure { cause: text, .. } => Some(text),
            // The second looks for its entity to be there at all.
            Self::Message(_) | Self::Gone(_) => Some(""),
            _ => None,
        }
    }
}

impl Watch {
    pub(super) fn new(scenario: &Scenario, is_strict: bool) -> Self {
        let watched =
            scenario.steps.iter().enumerate().filter_map(|(index, step)| match &step.kind {
                StepKind::Expect(it) | StepKind::Forbid(it) => {
                    it.sought().map(|_| (index, it.clone()))
                }
                _ => None,
            });
        let open: Vec<_> = watched.collect();
        let longest = open.iter().filter_map(|(_, it)| it.sought()).map(str::len).max();
        let recent = || longest.map(|_| Recent::new()).unwrap_or_default();
        Self {
            open,
            window: Window::new(longest.unwrap_or(0)),
            courier: scenario.courier.clone(),
            last_lines: recent(),
            last_sounds: recent(),
            budgets: scenario.budgets.clone(),
            is_strict,
            foul: None,
        }
    }

    pub(super) fn is_met(&self, step: usize) -> bool {
        self.open.binary_search_by_key(&step, |&(index, _)| index).is_err()
    }

    pub(super) fn require_unmet(&self, step: usize, forbidden: &Expectation) -> Result<(), String> {
        if let Expectation::Message(_) = forbidden {
            self.courier()?;
        }
        if self.is_met(step) { Err(format!("there is a {}", forbidden.subject())) } else { Ok(()) }
    }

    pub(super) fn courier(&self) -> Result<&dyn Courier, String> {
        self.courier.as_deref().ok_or_else(|| "only the `pipit` command can do this step".into())
    }

    pub(super) fn look_for_entities(&mut self, session: &Session) {
        self.open
            .retain(|(_, it)| !matches!(it, Expectation::Gone(id) if session.entity(id).is_some()));
    }

    /// Stops watching for an expectation whose step is over.
    pub(super) fn close(&mut self, step: usize) {
        self.open.retain(|&(index, _)| index != step);
    }

    fn hear(&mut self, event: &Event<'_>) {
        if !self.open.is_empty() && event.is_shown(Level::Info) {
            self.meet_line(event);
        }
        if let Some(courier) = &self.courier {
            let fits = |(_, it): &(_, _)| matches!(it, Expectation::Message(it) if courier.is_in(it, event));
            self.open.iter().position(fits).map(|first| self.open.remove(first));
        }
        if let EventKind::Failed { .. } | EventKind::Skipped { .. } = event.kind {
            self.meet_failure(event);
        } else if self.foul.is_none() {
            self.foul =
                self.budgets.iter_mut().find_map(|it| Some((Some(it.line), it.judge(event)?)));
        }
    }

    /// Gives whether an expectation took the event. `fits` sees its line a stretch at a time.
    fn meet(&mut self, event: &Event<'_>, fits: &dyn Fn(&Expectation, &str) -> bool) -> bool {
        let mut first = self.open.len();
        self.window.slide(event, &mut |line| {
            first = self.open[..first].iter().position(|(_, it)| fits(it, line)).unwrap_or(first);
        });
        (first < self.open.len()).then(|| self.open.remove(first)).is_some()
    }

    fn meet_line(&mut self, event: &Event<'_>) {
        self.last_lines.push(event);
        self.meet(
            event,
            &|it, line| matches!(it, Expectation::Log(text) if line.contains(text.as_str())),
        );
        if let EventKind::Sound { sound, .. } = event.kind {
            self.last_sounds.push(&sound);
            let names = [sound, sound.rsplit('/').next().unwrap_or(sound)];
            self.meet(
                event,
                &|it, _| matches!(it, Expectation::Sound(name) if names.contains(&name.as_str())),
            );
        }
    }

    fn meet_failure(&mut self, event: &Event<'_>) {
        let is_expected = self.meet(event, &|expectation, line| match expectation {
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

/// Another platform, whose events a watch hears too.
pub(super) struct Watched<'a> {
    /// All but its log, which is in `tap`.
    rest: Services<'a>,
    tap: Tap<'a>,
}

struct Tap<'a> {
    log: &'a mut dyn Log,
    watch: &'a mut Watch,
}

/// Fills the place of a log that has been taken out.
struct Vacant;

impl<'a> Watched<'a> {
    pub(super) fn new(platform: &'a mut dyn Platform, watch: &'a mut Watch) -> Self {
        let mut rest = platform.services();
        // A box of no bytes is not allocated, so nothing leaks.
        let log = core::mem::replace(&mut rest.log, Box::leak(Box::new(Vacant)));
        Self { rest, tap: Tap { log, watch } }
    }

    pub(super) fn watch(&mut self) -> &mut Watch {
        self.tap.watch
    }
}

impl Platform for Watched<'_> {
    fn services(&mut self) -> Services<'_> {
        let mut services = self.rest.services();
        services.log = &mut self.tap;
        services
    }
}

impl Log for Tap<'_> {
    fn event(&mut self, event: &Event<'_>) {
        self.log.event(event);
        self.watch.hear(event);
    }
}

impl Log for Vacant {
    fn event(&mut self, _: &Event<'_>) {}
}
