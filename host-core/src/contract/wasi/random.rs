//! `wasi:random`: a stream for each instance, from the session's seed. None of it is secret.

use pipit_interp::{List, Lower, Shape, Sink, Trap, Typed};
use xxhash_rust::xxh64::xxh64;

use crate::base::{Fault, cost};
use crate::contract::host::Host;
use crate::contract::import::{Caller, Interface, Plain, import};

/// The most that one call gives.
const BYTES_MAX: u64 = 16 << 10;

pub(super) const RANDOM: Interface = Interface::new(
    "wasi:random/random@0.2.0",
    &[import!("get-random-bytes", bytes), import!("get-random-u64", number)],
);
pub(super) const INSECURE: Interface = Interface::new(
    "wasi:random/insecure@0.2.0",
    &[import!("get-insecure-random-bytes", bytes), import!("get-insecure-random-u64", number)],
);
pub(super) const INSECURE_SEED: Interface =
    Interface::new("wasi:random/insecure-seed@0.2.0", &[import!("insecure-seed", seed)]);

fn number(host: &mut Host<'_>, caller: Caller, (): ()) -> Plain<u64> {
    let counter = &mut host.realms[caller.half].random;
    *counter = counter.wrapping_add(1);
    Ok(xxh64(&[], *counter))
}

fn seed(host: &mut Host<'_>, caller: Caller, (): ()) -> Plain<(u64, u64)> {
    Ok((number(host, caller, ())?, number(host, caller, ())?))
}

/// Bytes that are made as they are written.
struct Noise {
    seed: u64,
    len: usize,
}

impl Typed for Noise {
    const SHAPE: Shape = List::<u8>::SHAPE;
}

impl Lower for Noise {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let mut list = to.list(self.len)?;
        (0..self.len).step_by(8).try_for_each(|start| {
            let word = xxh64(&(start as u64).to_le_bytes(), self.seed).to_le_bytes();
            list.write_bytes(start, &word[..8.min(self.len - start)])
        })
    }
}

fn bytes(host: &mut Host<'_>, caller: Caller, (len,): (u64,)) -> Plain<Noise> {
    if len > BYTES_MAX {
        return Err(Fault::Sandbox(
            "it asked for more than the limit of 16 KiB of random bytes at once",
        ));
    }
    host.cx.work += len * cost::TEXT_BYTE / 2;
    Ok(Noise { seed: number(host, caller, ())?, len: len as usize })
}
