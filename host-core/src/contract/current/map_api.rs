//! `map-api`: what the loaded map suggests.

use core::slice::Iter;

use pipit_interp::ListOf;

use crate::base::cost;
use crate::content::SpawnPoint;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};

pub(super) const MAP_API: Interface =
    Interface::new("ironlark:host/map-api@0.1.0", &[import!(async "spawn-points", spawn_points)]);

pub(crate) fn spawn_points<'a>(
    host: &'a mut Host<'_>,
    _: Caller,
    (): (),
) -> Plain<ListOf<Iter<'a, SpawnPoint>>> {
    host.cx.work += host.cx.catalog.spawn_points.len() as u64 * cost::DELIVERY;
    Ok(ListOf(host.cx.catalog.spawn_points.iter()))
}
