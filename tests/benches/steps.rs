//! How long a step's fuel lasts on each kind of work, as a ratio to plain arithmetic in the same run.
//!
//! The kinds take turns, one budget each, and each keeps its median. A kind that a limit stops short
//! of the budget takes more steps, as if enough mods did the same.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use pipit_core::platform::Log;
use pipit_core::{Event, HalfStatus, Level, Limits, Loader, Options};
use pipit_reference::Reference;
use pipit_tests::{RUNAWAYS, Workshop};

const WARM_UP_STEPS: usize = 20;
const STEPS: usize = 101;

/// Formats what a console would show, so that the cost of a line is in the measure.
struct Console(String);

impl Log for Console {
    fn event(&mut self, event: &Event<'_>) {
        if event.is_shown(Level::Info) {
            self.0.clear();
            write!(self.0, "{event}").unwrap();
            black_box(&self.0);
        }
    }
}

fn main() {
    let mut limits = Limits::DESKTOP;
    limits.call_fuel_max = u64::MAX;
    let mut games: Vec<_> = RUNAWAYS
        .iter()
        .map(|runaway| {
            let content = Workshop::of([runaway.as_mod("test:runaway")]).content;
            let mut platform = Reference::new(content, Console(String::new()), &limits);
            (Loader::new(Options::new(limits)).finish(&mut platform).unwrap(), platform, Vec::new())
        })
        .collect();
    for step in 0..WARM_UP_STEPS + STEPS {
        for (session, platform, samples) in &mut games {
            let started = Instant::now();
            let mut fuel = 0;
            while fuel < limits.step_fuel / 2 {
                fuel += session.step(platform, limits.step_fuel).fuel;
            }
            let milliseconds =
                started.elapsed().as_secs_f64() * 1e3 * limits.step_fuel as f64 / fuel as f64;
            samples.extend((step >= WARM_UP_STEPS).then_some(milliseconds));
        }
    }

    println!("{:<28}{:>14}{:>8}", "work", "ms a budget", "ratio");
    let mut arithmetic = None;
    for (runaway, (session, _, mut samples)) in RUNAWAYS.iter().zip(games) {
        assert_eq!(session.reports()[0].status, HalfStatus::Ok, "{}", runaway.name);
        samples.sort_by(f64::total_cmp);
        let median = samples[STEPS / 2];
        println!(
            "{:<28}{median:>14.2}{:>8.2}",
            runaway.name,
            median / *arithmetic.get_or_insert(median)
        );
    }
}
