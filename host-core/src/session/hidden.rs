//! What Pipit's own tools and tests look at. None of it is part of the stable interface.

use super::Session;
use crate::base::{EntityId, PlayerId};
use crate::run::State;

#[doc(hidden)]
impl Session {
    /// Names the first invariant that does not hold. It is slow.
    pub fn audit(&self) -> Result<(), &'static str> {
        self.state.audit()
    }

    /// Every live entity and part, for comparing two machines' worlds.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.state.world.entities.ids()
    }

    /// How many allocations guests' memories have taken, for telling those from any others.
    pub fn guest_allocations(&self) -> u64 {
        self.state.memory.allocations
    }

    /// The lines of a local player's overlay, from the top.
    pub fn overlay_of(&self, player: PlayerId) -> impl Iterator<Item = &str> {
        let State { catalog, realms, .. } = &*self.state;
        realms.seats.local(player).into_iter().flat_map(|seat| realms.overlay_of(catalog, seat))
    }

    /// What a local player's use hint points at.
    pub fn hint_of(&self, player: PlayerId) -> Option<EntityId> {
        let seats = &self.state.realms.seats;
        seats[seats.local(player)?].hint
    }
}
