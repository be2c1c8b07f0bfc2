//! The engine's screen.

use core::ffi::{c_char, c_void};

use pipit_core::PlayerId;
use pipit_core::platform::{
    Asset, AssetError, Change, Content, EntityId, Environment, Label, Look, SceneId, Ui,
};

use super::content::PipitFiles;
use crate::abi::{self, Growable, Text, call};
use crate::math::{PipitEntity, PipitModel, PipitRgba, PipitTransform, PipitVec3};
use crate::players::PipitPlayer;

/// How a map wants to be lit. What is null is the engine's to choose.
#[repr(C)]
pub(crate) struct PipitEnvironment<'a> {
    size: usize,
    /// The way that sunlight travels.
    sun_direction: Option<&'a PipitVec3>,
    /// In lux.
    sun_illuminance: Option<&'a f32>,
    shadows: Option<&'a bool>,
}

/// How an entity is drawn. With no model and no body it is invisible, though it can have a label.
#[repr(C)]
pub(crate) struct PipitLook<'a> {
    size: usize,
    /// May be null.
    model: Option<&'a PipitModel>,
    /// A shape has this colour. A scene keeps its own until it is painted.
    color: PipitRgba,
    /// It is a character, centred on its translation.
    is_body: bool,
}

/// One line of text that floats over a thing.
#[repr(C)]
pub(crate) struct PipitLabel {
    size: usize,
    /// Empty text shows nothing.
    text: *const c_char,
    /// From the thing's origin, along the world's axes.
    offset: PipitVec3,
    /// How far from the camera it can be seen.
    max_distance: f32,
    /// The width of the band, inside that distance, over which it fades.
    fade: f32,
    through_walls: bool,
}

/// Shows the session to its local players. Pipit calls only when something has changed, and each
/// callback may be null. A `part` is one that the physics numbered, or 0 for the whole entity.
#[repr(C)]
pub(crate) struct PipitUi {
    size: usize,
    user: *mut c_void,
    /// Prepares the map for drawing, without its nodes named `col_*`. A null path is flat ground.
    load_map: Option<
        extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            environment: &PipitEnvironment<'_>,
            files: &PipitFiles<'_>,
        ) -> *const c_char,
    >,
    /// Prepares a scene that the physics has accepted. An error takes its mod out.
    load_scene: Option<
        extern "C" fn(
            user: *mut c_void,
            scene: u32,
            path: *const c_char,
            files: &PipitFiles<'_>,
        ) -> *const c_char,
    >,
    /// Forgets the scenes from `first` on, as the physics does.
    forget_from: Option<extern "C" fn(user: *mut c_void, first: u32)>,
    /// A session begins or ends: forget every model, entity, overlay and hint.
    clear: Option<extern "C" fn(user: *mut c_void)>,
    /// Empties a player's overlay. Its new lines follow at once, from the top.
    clear_overlay: Option<extern "C" fn(user: *mut c_void, player: PipitPlayer)>,
    add_overlay_line:
        Option<extern "C" fn(user: *mut c_void, player: PipitPlayer, line: *const c_char)>,
    /// Shows that the use key would press `target`, or with null hides the hint.
    use_hint:
        Option<extern "C" fn(user: *mut c_void, player: PipitPlayer, target: Option<&PipitEntity>)>,
    /// A player's camera now rides this body, or with null none.
    possessed:
        Option<extern "C" fn(user: *mut c_void, player: PipitPlayer, body: Option<&PipitEntity>)>,
    spawned: Option<
        extern "C" fn(
            user: *mut c_void,
            entity: PipitEntity,
            look: &PipitLook<'_>,
            transform: &PipitTransform,
        ),
    >,
    /// An entity has gone, with its parts and labels.
    despawned: Option<extern "C" fn(user: *mut c_void, entity: PipitEntity)>,
    /// An entity has moved in the world, or a part within its parent.
    moved: Option<
        extern "C" fn(
            user: *mut c_void,
            entity: PipitEntity,
            part: u32,
            transform: &PipitTransform,
        ),
    >,
    /// Every mesh at or below the part has this base colour now, in this entity alone.
    painted:
        Option<extern "C" fn(user: *mut c_void, entity: PipitEntity, part: u32, color: &PipitRgba)>,
    labelled: Option<
        extern "C" fn(user: *mut c_void, entity: PipitEntity, part: u32, label: &PipitLabel),
    >,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitUi {}

impl PipitUi {
    fn show_map(
        &self,
        path: Option<&str>,
        light: Environment,
        files: &PipitFiles<'_>,
    ) -> Option<*const c_char> {
        let (path, sun_direction) = (path.map(Text::new), light.sun_direction.map(Into::into));
        let environment = PipitEnvironment {
            size: size_of::<PipitEnvironment<'_>>(),
            sun_direction: sun_direction.as_ref(),
            sun_illuminance: light.sun_illuminance.as_ref(),
            shadows: light.shadows.as_ref(),
        };
        call!(self, load_map(Text::or_null(&path), &environment, files))
    }

    fn show_entity(&self, entity: PipitEntity, look: Look, transform: PipitTransform) {
        let (model, color) = match look {
            Look::Model(model, color) => (Some(model.into()), color),
            _ => (None, pipit_core::math::Rgba::WHITE),
        };
        let look = PipitLook {
            size: size_of::<PipitLook<'_>>(),
            model: model.as_ref(),
            color: color.into(),
            is_body: look == Look::Body,
        };
        call!(self, spawned(entity, &look, &transform));
    }

    fn show_label(&self, entity: PipitEntity, part: u32, label: &Label) {
        let text = Text::new(label.text());
        let label = PipitLabel {
            size: size_of::<PipitLabel>(),
            text: text.as_ptr(),
            offset: label.offset.into(),
            max_distance: label.max_distance,
            fade: label.fade,
            through_walls: label.through_walls,
        };
        call!(self, labelled(entity, part, &label));
    }
}

impl Ui for PipitUi {
    fn load(&mut self, asset: &Asset<'_>, content: &dyn Content) -> Result<(), AssetError> {
        abi::verdict(PipitFiles::lend(content, |files| match *asset {
            Asset::Map { path, environment } => self.show_map(path, environment, files),
            Asset::Scene { scene, path } => {
                let path = Text::new(path);
                call!(self, load_scene(scene.0, path.as_ptr(), files))
            }
            _ => None,
        }))
    }

    fn forget_from(&mut self, first: SceneId) {
        call!(self, forget_from(first.0));
    }

    fn overlay(&mut self, player: PlayerId, lines: &mut dyn Iterator<Item = &str>) {
        call!(self, clear_overlay(player.0));
        for line in lines {
            call!(self, add_overlay_line(player.0, Text::new(line).as_ptr()));
        }
    }

    fn use_hint(&mut self, player: PlayerId, target: Option<EntityId>) {
        call!(self, use_hint(player.0, target.map(Into::into).as_ref()));
    }

    fn draw(&mut self, change: &Change<'_>) {
        match *change {
            Change::Spawned { entity, look, transform } => {
                self.show_entity(entity.into(), look, transform.into());
            }
            Change::Despawned { entity } => _ = call!(self, despawned(entity.into())),
            Change::Moved { node, transform } => {
                call!(self, moved(node.entity.into(), node.part.0, &transform.into()));
            }
            Change::Painted { node, color } => {
                call!(self, painted(node.entity.into(), node.part.0, &color.into()));
            }
            Change::Labelled { node, label } => {
                self.show_label(node.entity.into(), node.part.0, label)
            }
            Change::Possessed { player, body } => {
                call!(self, possessed(player.0, body.map(Into::into).as_ref()));
            }
            Change::Cleared => _ = call!(self, clear()),
            _ => {}
        }
    }
}
