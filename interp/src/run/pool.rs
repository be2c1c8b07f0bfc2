//! The memory that guests share, as a map of pages.
//!
//! A memory cannot be moved but by its own growth, so no allocator could promise to fit whatever
//! adds up to a pool's size. The pool chooses every place itself instead. A growth that finds none is
//! refused on every machine, and one that finds a place has it on any device that holds the block.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::ops::Range;

use spin::mutex::SpinMutex;

use crate::room::{NoRoom, ensure_room, reserved};

/// Every place in a pool starts at a multiple of this.
pub const POOL_PAGE_BYTES: usize = 4 << 10;

/// One block of the global allocator, in which it keeps the memories of a pool. The allocator frees
/// the block once this is dropped and nothing is left in it.
pub trait PoolBlock: Send {
    /// Has the next allocation or reallocation of exactly `bytes` put at `offset` in the block. A
    /// reallocation may overlap its old place. It replaces what was said before.
    fn place_next(&mut self, offset: usize, bytes: usize);
}

/// Bytes of the pool's block, from the start of one page to the start of another.
pub(super) type Place = Range<u64>;

/// What the memories and tables of several instances share.
#[derive(Clone)]
pub struct Pool(Arc<SpinMutex<Map>>);

struct Map {
    bytes_max: u64,
    bytes_used: u64,
    block_bytes: u64,
    /// In order of address.
    taken: Vec<Taken>,
    shares_made: u64,
    block: Option<Box<dyn PoolBlock>>,
}

struct Taken {
    place: Place,
    share: u64,
}

/// What one instance has of a pool. Dropping it gives all of that back.
pub(super) struct Share {
    pool: Pool,
    number: u64,
    bytes: u64,
}

impl Pool {
    /// A pool of which instances may take `bytes_max`, at places within `block_bytes`. Its map is
    /// sized for so many `instances`.
    ///
    /// With no `block` it refuses the same growths, and the allocator puts memories where it likes.
    pub fn new(
        bytes_max: u64,
        block_bytes: u64,
        instances: usize,
        block: Option<Box<dyn PoolBlock>>,
    ) -> Result<Self, NoRoom> {
        // Nearly every instance has one memory, and tables that are too small to need a place.
        let taken = reserved(2 * instances)?;
        let block_bytes = block_bytes - block_bytes % POOL_PAGE_BYTES as u64;
        let map = Map { bytes_max, bytes_used: 0, block_bytes, taken, shares_made: 0, block };
        Ok(Self(Arc::new(SpinMutex::new(map))))
    }

    /// The sum of [`memory_placed`](crate::Instance::memory_placed) over its instances.
    pub fn bytes_used(&self) -> u64 {
        self.0.lock().bytes_used
    }

    /// What its instances may still take.
    pub fn bytes_free(&self) -> u64 {
        let map = self.0.lock();
        map.bytes_max.saturating_sub(map.bytes_used)
    }

    /// Whether its memories are in a block, where the allocator does not count them one by one.
    pub fn has_block(&self) -> bool {
        self.0.lock().block.is_some()
    }

    pub(super) fn share(&self) -> Share {
        let mut map = self.0.lock();
        map.shares_made += 1;
        Share { pool: self.clone(), number: map.shares_made, bytes: 0 }
    }
}

impl Share {
    pub(super) fn has_block(&self) -> bool {
        self.pool.has_block()
    }

    /// What the other shares leave for this one.
    pub(super) fn bytes_max(&self) -> u64 {
        let map = self.pool.0.lock();
        map.bytes_max.saturating_sub(map.bytes_used - self.bytes)
    }

    /// Finds a place for the next allocation of `bytes`, which may overlap the one that it `leaves`.
    /// It is as large as `wished_bytes` if it can be, so that a pool with no gaps can still be filled.
    /// A memory that is resumed has its `former` place again, if this pool has that.
    pub(super) fn find(
        &self,
        bytes: u64,
        wished_bytes: u64,
        former: Option<&Place>,
        leaves: &Place,
    ) -> Result<Option<Place>, NoRoom> {
        let map = &mut *self.pool.0.lock();
        if map.taken.len() == map.taken.capacity() {
            ensure_room(2 * size_of_val(&*map.taken))?;
            map.taken.reserve(1);
        }
        let find = |bytes: u64| map.find(bytes.next_multiple_of(POOL_PAGE_BYTES as u64), leaves);
        let former =
            former.filter(|it| it.end.saturating_sub(it.start) >= bytes && map.is_free(it, leaves));
        let place =
            former.cloned().or_else(|| find(bytes.max(wished_bytes))).or_else(|| find(bytes));
        if let (Some(place), Some(block)) = (&place, &mut map.block) {
            block.place_next(place.start as usize, bytes as usize);
        }
        Ok(place)
    }

    /// The allocation that a place was found for will not be made.
    pub(super) fn withdraw(&self) {
        if let Some(block) = &mut self.pool.0.lock().block {
            block.place_next(0, 0);
        }
    }

    /// Frees one place and takes another, and then counts as `bytes`. Either place may be empty.
    pub(super) fn exchange(&mut self, old: &Place, new: &Place, bytes: u64) {
        let map = &mut *self.pool.0.lock();
        map.bytes_used = map.bytes_used - core::mem::replace(&mut self.bytes, bytes) + bytes;
        map.taken.retain(|it| it.place != *old);
        if !new.is_empty() {
            let index = map.taken.partition_point(|it| it.place.start < new.start);
            map.taken.insert(index, Taken { place: new.clone(), share: self.number });
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut map = self.pool.0.lock();
        map.bytes_used -= self.bytes;
        map.taken.retain(|it| it.share != self.number);
    }
}

impl Map {
    fn is_free(&self, place: &Place, leaves: &Place) -> bool {
        let is_apart = |it: &Place| it == leaves || it.end <= place.start || it.start >= place.end;
        (place.start | place.end).is_multiple_of(POOL_PAGE_BYTES as u64)
            && place.end <= self.block_bytes
            && self.taken.iter().all(|it| is_apart(&it.place))
    }

    /// The place that is nearest to an end of the block. That keeps one wide gap in the middle, and
    /// refuses less than first or best fit does.
    fn find(&self, bytes: u64, leaves: &Place) -> Option<Place> {
        let others = self.taken.iter().map(|it| &it.place).filter(|&it| it != leaves);
        let starts = [0].into_iter().chain(others.clone().map(|it| it.end));
        let ends = others.map(|it| it.start).chain([self.block_bytes]);
        let mut gaps = starts.zip(ends).filter(|(start, end)| end - start >= bytes);
        let lowest = gaps.next()?;
        let (start, end) = (lowest.0, gaps.last().unwrap_or(lowest).1);
        Some(if start <= self.block_bytes - end { start..start + bytes } else { end - bytes..end })
    }
}
