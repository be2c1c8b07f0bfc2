//! The `Ui`: keeps what the session has said of the world, for each frame to draw.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};
use pipit_core::math::{self, Rgba, Transform};
use pipit_core::platform::{
    Asset, AssetError, Change, Content, EntityId, Environment, Label, Look, Node, SceneId, Ui,
};
use pipit_core::{Diagnostic, Limits, PlayerId};
use pipit_reference::Drawing;

use super::picture::Mesh;
use super::warn;

/// In the map and all scenes together.
const TRIANGLES_MAX: u32 = Limits::DESKTOP.triangles_max;
/// In one scene.
const PARTS_MAX: usize = 4096;
const OVERLAY_LINES_MAX: usize = 32;
/// The time in which what is shown comes two thirds of the way to where a thing is.
const EASE_SECONDS: f32 = 0.03;
/// A thing that is further off than this has not moved there, but been put there.
const EASE_METRES_MAX: f32 = 4.0;

#[derive(Default)]
pub(super) struct Screen {
    /// Counts the times that it was cleared, after which the same ids mean other meshes.
    pub(super) epoch: u64,
    /// `None` for flat ground.
    pub(super) map: Option<Mesh>,
    pub(super) environment: Environment,
    /// By scene id. One that cannot be drawn is missing.
    pub(super) scenes: BTreeMap<u32, Mesh>,
    pub(super) entities: BTreeMap<EntityId, Entity>,
    /// By player id, for idle players too.
    views: BTreeMap<u64, View>,
    triangles: u32,
    paintings: u64,
}

/// What is one player's alone.
#[derive(Default, PartialEq)]
pub(super) struct View {
    pub(super) overlay: Vec<String>,
    pub(super) can_use: bool,
    pub(super) body: Option<EntityId>,
}

pub(super) struct Entity {
    pub(super) look: Look,
    pub(super) place: Place,
    /// Trails `place`, since ticks and datagrams come at other times than frames do.
    pub(super) shown_at: Vec3,
    /// The way that a body faces, which the core leaves to the platform.
    pub(super) heading: Quat,
    /// By part id: what mods have changed.
    pub(super) parts: BTreeMap<u32, Changes>,
}

#[derive(Default)]
pub(super) struct Changes {
    /// Never set for the root, which has the entity's.
    pub(super) place: Option<Place>,
    pub(super) paint: Option<Paint>,
    pub(super) label: Option<Label>,
}

#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub(super) color: Rgba,
    /// Of the paints at and above a part, the latest shows.
    pub(super) order: u64,
}

/// A transform whose rotation is of length one.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) translation: Vec3,
    pub(super) rotation: Quat,
    pub(super) scale: Vec3,
}

impl Screen {
    pub(super) fn view(&self, player: PlayerId) -> Option<&View> {
        self.views.get(&player.0)
    }

    pub(super) fn body_of(&self, player: PlayerId) -> Option<(EntityId, &Entity)> {
        let body = self.view(player)?.body?;
        Some((body, self.entities.get(&body)?))
    }

    /// Brings what is shown nearer to where things are.
    pub(super) fn ease(&mut self, seconds: f32) {
        for entity in self.entities.values_mut().filter(|it| it.shown_at != it.place.translation) {
            entity.shown_at = eased(entity.shown_at, entity.place.translation, seconds);
        }
    }

    fn mesh(&mut self, asset: &Asset<'_>, path: &str, content: &dyn Content) -> Option<Mesh> {
        let (file_bytes_max, triangles_left) =
            (Limits::DESKTOP.scene_bytes_max, TRIANGLES_MAX - self.triangles);
        let cause = match Drawing::load(asset, content, file_bytes_max, triangles_left) {
            Ok(drawing) if drawing.parts.len() <= PARTS_MAX => {
                let mesh = Mesh::from(drawing);
                self.triangles += mesh.triangle_count();
                return Some(mesh);
            }
            Ok(_) => format!("it has more than {PARTS_MAX} parts"),
            Err(cause) => cause,
        };
        warn(Diagnostic::new(path, format_args!("it is not drawn: {cause}")));
        None
    }

    fn changes(&mut self, node: Node) -> Option<&mut Changes> {
        Some(self.entities.get_mut(&node.entity)?.parts.entry(node.part.0).or_default())
    }

    fn follow(&mut self, change: &Change<'_>) -> Option<()> {
        match *change {
            Change::Spawned { entity, look, transform } => {
                let place = Place::from(transform);
                let (shown_at, heading, parts) =
                    (place.translation, place.rotation, BTreeMap::new());
                self.entities.insert(entity, Entity { look, place, shown_at, heading, parts });
            }
            Change::Despawned { entity } => _ = self.entities.remove(&entity),
            Change::Moved { node, transform } if node.is_root() => {
                self.entities.get_mut(&node.entity)?.move_to(transform.into())
            }
            Change::Moved { node, transform } => self.changes(node)?.place = Some(transform.into()),
            Change::Painted { node, color } => {
                self.paintings += 1;
                self.changes(node)?.paint = Some(Paint { color, order: self.paintings });
            }
            Change::Labelled { node, label } => self.changes(node)?.label = Some(label.clone()),
            Change::Possessed { player, body } => self.edit_view(player, |it| it.body = body),
            Change::Cleared => *self = Self { epoch: self.epoch + 1, ..Self::default() },
            _ => {}
        }
        Some(())
    }

    /// A blank view is not kept, since the players of other machines come and go without end.
    fn edit_view(&mut self, player: PlayerId, edit: impl FnOnce(&mut View)) {
        let view = self.views.entry(player.0).or_default();
        edit(view);
        if *view == View::default() {
            self.views.remove(&player.0);
        }
    }
}

impl Ui for Screen {
    fn load(&mut self, asset: &Asset<'_>, content: &dyn Content) -> Result<(), AssetError> {
        match *asset {
            Asset::Map { path, environment } => {
                self.map = path.map(|path| self.mesh(asset, path, content).unwrap_or_default());
                self.environment = environment;
            }
            Asset::Scene { scene, path } => {
                let mesh = self.mesh(asset, path, content);
                self.scenes.extend(mesh.map(|mesh| (scene.0, mesh)));
            }
            _ => {}
        }
        Ok(())
    }

    fn forget_from(&mut self, first: SceneId) {
        self.triangles -=
            self.scenes.split_off(&first.0).values().map(Mesh::triangle_count).sum::<u32>();
    }

    fn overlay(&mut self, player: PlayerId, lines: &mut dyn Iterator<Item = &str>) {
        let lines = lines.take(OVERLAY_LINES_MAX).map(String::from);
        self.edit_view(player, |view| view.overlay = lines.collect());
    }

    fn use_hint(&mut self, player: PlayerId, target: Option<EntityId>) {
        self.edit_view(player, |view| view.can_use = target.is_some());
    }

    fn draw(&mut self, change: &Change<'_>) {
        self.follow(change);
    }
}

impl Entity {
    fn move_to(&mut self, place: Place) {
        let back = self.place.translation - place.translation;
        if place.rotation != self.place.rotation {
            self.heading = place.rotation;
        } else if back.x.abs() + back.z.abs() > 0.01 {
            self.heading = Quat::from_rotation_y(back.x.atan2(back.z));
        }
        self.place = place;
    }
}

impl Place {
    pub(super) fn matrix(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl From<Transform> for Place {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        let math::Quat { x, y, z, w } = rotation.normalized().unwrap_or(math::Quat::IDENTITY);
        let rotation = Quat::from_xyzw(x, y, z, w);
        Self { translation: to_glam(translation), rotation, scale: to_glam(scale) }
    }
}

/// Where something that trails `target` is after `seconds` more.
pub(super) fn eased(shown: Vec3, target: Vec3, seconds: f32) -> Vec3 {
    match (1e-4..EASE_METRES_MAX).contains(&shown.distance(target)) {
        true => target + (shown - target) * (-seconds / EASE_SECONDS).exp(),
        false => target,
    }
}

pub(super) fn to_glam(vector: math::Vec3) -> Vec3 {
    Vec3::from_array(vector.into())
}

pub(super) fn to_core(vector: Vec3) -> math::Vec3 {
    vector.to_array().into()
}
