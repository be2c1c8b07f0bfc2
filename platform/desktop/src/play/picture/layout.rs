//! Works out what one frame shows of the world: each piece of a mesh, and each label.
//!
//! Everything here has the eye for its origin, so that far from the world's it stays precise.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::ops::Range;

use glam::{Mat4, Vec3};
use pipit_core::math::{Rgba, Shape};
use pipit_core::platform::{Capacity, EntityId, Label, Look, Model, body};

use super::mesh::{Mesh, Solid};
use crate::play::screen::{Changes, Entity, Paint, Place, Screen, to_glam};

/// The nearest entities are laid out first, until they have had this many parts or triangles.
const PARTS_PER_FRAME_MAX: usize = 16_384;
const TRIANGLES_PER_FRAME_MAX: usize = 8 << 20;
/// Likewise the nearest.
const LABELS_PER_FRAME_MAX: usize = 64;
/// A solid counts as this many triangles, which none has more of.
const SOLID_TRIANGLES: usize = 1024;
const GROUND_METRES: f32 = 1500.0;

const GROUND: Rgba = opaque(0.50, 0.56, 0.48);
const VISOR: Rgba = opaque(0.12, 0.15, 0.20);
const BODIES: [Rgba; 5] = [
    opaque(0.95, 0.58, 0.22),
    opaque(0.30, 0.62, 0.92),
    opaque(0.90, 0.38, 0.52),
    opaque(0.96, 0.80, 0.28),
    opaque(0.62, 0.48, 0.90),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MeshId {
    Solid(Solid),
    Map,
    Scene(u32),
}

/// What one call to the graphics card draws.
#[derive(Debug)]
pub(super) struct Piece {
    pub(super) mesh: MeshId,
    /// `None` for all of them.
    pub(super) vertices: Option<Range<u32>>,
    pub(super) place: Mat4,
    /// Stands in for the mesh's own colours.
    pub(super) paint: Option<Rgba>,
}

pub(super) struct Sign<'a> {
    pub(super) label: &'a Label,
    pub(super) at: Vec3,
    pub(super) opacity: f32,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub(super) opaque: Vec<Piece>,
    /// From the furthest.
    pub(super) translucent: Vec<Piece>,
    /// The player's own body, of which they see only the shadow.
    pub(super) own: Vec<Piece>,
    /// From the furthest.
    pub(super) signs: Vec<Sign<'a>>,
    parts: usize,
    triangles: usize,
}

impl<'a> Layout<'a> {
    /// `ahead` is the way that the camera looks.
    pub(super) fn new(screen: &'a Screen, eye: Vec3, ahead: Vec3, own: Option<EntityId>) -> Self {
        let mut layout = Self::default();
        match &screen.map {
            Some(map) => layout.mesh(MeshId::Map, map, Mat4::from_translation(-eye), None),
            None => {
                let ground = stretched(Vec3::NEG_Y * eye.y, Vec3::splat(GROUND_METRES));
                layout.solid(Solid::Ground, ground, GROUND);
            }
        }
        let distance = |entity: &Entity| entity.shown_at.distance_squared(eye);
        let mut entities = Vec::from_iter(screen.entities.iter().map(|it| (distance(it.1), it)));
        entities.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, (&id, entity)) in entities {
            if layout.parts >= PARTS_PER_FRAME_MAX || layout.triangles >= TRIANGLES_PER_FRAME_MAX {
                break;
            } else if Some(id) == own {
                let mut body = Self::default();
                body.entity(screen, id, entity, eye);
                layout.own = body.opaque;
            } else {
                layout.entity(screen, id, entity, eye);
            }
        }
        layout.translucent.reverse();
        layout.signs.retain(|sign| sign.at.dot(ahead) > 0.0);
        layout.signs.sort_by(|a, b| a.at.dot(ahead).total_cmp(&b.at.dot(ahead)));
        layout.signs.truncate(LABELS_PER_FRAME_MAX);
        layout.signs.reverse();
        layout
    }

    fn entity(&mut self, screen: &'a Screen, id: EntityId, entity: &'a Entity, eye: Vec3) {
        let place = Place { translation: entity.shown_at - eye, ..entity.place };
        let root = entity.parts.get(&0);
        match entity.look {
            Look::Model(Model::Scene(scene), _) => {
                if let Some(mesh) = screen.scenes.get(&scene.0) {
                    let changes = Some(&entity.parts);
                    return self.mesh(MeshId::Scene(scene.0), mesh, place.matrix(), changes);
                }
            }
            Look::Model(Model::Shape(shape), color) => {
                let color = root.and_then(|it| it.paint).map_or(color, |paint| paint.color);
                self.shape(shape, place.matrix(), color);
            }
            Look::Body => {
                let color = BODIES[id.index as usize % BODIES.len()];
                self.body(Place { rotation: entity.heading, ..place }.matrix(), color);
            }
            _ => {}
        }
        self.sign(root, place.translation);
    }

    fn mesh(
        &mut self,
        id: MeshId,
        mesh: &Mesh,
        root: Mat4,
        changes: Option<&'a BTreeMap<u32, Changes>>,
    ) {
        let mut done: Vec<(Mat4, Option<Paint>)> = Vec::with_capacity(mesh.parts.len());
        for (number, part) in (0..).zip(&mesh.parts) {
            let changes = changes.and_then(|it| it.get(&number));
            let (above, inherited) = done.get(part.parent).copied().unwrap_or((root, None));
            let own = changes.and_then(|it| it.place).map_or(part.authored, Place::matrix);
            let paints = inherited.into_iter().chain(changes.and_then(|it| it.paint));
            let (place, paint) = (above * part.mount * own, paints.max_by_key(|it| it.order));
            done.push((place, paint));

            let paint = paint.map(|it| it.color);
            let ranges = [(part.opaque.clone(), false), (part.translucent.clone(), true)];
            for (range, is_translucent) in ranges.into_iter().filter(|it| !it.0.is_empty()) {
                self.add(Piece { mesh: id, vertices: Some(range), place, paint }, is_translucent);
            }
            self.sign(changes, place.w_axis.truncate());
        }
        self.parts += mesh.parts.len();
        self.triangles += mesh.triangle_count() as usize;
    }

    fn shape(&mut self, shape: Shape, place: Mat4, color: Rgba) {
        let mut add = |solid, within: Mat4| self.solid(solid, place * within, color);
        let round = |radius, height: f32| Mat4::from_scale(Vec3::new(radius, height / 2.0, radius));
        match shape {
            Shape::Box { size } => add(Solid::Cube, Mat4::from_scale(to_glam(size) / 2.0)),
            Shape::Sphere { radius } => add(Solid::Ball, round(radius, 2.0 * radius)),
            Shape::Cylinder { radius, height } => add(Solid::Cylinder, round(radius, height)),
            Shape::Capsule { radius, length } => {
                let top = stretched(Vec3::Y * length / 2.0, Vec3::splat(radius));
                add(Solid::Tube, round(radius, length));
                add(Solid::Dome, top);
                add(Solid::Dome, Mat4::from_rotation_x(PI) * top);
            }
            _ => {}
        }
    }

    fn body(&mut self, place: Mat4, color: Rgba) {
        let length = body::HEIGHT - 2.0 * body::RADIUS;
        self.shape(Shape::Capsule { radius: body::RADIUS, length }, place, color);
        let visor = stretched(Vec3::new(0.0, 0.52, -0.2), Vec3::new(0.31, 0.15, 0.25));
        self.solid(Solid::Ball, place * visor, VISOR);
    }

    fn solid(&mut self, solid: Solid, place: Mat4, color: Rgba) {
        let mesh = MeshId::Solid(solid);
        self.add(Piece { mesh, vertices: None, place, paint: Some(color) }, false);
        self.parts += 1;
        self.triangles += if solid == Solid::Cube { 12 } else { SOLID_TRIANGLES };
    }

    fn add(&mut self, piece: Piece, is_translucent: bool) {
        // A mod can write any finite scale, and the card makes noise of what is larger than the world.
        if piece.place.to_cols_array().iter().all(|it| it.abs() <= 2.0 * Capacity::EXTENT_MAX) {
            match piece.paint.map_or(is_translucent, |color| color.a < 1.0) {
                true => self.translucent.push(piece),
                false => self.opaque.push(piece),
            }
        }
    }

    fn sign(&mut self, changes: Option<&'a Changes>, origin: Vec3) {
        let Some(label) = changes.and_then(|it| it.label.as_ref()) else { return };
        let at = origin + to_glam(label.offset);
        let inside = label.max_distance - at.length();
        if inside > 0.0 && !label.text().is_empty() {
            let opacity = if inside < label.fade { inside / label.fade } else { 1.0 };
            self.signs.push(Sign { label, at, opacity });
        }
    }
}

fn stretched(centre: Vec3, reach: Vec3) -> Mat4 {
    Mat4::from_translation(centre) * Mat4::from_scale(reach)
}

const fn opaque(r: f32, g: f32, b: f32) -> Rgba {
    Rgba { r, g, b, a: 1.0 }
}

#[cfg(test)]
mod tests {
    use pipit_core::math::Transform;
    use pipit_core::platform::{Asset, Change, Node, PartId, SceneId, Ui};

    use super::*;

    const RED: Rgba = opaque(1.0, 0.0, 0.0);

    fn spawn(screen: &mut Screen, index: u32, model: Model, x: f32) -> EntityId {
        let transform = Transform { translation: [x, 0.0, 0.0].into(), ..Transform::IDENTITY };
        let entity = EntityId { index, generation: 0 };
        screen.draw(&Change::Spawned { entity, look: Look::Model(model, RED), transform });
        entity
    }

    /// Without the ground.
    fn pieces(screen: &Screen) -> Vec<Piece> {
        Layout::new(screen, Vec3::ZERO, Vec3::NEG_Z, None).opaque.split_off(1)
    }

    #[test]
    fn a_part_carries_those_below_it_and_the_latest_paint_shows() {
        let (mut screen, scene) = (Screen::default(), SceneId(0));
        let path = "workshop/pipit/door/door.glb";
        screen.load(&Asset::Scene { scene, path }, &crate::demo::content()).unwrap();
        let entity = spawn(&mut screen, 0, Model::Scene(scene), 5.0);
        spawn(&mut screen, 1, Model::Scene(scene), 9.0);
        let [leaf, lamp] = [1, 3].map(|part| Node { entity, part: PartId(part) });
        let before = pieces(&screen);

        let transform = Transform { translation: [0.0, 2.0, 0.0].into(), ..Transform::IDENTITY };
        screen.draw(&Change::Moved { node: leaf, transform });
        let rises = pieces(&screen).into_iter().zip(before);
        let rises = rises.map(|(now, before)| (now.place.w_axis.y - before.place.w_axis.y).round());
        assert_eq!(Vec::from_iter(rises), [2.0, 2.0, 0.0, 0.0]);

        let mut paint = |node, color| {
            screen.draw(&Change::Painted { node, color });
            Vec::from_iter(pieces(&screen).iter().map(|piece| piece.paint))
        };
        assert_eq!(paint(lamp, RED), [None, Some(RED), None, None]);
        assert_eq!(paint(leaf, VISOR), [Some(VISOR), Some(VISOR), None, None]);
        assert_eq!(paint(lamp, RED), [Some(VISOR), Some(RED), None, None]);
    }

    #[test]
    fn a_frame_has_only_the_nearest_of_too_many_entities() {
        let (mut screen, count) = (Screen::default(), PARTS_PER_FRAME_MAX as u32 + 100);
        let cube = Model::Shape(Shape::Box { size: [1.0; 3].into() });
        (0..count).for_each(|index| _ = spawn(&mut screen, index, cube, (count - index) as f32));
        let pieces = pieces(&screen);
        assert_eq!(pieces.len(), PARTS_PER_FRAME_MAX - 1);
        assert!(pieces.iter().all(|it| it.place.w_axis.x < PARTS_PER_FRAME_MAX as f32));
    }
}
