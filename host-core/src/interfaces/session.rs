//! `session`: who is here, and what they are called.

use core::option::IntoIter;

use pipit_interp::{List, ListOf, Lower, Shape, Sink, Trap, Typed};

use super::{Caller, Interface, Plain, import};
use crate::PlayerId;
use crate::session::{Host, State};

pub(super) const SESSION: Interface = Interface::new(
    "ironlark:host/session@0.1.0",
    &[import!(async "participants", participants), import!(async "get-all", get_all)],
);

struct Participants<'a>(&'a State);

impl Typed for Participants<'_> {
    const SHAPE: Shape = List::<u64>::SHAPE;
}

impl Lower for Participants<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        ListOf(self.0.participants().map(|member| member.id.0)).lower(to)
    }
}

fn participants<'a>(host: &'a mut Host<'_>, _: Caller, (): ()) -> Plain<Participants<'a>> {
    Ok(Participants(host.state))
}

fn get_all<'a>(
    host: &'a mut Host<'_>,
    _: Caller,
    (player,): (u64,),
) -> Plain<ListOf<IntoIter<(&'a str, &'a str)>>> {
    let name = host
        .state
        .participant(PlayerId(player))
        .map(|seat| ("name", host.state[seat].name.as_str()));
    Ok(ListOf(name.into_iter()))
}
