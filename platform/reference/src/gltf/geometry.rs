//! Gathers the triangles that collide, with every node's transform applied.

use alloc::{format, vec::Vec};

use glamx::{DMat4, DVec3};
use pipit_core::platform::{Capacity, ensure_room};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::document::{Document, Mesh, Primitive};
use super::error::{Error, look_up};
use super::nodes::{Visit, lineage};
use super::skins::Skins;
use super::{Corners, Purpose};

pub(super) const COLLISION_PREFIX: &str = "col_";

/// One use of a mesh by a node.
pub(super) struct Instance {
    pub(super) node: u32,
    pub(super) mesh: u32,
    pub(super) to_scene: DMat4,
}

/// How a primitive's vertices make triangles.
#[derive(Clone, Copy)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// A primitive that has triangles.
pub(super) struct Surface {
    topology: Topology,
    positions: Elements,
    indices: Option<Elements>,
}

pub(super) fn collect(
    document: &Document,
    visits: &[Visit],
    buffers: &mut Buffers,
    purpose: Purpose,
    triangles_left: u32,
) -> Result<Vec<Corners>, Error> {
    // Each mesh is read once and counted first, so that a small file with many copies of one mesh
    // is refused before it has taken any time or memory.
    let mut meshes: Vec<Option<(Vec<Surface>, u64)>> = Vec::new();
    meshes.resize_with(document.meshes.len(), || None);
    let mut count = 0_u64;
    for Instance { mesh: index, .. } in instances(document, visits, purpose)? {
        let mesh = look_up(&document.meshes, "mesh", index)?;
        let (_, triangles) = match &mut meshes[index as usize] {
            Some(known) => known,
            unread => unread.insert(surfaces(document, mesh, buffers)?),
        };
        count = count.saturating_add(*triangles);
    }
    if count > u64::from(triangles_left) {
        return Err(Error::TooManyTriangles { count, triangles_left });
    }
    let mut triangles = Vec::new();
    triangles.try_reserve_exact(count as usize)?;
    let skins = Skins::new(document, visits)?;
    for mut instance in instances(document, visits, purpose)? {
        instance.to_scene =
            skins.pose(document, instance.node, buffers)?.unwrap_or(instance.to_scene);
        for surface in meshes[instance.mesh as usize].iter().flat_map(|(surfaces, _)| surfaces) {
            for triangle in surface.triangles(&instance, buffers) {
                triangles.push(triangle?.0);
            }
        }
    }
    Ok(triangles)
}

/// The meshes that collide.
pub(super) fn instances(
    document: &Document,
    visits: &[Visit],
    purpose: Purpose,
) -> Result<impl Iterator<Item = Instance>, Error> {
    let mut ancestors = lineage(visits)?;
    Ok(visits.iter().filter_map(move |&Visit { index, depth }| {
        let node = &document.nodes[index as usize];
        ancestors.truncate(depth.into());
        let (above, inherited) = *ancestors.last().unwrap_or(&(DMat4::IDENTITY, false));
        let to_scene = above * node.to_parent();
        let collides =
            inherited || purpose == Purpose::Scene || node.name.starts_with(COLLISION_PREFIX);
        ancestors.push((to_scene, collides));
        node.mesh.filter(|_| collides).map(|mesh| Instance { node: index, mesh, to_scene })
    }))
}

/// A mesh's surfaces, and how many triangles they have together.
fn surfaces(
    document: &Document,
    mesh: &Mesh,
    buffers: &mut Buffers,
) -> Result<(Vec<Surface>, u64), Error> {
    ensure_room(mesh.primitives.len() * size_of::<Surface>())?;
    let mut surfaces = Vec::with_capacity(mesh.primitives.len());
    for primitive in &mesh.primitives {
        surfaces.extend(Surface::new(document, primitive, buffers)?);
    }
    let triangles = surfaces.iter().map(|surface| u64::from(surface.triangle_count())).sum();
    Ok((surfaces, triangles))
}

impl Surface {
    pub(super) fn new(
        document: &Document,
        primitive: &Primitive,
        buffers: &mut Buffers,
    ) -> Result<Option<Self>, Error> {
        let topology = match primitive.mode {
            // Points and lines.
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::List,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(mode) => return Err(Error::Unsupported(format!("primitive mode {mode}"))),
        };
        let Some(positions) = primitive.attributes.position else { return Ok(None) };
        let positions = Elements::positions(document, positions, buffers)?;
        let indices = primitive.indices.map(|index| Elements::indices(document, index, buffers));
        let surface = Self { topology, positions, indices: indices.transpose()? };
        Ok((surface.triangle_count() > 0).then_some(surface))
    }

    pub(super) fn triangle_count(&self) -> u32 {
        let vertices = self.indices.as_ref().unwrap_or(&self.positions).count;
        match self.topology {
            Topology::List => vertices / 3,
            Topology::Strip | Topology::Fan => vertices.saturating_sub(2),
        }
    }

    /// The corners of each, and the numbers of their vertices.
    pub(super) fn triangles(
        &self,
        instance: &Instance,
        buffers: &Buffers,
    ) -> impl Iterator<Item = Result<(Corners, [u32; 3]), Error>> {
        let is_mirrored = instance.to_scene.determinant() < 0.0;
        (0..self.triangle_count()).map(move |n| {
            let [a, b, c] = match self.topology {
                Topology::List => [3 * n, 3 * n + 1, 3 * n + 2],
                Topology::Strip => [n, n + 1 + n % 2, n + 2 - n % 2],
                Topology::Fan => [0, n + 1, n + 2],
            };
            let places = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let vertex = |place| self.indices.as_ref().map_or(place, |it| it.index(buffers, place));
            let vertices @ [a, b, c] = places.map(vertex);
            let corner = |vertex| self.corner(instance, buffers, vertex);
            Ok(([corner(a)?, corner(b)?, corner(c)?], vertices))
        })
    }

    fn corner(
        &self,
        instance: &Instance,
        buffers: &Buffers,
        vertex: u32,
    ) -> Result<[f32; 3], Error> {
        let local = self.positions.position(buffers, vertex).ok_or(Error::Accessor {
            index: self.positions.accessor,
            fault: "has fewer vertices than its indices ask for",
        })?;
        let point = (instance.to_scene * DVec3::from(local.map(f64::from)).extend(1.0)).truncate();
        let is_in_world = point.abs().cmple(DVec3::splat(Capacity::EXTENT_MAX.into())).all();
        is_in_world.then(|| point.as_vec3().into()).ok_or(Error::Vertex(instance.node))
    }
}
