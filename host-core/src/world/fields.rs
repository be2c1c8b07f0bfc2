//! The names and the numbers of components and their fields.

use crate::catalog::ModId;
use crate::refusal::{Refusal, refusal, refuse};
use crate::session::Host;
use crate::{Limits, cost};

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

    pub(super) fn all_of(component: Component) -> impl Iterator<Item = Self> {
        FIELDS.iter().filter(move |field| field.1 == component).map(|field| field.0)
    }
}

/// A path that a mod has resolved, and that will be refused when it is used.
pub(crate) struct UnknownField {
    component: Component,
    path: heapless::String<{ Limits::ID_BYTES_MAX }>,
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
}
