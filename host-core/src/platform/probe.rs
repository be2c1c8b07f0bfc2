//! How Pipit's own tools see inside the guests. None of it is part of the stable interface.

use core::fmt::Debug;
use core::panic::RefUnwindSafe;

pub use pipit_interp::probes::{Detail, Moment, Sight, Step, Watcher, Watchers, steps};

use crate::base::Side;

/// Has a session's halves compiled with probes, and watches their guests.
///
/// A guest's [`Moment::Began`] names a hook, and it has [`Moment::Rested`] after each turn.
pub trait Probe: Debug + Send + Sync + RefUnwindSafe {
    /// How much the probes are to tell.
    fn detail(&self) -> Detail;

    /// A half has been compiled from this file.
    fn watch(&self, mod_id: &str, side: Side, component: &[u8]) -> Watchers;
}
