//! A session's side of the protocol: what comes in goes through the rules that local players meet.

mod forward;
mod hosting;
mod joined;
mod seats;

use alloc::{boxed::Box, vec::Vec};

use hosting::Hosting;
use joined::Joined;

use super::Session;
use super::roster::Player;
use crate::math::Vec3;
use crate::net::Parting;
use crate::platform::{Services, body};
use crate::{Limits, PlayerId};

/// A session that is alone has neither side.
#[derive(Default)]
pub(crate) struct Net {
    hosting: Option<Box<Hosting>>,
    joined: Option<Box<Joined>>,
    /// Ticks taken on this machine.
    clock: u64,
    next_send: u64,
    /// One for each remote player that could still come, so that seating them allocates nothing.
    #[allow(clippy::vec_box, reason = "a seat takes the box as it is")]
    spare_players: Vec<Box<Player>>,
    cue_said: u64,
    cue_heard: Option<u64>,
}

impl Net {
    pub(super) fn is_joiner(&self) -> bool {
        self.joined.is_some()
    }
}

/// For a session across machines.
impl Session {
    /// On a joiner, its own player, once the host has seated them.
    pub fn own_player(&self) -> Option<PlayerId> {
        self.state.net.joined.as_ref()?.player
    }

    /// On a joiner, why it has parted from its host. Its halves then get an error for each open
    /// request, and within a second the session [is over](Self::is_over).
    pub fn parting(&self) -> Option<Parting> {
        self.state.net.joined.as_ref()?.parting
    }

    /// On a joiner, the way that its player has steered and their body has yet to go, in metres.
    /// A camera that adds it to the body's position moves without waiting for the host.
    pub fn walk_lead(&self) -> Vec3 {
        let stride = body::WALK_SPEED / self.catalog.limits.tick_rate as f32;
        self.state.net.joined.as_ref().map_or(Vec3::ZERO, |it| it.walker.lead() * stride)
    }

    /// Tells the other machines a number that no mod sees, by which they can follow one script.
    ///
    /// A host's cue, at first 0, reaches every joiner. A joiner's reaches the host only if it is
    /// one more than the host's own.
    #[doc(hidden)]
    pub fn set_cue(&mut self, cue: u64) {
        self.state.net.cue_said = cue;
    }

    /// The latest [cue](Self::set_cue) that has come from another machine.
    #[doc(hidden)]
    pub fn cue(&self) -> Option<u64> {
        self.state.net.cue_heard
    }
}

impl Session {
    pub(super) fn receive(&mut self, services: &mut Services<'_>) {
        let Some(transport) = services.transport.take() else { return };
        self.state.net.clock += 1;
        if self.state.net.is_joiner() {
            // A joiner keeps up with its host's tick, so that no event is from its future.
            let host = &mut self.host(services);
            host.hear_host(transport);
            self.tick = host.now();
        } else if self.state.net.hosting.is_some() {
            self.host(services).hear_peers(transport);
        }
    }

    pub(super) fn send(&mut self, services: &mut Services<'_>) {
        let net = &mut self.state.net;
        if self.state.is_over {
            return self.hang_up(services);
        }
        let Some(transport) = services.transport.take().filter(|_| net.clock >= net.next_send)
        else {
            return;
        };
        net.next_send = net.clock + self.catalog.limits.ticks_between(Limits::SENDS_PER_SECOND);
        let host = &mut self.host(services);
        host.send_to_peers(transport);
        host.send_to_host(transport);
    }

    /// Ends every connection that is left.
    pub(super) fn hang_up(&mut self, services: &mut Services<'_>) {
        let Some(transport) = services.transport.take() else { return };
        if let Some(Hosting { peers, .. }) = self.state.net.hosting.as_deref_mut() {
            peers.connected.slots().for_each(|slot| peers.close(transport, slot, Parting::Ended));
        }
        if let Some(joined) = &mut self.state.net.joined {
            joined.parting.get_or_insert(Parting::Quit);
            self.host(services).wind_down(transport);
        }
    }
}
