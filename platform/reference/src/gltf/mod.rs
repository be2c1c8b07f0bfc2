//! Reads the triangles and named parts of a `.gltf` or `.glb` file.

mod accessor;
mod buffers;
mod container;
mod document;
mod drawing;
mod error;
mod geometry;
mod models;
mod nodes;
mod parts;
mod skins;

use alloc::{string::String, vec::Vec};

use pipit_core::platform::{Content, read_file};

use buffers::Buffers;
use container::Container;
use document::Document;
pub use drawing::{Drawing, DrawnPart, Face};
use error::Error;
pub use models::Models;
pub(crate) use parts::Parts;

/// A triangle, anticlockwise as seen from its front.
pub(crate) type Corners = [[f32; 3]; 3];

/// What a file is loaded as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Only the nodes named `col_*` collide, with their children. It has no parts.
    Map,
    /// Every mesh collides.
    Scene,
}

/// The most that one load may take.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// For the file, and again for the buffers that it needs, taken together.
    pub(crate) file_bytes: u32,
    pub(crate) triangles: u32,
}

/// The triangles that collide, in the frame of the scene, and the parts.
pub(crate) fn load(
    path: &str,
    content: &dyn Content,
    purpose: Purpose,
    limits: Limits,
) -> Result<(Vec<Corners>, Parts), Error> {
    let file = read_file(content, path, limits.file_bytes)?;
    let container = Container::open(&file)?;
    let document = Document::parse(container.json, limits.file_bytes)?;
    // The document's trial of the heap covers these two. Buffers and triangles can then take all
    // that is left, so whatever follows asks for its own.
    let visits = nodes::flatten(&document)?;
    let mut buffers = Buffers::new(&document, container.binary, content, path, limits.file_bytes);
    let triangles = geometry::collect(&document, &visits, &mut buffers, purpose, limits.triangles)?;
    let parts = match purpose {
        Purpose::Map => Parts::default(),
        Purpose::Scene => Parts::new(&document, &visits)?,
    };
    Ok((triangles, parts))
}

/// The name of the first node of a map or a scene that collides and has a mesh with no normals.
pub fn collider_without_normals(path: &str, content: &dyn Content, is_map: bool) -> Option<String> {
    let bytes_max = pipit_core::Limits::DESKTOP.scene_bytes_max;
    let file = read_file(content, path, bytes_max).ok()?;
    let document = Document::parse(Container::open(&file).ok()?.json, bytes_max).ok()?;
    let (visits, purpose) =
        (nodes::flatten(&document).ok()?, if is_map { Purpose::Map } else { Purpose::Scene });
    let lacks =
        |mesh: &document::Mesh| mesh.primitives.iter().any(|it| it.attributes.normal.is_none());
    let lacking = Vec::from_iter(document.meshes.iter().map(lacks));
    let mut instances = geometry::instances(&document, &visits, purpose).ok()?;
    let found = instances.find(|it| lacking.get(it.mesh as usize) == Some(&true))?;
    Some(document.nodes[found.node as usize].name.clone().into())
}
