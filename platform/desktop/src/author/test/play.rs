//! Plays one scenario, in a session of its own.

use std::mem;
use std::sync::Arc;
use std::time::Instant;

use pipit_core::inspect::Inspection;
use pipit_core::platform::{Log, read_file};
use pipit_core::{Diagnostic, Event, EventKind, Hook, Level, Loader, Options, Realm, Session};
use pipit_reference::{Driver, Failure, Reference, Scenario};

use super::case::Case;
use super::outcome::{HookUse, Outcome};
use super::traffic::Traffic;
use crate::author::problem::Problem;
use crate::author::root::Root;
use crate::heap::ThreadHeap;
use crate::inside::{Backtrace, Inside, Tripwire, Viewer};
use crate::payloads::Payloads;
use crate::schemas::WithSchemas;
use crate::summary::transcript;
use crate::trace::Trace;

const LOG_LINES_MAX: usize = 20;

type Platform<'a> = Reference<WithSchemas, Recorder<'a>>;

struct Recorder<'a> {
    outcome: Outcome,
    host_level: Level,
    trace: Option<&'a mut Trace>,
    /// From when the session has loaded.
    traffic: Option<Traffic>,
    payloads: Payloads,
    /// Calls that have started and not finished.
    open_calls: u64,
    viewer: Option<Arc<Viewer>>,
}

pub(super) fn play(
    root: &Root,
    case: &Case,
    host_level: Level,
    trace: Option<&mut Trace>,
    inside: &Inside,
) -> Outcome {
    let is_detailed = trace.is_some() || host_level <= Level::Debug;
    let payloads = if is_detailed { Payloads::of(&root.content) } else { Payloads::default() };
    let (started, recorder) =
        (Instant::now(), Recorder { trace, payloads, ..Recorder::new(host_level) });
    let mut platform = Platform::new(root.content.clone(), recorder, &root.options.limits);
    platform.heap = Some(&ThreadHeap);
    let problems = load_and_play(root, case, &mut platform).err().unwrap_or_default();
    let first = platform.log();
    if first.open_calls > 0 || !problems.is_empty() || inside.is_counting() {
        first.outcome.backtraces = play_with_probes(root, case, &first.outcome.hooks, inside);
    }
    Outcome {
        name: case.name.clone(),
        path: case.path.clone(),
        r#mod: case.mod_id.clone(),
        passed: problems.is_empty(),
        problems,
        time: started.elapsed(),
        ..mem::take(&mut platform.log().outcome)
    }
}

/// A session goes the same way each time. So the verdict rests on a play without probes, which is
/// faster and takes a device's memory, and only what needs them is played again.
fn play_with_probes(
    root: &Root,
    case: &Case,
    hooks: &[HookUse],
    inside: &Inside,
) -> Vec<Backtrace> {
    let mut tripwires =
        read_scenario(root, case).map(|it| Tripwire::all_in(&it)).unwrap_or_default();
    tripwires.retain(|wire| {
        hooks.iter().any(|it| wire.is_passed_by(&it.r#mod, it.half, it.hook, it.fuel_max))
    });
    let viewer = inside.viewer(tripwires);
    let recorder = Recorder { viewer: Some(viewer.clone()), ..Recorder::new(Level::Error) };
    let mut platform = Platform::new(root.content.clone(), recorder, &root.options.limits);
    drop(load_and_play(root, case, &mut platform));
    let mut backtraces = mem::take(&mut platform.log().outcome.backtraces);
    // Those of a session that did not load.
    backtraces.extend(viewer.take_backtraces());
    backtraces
}

fn read_scenario(root: &Root, case: &Case) -> Result<Scenario, Diagnostic> {
    read_file(&root.content, &case.path, Scenario::BYTES_MAX)
        .map_err(|cause| Diagnostic::new(&case.path, cause))
        .and_then(|bytes| Scenario::parse(&case.path, &bytes))
}

fn load_and_play(
    root: &Root,
    case: &Case,
    platform: &mut Platform<'_>,
) -> Result<(), Vec<Problem>> {
    let scenario = read_scenario(root, case).map_err(|fault| [Problem::from(&fault)])?;
    let mut options =
        case.mod_id.as_ref().map_or(Ok(root.options.clone()), |id| around(root, id))?;
    options.probe = platform.log().viewer.clone().map(|viewer| viewer as _);

    let mut driver = Driver::strict(scenario);
    let loaded = Loader::new(options).finish(&mut driver.watching(platform));
    // No step has run, so none is to blame. A refusal may only follow from a mod that was skipped.
    let failure = driver.verify().map_err(|failure| Problem::error(failure.message));
    let mut session = match (failure, loaded.map_err(Problem::error)) {
        (Ok(()), Ok(session)) => session,
        (failure, loaded) => return Err(failure.err().into_iter().chain(loaded.err()).collect()),
    };

    platform.log().traffic = Some(Traffic::of(&session));
    let played = play_out(&mut driver, &mut session, platform);
    let Recorder { outcome, traffic, viewer, .. } = platform.log();
    outcome.warnings.extend(traffic.take().and_then(|it| it.warning));
    outcome.backtraces.extend(viewer.iter().flat_map(|viewer| viewer.take_backtraces()));
    outcome.ticks = session.now();
    outcome.transcript = Some(transcript(&session));
    session.end(platform);
    played.map_err(|Failure { path, line, message, .. }| {
        vec![Problem { path: Some(path), line: Some(line), ..Problem::error(message) }]
    })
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

fn play_out(
    driver: &mut Driver,
    session: &mut Session,
    platform: &mut Platform<'_>,
) -> Result<(), Failure> {
    let fuel = session.limits().step_fuel;
    session.run(&mut driver.watching(platform), fuel);
    while driver.advance(session, platform)? {
        session.step(&mut driver.watching(platform), fuel);
    }
    // A hook that never ends must not pass for being slower than the scenario.
    while !session.run(&mut driver.watching(platform), fuel).is_idle {
        driver.verify()?;
    }
    driver.verify()
}

impl Recorder<'_> {
    fn new(host_level: Level) -> Self {
        let (outcome, payloads) = Default::default();
        Self {
            outcome,
            host_level,
            trace: None,
            traffic: None,
            payloads,
            open_calls: 0,
            viewer: None,
        }
    }

    fn use_of(&mut self, id: &str, realm: Realm<'_>, hook: Hook) -> &mut HookUse {
        let (hooks, half, hook) = (&mut self.outcome.hooks, realm.side().name(), hook.name());
        let found =
            hooks.binary_search_by(|it| (&*it.r#mod, it.half, it.hook).cmp(&(id, half, hook)));
        let index = found.unwrap_or_else(|index| {
            hooks.insert(index, HookUse { r#mod: id.into(), half, hook, calls: 0, fuel_max: 0 });
            index
        });
        &mut hooks[index]
    }
}

impl Log for Recorder<'_> {
    fn event(&mut self, event: &Event<'_>) {
        if let Some(trace) = &mut self.trace {
            trace.event(event, &self.payloads);
        }
        if let Some(traffic) = &mut self.traffic {
            traffic.event(event);
        }
        if event.is_shown(self.host_level) {
            let log = &mut self.outcome.log;
            log.drain(..log.len().saturating_sub(LOG_LINES_MAX - 1));
            log.push_back(self.payloads.line(event).to_string());
        }
        self.open_calls += u64::from(matches!(event.kind, EventKind::HookStarted { .. }));
        self.open_calls -= u64::from(matches!(event.kind, EventKind::HookFinished { .. }));
        let id = event.mod_id.unwrap_or_default();
        match event.kind {
            EventKind::HookStarted { hook, .. } => self.use_of(id, event.realm, hook).calls += 1,
            EventKind::HookPaused { hook, fuel, .. }
            | EventKind::HookFinished { hook, fuel, .. } => {
                let peak = &mut self.use_of(id, event.realm, hook).fuel_max;
                *peak = fuel.max(*peak);
            }
            _ => {}
        }
    }
}
