//! `player`: the participant whose handle a hook is lent. Its representation is their session id.

use pipit_interp::{Borrow, Own, Resource};

use super::entity::{Handle, body_of};
use super::types::Uuid;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, Refusable, import};

pub(super) const NAME: &str = "ironlark:host/player@0.1.0";
pub(super) const PLAYER: Interface = Interface::new(
    NAME,
    &[
        import!("[method]player.user", user),
        import!(async "[method]player.profile", profile),
        import!("[method]player.session", session),
        import!(async "[method]player.body", body),
    ],
)
.with_resources(&[PlayerHandle::NAME]);

pub(crate) struct PlayerHandle;

impl Resource for PlayerHandle {
    const INTERFACE: &str = NAME;
    const NAME: &str = "player";
}

fn user(host: &mut Host<'_>, caller: Caller, _: (Borrow<PlayerHandle>,)) -> Plain<Option<Uuid>> {
    let member = host.realms[caller.half].call.as_ref().and_then(|call| call.member);
    Ok(member.and_then(|member| member.user).map(|[high, low]| Uuid { high, low }))
}

/// Ironlark has no personas yet, so no player has one.
fn profile(_: &mut Host<'_>, _: Caller, _: (Borrow<PlayerHandle>,)) -> Plain<Option<Uuid>> {
    Ok(None)
}

fn session(_: &mut Host<'_>, _: Caller, (player,): (Borrow<PlayerHandle>,)) -> Plain<u64> {
    Ok(player.rep)
}

fn body(
    host: &mut Host<'_>,
    caller: Caller,
    (player,): (Borrow<PlayerHandle>,),
) -> Refusable<Own<Handle>> {
    body_of(host, caller, (player.rep,))
}
