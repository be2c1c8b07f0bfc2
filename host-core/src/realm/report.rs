//! How each half has fared.

use alloc::string::String;

use crate::base::Side;
use crate::event::transcript::{Emitter, Origin};
use crate::event::{EventKind, Level};

/// The counters of one half. A client half's cover every player's instance of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HalfReport {
    /// Its mod.
    pub mod_id: String,
    /// Which half it is.
    pub side: Side,
    /// The worst that has happened to it.
    pub status: HalfStatus,
    /// Hooks that were called.
    pub calls: u64,
    /// Fuel that they used.
    pub fuel: u64,
    /// The part of that which its own instructions took, for tests of the fuel model.
    #[doc(hidden)]
    pub code_fuel: u64,
    /// The most of the pool that one instance has taken.
    pub memory_bytes: u64,
    /// What it keeps of the stack in its own memory, if that was cut for it to fit.
    pub cut_stack_bytes: Option<u32>,
    /// Times that it was stopped, or could not load.
    pub failures: u64,
    /// Its calls that the host refused.
    pub refusals: u64,
    /// Signals, input edges, presses and touches that it lost to a full queue.
    pub sheds: u64,
    /// Ticks that it was too slow for.
    pub ticks_dropped: u64,
}

/// What has become of a half, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum HalfStatus {
    /// It has never failed.
    Ok,
    /// It has failed once.
    Restarted,
    /// It has failed for good.
    Out,
    /// Its file is missing, or is not a half that can run here.
    NotLoaded,
}

impl HalfStatus {
    /// One lowercase word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Restarted => "restarted",
            Self::Out => "out",
            Self::NotLoaded => "not-loaded",
        }
    }
}

impl HalfReport {
    pub(crate) fn new(mod_id: String, side: Side) -> Self {
        Self {
            mod_id,
            side,
            status: HalfStatus::Ok,
            calls: 0,
            fuel: 0,
            code_fuel: 0,
            memory_bytes: 0,
            cut_stack_bytes: None,
            failures: 0,
            refusals: 0,
            sheds: 0,
            ticks_dropped: 0,
        }
    }

    /// Marks the half as one that cannot load, and says why.
    pub(crate) fn mark_not_loaded(
        &mut self,
        out: &mut Emitter<'_>,
        origin: Origin<'_>,
        cause: core::fmt::Arguments<'_>,
    ) {
        (self.status, self.failures) = (HalfStatus::NotLoaded, 1);
        let failed = EventKind::Failed {
            side: self.side,
            hook: None,
            cause,
            is_final: true,
            is_loading: true,
        };
        out.emit(Level::Error, origin, failed);
    }
}
