//! Loading a session, one bounded piece at a time. `steps.rs` lists the steps.

mod assets;
mod configure;
mod draft;
mod error;
mod fingerprint;
mod fitting;
mod float;
mod halves;
pub mod inspect;
mod menu;
mod mods;
mod pool;
mod remote;
mod replay;
#[cfg_attr(
    not(feature = "save"),
    allow(dead_code, unreachable_pub, reason = "it is checked, and never reached")
)]
mod resume;
mod steps;

use alloc::boxed::Box;

use draft::Draft;
pub use error::LoadError;
pub use menu::ModInfo;
use pipit_interp::FuelModel;
pub use replay::{ReplayError, Replayed};
#[cfg(feature = "save")]
pub use resume::Resumer;
use steps::{Outcome, STEPS, Step};

use crate::base::save::HAS_SAVES;
use crate::base::{MemorySum, RealmId, SumPart};
use crate::journal::{Pen, recording};
use crate::options::Options;
use crate::platform::{Heap, Platform, Services, ensure_room};
use crate::run::State;
use crate::session::Session;

/// How far a [`Loader`] has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Pieces that are done.
    pub done: u32,
    /// Pieces that are known of. It rises as the content is read.
    pub total: u32,
}

/// Reads, checks and compiles a session's content. No hook runs until the session does.
pub struct Loader {
    /// The first is under way.
    steps: &'static [Step],
    /// The next piece of that step.
    piece: usize,
    done: u32,
    /// A larger sum is refused. The limits keep their own figure, since that sizes the pool.
    sum_bytes_max: u64,
    draft: Box<Draft>,
}

impl Loader {
    /// A loader that has done nothing yet. Content is read by [`step`](Self::step).
    pub fn new(options: Options) -> Self {
        Self::charging(options, FuelModel::Current)
    }

    fn charging(mut options: Options, model: FuelModel) -> Self {
        options.limits.fuel_model = model;
        #[cfg(feature = "probes")]
        {
            options.limits.probes = options.probe.as_ref().map(|probe| probe.detail());
        }
        Self {
            steps: STEPS,
            piece: 0,
            done: 0,
            sum_bytes_max: options.limits.memory_bytes_max,
            draft: Box::new(Draft::new(options)),
        }
    }

    /// Does one piece, and gives the session after the last. After an error the platform is as
    /// [`cancel`](Self::cancel) leaves it.
    pub fn step(&mut self, platform: &mut dyn Platform) -> Result<Option<Session>, LoadError> {
        let begin = |loader: &mut Self, pen: &Pen<'_>| {
            if loader.done == 0 {
                pen.begin(&loader.draft.options);
            }
            if pen.is_flight {
                loader.draft.options.make_savable();
            }
        };
        let mut session = recording(platform, self, begin, Self::load_piece)?;
        if let Some(session) = session.as_mut().filter(|_| HAS_SAVES && !self.draft.is_resuming) {
            let begin = |state: &mut State, pen: &Pen<'_>| {
                if pen.is_flight {
                    state.record_save(pen);
                }
            };
            recording(platform, &mut *session.state, begin, |_, _| {});
        }
        Ok(session)
    }

    /// Does every piece that is left.
    pub fn finish(mut self, platform: &mut dyn Platform) -> Result<Session, LoadError> {
        loop {
            if let Some(session) = self.step(platform)? {
                return Ok(session);
            }
        }
    }

    /// Gives up, and has the platform forget what it loaded.
    pub fn cancel(self, platform: &mut dyn Platform) {
        platform.services().clear();
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        let known: usize = self.steps.iter().map(|step| step.pieces(&self.draft)).sum();
        Progress { done: self.done, total: self.done + (known - self.piece) as u32 }
    }

    /// Goes on to the end even if the session is past [`Limits::memory_bytes_max`](crate::Limits::memory_bytes_max).
    #[doc(hidden)]
    pub fn let_pass_sum(&mut self) {
        self.sum_bytes_max = u64::MAX;
    }

    fn load_piece(&mut self, services: &mut Services<'_>) -> Result<Option<Session>, LoadError> {
        let outcome = self.perform(self.steps.first().ok_or(LoadError::Finished)?, services);
        (self.done, self.piece) = (self.done + 1, self.piece + 1);
        if let Err(error) = outcome {
            (self.steps, self.piece, self.draft.state) = (&[], 0, None);
            services.clear();
            return Err(error);
        }
        while let [step, rest @ ..] = self.steps
            && self.piece == step.pieces(&self.draft)
        {
            (self.steps, self.piece) = (rest, 0);
        }
        let Some(mut state) = self.draft.state.take_if(|_| self.steps.is_empty()) else {
            return Ok(None);
        };
        if !self.draft.is_resuming {
            state.runner(services).start_realm(RealmId::SERVER);
        }
        let memory = services.heap.map(|_| self.draft.sum.clone());
        Ok(Some(Session { state, skipped: core::mem::take(&mut self.draft.skipped), memory }))
    }

    /// Does the next piece, and adds what it keeps of the heap to the sum.
    fn perform(&mut self, step: &Step, services: &mut Services<'_>) -> Outcome {
        let draft = &mut *self.draft;
        if self.done == 0 {
            services.clear();
        }
        ensure_room(draft.bookkeeping_bytes())?;
        let (before, peak_before) = (heap_used(services.heap), heap_peak(services.heap));
        step.perform(draft, services, self.piece)?;
        if heap_peak(services.heap) > peak_before && draft.state.is_none() {
            let rise = heap_peak(services.heap).saturating_add_signed(-before);
            let peak = &mut draft.transients.peak_bytes;
            *peak = (draft.sum.total_bytes() - draft.sum.bytes_of(SumPart::Pool) + rise).max(*peak);
        }
        draft.sum.add(step.part, heap_used(services.heap) - before);
        let bytes_max = self.sum_bytes_max;
        if services.heap.is_some() && draft.sum.needed_bytes() > bytes_max {
            return Err(LoadError::Memory { sum: draft.sum.clone(), bytes_max });
        }
        Ok(())
    }
}

fn heap_peak(heap: Option<&dyn Heap>) -> u64 {
    heap.map_or(0, Heap::peak_bytes)
}

/// For `pipit check`, which tells which mod takes the memory.
#[doc(hidden)]
impl Loader {
    /// The id of the mod that the next [`step`](Self::step) works on. Some are for no one mod.
    pub fn subject(&self) -> Option<&str> {
        self.steps.first()?.subject(&self.draft, self.piece)
    }

    /// The session's sum as far as loading has come. It grows only if the platform can measure its
    /// heap.
    pub fn memory_sum(&self) -> &MemorySum {
        &self.draft.sum
    }
}

fn heap_used(heap: Option<&dyn Heap>) -> i64 {
    heap.map_or(0, |heap| heap.used_bytes() as i64)
}
