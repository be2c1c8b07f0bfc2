//! Checks that the nodes form trees, lists those of the scene in order, and reads their transforms.

use alloc::{vec, vec::Vec};

use glamx::{DMat4, DQuat, DVec3};
use pipit_core::math::{Quat, Transform};

use super::document::{Document, Node};
use super::error::{Error, look_up};

const DEPTH_MAX: usize = 256;

/// A node of the scene.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) index: u32,
    /// How many ancestors it has.
    pub(super) depth: u16,
}

/// An empty list with room for an item for the scene, and one for each node down to the deepest.
pub(super) fn lineage<T>(visits: &[Visit]) -> Result<Vec<T>, Error> {
    let (mut lineage, deepest) = (Vec::new(), visits.iter().map(|visit| visit.depth).max());
    lineage.try_reserve_exact(usize::from(deepest.unwrap_or(0)) + 2)?;
    Ok(lineage)
}

/// The nodes of the default scene, each before its children. A file with no scene gives them all.
pub(super) fn flatten(document: &Document) -> Result<Vec<Visit>, Error> {
    let parents = parents(&document.nodes)?;
    let roots = if document.scenes.is_empty() {
        (0..).zip(&parents).filter(|(_, parent)| parent.is_none()).map(|(root, _)| root).collect()
    } else {
        look_up(&document.scenes, "scene", document.scene.unwrap_or(0))?.nodes.clone()
    };
    let mut is_seen = vec![false; parents.len()];
    let mut visits = Vec::new();
    let mut pending: Vec<_> = roots.iter().rev().map(|&index| Visit { index, depth: 0 }).collect();
    while let Some(visit @ Visit { index, depth }) = pending.pop() {
        let node = look_up(&document.nodes, "node", index)?;
        if core::mem::replace(&mut is_seen[index as usize], true) {
            return Err(Error::TwoParents(index));
        }
        visits.push(visit);
        pending.extend(node.children.iter().rev().map(|&index| Visit { index, depth: depth + 1 }));
    }
    Ok(visits)
}

/// Each node's parent, having checked that every line of them ends, and soon.
fn parents(nodes: &[Node]) -> Result<Vec<Option<u32>>, Error> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in (0..).zip(nodes) {
        for &child in &node.children {
            look_up(nodes, "node", child)?;
            if parents[child as usize].replace(parent).is_some() {
                return Err(Error::TwoParents(child));
            }
        }
    }
    for (node, &parent) in (0..).zip(&parents) {
        let ancestors = core::iter::successors(parent, |&ancestor| parents[ancestor as usize]);
        for (depth, ancestor) in (1..).zip(ancestors) {
            if ancestor == node {
                return Err(Error::Cycle(node));
            }
            if depth == DEPTH_MAX {
                return Err(Error::TooDeep(DEPTH_MAX));
            }
        }
    }
    Ok(parents)
}

impl Node {
    /// From the node's frame to its parent's.
    pub(super) fn to_parent(&self) -> DMat4 {
        if let Some(matrix) = &self.matrix {
            return DMat4::from_cols_array(&matrix.map(f64::from));
        }
        let Transform { translation: t, rotation, scale: s } = self.authored();
        let q = rotation.normalized().unwrap_or(Quat::IDENTITY);
        DMat4::from_scale_rotation_translation(
            DVec3::from([s.x, s.y, s.z].map(f64::from)),
            DQuat::from_array([q.x, q.y, q.z, q.w].map(f64::from)).normalize(),
            DVec3::from([t.x, t.y, t.z].map(f64::from)),
        )
    }

    /// The transform as the file gives it, with a matrix taken apart.
    pub(super) fn authored(&self) -> Transform {
        let (scale, [x, y, z, w], translation) = match &self.matrix {
            Some(matrix) => decompose(&DMat4::from_cols_array(&matrix.map(f64::from))),
            None => (
                self.scale.unwrap_or([1.0; 3]),
                self.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]),
                self.translation,
            ),
        };
        let rotation = Quat { x, y, z, w };
        Transform { translation: translation.into(), rotation, scale: scale.into() }
    }
}

/// Scale, rotation and translation. A matrix that flattens space has no rotation to recover.
fn decompose(matrix: &DMat4) -> ([f32; 3], [f32; 4], [f32; 3]) {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
    (scale.as_vec3().into(), rotation.as_quat().into(), translation.as_vec3().into())
}
