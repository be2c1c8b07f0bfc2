//! When a session talks to other machines, whichever side of them it is on.

use super::state::Runner;
use crate::net::{Hosting, Parting};

impl Runner<'_> {
    #[inline]
    pub(super) fn receive(&mut self) {
        let Some(transport) = self.transport.take() else { return };
        if self.host.network.hosting().is_some() {
            self.hear_peers(transport);
        } else if self.host.network.is_joiner() {
            self.hear_host(transport);
        }
    }

    #[inline]
    pub(super) fn send(&mut self) {
        if self.lifecycle.is_over {
            return self.hang_up();
        }
        if let Some(transport) = self.transport.take() {
            self.send_to_peers(transport);
            self.send_to_host(transport);
        }
    }

    /// Ends every connection that is left.
    pub(crate) fn hang_up(&mut self) {
        let Some(transport) = self.transport.take() else { return };
        if let Some(Hosting { peers, .. }) = self.host.network.hosting() {
            peers.connected.slots().for_each(|slot| peers.close(transport, slot, Parting::Ended));
        } else if let Some(joined) = self.host.network.joined() {
            joined.parting.get_or_insert(Parting::Quit);
            self.wind_down(transport);
        }
    }
}
