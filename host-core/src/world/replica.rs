//! A joiner's copy of its host's world, changed by the same code that changes the original.
//!
//! It never steps its physics, which is there for the ray of the use hint. Entities have the ids
//! that they have on the host.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled};

use super::entities::{Entities, EntityKind};
use super::fields::Field;
use super::rows::Row;
use super::{Stage, World};
use crate::base::math::Rgba;
use crate::base::{EntityId, PlayerId};
use crate::content::SpawnPoint;
use crate::event::Value;
use crate::net::Parting;
use crate::net::wire::{Form, Motion, News, Place, require};
use crate::platform::{Capacity, Label};

#[derive(Default)]
pub(super) struct Replica {
    /// By index: the host's tick that the entity's place is of, since an older one may come later.
    placed_at: Vec<u64>,
    /// How many more bodies the physics can take.
    bodies_free: u32,
}

impl World {
    /// Makes an empty world the copy of another machine's, with space for all that a host can have.
    pub(crate) fn become_replica(&mut self, capacity: &Capacity) -> Result<(), NoRoom> {
        self.entities = Entities::new(capacity.entities)?;
        self.replica = Replica {
            placed_at: filled(0, capacity.entities as usize)?,
            bodies_free: capacity.bodies,
        };
        self.is_placing = false;
        Ok(())
    }

    /// A motion can come before its entity, or after its end.
    pub(crate) fn follow(
        &mut self,
        stage: &mut Stage<'_, '_>,
        tick: u64,
        motion: Motion,
    ) -> Result<(), Parting> {
        let id = EntityId { index: motion.index, generation: motion.generation };
        match self.entities.get(id) {
            Some(_) => self.place(stage, id, tick, motion.place),
            None => Ok(()),
        }
    }

    /// Gives `false` for news that has to wait, because its scene is still streaming in.
    pub(crate) fn apply_news(
        &mut self,
        stage: &mut Stage<'_, '_>,
        index: u32,
        news: News<'_>,
    ) -> Result<bool, Parting> {
        let live = self.entities.at(index).ok_or(Parting::Malformed);
        match news {
            News::Spawned { generation, form, tick, place } => {
                let id = EntityId { index, generation };
                if !self.spawn_copy(stage, id, form, place)? {
                    return Ok(false);
                }
                self.replica.placed_at[index as usize] = 0;
                self.place(stage, id, tick, place)?;
            }
            News::Gone => {
                let kind = self.entities[live?].kind;
                require(!matches!(kind, EntityKind::Part { .. }))?;
                self.replica.bodies_free += u32::from(matches!(kind, EntityKind::Body(_)));
                self.remove(stage, live?);
            }
            News::Held(None) => self.dispossess(stage, live?),
            News::Held(Some(player)) => {
                require(
                    matches!(self.entities[live?].kind, EntityKind::Body(_))
                        && self.has_player(PlayerId(player)),
                )?;
                self.control(stage, PlayerId(player), live?).map_err(|_| Parting::Malformed)?;
            }
            News::Moved { tick, place } => self.place(stage, live?, tick, place)?,
            News::Painted([r, g, b, a]) => {
                let color = (Field::BaseColor, Value::Rgba(Rgba { r, g, b, a }));
                self.write(stage, live?, Row::Material(Rgba::WHITE), [color])?;
            }
            News::Labelled { text, offset, max_distance, fade, through_walls } => {
                let fields = [
                    (Field::Text, Value::Text(text)),
                    (Field::Offset, Value::Vec3(offset.into())),
                    (Field::MaxDistance, Value::Number(max_distance)),
                    (Field::Fade, Value::Number(fade)),
                    (Field::ThroughWalls, Value::Boolean(through_walls)),
                ];
                self.write(stage, live?, Row::Label(Label::default()), fields)?;
            }
        }
        Ok(true)
    }

    fn spawn_copy(
        &mut self,
        stage: &mut Stage<'_, '_>,
        id: EntityId,
        form: Form<'_>,
        place: Place,
    ) -> Result<bool, Parting> {
        let at = SpawnPoint { position: place.transform()?.translation, yaw: 0.0 };
        require(self.entities.claim(id))?;
        let made = match form {
            Form::Instance(archetype) => {
                require((archetype as usize) < stage.cx.catalog.archetypes.len())?;
                self.make(stage, None, EntityKind::Instance(archetype), at)
            }
            Form::Body => {
                self.replica.bodies_free =
                    self.replica.bodies_free.checked_sub(1).ok_or(Parting::Malformed)?;
                self.make(stage, None, EntityKind::Body(None), at)
            }
            Form::Part { parent, name } => {
                let parent = self.entities.at(parent).ok_or(Parting::Malformed)?;
                require(!name.contains('/'))?;
                let Ok(part) = self.part(stage, None, parent, name) else { return Ok(false) };
                Ok(part)
            }
        };
        require(made.is_ok_and(|made| made == id)).map(|()| true)
    }

    fn place(
        &mut self,
        stage: &mut Stage<'_, '_>,
        id: EntityId,
        tick: u64,
        place: Place,
    ) -> Result<(), Parting> {
        let placed_at = &mut self.replica.placed_at[id.index as usize];
        if tick >= *placed_at {
            *placed_at = tick;
            self.apply_row(stage, None, id, &Row::Transform(place.transform()?));
        }
        Ok(())
    }

    /// A host's values are checked as a mod's are.
    fn write<const N: usize>(
        &mut self,
        stage: &mut Stage<'_, '_>,
        id: EntityId,
        mut row: Row,
        fields: [(Field, Value<'_>); N],
    ) -> Result<(), Parting> {
        require(fields.into_iter().all(|(field, value)| row.set(field, value).is_ok()))?;
        self.apply_row(stage, None, id, &row);
        Ok(())
    }
}
