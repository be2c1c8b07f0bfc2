//! Where a bus keeps payloads: once each, however many halves hear them.
//!
//! A payload is a chain of equal blocks, so a slow reader that pins one never fragments the rest.
//! Each raiser has blocks of its own.

use alloc::{collections::BTreeMap, vec::Vec};

use pipit_interp::room::{NoRoom, filled, reserved};
use pipit_interp::{Lower, Shape, Sink, Trap, Typed};

use crate::base::Limits;

const BLOCK_BYTES: usize = Limits::ARENA_BLOCK_BYTES;

/// Bytes in an arena. An empty payload takes no block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Payload {
    first: u32,
    len: u32,
}

impl Payload {
    fn blocks(self) -> u32 {
        self.len.div_ceil(BLOCK_BYTES as u32)
    }
}

struct Share {
    /// The head of a chain of `freed` blocks that were used before.
    first_freed: u32,
    freed: u32,
    /// The blocks from here on have never been used, so their pages may not even be mapped.
    untouched: u32,
}

pub(crate) struct Arena {
    bytes: Vec<u8>,
    /// For each block: the next one, and how many hold the payload that starts there.
    links: Vec<[u32; 2]>,
    shares: Vec<Share>,
    share_blocks: u32,
}

const NEXT: usize = 0;
const HOLDERS: usize = 1;

impl Arena {
    pub(crate) fn new(shares: u32, share_bytes: u32) -> Result<Self, NoRoom> {
        let share_blocks = share_bytes.div_ceil(BLOCK_BYTES as u32);
        let blocks = (shares as usize).saturating_mul(share_blocks as usize);
        let mut arena = Self {
            bytes: filled(0, blocks.saturating_mul(BLOCK_BYTES))?,
            links: filled([0; 2], blocks)?,
            shares: reserved(shares as usize)?,
            share_blocks,
        };
        let share = |index| Share { first_freed: 0, freed: 0, untouched: index * share_blocks };
        arena.shares.extend((0..shares).map(share));
        Ok(arena)
    }

    /// Copies `bytes` into a share, with one holder. `None` if they do not fit.
    pub(crate) fn store(&mut self, share: Option<u32>, bytes: &[u8]) -> Option<Payload> {
        let mut payload = Payload { first: 0, len: bytes.len().try_into().ok()? };
        if bytes.is_empty() {
            return Some(payload);
        }
        let end = (share? + 1) * self.share_blocks;
        let share = &mut self.shares[share? as usize];
        if payload.blocks() > share.freed + (end - share.untouched) {
            return None;
        }
        for chunk in bytes.chunks(BLOCK_BYTES).rev() {
            let block = if share.freed > 0 { share.first_freed } else { share.untouched };
            if share.freed > 0 {
                (share.first_freed, share.freed) =
                    (self.links[block as usize][NEXT], share.freed - 1);
            } else {
                share.untouched += 1;
            }
            self.bytes[block as usize * BLOCK_BYTES..][..chunk.len()].copy_from_slice(chunk);
            self.links[block as usize] = [payload.first, 1];
            payload.first = block;
        }
        Some(payload)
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
            let share = &mut self.shares[(payload.first / self.share_blocks) as usize];
            self.links[last as usize][NEXT] = share.first_freed;
            (share.first_freed, share.freed) = (payload.first, share.freed + payload.blocks());
        }
    }

    /// Whether it holds these payloads, this often each, and nothing else.
    pub(crate) fn is_held_by(&self, holders: &BTreeMap<Payload, u32>) -> bool {
        let shares = (0..).zip(&self.shares);
        let used: u32 =
            shares.map(|(index, it)| it.untouched - index * self.share_blocks - it.freed).sum();
        let mut stored = holders.iter().filter(|(payload, _)| payload.len > 0);
        used == stored.clone().map(|(payload, _)| payload.blocks()).sum()
            && stored.all(|(payload, &count)| self.links[payload.first as usize][HOLDERS] == count)
    }

    pub(crate) fn get(&self, payload: Payload) -> Stored<'_> {
        Stored { arena: self, payload }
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
        let mut arena = Arena::new(2, 128).unwrap();
        assert!(arena.store(Some(0), &[1; 65]).is_some());
        assert_eq!(arena.store(Some(0), &[2]), None);
        assert!(arena.store(Some(1), &[3; 128]).is_some());
        assert!(arena.store(None, &[]).is_some());
        assert_eq!(arena.store(None, &[4]), None);
    }

    #[test]
    fn the_last_holder_frees_a_payload() {
        let mut arena = Arena::new(1, 64).unwrap();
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
            (Arena::new(1, BLOCKS * 64).unwrap(), fastrand::Rng::with_seed(1));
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
