//! `pipit replay`: plays a recording again.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Parser;
use pipit_core::platform::Content;
use pipit_core::{Diagnostic, Limits, Recording};

use crate::args::host_level;
use crate::error::Error;
use crate::folder::read_named;
use crate::heap::ProcessHeap;
use crate::output::Printer;
use crate::schemas::WithSchemas;
use crate::setup::open_content;
use crate::summary::{transcript, write_last_line};
use crate::trace::Trace;

#[derive(Parser)]
pub(crate) struct ReplayArgs {
    /// What `--record`, or a device's journal, has written
    file: PathBuf,

    /// Play the recorded inputs on these mods, instead of on those in the recording
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,

    /// Write a trace of every hook, queue and shed, to open in Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print JSON Lines. The last is the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn replay(args: &ReplayArgs) -> Result<(), Error> {
    let mut printer = Printer::new(args.json, host_level().map_err(Error::Usage)?);
    let name = args.file.to_string_lossy();
    let bytes = read_named(&args.file, u32::MAX).map_err(|cause| Diagnostic::new(&name, cause))?;
    let recording = Recording::open(&bytes).map_err(|cause| Diagnostic::new(&name, cause))?;
    for (is_sound, warning) in [
        (recording.is_whole(), "it is cut short, and replays up to its end"),
        (recording.has_same_fuel_model(), "it has another fuel model, so timing may differ"),
    ] {
        if !is_sound {
            writeln!(io::stderr(), "warning: {}", Diagnostic::new(&name, warning))?;
        }
    }
    let content = args.content.as_deref().map(open_content).transpose()?;
    let content = content.map(|content| WithSchemas::new(content, &Limits::DESKTOP));
    let content = content.as_ref().map(|content| content as &dyn Content);
    printer.trace = Trace::create(args.trace.as_deref(), &recording.limits())?;

    let outcome = recording.replay(content, &mut printer, Some(&ProcessHeap));
    let session = outcome.as_ref().ok().map(|it| &it.session);
    let summary = serde_json::json!({
        "transcript": session.map(transcript),
        "ticks": session.map(|it| it.now()),
        "whole": recording.is_whole(),
        "error": outcome.as_ref().err().map(ToString::to_string),
    });
    printer.close_with(&summary, |out| {
        let Some(session) = session else { return Ok(()) };
        writeln!(out, "every event is as recorded")?;
        write_last_line(out, session)
    })?;
    printer.trace.take().map_or(Ok(()), Trace::finish)?;
    outcome.map(drop).map_err(|cause| Diagnostic::new(&name, cause).into())
}
