//! The seeds that tests are played with, and playing many at once.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{io, thread};

/// Scenarios, times profiles, times seeds.
pub(super) const TRIALS_MAX: usize = 100_000;
/// That of a main thread on Linux, since an unoptimised load goes deep.
const STACK_BYTES: usize = 8 << 20;

/// `A..B` leaves out `B`, and `A..=B` has it.
pub(super) fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let range = || {
        let (first, end) = text.split_once("..")?;
        let last = match end.strip_prefix('=') {
            Some(last) => last.parse().ok()?,
            None => end.parse::<u64>().ok()?.checked_sub(1)?,
        };
        Some(first.parse().ok()?..=last).filter(|it| !it.is_empty())
    };
    range().ok_or_else(|| "write it as `0..10`, or as `1..=10` to have the last too".into())
}

/// Does `work` for each item on all cores, and gives `take` the results in order. It stops at an error.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> io::Result<()>,
) -> io::Result<()> {
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(items.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if items.get(index).is_none_or(|it| sender.send((index, work(it))).is_err()) {
                        break;
                    }
                }
            })?;
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                take(result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
