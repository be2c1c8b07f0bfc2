//! Hears every machine of one test, and keeps what its outcome needs.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use pipit_core::platform::Log;
use pipit_core::{Event, EventKind, Hook, Level, Realm};
use pipit_reference::Concern;

use super::health::Health;
use super::outcome::{HookUse, Outcome};
use super::traffic::Traffic;
use super::warning::Warning;
use crate::author::problem::Problem;
use crate::payloads::Payloads;
use crate::trace::Trace;

const LOG_LINES_MAX: usize = 20;

#[derive(Default)]
pub(super) struct Recorder {
    pub(super) outcome: Outcome,
    /// With none it keeps no line.
    pub(super) host_level: Option<Level>,
    pub(super) whole_log_bytes_max: usize,
    pub(super) trace: Option<Arc<Mutex<Trace>>>,
    pub(super) payloads: Payloads,
    /// From when the session has loaded.
    pub(super) traffic: Option<Traffic>,
    pub(super) health: Health,
    pub(super) has_seen_failure: bool,
}

/// A copy has the same recorder.
#[derive(Clone)]
pub(super) struct Shared(pub(super) Rc<RefCell<Recorder>>);

impl Recorder {
    fn use_of(&mut self, id: &str, realm: Realm<'_>, hook: Hook) -> &mut HookUse {
        let (hooks, half, hook) = (&mut self.outcome.hooks, realm.side().name(), hook.name());
        let found =
            hooks.binary_search_by(|it| (&*it.r#mod, it.half, it.hook).cmp(&(id, half, hook)));
        let index = found.unwrap_or_else(|index| {
            hooks.insert(index, HookUse { r#mod: id.into(), half, hook, calls: 0, fuel_max: 0 });
            index
        });
        &mut hooks[index]
    }

    fn keep_line(&mut self, line: String) {
        let Outcome { log, whole_log, lines_left_out, .. } = &mut self.outcome;
        if *lines_left_out == 0 && whole_log.len() + line.len() < self.whole_log_bytes_max {
            whole_log.extend([&line, "\n"]);
        } else {
            *lines_left_out += 1;
        }
        log.drain(..log.len().saturating_sub(LOG_LINES_MAX - 1));
        log.push_back(line);
    }

    fn event(&mut self, event: &Event<'_>) {
        if let Some(Ok(mut trace)) = self.trace.as_deref().map(Mutex::lock) {
            trace.event(event, &self.payloads);
        }
        if self.host_level.is_some_and(|level| event.is_shown(level)) {
            self.keep_line(format!("{}", self.payloads.line(event)));
        }
        self.traffic.iter_mut().for_each(|traffic| traffic.event(event));
        self.health.event(event);
        let id = event.mod_id.unwrap_or_default();
        match event.kind {
            _ if id == crate::post::MOD_ID => {}
            EventKind::HookStarted { hook, .. } => self.use_of(id, event.realm, hook).calls += 1,
            EventKind::HookPaused { hook, fuel, .. }
            | EventKind::HookFinished { hook, fuel, .. } => {
                let peak = &mut self.use_of(id, event.realm, hook).fuel_max;
                *peak = fuel.max(*peak);
            }
            EventKind::Failed { .. } => self.has_seen_failure = true,
            EventKind::Notice { message, .. }
                if event.level >= Level::Warn && self.traffic.is_none() =>
            {
                let warning =
                    Warning::new(Concern::Loading, event.mod_id, Problem::warning(message));
                self.outcome.warnings.push(warning);
            }
            _ => {}
        }
    }
}

impl Log for Shared {
    fn event(&mut self, event: &Event<'_>) {
        self.0.borrow_mut().event(event);
    }
}
