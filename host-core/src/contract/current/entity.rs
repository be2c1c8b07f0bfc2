//! `entity`: the verbs of the world. A handle's representation is the entity's id and generation.

use core::iter::Map;
use core::slice::Iter;

use pipit_interp::{
    Borrow, List, ListOf, Lower, Own, Resource, Shape, Sink, Text, Trap, Typed, record,
};

use super::ironlark::{self, Use};
use super::types::FieldValue;
use crate::base::{EntityId, ErrorCode, Limits, PlayerId, Refusal, cost, refusal, refuse};
use crate::content::SpawnPoint;
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Refusable, import, read_name};
use crate::event::{EventKind, Value};
use crate::realm::{Call, Cause};
use crate::world::{Actor, Field, Row, RowKind, require_gamemode};

pub(crate) const NAME: &str = "ironlark:host/entity@0.1.0";
pub(super) const ENTITY: Interface = Interface::new(
    NAME,
    &[
        import!(async "spawn", spawn),
        import!(async "control", control),
        import!(async "release", release),
        import!(async "despawn", despawn),
        import!(async "set-component", set_component),
        import!(async "get-component", get_component),
        import!(async "part", part),
        import!(async "set-id", set_id),
        import!("find", find),
        import!("by-id", by_id),
        import!(async "body-of", body_of),
    ],
)
.with_resources(&[Handle::NAME]);

pub(crate) struct Handle;

impl Resource for Handle {
    const INTERFACE: &str = NAME;
    const NAME: &str = "handle";
}

struct ComponentField<'a> {
    field: u32,
    value: FieldValue<'a>,
}

record!(ComponentField<'a> { "field" field: u32, "value" value: FieldValue<'a> });

/// Checked before a verb acts, so that nothing is made that its caller cannot be given.
pub(crate) fn require_handles(
    host: &Host<'_>,
    caller: Caller,
    count: usize,
) -> Result<(), Refusal> {
    if count > caller.entity_handles_free {
        refuse!(
            Overloaded,
            "the limit is {} handles for one half; drop some",
            host.cx.catalog.limits.handles_max
        );
    }
    Ok(())
}

pub(crate) fn handle_to(entity: EntityId) -> Own<Handle> {
    Own::new(entity.to_bits())
}

fn entity(handle: &Borrow<Handle>) -> EntityId {
    EntityId::from_bits(handle.rep)
}

fn participant(host: &Host<'_>, player: u64) -> Result<PlayerId, Refusal> {
    let player = PlayerId(player);
    let seat = host.realms.seats.participant(player);
    seat.map(|_| player).ok_or_else(|| refusal!(Declined, "{player} is not in the session"))
}

fn actor(host: &Host<'_>, caller: Caller) -> Actor {
    let subject = match host.realms[caller.half].call {
        Some(Call {
            subject: Some(_),
            cause: Some(Cause::Player(player)),
            event: Some(stamp),
            ..
        }) => Some((player, stamp.tick)),
        _ => None,
    };
    Actor { owner: caller.owner, subject }
}

fn spawn(
    host: &mut Host<'_>,
    caller: Caller,
    (archetype, at): (Text<'_>, SpawnPoint),
) -> Refusable<Own<Handle>> {
    let buffer = &mut [0; _];
    let archetype = read_name(host, archetype, buffer)?;
    require_handles(host, caller, 1)?;
    let (world, stage) = &mut host.stage();
    let entity = world.spawn(stage, caller.owner, archetype, at)?;
    ironlark::note(host, caller, Use::Spawn(entity));
    Ok(handle_to(entity))
}

pub(crate) fn control(
    host: &mut Host<'_>,
    caller: Caller,
    (player, body): (u64, Borrow<Handle>),
) -> Refusable<()> {
    require_gamemode(host.cx.catalog, caller.owner, ErrorCode::Declined)?;
    let player = participant(host, player)?;
    let (world, stage) = &mut host.stage();
    let has_another = world.body_of(player).is_some_and(|first| first != entity(&body));
    world.control(stage, player, entity(&body))?;
    if has_another {
        ironlark::note(host, caller, Use::SecondBody);
    }
    Ok(())
}

pub(crate) fn release(
    host: &mut Host<'_>,
    caller: Caller,
    (body,): (Borrow<Handle>,),
) -> Refusable<()> {
    require_gamemode(host.cx.catalog, caller.owner, ErrorCode::Declined)?;
    let (world, stage) = &mut host.stage();
    Ok(world.release_body(stage, entity(&body))?)
}

pub(crate) fn despawn(
    host: &mut Host<'_>,
    caller: Caller,
    (handle,): (Own<Handle>,),
) -> Refusable<()> {
    let (world, stage) = &mut host.stage();
    Ok(world.despawn(stage, caller.owner, EntityId::from_bits(handle.rep))?)
}

type Batch = heapless::Vec<Field, { Limits::BATCH_MAX }>;

/// How a mod says which field it means.
pub(crate) trait FieldKey {
    fn field(self, host: &mut Host<'_>, component: RowKind) -> Refusable<Field>;
}

impl FieldKey for u32 {
    fn field(self, host: &mut Host<'_>, component: RowKind) -> Refusable<Field> {
        Ok(host.world.field(&host.cx.catalog.limits, component, self)?)
    }
}

fn add_field(
    host: &mut Host<'_>,
    fields: &mut Batch,
    component: RowKind,
    key: impl FieldKey,
) -> Refusable<Field> {
    host.cx.work += cost::DELIVERY;
    let field = key.field(host, component)?;
    if fields.push(field).is_err() {
        refuse!(TooLarge, "the limit is {} fields in one call", Limits::BATCH_MAX);
    }
    Ok(field)
}

fn set_component(
    host: &mut Host<'_>,
    caller: Caller,
    (handle, component, batch): (Borrow<Handle>, u32, List<'_, ComponentField<'_>>),
) -> Refusable<()> {
    let batch = batch.map(|entry| entry.map(|it| (it.field, it.value)));
    write_fields(host, caller, &handle, RowKind::with_id(component)?, batch)
}

/// The batch is applied to a copy of the row, so a refusal leaves the entity as it was.
pub(crate) fn write_fields<'a>(
    host: &mut Host<'_>,
    caller: Caller,
    handle: &Borrow<Handle>,
    component: RowKind,
    batch: impl Iterator<Item = Result<(impl FieldKey, FieldValue<'a>), Trap>>,
) -> Refusable<()> {
    let actor = actor(host, caller);
    let mut row = host.world.row_to_write(&mut host.cx, actor, entity(handle), component)?;
    let mut fields = Batch::new();
    for entry in batch {
        let (key, value) = entry?;
        let field = add_field(host, &mut fields, component, key)?;
        if fields[..fields.len() - 1].contains(&field) {
            refuse!(Declined, "`{}` is in the batch twice", field.name());
        }
        let buffer = &mut [0; Limits::FIELD_TEXT_BYTES_MAX];
        let value = value.read(buffer)?.ok_or_else(Row::text_too_long)?;
        if let Value::Text(text) = value {
            host.cx.work += text.len() as u64 * cost::TEXT_BYTE;
        }
        row.set(field, value)?;
    }
    if !fields.is_empty() {
        let (world, stage) = &mut host.stage();
        world.write_row(stage, caller.owner, entity(handle), &row)?;
        ironlark::note(host, caller, Use::Write(entity(handle), component));
    }
    Ok(())
}

/// A row, and the fields of it that were asked for.
pub(crate) struct Readout(Row, Batch);

impl Readout {
    pub(crate) fn values(&self) -> impl Iterator<Item = (Field, FieldValue<'_>)> + Clone {
        self.1.iter().filter_map(|&field| Some((field, self.0.get(field)?.into())))
    }
}

impl Typed for Readout {
    const SHAPE: Shape = List::<ComponentField<'_>>::SHAPE;
}

impl Lower for Readout {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let entry = |(field, value): (Field, _)| ComponentField { field: field as u32, value };
        ListOf(self.values().map(entry)).lower(to)
    }
}

fn get_component(
    host: &mut Host<'_>,
    caller: Caller,
    (handle, component, ids): (Borrow<Handle>, u32, List<'_, u32>),
) -> Refusable<Readout> {
    read_fields(host, caller, &handle, RowKind::with_id(component)?, ids)
}

pub(crate) fn read_fields(
    host: &mut Host<'_>,
    caller: Caller,
    handle: &Borrow<Handle>,
    component: RowKind,
    keys: impl Iterator<Item = Result<impl FieldKey, Trap>>,
) -> Refusable<Readout> {
    let mut fields = Batch::new();
    for key in keys {
        add_field(host, &mut fields, component, key?)?;
    }
    let actor = actor(host, caller);
    Ok(Readout(host.world.read_row(&mut host.cx, actor, entity(handle), component)?, fields))
}

pub(crate) fn part(
    host: &mut Host<'_>,
    caller: Caller,
    (handle, path): (Borrow<Handle>, Text<'_>),
) -> Refusable<Own<Handle>> {
    let buffer = &mut [0; _];
    let path = read_name(host, path, buffer)?;
    require_handles(host, caller, 1)?;
    let (world, stage) = &mut host.stage();
    let part = world.part(stage, Some(caller.owner), entity(&handle), path)?;
    if part != entity(&handle) {
        ironlark::note(host, caller, Use::Part(entity(&handle)));
    }
    Ok(handle_to(part))
}

pub(crate) fn set_id(
    host: &mut Host<'_>,
    caller: Caller,
    (handle, id): (Borrow<Handle>, Text<'_>),
) -> Refusable<()> {
    let buffer = &mut [0; _];
    let id = read_name(host, id, buffer)?;
    Ok(host.world.set_id(&mut host.cx, caller.owner, entity(&handle), id)?)
}

pub(crate) type Found<'a> = ListOf<Map<Iter<'a, EntityId>, fn(&EntityId) -> Own<Handle>>>;

pub(crate) fn find<'a>(
    host: &'a mut Host<'_>,
    caller: Caller,
    (pattern,): (Text<'_>,),
) -> Refusable<Found<'a>> {
    let buffer = &mut [0; _];
    let pattern = read_name(host, pattern, buffer)?;
    if host.world.find(&mut host.cx, caller.owner, pattern) {
        note_cut(host, caller);
    }
    require_handles(host, caller, host.world.found.len())?;
    Ok(found(host))
}

pub(crate) fn found<'a>(host: &'a Host<'_>) -> Found<'a> {
    ListOf(host.world.found.iter().map(|&entity| handle_to(entity)))
}

pub(super) fn note_cut(host: &mut Host<'_>, caller: Caller) {
    let (function, id) = (caller.function, &host.cx.catalog[caller.owner].id);
    let message =
        format_args!("cut `{function}` of {id} at the limit of {} results", Limits::RESULTS_MAX);
    host.realms.warn(&mut host.cx, caller.half, EventKind::Notice { message });
}

fn by_id(
    host: &mut Host<'_>,
    caller: Caller,
    (id,): (Text<'_>,),
) -> Refusable<Option<Own<Handle>>> {
    let buffer = &mut [0; _];
    let id = read_name(host, id, buffer)?;
    let found = host.world.ids.get(caller.owner, id);
    require_handles(host, caller, found.iter().len())?;
    Ok(found.map(handle_to))
}

pub(crate) fn body_of(
    host: &mut Host<'_>,
    caller: Caller,
    (player,): (u64,),
) -> Refusable<Own<Handle>> {
    require_handles(host, caller, 1)?;
    let player = participant(host, player)?;
    let body = host.world.body_of(player);
    let body = body.ok_or_else(|| refusal!(Declined, "{player} controls no body"))?;
    ironlark::note(host, caller, Use::Body(player));
    Ok(handle_to(body))
}
