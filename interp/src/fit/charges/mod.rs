//! Makes a function pay for the path that it takes.
//!
//! wasmi charges at the start of each function, `loop` and arm of an `if`, for all that lies inside,
//! whether it runs or not. So the engine prices every operator at nothing but `nop`, which compiles
//! to nothing, and `nop`s are put where fuel is due. `loop nop* end` charges anywhere.
//!
//! An operator is always paid for before it runs. Code that a later stage inserts is free.

mod plan;
mod prices;
mod scan;

use alloc::vec::Vec;

use wasm_encoder::Encode;
use wasmparser::BinaryReader;

pub(crate) use prices::engine_prices;
#[cfg(feature = "probes")]
pub(super) use prices::price;

use super::operators::op::{BR, EMPTY_BLOCK, END, IF, LOOP, NOP};
use crate::LoadError;
use crate::room::reserve_within_room;
use scan::{Flow, Kind, Point, Scanner};

/// The most that one charge adds to a body, besides its `nop`s.
const WRAPPING_BYTES_MAX: usize = 4;

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub(super) struct Charger {
    scanner: Scanner,
    out: Vec<u8>,
}

impl Charger {
    /// Gives a valid body with its charges in it, in time and memory in proportion to its length.
    pub(super) fn charge(&mut self, body: &[u8]) -> Result<&[u8], LoadError> {
        let Self { scanner, out } = self;
        let Flow { points, labels } = scanner.scan(body)?;
        plan::plan(points, labels);
        points.retain(|point| point.nops > 0 || matches!(point.kind, Kind::Nop));

        let added = points.iter().map(|point| usize::from(point.nops) + WRAPPING_BYTES_MAX);
        out.clear();
        reserve_within_room(out, added.fold(body.len(), usize::saturating_add))?;
        let mut copied = 0;
        for point in points {
            let [start, end] = point.operator.map(|at| at as usize);
            out.extend_from_slice(&body[copied..start]);
            write(point, &body[start..end], out)?;
            copied = end;
        }
        out.extend_from_slice(&body[copied..]);
        Ok(out)
    }
}

/// Writes the operator that a run starts after, with the charge that is due there.
fn write(point: &Point, operator: &[u8], out: &mut Vec<u8>) -> Result<(), LoadError> {
    let nops = |out: &mut Vec<u8>| out.resize(out.len() + usize::from(point.nops), NOP as u8);
    match point.kind {
        Kind::Nop => {}
        // wasmi charges here in any case.
        Kind::Head | Kind::Then | Kind::Else => {
            out.extend_from_slice(operator);
            nops(out);
        }
        Kind::Fork if point.is_due_when_taken => {
            let depth = BinaryReader::new(&operator[1..], 0).read_var_u32();
            out.extend_from_slice(&[IF as u8, EMPTY_BLOCK]);
            nops(out);
            out.push(BR as u8);
            (depth.map_err(LoadError::of_parser)? + 1).encode(out);
            out.push(END as u8);
        }
        _ => {
            out.extend_from_slice(operator);
            out.extend_from_slice(&[LOOP as u8, EMPTY_BLOCK]);
            nops(out);
            out.push(END as u8);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn charged(operators: &[u8]) -> Result<Vec<u8>, LoadError> {
        Charger::default().charge(&[&[0], operators].concat()).map(Vec::from)
    }

    /// Validation refuses these first, unless another crate turns on more of wasmi's features.
    #[test]
    fn an_operator_that_is_not_known_is_refused_even_in_dead_code() {
        assert!(charged(b"\0\xfc\x07\x0b").is_ok());
        for unknown in [b"\x06\0", b"\x14\0", b"\xfb\0", b"\xfc\x17", b"\xfd\x0c", b"\xfe\x03"] {
            assert!(charged(&[&[0], &unknown[..], &[END as u8]].concat()).is_err(), "{unknown:x?}");
        }
    }

    #[test]
    fn the_dearest_code_grows_by_a_bounded_factor() {
        // (block (br_if 0 (local.get 0)) (loop) … return), and then square roots.
        let branches = b"\x20\0\x0d\0\x03\x40\x0b".repeat(1000);
        let shared = [b"\x02\x40", &branches[..], b"\x0f\x0b", &[0x9f; 9], b"\x0b"].concat();
        let roots = [&[0x9f; 1000][..], b"\x0b"].concat();
        for body in [shared, roots] {
            let factor = charged(&body).unwrap().len() / body.len();
            assert!((8..16).contains(&factor), "{factor}");
        }
    }
}
