//! `spawn`: whether the host or the gamemode gives arrivals their bodies.

use crate::base::{ErrorCode, Refusal};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import};
use crate::world::require_gamemode;

pub(super) const SPAWN: Interface = Interface::new(
    "ironlark:host/spawn@0.1.0",
    &[
        import!(async "enable-auto", set_auto::<true>),
        import!(async "disable-auto", set_auto::<false>),
    ],
);

fn set_auto<const IS_PLACING: bool>(host: &mut Host<'_>, caller: Caller, (): ()) -> Refusable<()> {
    Ok(set_placing(host, caller, IS_PLACING)?)
}

pub(crate) fn set_placing(
    host: &mut Host<'_>,
    caller: Caller,
    is_placing: bool,
) -> Result<(), Refusal> {
    require_gamemode(host.cx.catalog, caller.owner, ErrorCode::Refused)?;
    host.world.is_placing = is_placing;
    Ok(())
}
