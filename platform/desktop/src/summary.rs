//! What closes a run: a row for each half, the memory and the transcript.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use indicatif::BinaryBytes;
use pipit_core::{HalfReport, MemorySum, Session};
use serde::Serialize;

use crate::inside::{Backtrace, Insights};
use crate::output::Printer;

pub(crate) struct Summary<'a> {
    pub(crate) ticks: u64,
    pub(crate) transcript: String,
    pub(crate) skipped: &'a [String],
    pub(crate) sum: Option<MemorySum>,
    pub(crate) halves: &'a [HalfReport],
    pub(crate) loading_peak_bytes: u64,
    pub(crate) peak_bytes: u64,
    pub(crate) tick_allocations: u64,
    pub(crate) error: Option<String>,
}

impl Summary<'_> {
    pub(crate) fn print(
        &self,
        printer: &mut Printer,
        backtraces: &[Backtrace],
        insights: Option<&Insights>,
    ) -> io::Result<()> {
        printer.close_with(&self.as_json(), backtraces, insights, |out| self.write_text(out))
    }

    fn sum(&self) -> u64 {
        self.sum.as_ref().map_or(0, MemorySum::total_bytes)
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
                &BinaryBytes(it.memory_bytes).to_string(),
                &it.failures,
                &it.refusals,
                &it.sheds,
                &it.ticks_dropped,
            ])?;
        }
        writeln!(
            out,
            "memory: sum {}, peak {} ({} while loading), tick_allocations {}",
            BinaryBytes(self.sum()),
            BinaryBytes(self.peak_bytes),
            BinaryBytes(self.loading_peak_bytes),
            self.tick_allocations
        )?;
        write_last_line(out, self.ticks, &self.transcript)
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
            self.sum.as_ref().into_iter().flat_map(MemorySum::parts).collect();
        serde_json::json!({
            "transcript": self.transcript,
            "ticks": self.ticks,
            "halves": halves.collect::<Vec<_>>(),
            "skipped": self.skipped,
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

pub(crate) fn write_last_line(
    out: &mut impl Write,
    ticks: u64,
    transcript: &str,
) -> io::Result<()> {
    writeln!(out, "{ticks} ticks, transcript {transcript}")
}
