//! Keeps a scene's named nodes, to be found by path.

use alloc::{boxed::Box, vec::Vec};

use pipit_core::math::{Rgba, Transform};
use pipit_core::platform::{Part, PartId, ensure_room};

use super::document::Document;
use super::error::{Error, look_up};
use super::nodes::{Visit, lineage};

/// More than an allocator adds to a small block.
const BLOCK_OVERHEAD_BYTES: usize = 32;

/// The way from a part to one directly below it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    parent: u32,
    name: Box<str>,
    child: u32,
}

#[derive(Default)]
pub(crate) struct Parts {
    /// By id, which counts up in the file's order.
    parts: Vec<Part>,
    /// Sorted, so that of two siblings with one name, the first is found.
    links: Vec<Link>,
}

impl Parts {
    pub(super) fn new(document: &Document, visits: &[Visit]) -> Result<Self, Error> {
        let node_of = |visit: &Visit| &document.nodes[visit.index as usize];
        let names = visits.iter().map(|visit| &node_of(visit).name).filter(|name| !name.is_empty());
        let named = names.clone().count();
        let (mut parts, mut links) = (Vec::new(), Vec::new());
        parts.try_reserve_exact(named + 1)?;
        links.try_reserve_exact(named)?;
        parts.push(Part::new(PartId::ROOT, Transform::IDENTITY, None));

        // For the root and each node down to the current one, the nearest part at or above it.
        let mut lineage = lineage(visits)?;
        lineage.push(PartId::ROOT.0);
        ensure_room(names.map(|name| name.len() + BLOCK_OVERHEAD_BYTES).sum())?;
        for visit in visits {
            let node = node_of(visit);
            lineage.truncate(usize::from(visit.depth) + 1);
            let parent = lineage[usize::from(visit.depth)];
            if node.name.is_empty() {
                lineage.push(parent);
            } else {
                let (child, transform) = (parts.len() as u32, node.authored());
                let Transform { translation, rotation, scale } = transform;
                if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
                    return Err(Error::Transform(visit.index));
                }
                parts.push(Part::new(PartId(child), transform, None));
                links.push(Link { parent, name: node.name.clone(), child });
                lineage.push(child);
            }
            if let Some(mesh) = node.mesh {
                let color = base_color(document, mesh)?;
                for &part in &lineage {
                    parts[part as usize].color.get_or_insert(color);
                }
            }
        }
        links.sort_unstable();
        Ok(Self { parts, links })
    }

    pub(crate) fn find(&self, from: PartId, path: &str) -> Option<Part> {
        let id = match path {
            "" => from.0,
            _ => path.split('/').try_fold(from.0, |parent, name| self.child(parent, name))?,
        };
        self.parts.get(id as usize).copied()
    }

    fn child(&self, parent: u32, name: &str) -> Option<u32> {
        let place = self.links.partition_point(|link| (link.parent, &*link.name) < (parent, name));
        let link = self.links.get(place)?;
        (link.parent == parent && *link.name == *name).then_some(link.child)
    }
}

/// The colour of the mesh's first primitive.
fn base_color(document: &Document, mesh: u32) -> Result<Rgba, Error> {
    let first = look_up(&document.meshes, "mesh", mesh)?.primitives.first();
    material_color(document, first.and_then(|primitive| primitive.material))
}

pub(super) fn material_color(document: &Document, material: Option<u32>) -> Result<Rgba, Error> {
    let Some(index) = material else { return Ok(Rgba::WHITE) };
    let material = look_up(&document.materials, "material", index)?;
    let factor = material.pbr_metallic_roughness.base_color_factor.unwrap_or([1.0; 4]);
    let [r, g, b, a] = factor.map(|channel| channel.clamp(0.0, 1.0));
    Ok(Rgba { r: to_srgb(r), g: to_srgb(g), b: to_srgb(b), a })
}

fn to_srgb(linear: f32) -> f32 {
    let linear = f64::from(linear);
    let encoded = if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
    };
    encoded as f32
}
