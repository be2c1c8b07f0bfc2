//! The earlier `entity`: the current verbs, with text for players, components and fields.

use pipit_interp::{
    Borrow, List, ListOf, Lower, Own, Resource, Shape, Sink, Text, Trap, Typed, record,
};

use super::imports::{Worded, read_player, worded};
use crate::catalog::NameKind;
use crate::content::SpawnPoint;
use crate::contract::current::entity;
use crate::contract::current::entity::{FieldKey, Found, Handle, Readout};
use crate::contract::current::types::FieldValue;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import, read_name};
use crate::world::{Field, RowKind};

const CHARACTER: &str = "core:character";

pub(super) const ENTITY: Interface = Interface::new(
    entity::NAME,
    &[
        import!(async "spawn", spawn),
        import!(async "control", control),
        import!(async "release", release),
        import!(async "despawn", despawn),
        import!(async "set-component", set_component),
        import!(async "get-component", get_component),
        import!(async "part", part),
        import!(async "identify", identify),
        import!(async "find", find),
        import!(async "body-of", body_of),
    ],
)
.with_resources(&[Handle::NAME]);

type Lent = Borrow<Handle>;

/// An archetype is its mod's id, `/` and its own. The current contract's names work too.
fn spawn(
    host: &mut Host<'_>,
    caller: Caller,
    (name, at): (Text<'_>, SpawnPoint),
) -> Worded<Own<Handle>> {
    worded(|| {
        let (buffer, catalog) = (&mut [0; _], host.cx.catalog);
        let name = read_name(host, name, buffer)?;
        entity::require_handles(host, caller, 1)?;
        let archetype = name.rsplit_once('/').and_then(|(declarer, id)| {
            catalog.resolve(catalog.find_mod(declarer)?, NameKind::Archetype, id)
        });
        let (world, stage) = &mut host.stage();
        Ok(entity::handle_to(if archetype.is_some() || name == CHARACTER {
            world.spawn_resolved(stage, caller.owner, name, archetype, at)?
        } else {
            world.spawn(stage, caller.owner, name, at)?
        }))
    })
}

fn control(host: &mut Host<'_>, caller: Caller, (player, body): (Text<'_>, Lent)) -> Worded<()> {
    worded(|| read_player(host, player).and_then(|it| entity::control(host, caller, (it, body))))
}

fn release(host: &mut Host<'_>, caller: Caller, body: (Lent,)) -> Worded<()> {
    worded(|| entity::release(host, caller, body))
}

fn despawn(host: &mut Host<'_>, caller: Caller, handle: (Own<Handle>,)) -> Worded<()> {
    worded(|| entity::despawn(host, caller, handle))
}

fn part(host: &mut Host<'_>, caller: Caller, arguments: (Lent, Text<'_>)) -> Worded<Own<Handle>> {
    worded(|| entity::part(host, caller, arguments))
}

fn identify(host: &mut Host<'_>, caller: Caller, arguments: (Lent, Text<'_>)) -> Worded<()> {
    worded(|| entity::set_id(host, caller, arguments))
}

fn find<'a>(host: &'a mut Host<'_>, caller: Caller, pattern: (Text<'_>,)) -> Worded<Found<'a>> {
    worded(|| entity::find(host, caller, pattern))
}

fn body_of(host: &mut Host<'_>, caller: Caller, (player,): (Text<'_>,)) -> Worded<Own<Handle>> {
    worded(|| read_player(host, player).and_then(|it| entity::body_of(host, caller, (it,))))
}

struct PathField<'a> {
    path: Text<'a>,
    value: FieldValue<'a>,
}

record!(PathField<'a> { "path" path: Text<'a>, "value" value: FieldValue<'a> });

impl FieldKey for Text<'_> {
    fn field(self, host: &mut Host<'_>, component: RowKind) -> Refusable<Field> {
        Ok(component.field(read_name(host, self, &mut [0; _])?)?)
    }
}

fn set_component(
    host: &mut Host<'_>,
    caller: Caller,
    (handle, component, batch): (Lent, Text<'_>, List<'_, PathField<'_>>),
) -> Worded<()> {
    worded(|| {
        let component = RowKind::named(read_name(host, component, &mut [0; _])?)?;
        let batch = batch.map(|entry| entry.map(|it| (it.path, it.value)));
        entity::write_fields(host, caller, &handle, component, batch)
    })
}

struct ByPath(Readout);

impl Typed for ByPath {
    const SHAPE: Shape = List::<PathField<'_>>::SHAPE;
}

impl Lower for ByPath {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let entry = |(field, value): (Field, _)| PathField { path: field.path().into(), value };
        ListOf(self.0.values().map(entry)).lower(to)
    }
}

fn get_component(
    host: &mut Host<'_>,
    caller: Caller,
    (handle, component, paths): (Lent, Text<'_>, List<'_, Text<'_>>),
) -> Worded<ByPath> {
    worded(|| {
        let component = RowKind::named(read_name(host, component, &mut [0; _])?)?;
        entity::read_fields(host, caller, &handle, component, paths).map(ByPath)
    })
}
