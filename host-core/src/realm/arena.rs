//! Where a bus keeps payloads: once each, however many halves hear them.
//!
//! A payload is a chain of equal blocks, so a slow reader that pins one never fragments the rest.
//! Each raiser can count on some blocks, and in a crowded session takes the rest from a common part.

use alloc::{collections::BTreeMap, vec::Vec};

use pipit_interp::room::{NoRoom, filled};
use pipit_interp::{Lower, Shape, Sink, Trap, Typed};

use crate::base::Limits;
use crate::base::save::{Got, Known, Put, Reader, Writer, saved, sound};
use crate::catalog::ShareSize;

const BLOCK_BYTES: usize = Limits::ARENA_BLOCK_BYTES;

/// Bytes in an arena. An empty payload takes no block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Payload {
    first: u32,
    len: u32,
}

saved!(struct Payload { first, len });

impl Payload {
    pub(super) const EMPTY: Self = Self { first: 0, len: 0 };

    fn blocks(self) -> u32 {
        self.len.div_ceil(BLOCK_BYTES as u32)
    }
}

pub(crate) struct Arena {
    bytes: Vec<u8>,
    /// For each block: the next one, and how many hold the payload that starts there. The last block
    /// of a payload has its share and [`LAST`] in place of a next.
    links: Vec<[u32; 2]>,
    /// By share: the blocks that it has now.
    used: Vec<u32>,
    own_blocks: u32,
    share_blocks: u32,
    common_free: u32,
    /// The head of a chain of `freed` blocks that were used before.
    first_freed: u32,
    freed: u32,
    /// The blocks from here on have never been used, so their pages may not even be mapped.
    untouched: u32,
}

const NEXT: usize = 0;
const HOLDERS: usize = 1;
const LAST: u32 = 1 << 31;

impl Arena {
    pub(crate) fn new(shares: u32, size: ShareSize) -> Result<Self, NoRoom> {
        let [own_blocks, share_blocks] =
            [size.own, size.max].map(|it| it.div_ceil(BLOCK_BYTES as u32));
        let common_free = shares.min(size.at_max_at_once) * (share_blocks - own_blocks);
        let blocks = (shares as usize)
            .saturating_mul(own_blocks as usize)
            .saturating_add(common_free as usize);
        Ok(Self {
            bytes: filled(0, blocks.saturating_mul(BLOCK_BYTES))?,
            links: filled([0; 2], blocks)?,
            used: filled(0, shares as usize)?,
            own_blocks,
            share_blocks,
            common_free,
            first_freed: 0,
            freed: 0,
            untouched: 0,
        })
    }

    /// Copies `bytes` into a share, with one holder. `None` if they do not fit.
    pub(crate) fn store(&mut self, share: Option<u32>, bytes: &[u8]) -> Option<Payload> {
        let len = bytes.len().try_into().ok()?;
        if bytes.is_empty() {
            return Some(Payload { first: 0, len });
        }
        let mut payload = Payload { first: share? | LAST, len };
        self.set_used(share?, self.used[share? as usize] + payload.blocks())?;
        for chunk in bytes.chunks(BLOCK_BYTES).rev() {
            let block = if self.freed > 0 { self.first_freed } else { self.untouched };
            if self.freed > 0 {
                (self.first_freed, self.freed) = (self.links[block as usize][NEXT], self.freed - 1);
            } else {
                self.untouched += 1;
            }
            self.bytes[block as usize * BLOCK_BYTES..][..chunk.len()].copy_from_slice(chunk);
            self.links[block as usize] = [payload.first, 0];
            payload.first = block;
        }
        self.hold(payload);
        Some(payload)
    }

    /// The share that has most blocks, if that is more than `share` would have with so many more bytes.
    pub(super) fn greedier_than(&self, share: u32, bytes: usize) -> Option<u32> {
        let wanted = self.used[share as usize] as usize + bytes.div_ceil(BLOCK_BYTES);
        let (&most, greediest) = self.used.iter().zip(0..self.used.len() as u32).max()?;
        (most as usize > wanted).then_some(greediest)
    }

    /// `None` if the share cannot have so many blocks.
    fn set_used(&mut self, share: u32, blocks: u32) -> Option<()> {
        let (used, own) = (&mut self.used[share as usize], self.own_blocks);
        let common = self.common_free + used.saturating_sub(own);
        self.common_free = common
            .checked_sub(blocks.saturating_sub(own))
            .filter(|_| blocks <= self.share_blocks)?;
        *used = blocks;
        Some(())
    }

    pub(crate) fn hold(&mut self, payload: Payload) {
        if payload.len > 0 {
            self.links[payload.first as usize][HOLDERS] += 1;
        }
    }

    /// Lets go of a payload. The last holder frees it.
    pub(crate) fn release(&mut self, payload: Payload) {
        let Some(last) = payload.blocks().checked_sub(1) else { return };
        let holders = &mut self.links[payload.first as usize][HOLDERS];
        *holders -= 1;
        if *holders == 0 {
            let last = (0..last).fold(payload.first, |block, _| self.links[block as usize][NEXT]);
            let share =
                core::mem::replace(&mut self.links[last as usize][NEXT], self.first_freed) ^ LAST;
            (self.first_freed, self.freed) = (payload.first, self.freed + payload.blocks());
            self.set_used(share, self.used[share as usize] - payload.blocks());
        }
    }

    /// Whether it holds these payloads, this often each, and nothing else.
    pub(crate) fn is_held_by(&self, holders: &BTreeMap<Payload, u32>) -> bool {
        let used = self.untouched - self.freed;
        let mut stored = holders.iter().filter(|(payload, _)| payload.len > 0);
        used == self.used.iter().sum()
            && used == stored.clone().map(|(payload, _)| payload.blocks()).sum()
            && stored.all(|(payload, &count)| self.links[payload.first as usize][HOLDERS] == count)
    }

    pub(crate) fn get(&self, payload: Payload) -> Stored<'_> {
        Stored { arena: self, payload }
    }
}

/// A payload is saved with its blocks' numbers, which is how its holders name it.
impl Put for Arena {
    fn put(&self, to: &mut Writer<'_>) {
        to.each((0..self.untouched).filter(|&it| self.is_first(it)), |to, first| {
            let last = self.chain(first).last().unwrap_or(first);
            to.put(self.links[last as usize][NEXT] ^ LAST);
            to.each(self.chain(first), |to, block| {
                to.put(block);
                to.raw(&self.bytes[block as usize * BLOCK_BYTES..][..BLOCK_BYTES]);
            });
        });
    }
}

impl Arena {
    /// Fills a new one. It holds each payload itself, until [`end_restoring`](Self::end_restoring).
    pub(super) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        let mut is_taken = filled(false, self.links.len())?;
        while let Some(share) =
            from.get_if(|it: &Option<u32>| it.is_none_or(|it| (it as usize) < self.used.len()))?
        {
            let mut previous = None;
            while let Some(block) = from.get::<Option<u32>>()? {
                sound(
                    is_taken
                        .get_mut(block as usize)
                        .is_some_and(|it| !core::mem::replace(it, true)),
                )?;
                sound(self.set_used(share, self.used[share as usize] + 1).is_some())?;
                self.bytes[block as usize * BLOCK_BYTES..][..BLOCK_BYTES]
                    .copy_from_slice(from.raw(BLOCK_BYTES)?);
                self.links[block as usize] = [share | LAST, previous.is_none().into()];
                previous
                    .replace(block)
                    .into_iter()
                    .for_each(|it| self.links[it as usize][NEXT] = block);
                self.untouched = self.untouched.max(block + 1);
            }
        }
        for block in (0..self.untouched).filter(|&it| !is_taken[it as usize]) {
            self.links[block as usize][NEXT] = core::mem::replace(&mut self.first_freed, block);
            self.freed += 1;
        }
        Ok(())
    }

    /// Holds a payload that a save names, if there is one such and it is no longer than it may be.
    pub(super) fn adopt(&mut self, payload: Payload, bytes_max: u32) -> Got {
        let Payload { first, len } = payload;
        let is_here = || {
            first < self.untouched
                && self.is_first(first)
                && self.chain(first).count() as u32 == payload.blocks()
        };
        sound(len == 0 || len <= bytes_max && is_here()).map(|()| self.hold(payload))
    }

    pub(super) fn end_restoring(&mut self) {
        for first in 0..self.untouched {
            if self.is_first(first) {
                self.release(Payload {
                    first,
                    len: (self.chain(first).count() * BLOCK_BYTES) as u32,
                });
            }
        }
    }

    fn is_first(&self, block: u32) -> bool {
        self.links[block as usize][HOLDERS] > 0
    }

    fn chain(&self, first: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(first), |&it| {
            Some(self.links[it as usize][NEXT]).filter(|&next| next < LAST)
        })
    }
}

/// A payload that can be written into a guest as a `list<u8>`.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    arena: &'a Arena,
    payload: Payload,
}

impl<'a> Stored<'a> {
    /// Each block's place in the payload, and its bytes.
    pub(crate) fn chunks(self) -> impl Iterator<Item = (usize, &'a [u8])> {
        let (arena, len) = (self.arena, self.payload.len as usize);
        (0..len).step_by(BLOCK_BYTES).scan(self.payload.first as usize, move |block, start| {
            let bytes = &arena.bytes[*block * BLOCK_BYTES..][..BLOCK_BYTES.min(len - start)];
            *block = arena.links[*block][NEXT] as usize;
            Some((start, bytes))
        })
    }

    /// `buffer` must be as long as any payload.
    pub(crate) fn copy_into(self, buffer: &mut [u8]) -> &[u8] {
        self.chunks()
            .for_each(|(start, bytes)| buffer[start..][..bytes.len()].copy_from_slice(bytes));
        &buffer[..self.payload.len as usize]
    }

    /// Writes the bytes from `first` on.
    pub(crate) fn lower_from(self, first: usize, to: Sink<'_>) -> Result<(), Trap> {
        let mut list = to.list((self.payload.len as usize).saturating_sub(first))?;
        self.chunks().filter(|(start, bytes)| start + bytes.len() > first).try_for_each(
            |(start, bytes)| {
                list.write_bytes(start.saturating_sub(first), &bytes[first.saturating_sub(start)..])
            },
        )
    }
}

impl Typed for Stored<'_> {
    const SHAPE: Shape = <[u8]>::SHAPE;
}

impl Lower for Stored<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        self.lower_from(0, to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes_of(arena: &Arena, payload: Payload) -> Vec<u8> {
        arena.get(payload).chunks().flat_map(|(_, bytes)| bytes).copied().collect()
    }

    #[test]
    fn a_full_share_leaves_the_others_theirs_and_an_empty_payload_needs_none() {
        let mut arena = Arena::new(2, ShareSize::whole(128)).unwrap();
        assert!(arena.store(Some(0), &[1; 65]).is_some());
        assert_eq!(arena.store(Some(0), &[2]), None);
        assert!(arena.store(Some(1), &[3; 128]).is_some());
        assert!(arena.store(None, &[]).is_some());
        assert_eq!(arena.store(None, &[4]), None);
    }

    #[test]
    fn those_who_take_the_common_part_leave_the_others_their_own_and_give_it_back() {
        let mut arena = Arena::new(3, ShareSize { own: 64, ..ShareSize::whole(192) }).unwrap();
        let first = arena.store(Some(0), &[1; 192]).unwrap();
        assert_eq!(arena.store(Some(0), &[1]), None);
        assert!(arena.store(Some(1), &[2; 192]).is_some());
        assert_eq!(arena.store(Some(2), &[3; 65]), None);
        assert!(arena.store(Some(2), &[3; 64]).is_some());
        arena.release(first);
        assert!(arena.store(Some(2), &[3; 128]).is_some());
        assert_eq!(arena.store(Some(0), &[1; 65]), None);
    }

    #[test]
    fn the_last_holder_frees_a_payload() {
        let mut arena = Arena::new(1, ShareSize::whole(64)).unwrap();
        let payload = arena.store(Some(0), b"once").unwrap();
        arena.hold(payload);
        arena.release(payload);
        assert_eq!(arena.store(Some(0), b"next"), None);
        arena.release(payload);
        assert!(arena.store(Some(0), b"next").is_some());
    }

    #[test]
    fn whatever_is_pinned_a_payload_fits_if_enough_blocks_are_free_and_reads_back_whole() {
        const BLOCKS: u32 = 32;
        let (mut arena, mut rng) =
            (Arena::new(1, ShareSize::whole(BLOCKS * 64)).unwrap(), fastrand::Rng::with_seed(1));
        let mut stored: Vec<(Payload, Vec<u8>)> = Vec::new();
        for _ in 0..2000 {
            let bytes: Vec<u8> = (0..rng.usize(1..400)).map(|_| rng.u8(..)).collect();
            let free = BLOCKS - stored.iter().map(|it| it.0.blocks()).sum::<u32>();
            let payload = arena.store(Some(0), &bytes);
            assert_eq!(payload.is_some(), bytes.len() <= free as usize * BLOCK_BYTES);
            match payload {
                Some(payload) => stored.push((payload, bytes)),
                None => arena.release(stored.swap_remove(rng.usize(..stored.len())).0),
            }
            assert!(stored.iter().all(|(payload, bytes)| bytes_of(&arena, *payload) == *bytes));
            assert!(arena.is_held_by(&stored.iter().map(|it| (it.0, 1)).collect()));
        }
    }
}
