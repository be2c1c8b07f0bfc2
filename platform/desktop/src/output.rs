//! Standard output: one line for each event and then a summary, as text or as JSON Lines.

use std::io::{self, BufWriter, ErrorKind, Stdout, Write};

use pipit_core::platform::Log;
use pipit_core::{Event, EventKind, Level};
use serde::Serialize;

use crate::heap;
use crate::inside::{Backtrace, Insights};
use crate::json::{AsText, json_line};
use crate::lens::Lens;
use crate::payloads::Payloads;
use crate::trace::Trace;

pub(crate) struct Printer {
    /// It hears every event too.
    pub(crate) trace: Option<Trace>,
    pub(crate) lens: Lens,
    out: BufWriter<Stdout>,
    is_json: bool,
    host_level: Level,
    /// The first write that failed. Nothing is written after it.
    error: Option<io::Error>,
}

impl Printer {
    pub(crate) fn new(is_json: bool, host_level: Level) -> Self {
        let (lens, out) = (Lens::default(), BufWriter::new(io::stdout()));
        Self { trace: None, lens, out, is_json, host_level, error: None }
    }

    pub(crate) fn flush(&mut self) {
        self.write(Write::flush);
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.error.is_some()
    }

    /// Ends with what was seen inside the mods, and one of the two summaries. A reader that has seen enough, as `head` has, is no error.
    pub(crate) fn close_with(
        &mut self,
        json: &impl Serialize,
        backtraces: &[Backtrace],
        insights: Option<&Insights>,
        text: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Last<'a, T> {
            #[serde(flatten)]
            summary: &'a T,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            backtraces: &'a [Backtrace],
            #[serde(flatten)]
            insights: Option<&'a Insights>,
        }

        if self.is_json {
            self.write(|out| json_line(out, &Last { summary: json, backtraces, insights }));
        } else {
            backtraces.iter().for_each(|backtrace| self.show(backtrace));
            self.write(|out| insights.iter().try_for_each(|insights| write!(out, "{insights}")));
            self.write(text);
        }
        self.flush();
        self.error.take().filter(|error| error.kind() != ErrorKind::BrokenPipe).map_or(Ok(()), Err)
    }

    fn show(&mut self, backtrace: &Backtrace) {
        self.flush();
        self.write(|_| writeln!(anstream::stdout(), "{backtrace}"));
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.error.is_none() {
            self.error = write(&mut self.out).err();
        }
    }

    fn print(&mut self, event: &Event<'_>, payloads: &Payloads) {
        #[derive(Serialize)]
        struct Line<'a> {
            tick: u64,
            level: &'a str,
            r#mod: &'a str,
            realm: AsText<'a>,
            text: AsText<'a>,
            kind: &'a str,
            about: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            backtrace: Option<Backtrace>,
        }

        let has_failed = matches!(event.kind, EventKind::Failed { .. });
        let backtrace = has_failed.then(|| self.lens.backtrace()).flatten();
        if !self.is_json {
            self.write(|out| writeln!(out, "{}", payloads.line(event)));
            return backtrace.iter().for_each(|backtrace| heap::uncounted(|| self.show(backtrace)));
        }
        let line = Line {
            tick: event.tick,
            level: event.level.name(),
            r#mod: event.speaker(),
            realm: AsText(&event.realm),
            text: AsText(&payloads.text(event)),
            kind: event.kind.name(),
            about: event.mod_id,
            backtrace,
        };
        self.write(|out| json_line(out, &line));
    }
}

impl Log for Printer {
    fn event(&mut self, event: &Event<'_>) {
        if let Some(trace) = &mut self.trace {
            trace.event(event, &self.lens.payloads);
        }
        if event.is_shown(self.host_level) {
            self.print(event, &self.lens.payloads.clone());
        }
    }
}

/// The log of a load that is only a trial.
pub(crate) struct Unheard;

impl Log for Unheard {
    fn event(&mut self, _: &Event<'_>) {}
}
