//! Mistakes that a port could make, one at a time.

mod assets;
mod motion;
mod queries;
mod scenes;

use crate::rig::Rig;

/// The check that must fail, some of what it must say came back, and the mistake.
pub(crate) type Fault = (&'static str, &'static str, fn(&mut Rig));

pub(crate) fn all() -> impl Iterator<Item = &'static Fault> {
    [queries::FAULTS, motion::FAULTS, scenes::FAULTS, assets::FAULTS].into_iter().flatten()
}
