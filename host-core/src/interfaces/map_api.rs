//! `map-api`: what the loaded map suggests.

use core::slice::Iter;

use pipit_interp::ListOf;

use super::{Caller, Interface, Plain, import};
use crate::content::SpawnPoint;
use crate::cost;
use crate::session::Host;

pub(super) const MAP_API: Interface =
    Interface::new("ironlark:host/map-api@0.1.0", &[import!(async "spawn-points", spawn_points)]);

pub(crate) fn spawn_points<'a>(
    host: &'a mut Host<'_>,
    _: Caller,
    (): (),
) -> Plain<ListOf<Iter<'a, SpawnPoint>>> {
    host.work += host.catalog.spawn_points.len() as u64 * cost::DELIVERY;
    Ok(ListOf(host.catalog.spawn_points.iter()))
}
