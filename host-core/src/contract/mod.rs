//! The whole boundary between a mod and the host: its imports, its exports, and linking the two.

mod current;
mod earlier;
mod host;
mod import;
mod program;
mod revision;
mod wasi;

pub(crate) use earlier::{Channels, advise_on_half, advise_on_layout};
pub(crate) use host::Host;
pub(crate) use import::{Caller, HANDLES_KEPT_FREE};
pub(crate) use program::{Program, Programs, ValidHalf, handles_max, read_half};
pub(crate) use revision::{HookArguments, Refused};
