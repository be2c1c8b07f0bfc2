//! Maps and models, by name.

use super::asset_error::AssetError;
use super::content::Content;
use crate::base::math::{Rgba, Transform};

/// Loads the models that a session names. The core never parses one.
///
/// An engine with cooked assets looks `path` up in its own tables and ignores `content`. Loading
/// happens between [`Physics::open`](super::Physics::open) and the first tick.
///
/// A model can name other files. Read those through `content`, which no path can lead out of.
///
/// ```
/// use pipit_core::math::{Rgba, Transform};
/// use pipit_core::platform::{AssetError, Content, Part, PartId, SceneId, Scenes};
///
/// /// An engine that ships one level and one door, with a part called `panel`.
/// struct Cooked;
///
/// impl Scenes for Cooked {
///     fn load_map(&mut self, path: Option<&str>, _: &dyn Content) -> Result<(), AssetError> {
///         match path {
///             None | Some("workshop/ada/yard/yard.glb") => Ok(()),
///             Some(_) => Err("this map was not cooked for the device".into()),
///         }
///     }
///     fn load_scene(&mut self, _: SceneId, path: &str, _: &dyn Content) -> Result<(), AssetError> {
///         path.ends_with("/door.glb").then_some(()).ok_or("this scene was not cooked".into())
///     }
///     fn forget_from(&mut self, _: SceneId) {}
///     fn part(&self, _: SceneId, from: PartId, path: &str) -> Option<Part> {
///         let id = match (from, path) {
///             (_, "") => from,
///             (PartId::ROOT, "panel") => PartId(1),
///             _ => return None,
///         };
///         Some(Part::new(id, Transform::IDENTITY, Some(Rgba::WHITE)))
///     }
/// }
///
/// assert!(Cooked.part(SceneId(0), PartId::ROOT, "panel").is_some());
/// ```
pub trait Scenes {
    /// Loads the map: nodes named `col_*` collide, and the others do not. `None` asks for endless
    /// flat ground at y = 0, and replaces a map that this or the [screen](super::Ui) has refused.
    fn load_map(&mut self, path: Option<&str>, content: &dyn Content) -> Result<(), AssetError>;

    /// Loads a model, all of whose meshes collide. Ids count up from 0, skipping none, so the id of
    /// one that was refused is used again.
    fn load_scene(
        &mut self,
        scene: SceneId,
        path: &str,
        content: &dyn Content,
    ) -> Result<(), AssetError>;

    /// Forgets the scenes from `first` on, if there are any, since their mod is left out. Ids go on
    /// from `first`.
    fn forget_from(&mut self, first: SceneId);

    /// Finds a node below `from` by the names on the way down, as in `"body/skin"`. Unnamed nodes
    /// are skipped, and the empty path is `from` itself. `None` also serves for a scene that is
    /// still streaming in.
    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part>;
}

/// A model that the session loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SceneId(pub u32);

/// A node of a scene, numbered as the platform likes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PartId(pub u32);

impl PartId {
    /// The scene as a whole.
    pub const ROOT: Self = Self(0);
}

/// A node as it was authored.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its number.
    pub id: PartId,
    /// Its place, relative to its parent node.
    pub transform: Transform,
    /// The base colour of the first mesh at or below it, or `None` if there is no such mesh.
    pub color: Option<Rgba>,
}

impl Part {
    /// A part from its fields.
    pub const fn new(id: PartId, transform: Transform, color: Option<Rgba>) -> Self {
        Self { id, transform, color }
    }
}
