//! The files of a content root, read into plain data. Nothing here runs a mod.

mod addon;
mod archetype;
mod config;
mod diagnostic;
pub mod document;
mod findings;
pub(crate) mod gltf;
mod manifest;
mod map;
mod names;
mod order;
mod protocol;
mod scan;
mod sound;

pub(crate) use archetype::{Archetype, Geometry, Replication};
pub use config::Config;
pub(crate) use config::{Grant, Verb};
pub use diagnostic::{Diagnostic, Position};
pub(crate) use findings::Findings;
pub(crate) use manifest::HalfDeclaration;
pub(crate) use map::{MapFile, SpawnPoint};
pub use names::{check_mod_id, mod_id};
pub(crate) use order::enable;
pub(crate) use protocol::Audience;
pub(crate) use scan::{BUILD_COMMAND, Installed, Layout, entries, find_half};
pub use scan::{folder_of, half_file, is_build_folder, list_mods};
pub use sound::WavHeader;
pub(crate) use sound::find_sound;
