//! The `Platform` of a desktop with a window.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use pipit_core::platform::{Log, Platform, Services};
use pipit_core::{Event, Level};
use pipit_reference::World;

use super::screen::Screen;
use super::sound::Speakers;
use crate::net::Link;
use crate::output::Printer;
use crate::schemas::WithSchemas;

const ALERTS_MAX: usize = 3;
const ALERT_CHARS_MAX: usize = 256;
const ALERT_TIME: Duration = Duration::from_secs(8);

pub(super) struct Desktop {
    pub(super) content: WithSchemas,
    pub(super) log: Terminal,
    pub(super) physics: World,
    pub(super) speakers: Speakers,
    pub(super) screen: Screen,
    /// The way to other machines, if this one hosts or has joined.
    pub(super) link: Option<Box<dyn Link>>,
}

impl Platform for Desktop {
    fn services(&mut self) -> Services<'_> {
        let Self { content, log, physics, speakers, screen, link } = self;
        // A device lends its heap too. Here the sum would take in meshes and sounds that are no device's.
        let services = Services::new(content, log, physics, speakers, screen);
        match link {
            Some(link) => services.with_transport(link.as_mut()),
            None => services,
        }
    }
}

/// Prints as `pipit run` does. A player is not looking there, so it keeps errors for the window too.
pub(super) struct Terminal {
    pub(super) printer: Printer,
    alerts: VecDeque<(Instant, String)>,
}

impl Terminal {
    pub(super) fn new(host_level: Level) -> Self {
        Self { printer: Printer::new(false, host_level), alerts: VecDeque::new() }
    }

    /// The latest errors, from the oldest.
    pub(super) fn alerts(&self) -> impl Iterator<Item = &str> {
        let recent = self.alerts.iter().filter(|(since, _)| since.elapsed() < ALERT_TIME);
        recent.map(|(_, text)| text.as_str())
    }
}

impl Log for Terminal {
    fn event(&mut self, event: &Event<'_>) {
        self.printer.event(event);
        if event.level >= Level::Error {
            if self.alerts.len() == ALERTS_MAX {
                self.alerts.pop_front();
            }
            let line = format!("{}: {}", event.speaker(), event.text());
            self.alerts.push_back((Instant::now(), line.chars().take(ALERT_CHARS_MAX).collect()));
        }
    }
}
