//! `signal`: raising and subscribing.

use super::resolve::issued;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import};

pub(super) const NAME: &str = "ironlark:host/signal@0.1.0";
pub(super) const SIGNAL: Interface =
    Interface::new(NAME, &[import!("signal", signal), import!("subscribe", subscribe)]);

fn signal(host: &mut Host<'_>, caller: Caller, (signal, payload): (u32, &[u8])) -> Refusable<()> {
    Ok(host.raise(
        caller.half,
        issued(&host.cx.catalog.signals, "signal", signal)?,
        payload,
        None,
    )?)
}

fn subscribe(host: &mut Host<'_>, caller: Caller, (signal,): (u32,)) -> Refusable<()> {
    Ok(host.subscribe(caller.half, issued(&host.cx.catalog.signals, "signal", signal)?)?)
}
