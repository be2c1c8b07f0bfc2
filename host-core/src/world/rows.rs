//! The rows that a mod can read and write: `transform`, `material` and `label`.

use super::entities::{Aspect, Entity, EntityKind};
use super::fields::{Field, RowKind};
use super::reach::{Actor, Ground};
use super::{Stage, World};
use crate::base::math::{Rgba, Transform};
use crate::base::text::{is_unsafe, is_visible};
use crate::base::{EntityId, Limits, ModId, Refusal, cost, refusal, refuse};
use crate::catalog::Catalog;
use crate::event::{EventKind, Level, Value};
use crate::platform::{Change, Label};
use crate::realm::Context;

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

    fn component(&self) -> RowKind {
        match self {
            Self::Transform(_) => RowKind::Transform,
            Self::Material(_) => RowKind::Material,
            Self::Label(_) => RowKind::Label,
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

    fn row(&self, component: RowKind) -> Result<Row, Refusal> {
        match component {
            RowKind::Transform => Ok(Row::Transform(self.transform)),
            RowKind::Material => self.color.map(Row::Material).ok_or_else(|| {
                refusal!(Declined, "the entity has no mesh, so it has no `material`")
            }),
            RowKind::Label => self.label.clone().map(Row::Label).ok_or_else(|| {
                refusal!(
                    Declined,
                    "the entity has no `label` until one is written, and a grant writes none"
                )
            }),
        }
    }
}

impl World {
    pub(crate) fn read_row(
        &self,
        cx: &mut Context<'_>,
        actor: Actor,
        entity: EntityId,
        component: RowKind,
    ) -> Result<Row, Refusal> {
        self.reach(cx, actor, entity, None)?;
        self.entities[entity].row(component)
    }

    /// The row that a write starts from. The first write to a label starts from the defaults.
    pub(crate) fn row_to_write(
        &self,
        cx: &mut Context<'_>,
        actor: Actor,
        entity: EntityId,
        component: RowKind,
    ) -> Result<Row, Refusal> {
        let ground = self.reach(cx, actor, entity, Some(component))?;
        match &self.entities[entity] {
            Entity { label: None, .. }
                if component == RowKind::Label && ground == Ground::Standing =>
            {
                Ok(Row::Label(Label::default()))
            }
            entity => entity.row(component),
        }
    }

    /// Puts a row that was taken from `row_to_write` back, changed.
    pub(crate) fn write_row(
        &mut self,
        stage: &mut Stage<'_, '_>,
        caller: ModId,
        entity: EntityId,
        row: &Row,
    ) -> Result<(), Refusal> {
        let held = &self.entities[entity];
        if let (Row::Label(label), Some(writer)) = (row, held.label_writer)
            && writer != caller
            && held.label.as_ref() != Some(label)
            && *label != Label::default()
        {
            let [caller, writer] = [caller, writer].map(|id| &stage.cx.catalog[id].id);
            refuse!(
                Declined,
                "{caller} may not change a label that {writer} wrote: only its writer may, though anyone with reach can reset it"
            );
        }
        self.apply_row(stage, Some(caller), entity, row);
        Ok(())
    }

    /// A value that is already held makes no event and tells the platform nothing.
    pub(super) fn apply_row(
        &mut self,
        stage: &mut Stage<'_, '_>,
        writer: Option<ModId>,
        id: EntityId,
        row: &Row,
    ) {
        let repaints = matches!(*row, Row::Material(color) if self.paint(stage.cx, id, color));
        let mut is_changed = false;
        for field in Field::all_of(row.component()) {
            if let Some(value) =
                row.get(field).filter(|&it| repaints || Some(it) != self.entities[id].field(field))
            {
                stage.cx.emit_about(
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
        let (node, entity) = (self.entities.node(id), &mut self.entities[id]);
        stage.cx.work += cost::EVENT;
        match *row {
            Row::Material(color) => stage.ui.draw(&Change::Painted { node, color }),
            Row::Label(ref label) => {
                entity.label_writer = writer.filter(|_| *label != Label::default());
                entity.label = Some(label.clone());
                stage.ui.draw(&Change::Labelled { node, label });
                self.entities.note(id, Aspect::Label);
            }
            Row::Transform(transform) => {
                let pose = super::pose_of(&transform);
                let has_moved =
                    pose != super::pose_of(&core::mem::replace(&mut entity.transform, transform));
                stage.ui.draw(&Change::Moved { node, transform });
                self.entities.note(id, Aspect::Place);
                if has_moved && self.is_physical(stage.cx.catalog, id) {
                    stage.physics.set_pose(id, pose);
                    stage.cx.work += cost::COLLIDER;
                }
            }
        }
    }

    /// Colours an entity and the parts below it. Gives whether that changes any mesh.
    fn paint(&mut self, cx: &mut Context<'_>, target: EntityId, color: Rgba) -> bool {
        let entities = &mut self.entities;
        let (mut next, mut is_changed) = (Some(entities.node(target).entity), false);
        while let Some(id) = next {
            next = entities[id].next_part;
            cx.work += cost::DELIVERY;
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
    pub(super) fn reset_label(&mut self, stage: &mut Stage<'_, '_>, entity: EntityId) {
        if self.entities[entity].label_writer.is_some() {
            self.apply_row(stage, None, entity, &Row::Label(Label::default()));
        }
    }

    /// Whether the physics knows of an entity.
    pub(super) fn is_physical(&self, catalog: &Catalog, entity: EntityId) -> bool {
        match self.entities[entity].kind {
            EntityKind::Instance(archetype) => {
                catalog.archetypes[archetype as usize].facts.collider.is_some()
            }
            EntityKind::Body(_) => true,
            EntityKind::Part { .. } => false,
        }
    }
}
