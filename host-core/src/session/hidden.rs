//! What Pipit's own tools and tests look at. None of it is part of the stable interface.

use super::Session;
use crate::base::{Control, EntityId, PlayerId, Side};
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

    /// This machine's players, whether or not they have arrived, but none who is leaving.
    pub fn local_players(&self) -> impl Iterator<Item = (PlayerId, &str)> {
        let realms = &self.state.realms;
        let players = realms.local().filter_map(|realm| Some(&realms.seats[realm.seat()?]));
        players.filter(|it| it.leaving.is_none()).map(|it| (it.member.id, &*it.name))
    }

    /// The ids of its mods, in load order.
    pub fn mod_ids(&self) -> impl Iterator<Item = &str> {
        self.state.catalog.mods.iter().map(|it| it.id.as_str())
    }

    /// How many entities there are of an archetype, by its full name, if there is such a one.
    pub fn count_of(&self, archetype: &str) -> Option<u64> {
        let State { catalog, world, .. } = &*self.state;
        let number = catalog.archetypes.iter().position(|it| it.name == archetype)? as u32;
        Some(self.entities().filter(|&it| world.archetype_of(it) == Some(number)).count() as u64)
    }

    /// Whether an input hook that is on has this control among its default bindings.
    pub fn binds(&self, control: Control) -> bool {
        let mut hooks = self.state.catalog.halves(Side::Client).iter().flat_map(|it| &it.inputs);
        hooks
            .any(|it| !it.is_disabled && it.default_bindings.meets([control].into_iter().collect()))
    }

    /// The bytes of each guest's memories and tables, with its half's place among the [reports](Self::reports).
    pub fn guest_sizes(&self) -> impl Iterator<Item = (usize, u64)> {
        let State { catalog, realms, .. } = &*self.state;
        let halves = self.state.halves();
        halves.filter_map(|id| Some((catalog[id].report, realms[id].guest.as_ref()?.memory_size())))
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
