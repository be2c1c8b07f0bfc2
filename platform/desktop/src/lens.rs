//! What `run`, `host`, `join`, `play` and `replay` see of their mods, beyond the events.

use std::path::Path;
use std::sync::Arc;

use pipit_core::platform::Content;
use pipit_core::{Level, Loader, MemorySum};

use crate::args::{RunArgs, host_level};
use crate::error::Error;
use crate::heap::{self, Peak};
use crate::inside::{Backtrace, Inside, Insights, Tripwire, Viewer, are_backtraces_wanted};
use crate::output::Unheard;
use crate::payloads::Payloads;
use crate::setup::Setup;

/// The default sees nothing. A copy sees what this one does.
#[derive(Clone, Default)]
pub(crate) struct Lens {
    pub(crate) payloads: Arc<Payloads>,
    probes: Option<(Arc<Inside>, Arc<Viewer>)>,
    shows_backtraces: bool,
}

/// What a session takes without probes.
pub(crate) struct Unprobed {
    pub(crate) sum: Option<MemorySum>,
    pub(crate) loading_peak_bytes: u64,
    /// What it holds once it has loaded.
    pub(crate) loaded_bytes: u64,
}

impl Setup {
    /// With probes, if the flags or `RUST_BACKTRACE` ask for what only they can tell.
    pub(crate) fn with_lens(mut self, args: &RunArgs) -> Result<Self, Error> {
        self.lens.read_schemas(&self.content, args.trace.is_some())?;
        self.lens.shows_backtraces = are_backtraces_wanted();
        if self.lens.shows_backtraces || args.flamegraph.is_some() {
            let inside = Inside::new(self.root.as_deref(), args.flamegraph.as_deref(), None)?;
            let scenario = self.scenario.as_ref().filter(|_| self.lens.shows_backtraces);
            let viewer = inside.viewer(scenario.map(Tripwire::all_in).unwrap_or_default());
            self.options.probe = Some(viewer.clone());
            self.lens.probes = Some((inside.into(), viewer));
        }
        Ok(self)
    }
}

impl Lens {
    /// A replay always has probes. The author's build is looked for at the `places`.
    pub(crate) fn for_replay<'a>(
        places: impl IntoIterator<Item = &'a Path>,
        flamegraph: Option<&Path>,
    ) -> Result<(Self, Arc<Viewer>), Error> {
        let inside = Inside::new(places, flamegraph, None)?;
        let viewer = inside.viewer(Vec::new());
        let probes = Some((inside.into(), viewer.clone()));
        Ok((Self { probes, shows_backtraces: true, ..Self::default() }, viewer))
    }

    /// It reads none unless a payload will be shown.
    pub(crate) fn read_schemas(
        &mut self,
        content: &dyn Content,
        is_traced: bool,
    ) -> Result<(), Error> {
        if is_traced || host_level().map_err(Error::Usage)? <= Level::Debug {
            self.payloads = Payloads::of(content).into();
        }
        Ok(())
    }

    /// That of the half which has just failed.
    pub(crate) fn backtrace(&self) -> Option<Backtrace> {
        heap::uncounted(|| self.shown()?.take_failure())
    }

    /// Where a budget was passed, and where each hook is that has yet to finish.
    pub(crate) fn last_backtraces(&self) -> Vec<Backtrace> {
        self.shown().map(Viewer::take_backtraces).unwrap_or_default()
    }

    /// Writes the profile. Every session must have been dropped.
    pub(crate) fn finish(&self) -> Result<Insights, Error> {
        Ok(self.probes.as_ref().map(|(inside, _)| inside.finish()).transpose()?.unwrap_or_default())
    }

    fn shown(&self) -> Option<&Viewer> {
        self.probes.as_ref().filter(|_| self.shows_backtraces).map(|(_, viewer)| &**viewer)
    }
}

/// Probes take heap that no device gives, so a session that has them is measured by a load without.
///
/// If that load fails they are taken out, and the real one then fails in the same way.
pub(crate) fn measure_unprobed(setup: &mut Setup) -> Option<Unprobed> {
    let probe = setup.options.probe.take()?;
    let mut platform = setup.platform(Unheard);
    let (plain, peak) = (setup.options.clone(), Peak::from_now());
    let session = Loader::new(plain).finish(&mut platform).ok()?;
    let (loading_peak_bytes, loaded_bytes) = (peak.take(), peak.take());
    setup.options.probe = Some(probe);
    Some(Unprobed { sum: session.memory_sum().cloned(), loading_peak_bytes, loaded_bytes })
}
