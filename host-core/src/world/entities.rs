//! The table of live entities.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Index, IndexMut};

use pipit_interp::room::{NoRoom, filled, reserved};

use super::ledger::{Ledger, grown};
use crate::base::math::{Rgba, Transform};
use crate::base::save::{Got, Known, Put, Reader, Reserved, Writer, saved, sound};
use crate::base::{EntityId, Limits, ModId, Object, PlayerId};
use crate::catalog::Catalog;
use crate::platform::{Label, Node, PartId};
use crate::realm::Toucher;

pub(crate) struct Entity {
    pub(super) kind: EntityKind,
    /// The mod whose share it counts against: its spawner, or the first to ask for a part. `None`
    /// for the host.
    pub(super) maker: Option<ModId>,
    pub(super) transform: Transform,
    /// `None` if it has no mesh.
    pub(super) color: Option<Rgba>,
    /// Every mesh below it has that colour, which need not be so of a scene as it was authored.
    pub(super) is_painted: bool,
    pub(super) label: Option<Label>,
    /// Who has made its label differ from the defaults.
    pub(super) label_writer: Option<ModId>,
    /// Links an instance and all of its parts into one list.
    pub(super) next_part: Option<EntityId>,
    /// The ids that its spawner and its declarer have given it, as indices of their tables.
    pub(super) ids: [Option<(ModId, u32)>; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EntityKind {
    /// Of this archetype.
    Instance(u32),
    /// With the player who controls it.
    Body(Option<PlayerId>),
    Part {
        root: EntityId,
        parent: EntityId,
        part: PartId,
    },
}

impl Entity {
    pub(super) fn is_part(&self) -> bool {
        matches!(self.kind, EntityKind::Part { .. })
    }

    pub(super) fn new(
        kind: EntityKind,
        maker: Option<ModId>,
        transform: Transform,
        color: Option<Rgba>,
    ) -> Self {
        Self {
            kind,
            maker,
            transform,
            color,
            is_painted: false,
            label: None,
            label_writer: None,
            next_part: None,
            ids: [None; 2],
        }
    }
}

/// What can change about an entity, in the order that another machine is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    Existence,
    Holder,
    Place,
    Color,
    Label,
}

struct Slot {
    generation: u32,
    entity: Option<Entity>,
}

pub(crate) struct Entities {
    slots: Vec<Slot>,
    free: Vec<u32>,
    pub(super) capacity: u32,
    /// On a host.
    pub(super) ledger: Option<Box<Ledger>>,
    /// By index, on a host and in a session that can be saved. Another engine knows a part only by name.
    part_names: Vec<heapless::String<{ Limits::NAME_BYTES_MAX }>>,
}

impl Entities {
    pub(super) fn new(capacity: u32) -> Result<Self, NoRoom> {
        Ok(Self {
            slots: reserved(capacity as usize)?,
            free: reserved(capacity as usize)?,
            capacity,
            ledger: None,
            part_names: Vec::new(),
        })
    }

    pub(crate) fn keep_part_names(&mut self, catalog: &Catalog) -> Result<(), NoRoom> {
        if self.part_names.capacity() == 0
            && catalog.archetypes.iter().any(|it| it.facts.scene.is_some())
        {
            self.part_names = reserved(self.capacity as usize)?;
        }
        Ok(())
    }

    pub(super) fn name_part(&mut self, id: EntityId, name: &str) {
        if self.part_names.capacity() > 0 {
            *grown(&mut self.part_names, id.index) = name.try_into().unwrap_or_default();
        }
    }

    pub(super) fn part_name(&self, id: EntityId) -> &str {
        self.part_names.get(id.index as usize).map_or("", |name| name)
    }

    pub(super) fn insert(&mut self, entity: Entity) -> Option<EntityId> {
        if self.free.is_empty() && (self.slots.len() as u32) < self.capacity {
            self.free.push(self.slots.len() as u32);
            self.slots.push(Slot { generation: 0, entity: None });
        }
        let index = self.free.pop()?;
        let slot = &mut self.slots[index as usize];
        slot.entity = Some(entity);
        let id = EntityId { index, generation: slot.generation };
        self.note(id, Aspect::Existence);
        Some(id)
    }

    /// Has the next insertion take this id, and gives whether it is free.
    pub(super) fn claim(&mut self, id: EntityId) -> bool {
        let is_free = id.index < self.capacity && self.at(id.index).is_none();
        if is_free {
            let span = self.span().max(id.index + 1) as usize;
            self.slots.resize_with(span, || Slot { generation: 0, entity: None });
            self.slots[id.index as usize].generation = id.generation;
            self.free.clear();
            self.free.push(id.index);
        }
        is_free
    }

    #[inline]
    pub(super) fn ledger(&mut self) -> Option<&mut Ledger> {
        self.ledger.as_deref_mut().filter(|_| crate::net::IS_BUILT)
    }

    /// Records a change for a host's peers.
    #[inline]
    pub(super) fn note(&mut self, id: EntityId, aspect: Aspect) {
        if let Some(ledger) = self.ledger() {
            ledger.note(id.index, aspect);
        }
    }

    pub(super) fn remove(&mut self, id: EntityId) -> Option<Entity> {
        let slot = self
            .slots
            .get_mut(id.index as usize)
            .filter(|slot| slot.generation == id.generation)?;
        let entity = slot.entity.take()?;
        // A slot that has run out of generations is retired, so that no old handle ever comes true.
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(id.index);
        }
        if let Some(ledger) = self.ledger() {
            ledger.note_removal(id.index, entity.is_part());
        }
        Some(entity)
    }

    pub(crate) fn get(&self, id: EntityId) -> Option<&Entity> {
        self.slots
            .get(id.index as usize)
            .filter(|slot| slot.generation == id.generation)?
            .entity
            .as_ref()
    }

    /// Who `object` is to a mod, or `None` if it is gone.
    pub(crate) fn toucher(&self, object: Object) -> Option<Toucher> {
        let Object::Entity(id) = object else { return Some(Toucher::Map) };
        Some(match self.get(id)?.kind {
            EntityKind::Body(Some(player)) => Toucher::Player(player),
            _ => Toucher::Entity(id),
        })
    }

    /// Every index that has ever been used is below this.
    pub(crate) fn span(&self) -> u32 {
        self.slots.len() as u32
    }

    pub(super) fn at(&self, index: u32) -> Option<EntityId> {
        let slot = self.slots.get(index as usize)?;
        slot.entity.is_some().then_some(EntityId { index, generation: slot.generation })
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = EntityId> {
        (0..self.span()).filter_map(|index| self.at(index))
    }

    /// A live entity as a platform knows it: the instance, and the part of it.
    pub(super) fn node(&self, id: EntityId) -> Node {
        match self[id].kind {
            EntityKind::Part { root, part, .. } => Node { entity: root, part },
            _ => Node { entity: id, part: PartId::ROOT },
        }
    }

    /// An instance and each of its parts.
    pub(super) fn family(&self, root: EntityId) -> impl Iterator<Item = EntityId> {
        core::iter::successors(Some(root), |&id| self[id].next_part)
    }

    /// An entity, then each above it up to its instance.
    pub(super) fn lineage(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        core::iter::successors(Some(id), |&id| {
            if let EntityKind::Part { parent, .. } = self[id].kind { Some(parent) } else { None }
        })
    }
}

saved!(newtype PartId);
saved!(enum EntityKind { 0 Instance(archetype), 1 Body(player), 2 Part { root, parent, part } });
saved!(struct Entity { kind, maker, transform, color, is_painted, label, label_writer, next_part; ids: [None; 2] });
saved!(struct Slot { generation, entity });

impl Put for Entities {
    fn put(&self, to: &mut Writer<'_>) {
        to.list(&self.slots);
        to.list(&self.free);
        self.ids().filter(|&id| self[id].is_part()).for_each(|id| to.put(self.part_name(id)));
    }
}

impl Entities {
    /// What the entities refer to is for the caller to check.
    pub(super) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        from.fill(&mut self.slots)?;
        let mut is_free = filled(false, self.slots.len())?;
        while let Some(index) = from.get::<Option<u32>>()? {
            let is_new =
                is_free.get_mut(index as usize).is_some_and(|it| !core::mem::replace(it, true));
            sound(is_new && self.at(index).is_none())?;
            self.free.add(index)?;
        }
        for index in 0..self.span() {
            let Some(id) = self.at(index) else { continue };
            self.note(id, Aspect::Existence);
            if self[id].is_part() {
                self.name_part(id, from.text()?);
            }
        }
        Ok(())
    }
}

/// For an entity that is known to be live.
impl Index<EntityId> for Entities {
    type Output = Entity;

    fn index(&self, id: EntityId) -> &Entity {
        self.slots[id.index as usize].entity.as_ref().expect("the entity was checked to be live")
    }
}

impl IndexMut<EntityId> for Entities {
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        self.slots[id.index as usize].entity.as_mut().expect("the entity was checked to be live")
    }
}
