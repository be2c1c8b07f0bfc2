//! What every layer needs to write its state down, and the place of this layer's types in a save.

pub(crate) use pipit_interp::save::{Bits, Flaw, Get, Got, Put, Reserved, Writer, sound};
pub(crate) use pipit_interp::saved;

use super::math::{Quat, Rgba, Transform, Vec3};
use super::{Aim, Controls, EntityId, Hook, LeaveReason, ModId, Object, PlayerId, Stamp};

/// Whether this build saves and resumes. Without the feature it links none of that code.
pub(crate) const HAS_SAVES: bool = cfg!(feature = "save");

/// What the numbers in a save are held to: its tick, and how many of each the catalog has.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub(crate) now: u64,
    pub(crate) mods: usize,
    pub(crate) signals: usize,
    pub(crate) requests: usize,
    pub(crate) archetypes: usize,
}

pub(crate) type Reader<'a> = pipit_interp::save::Reader<'a, Known>;

saved!(newtype ModId, if |it, known| usize::from(it.0) < known.mods);
saved!(newtype PlayerId);
saved!(struct Stamp { tick, serial } if |it, known| it.tick <= known.now);
saved!(struct EntityId { index, generation });
saved!(enum Object { 0 Map, 1 Entity(id) });
saved!(enum LeaveReason { 0 Quit, 1 Kicked, 2 Timeout });
saved!(enum Hook {
    0 Init, 1 Join, 2 Leave, 3 Tick, 4 Interact, 5 Contact, 6 Request, 7 Signal, 8 Input, 9 Background
});
saved!(struct Vec3 { x, y, z });
saved!(struct Quat { x, y, z, w });
saved!(struct Rgba { r, g, b, a });
saved!(struct Transform { translation, rotation, scale });
saved!(struct Aim { eye, direction });

impl Put for Controls {
    fn put(&self, to: &mut Writer<'_>) {
        to.put([Bits(self.0 as u64), Bits((self.0 >> 64) as u64)]);
    }
}

impl Get<Known> for Controls {
    fn get(from: &mut Reader<'_>) -> Got<Self> {
        from.get()
            .map(|[Bits(low), Bits(high)]: [_; 2]| Self(u128::from(high) << 64 | u128::from(low)))
    }
}
