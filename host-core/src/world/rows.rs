//! The rows that a mod can read and write: `transform`, `material` and `label`.

use core::fmt;

use super::entities::{Aspect, Entity, Kind};
use super::reach::Ground;
use crate::catalog::ModId;
use crate::math::{Quat, Rgba, Transform, Vec3};
use crate::platform::{Change, EntityId, Label};
use crate::refusal::{Refusal, refusal, refuse};
use crate::session::{HalfId, Host};
use crate::text::{is_unsafe, is_visible};
use crate::{EventKind, Level, Limits, cost};

/// The value of one field.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A distance or a factor.
    Number(f32),
    /// A flag.
    Boolean(bool),
    /// One line.
    Text(&'a str),
    /// A point, an offset or a scale.
    Vec3(Vec3),
    /// A rotation.
    Quat(Quat),
    /// A colour.
    Rgba(Rgba),
}

impl Value<'_> {
    fn kind(self) -> &'static str {
        match self {
            Self::Number(_) => "number",
            Self::Boolean(_) => "boolean",
            Self::Text(_) => "text",
            Self::Vec3(_) => "vec3",
            Self::Quat(_) => "quat",
            Self::Rgba(_) => "rgba",
        }
    }

    fn flaw(self) -> Option<&'static str> {
        let is_finite = match self {
            Self::Text(text) if text.contains(is_unsafe) => return Some("has a control character"),
            Self::Text(text) if !text.is_empty() && !text.contains(is_visible) => {
                return Some("has no visible character");
            }
            Self::Text(_) | Self::Boolean(_) => true,
            Self::Number(number) => number.is_finite(),
            Self::Vec3(vector) => vector.is_finite(),
            Self::Quat(rotation) => rotation.is_finite(),
            Self::Rgba(color) => color.is_finite(),
        };
        (!is_finite).then_some("is not finite")
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) => number.fmt(f),
            Self::Boolean(flag) => flag.fmt(f),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Vec3(vector) => vector.fmt(f),
            Self::Quat(Quat { x, y, z, w }) => write!(f, "[{x}, {y}, {z}, {w}]"),
            Self::Rgba(Rgba { r, g, b, a }) => write!(f, "[{r}, {g}, {b}, {a}]"),
        }
    }
}

/// A row. Its id is its place here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Component {
    Transform,
    Material,
    Label,
}

impl Component {
    const ALL: [Self; 3] = [Self::Transform, Self::Material, Self::Label];

    pub(crate) fn name(self) -> &'static str {
        ["transform", "material", "label"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Result<Self, Refusal> {
        Self::ALL.into_iter().find(|component| component.name() == name).ok_or_else(|| {
            refusal!(
                Unresolved,
                "`{name}` is not an accessible component: those are `transform`, `material` and `label`"
            )
        })
    }

    /// Its field with this path.
    pub(crate) fn field(self, path: &str) -> Result<Field, Refusal> {
        let found = Field::all_of(self).find(|field| field.path() == path);
        found.ok_or_else(|| refusal!(Declined, "`{}` has no field `{path}`", self.name()))
    }

    pub(crate) fn with_id(id: u32) -> Result<Self, Refusal> {
        Self::ALL
            .get(id as usize)
            .copied()
            .ok_or_else(|| refusal!(Unresolved, "no component has the id {id}"))
    }
}

/// A field of a standard row. Its id is its place here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Translation,
    Rotation,
    Scale,
    BaseColor,
    Text,
    Offset,
    MaxDistance,
    Fade,
    ThroughWalls,
}

const FIELDS: [(Field, Component, &str); 9] = [
    (Field::Translation, Component::Transform, "transform.translation"),
    (Field::Rotation, Component::Transform, "transform.rotation"),
    (Field::Scale, Component::Transform, "transform.scale"),
    (Field::BaseColor, Component::Material, "material.base_color"),
    (Field::Text, Component::Label, "label.text"),
    (Field::Offset, Component::Label, "label.offset"),
    (Field::MaxDistance, Component::Label, "label.max_distance"),
    (Field::Fade, Component::Label, "label.fade"),
    (Field::ThroughWalls, Component::Label, "label.through_walls"),
];

impl Field {
    pub(crate) fn named(name: &str) -> Option<Self> {
        FIELDS.iter().find(|field| field.2 == name).map(|field| field.0)
    }

    pub(crate) fn name(self) -> &'static str {
        FIELDS[self as usize].2
    }

    /// Its name within its component.
    pub(crate) fn path(self) -> &'static str {
        self.name().split_once('.').unwrap_or_default().1
    }

    fn all_of(component: Component) -> impl Iterator<Item = Self> {
        FIELDS.iter().filter(move |field| field.1 == component).map(|field| field.0)
    }
}

/// A path that a mod has resolved, and that will be refused when it is used.
pub(crate) struct UnknownField {
    component: Component,
    path: heapless::String<{ Limits::ID_BYTES_MAX }>,
}

/// A copy of one row, which a batch is applied to before any of it reaches the entity.
#[derive(Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub(crate) enum Row {
    Transform(Transform),
    Material(Rgba),
    Label(Label),
}

impl Row {
    pub(crate) fn get(&self, field: Field) -> Option<Value<'_>> {
        match self {
            Self::Transform(transform) => value_of(field, Some(transform), None, None),
            Self::Material(color) => value_of(field, None, Some(*color), None),
            Self::Label(label) => value_of(field, None, None, Some(label)),
        }
    }

    pub(crate) fn set(&mut self, field: Field, value: Value<'_>) -> Result<(), Refusal> {
        let name = field.name();
        if let Some(flaw) = value.flaw() {
            refuse!(Declined, "the value for `{name}` {flaw}");
        }
        match (self, field, value) {
            (Self::Transform(row), Field::Translation, Value::Vec3(value)) => {
                row.translation = value
            }
            (Self::Transform(row), Field::Rotation, Value::Quat(value)) => row.rotation = value,
            (Self::Transform(row), Field::Scale, Value::Vec3(value)) => row.scale = value,
            (Self::Material(row), Field::BaseColor, Value::Rgba(value)) => *row = value,
            (Self::Label(row), Field::Text, Value::Text(value)) => {
                row.text = value.try_into().map_err(|_| Self::text_too_long())?
            }
            (Self::Label(row), Field::Offset, Value::Vec3(value)) => row.offset = value,
            (Self::Label(row), Field::MaxDistance, Value::Number(value)) => {
                row.max_distance = value
            }
            (Self::Label(row), Field::Fade, Value::Number(value)) => row.fade = value,
            (Self::Label(row), Field::ThroughWalls, Value::Boolean(value)) => {
                row.through_walls = value
            }
            (row, ..) => {
                refuse!(
                    Declined,
                    "`{name}` holds a {}, not a {}",
                    row.get(field).map_or("", Value::kind),
                    value.kind()
                );
            }
        }
        Ok(())
    }

    pub(crate) fn text_too_long() -> Refusal {
        refusal!(Declined, "the limit is {} bytes for a field's text", Limits::FIELD_TEXT_BYTES_MAX)
    }

    fn component(&self) -> Component {
        match self {
            Self::Transform(_) => Component::Transform,
            Self::Material(_) => Component::Material,
            Self::Label(_) => Component::Label,
        }
    }
}

fn value_of<'a>(
    field: Field,
    transform: Option<&Transform>,
    color: Option<Rgba>,
    label: Option<&'a Label>,
) -> Option<Value<'a>> {
    Some(match field {
        Field::Translation => Value::Vec3(transform?.translation),
        Field::Rotation => Value::Quat(transform?.rotation),
        Field::Scale => Value::Vec3(transform?.scale),
        Field::BaseColor => Value::Rgba(color?),
        Field::Text => Value::Text(&label?.text),
        Field::Offset => Value::Vec3(label?.offset),
        Field::MaxDistance => Value::Number(label?.max_distance),
        Field::Fade => Value::Number(label?.fade),
        Field::ThroughWalls => Value::Boolean(label?.through_walls),
    })
}

impl Entity {
    pub(crate) fn field(&self, field: Field) -> Option<Value<'_>> {
        value_of(field, Some(&self.transform), self.color, self.label.as_ref())
    }

    fn row(&self, component: Component) -> Result<Row, Refusal> {
        match component {
            Component::Transform => Ok(Row::Transform(self.transform)),
            Component::Material => self.color.map(Row::Material).ok_or_else(|| {
                refusal!(Declined, "the entity has no mesh, so it has no `material`")
            }),
            Component::Label => self.label.clone().map(Row::Label).ok_or_else(|| {
                refusal!(
                    Declined,
                    "the entity has no `label` until one is written, and a grant writes none"
                )
            }),
        }
    }
}

impl Host<'_> {
    /// Any path resolves. One that no row has takes a place in the mod's table, and fails at its use.
    pub(crate) fn resolve_field(
        &mut self,
        caller: ModId,
        component: Component,
        path: &str,
    ) -> Result<u32, Refusal> {
        if let Ok(field) = component.field(path) {
            return Ok(field as u32);
        }
        let (max, table) = (
            self.catalog.limits.fields_per_mod_max,
            &mut self.state.world.unknown_fields[usize::from(caller.0)],
        );
        self.work += cost::SCAN * table.len() as u64;
        let index = table
            .iter()
            .position(|it| it.component == component && it.path == path)
            .unwrap_or(table.len());
        if index == max as usize {
            refuse!(
                TooLarge,
                "its field table is full, at the limit of {max} paths that no row has"
            );
        } else if index == table.len() {
            let path = path.try_into().map_err(|_| {
                refusal!(TooLarge, "the limit is {} bytes for a path", Limits::ID_BYTES_MAX)
            })?;
            table.push(UnknownField { component, path });
        }
        Ok(FIELDS.len() as u32 + u32::from(caller.0) * max + index as u32)
    }

    /// The field that an id stands for, within the component that a call names.
    pub(crate) fn field(&self, component: Component, id: u32) -> Result<Field, Refusal> {
        let (row, max) = (component.name(), self.catalog.limits.fields_per_mod_max.max(1) as usize);
        let unknown = (id as usize)
            .checked_sub(FIELDS.len())
            .and_then(|at| self.state.world.unknown_fields.get(at / max)?.get(at % max));
        match (FIELDS.get(id as usize), unknown) {
            (Some(&(field, its, _)), _) if its == component => Ok(field),
            (_, Some(field)) if field.component == component => component.field(&field.path),
            (None, None) => refuse!(Unresolved, "no field has the id {id}"),
            _ => refuse!(Unresolved, "the field with the id {id} does not belong to `{row}`"),
        }
    }

    pub(crate) fn read_row(
        &mut self,
        half: HalfId,
        entity: EntityId,
        component: Component,
    ) -> Result<Row, Refusal> {
        self.reach(half, entity, None)?;
        self.state.world.entities[entity].row(component)
    }

    /// The row that a write starts from. The first write to a label starts from the defaults.
    pub(crate) fn row_to_write(
        &mut self,
        half: HalfId,
        entity: EntityId,
        component: Component,
    ) -> Result<Row, Refusal> {
        let ground = self.reach(half, entity, Some(component))?;
        match &self.state.world.entities[entity] {
            Entity { label: None, .. }
                if component == Component::Label && ground == Ground::Standing =>
            {
                Ok(Row::Label(Label::default()))
            }
            entity => entity.row(component),
        }
    }

    /// Puts a row that was taken from `row_to_write` back, changed.
    pub(crate) fn write_row(
        &mut self,
        caller: ModId,
        entity: EntityId,
        row: &Row,
    ) -> Result<(), Refusal> {
        let held = &self.state.world.entities[entity];
        if let (Row::Label(label), Some(writer)) = (row, held.label_writer)
            && writer != caller
            && held.label.as_ref() != Some(label)
            && *label != Label::default()
        {
            let [caller, writer] = [caller, writer].map(|id| &self.catalog[id].id);
            refuse!(
                Declined,
                "{caller} may not change a label that {writer} wrote: only its writer may, though anyone with reach can reset it"
            );
        }
        self.apply_row(Some(caller), entity, row);
        Ok(())
    }

    /// A value that is already held makes no event and tells the platform nothing.
    pub(super) fn apply_row(&mut self, writer: Option<ModId>, id: EntityId, row: &Row) {
        let repaints = matches!(*row, Row::Material(color) if self.paint(id, color));
        let mut is_changed = false;
        for field in Field::all_of(row.component()) {
            if let Some(value) = row
                .get(field)
                .filter(|&it| repaints || Some(it) != self.state.world.entities[id].field(field))
            {
                self.emit_about(
                    Level::Trace,
                    writer,
                    EventKind::Written { entity: id, field: field.name(), value },
                );
                is_changed = true;
            }
        }
        if !is_changed {
            return;
        }
        let (node, entity) =
            (self.state.world.entities.node(id), &mut self.state.world.entities[id]);
        self.work += cost::EVENT;
        match *row {
            Row::Material(color) => self.ui.draw(&Change::Painted { node, color }),
            Row::Label(ref label) => {
                entity.label_writer = writer.filter(|_| *label != Label::default());
                entity.label = Some(label.clone());
                self.ui.draw(&Change::Labelled { node, label });
                self.state.world.entities.note(id, Aspect::Label);
            }
            Row::Transform(transform) => {
                let pose = super::pose_of(&transform);
                let has_moved =
                    pose != super::pose_of(&core::mem::replace(&mut entity.transform, transform));
                self.ui.draw(&Change::Moved { node, transform });
                self.state.world.entities.note(id, Aspect::Place);
                if has_moved && self.is_physical(id) {
                    self.physics.set_pose(id, pose);
                    self.work += cost::COLLIDER;
                }
            }
        }
    }

    /// Colours an entity and the parts below it. Gives whether that changes any mesh.
    fn paint(&mut self, target: EntityId, color: Rgba) -> bool {
        let entities = &mut self.state.world.entities;
        let (mut next, mut is_changed) = (Some(entities.node(target).entity), false);
        while let Some(id) = next {
            next = entities[id].next_part;
            self.work += cost::DELIVERY;
            if entities.lineage(id).any(|above| above == target) {
                let entity = &mut entities[id];
                let differs = entity.color.is_some_and(|held| held != color || !entity.is_painted);
                (entity.color, entity.is_painted) = (entity.color.and(Some(color)), true);
                if differs {
                    entities.note(id, Aspect::Color);
                    is_changed = true;
                }
            }
        }
        is_changed
    }

    /// Puts a label back to its defaults, if it differs from them.
    pub(super) fn reset_label(&mut self, entity: EntityId) {
        if self.state.world.entities[entity].label_writer.is_some() {
            self.apply_row(None, entity, &Row::Label(Label::default()));
        }
    }

    /// Whether the physics knows of an entity.
    pub(super) fn is_physical(&self, entity: EntityId) -> bool {
        match self.state.world.entities[entity].kind {
            Kind::Instance(archetype) => {
                self.catalog.archetypes[archetype as usize].facts.collider.is_some()
            }
            Kind::Body(_) => true,
            Kind::Part { .. } => false,
        }
    }
}
