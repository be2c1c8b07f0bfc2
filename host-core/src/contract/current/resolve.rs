//! `resolve`: names to this session's numbers.

use pipit_interp::Text;

use crate::base::{Refusal, refusal};
use crate::catalog::{Declared, NameKind};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import, read_name};
use crate::world::RowKind;

pub(super) const NAME: &str = "ironlark:host/resolve@0.1.0";
pub(super) const RESOLVE: Interface = Interface::new(
    NAME,
    &[
        import!("signal", signal),
        import!("request", request),
        import!("sound", sound),
        import!("component", component),
        import!("field", field),
        import!("source", source),
    ],
);

fn signal(host: &mut Host<'_>, caller: Caller, (name,): (Text<'_>,)) -> Refusable<u32> {
    let id = declared(host, caller, NameKind::Signal, name)?;
    host.cx.catalog.signal(caller.half.realm.side(), id)?;
    Ok(id)
}

fn request(host: &mut Host<'_>, caller: Caller, (name,): (Text<'_>,)) -> Refusable<u32> {
    declared(host, caller, NameKind::Request, name)
}

fn sound(host: &mut Host<'_>, caller: Caller, (name,): (Text<'_>,)) -> Refusable<u32> {
    declared(host, caller, NameKind::Sound, name)
}

fn declared(host: &mut Host<'_>, caller: Caller, kind: NameKind, name: Text<'_>) -> Refusable<u32> {
    let buffer = &mut [0; _];
    let name = read_name(host, name, buffer)?;
    Ok(host.cx.catalog.find_name(caller.owner, kind, name)?)
}

fn component(host: &mut Host<'_>, _: Caller, (name,): (Text<'_>,)) -> Refusable<u32> {
    Ok(RowKind::named(read_name(host, name, &mut [0; _])?)? as u32)
}

fn field(
    host: &mut Host<'_>,
    caller: Caller,
    (component, path): (u32, Text<'_>),
) -> Refusable<u32> {
    let buffer = &mut [0; _];
    let path = read_name(host, path, buffer)?;
    Ok(host.world.resolve_field(&mut host.cx, caller.owner, RowKind::with_id(component)?, path)?)
}

fn source(host: &mut Host<'_>, _: Caller, (name,): (Text<'_>,)) -> Refusable<u32> {
    let buffer = &mut [0; _];
    let name = read_name(host, name, buffer)?;
    let found = host
        .cx
        .catalog
        .find_mod(name)
        .ok_or_else(|| refusal!(Unresolved, "`{name}` is not the id of an enabled mod"))?;
    Ok(found.0.into())
}

/// The id, if `resolve` could have given it. What travels in envelopes has an id too, and no name.
pub(super) fn issued<T>(all: &[Declared<T>], kind: &str, id: u32) -> Result<u32, Refusal> {
    let declared = all.get(id as usize).filter(|it| it.envelope_bytes == 0);
    declared.map(|_| id).ok_or_else(|| refusal!(Unresolved, "no {kind} has the id {id}"))
}
