//! Keeps an instance's memories and tables under its ceiling, and inside the host's pool.

use alloc::vec::Vec;

use wasmi::errors::{LimiterError, MemoryError, TableError};
use wasmi::{Memory, MemoryType, ResourceLimiter, Store};

use super::State;
use super::core_call::trap_of;
use crate::Trap;
use crate::plan::OwnMemory;
use crate::room::ensure_room;

/// The most that wasmi keeps for one table element.
const TABLE_ELEMENT_BYTES: u64 = 8;
/// The most memories, and the most tables, in one instance.
const REGIONS_MAX: usize = 256;

/// A memory's vector doubles when it must grow. So one that begins at half of a capacity, and grows
/// to its size at once, has that capacity.
pub(super) fn create_memory(store: &mut Store<State>, own: &OwnMemory) -> Result<Memory, Trap> {
    let first =
        if own.capacity_pages > own.pages { own.capacity_pages.div_ceil(2) } else { own.pages };
    let mut ty = MemoryType::builder();
    ty.min(first).max(own.pages_max).page_size_log2(own.page_log2);
    let create = || {
        let memory = Memory::new(&mut *store, ty.build()?)?;
        memory.grow(&mut *store, own.pages - first)?;
        Ok(memory)
    };
    let memory = create().map_err(|error| trap_of(store.data_mut(), &error));
    // Instantiation pays for the whole capacity.
    store.data_mut().meter.moved = 0;
    memory
}

/// A memory or a table. Both are vectors, which at least double when they must grow.
#[derive(Clone, Copy, Default)]
struct Region {
    is_table: bool,
    bytes: u64,
    capacity: u64,
}

pub(super) struct MemoryMeter {
    regions: Vec<Region>,
    bytes_max: u64,
    /// What the allocator has given for all regions.
    pub(super) reserved: u64,
    /// The most that `reserved` may become.
    pub(super) reserved_max: u64,
    /// Bytes that growth may have copied, and that have yet to be paid for in fuel.
    pub(super) moved: u64,
    /// How often a region has been allocated, or moved to grow.
    pub(super) allocations: u64,
    /// While a module is instantiated: what its memories and tables must leave free for the rest of it.
    pub(super) setup_bytes: Option<usize>,
    /// The last growth, since wasmi asks before it knows that it has the fuel.
    undo: Option<(usize, Region)>,
    pub(super) refusal: Option<Trap>,
}

impl MemoryMeter {
    pub(super) fn new(bytes_max: u64) -> Self {
        Self {
            regions: Vec::new(),
            bytes_max,
            reserved: 0,
            reserved_max: u64::MAX,
            moved: 0,
            allocations: 0,
            setup_bytes: None,
            undo: None,
            refusal: None,
        }
    }

    fn grow(&mut self, is_table: bool, current: u64, desired: u64) -> Result<bool, LimiterError> {
        // wasmi does not say which region grows. Of those it could be, assume the costliest.
        let candidates = self
            .regions
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_table == is_table && it.bytes == current);
        let (index, before) = match candidates.min_by_key(|(_, region)| region.capacity) {
            Some((index, &region)) => (index, region),
            None => (self.regions.len(), Region { is_table, ..Region::default() }),
        };
        let capacity = if desired <= before.capacity {
            before.capacity
        } else {
            desired.max(before.capacity * 2)
        };
        let bytes = (self.regions.iter().map(|region| region.bytes).sum::<u64>() - before.bytes)
            .saturating_add(desired);
        if bytes > self.bytes_max {
            return self.refuse(Trap::MemoryCeiling { bytes, bytes_max: self.bytes_max });
        }
        // A vector that moves holds its old bytes until the new ones are in place.
        if capacity > before.capacity && self.reserved + capacity > self.reserved_max {
            return self.refuse(Trap::MemoryPool { bytes: capacity });
        }
        let in_all = |rest: usize| rest.saturating_add(capacity.try_into().unwrap_or(usize::MAX));
        if let Some(Err(no_room)) = self.setup_bytes.map(in_all).map(ensure_room) {
            return self.refuse(no_room.into());
        }
        if index == self.regions.len() {
            self.regions.push(before);
        }
        self.set(index, Region { is_table, bytes: desired, capacity });
        if capacity > before.capacity {
            (self.moved, self.allocations) = (self.moved + before.bytes, self.allocations + 1);
        }
        self.undo = Some((index, before));
        Ok(true)
    }

    fn failed(&mut self, is_out_of_memory: bool) -> Result<(), LimiterError> {
        let Some((index, before)) = self.undo.take() else { return Ok(()) };
        let bytes = self.regions[index].capacity;
        if bytes > before.capacity {
            self.moved = self.moved.saturating_sub(before.bytes);
            self.allocations -= 1;
        }
        self.set(index, before);
        // Whether the allocator has room differs between machines, so the guest must not see it.
        if is_out_of_memory { self.refuse(Trap::MemoryPool { bytes }).map(drop) } else { Ok(()) }
    }

    fn set(&mut self, index: usize, region: Region) {
        self.reserved = self.reserved - self.regions[index].capacity + region.capacity;
        self.regions[index] = region;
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
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.grow(false, current as u64, desired as u64)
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
        self.grow(true, current as u64 * TABLE_ELEMENT_BYTES, desired as u64 * TABLE_ELEMENT_BYTES)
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
