//! Triangles as the graphics card takes them: of glTF files, and of the plain solids.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::Range;

use glam::{Mat4, Vec2, Vec3};
use pipit_core::math::Rgba;
use pipit_reference::{Drawing, Face};

use crate::play::screen::Place;

/// Around the axis of a round solid.
const SEGMENTS: usize = 32;
/// From its equator to a pole.
const RINGS: i32 = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    /// In sRGB.
    color: [u8; 4],
}

#[derive(Default)]
pub(crate) struct Mesh {
    /// Three for each triangle.
    pub(super) vertices: Vec<Vertex>,
    /// By part id.
    pub(super) parts: Vec<Part>,
}

pub(super) struct Part {
    pub(super) parent: usize,
    pub(super) mount: Mat4,
    pub(super) authored: Mat4,
    /// Its vertices. The translucent ones follow the opaque ones directly.
    pub(super) opaque: Range<u32>,
    pub(super) translucent: Range<u32>,
}

/// The meshes that shapes and bodies are made of. Each reaches 1 from its origin along each axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Solid {
    Cube,
    Ball,
    Cylinder,
    /// The upper half of a ball, and open below.
    Dome,
    /// A cylinder with open ends.
    Tube,
    /// A level disc.
    Ground,
}

impl Mesh {
    pub(crate) fn triangle_count(&self) -> u32 {
        self.vertices.len() as u32 / 3
    }

    fn append<'a>(&mut self, faces: impl Iterator<Item = &'a Face>) -> Range<u32> {
        let start = self.vertices.len() as u32;
        for Face { corners, normals, color: Rgba { r, g, b, a }, .. } in faces {
            let color = [r, g, b, a].map(|channel| (channel * 255.0).round() as u8);
            let vertex = |at: usize| Vertex { position: corners[at], normal: normals[at], color };
            self.vertices.extend([0, 1, 2].map(vertex));
        }
        start..self.vertices.len() as u32
    }
}

impl From<Drawing> for Mesh {
    fn from(drawing: Drawing) -> Self {
        let mut mesh = Self::default();
        for part in drawing.parts {
            let opaque = mesh.append(part.faces.iter().filter(|it| it.color.a >= 1.0));
            let translucent = mesh.append(part.faces.iter().filter(|it| it.color.a < 1.0));
            mesh.parts.push(Part {
                parent: part.parent.0 as usize,
                mount: Mat4::from_cols_array(&part.mount),
                authored: Place::from(part.transform).matrix(),
                opaque,
                translucent,
            });
        }
        mesh
    }
}

impl Solid {
    pub(super) fn vertices(self) -> Vec<Vertex> {
        let arc = |rings: Range<i32>| {
            let point = |ring| Vec2::from_angle(ring as f32 * FRAC_PI_2 / RINGS as f32);
            lathe(&Vec::from_iter(rings.map(|ring| (point(ring), point(ring)))))
        };
        let band = |from: [f32; 2], to: [f32; 2], normal| {
            lathe(&[(from.into(), normal), (to.into(), normal)])
        };
        let tube = || band([1.0, -1.0], [1.0, 1.0], Vec2::X);
        match self {
            Self::Cube => cube(),
            Self::Ball => arc(-RINGS..RINGS + 1),
            Self::Dome => arc(0..RINGS + 1),
            Self::Tube => tube(),
            Self::Ground => band([1.0, 0.0], [0.0, 0.0], Vec2::Y),
            Self::Cylinder => {
                let bottom = band([0.0, -1.0], [1.0, -1.0], Vec2::NEG_Y);
                [bottom, tube(), band([1.0, 1.0], [0.0, 1.0], Vec2::Y)].concat()
            }
        }
    }
}

/// Two white triangles, from four points and normals that go anticlockwise.
fn quad(corners: [(Vec3, Vec3); 4]) -> [Vertex; 6] {
    [0, 1, 2, 0, 2, 3].map(|at: usize| {
        let (position, normal) = corners[at];
        Vertex { position: position.into(), normal: normal.into(), color: [255; 4] }
    })
}

/// Turns an outline about Y. Its points and normals go upwards, each as a radius and a height.
fn lathe(outline: &[(Vec2, Vec2)]) -> Vec<Vertex> {
    let turned = |(point, normal): (Vec2, Vec2), segment: usize| {
        let way = Vec2::from_angle((segment % SEGMENTS) as f32 * TAU / SEGMENTS as f32);
        let turn = |it: Vec2| Vec3::new(it.x * way.x, it.y, -it.x * way.y);
        (turn(point), turn(normal))
    };
    let ring = |pair: &[(Vec2, Vec2)]| {
        let (low, high) = (pair[0], pair[1]);
        (0..SEGMENTS).flat_map(move |at| {
            quad([turned(low, at), turned(low, at + 1), turned(high, at + 1), turned(high, at)])
        })
    };
    outline.windows(2).flat_map(ring).collect()
}

fn cube() -> Vec<Vertex> {
    let side = |normal: Vec3| {
        let across = Vec3::new(normal.z, normal.x, normal.y);
        let up = normal.cross(across);
        quad([-across - up, across - up, across + up, up - across].map(|it| (normal + it, normal)))
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(side).collect()
}

#[cfg(test)]
mod tests {
    use super::Solid::*;
    use super::*;

    #[test]
    fn each_solid_faces_outwards_and_has_its_area() {
        let pi = TAU / 2.0;
        let solids = [Cube, Ball, Cylinder, Dome, Tube, Ground];
        for (solid, expected) in solids.into_iter().zip([24.0 / pi, 4.0, 6.0, 2.0, 4.0, 1.0]) {
            let mut area = 0.0;
            for triangle in solid.vertices().chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|at| Vec3::from(triangle[at].position));
                area += (b - a).cross(c - a).dot(triangle[0].normal.into()) / 2.0;
            }
            assert!((area / pi / expected - 1.0).abs() < 0.03, "{solid:?}: {area}");
        }
    }
}
