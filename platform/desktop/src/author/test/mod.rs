//! `pipit test`: plays each scenario in a fresh session.

mod case;
mod health;
mod junit;
mod matrix;
mod outcome;
mod play;
mod recorder;
mod traffic;
mod warning;
mod watch;

use std::collections::HashSet;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use clap::Args;
use pipit_core::{Escaped, Level};
use pipit_reference::Concern;
use serde_json::json;

use super::console::{BAD, Console, GOOD, counted, note};
use super::ironlark;
use super::problem::Problem;
use super::root::{Root, RootArgs};
use super::sources::{Freshness, freshness};
use crate::args::host_level;
use crate::error::Error;
use crate::inside::Inside;
use crate::net::NetworkArgs;
use crate::profile::Profile;
use crate::trace::Trace;
use junit::Junit;
use matrix::TRIALS_MAX;
use outcome::Outcome;
use play::{Bench, Trial};
use warning::Warning;

/// The most of one test's log that JUnit holds, and of all together.
const LOG_BYTES_MAX: usize = 16 << 20;
const ALL_LOGS_BYTES_MAX: usize = 1 << 30;

/// Play the scenarios beside the mods, each in a fresh session
///
/// A file in a mod's `scenarios/` folder plays with that mod, those that it needs, and those that
/// `config/server.toml` names. One in `scenarios/` beside `workshop/` plays with all that `pipit run`
/// would load. A test fails on a step that fails, on a hook that passes its budget of fuel, and on a
/// half that fails where the scenario does not expect it. A half that is unwell, or would not work in
/// Ironlark, gets a warning.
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
  pipit test --strict --profile handheld,micro --seeds 0..20 --junit report.xml
  pipit test --loss 5 --delay 80         With each player on a machine of their own

Exit status:
  0  Every test passed
  1  One failed, or there were none
  2  The command line is wrong")]
pub(crate) struct TestArgs {
    /// Play only the tests whose name, such as `ada:greeter/wave`, contains this, or that are at this path
    filter: Option<String>,

    /// The folder that holds `workshop/` [default: the one that you are in, or `[content] root`]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,

    /// The devices whose limits apply, with commas between: desktop, handheld, micro, or a file of your own
    #[arg(long, value_name = "NAME", default_value = "desktop", value_parser = Profile::parse)]
    #[arg(value_delimiter = ',')]
    profile: Vec<Profile>,

    /// Where random bytes and event ids come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Play each test with every seed from A to just before B, or with `A..=B` to B
    #[arg(long, value_name = "A..B", value_parser = matrix::seeds, conflicts_with = "seed")]
    seeds: Option<RangeInclusive<u64>>,

    /// Fail a test for any warning that its scenario does not speak of
    #[arg(long)]
    strict: bool,

    /// Save and resume the session every N ticks, unless a call is open. The transcript stays the same
    #[arg(long, value_name = "N", conflicts_with_all = ["loss", "delay", "jitter", "duplicate"])]
    resume_every: Option<NonZeroU64>,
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

    #[command(flatten)]
    network: NetworkArgs,
}

impl TestArgs {
    fn root(&self, profile: &Profile) -> RootArgs {
        RootArgs { content: self.content.clone(), profile: profile.clone() }
    }

    fn command_for(&self, Trial { root, case, seed }: Trial<'_>) -> String {
        let (path, profile) = (quoted(&case.path), quoted(&root.profile.name));
        let mut words = vec![format!("pipit test {path} --profile {profile} --seed {seed}")];
        words.extend(
            self.content.iter().map(|it| format!("--content {}", quoted(&it.to_string_lossy()))),
        );
        words.extend(self.network.flags().chain(self.strict.then(|| "--strict".into())));
        words.extend(self.resume_every.map(|ticks| format!("--resume-every {ticks}")));
        words.join(" ")
    }
}

/// As one word of this system's shell.
fn quoted(word: &str) -> String {
    match word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:".contains(it)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

pub(super) fn test(args: &TestArgs) -> Result<(), Error> {
    let level = host_level().map_err(Error::Usage)?;
    if args.watch {
        watch::watch(&args.root(&args.profile[0]), || test_once(args, level))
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

fn play_all(args: &TestArgs, host_level: Level) -> Result<Vec<Outcome>, Error> {
    let roots =
        args.profile.iter().map(|it| args.root(it).open()).collect::<Result<Vec<_>, _>>()?;
    let (root, seeds) = (&roots[0], args.seeds.clone().unwrap_or(args.seed..=args.seed));
    let cases = case::find(root, args.filter.as_deref())?;
    let pairs = cases.iter().flat_map(|case| roots.iter().map(move |root| (root, case)));
    let trials =
        pairs.flat_map(|(root, case)| seeds.clone().map(move |seed| Trial { root, case, seed }));
    let trials = Vec::from_iter(trials.take(TRIALS_MAX + 1));
    if trials.len() > TRIALS_MAX {
        return Err(Error::Usage(format!(
            "that is past the limit of {TRIALS_MAX} tests; take fewer seeds"
        )));
    } else if let (Some(_), [first, _, ..]) = (&args.trace, &trials[..]) {
        let (count, name) = (trials.len(), Escaped(&first.case.path));
        return Err(Error::Usage(format!(
            "--trace takes one test of the {count}; name one, such as `{name}`, with one profile and seed"
        )));
    }
    let bench = Bench {
        args,
        host_level,
        whole_log_bytes_max: args
            .junit
            .as_ref()
            .map_or(0, |_| LOG_BYTES_MAX.min(ALL_LOGS_BYTES_MAX / trials.len())),
        trace: Trace::create(args.trace.as_deref(), &root.options.limits)?
            .map(|it| Arc::new(Mutex::new(it))),
        inside: Inside::new([&*root.path], args.flamegraph.as_deref(), args.coverage.as_deref())?,
        file_warnings: file_warnings(root)?,
    };

    let (console, mut outcomes, mut shown) = (Console::new(args.json), Vec::new(), HashSet::new());
    console.progress(0, trials.len(), &trials[0].case.name);
    matrix::in_parallel(
        &trials,
        |&trial| bench.play(trial),
        |mut outcome| {
            if trials.len() > cases.len() {
                outcome.variant = format!(" ({}, seed {})", outcome.profile, outcome.seed);
            }
            let notes = outcome.notes.iter().filter(|&it| shown.insert(it.clone()));
            notes.for_each(|it| note(format_args!("note: {it}")));
            console.show(outcome.render(&root.content, &shown), &outcome)?;
            shown.extend(outcome.warnings.iter().map(|it| it.problem.to_string()));
            outcomes.push(outcome);
            console.progress(
                outcomes.len(),
                trials.len(),
                trials.get(outcomes.len()).map_or("", |it| &it.case.name),
            );
            Ok(())
        },
    )?;
    let trace = bench.trace.and_then(Arc::into_inner).and_then(|it| it.into_inner().ok());
    trace.map_or(Ok(()), Trace::finish)?;
    let findings = bench.inside.finish()?;

    let passed = outcomes.iter().filter(|outcome| outcome.passed).count();
    let (failed, warned) = (
        outcomes.len() - passed,
        outcomes.iter().filter(|it| it.passed && !it.warnings.is_empty()).count(),
    );
    let profile = Vec::from_iter(args.profile.iter().map(|it| &*it.name)).join(",");
    let style = if failed == 0 { GOOD } else { BAD };
    let aside = if warned > 0 { format!("; {warned} passed with warnings") } else { String::new() };
    console.show(
        format_args!(
            "{findings}{style}{passed} passed, {failed} failed{style:#} under `{}`{aside}",
            Escaped(&profile)
        ),
        &findings.added_to(
            json!({ "profile": profile, "passed": passed, "failed": failed, "warned": warned }),
        ),
    )?;
    Ok(outcomes)
}

/// What the files of each installed mod show.
fn file_warnings(root: &Root) -> Result<Vec<Warning>, Error> {
    let mut warnings = Vec::new();
    for id in root.mods()?.into_iter().flatten() {
        if freshness(&root.content, &root.folder_of(&id)) == Ok(Freshness::Stale) {
            let text = format_args!("{id} has changed since it was built; run `pipit build`");
            warnings.push(Warning::new(Concern::StaleBuild, Some(&id), Problem::warning(text)));
        }
        let unportable = ironlark::warnings(root, &id).into_iter();
        warnings.extend(unportable.map(|it| Warning::new(Concern::Ironlark, Some(&id), it)));
    }
    Ok(warnings)
}
