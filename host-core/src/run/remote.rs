//! When a session talks to other machines, whichever side of them it is on.

use super::state::{Runner, State};
use crate::journal::{Command, Pen};
use crate::net::{Hosting, Joined, Pace, Parting};

impl State {
    /// Tells the journal of a call, after what has changed about the other machines since the last.
    pub(crate) fn record(&mut self, pen: &Pen<'_>, command: Command<'_>) {
        if let Some(&mut Joined { player: Some(player), parting: Some(Parting::Quit), .. }) =
            self.network.joined()
        {
            pen.command(Command::Leave { player: player.0, reason: 0 });
        }
        if let Some(Pace { cue_said, cue_recorded, .. }) = self.network.pace() {
            if core::mem::replace(cue_recorded, *cue_said) != *cue_said {
                pen.command(Command::SetCue(*cue_said));
            }
            if !pen.has_transport {
                pen.command(Command::Unplugged);
            }
        }
        pen.command(command);
    }

    pub(crate) fn set_cue(&mut self, cue: u64) {
        self.network.pace().into_iter().for_each(|pace| pace.cue_said = cue);
    }
}

impl Runner<'_> {
    /// Whether this is a joiner that leaves a tick out, for its host to catch up.
    #[inline]
    pub(super) fn waits_for_host(&mut self) -> bool {
        let limits = &self.host.cx.catalog.limits;
        self.host.network.joined().is_some_and(|Joined { lead, link, pace, .. }| {
            self.transport.is_some() && lead.take_pause(pace.clock, link.jitter(), limits)
        })
    }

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
