//! The names and the numbers of components and their fields.

use super::World;
use crate::base::save::{Known, saved};
use crate::base::{Limits, ModId, Refusal, cost, refusal, refuse};
use crate::realm::Context;

/// Which row, or in the words of the contract which component. Its id is its place here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowKind {
    Transform,
    Material,
    Label,
}

impl RowKind {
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

const FIELDS: [(Field, RowKind, &str); 9] = [
    (Field::Translation, RowKind::Transform, "transform.translation"),
    (Field::Rotation, RowKind::Transform, "transform.rotation"),
    (Field::Scale, RowKind::Transform, "transform.scale"),
    (Field::BaseColor, RowKind::Material, "material.base_color"),
    (Field::Text, RowKind::Label, "label.text"),
    (Field::Offset, RowKind::Label, "label.offset"),
    (Field::MaxDistance, RowKind::Label, "label.max_distance"),
    (Field::Fade, RowKind::Label, "label.fade"),
    (Field::ThroughWalls, RowKind::Label, "label.through_walls"),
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

    pub(super) fn all_of(component: RowKind) -> impl Iterator<Item = Self> {
        FIELDS.iter().filter(move |field| field.1 == component).map(|field| field.0)
    }
}

/// A path that a mod has resolved, and that will be refused when it is used.
pub(crate) struct UnknownField {
    component: RowKind,
    path: heapless::String<{ Limits::ID_BYTES_MAX }>,
}

saved!(enum RowKind { 0 Transform, 1 Material, 2 Label });
saved!(struct UnknownField { component, path });

impl World {
    /// Any path resolves. One that no row has takes a place in the mod's table, and fails at its use.
    pub(crate) fn resolve_field(
        &mut self,
        cx: &mut Context<'_>,
        caller: ModId,
        component: RowKind,
        path: &str,
    ) -> Result<u32, Refusal> {
        if let Ok(field) = component.field(path) {
            return Ok(field as u32);
        }
        let (max, table) =
            (cx.catalog.limits.fields_per_mod_max, &mut self.unknown_fields[usize::from(caller.0)]);
        cx.work += cost::SCAN * table.len() as u64;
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
    pub(crate) fn field(
        &self,
        limits: &Limits,
        component: RowKind,
        id: u32,
    ) -> Result<Field, Refusal> {
        let (row, max) = (component.name(), limits.fields_per_mod_max.max(1) as usize);
        let unknown = (id as usize)
            .checked_sub(FIELDS.len())
            .and_then(|at| self.unknown_fields.get(at / max)?.get(at % max));
        match (FIELDS.get(id as usize), unknown) {
            (Some(&(field, its, _)), _) if its == component => Ok(field),
            (_, Some(field)) if field.component == component => component.field(&field.path),
            (None, None) => refuse!(Unresolved, "no field has the id {id}"),
            _ => refuse!(Unresolved, "the field with the id {id} does not belong to `{row}`"),
        }
    }
}
