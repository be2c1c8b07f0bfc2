//! `wasi:clocks`: time stands still within a tick.

use pipit_interp::{Own, record};

use super::io::Pollable;
use crate::contract::current::types::EPOCH_SECONDS;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};

const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

pub(super) const MONOTONIC: Interface = Interface::new(
    "wasi:clocks/monotonic-clock@0.2.0",
    &[
        import!("now", now),
        import!("resolution", resolution),
        import!("subscribe-instant", subscribe_instant),
        import!("subscribe-duration", subscribe_duration),
    ],
);

pub(super) const WALL: Interface = Interface::new(
    "wasi:clocks/wall-clock@0.2.0",
    &[import!("now", wall_now), import!("resolution", wall_resolution)],
);

struct Datetime {
    seconds: u64,
    nanoseconds: u32,
}

record!(Datetime { "seconds" seconds: u64, "nanoseconds" nanoseconds: u32 });

impl Datetime {
    fn after(seconds: u64, nanoseconds: u64) -> Self {
        Self {
            seconds: seconds + nanoseconds / NANOSECONDS_PER_SECOND,
            nanoseconds: (nanoseconds % NANOSECONDS_PER_SECOND) as u32,
        }
    }
}

fn nanoseconds_in(host: &Host<'_>, ticks: u64) -> u64 {
    (u128::from(ticks) * u128::from(NANOSECONDS_PER_SECOND)
        / u128::from(host.cx.catalog.limits.tick_rate)) as u64
}

fn now(host: &mut Host<'_>, _: Caller, (): ()) -> Plain<u64> {
    Ok(nanoseconds_in(host, host.cx.now()))
}

fn resolution(host: &mut Host<'_>, _: Caller, (): ()) -> Plain<u64> {
    Ok(nanoseconds_in(host, 1))
}

fn subscribe_instant(host: &mut Host<'_>, _: Caller, (instant,): (u64,)) -> Plain<Own<Pollable>> {
    let tick = (u128::from(instant) * u128::from(host.cx.catalog.limits.tick_rate))
        .div_ceil(NANOSECONDS_PER_SECOND.into());
    Ok(Own::new(tick as u64))
}

fn subscribe_duration(
    host: &mut Host<'_>,
    caller: Caller,
    (duration,): (u64,),
) -> Plain<Own<Pollable>> {
    subscribe_instant(host, caller, (nanoseconds_in(host, host.cx.now()).saturating_add(duration),))
}

fn wall_now(host: &mut Host<'_>, _: Caller, (): ()) -> Plain<Datetime> {
    Ok(Datetime::after(EPOCH_SECONDS, nanoseconds_in(host, host.cx.now())))
}

fn wall_resolution(host: &mut Host<'_>, _: Caller, (): ()) -> Plain<Datetime> {
    Ok(Datetime::after(0, nanoseconds_in(host, 1)))
}
