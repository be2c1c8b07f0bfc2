//! A joiner's copy of its host's world, changed by the same code that changes the original.
//!
//! It never steps its physics, which is there for the ray of the use hint. Entities have the ids
//! that they have on the host.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled};

use super::entities::Kind;
use super::{Entities, Field, Row, Value};
use crate::PlayerId;
use crate::content::SpawnPoint;
use crate::math::Rgba;
use crate::net::Parting;
use crate::net::wire::{Form, Motion, News, Place, require};
use crate::platform::{Capacity, EntityId, Label};
use crate::session::Host;

pub(crate) struct Replica {
    /// By index: the host's tick that the entity's place is of, since an older one may come later.
    placed_at: Vec<u64>,
    /// How many more bodies the physics has room for.
    bodies_free: u32,
}

impl Replica {
    /// Makes room in `entities` for all that a host can have.
    pub(crate) fn new(entities: &mut Entities, capacity: &Capacity) -> Result<Self, NoRoom> {
        *entities = Entities::new(capacity.entities)?;
        let placed_at = filled(0, capacity.entities as usize)?;
        Ok(Self { placed_at, bodies_free: capacity.bodies })
    }

    /// A motion can come before its entity, or after its end.
    pub(crate) fn follow(
        &mut self,
        host: &mut Host<'_>,
        tick: u64,
        motion: Motion,
    ) -> Result<(), Parting> {
        let id = EntityId { index: motion.index, generation: motion.generation };
        match host.state.world.entities.get(id) {
            Some(_) => self.place(host, id, tick, motion.place),
            None => Ok(()),
        }
    }

    /// Gives `false` for news that has to wait, because its scene is still streaming in.
    pub(crate) fn apply(
        &mut self,
        host: &mut Host<'_>,
        index: u32,
        news: News<'_>,
    ) -> Result<bool, Parting> {
        let live = host.state.world.entities.at(index).ok_or(Parting::Malformed);
        match news {
            News::Spawned { generation, form, tick, place } => {
                let id = EntityId { index, generation };
                if !self.spawn(host, id, form, place)? {
                    return Ok(false);
                }
                self.placed_at[index as usize] = 0;
                self.place(host, id, tick, place)?;
            }
            News::Gone => {
                let kind = host.state.world.entities[live?].kind;
                require(!matches!(kind, Kind::Part { .. }))?;
                self.bodies_free += u32::from(matches!(kind, Kind::Body(_)));
                host.remove(live?);
            }
            News::Held(None) => host.dispossess(live?),
            News::Held(Some(player)) => {
                require(matches!(host.state.world.entities[live?].kind, Kind::Body(_)))?;
                host.control(PlayerId(player), live?).map_err(|_| Parting::Malformed)?;
            }
            News::Moved { tick, place } => self.place(host, live?, tick, place)?,
            News::Painted([r, g, b, a]) => {
                let color = (Field::BaseColor, Value::Rgba(Rgba { r, g, b, a }));
                write(host, live?, Row::Material(Rgba::WHITE), [color])?;
            }
            News::Labelled { text, offset, max_distance, fade, through_walls } => {
                let fields = [
                    (Field::Text, Value::Text(text)),
                    (Field::Offset, Value::Vec3(offset.into())),
                    (Field::MaxDistance, Value::Number(max_distance)),
                    (Field::Fade, Value::Number(fade)),
                    (Field::ThroughWalls, Value::Boolean(through_walls)),
                ];
                write(host, live?, Row::Label(Label::default()), fields)?;
            }
        }
        Ok(true)
    }

    fn spawn(
        &mut self,
        host: &mut Host<'_>,
        id: EntityId,
        form: Form<'_>,
        place: Place,
    ) -> Result<bool, Parting> {
        let at = SpawnPoint { position: place.transform()?.translation, yaw: 0.0 };
        require(host.state.world.entities.claim(id))?;
        let made = match form {
            Form::Instance(archetype) => {
                require((archetype as usize) < host.catalog.archetypes.len())?;
                host.make(None, Kind::Instance(archetype), at)
            }
            Form::Body => {
                self.bodies_free = self.bodies_free.checked_sub(1).ok_or(Parting::Malformed)?;
                host.make(None, Kind::Body(None), at)
            }
            Form::Part { parent, name } => {
                let parent = host.state.world.entities.at(parent).ok_or(Parting::Malformed)?;
                require(!name.contains('/'))?;
                let Ok(part) = host.part(None, parent, name) else { return Ok(false) };
                Ok(part)
            }
        };
        require(made.is_ok_and(|made| made == id)).map(|()| true)
    }

    fn place(
        &mut self,
        host: &mut Host<'_>,
        id: EntityId,
        tick: u64,
        place: Place,
    ) -> Result<(), Parting> {
        let placed_at = &mut self.placed_at[id.index as usize];
        if tick >= *placed_at {
            *placed_at = tick;
            host.apply_row(None, id, &Row::Transform(place.transform()?));
        }
        Ok(())
    }
}

/// A host's values are checked as a mod's are.
fn write<const N: usize>(
    host: &mut Host<'_>,
    id: EntityId,
    mut row: Row,
    fields: [(Field, Value<'_>); N],
) -> Result<(), Parting> {
    require(fields.into_iter().all(|(field, value)| row.set(field, value).is_ok()))?;
    host.apply_row(None, id, &row);
    Ok(())
}
