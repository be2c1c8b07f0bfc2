//! `pipit test`: plays each scenario in a fresh session.

mod case;
mod junit;
mod outcome;
mod play;
mod traffic;
mod watch;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use pipit_core::{Escaped, Level};
use serde_json::json;

use super::console::{BAD, Console, GOOD, counted, note};
use super::files::{Freshness, freshness};
use super::problem::Problem;
use super::root::{Root, RootArgs};
use crate::args::host_level;
use crate::error::Error;
use crate::inside::Inside;
use crate::trace::Trace;
use case::Case;
use junit::Junit;
use outcome::Outcome;

/// Play the scenarios beside the mods, each in a fresh session
///
/// A file in a mod's `scenarios/` folder plays with that mod, those that it needs, and those that
/// `config/server.toml` names. One in `scenarios/` beside `workshop/` plays with all that `pipit run`
/// would load. A test fails on a step that fails, on a hook that passes its budget of fuel, and on a
/// half that fails where the scenario does not expect it.
#[derive(Args)]
#[command(after_help = "\
A scenario, in workshop/ada/greeter/scenarios/wave.toml:
  steps = [
    { join = \"ada\" },
    { player = \"ada\", press = \"key:f\" },
    { player = \"ada\", expect-overlay = \"waves: 1\" },
  ]
  budgets = [{ hook = \"on_request\", fuel = 80_000 }]

Examples:
  pipit test --watch                     Build and test again on each change
  pipit test wave --trace wave.json      See in Perfetto where the fuel goes
  pipit test --profile micro --junit report.xml

Exit status:
  0  Every test passed
  1  One failed, or there were none
  2  The command line is wrong")]
pub(crate) struct TestArgs {
    /// Play only the tests whose name, such as `ada:greeter/wave`, or path contains this
    filter: Option<String>,

    #[command(flatten)]
    root: RootArgs,

    /// Where random bytes and event ids come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Keep going: when a file changes, build the mods whose sources changed, and test again
    #[arg(long, conflicts_with_all = ["junit", "trace", "flamegraph", "coverage"])]
    watch: bool,

    /// Write the results as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write a trace of the one test that the filter picks, to open in Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Draw where the fuel of all the tests goes as an SVG, and print the ten dearest functions
    #[arg(long, value_name = "FILE")]
    flamegraph: Option<PathBuf>,

    /// Write which lines of the mods' sources the tests ran as LCOV, and print each file's share
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,

    /// Print JSON Lines: one for each test, and then the summary
    #[arg(long)]
    json: bool,
}

pub(super) fn test(args: &TestArgs) -> Result<(), Error> {
    let level = host_level().map_err(Error::Usage)?;
    if args.watch {
        watch::watch(&args.root, || test_once(args, level))
    } else {
        test_once(args, level)
    }
}

fn test_once(args: &TestArgs, level: Level) -> Result<(), Error> {
    let junit = args.junit.as_deref().map(Junit::create).transpose()?;
    let played = play_all(args, level);
    match (junit, &played) {
        (None, _) => {}
        (Some(junit), Ok(outcomes)) => junit.finish(outcomes)?,
        // An old report, or an empty one, must not stand for a run that could not start.
        (Some(junit), Err(error)) => {
            let (name, problems) = ("pipit test".into(), vec![Problem::error(error)]);
            junit.finish(&[Outcome { name, problems, ..Outcome::default() }])?
        }
    }
    match played?.iter().filter(|outcome| !outcome.passed).count() {
        0 => Ok(()),
        failed => Err(Error::Verdict(format!("{} failed", counted(failed, "test")))),
    }
}

fn play_all(args: &TestArgs, level: Level) -> Result<Vec<Outcome>, Error> {
    let mut root = args.root.open()?;
    root.options.seed = args.seed;
    let cases = case::find(&root, args.filter.as_deref())?;
    if let (Some(_), [first, _, ..]) = (&args.trace, &cases[..]) {
        let (count, name) = (cases.len(), Escaped(&first.path));
        return Err(Error::Usage(format!(
            "--trace takes one test of the {count}; name one, such as `{name}`"
        )));
    }
    let mut trace = Trace::create(args.trace.as_deref(), &root.options.limits)?;
    let inside = Inside::new([&*root.path], args.flamegraph.as_deref(), args.coverage.as_deref())?;
    warn_of_stale_halves(&root, &cases);

    let (console, mut outcomes) = (Console::new(args.json), Vec::new());
    for case in &cases {
        console.progress(outcomes.len(), cases.len(), &case.name);
        let outcome = play::play(&root, case, level, trace.as_mut(), &inside);
        console.show(outcome.render(&root.content), &outcome)?;
        outcomes.push(outcome);
    }
    trace.map_or(Ok(()), Trace::finish)?;
    let findings = inside.finish()?;

    let passed = outcomes.iter().filter(|outcome| outcome.passed).count();
    let (failed, profile) = (outcomes.len() - passed, root.profile_name());
    let style = if failed == 0 { GOOD } else { BAD };
    console.show(
        format_args!(
            "{findings}{style}{passed} passed, {failed} failed{style:#} under `{profile}`"
        ),
        &findings.added_to(json!({ "profile": profile, "passed": passed, "failed": failed })),
    )?;
    Ok(outcomes)
}

fn warn_of_stale_halves(root: &Root, cases: &[Case]) {
    for id in BTreeSet::from_iter(cases.iter().flat_map(|case| &case.mod_id)) {
        if freshness(&root.content, &root.folder_of(id)) == Ok(Freshness::Stale) {
            let text = format_args!("{id} has changed since it was built; run `pipit build`");
            note(Problem::warning(text).render(&root.content));
        }
    }
}
