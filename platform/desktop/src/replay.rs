//! `pipit replay`: plays a recording again.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Parser;
use pipit_core::platform::Content;
use pipit_core::{Diagnostic, Limits, Recording, ReplayError};

use crate::args::host_level;
use crate::error::Error;
use crate::folder::read_kind;
use crate::heap::ThreadHeap;
use crate::lens::Lens;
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

    /// Draw where the fuel goes as an SVG, and print the ten dearest functions
    #[arg(long, value_name = "FILE")]
    flamegraph: Option<PathBuf>,

    /// Print JSON Lines. The last is the summary
    #[arg(long)]
    json: bool,
}

pub(crate) fn replay(args: &ReplayArgs) -> Result<(), Error> {
    let mut printer = Printer::new(args.json, host_level().map_err(Error::Usage)?);
    let name = args.file.to_string_lossy();
    let bytes = read_kind(&args.file, &Recording::MAGIC)?;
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
    let places = args.content.iter().chain([&args.file]).map(PathBuf::as_path);
    let (mut lens, viewer) = Lens::for_replay(places, args.flamegraph.as_deref())?;
    lens.read_schemas(content.unwrap_or(&recording.content()), args.trace.is_some())?;
    printer.trace = Trace::create(args.trace.as_deref(), &recording.limits())?;
    printer.lens = lens;

    let outcome = recording.replay_probed(viewer, content, &mut printer, Some(&ThreadHeap));
    let backtraces = printer.lens.last_backtraces();
    let end = outcome.map(|it| (it.session.now(), transcript(&it.session)));
    let has_started = matches!(end, Ok(_) | Err(ReplayError::Differs { .. }));
    let findings = if has_started { printer.lens.finish() } else { Ok(Default::default()) };
    let summary = serde_json::json!({
        "transcript": end.as_ref().ok().map(|(_, transcript)| transcript),
        "ticks": end.as_ref().ok().map(|(ticks, _)| ticks),
        "whole": recording.is_whole(),
        "error": end.as_ref().err().map(ToString::to_string),
    });
    printer.close_with(&summary, &backtraces, findings.as_ref().ok(), |out| {
        let Ok((ticks, transcript)) = &end else { return Ok(()) };
        writeln!(out, "every event is as recorded")?;
        write_last_line(out, *ticks, transcript)
    })?;
    printer.trace.take().filter(|_| has_started).map_or(Ok(()), Trace::finish)?;
    end.map_err(|cause| {
        let advice = if cause == ReplayError::NeedsContent { " with `--content`" } else { "" };
        Diagnostic::new(&name, format_args!("{cause}{advice}"))
    })?;
    findings.map(drop)
}
