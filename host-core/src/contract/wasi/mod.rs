//! WASI 0.2 as a closed sandbox, since every half that is built for `wasm32-wasip2` imports it.
//!
//! Nothing here reaches the machine. Output goes to the mod's log, time follows the tick, and
//! chance follows the seed.

mod cli;
mod clocks;
mod closed;
mod io;
mod random;

use pipit_interp::{Function, Signature};

pub(super) use cli::writes;

use super::import::{Handler, Interface};
use crate::base::Fault;

pub(crate) const SANDBOX: &[&Interface] = &[
    &cli::ENVIRONMENT,
    &cli::EXIT,
    &cli::STDIN,
    &cli::STDOUT,
    &cli::STDERR,
    &cli::TERMINAL_INPUT,
    &cli::TERMINAL_OUTPUT,
    &cli::TERMINAL_STDIN,
    &cli::TERMINAL_STDOUT,
    &cli::TERMINAL_STDERR,
    &clocks::MONOTONIC,
    &clocks::WALL,
    &closed::FILES,
    &closed::PREOPENS,
    &closed::NETWORK,
    &closed::INSTANCE_NETWORK,
    &closed::NAME_LOOKUP,
    &closed::TCP,
    &closed::TCP_CREATE,
    &closed::UDP,
    &closed::UDP_CREATE,
    &io::ERROR,
    &io::POLL,
    &io::STREAMS,
    &random::RANDOM,
    &random::INSECURE,
    &random::INSECURE_SEED,
];

/// Functions that take a resource which no guest is ever given, so that no call can be well formed.
const fn never_callable(names: &'static str) -> Function<Handler> {
    Function::new(names, Signature::ANY, |_, _, _| {
        Err(Fault::Sandbox("it used a WASI resource that it was never given"))
    })
}

/// Declares unit structs that stand for resources.
macro_rules! resources {
    ($($ty:ident = $name:literal of $interface:literal;)*) => {$(
        pub(super) struct $ty;

        impl pipit_interp::Resource for $ty {
            const INTERFACE: &str = $interface;
            const NAME: &str = $name;
        }
    )*};
}

use resources;
