//! Times contenders in turns, so that whatever else the machine does falls on all of them alike.

use std::time::Instant;

use pipit_speed::Runtime;

const WARM_UP_ROUNDS: usize = 10;

/// For each phase, the median seconds that each contender reports.
pub(crate) fn medians(
    rounds: usize,
    phases: usize,
    contenders: usize,
    mut turn: impl FnMut(usize) -> f64,
) -> Vec<Vec<f64>> {
    let mut samples = vec![vec![Vec::new(); contenders]; phases];
    for round in 0..(WARM_UP_ROUNDS + rounds) * phases {
        for (contender, samples) in samples[round % phases].iter_mut().enumerate() {
            samples.push(turn(contender));
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples[WARM_UP_ROUNDS..].select_nth_unstable_by(rounds / 2, f64::total_cmp).1.to_owned()
    };
    samples.into_iter().map(|phase| phase.into_iter().map(median).collect()).collect()
}

/// Also gives what `work` made, so that dropping it is not timed.
pub(crate) fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let made = work();
    (started.elapsed().as_secs_f64(), made)
}

/// The seconds of one step. A turn is `batch` steps.
pub(crate) fn steps(runtimes: &mut [Box<dyn Runtime>], batch: u32, phases: usize) -> Vec<Vec<f64>> {
    medians(201, phases, runtimes.len(), |index| {
        seconds(|| (0..batch).for_each(|_| runtimes[index].step())).0 / f64::from(batch)
    })
}
