//! The methods of a session that hosts or joins.

use super::Session;
use crate::base::math::Vec3;
use crate::base::{JoinError, PlayerId};
use crate::catalog::SignalFacts;
use crate::content::Audience;
use crate::journal::Command;
use crate::net::{Joined, Network, Parting};
use crate::platform::{Platform, body};

/// For a session across machines.
impl Session {
    /// On a joiner, asks the host to seat its player, and loads their client realm, which allocates
    /// inside the session's sum. [`own_player`](Self::own_player) or [`parting`](Self::parting)
    /// tells what the host makes of it.
    pub fn enter(&mut self, platform: &mut dyn Platform, name: &str) -> Result<(), JoinError> {
        self.perform(platform, Command::Enter { name }, |runner| runner.enter(name))
    }

    /// On a joiner, its own player, once the host has seated them.
    pub fn own_player(&self) -> Option<PlayerId> {
        self.joined()?.player
    }

    /// On a joiner, why it has parted from its host. Its halves then get an error for each open
    /// request, and within a second the session [is over](Self::is_over).
    pub fn parting(&self) -> Option<Parting> {
        self.joined()?.parting
    }

    /// On a joiner, the way that its player has steered and their body has yet to go, in metres.
    /// A camera that adds it to the body's position moves without waiting for the host.
    pub fn walk_lead(&self) -> Vec3 {
        let stride = body::WALK_SPEED / self.limits().tick_rate as f32;
        self.joined().map_or(Vec3::ZERO, |it| it.walker.lead() * stride)
    }

    /// Tells the other machines a number that no mod sees, by which they can follow one script.
    ///
    /// A host's cue, at first 0, reaches every joiner. A joiner's reaches the host only if it is
    /// one more than the host's own.
    #[doc(hidden)]
    pub fn set_cue(&mut self, cue: u64) {
        self.state.set_cue(cue);
    }

    /// The latest [cue](Self::set_cue) that has come from another machine.
    #[doc(hidden)]
    pub fn cue(&self) -> Option<u64> {
        match &self.state.network {
            Network::Alone => None,
            Network::Hosting(hosting) => hosting.pace.cue_heard,
            Network::Joined(joined) => joined.pace.cue_heard,
        }
    }

    /// The longest that a connection waits for a confirmation, in ticks: a round trip, and a margin.
    #[doc(hidden)]
    pub fn patience_ticks(&self) -> u64 {
        match &self.state.network {
            Network::Alone => 0,
            Network::Hosting(hosting) => {
                let links = hosting.peers.connected.slots().map(|slot| &hosting.peers[slot].link);
                links.map(|it| it.patience(self.limits())).max().unwrap_or(0)
            }
            Network::Joined(joined) => joined.link.patience(self.limits()),
        }
    }

    /// The signals of which every raise would wait its turn on a connection.
    #[doc(hidden)]
    pub fn queued_signals(&self) -> impl Iterator<Item = &str> {
        let signals = self.state.catalog.signals.iter();
        let is_queued = |it: &SignalFacts| it.audience == Audience::Clients && !it.keeps_newest;
        signals.filter(move |it| is_queued(&it.facts)).map(|it| &*it.name)
    }

    fn joined(&self) -> Option<&Joined> {
        if let Network::Joined(joined) = &self.state.network { Some(joined) } else { None }
    }
}
