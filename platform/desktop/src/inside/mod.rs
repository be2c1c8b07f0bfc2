//! Seeing inside mods: backtraces, a profile of their fuel, and the coverage of their sources.
//!
//! A command has one [`Inside`], and gives each session a [`Viewer`] of it as its probe. That gives each
//! guest a [`follower`], which notes *sites*: offsets in the half's file. They become functions and
//! lines, through [`symbols`], only when something is shown.

mod backtrace;
mod coverage;
mod flamegraph;
mod follower;
mod profile;
mod symbols;
mod tree;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, mem};

pub(crate) use backtrace::Backtrace;
pub(crate) use follower::Tripwire;
use follower::{Follower, Sightings, Stop};
use pipit_core::platform::probe::{Detail, Probe, Watchers};
use pipit_core::{Diagnostic, Side};
use serde::Serialize;
use symbols::Symbols;
pub(crate) use symbols::{DEBUG_SUFFIX, strip};
use tree::Tree;

use crate::author::console::note;
use crate::outfile;
use crate::setup::{above_workshop, in_install};

/// What a command collects over all its sessions, on any thread.
pub(crate) struct Inside {
    halves: Arc<Halves>,
    flamegraph: Option<PathBuf>,
    coverage: Option<PathBuf>,
}

struct Halves {
    /// The content roots in which an author's build may be.
    roots: Vec<PathBuf>,
    seen: Mutex<Vec<Arc<Half>>>,
}

/// One build of a half, and what all its guests have spent.
struct Half {
    mod_id: String,
    side: Side,
    file: Arc<[u8]>,
    roots: Vec<PathBuf>,
    /// Read when they are first needed.
    symbols: Mutex<Option<Symbols>>,
    tree: Mutex<Tree>,
}

/// The probe of one session.
pub(crate) struct Viewer {
    halves: Arc<Halves>,
    /// Whether what it sees goes into the profile and the coverage.
    is_counted: bool,
    tripwires: Arc<[Tripwire]>,
    sightings: Arc<Mutex<Sightings>>,
}

/// What closes a command that was asked for a profile or for coverage.
#[derive(Default, Serialize)]
pub(crate) struct Insights {
    #[serde(skip_serializing_if = "Option::is_none")]
    fuel_profile: Option<profile::Dearest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Vec<coverage::Covered>>,
}

/// Whether `RUST_BACKTRACE` asks for backtraces.
pub(crate) fn are_backtraces_wanted() -> bool {
    env::var_os("RUST_BACKTRACE").is_some_and(|value| !value.is_empty() && value != "0")
}

impl Inside {
    /// An author's build is looked for in the root of each of `places`, and of the current folder.
    ///
    /// A file of another kind is refused now, and not after a long session.
    pub(crate) fn new<'a>(
        places: impl IntoIterator<Item = &'a Path>,
        flamegraph: Option<&Path>,
        coverage: Option<&Path>,
    ) -> Result<Self, Diagnostic> {
        for (path, opening) in [(flamegraph, flamegraph::OPENING), (coverage, coverage::OPENING)] {
            path.map(|path| outfile::check(path, opening)).transpose()?;
        }
        let root_of = |place: &Path| {
            let place = Path::new(".").join(place).canonicalize().ok()?;
            let folder = if place.is_file() { place.parent()?.into() } else { place };
            Some(above_workshop(&folder).unwrap_or_else(|| in_install(folder)))
        };
        let mut roots = Vec::from_iter(places.into_iter().filter_map(root_of));
        roots.extend(root_of(Path::new(".")));
        Ok(Self {
            halves: Arc::new(Halves { roots, seen: Mutex::default() }),
            flamegraph: flamegraph.map(Into::into),
            coverage: coverage.map(Into::into),
        })
    }

    /// Whether a profile or coverage was asked for.
    pub(crate) fn is_counting(&self) -> bool {
        self.flamegraph.is_some() || self.coverage.is_some()
    }

    pub(crate) fn viewer(&self, tripwires: Vec<Tripwire>) -> Arc<Viewer> {
        let (halves, is_counted) = (self.halves.clone(), self.is_counting());
        Arc::new(Viewer {
            halves,
            is_counted,
            tripwires: tripwires.into(),
            sightings: Arc::default(),
        })
    }

    /// Writes the files. A guest counts once it is gone, so every session must have been dropped.
    pub(crate) fn finish(&self) -> Result<Insights, Diagnostic> {
        let mut halves = lock(&self.halves.seen).clone();
        halves.sort_by_key(|half| (half.mod_id.clone(), half.side as u8));
        let mut insights = Insights::default();
        if let Some(path) = &self.flamegraph {
            let profile = profile::Profile::of(&halves);
            match flamegraph::draw(&profile).map_err(|it| outfile::unwritable(path, it))? {
                Some(svg) => {
                    outfile::replace_kind(path, flamegraph::OPENING, &svg)?;
                    insights.fuel_profile = Some(profile.dearest());
                }
                None => note("no hook ran, so no flame graph was written"),
            }
        }
        if let Some(path) = &self.coverage {
            let lines = coverage::Lines::of(&halves);
            outfile::replace_kind(path, coverage::OPENING, lines.to_string().as_bytes())?;
            insights.coverage = Some(lines.by_file());
        }
        Ok(insights)
    }
}

impl Half {
    fn with_symbols<T>(&self, work: impl FnOnce(&mut Symbols) -> T) -> T {
        let read = || Symbols::new(&self.file, &self.mod_id, self.side, &self.roots);
        work(lock(&self.symbols).get_or_insert_with(read))
    }
}

impl Viewer {
    /// That of the latest failure.
    pub(crate) fn take_failure(&self) -> Option<Backtrace> {
        lock(&self.sightings).failures.pop().as_ref().map(Backtrace::of)
    }

    /// Those of the failures that nobody has taken, of a budget that was passed, and of the hooks
    /// that have yet to finish. Several players' that are alike are given once.
    pub(crate) fn take_backtraces(&self) -> Vec<Backtrace> {
        let sightings = &mut *lock(&self.sightings);
        let (failures, overrun) = (mem::take(&mut sightings.failures), sightings.overrun.take());
        // A hook that has passed its budget is often still running.
        let is_other =
            |open: &&Stop| overrun.as_ref().is_none_or(|it| !Arc::ptr_eq(&it.half, &open.half));
        let open = sightings.open.values().filter(is_other);
        let mut backtraces = Vec::new();
        for backtrace in failures.iter().chain(&overrun).chain(open).map(Backtrace::of) {
            if !backtraces.contains(&backtrace) {
                backtraces.push(backtrace);
            }
        }
        backtraces
    }
}

impl Probe for Viewer {
    fn detail(&self) -> Detail {
        if self.is_counted || !self.tripwires.is_empty() { Detail::Blocks } else { Detail::Stacks }
    }

    fn watch(&self, mod_id: &str, side: Side, component: &[u8]) -> Watchers {
        let mut seen = lock(&self.halves.seen);
        let is_same =
            |it: &&Arc<Half>| (&*it.mod_id, it.side, &*it.file) == (mod_id, side, component);
        let half = seen.iter().find(is_same).cloned().unwrap_or_else(|| {
            let half = Arc::new(Half {
                mod_id: mod_id.into(),
                side,
                file: component.into(),
                roots: self.halves.roots.clone(),
                symbols: Mutex::default(),
                tree: Mutex::default(),
            });
            seen.push(half.clone());
            half
        });
        let (sightings, is_counted, tripwires) =
            (self.sightings.clone(), self.is_counted, self.tripwires.clone());
        Box::new(move || {
            Box::new(Follower::new(half.clone(), sightings.clone(), is_counted, tripwires.clone()))
        })
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").finish_non_exhaustive()
    }
}

impl Insights {
    /// The fields of a JSON `summary`, and then its own.
    pub(crate) fn added_to(&self, summary: impl Serialize) -> impl Serialize {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            summary: T,
            #[serde(flatten)]
            insights: &'a Insights,
        }
        Both { summary, insights: self }
    }
}

impl Display for Insights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fuel_profile.iter().try_for_each(|dearest| dearest.fmt(f))?;
        self.coverage.iter().try_for_each(|files| coverage::write_table(f, files))
    }
}

/// After a panic on another thread the command ends in any case.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As in "12.5%".
fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", part as f64 * 100.0 / whole.max(1) as f64)
}
