//! What a local player's screen shows now, for a scenario that runs on any platform.

use crate::platform::EntityId;
use crate::{PlayerId, Session};

#[doc(hidden)]
impl Session {
    /// The lines of a player's overlay, from the top.
    pub fn overlay_of(&self, player: PlayerId) -> impl Iterator<Item = &str> {
        let halves = self.state.local_seat(player).map(|seat| &self.state[seat].realm.halves);
        let line = move |&index: &u16| Some(halves?.get(usize::from(index))?.overlay.as_str());
        self.catalog.overlay_order.iter().filter_map(line).filter(|line| !line.is_empty())
    }

    /// What a player's use hint points at.
    pub fn hint_of(&self, player: PlayerId) -> Option<EntityId> {
        self.state[self.state.local_seat(player)?].hint
    }
}
