//! Standard output: one line for each event and then a summary, as text or as JSON Lines.

use std::io::{self, BufWriter, ErrorKind, Stdout, Write};

use pipit_core::platform::Log;
use pipit_core::{Event, Level};
use serde::Serialize;

use crate::json::{AsText, json_line};
use crate::trace::Trace;

pub(crate) struct Printer {
    /// It hears every event too.
    pub(crate) trace: Option<Trace>,
    out: BufWriter<Stdout>,
    is_json: bool,
    host_level: Level,
    /// The first write that failed. Nothing is written after it.
    error: Option<io::Error>,
}

impl Printer {
    pub(crate) fn new(is_json: bool, host_level: Level) -> Self {
        Self { trace: None, out: BufWriter::new(io::stdout()), is_json, host_level, error: None }
    }

    pub(crate) fn flush(&mut self) {
        self.write(Write::flush);
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.error.is_some()
    }

    /// Ends with one of the two. A reader that has seen enough, as `head` has, is no error.
    pub(crate) fn close_with(
        &mut self,
        json: &impl Serialize,
        text: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
    ) -> io::Result<()> {
        let is_json = self.is_json;
        self.write(|out| if is_json { json_line(out, json) } else { text(out) });
        self.flush();
        self.error.take().filter(|error| error.kind() != ErrorKind::BrokenPipe).map_or(Ok(()), Err)
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.error.is_none() {
            self.error = write(&mut self.out).err();
        }
    }
}

impl Log for Printer {
    fn event(&mut self, event: &Event<'_>) {
        #[derive(Serialize)]
        struct Line<'a> {
            tick: u64,
            level: &'a str,
            r#mod: &'a str,
            realm: AsText<'a>,
            text: AsText<'a>,
            kind: &'a str,
            about: Option<&'a str>,
        }

        if let Some(trace) = &mut self.trace {
            trace.event(event);
        }
        if !event.is_shown(self.host_level) {
            return;
        } else if !self.is_json {
            return self.write(|out| writeln!(out, "{event}"));
        }
        let (realm, text) = (AsText(&event.realm), AsText(&event.text()));
        self.write(|out| {
            json_line(
                out,
                &Line {
                    tick: event.tick,
                    level: event.level.name(),
                    r#mod: event.speaker(),
                    realm,
                    text,
                    kind: event.kind.name(),
                    about: event.mod_id,
                },
            )
        });
    }
}
