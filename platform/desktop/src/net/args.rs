//! The flags of sessions across machines.

use std::net::{SocketAddr, ToSocketAddrs};

use clap::{Args, value_parser};
use pipit_core::Limits;
use pipit_reference::Conditions;

use crate::args::RunArgs;

pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:4747";
/// A longer delay would only time every joiner out.
const DELAY_MS_MAX: i64 = 4000;

#[derive(Args)]
pub(crate) struct HostArgs {
    /// Where to listen. Port 0 takes any free one. Off loopback, joiners need the token
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS, value_parser = address)]
    pub(super) listen: SocketAddr,

    /// Leave this player of the scenario to a machine that joins with the same scenario
    #[arg(long, value_name = "NAME", requires = "scenario")]
    pub(super) remote: Vec<String>,

    #[command(flatten)]
    pub(super) run: RunArgs,
}

#[derive(Args)]
pub(crate) struct JoinArgs {
    /// The host, as a name or an IP address, and a port
    #[arg(value_parser = address)]
    pub(super) address: SocketAddr,

    /// The player's name [default: the scenario's first player, or `guest` and a number]
    #[arg(long)]
    pub(super) name: Option<String>,

    #[command(flatten)]
    pub(super) run: RunArgs,
}

#[derive(Args, Default, PartialEq)]
#[command(
    next_help_heading = "A simulated network (with any of these, each player joins from a machine of their own)"
)]
pub(crate) struct NetworkArgs {
    /// Lose this share of the datagrams
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(..=100))]
    loss: Option<u8>,

    /// Delay each datagram by this much, each way
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(..=DELAY_MS_MAX))]
    delay: Option<u32>,

    /// Delay each by up to this much more, which reorders them
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(..=DELAY_MS_MAX))]
    jitter: Option<u32>,

    /// Send this share of the datagrams twice
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(..=100))]
    duplicate: Option<u8>,
}

impl NetworkArgs {
    /// Each flag that was given, with its value.
    pub(crate) fn flags(&self) -> impl Iterator<Item = String> {
        let (loss, duplicate) = (self.loss.map(u32::from), self.duplicate.map(u32::from));
        let all = [
            ("loss", loss),
            ("delay", self.delay),
            ("jitter", self.jitter),
            ("duplicate", duplicate),
        ];
        all.into_iter().filter_map(|(name, value)| Some(format!("--{name} {}", value?)))
    }

    /// `None` if no flag asks for a network.
    pub(crate) fn conditions(&self, limits: &Limits) -> Option<Conditions> {
        let ticks = |ms: Option<u32>| (ms.unwrap_or(0) * limits.tick_rate).div_ceil(1000);
        let mut conditions = Conditions::default();
        conditions.loss_percent = self.loss.unwrap_or(0);
        conditions.duplicate_percent = self.duplicate.unwrap_or(0);
        (conditions.delay_ticks, conditions.jitter_ticks) = (ticks(self.delay), ticks(self.jitter));
        (*self != Self::default()).then_some(conditions)
    }
}

/// A name with addresses of both families means the IPv4 one, where a host listens by default.
pub(crate) fn address(text: &str) -> Result<SocketAddr, String> {
    let found =
        text.to_socket_addrs().map_err(|cause| format!("{cause}; write it as `127.0.0.1:4747`"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".into())
}
