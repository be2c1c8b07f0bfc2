//! Reads maps and scenes for an engine that takes them as triangles.

use alloc::vec::Vec;

use pipit_core::platform::{AssetError, Content, SceneId};
use pipit_reference::Models;

use super::table::{PipitMesh, PipitPhysics};
use crate::abi::{self, Text, call};

/// `None` for `scene` is the map.
pub(super) fn load(
    table: &PipitPhysics,
    models: &mut Models,
    scene: Option<SceneId>,
    path: Option<&str>,
    content: &dyn Content,
) -> Result<(), AssetError> {
    let triangles: Vec<_> = match scene.zip(path) {
        Some((scene, path)) => models.load_scene(scene, path, content),
        None => models.load_map(path, content),
    }?;
    let path = path.map(Text::new);
    let mesh = PipitMesh {
        size: size_of::<PipitMesh>(),
        path: Text::or_null(&path),
        // A `PipitVec3` is three floats.
        corners: triangles.as_ptr().cast(),
        triangle_count: triangles.len() as u32,
        scene: scene.map_or(0, |scene| scene.0),
        is_map: scene.is_none(),
    };
    abi::verdict(call!(table, load_mesh(&mesh))).inspect_err(|_| {
        // A map that is refused is replaced anyway.
        scene.into_iter().for_each(|scene| models.forget_from(scene));
    })
}
