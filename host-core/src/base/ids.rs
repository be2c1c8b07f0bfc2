//! What names a mod, a player, a half, an entity and an event within one session.

use core::fmt;

use super::hook::Side;
use super::save::{Known, saved};

/// A mod's place in the load order, which is also its source id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ModId(pub(crate) u16);

/// A participant. It is their session id, which counts up from 1 and is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub u64);

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// A place for one player, which a later one may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Seat(pub(crate) u16);

/// The server's realm, or that of the player in a seat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RealmId(u16);

impl RealmId {
    pub(crate) const SERVER: Self = Self(u16::MAX);

    #[inline]
    pub(crate) fn seat(self) -> Option<Seat> {
        (self != Self::SERVER).then_some(Seat(self.0))
    }

    #[inline]
    pub(crate) fn side(self) -> Side {
        if self == Self::SERVER { Side::Server } else { Side::Client }
    }

    pub(crate) fn half(self, index: u16) -> HalfId {
        HalfId { realm: self, index }
    }
}

impl From<Seat> for RealmId {
    fn from(seat: Seat) -> Self {
        Self(seat.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct HalfId {
    pub(crate) realm: RealmId,
    /// Among the halves of its side that have loaded.
    pub(crate) index: u16,
}

/// An event's identity. Serials rise through a session, so they also order its queues.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) tick: u64,
    pub(crate) serial: u64,
}

/// One thing in the world, for as long as it lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId {
    /// Small and unique among live entities, so it can index an array.
    pub index: u32,
    /// Tells apart the entities that had the same index at different times.
    pub generation: u32,
}

impl EntityId {
    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entity {}.{}", self.index, self.generation)
    }
}

/// Something that can be hit or touched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    /// The map's collision geometry, all of it as one.
    Map,
    /// A collider or a body.
    Entity(EntityId),
}

saved!(newtype Seat);
saved!(newtype RealmId);
saved!(struct HalfId { realm, index });
