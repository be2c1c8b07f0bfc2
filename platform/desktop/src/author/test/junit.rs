//! The results as JUnit XML, with a suite for each mod.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::adapter::strip_str;
use pipit_core::{Diagnostic, Escaped};

use super::outcome::Outcome;
use crate::outfile::{self, Draft};

const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pipit\" ";

pub(super) struct Junit(File, Draft);

impl Junit {
    pub(super) fn create(path: &Path) -> Result<Self, Diagnostic> {
        let (mut file, mut draft) = outfile::create(path, OPENING)?;
        file.write_all(OPENING.as_bytes()).map_err(|cause| draft.unwritable(cause))?;
        // An old report must not stand for a run that is cut short.
        draft.keep().map(|()| Self(file, draft))
    }

    pub(super) fn finish(self, outcomes: &[Outcome]) -> Result<(), Diagnostic> {
        write_suites(&mut BufWriter::new(self.0), outcomes)
            .map_err(|cause| self.1.unwritable(cause))
    }
}

fn write_suites(out: &mut impl Write, outcomes: &[Outcome]) -> io::Result<()> {
    writeln!(out, "{}>", totals(outcomes))?;
    for suite in outcomes.chunk_by(|a, b| a.r#mod == b.r#mod) {
        let name = text(suite[0].r#mod.as_deref().unwrap_or("scenarios"));
        writeln!(out, r#"  <testsuite name="{name}" {}>"#, totals(suite))?;
        suite.iter().try_for_each(|outcome| write_case(out, &name, outcome))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")?;
    out.flush()
}

fn write_case(out: &mut impl Write, suite: &str, outcome: &Outcome) -> io::Result<()> {
    let (name, file, time) =
        (text(outcome.title()), text(&outcome.path), outcome.time.as_secs_f64());
    writeln!(
        out,
        r#"    <testcase name="{name}" classname="{suite}" file="{file}" time="{time:.3}">"#
    )?;
    writeln!(out, "      <properties>")?;
    let seed = &outcome.seed.to_string();
    for (name, value) in
        [("seed", seed), ("profile", &outcome.profile), ("command", &outcome.command)]
    {
        writeln!(out, r#"        <property name="{name}" value="{}"/>"#, text(value))?;
    }
    writeln!(out, "      </properties>")?;
    if let Some(first) = outcome.problems.first() {
        let (message, all) = (text(&first.text), lines(&outcome.problems));
        let stacks: String = outcome.backtraces.iter().map(|it| format!("\n{it}")).collect();
        let stacks = lines(strip_str(&stacks).to_string().lines());
        writeln!(out, r#"      <failure message="{message}">{all}{stacks}</failure>"#)?;
    }
    if !outcome.warnings.is_empty() {
        writeln!(
            out,
            "      <system-err>{}</system-err>",
            lines(outcome.warnings.iter().map(|it| &it.problem))
        )?;
    }
    let mut log = Vec::from_iter(outcome.whole_log.lines().map(String::from));
    let last = outcome.log.len().min(outcome.lines_left_out as usize);
    let gap = outcome.lines_left_out - last as u64;
    log.extend((gap > 0).then(|| format!("({gap} more lines)")));
    log.extend(outcome.log.iter().skip(outcome.log.len() - last).cloned());
    writeln!(out, "      <system-out>{}</system-out>\n    </testcase>", lines(log))
}

fn totals(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|outcome| !outcome.passed).count();
    let time: f64 = outcomes.iter().map(|outcome| outcome.time.as_secs_f64()).sum();
    format!(r#"tests="{}" failures="{failures}" errors="0" time="{time:.3}""#, outcomes.len())
}

fn lines(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join("\n")
}

/// XML has no way to write most control characters, nor the last two of the first plane.
fn text(value: impl Display) -> String {
    let markup = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    let plain = Escaped(value).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    markup.into_iter().fold(plain, |text, (character, entity)| text.replace(character, entity))
}
