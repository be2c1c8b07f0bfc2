//! `signal-to`: a raise for one player's machine.

use super::resolve::issued;
use crate::base::PlayerId;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import};

pub(super) const NAME: &str = "ironlark:host/signal-to@0.1.0";
pub(super) const SIGNAL_TO: Interface = Interface::new(NAME, &[import!("signal-to", signal_to)]);

fn signal_to(
    host: &mut Host<'_>,
    caller: Caller,
    (player, signal, payload): (u64, u32, &[u8]),
) -> Refusable<()> {
    let signal = issued(&host.cx.catalog.signals, "signal", signal)?;
    Ok(host.raise(caller.half, signal, payload, Some(PlayerId(player)))?)
}
