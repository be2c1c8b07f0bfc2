//! The files of a content root, read into plain data. Nothing here runs a mod.

pub(crate) mod archetype;
mod config;
mod faults;
mod manifest;
mod map;
pub(crate) mod names;
mod order;
mod protocol;
pub(crate) mod scan;
mod sound;

pub(crate) use archetype::{Archetype, Form, Replication};
pub use config::Config;
pub(crate) use config::{Grant, Verb};
pub(crate) use faults::Faults;
pub(crate) use manifest::{HalfDeclaration, Manifest};
pub use map::Environment;
pub(crate) use map::{MapFile, MapKeys, SpawnPoint};
pub use names::{check_mod_id, mod_id};
pub(crate) use order::enable;
pub(crate) use protocol::{Audience, Protocol};
pub(crate) use scan::{Installed, entries, find_half};
pub use scan::{folder_of, half_file, list_mods};
pub(crate) use sound::find_sound;
pub use sound::{SoundFormat, SoundInfo};
