//! Places a skinned mesh by its skin. glTF ignores the transform of such a mesh's own node.

use alloc::vec::Vec;

use glamx::DMat4;

use super::accessor::Elements;
use super::buffers::Buffers;
use super::document::Document;
use super::error::{Error, look_up};
use super::nodes::{Visit, lineage};

pub(super) struct Skins {
    /// From each node's frame to the scene's. It is empty in a file with no skin.
    frames: Vec<DMat4>,
}

impl Skins {
    pub(super) fn new(document: &Document, visits: &[Visit]) -> Result<Self, Error> {
        let mut frames = Vec::new();
        if !document.skins.is_empty() {
            frames.try_reserve_exact(document.nodes.len())?;
            frames.resize(document.nodes.len(), DMat4::IDENTITY);
            let mut above = lineage(visits)?;
            for &Visit { index, depth } in visits {
                above.truncate(depth.into());
                let parent = *above.last().unwrap_or(&DMat4::IDENTITY);
                frames[index as usize] =
                    *above.push_mut(parent * document.nodes[index as usize].to_parent());
            }
        }
        Ok(Self { frames })
    }

    /// From a skinned node's mesh to the scene, in the pose that it was bound in. There every joint
    /// moves it alike, so the first stands for all.
    pub(super) fn pose(
        &self,
        document: &Document,
        node: u32,
        buffers: &mut Buffers,
    ) -> Result<Option<DMat4>, Error> {
        let Some(index) = document.nodes[node as usize].skin else { return Ok(None) };
        let skin = look_up(&document.skins, "skin", index)?;
        let joint = skin
            .joints
            .first()
            .map_or(Ok(&DMat4::IDENTITY), |&it| look_up(&self.frames, "node", it))?;
        let unbinding =
            skin.inverse_bind_matrices.map(|it| Elements::first_matrix(document, it, buffers));
        Ok(Some(*joint * unbinding.transpose()?.unwrap_or(DMat4::IDENTITY)))
    }

    pub(super) fn frame(&self, node: u32) -> DMat4 {
        self.frames[node as usize]
    }
}
