//! Sessions across machines: UDP for real ones, and a simulated network for `pipit run`.
//!
//! Whatever plays a session can host with [`UdpHost::listen`] or join with [`UdpJoiner::connect`]
//! and [`UdpJoiner::greet`]. Either is a [`Link`], to be lent to the session for each step.

mod args;
mod channel;
mod commands;
mod first_protocol;
mod simulated;
mod socket;
mod token;
mod udp_host;
mod udp_joiner;

use std::io;

use pipit_core::platform::{Platform, Transport};
use pipit_core::{HalfReport, Session};
use pipit_reference::{Connected, Driver};

pub(crate) use args::{DEFAULT_ADDRESS, HostArgs, JoinArgs, NetworkArgs, address};
#[cfg(feature = "play")]
pub(crate) use commands::guest_name;
pub(crate) use commands::{host, join, run};
pub(crate) use simulated::Simulated;
pub(crate) use token::Token;
pub(crate) use udp_host::UdpHost;
pub(crate) use udp_joiner::UdpJoiner;

use crate::error::Error;

/// The other machines of a session, as the loop that plays it sees them.
pub(crate) trait Others {
    /// Calls `call` with the platform, and the way to them if there is one.
    fn lend(&mut self, platform: &mut dyn Platform, call: &mut dyn FnMut(&mut dyn Platform));

    /// Does whatever may allocate, before each step. Gives whether a scenario may begin.
    fn before_step(&mut self, _session: &Session, _driver: &Driver) -> Result<bool, Error> {
        Ok(true)
    }

    /// Whether they go by the clock, so that this machine must too.
    fn keep_real_time(&self) -> bool {
        false
    }

    /// Whether they print to this process's standard output.
    fn share_stdout(&self) -> bool {
        false
    }

    /// Adds what halves have done on them, if that is known here.
    fn add_reports(&self, _reports: &mut [HalfReport]) {}

    /// The sessions that this process has for them.
    fn sessions(&self) -> Vec<&Session> {
        Vec::new()
    }

    /// Drops the sessions that this process has for them.
    fn close(&mut self) {}
}

/// A transport to real machines.
pub(crate) trait Link: Transport {
    /// Shakes hands, before each step. It may allocate.
    fn tend(&mut self) -> io::Result<()>;
}

impl<L: Link> Others for L {
    fn lend(&mut self, platform: &mut dyn Platform, call: &mut dyn FnMut(&mut dyn Platform)) {
        call(&mut Connected(platform, self));
    }

    fn before_step(&mut self, _: &Session, _: &Driver) -> Result<bool, Error> {
        Ok(self.tend().map(|()| true)?)
    }

    fn keep_real_time(&self) -> bool {
        true
    }
}

/// For a session on one machine.
pub(crate) struct Nobody;

impl Others for Nobody {
    fn lend(&mut self, platform: &mut dyn Platform, call: &mut dyn FnMut(&mut dyn Platform)) {
        call(platform);
    }
}
