//! What a world knows beyond its colliders and bodies, which the core adds again by itself.
//!
//! The shape of the tree sets the price of a query, and the order of the queue sets that of contacts.
//! So both are saved as they are.

use pipit_core::codec::{self, Flaw, Get, Got, Put, Writer};
use pipit_core::math::{Pose, Quat};
use pipit_core::platform::{AssetError, Capacity};

use super::space::Vector;
use super::world::World;

/// It tells these bytes from another engine's, and ends in their version.
const MAGIC: &[u8] = b"PIPITPHY\x01";

/// The world is checked against itself, so a reader need know nothing.
pub(super) struct Known;

pub(super) type Reader<'a> = codec::Reader<'a, Known>;

pub(super) fn write(World { stage, bodies, contacts, .. }: &World, out: &mut dyn FnMut(&[u8])) {
    let to = &mut Writer::new(out);
    to.raw(MAGIC);
    to.put((stage, bodies, contacts));
    to.flush();
}

pub(super) fn restore(
    World { stage, bodies, contacts, .. }: &mut World,
    saved: &[u8],
) -> Result<bool, AssetError> {
    let Some(rest) = saved.strip_prefix(MAGIC) else { return Ok(false) };
    let from = &mut Reader { rest, known: Known };
    let restored = stage
        .restore(from)
        .and_then(|()| bodies.restore(from))
        .and_then(|()| contacts.restore(stage, from));
    match restored {
        Ok(()) if from.rest.is_empty() => Ok(true),
        Err(Flaw::Heap(_)) => Err(AssetError::OutOfMemory),
        _ => Err("its collision world is not that of its entities".into()),
    }
}

/// A value whose every part is finite, and within the world.
#[derive(Clone, Copy)]
pub(super) struct Within<T>(pub(super) T);

impl Put for Within<Vector> {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(self.0.to_array());
    }
}

impl Get<Known> for Within<Vector> {
    fn get(from: &mut Reader<'_>) -> Got<Self> {
        let parts = from
            .get_if(|it: &[f64; 3]| it.iter().all(|it| it.abs() <= Capacity::EXTENT_MAX.into()));
        parts.map(|it| Self(it.into()))
    }
}

impl Put for Within<Pose> {
    fn put(&self, to: &mut Writer<'_>) {
        let Pose { position, rotation: Quat { x, y, z, w } } = self.0;
        to.put((<[f32; 3]>::from(position), [x, y, z, w]));
    }
}

impl Get<Known> for Within<Pose> {
    fn get(from: &mut Reader<'_>) -> Got<Self> {
        let position =
            from.get_if(|it: &[f32; 3]| it.iter().all(|it| it.abs() <= Capacity::EXTENT_MAX))?;
        let [x, y, z, w] = from.get_if(|it: &[f32; 4]| {
            (0.5..2.0).contains(&it.iter().map(|it| it * it).sum::<f32>())
        })?;
        Ok(Self(Pose { position: position.into(), rotation: Quat { x, y, z, w } }))
    }
}
