//! Standard output: one line for each event and then a summary, as text or as JSON Lines.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};

use pipit_core::platform::Log;
use pipit_core::{Event, HalfReport, Level, MemorySum, Session};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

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

pub(crate) struct Summary<'a> {
    pub(crate) session: &'a Session,
    pub(crate) halves: &'a [HalfReport],
    pub(crate) loading_peak_bytes: u64,
    pub(crate) peak_bytes: u64,
    pub(crate) tick_allocations: u64,
    pub(crate) error: Option<String>,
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

    pub(crate) fn finish(&mut self, summary: &Summary<'_>) -> io::Result<()> {
        self.close_with(&summary.as_json(), |out| summary.write_text(out))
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
                },
            )
        });
    }
}

impl Summary<'_> {
    fn sum(&self) -> u64 {
        self.session.memory_sum().map_or(0, MemorySum::total_bytes)
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let halves = self.halves;
        let width = halves.iter().map(|half| half.mod_id.len()).max().unwrap_or(0).max("mod".len());
        let mut row = |cells: [&dyn Display; 10]| {
            let [id, side, status, calls, fuel, memory, failures, refusals, sheds, dropped] = cells;
            writeln!(
                out,
                "{id:<width$}  {side:<6}  {status:<10} {calls:>8} {fuel:>13} {memory:>10} {failures:>8} {refusals:>8} {sheds:>6} {dropped:>13}"
            )
        };
        row([
            &"mod",
            &"half",
            &"status",
            &"calls",
            &"fuel",
            &"memory",
            &"failures",
            &"refusals",
            &"sheds",
            &"ticks dropped",
        ])?;
        for it in halves {
            row([
                &it.mod_id,
                &it.side.name(),
                &it.status.name(),
                &it.calls,
                &it.fuel,
                &it.memory_bytes,
                &it.failures,
                &it.refusals,
                &it.sheds,
                &it.ticks_dropped,
            ])?;
        }
        writeln!(
            out,
            "memory: sum {} bytes, peak {} bytes ({} while loading), tick_allocations {}",
            self.sum(),
            self.peak_bytes,
            self.loading_peak_bytes,
            self.tick_allocations
        )?;
        write_last_line(out, self.session)
    }

    fn as_json(&self) -> impl Serialize {
        let halves = self.halves.iter().map(|half| {
            serde_json::json!({
                "mod": half.mod_id,
                "half": half.side.name(),
                "status": half.status.name(),
                "calls": half.calls,
                "fuel": half.fuel,
                "memory_bytes": half.memory_bytes,
                "failures": half.failures,
                "refusals": half.refusals,
                "sheds": half.sheds,
                "ticks_dropped": half.ticks_dropped,
            })
        });
        let parts: BTreeMap<_, _> =
            self.session.memory_sum().into_iter().flat_map(MemorySum::parts).collect();
        serde_json::json!({
            "transcript": transcript(self.session),
            "ticks": self.session.now(),
            "halves": halves.collect::<Vec<_>>(),
            "skipped": self.session.skipped().collect::<Vec<_>>(),
            "memory_sum_bytes": self.sum(),
            "memory_parts": parts,
            "memory_peak_bytes": self.peak_bytes,
            "loading_peak_bytes": self.loading_peak_bytes,
            "tick_allocations": self.tick_allocations,
            "error": self.error,
        })
    }
}

/// A session's hash, as every command shows it.
pub(crate) fn transcript(session: &Session) -> String {
    format!("{:016x}", session.transcript())
}

pub(crate) fn write_last_line(out: &mut impl Write, session: &Session) -> io::Result<()> {
    writeln!(out, "{} ticks, transcript {}", session.now(), transcript(session))
}

/// A value that goes into JSON as the string that it shows as, with no copy made.
pub(crate) struct AsText<'a>(pub(crate) &'a dyn Display);

impl Serialize for AsText<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self.0)
    }
}

pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, AsciiOnly))?;
    out.write_all(b"\n")
}

/// JSON lets through characters that a terminal acts on, and some that readers take for line ends.
struct AsciiOnly;

impl Formatter for AsciiOnly {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut plain_from = 0;
        for (at, other) in fragment.match_indices(|character| character > '~') {
            out.write_all(&fragment.as_bytes()[plain_from..at])?;
            other.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            plain_from = at + other.len();
        }
        out.write_all(&fragment.as_bytes()[plain_from..])
    }
}
