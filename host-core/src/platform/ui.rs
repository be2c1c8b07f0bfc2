//! The overlay, the use hint, and what to draw.

use super::asset_error::AssetError;
use super::content::Content;
use super::physics::Model;
use super::scenes::{PartId, SceneId};
use crate::base::math::{Rgba, Transform, Vec3};
use crate::base::save::{Known, saved};
use crate::base::text::is_unsafe;
use crate::base::{EntityId, Limits, PlayerId};

/// Shows the session to its local players. The core calls only when something has changed.
///
/// ```
/// use pipit_core::platform::{Change, EntityId, Ui};
/// use pipit_core::{PlayerId, math::Transform};
/// use std::collections::BTreeMap;
///
/// #[derive(Default)]
/// struct Screen { overlay: String, hint: bool, props: BTreeMap<EntityId, Transform> }
///
/// impl Ui for Screen {
///     fn overlay(&mut self, _: PlayerId, lines: &mut dyn Iterator<Item = &str>) {
///         self.overlay = lines.collect::<Vec<_>>().join("\n");
///     }
///     fn use_hint(&mut self, _: PlayerId, target: Option<EntityId>) {
///         self.hint = target.is_some();
///     }
///     fn draw(&mut self, change: &Change<'_>) {
///         match *change {
///             Change::Spawned { entity, transform, .. } => drop(self.props.insert(entity, transform)),
///             Change::Moved { node, transform } if node.is_root() => drop(self.props.insert(node.entity, transform)),
///             Change::Despawned { entity } => drop(self.props.remove(&entity)),
///             Change::Cleared => *self = Self::default(),
///             _ => {}
///         }
///     }
/// }
/// ```
pub trait Ui {
    /// Prepares a model for drawing, while the session loads. The physics has accepted it already.
    /// Read the files that it names through `content`, which no path can lead out of.
    fn load(&mut self, _asset: &Asset<'_>, _content: &dyn Content) -> Result<(), AssetError> {
        Ok(())
    }

    /// Forgets the scenes from `first` on, as [the physics does](super::Scenes::forget_from).
    fn forget_from(&mut self, _first: SceneId) {}

    /// Replaces a player's overlay with these lines, from the top. None holds a control character.
    fn overlay(&mut self, player: PlayerId, lines: &mut dyn Iterator<Item = &str>);

    /// Shows that the use key would press `target`, or hides the hint.
    fn use_hint(&mut self, player: PlayerId, target: Option<EntityId>);

    /// Follows one change of the world.
    fn draw(&mut self, change: &Change<'_>);
}

/// A model that will be drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Asset<'a> {
    /// The map. Its nodes named `col_*` are not drawn.
    Map {
        /// Its glTF file, or `None` for flat ground at y = 0.
        path: Option<&'a str>,
        /// Its light.
        environment: Environment,
    },
    /// A scene that entities are made of.
    Scene {
        /// The id that the physics knows it by.
        scene: SceneId,
        /// Its glTF file.
        path: &'a str,
    },
}

/// Something that changes the picture. A port can make these to test its renderer, so a release adds
/// variants and never fields.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Change<'a> {
    /// An entity has come into the world.
    Spawned { entity: EntityId, look: Look, transform: Transform },
    /// An entity has gone, with its parts and labels.
    Despawned { entity: EntityId },
    /// An entity has moved in the world, or a part within its parent.
    Moved { node: Node, transform: Transform },
    /// Every mesh at or below the node has this base colour now, in this entity alone.
    Painted { node: Node, color: Rgba },
    /// The text over a node has changed. Empty text shows nothing.
    Labelled { node: Node, label: &'a Label },
    /// A player's camera now rides this body, or none.
    Possessed { player: PlayerId, body: Option<EntityId> },
    /// A session begins or ends: forget every model, entity, overlay and hint.
    Cleared,
}

/// How an entity is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Look {
    /// As a model. A shape has this colour, and a scene keeps its own until it is painted.
    Model(Model, Rgba),
    /// As a character, centred on its translation.
    Body,
    /// Not at all, though it can have a label.
    Invisible,
}

/// An entity, or a part of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Node {
    /// The entity.
    pub entity: EntityId,
    /// The part of its scene, or [`PartId::ROOT`].
    pub part: PartId,
}

impl Node {
    /// Whether this is the entity as a whole.
    pub fn is_root(&self) -> bool {
        self.part == PartId::ROOT
    }
}

/// One line of text that floats over a thing.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Label {
    pub(crate) text: heapless::String<{ Limits::FIELD_TEXT_BYTES_MAX }>,
    /// From the thing's origin, along the world's axes.
    pub offset: Vec3,
    /// How far from the camera it can be seen.
    pub max_distance: f32,
    /// The width of the band, inside that distance, over which it fades.
    pub fade: f32,
    /// Whether walls fail to hide it.
    pub through_walls: bool,
}

impl Label {
    /// The line. It holds no control character.
    pub fn text(&self) -> &str {
        &self.text
    }
}

saved!(struct Label { text, offset, max_distance, fade, through_walls } if |it, _| {
    let is_finite = it.offset.is_finite() && it.max_distance.is_finite() && it.fade.is_finite();
    is_finite && !it.text.contains(is_unsafe)
});

impl Default for Label {
    fn default() -> Self {
        Self {
            text: heapless::String::new(),
            offset: Vec3::new(0.0, 1.2, 0.0),
            max_distance: 30.0,
            fade: 5.0,
            through_walls: false,
        }
    }
}

/// How a map wants to be lit. What it leaves out is the platform's to choose.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Environment {
    /// The way that sunlight travels.
    pub sun_direction: Option<Vec3>,
    /// In lux.
    pub sun_illuminance: Option<f32>,
    /// Whether the sun casts shadows.
    pub shadows: Option<bool>,
}
