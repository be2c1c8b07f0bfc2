//! Plays one scenario, in a session of its own.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use pipit_core::inspect::Inspection;
use pipit_core::net::Role;
use pipit_core::platform::read_file;
use pipit_core::{Diagnostic, Level, LoadError, Options, Save, Session};
use pipit_reference::{Concern, Driver, Reference, Scenario};

use super::TestArgs;
use super::case::Case;
use super::outcome::{HookUse, Outcome};
use super::recorder::{Recorder, Shared};
use super::traffic::Traffic;
use super::warning::{self, Warning};
use crate::author::console::counted;
use crate::author::problem::Problem;
use crate::author::root::Root;
use crate::error::Error;
use crate::heap::Peak;
use crate::inside::{Backtrace, Inside, Tripwire, Viewer};
use crate::net::{Nobody, Others, Simulated};
use crate::payloads::Payloads;
use crate::save;
use crate::schemas::WithSchemas;
use crate::setup::Setup;
use crate::summary::transcript;
use crate::trace::Trace;

/// After the last step across machines, the session goes on for so many round trips, for what is under way.
const SETTLING_ROUND_TRIPS: u64 = 3;

/// What all the tests of one command have in common.
pub(super) struct Bench<'a> {
    pub(super) args: &'a TestArgs,
    pub(super) host_level: Level,
    pub(super) whole_log_bytes_max: usize,
    pub(super) trace: Option<Arc<Mutex<Trace>>>,
    pub(super) inside: Inside,
    /// Those of each installed mod's files.
    pub(super) file_warnings: Vec<Warning>,
}

/// One scenario, under one profile and with one seed.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub(super) root: &'a Root,
    pub(super) case: &'a Case,
    pub(super) seed: u64,
}

/// A session that has loaded, and all that plays it.
struct Play {
    session: Session,
    platform: Reference<WithSchemas, Shared>,
    driver: Driver,
    others: Box<dyn Others>,
    /// How often it is saved and resumed, and what it is then loaded from.
    resuming: Option<(NonZeroU64, Setup)>,
}

impl Bench<'_> {
    pub(super) fn play(&self, trial: Trial<'_>) -> Outcome {
        let (Trial { root, case, seed }, started) = (trial, Instant::now());
        let is_detailed = self.trace.is_some() || self.host_level <= Level::Debug;
        let recorder = Recorder {
            host_level: Some(self.host_level),
            whole_log_bytes_max: self.whole_log_bytes_max,
            trace: self.trace.clone(),
            payloads: if is_detailed { Payloads::of(&root.content) } else { Payloads::default() },
            ..Recorder::default()
        };
        let Recorder { mut outcome, has_seen_failure, .. } = self.record(trial, recorder, None);
        let is_stuck = outcome.halves.iter().any(|half| half.is_in_a_hook());
        if has_seen_failure || is_stuck || !outcome.problems.is_empty() || self.inside.is_counting()
        {
            outcome.backtraces = self.play_with_probes(trial, &outcome.hooks);
        }
        if self.args.strict && !outcome.warnings.is_empty() {
            let warnings = counted(outcome.warnings.len(), "warning");
            outcome.problems.push(Problem::error(format_args!("--strict fails it for {warnings}")));
        }
        Outcome {
            name: case.name.clone(),
            path: case.path.clone(),
            r#mod: case.mod_id.clone(),
            profile: root.profile.name.clone(),
            seed,
            command: self.args.command_for(trial),
            passed: outcome.problems.is_empty(),
            time: started.elapsed(),
            ..outcome
        }
    }

    /// A session goes the same way each time. So the verdict rests on a play without probes, which is
    /// faster and takes a device's memory, and only what needs them is played again.
    fn play_with_probes(&self, trial: Trial<'_>, hooks: &[HookUse]) -> Vec<Backtrace> {
        let mut tripwires =
            read_scenario(trial).map(|it| Tripwire::all_in(&it)).unwrap_or_default();
        tripwires.retain(|wire| {
            hooks.iter().any(|it| wire.is_passed_by(&it.r#mod, it.half, it.hook, it.fuel_max))
        });
        let viewer = self.inside.viewer(tripwires);
        let mut backtraces =
            self.record(trial, Recorder::default(), Some(&viewer)).outcome.backtraces;
        // Those of a session that did not load.
        backtraces.extend(viewer.take_backtraces());
        backtraces
    }

    fn record(
        &self,
        trial: Trial<'_>,
        recorder: Recorder,
        viewer: Option<&Arc<Viewer>>,
    ) -> Recorder {
        let log = Shared(Rc::new(RefCell::new(recorder)));
        let problems = self.load_and_play(trial, &log, viewer).err().unwrap_or_default();
        let mut recorder = log.0.take();
        recorder.outcome.problems = problems;
        recorder
    }

    fn load_and_play(
        &self,
        trial: Trial<'_>,
        log: &Shared,
        viewer: Option<&Arc<Viewer>>,
    ) -> Result<(), Vec<Problem>> {
        let Trial { root, case, seed } = trial;
        let scenario = read_scenario(trial).map_err(|fault| [Problem::from(&fault)])?;
        let mut options =
            case.mod_id.as_ref().map_or(Ok(root.options.clone()), |id| around(root, id))?;
        (options.seed, options.probe) = (seed, viewer.map(|viewer| viewer.clone() as _));
        let mut setup = Setup::of(root.content.clone(), options, Some(scenario.clone()));
        log.0.borrow_mut().outcome.notes =
            setup.complete().map_err(|it| [Problem::from(Error::from(it))])?;

        let mut play = self.load(setup, log)?;
        log.0.borrow_mut().traffic = Some(Traffic::of(&play.session));
        let played = play.play_out(log);

        let Play { session, others, .. } = &play;
        let mut reports = session.reports().to_vec();
        others.add_reports(&mut reports);
        let Recorder { outcome, traffic, health, .. } = &mut *log.0.borrow_mut();
        let warnings;
        (outcome.halves, warnings) = health.conclude(session, &reports);
        outcome
            .warnings
            .extend(warnings.into_iter().chain(traffic.take().and_then(|it| it.warning)));
        outcome.warnings.extend(unbound_controls(&scenario, &case.path, session));
        let is_in_session =
            |it: &&Warning| session.mod_ids().any(|id| it.r#mod.as_deref() == Some(id));
        outcome.warnings.extend(self.file_warnings.iter().filter(is_in_session).cloned());
        outcome.backtraces.extend(viewer.iter().flat_map(|viewer| viewer.take_backtraces()));
        (outcome.ticks, outcome.transcript) = (session.now(), Some(transcript(session)));

        let broken = warning::judge(&mut outcome.warnings, scenario.allowances(), &case.path);
        played.map_err(|error| [Problem::from(error)])?;
        if broken.is_empty() { Ok(()) } else { Err(broken) }
    }

    fn load(&self, mut setup: Setup, log: &Shared) -> Result<Play, Vec<Problem>> {
        let scenario = setup.scenario.clone().unwrap_or_default();
        let (mut driver, mut others) =
            (Driver::strict(scenario.clone()), Box::new(Nobody) as Box<dyn Others>);
        if let Some(conditions) = self.args.network.conditions(&setup.options.limits) {
            others = Box::new(Simulated::new(&setup, conditions, log.clone(), Driver::strict));
            setup.options.role = Role::Host;
            driver.delegate_players(scenario.players());
        }
        // Probes would see each resumed guest as a new one.
        let resume_every = self.args.resume_every.filter(|_| setup.options.probe.is_none());
        setup.options.is_savable = resume_every.is_some();
        let mut platform = setup.platform(log.clone());
        // An earlier test's peak would hide this load's own from its sum.
        Peak::from_now();
        let loaded = setup.load(&mut driver.watching(&mut platform));
        let resuming = resume_every.map(|ticks| (ticks, setup));
        // No step has run, so none is to blame. A refusal may only follow from a mod that was skipped.
        let failure = driver.verify().map_err(|failure| Problem::error(failure.message));
        match (failure, loaded.map_err(Problem::from)) {
            (Ok(()), Ok(session)) => Ok(Play { session, platform, driver, others, resuming }),
            (failure, loaded) => Err(failure.err().into_iter().chain(loaded.err()).collect()),
        }
    }
}

impl Play {
    fn play_out(&mut self, log: &Shared) -> Result<(), Error> {
        self.run();
        while self.advance()? {
            self.step(log);
            self.resume_if_due(log)?;
        }
        for _ in 0..SETTLING_ROUND_TRIPS * self.session.patience_ticks() {
            self.step(log);
            self.advance()?;
        }
        // A hook that never ends must not pass for being slower than the scenario.
        while !self.run() {
            self.driver.verify()?;
        }
        Ok(self.driver.verify()?)
    }

    fn advance(&mut self) -> Result<bool, Error> {
        self.others.before_step(&self.session, &self.driver)?;
        Ok(self.driver.advance(&mut self.session, &mut self.platform)?)
    }

    fn step(&mut self, log: &Shared) {
        let Self { session, platform, driver, others, .. } = self;
        let fuel = session.limits().step_fuel;
        others.lend(&mut driver.watching(platform), &mut |it| _ = session.step(it, fuel));
        let sessions = Vec::from_iter([&*session].into_iter().chain(others.sessions()));
        log.0.borrow_mut().health.look(&sessions);
    }

    /// Goes on with a new session on a new platform, which have nothing but a save to go by.
    fn resume_if_due(&mut self, log: &Shared) -> Result<(), Error> {
        let Self { session, platform, resuming, .. } = self;
        let is_due = |ticks| session.now() % ticks == 0 && session.open_calls().next().is_none();
        let Some((_, setup)) = resuming.as_ref().filter(|it| is_due(it.0)) else { return Ok(()) };
        let bytes = save::to_bytes(session, platform)?;
        // What a load has to say has been heard once.
        *platform = setup.platform(Shared(Rc::default()));
        Peak::from_now();
        *session = Save::open(&bytes)
            .map_err(LoadError::from)?
            .resume(setup.options.clone())
            .finish(platform)?;
        *platform.log() = log.clone();
        Ok(())
    }

    /// Gives whether every half is idle.
    fn run(&mut self) -> bool {
        let (Self { session, platform, driver, others, .. }, mut is_idle) = (self, true);
        let fuel = session.limits().step_fuel;
        others.lend(&mut driver.watching(platform), &mut |it| {
            is_idle = session.run(it, fuel).is_idle
        });
        is_idle
    }
}

fn read_scenario(Trial { root, case, .. }: Trial<'_>) -> Result<Scenario, Diagnostic> {
    read_file(&root.content, &case.path, Scenario::BYTES_MAX)
        .map_err(|cause| Diagnostic::new(&case.path, cause))
        .and_then(|bytes| Scenario::parse(&case.path, &bytes))
}

/// A session with this mod in it, in whatever role it can take, and no mod that nothing asks for.
fn around(root: &Root, id: &str) -> Result<Options, Vec<Problem>> {
    let inspection = Inspection::new(&root.content, id, &root.options.limits);
    if let faults @ [_, ..] = inspection.faults() {
        return Err(faults
            .iter()
            .flat_map(|it| root.content.causes_of(it))
            .map(Into::into)
            .collect());
    }
    let mut options = root.options.clone();
    let config = &mut options.config;
    config.mods.get_or_insert_default().push(id.into());
    let roles =
        [(inspection.is_gamemode(), &mut config.gamemode), (inspection.is_map(), &mut config.map)];
    roles.into_iter().filter(|(fits, _)| *fits).for_each(|(_, role)| *role = Some(id.into()));
    Ok(options)
}

/// One for each such control, at its first step.
fn unbound_controls(scenario: &Scenario, path: &str, session: &Session) -> Vec<Warning> {
    let mut unbound = Vec::from_iter(scenario.controls().filter(|it| !session.binds(it.1)));
    unbound.sort_by_key(|it| it.1.name());
    let warn = |steps: &[(u32, pipit_core::Control)]| {
        let (line, name) = (steps[0].0, steps[0].1.name());
        let advice = if name == "key:e" { "; the step for the use key is `use`" } else { "" };
        let problem = Problem::warning(format_args!("no input hook is bound to `{name}`{advice}"));
        let problem = Problem { path: Some(path.into()), line: Some(line), ..problem };
        Warning {
            count: steps.len() as u64,
            ..Warning::new(Concern::UnboundControl, None, problem)
        }
    };
    unbound.chunk_by(|a, b| a.1 == b.1).map(warn).collect()
}
