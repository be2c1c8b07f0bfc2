//! Gathers the triangles that are seen, part by part, for a platform that draws.

use alloc::string::{String, ToString};
use alloc::{vec, vec::Vec};

use glamx::{DMat3, DMat4, Vec3};
use pipit_core::math::{Rgba, Transform};
use pipit_core::platform::{Asset, Content, PartId, read_file};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::container::Container;
use super::document::{Document, Mesh};
use super::error::{Error, look_up};
use super::geometry::{COLLISION_PREFIX, Instance, Surface};
use super::nodes::{self, Visit};
use super::parts::material_color;
use super::skins::Skins;
use super::{Corners, Limits, Purpose};

/// What is seen of a glTF file: its triangles and base colours, with no textures, skins or animations.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// By [`PartId`], as [`World`](crate::World) numbers them, so each comes after its parent. A map
    /// is all one part.
    pub parts: Vec<DrawnPart>,
}

/// A named node, with the unnamed ones below it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DrawnPart {
    /// The nearest part above it. The root is its own.
    pub parent: PartId,
    /// From its parent node's frame to that part's, by columns. Only unnamed nodes lie between.
    pub mount: [f32; 16],
    /// Its place within its parent node, until a mod moves it.
    pub transform: Transform,
    /// In its own frame.
    pub faces: Vec<Face>,
}

/// One triangle.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// Anticlockwise as seen from its front.
    pub corners: [[f32; 3]; 3],
    /// One for each corner, of length one. Where the file has none, it is the triangle's own.
    pub normals: [[f32; 3]; 3],
    /// Its material's base colour.
    pub color: Rgba,
}

/// A primitive that has triangles, and how it looks.
struct Patch {
    surface: Surface,
    normals: Option<Elements>,
    color: Rgba,
}

impl Drawing {
    /// Reads what [`Ui::load`](pipit_core::platform::Ui::load) was given. Flat ground has no parts.
    ///
    /// `file_bytes_max` is for the file, and again for its buffers together. An error is a sentence
    /// for the mod's author.
    pub fn load(
        asset: &Asset<'_>,
        content: &dyn Content,
        file_bytes_max: u32,
        triangles_max: u32,
    ) -> Result<Self, String> {
        let (path, purpose) = match *asset {
            Asset::Map { path: Some(path), .. } => (path, Purpose::Map),
            Asset::Scene { path, .. } => (path, Purpose::Scene),
            _ => return Ok(Self::default()),
        };
        let limits = Limits { file_bytes: file_bytes_max, triangles: triangles_max };
        Self::read(path, content, purpose, limits).map_err(|error| error.to_string())
    }

    fn read(
        path: &str,
        content: &dyn Content,
        purpose: Purpose,
        limits: Limits,
    ) -> Result<Self, Error> {
        let file = read_file(content, path, limits.file_bytes)?;
        let container = Container::open(&file)?;
        let document = &Document::parse(container.json, limits.file_bytes)?;
        let mut buffers =
            Buffers::new(document, container.binary, content, path, limits.file_bytes);
        let visits = &nodes::flatten(document)?;
        let ((mut parts, mut instances), skins) =
            (arrange(document, visits, purpose), Skins::new(document, visits)?);
        for (_, Instance { node, to_scene, .. }) in &mut instances {
            if let Some(pose) = skins.pose(document, *node, &mut buffers)? {
                *to_scene *= skins.frame(*node).inverse() * pose;
            }
        }

        // As for collision, each mesh is read once, and all are counted before any is copied.
        let mut meshes: Vec<Option<(Vec<Patch>, u64)>> = Vec::new();
        meshes.resize_with(document.meshes.len(), || None);
        let mut count = 0_u64;
        for (_, Instance { mesh: index, .. }) in &instances {
            let mesh = look_up(&document.meshes, "mesh", *index)?;
            let (_, triangles) = match &mut meshes[*index as usize] {
                Some(known) => known,
                unread => unread.insert(patches(document, mesh, &mut buffers)?),
            };
            count = count.saturating_add(*triangles);
        }
        if count > u64::from(limits.triangles) {
            return Err(Error::TooManyDrawn { count, triangles_left: limits.triangles });
        }
        for (part, instance) in &instances {
            for patch in meshes[instance.mesh as usize].iter().flat_map(|(patches, _)| patches) {
                patch.append(instance, &buffers, &mut parts[part.0 as usize].faces)?;
            }
        }
        Ok(Self { parts })
    }
}

/// The parts, still without faces, and each mesh that is seen, in the frame of its part.
fn arrange(
    document: &Document,
    visits: &[Visit],
    purpose: Purpose,
) -> (Vec<DrawnPart>, Vec<(PartId, Instance)>) {
    let part = |parent, mount: DMat4, transform| {
        let mount = mount.as_mat4().to_cols_array();
        DrawnPart { parent, mount, transform, faces: Vec::new() }
    };
    let mut parts = vec![part(PartId::ROOT, DMat4::IDENTITY, Transform::IDENTITY)];
    let mut instances = Vec::new();
    // For the root and each node down to the current one, its part and its frame, if it is seen.
    let mut lineage = vec![Some((PartId::ROOT, DMat4::IDENTITY))];
    for &Visit { index, depth } in visits {
        let node = &document.nodes[index as usize];
        lineage.truncate(usize::from(depth) + 1);
        let place = lineage[usize::from(depth)].and_then(|(parent, above)| match purpose {
            Purpose::Map if node.name.starts_with(COLLISION_PREFIX) => None,
            Purpose::Scene if !node.name.is_empty() => {
                parts.push(part(parent, above, node.authored()));
                Some((PartId(parts.len() as u32 - 1), DMat4::IDENTITY))
            }
            _ => Some((parent, above * node.to_parent())),
        });
        lineage.push(place);
        if let (Some((part, to_scene)), Some(mesh)) = (place, node.mesh) {
            instances.push((part, Instance { node: index, mesh, to_scene }));
        }
    }
    (parts, instances)
}

/// A mesh's patches, and how many triangles they have together.
fn patches(
    document: &Document,
    mesh: &Mesh,
    buffers: &mut Buffers,
) -> Result<(Vec<Patch>, u64), Error> {
    let (mut patches, mut triangles) = (Vec::new(), 0);
    for primitive in &mesh.primitives {
        let Some(surface) = Surface::new(document, primitive, buffers)? else { continue };
        // Normals are laid out as positions are. A model does without those that cannot be read.
        let normals = primitive.attributes.normal;
        let normals = normals.and_then(|index| Elements::positions(document, index, buffers).ok());
        triangles += u64::from(surface.triangle_count());
        let color = material_color(document, primitive.material)?;
        patches.push(Patch { surface, normals, color });
    }
    Ok((patches, triangles))
}

impl Patch {
    fn append(
        &self,
        instance: &Instance,
        buffers: &Buffers,
        faces: &mut Vec<Face>,
    ) -> Result<(), Error> {
        let turn = DMat3::from_mat4(instance.to_scene).inverse().transpose().as_mat3();
        let authored = |vertex| {
            let normal = self.normals.as_ref()?.position(buffers, vertex)?;
            (turn * Vec3::from(normal)).try_normalize()
        };
        faces.try_reserve(self.surface.triangle_count() as usize)?;
        for triangle in self.surface.triangles(instance, buffers) {
            let (corners, vertices) = triangle?;
            let normals = vertices.map(|it| authored(it).unwrap_or_else(|| flat(corners)).into());
            faces.push(Face { corners, normals, color: self.color });
        }
        Ok(())
    }
}

fn flat(corners: Corners) -> Vec3 {
    let [a, b, c] = corners.map(Vec3::from);
    (b - a).cross(c - a).normalize_or(Vec3::Y)
}
