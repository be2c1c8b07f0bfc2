//! The ids that mods give to entities, each in a namespace of its own.

use alloc::{collections::VecDeque, vec::Vec};

use pipit_interp::room::{NoRoom, reserved};

use super::World;
use crate::catalog::{Catalog, ModId};
use crate::platform::EntityId;
use crate::refusal::{Refusal, refusal, refuse};
use crate::session::Host;
use crate::{Limits, cost};

/// How many ids of despawned entities are remembered, for the events about them that are queued.
const FORMER_IDS_MAX: usize = 128;

type IdText = heapless::String<{ Limits::ID_BYTES_MAX }>;

#[derive(Clone)]
struct Record {
    text: IdText,
    entity: EntityId,
}

struct Table {
    records: Vec<Record>,
    free: Vec<u32>,
    /// The records in use, sorted by text.
    order: Vec<u32>,
}

impl Table {
    fn position(&self, text: &str) -> Result<usize, usize> {
        self.order.binary_search_by(|&record| self.records[record as usize].text.as_str().cmp(text))
    }

    fn remove(&mut self, record: u32) {
        if let Ok(position) = self.position(&self.records[record as usize].text) {
            self.order.remove(position);
            self.free.push(record);
        }
    }
}

pub(crate) struct Ids {
    /// By mod.
    tables: Vec<Table>,
    /// The newest is last.
    former: VecDeque<(ModId, Record)>,
    former_max: usize,
}

impl Ids {
    pub(super) fn new(rooms: Vec<usize>) -> Result<Self, NoRoom> {
        let former_max = rooms.iter().sum::<usize>().min(FORMER_IDS_MAX);
        let mut tables = reserved(rooms.len())?;
        for room in rooms {
            let (records, free, order) = (reserved(room)?, reserved(room)?, reserved(room)?);
            tables.push(Table { records, free, order });
        }
        Ok(Self { tables, former: reserved(former_max)?.into(), former_max })
    }

    pub(crate) fn get(&self, holder: ModId, text: &str) -> Option<EntityId> {
        let table = &self.tables[usize::from(holder.0)];
        Some(table.records[table.order[table.position(text).ok()?] as usize].entity)
    }

    /// Frees an id. If its entity can still be in a queued event, the id is remembered for that.
    pub(super) fn remove(&mut self, holder: ModId, record: u32, is_remembered: bool) {
        let table = &mut self.tables[usize::from(holder.0)];
        table.remove(record);
        if is_remembered {
            if self.former.len() == self.former_max {
                self.former.pop_front();
            }
            self.former.push_back((holder, table.records[record as usize].clone()));
        }
    }
}

impl World {
    /// The id that one mod knows an entity by, or `""`.
    pub(crate) fn id_of(&self, entity: EntityId, holder: ModId) -> &str {
        self.ids_of(entity).find(|&(it, _)| it == holder).map_or("", |(_, text)| text)
    }

    /// Whether an entity is live, and has an id from this mod.
    pub(crate) fn is_named_by(&self, entity: EntityId, holder: ModId) -> bool {
        self.entities.get(entity).is_some() && !self.id_of(entity, holder).is_empty()
    }

    /// The id that other mods know an entity by: its declarer's, or else its spawner's.
    pub(crate) fn public_id<'a>(
        &'a self,
        entity: EntityId,
        catalog: &'a Catalog,
    ) -> Option<(&'a str, &'a str)> {
        self.ids_of(entity).last().map(|(holder, text)| (catalog[holder].id.as_str(), text))
    }

    fn ids_of(&self, entity: EntityId) -> impl Iterator<Item = (ModId, &str)> {
        let live = self.entities.get(entity);
        let current = live.into_iter().flat_map(|it| it.ids).flatten();
        let current = current.map(|(holder, record)| {
            (holder, &self.ids.tables[usize::from(holder.0)].records[record as usize])
        });
        let former = self
            .ids
            .former
            .iter()
            .take_while(move |_| live.is_none())
            .filter(move |(_, record)| record.entity == entity);
        current
            .chain(former.map(|(holder, record)| (*holder, record)))
            .map(|(holder, record)| (holder, record.text.as_str()))
    }
}

impl Host<'_> {
    /// Gives an entity this mod's id for it, in place of any that the mod gave it before.
    pub(crate) fn set_id(
        &mut self,
        caller: ModId,
        entity: EntityId,
        text: &str,
    ) -> Result<(), Refusal> {
        let role = self.naming_role(caller, entity)?;
        let world = &mut self.state.world;
        let (table, slot) =
            (&mut world.ids.tables[usize::from(caller.0)], &mut world.entities[entity].ids[role]);
        self.work += cost::LOOKUP + table.order.len() as u64 / 2;
        match table.position(text) {
            _ if text.is_empty() => refuse!(Declined, "an id cannot be empty"),
            Ok(position) if table.records[table.order[position] as usize].entity == entity => {
                return Ok(());
            }
            Ok(_) => refuse!(Declined, "the id `{text}` is held by another live entity"),
            Err(_) if slot.is_none() && table.order.len() as u32 == world.share => {
                refuse!(Overloaded, "the limit is {} ids for one mod", world.share);
            }
            Err(_) => {}
        }
        let text = text.try_into().map_err(|_| {
            refusal!(TooLarge, "the limit is {} bytes for an id", Limits::ID_BYTES_MAX)
        })?;
        if let Some((_, old)) = slot.take() {
            table.remove(old);
        }
        let fresh = Record { text, entity };
        let (Ok(position) | Err(position)) = table.position(&fresh.text);
        let record = table.free.pop().unwrap_or(table.records.len() as u32);
        match table.records.get_mut(record as usize) {
            Some(free) => *free = fresh,
            None => table.records.push(fresh),
        }
        table.order.insert(position, record);
        *slot = Some((caller, record));
        Ok(())
    }

    /// Puts a family of ids into `found`, in the order of the ids. Gives whether it was cut.
    pub(crate) fn find(&mut self, caller: ModId, pattern: &str) -> bool {
        let World { ids, found, .. } = &mut self.state.world;
        let table = &ids.tables[usize::from(caller.0)];
        let (Ok(first) | Err(first)) = table.position(pattern);
        let candidates = table.order[first..].iter().map(|&record| &table.records[record as usize]);
        let mut family = candidates
            .inspect(|_| self.work += cost::SCAN * 2)
            .map_while(|record| Some((record.text.strip_prefix(pattern)?, record.entity)))
            .filter(|(rest, _)| {
                pattern.is_empty() || rest.is_empty() || rest.starts_with(['/', ':'])
            });
        found.clear();
        found.extend(family.by_ref().take(Limits::RESULTS_MAX).map(|(_, entity)| entity));
        family.next().is_some()
    }
}
