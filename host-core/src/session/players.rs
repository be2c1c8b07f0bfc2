//! Who is in the session.

use super::Session;
use crate::base::{EntityId, JoinError, LeaveReason, PlayerId};
use crate::journal::Command;
use crate::platform::Platform;

impl Session {
    /// Seats a local player and loads their client realm, which allocates inside the session's sum.
    /// They arrive on the first tick at which the session [is ready](Self::is_ready).
    ///
    /// `user` is the UUID of their account. A bot has none.
    pub fn join(
        &mut self,
        platform: &mut dyn Platform,
        name: &str,
        user: Option<u128>,
    ) -> Result<PlayerId, JoinError> {
        self.perform(platform, Command::Join { name, user }, |runner| runner.join(name, user))
    }

    /// Has a player leave on the next tick, which frees their seat. A stranger is ignored.
    ///
    /// A host drops the machine of a remote player. A joiner can name only its own, and parts from its host.
    pub fn leave(&mut self, player: PlayerId, reason: LeaveReason) {
        self.state.leave(player, reason);
    }

    /// Who is in the session, on any machine, in the order that they arrived.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &str)> {
        self.state
            .realms
            .seats
            .participants()
            .map(|player| (player.member.id, player.name.as_str()))
    }

    /// The body that a player controls.
    pub fn body(&self, player: PlayerId) -> Option<EntityId> {
        self.state.world.body_of(player)
    }
}
