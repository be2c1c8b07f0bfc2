//! A log that keeps every event, a journal that keeps every byte, and assertions about lines.

use std::sync::{Arc, Mutex};

use pipit_core::platform::{Journal, Log};
use pipit_core::{Event, EventKind, Level};

/// One event, in words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// When.
    pub tick: u64,
    /// How much it matters.
    pub level: Level,
    /// The mod whose words these are, or `host`.
    pub speaker: String,
    /// `server`, or `client:` and a name.
    pub realm: String,
    /// Not escaped.
    pub text: String,
}

/// Every event but those of hooks and their queues. Those that would be shown are also printed, so
/// that a test that fails shows its session.
#[derive(Default)]
pub struct Record(pub Vec<Line>);

impl Log for Record {
    fn event(&mut self, event: &Event<'_>) {
        if matches!(
            event.kind,
            EventKind::HookStarted { .. }
                | EventKind::HookPaused { .. }
                | EventKind::HookFinished { .. }
                | EventKind::Queued { .. }
        ) {
            return;
        } else if event.is_shown(Level::Debug) {
            println!("{:.300}", event.to_string());
        }
        let (speaker, realm, text) =
            (event.speaker().into(), event.realm.to_string(), event.text().to_string());
        self.0.push(Line { tick: event.tick, level: event.level, speaker, realm, text });
    }
}

/// A journal whose clones all have the same bytes.
#[derive(Clone, Default)]
pub struct Tape(pub Arc<Mutex<Vec<u8>>>);

impl Journal for Tape {
    fn write(&mut self, bytes: &[u8]) {
        self.0.lock().unwrap().extend(bytes);
    }
}

/// Asserts that one line holds all of the `parts`.
#[track_caller]
pub fn assert_has(lines: &[impl AsRef<str>], parts: &[&str]) {
    let lines: Vec<_> = lines.iter().map(AsRef::as_ref).collect();
    assert!(
        lines.iter().any(|line| parts.iter().all(|part| line.contains(part))),
        "no line has {parts:?}: {lines:#?}"
    );
}

/// Asserts that no line holds `part`.
#[track_caller]
pub fn assert_lacks(lines: &[impl AsRef<str>], part: &str) {
    let found = lines.iter().map(AsRef::as_ref).find(|line| line.contains(part));
    assert_eq!(found, None, "a line has {part:?}");
}
