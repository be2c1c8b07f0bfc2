//! Gathers the problems that inspecting and loading find, each of them once.

use std::collections::BTreeSet;

use pipit_core::platform::Log;
use pipit_core::{Diagnostic, Event, EventKind, Level};
use serde::Serialize;

use crate::author::problem::Problem;

#[derive(Serialize)]
pub(super) struct Finding {
    r#mod: Option<String>,
    #[serde(flatten)]
    pub(super) problem: Problem,
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) list: Vec<Finding>,
    /// The faults in the list, as the loader words them when it meets them again.
    known: BTreeSet<String>,
}

impl Findings {
    pub(super) fn add(&mut self, id: Option<&str>, problem: Problem) {
        self.list.push(Finding { r#mod: id.map(String::from), problem });
    }

    /// `causes` are the fault itself, or others that say better where to look.
    pub(super) fn add_fault<'a>(
        &mut self,
        id: Option<&str>,
        fault: &Diagnostic,
        causes: impl IntoIterator<Item = &'a Diagnostic>,
    ) {
        if self.known.insert(fault.to_string()) {
            causes.into_iter().for_each(|cause| self.add(id, cause.into()));
        }
    }
}

impl Log for Findings {
    fn event(&mut self, event: &Event<'_>) {
        match event.kind {
            EventKind::Skipped { cause, .. } | EventKind::Failed { cause, .. }
                if !self.known.contains(&cause.to_string()) =>
            {
                self.add(event.mod_id, Problem::error(event.text()))
            }
            EventKind::Notice { message, .. } if event.level >= Level::Warn => {
                self.add(event.mod_id, Problem::warning(message))
            }
            _ => {}
        }
    }
}
