//! Keeps an instance's memories and tables under its ceiling, and inside the host's pool.

use alloc::{boxed::Box, vec::Vec};

use wasmi::errors::{LimiterError, MemoryError, TableError};
use wasmi::{Memory, MemoryType, ResourceLimiter, Store};

use super::core_call::trap_of;
use super::pool::{POOL_PAGE_BYTES, Place, Share};
use super::{Instance, State};
use crate::plan::OwnMemory;
use crate::room::{NoRoom, ensure_room};
use crate::{BYTES_PER_FUEL, FuelModel, Limits, Trap};

/// What one table element counts as. That is twice what wasmi allocates for it.
const TABLE_ELEMENT_BYTES: u64 = 8;
/// A vector that holds anything has room for this many.
const TABLE_ELEMENTS_MIN: u64 = 4;
/// The most memories, and the most tables, in one instance.
pub(super) const REGIONS_MAX: usize = 256;
/// No guest relies on reaching a maximum past this.
const OPEN_BYTES_MIN: u64 = 3 << 30;

const INDISTINCT: Trap = Trap::Instruction(
    "it grows one of two memories or tables that have the same size and maximum, so the pool cannot \
     tell which; declare different maximums",
);

/// A memory's vector doubles when it must grow. So one that begins at half of a capacity, and grows
/// to its size at once, has that capacity.
pub(super) fn create_memory(store: &mut Store<State>, own: &OwnMemory) -> Result<Memory, Trap> {
    let first =
        if own.capacity_pages > own.pages { own.capacity_pages.div_ceil(2) } else { own.pages };
    // The meter tells memories apart by their maximum. Most have none to speak of, so each gets its own.
    let regions = &store.data().meter.regions;
    let earlier = regions.iter().filter(|region| !region.kind.is_table).count() as u64;
    let is_open = |max: u64| max << own.page_log2 > OPEN_BYTES_MIN && max - earlier >= own.pages;
    let pages_max = own.pages_max.map(|max| if is_open(max) { max - earlier } else { max });
    let mut ty = MemoryType::builder();
    ty.min(first).max(pages_max).page_size_log2(own.page_log2);
    store.data_mut().meter.expected_bytes = own.expected_pages << own.page_log2;
    let create = || {
        let memory = Memory::new(&mut *store, ty.build()?)?;
        memory.grow(&mut *store, own.pages - first)?;
        Ok(memory)
    };
    let memory = create().map_err(|error| trap_of(store.data_mut(), &error));
    // Instantiation pays for the whole capacity.
    let meter = &mut store.data_mut().meter;
    (meter.moved, meter.expected_bytes) = (0, 0);
    meter.foreseen_bytes += (own.expected_pages - own.capacity_pages) << own.page_log2;
    memory
}

/// All that wasmi says of the region that grows, beside its size.
#[derive(Clone, Copy, Default, PartialEq)]
struct Kind {
    is_table: bool,
    maximum: Option<usize>,
}

/// A memory or a table. Both are vectors, which at least double when they must grow.
#[derive(Clone, Default)]
struct Region {
    kind: Kind,
    bytes: u64,
    capacity: u64,
    /// If it is in the pool, what it leaves free there when it moves.
    place: Option<Place>,
}

impl Region {
    fn grown_to(&self, bytes: u64) -> Self {
        let least = if self.kind.is_table { TABLE_ELEMENTS_MIN * TABLE_ELEMENT_BYTES } else { 0 };
        let moves = bytes > self.capacity;
        let capacity = if moves { bytes.max(self.capacity * 2).max(least) } else { self.capacity };
        Self { bytes, capacity, ..self.clone() }
    }

    /// What the allocator is asked for.
    fn allocated(&self) -> u64 {
        if self.kind.is_table { self.capacity / 2 } else { self.capacity }
    }

    fn placed(&self) -> u64 {
        if self.place.is_some() { self.allocated() } else { 0 }
    }

    fn vacates(&self) -> Place {
        self.place.clone().unwrap_or_default()
    }
}

pub(super) struct MemoryMeter {
    regions: Vec<Region>,
    bytes_max: u64,
    /// What the allocator has given for all regions.
    pub(super) reserved: u64,
    /// The most that `reserved` may become, for a host that counts a pool by itself.
    pub(super) reserved_max: u64,
    pub(super) share: Option<Share>,
    /// An instance that is dropped if this one, being smaller, finds no room in the pool.
    pub(super) pledge: Option<(Box<Instance>, u64)>,
    /// What its memories are expected to take beyond what they were made with.
    pub(super) foreseen_bytes: u64,
    /// While a memory is made: the capacity that it is about to have.
    expected_bytes: u64,
    /// Bytes that growth may have copied, and that have yet to be paid for in fuel.
    pub(super) moved: u64,
    /// The most that this may come to in fuel, which is limited only inside `realloc`.
    pub(super) move_fuel_max: u64,
    piece_fuel_max: u64,
    pub(super) model: FuelModel,
    /// How often a region has been allocated, or moved to grow.
    pub(super) allocations: u64,
    /// While a module is instantiated: what its memories and tables must leave free for the rest of it.
    pub(super) setup_bytes: Option<usize>,
    /// The last growth, since wasmi asks before it knows that it has the fuel.
    undo: Option<(usize, Region)>,
    pub(super) refusal: Option<Trap>,
    /// While an instance is resumed: the place that each region had, in the order that they were made.
    pub(super) former: Option<Box<[Place]>>,
}

impl MemoryMeter {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            regions: Vec::new(),
            bytes_max: limits.memory_bytes_max,
            reserved: 0,
            reserved_max: u64::MAX,
            share: None,
            pledge: None,
            foreseen_bytes: 0,
            expected_bytes: 0,
            moved: 0,
            move_fuel_max: u64::MAX,
            piece_fuel_max: limits.piece_fuel_max,
            model: limits.fuel_model,
            allocations: 0,
            setup_bytes: None,
            undo: None,
            refusal: None,
            former: None,
        }
    }

    /// What the allocator has given for the regions that have a place in the pool.
    pub(super) fn placed_bytes(&self) -> u64 {
        self.regions.iter().map(Region::placed).sum()
    }

    /// Each region's place in the pool, or an empty one.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.regions.iter().map(Region::vacates)
    }

    /// How far a memory of this maximum and size can grow before it has to move.
    pub(super) fn capacity_of(&self, maximum: Option<u64>, bytes: u64) -> u64 {
        let maximum = maximum.map(|it| it.try_into().unwrap_or(usize::MAX));
        let kind = Kind { is_table: false, maximum };
        let sized = self.regions.iter().filter(|it| !it.kind.is_table && it.bytes == bytes);
        sized.min_by_key(|it| (it.kind != kind, it.capacity)).map_or(bytes, |it| it.capacity)
    }

    pub(super) fn size(&self) -> u64 {
        self.regions.iter().map(|region| region.bytes).sum()
    }

    fn grow(&mut self, kind: Kind, current: u64, desired: u64) -> Result<bool, LimiterError> {
        self.try_grow(kind, current, desired).map_or_else(|trap| self.refuse(trap), |()| Ok(true))
    }

    fn try_grow(&mut self, kind: Kind, current: u64, desired: u64) -> Result<(), Trap> {
        let others = self.size() - current;
        let bytes = others.saturating_add(desired);
        if bytes > self.bytes_max {
            return Err(Trap::MemoryCeiling { bytes, bytes_max: self.bytes_max });
        }
        let index = self.identify(kind, current)?;
        let before = self.regions[index].clone();
        let mut after = before.grown_to(desired);
        if after.capacity > before.capacity {
            let moved = self.moved + self.moving(&before);
            if moved / u64::from(BYTES_PER_FUEL) > self.move_fuel_max {
                return Err(Trap::PieceTooLarge { fuel_max: self.piece_fuel_max });
            }
            let placed = self.placed_bytes() - before.placed() + after.allocated();
            after.place = loop {
                match self.place(index, &before, &after) {
                    Err(Trap::MemoryPool { .. })
                        if self.pledge.take_if(|it| it.1 > placed).is_some() => {}
                    place => break place?,
                }
            };
            (self.moved, self.allocations) = (moved, self.allocations + 1);
        }
        self.set(index, after);
        self.undo = Some((index, before));
        Ok(())
    }

    /// The bytes that a move copies. The first fuel model took a table for what it counts as.
    fn moving(&self, region: &Region) -> u64 {
        region.bytes >> u8::from(region.kind.is_table && !self.model.is_first())
    }

    /// Finds the region that grows, which wasmi does not name, or adds it.
    fn identify(&mut self, kind: Kind, bytes: u64) -> Result<usize, Trap> {
        let is_alike = |region: &Region| region.kind == kind && region.bytes == bytes;
        let alike = self.regions.iter().enumerate().filter(|(_, region)| is_alike(region));
        // Of those that it could be, assume the costliest.
        let Some((index, chosen)) = alike.clone().min_by_key(|(_, region)| region.capacity) else {
            self.regions.push(Region { kind, ..Region::default() });
            return Ok(self.regions.len() - 1);
        };
        if self.share.is_some() && alike.clone().count() > 1 {
            if alike.clone().any(|(_, region)| region.capacity != chosen.capacity) {
                return Err(INDISTINCT);
            }
            // Any of them may be the one that stays, so all their places do, until the instance ends.
            let alike = self.regions.iter_mut().filter(|it| is_alike(it));
            alike.flat_map(|it| &mut it.place).for_each(|place| *place = 0..0);
        }
        Ok(index)
    }

    /// Decides whether a region may be allocated anew, and where.
    fn place(&self, index: usize, before: &Region, after: &Region) -> Result<Option<Place>, Trap> {
        let refusal = Trap::MemoryPool { bytes: after.capacity };
        // In a plain heap, a vector that moves holds its old bytes until the new ones are in place.
        if self.reserved + after.capacity > self.reserved_max {
            return Err(refusal);
        }
        // A first table is a few hundred bytes, which count with the rest of the instance.
        let is_small = self.setup_bytes.is_some() && after.allocated() < POOL_PAGE_BYTES as u64;
        let share = self.share.as_ref().filter(|_| !is_small);
        // Room that doubling leaves past the ceiling needs a place, but it can never be used.
        let usable =
            (self.placed_bytes() - before.placed() + after.allocated()).min(self.bytes_max);
        // So the guests of a save may not fit in the order that they are resumed. The block bounds those.
        let former = self.former.as_ref().filter(|_| cfg!(feature = "save"));
        if former.is_none() && share.is_some_and(|share| usable > share.bytes_max()) {
            return Err(refusal);
        }
        if let Some(rest) = self.setup_bytes {
            let from_heap = if share.is_some_and(Share::has_block) { 0 } else { after.capacity };
            ensure_room(rest.saturating_add(from_heap.try_into().unwrap_or(usize::MAX)))?;
        }
        let (former, leaves) = (former.and_then(|places| places.get(index)), &before.vacates());
        let find =
            |share: &Share| share.find(after.allocated(), self.expected_bytes, former, leaves);
        share.map(|share| find(share)?.ok_or(refusal)).transpose()
    }

    fn failed(&mut self, is_out_of_memory: bool) -> Result<(), LimiterError> {
        let Some((index, before)) = self.undo.take() else { return Ok(()) };
        let bytes = self.regions[index].allocated().try_into().unwrap_or(usize::MAX);
        if self.regions[index].capacity > before.capacity {
            self.moved = self.moved.saturating_sub(self.moving(&before));
            self.allocations -= 1;
            self.share.iter().for_each(Share::withdraw);
        }
        self.set(index, before);
        // Whether the allocator has room differs between machines, so the guest must not see it.
        if is_out_of_memory { self.refuse(NoRoom { bytes }.into()).map(drop) } else { Ok(()) }
    }

    fn set(&mut self, index: usize, region: Region) {
        let old = core::mem::replace(&mut self.regions[index], region);
        let (new, placed) = (&self.regions[index], self.placed_bytes());
        self.reserved = self.reserved - old.capacity + new.capacity;
        if let Some(share) = self.share.as_mut().filter(|_| old.capacity != new.capacity) {
            share.exchange(&old.vacates(), &new.vacates(), placed);
        }
    }

    fn refuse(&mut self, trap: Trap) -> Result<bool, LimiterError> {
        self.refusal = Some(trap);
        Err(LimiterError::ResourceLimiterDeniedAllocation)
    }
}

impl ResourceLimiter for MemoryMeter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool, LimiterError> {
        // On 32 bits wasmi refuses 4 GiB without asking, and a guest must not see the difference.
        let is_unaddressable = desired as u64 > u32::MAX.into() && self.expected_bytes == 0;
        if is_unaddressable || maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.grow(Kind { is_table: false, maximum }, current as u64, desired as u64)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool, LimiterError> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        let [current, desired] = [current, desired].map(|it| it as u64 * TABLE_ELEMENT_BYTES);
        self.grow(Kind { is_table: true, maximum }, current, desired)
    }

    fn memory_grow_failed(&mut self, error: &MemoryError) -> Result<(), LimiterError> {
        self.failed(matches!(error, MemoryError::OutOfSystemMemory))
    }

    fn table_grow_failed(&mut self, error: &TableError) -> Result<(), LimiterError> {
        self.failed(matches!(error, TableError::OutOfSystemMemory))
    }

    /// Loading has limited these already.
    fn instances(&self) -> usize {
        usize::MAX
    }

    fn tables(&self) -> usize {
        REGIONS_MAX
    }

    fn memories(&self) -> usize {
        REGIONS_MAX
    }
}
