//! What a port supplies.

mod content;
mod physics;
mod scenes;

pub use content::{Content, ContentError, EntryKind, read_file};
pub use physics::{
    Capacity, Collider, EntityId, Model, Object, Physics, Ray, RayHit, Report, body,
};
pub use scenes::{Part, PartId, SceneId, Scenes};
