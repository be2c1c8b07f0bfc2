//! `session`: who is here, and what they are called.

use core::option::IntoIter;

use pipit_interp::{List, ListOf, Lower, Shape, Sink, Trap, Typed};

use crate::base::PlayerId;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};
use crate::realm::Seats;

pub(super) const SESSION: Interface = Interface::new(
    "ironlark:host/session@0.1.0",
    &[import!(async "participants", participants), import!(async "get-all", get_all)],
);

struct Participants<'a>(&'a Seats);

impl Typed for Participants<'_> {
    const SHAPE: Shape = List::<u64>::SHAPE;
}

impl Lower for Participants<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        ListOf(self.0.participants().map(|player| player.member.id.0)).lower(to)
    }
}

fn participants<'a>(host: &'a mut Host<'_>, _: Caller, (): ()) -> Plain<Participants<'a>> {
    Ok(Participants(&host.realms.seats))
}

fn get_all<'a>(
    host: &'a mut Host<'_>,
    _: Caller,
    (player,): (u64,),
) -> Plain<ListOf<IntoIter<(&'a str, &'a str)>>> {
    let seats = &host.realms.seats;
    let name = seats.participant(PlayerId(player)).map(|seat| ("name", seats[seat].name.as_str()));
    Ok(ListOf(name.into_iter()))
}
