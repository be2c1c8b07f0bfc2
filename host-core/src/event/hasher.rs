//! XXH64 with seed 0. It is written out because a save holds its state, which libraries keep private.

use crate::base::save::{Bits, Get, Got, Known, Put, Reader, Writer};

const PRIMES: [u64; 5] = [
    0x9e37_79b1_85eb_ca87,
    0xc2b2_ae3d_27d4_eb4f,
    0x1656_67b1_9e37_79f9,
    0x85eb_ca77_c2b2_ae63,
    0x27d4_eb2f_1656_67c5,
];
const STRIPE_BYTES: usize = 32;

pub(super) struct Hasher {
    lanes: [u64; 4],
    length: u64,
    /// Its start holds what has come since the last whole stripe.
    stripe: [u8; STRIPE_BYTES],
}

impl Default for Hasher {
    fn default() -> Self {
        let lanes = [PRIMES[0].wrapping_add(PRIMES[1]), PRIMES[1], 0, PRIMES[0].wrapping_neg()];
        Self { lanes, length: 0, stripe: [0; _] }
    }
}

impl Hasher {
    pub(super) fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let held = self.held().len();
            let (piece, rest) = bytes.split_at(bytes.len().min(STRIPE_BYTES - held));
            self.stripe[held..][..piece.len()].copy_from_slice(piece);
            (self.length, bytes) = (self.length + piece.len() as u64, rest);
            if held + piece.len() == STRIPE_BYTES {
                for (lane, word) in self.lanes.iter_mut().zip(self.stripe.as_chunks().0) {
                    *lane = mix(*lane, u64::from_le_bytes(*word));
                }
            }
        }
    }

    pub(super) fn digest(&self) -> u64 {
        let fold = |hash: u64, bits, by: usize, plus| {
            hash.rotate_left(bits).wrapping_mul(PRIMES[by]).wrapping_add(plus)
        };
        let mut hash = PRIMES[4];
        if self.length >= STRIPE_BYTES as u64 {
            let turned =
                self.lanes.iter().zip([1, 7, 12, 18]).map(|(lane, bits)| lane.rotate_left(bits));
            hash = turned.fold(0, u64::wrapping_add);
            hash =
                self.lanes.iter().fold(hash, |hash, &it| fold(hash ^ mix(0, it), 0, 0, PRIMES[3]));
        }
        hash = hash.wrapping_add(self.length);
        let (words, rest) = self.held().as_chunks();
        let (halves, bytes) = rest.as_chunks();
        for word in words {
            hash = fold(hash ^ mix(0, u64::from_le_bytes(*word)), 27, 0, PRIMES[3]);
        }
        for half in halves {
            hash = fold(
                hash ^ u64::from(u32::from_le_bytes(*half)).wrapping_mul(PRIMES[0]),
                23,
                1,
                PRIMES[2],
            );
        }
        for &byte in bytes {
            hash = fold(hash ^ u64::from(byte).wrapping_mul(PRIMES[4]), 11, 0, 0);
        }
        hash = (hash ^ hash >> 33).wrapping_mul(PRIMES[1]);
        hash = (hash ^ hash >> 29).wrapping_mul(PRIMES[2]);
        hash ^ hash >> 32
    }

    fn held(&self) -> &[u8] {
        &self.stripe[..(self.length % STRIPE_BYTES as u64) as usize]
    }
}

fn mix(lane: u64, word: u64) -> u64 {
    lane.wrapping_add(word.wrapping_mul(PRIMES[1])).rotate_left(31).wrapping_mul(PRIMES[0])
}

impl Put for Hasher {
    fn put(&self, to: &mut Writer<'_>) {
        to.put((self.lanes.map(Bits), self.length));
        to.raw(self.held());
    }
}

impl Get<Known> for Hasher {
    fn get(from: &mut Reader<'_>) -> Got<Self> {
        let (lanes, length): ([Bits; _], _) = from.get()?;
        let mut hasher = Self { lanes: lanes.map(|it| it.0), length, stripe: [0; _] };
        let held = from.raw(hasher.held().len())?;
        hasher.stripe[..held.len()].copy_from_slice(held);
        Ok(hasher)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    #[test]
    fn it_is_xxh64_however_the_bytes_are_split() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let (bytes, mut hasher) =
                (Vec::from_iter((0..length).map(|_| rng.u8(..))), super::Hasher::default());
            bytes.chunks(rng.usize(1..80)).for_each(|piece| hasher.update(piece));
            assert_eq!(hasher.digest(), xxhash_rust::xxh64::xxh64(&bytes, 0), "{length} bytes");
        }
    }
}
