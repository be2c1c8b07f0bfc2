//! Plays one scenario, in a session of its own.

use std::mem;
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
use crate::heap::ProcessHeap;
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
}

pub(super) fn play(
    root: &Root,
    case: &Case,
    host_level: Level,
    trace: Option<&mut Trace>,
) -> Outcome {
    let (started, recorder) = (
        Instant::now(),
        Recorder { outcome: Outcome::default(), host_level, trace, traffic: None },
    );
    let mut platform = Platform::new(root.content.clone(), recorder, &root.options.limits);
    platform.heap = Some(&ProcessHeap);
    let problems = load_and_play(root, case, &mut platform).err().unwrap_or_default();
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

fn load_and_play(
    root: &Root,
    case: &Case,
    platform: &mut Platform<'_>,
) -> Result<(), Vec<Problem>> {
    let scenario = read_file(&root.content, &case.path, Scenario::BYTES_MAX)
        .map_err(|cause| Diagnostic::new(&case.path, cause))
        .and_then(|bytes| Scenario::parse(&case.path, &bytes))
        .map_err(|fault| [Problem::from(&fault)])?;
    let options = case.mod_id.as_ref().map_or(Ok(root.options.clone()), |id| around(root, id))?;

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
    let Recorder { outcome, traffic, .. } = platform.log();
    outcome.warnings.extend(traffic.take().and_then(|it| it.warning));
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
            trace.event(event);
        }
        if let Some(traffic) = &mut self.traffic {
            traffic.event(event);
        }
        if event.is_shown(self.host_level) {
            let log = &mut self.outcome.log;
            log.drain(..log.len().saturating_sub(LOG_LINES_MAX - 1));
            log.push_back(event.to_string());
        }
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
