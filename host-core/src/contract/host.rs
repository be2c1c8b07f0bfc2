//! What an import is lent.

use super::Channels;
use crate::base::{HalfId, PlayerId, Refusal};
use crate::net::Network;
use crate::platform::{Audio, Physics, Ui};
use crate::realm::{Context, Realms, Voices};
use crate::world::{Stage, World};

/// The parts of a session and of its platform that a mod can affect, for one call from the port.
///
/// It has no rules of its own: an import takes from it what each part asks for.
pub(crate) struct Host<'a> {
    pub(crate) cx: Context<'a>,
    pub(crate) realms: &'a mut Realms,
    pub(crate) world: &'a mut World,
    pub(crate) voices: &'a mut Voices,
    pub(crate) network: &'a mut Network,
    pub(crate) channels: &'a mut Channels,
    /// For converting one log line.
    pub(crate) line_buffer: &'a mut [u8],
    pub(crate) physics: &'a mut dyn Physics,
    pub(crate) audio: &'a mut dyn Audio,
    pub(crate) ui: &'a mut dyn Ui,
}

impl<'a> Host<'a> {
    /// The world, and what it is lent for a change.
    #[inline]
    pub(crate) fn stage(&mut self) -> (&mut World, Stage<'_, 'a>) {
        let Self { cx, realms, world, physics, ui, .. } = self;
        (world, Stage { cx, physics: *physics, ui: *ui, inboxes: realms.world_inboxes() })
    }

    /// Raises a signal on this machine, and on every other that it is for.
    pub(crate) fn raise(
        &mut self,
        half: HalfId,
        signal: u32,
        bytes: &[u8],
        to: Option<PlayerId>,
    ) -> Result<(), Refusal> {
        self.realms.raise(&mut self.cx, self.network, self.channels, half, (signal, bytes), to)
    }

    pub(crate) fn subscribe(&mut self, half: HalfId, signal: u32) -> Result<(), Refusal> {
        self.cx.catalog.signal(half.realm.side(), signal)?;
        self.realms[half.realm].bus.subscribe(half.index, signal);
        Ok(())
    }
}
