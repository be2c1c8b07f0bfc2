//! Where the rules hand something over to another machine.

use crate::catalog::ModId;
use crate::math::Vec3;
use crate::net::Parting;
use crate::net::wire::{Bytes, Message};
use crate::platform::Bus;
use crate::refusal::{Refusal, refuse};
use crate::session::answer::Answer;
use crate::session::bus::Raise;
use crate::session::half::{HalfId, Stamp};
use crate::session::host::Host;
use crate::session::requests::Asker;
use crate::{Aim, PlayerId, cost};

use super::Net;

/// A message is encoded once, and then only copied.
const COPIED_BYTES_PER_FUEL: u64 = 16;

impl Host<'_> {
    pub(in crate::session) fn forward_signal(
        &mut self,
        raise: Raise,
        bytes: &[u8],
        to: Option<PlayerId>,
    ) {
        let Some(hosting) = &mut self.state.net.hosting else { return };
        let (peers, Raise { stamp: Stamp { tick, serial }, signal, source, .. }) =
            (&mut hosting.peers, raise);
        let mut hearers = peers.audience;
        hearers.0 &= to.map_or(u64::MAX, |player| peers.of(player).0);
        let message =
            Message::Signal { tick, serial, signal, source: source.0, payload: Bytes(bytes) };
        if self.catalog.signals[signal as usize].facts.keeps_newest {
            peers.tell_newest(hearers, signal, &message);
        } else {
            peers.tell(hearers, &message);
        }
        self.work += u64::from(hearers.0.count_ones())
            * (cost::DELIVERY + bytes.len() as u64 / COPIED_BYTES_PER_FUEL);
    }

    pub(in crate::session) fn forward_sound(
        &mut self,
        source: ModId,
        sound: u32,
        bus: Bus,
        volume: f32,
    ) {
        let Some(hosting) = &mut self.state.net.hosting else { return };
        let hearers = hosting.peers.audience;
        hosting
            .peers
            .tell(hearers, &Message::Sound { source: source.0, sound, bus: bus as u8, volume });
        self.work += u64::from(hearers.0.count_ones()) * cost::DELIVERY;
    }

    pub(in crate::session) fn forward_answer(&mut self, asker: Asker, answer: Answer<&[u8]>) {
        if let Some(hosting) = &mut self.state.net.hosting {
            let message =
                Message::Answer { ask: asker.ask, answer: answer.map(|it| Some(Bytes(it))) };
            hosting.peers.tell(hosting.peers.of(asker.member.id), &message);
        }
    }

    /// Whether there is a half to answer, with room in its queue, is for the host to say.
    pub(in crate::session) fn forward_request(
        &mut self,
        half: HalfId,
        request: u32,
        bytes: &[u8],
    ) -> Result<Stamp, Refusal> {
        let (name, stamp) = (&self.catalog.requests[request as usize].name, self.stamp());
        let message = Message::Request { ask: stamp.serial, request, payload: Bytes(bytes) };
        let Some(joined) = self.state.net.joined.as_mut().filter(|it| it.parting.is_none()) else {
            refuse!(
                Refused,
                "`{name}` has nobody to answer it: the connection to the host has ended"
            );
        };
        if !joined.tell(&message) {
            let bytes_max = self.catalog.limits.peer_backlog_bytes;
            refuse!(Overloaded, "the limit is {bytes_max} bytes that wait to go to the host");
        }
        self.note_request(half, request, bytes);
        Ok(stamp)
    }
}

/// Each of these does nothing except on a joiner.
impl Net {
    pub(in crate::session) fn forward_press(&mut self, aim: Aim) {
        if let Some(joined) = &mut self.joined {
            joined.tell(&Message::Press { eye: aim.eye.into(), direction: aim.direction.into() });
        }
    }

    pub(in crate::session) fn forward_steering(&mut self, direction: Vec3) {
        if let Some(joined) = &mut self.joined {
            joined.walker.steer(direction);
        }
    }

    pub(in crate::session) fn forward_leaving(&mut self, player: PlayerId) {
        if let Some(joined) = self.joined.as_mut().filter(|it| it.player == Some(player)) {
            joined.parting.get_or_insert(Parting::Quit);
        }
    }
}
