//! The ids that mods give to entities, each in a namespace of its own.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, reserved};

use super::World;
use crate::base::save::{Flaw, Got, Known, Put, Reader, Reserved, Writer, saved, sound};
use crate::base::{EntityId, Limits, ModId, Refusal, cost, refusal, refuse};
use crate::catalog::Catalog;
use crate::realm::Context;

/// How many ids of despawned entities a mod has remembered, for the events that are still to come.
const FORMER_IDS_MAX: usize = 128;

type IdText = heapless::String<{ Limits::ID_BYTES_MAX }>;

#[derive(Clone)]
struct IdRecord {
    text: IdText,
    entity: EntityId,
}

struct Former {
    record: IdRecord,
    /// The spawner's is 0, and the declarer's 1.
    role: usize,
    /// An event about it is known to be on its way, so others are forgotten first.
    is_awaited: bool,
}

struct IdTable {
    /// The newest is last.
    former: Vec<Former>,
    records: Vec<IdRecord>,
    free: Vec<u32>,
    /// The records in use, sorted by text.
    order: Vec<u32>,
}

impl IdTable {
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
    tables: Vec<IdTable>,
}

impl Ids {
    pub(super) fn new(capacities: Vec<usize>) -> Result<Self, NoRoom> {
        let mut tables = reserved(capacities.len())?;
        for capacity in capacities {
            let (records, free, order) =
                (reserved(capacity)?, reserved(capacity)?, reserved(capacity)?);
            let former = reserved(capacity.min(FORMER_IDS_MAX))?;
            tables.push(IdTable { former, records, free, order });
        }
        Ok(Self { tables })
    }

    pub(crate) fn get(&self, holder: ModId, text: &str) -> Option<EntityId> {
        let table = &self.tables[usize::from(holder.0)];
        Some(table.records[table.order[table.position(text).ok()?] as usize].entity)
    }

    pub(super) fn remove(&mut self, holder: ModId, record: u32) {
        self.tables[usize::from(holder.0)].remove(record);
    }

    /// Frees an id, but leaves it in the order. Nothing may be looked up before a [`sweep`](Self::sweep).
    pub(super) fn blank(&mut self, holder: ModId, record: u32) {
        let table = &mut self.tables[usize::from(holder.0)];
        table.records[record as usize].text.clear();
        table.free.push(record);
    }

    /// Takes all blank ids out of the order at once, and gives how many ids it looked at.
    pub(super) fn sweep(&mut self, holder: ModId) -> u64 {
        let IdTable { records, order, .. } = &mut self.tables[usize::from(holder.0)];
        let count = order.len();
        order.retain(|&record| !records[record as usize].text.is_empty());
        count as u64
    }

    /// Keeps the id of an entity that is going, and that can still be in an event.
    pub(super) fn remember(&mut self, holder: ModId, record: u32, role: usize, is_awaited: bool) {
        let IdTable { former, records, .. } = &mut self.tables[usize::from(holder.0)];
        if former.len() == former.capacity() {
            former.remove(former.iter().position(|it| !it.is_awaited).unwrap_or(0));
        }
        former.push(Former { record: records[record as usize].clone(), role, is_awaited });
    }
}

impl World {
    /// The id that one mod knows an entity by, or `""`.
    pub(crate) fn id_of(&self, entity: EntityId, holder: ModId) -> &str {
        let table = &self.ids.tables[usize::from(holder.0)];
        let record = match self.entities.get(entity) {
            Some(live) => {
                let id = live.ids.into_iter().flatten().find(|id| id.0 == holder);
                id.map(|(_, record)| &table.records[record as usize])
            }
            None => table.former.iter().map(|it| &it.record).find(|it| it.entity == entity),
        };
        record.map_or("", |record| &record.text)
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
        let holder = match self.entities.get(entity) {
            Some(live) => live.ids.into_iter().flatten().last()?.0,
            None => {
                let roles = (0..).zip(&self.ids.tables).filter_map(|(index, table)| {
                    Some((table.former.iter().find(|it| it.record.entity == entity)?.role, index))
                });
                ModId(roles.max()?.1)
            }
        };
        Some((&catalog[holder].id, self.id_of(entity, holder)))
    }

    /// Gives an entity this mod's id for it, in place of any that the mod gave it before.
    pub(crate) fn set_id(
        &mut self,
        cx: &mut Context<'_>,
        caller: ModId,
        entity: EntityId,
        text: &str,
    ) -> Result<(), Refusal> {
        let role = self.naming_role(cx.catalog, caller, entity)?;

        let (table, slot) =
            (&mut self.ids.tables[usize::from(caller.0)], &mut self.entities[entity].ids[role]);
        cx.work += cost::LOOKUP + table.order.len() as u64 / 2;
        match table.position(text) {
            _ if text.is_empty() => refuse!(Declined, "an id cannot be empty"),
            Ok(position) if table.records[table.order[position] as usize].entity == entity => {
                return Ok(());
            }
            Ok(_) => refuse!(Declined, "the id `{text}` is held by another live entity"),
            Err(_) if slot.is_none() && table.order.len() as u32 == self.share => {
                refuse!(Overloaded, "the limit is {} ids for one mod", self.share);
            }
            Err(_) => {}
        }
        let text = text.try_into().map_err(|_| {
            refusal!(TooLarge, "the limit is {} bytes for an id", Limits::ID_BYTES_MAX)
        })?;
        if let Some((_, old)) = slot.take() {
            table.remove(old);
        }
        let fresh = IdRecord { text, entity };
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
    pub(crate) fn find(&mut self, cx: &mut Context<'_>, caller: ModId, pattern: &str) -> bool {
        let Self { ids, found, .. } = self;
        let table = &ids.tables[usize::from(caller.0)];
        let (Ok(first) | Err(first)) = table.position(pattern);
        let candidates = table.order[first..].iter().map(|&record| &table.records[record as usize]);
        let mut family = candidates
            .inspect(|_| cx.work += cost::SCAN * 2)
            .map_while(|record| Some((record.text.strip_prefix(pattern)?, record.entity)))
            .filter(|(rest, _)| {
                pattern.is_empty() || rest.is_empty() || rest.starts_with(['/', ':'])
            });
        found.clear();
        found.extend(family.by_ref().take(Limits::RESULTS_MAX).map(|(_, entity)| entity));
        family.next().is_some()
    }
}

saved!(struct IdRecord { text, entity });
saved!(struct Former { record, role, is_awaited });

impl Put for Ids {
    fn put(&self, to: &mut Writer<'_>) {
        for IdTable { former, records, order, .. } in &self.tables {
            to.list(order.iter().map(|&record| &records[record as usize]));
            to.list(former);
        }
    }
}

impl World {
    /// Gives the entities, which are sound by now, their ids again.
    pub(super) fn restore_ids(&mut self, catalog: &Catalog, from: &mut Reader<'_>) -> Got {
        for holder in (0..catalog.mods.len() as u16).map(ModId) {
            while let Some(record) = from.get::<Option<IdRecord>>()? {
                let role =
                    self.naming_role(catalog, holder, record.entity).or(Err(Flaw::Unsound))?;
                let IdTable { records, order, .. } = &mut self.ids.tables[usize::from(holder.0)];
                let (number, slot) =
                    (records.len() as u32, &mut self.entities[record.entity].ids[role]);
                let previous = records.last().map_or("", |it| &it.text);
                sound(previous < &*record.text && slot.replace((holder, number)).is_none())?;
                records.add(record).and(order.add(number))?;
            }
            from.fill(&mut self.ids.tables[usize::from(holder.0)].former)?;
        }
        Ok(())
    }
}
