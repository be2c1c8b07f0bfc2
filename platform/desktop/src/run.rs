//! `pipit run`: loads a session, plays it, and sums it up.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use pipit_core::platform::Platform;
use pipit_core::{JoinError, Session};
use pipit_reference::{Driver, Reference};

use crate::args::{RunArgs, host_level};
use crate::error::Error;
use crate::heap::{self, Peak};
use crate::lens::{Unprobed, measure_unprobed};
use crate::net::{Nobody, Others};
use crate::output::Printer;
use crate::record::{self, Receipt};
use crate::schemas::WithSchemas;
use crate::setup::Setup;
use crate::summary::{Summary, transcript};
use crate::trace::Trace;
use crate::{interrupt, save};

/// The players that this machine adds, besides its scenario's.
pub(crate) enum OwnPlayers<'a> {
    /// This many.
    Idle(u32),
    /// A joiner's one.
    Entering(&'a str),
}

struct Run<'a> {
    others: &'a mut dyn Others,
    platform: Reference<WithSchemas, Printer>,
    session: Session,
    driver: Driver,
    tick_allocations: u64,
}

/// The player of `--players` with this number, from 1.
pub(crate) fn idle_name(number: u32) -> String {
    format!("player{number}")
}

/// Joins the players of `--players` whom the session lacks.
pub(crate) fn join_idle(
    session: &mut Session,
    platform: &mut dyn Platform,
    count: u32,
) -> Result<(), JoinError> {
    for name in (1..=count).map(idle_name) {
        if session.local_players().all(|it| it.1 != name) {
            session.join(platform, &name, None)?;
        }
    }
    Ok(())
}

pub(crate) fn run(args: &RunArgs) -> Result<(), Error> {
    play(args, Setup::to_play(args, false)?, &mut Nobody, OwnPlayers::Idle(args.players), |_| {})
}

/// `share` says which parts of the scenario are this machine's.
pub(crate) fn play(
    args: &RunArgs,
    mut setup: Setup,
    others: &mut dyn Others,
    players: OwnPlayers<'_>,
    share: impl FnOnce(&mut Driver),
) -> Result<(), Error> {
    let mut printer = Printer::new(args.json, host_level().map_err(Error::Usage)?);
    printer.lens = setup.lens.clone();
    printer.trace = Trace::create(args.trace.as_deref(), &setup.options.limits)?;
    let unprobed = measure_unprobed(&mut setup);
    let mut platform = setup.platform(printer);
    let scenario = setup.scenario.take();
    let last_tick = args.ticks.or(scenario.as_ref().map(|_| 0));
    let mut receipt;
    (platform.journal, receipt) = args.record.as_deref().map(record::start).transpose()?.unzip();
    let mut driver = Driver::new(scenario.unwrap_or_default());
    share(&mut driver);
    interrupt::catch();

    let peak = Peak::from_now();
    let loaded = setup.load(&mut driver.watching(&mut platform));
    let session = loaded.inspect_err(|_| platform.log().flush())?;
    let (loading_peak_bytes, loaded_bytes) = (peak.take(), peak.take());
    let Unprobed { sum, loading_peak_bytes, loaded_bytes: unprobed_bytes } = unprobed
        .unwrap_or_else(|| Unprobed {
            sum: session.memory_sum().cloned(),
            loading_peak_bytes,
            loaded_bytes,
        });
    driver.adopt_players(&session);
    let mut run = Run { others, platform, session, driver, tick_allocations: 0 };
    let started = run.start(args, players, receipt.as_mut());
    // A start that is refused leaves an earlier trace and profile as they were.
    let has_started = started.is_ok();
    run.platform.log().trace.take_if(|_| !has_started);
    let played = started.and_then(|()| match (run.play(last_tick), &args.saves.save) {
        (played @ (Ok(()) | Err(Error::Interrupted)), Some(path)) => run.save(path).and(played),
        (played, _) => played,
    });

    let Run { mut platform, session, tick_allocations, .. } = run;
    let mut halves = session.reports().to_vec();
    others.add_reports(&mut halves);
    let peak_bytes = (peak.take() + unprobed_bytes).saturating_sub(loaded_bytes);
    let skipped = Vec::from_iter(session.skipped().map(String::from));
    let summary = Summary {
        ticks: session.now(),
        transcript: transcript(&session),
        skipped: &skipped,
        sum,
        halves: &halves,
        loading_peak_bytes,
        peak_bytes,
        tick_allocations,
        error: played.as_ref().err().map(Error::to_string),
    };
    let backtraces = platform.log().lens.last_backtraces();
    let mut session = Some(session);
    others.lend(&mut platform, &mut |platform| {
        session.take().into_iter().for_each(|it| it.end(platform))
    });
    others.close();
    let findings = if has_started { platform.log().lens.finish() } else { Ok(Default::default()) };
    summary.print(platform.log(), &backtraces, findings.as_ref().ok())?;
    platform.log().trace.take().map_or(Ok(()), Trace::finish)?;
    let (skipped, failed) = (skipped.len(), halves.iter().filter(|half| half.failures > 0).count());
    receipt.map_or(Ok(()), Receipt::check)?;
    played?;
    findings?;
    if args.strict && skipped + failed > 0 {
        Err(Error::Strict { skipped, failed })
    } else {
        Ok(())
    }
}

impl Run<'_> {
    /// Does the last things that can be refused, and only then gives up the files of an earlier run.
    fn start(
        &mut self,
        args: &RunArgs,
        players: OwnPlayers<'_>,
        receipt: Option<&mut Receipt>,
    ) -> Result<(), Error> {
        match players {
            OwnPlayers::Idle(count) => {
                join_idle(&mut self.session, &mut self.driver.watching(&mut self.platform), count)?
            }
            OwnPlayers::Entering(name) => self
                .session
                .enter(&mut self.driver.watching(&mut self.platform), name)
                .map_err(|cause| Error::Usage(format!("--name: {cause}")))?,
        }
        if let Some(path) = &args.saves.save {
            save::check(path, &self.session, &mut self.platform)?;
        }
        receipt.map_or(Ok(()), |it| it.draft.keep())?;
        self.platform.log().trace.as_mut().map_or(Ok(()), Trace::keep)?;
        // A resumed session has had this run, and another would give its halves more fuel.
        if args.saves.resume.is_none() {
            self.counting(|session, platform| {
                _ = session.run(platform, session.limits().step_fuel)
            });
        }
        Ok(())
    }

    /// With no last tick it keeps real time.
    fn play(&mut self, last_tick: Option<u64>) -> Result<(), Error> {
        let limits = *self.session.limits();

        let (period, mut due) = (Duration::from_secs(1) / limits.tick_rate, Instant::now());
        loop {
            // Other machines may print too, and lines should keep their order.
            if self.others.share_stdout() {
                self.platform.log().flush();
            }
            let is_scripted = !self.others.before_step(&self.session, &self.driver)?
                || self.driver.advance(&mut self.session, &mut self.platform)?;
            let is_interrupted = interrupt::has_come();
            let is_done = !is_scripted && last_tick.is_some_and(|last| self.session.now() >= last);
            if is_scripted && is_interrupted {
                return Err(Error::Interrupted);
            } else if is_done
                || is_interrupted
                || self.session.is_over() && !is_scripted
                || self.platform.log().is_closed() && !is_scripted
            {
                let fault = self.session.parting().filter(|reason| !reason.is_orderly());
                return fault.map_or(Ok(()), |reason| Err(reason.into()));
            }
            self.step();

            if last_tick.is_none() || self.others.keep_real_time() {
                self.platform.log().flush();
                // After a stall the clock goes on from now, instead of racing to catch up.
                due = (due + period).max(Instant::now());
                thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        }
    }

    fn step(&mut self) {
        self.session.restart_failed(&mut self.driver.watching(&mut self.platform));
        self.counting(|session, platform| _ = session.step(platform, session.limits().step_fuel));
    }

    fn save(&mut self, path: &Path) -> Result<(), Error> {
        let mut waits = save::waiting(&self.session);
        while waits(&self.session) {
            self.step();
        }
        self.platform.log().flush();
        save::write(path, &self.session, &mut self.platform)
    }

    /// Counts the allocations in a step, other than those that grew a guest's memory.
    fn counting(&mut self, step: impl Fn(&mut Session, &mut dyn Platform)) {
        let others = |session: &Session| heap::allocations() - session.guest_allocations();
        let before = others(&self.session);
        let watched = &mut self.driver.watching(&mut self.platform);
        self.others.lend(watched, &mut |platform| step(&mut self.session, platform));
        self.tick_allocations += others(&self.session).saturating_sub(before);
    }
}
