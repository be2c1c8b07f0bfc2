//! Moves every address down by the [floor](super::stack), so that memory need not hold what is under it.
//!
//! An address under the floor wraps round to one that no memory has, and traps. The guest still sees
//! its own addresses and its own count of pages. What is inserted has no block, call or local.

use alloc::vec::Vec;

use wasm_encoder::{Encode, InstructionSink, SectionId};

use super::PAGE_BYTES;
use super::operators::{Operator, Operators, op};
use super::sections::{Entries, Sections};
use crate::LoadError;
use crate::room::{push_within_room, reserve_within_room};

/// More than is written for any one operator, besides its own bytes.
const INSERTED_BYTES_MAX: usize = 160;

/// Globals that are appended to hold an operand while the one under it is moved.
#[derive(Clone, Copy)]
enum Scratch {
    I32,
    I64,
    F32,
    F64,
    Length,
    Address,
}

/// Each of those as it is declared: its type, that it is mutable, and a constant of zero.
const SCRATCH_GLOBALS: [&[u8]; 6] = {
    const I32: &[u8] = b"\x7f\x01\x41\0\x0b";
    const I64: &[u8] = b"\x7e\x01\x42\0\x0b";
    [I32, I64, b"\x7d\x01\x43\0\0\0\0\x0b", b"\x7c\x01\x44\0\0\0\0\0\0\0\0\x0b", I32, I32]
};

pub(super) fn rewrite(module: &mut Sections<'_>, floor: u32) -> Result<(), LoadError> {
    let mut globals = Entries::default();
    SCRATCH_GLOBALS.iter().for_each(|global| globals.add().extend_from_slice(global));
    let first_scratch = super::imports::count(module, wasmparser::ExternalKind::Global)?
        + module.append(SectionId::Global, &globals)?;

    let mut shift = Shift { floor, first_scratch, out: Vec::new(), starts: Vec::new() };
    let mut code = Entries::default();
    for body in module.bodies()? {
        code.add_body(shift.body(body)?)?;
    }
    module.replace(SectionId::Code, &code)
}

struct Shift {
    floor: u32,
    first_scratch: u32,
    out: Vec<u8>,
    /// For the top few operands, where in `out` the code that computes each begins. At that point
    /// the operand under it is on top, and can be moved with no help from a global.
    starts: Vec<usize>,
}

impl Shift {
    fn body(&mut self, body: &[u8]) -> Result<&[u8], LoadError> {
        let (locals, mut operators) = Operators::of_body(body)?;
        self.out.clear();
        reserve_within_room(&mut self.out, body.len())?;
        self.out.extend_from_slice(locals);
        let mut is_top_nonzero = false;
        while let Some(operator) = operators.read()? {
            reserve_within_room(&mut self.out, operator.bytes.len() + INSERTED_BYTES_MAX)?;
            let start = self.out.len();
            match operator.code {
                op::I32_LOAD..=op::I64_STORE32 => self.access(&operator),
                op::MEMORY_SIZE => self.size(&operator),
                op::MEMORY_GROW => self.grow(&operator),
                op::MEMORY_COPY | op::MEMORY_FILL | op::MEMORY_INIT => {
                    self.bulk(&operator, is_top_nonzero);
                }
                _ => self.out.extend_from_slice(operator.bytes),
            }
            match operator.operand_count() {
                Some(0) => push_within_room(&mut self.starts, start)?,
                Some(count) => self.starts.truncate(self.starts.len().saturating_sub(count - 1)),
                None => self.starts.clear(),
            }
            is_top_nonzero = operator.code == op::I32_CONST && operator.immediate != 0;
        }
        Ok(&self.out)
    }

    /// An offset that reaches the floor takes the shift for free. A smaller one joins the address,
    /// whose sum with it then wraps only where the access would have trapped or is under the floor.
    fn access(&mut self, operator: &Operator<'_>) {
        let (offset, is_under) = operator.immediate.overflowing_sub(self.floor);
        if is_under {
            match (stored_in(operator.code), self.starts.last()) {
                (None, _) => self.add(offset),
                (Some(_), Some(&value)) => self.add_at(value, offset),
                (Some(scratch), None) => {
                    self.set(scratch).add(offset);
                    self.get(scratch);
                }
            }
        }
        self.out.extend_from_slice(operator.without_offset());
        if is_under { 0 } else { offset }.encode(&mut self.out);
    }

    /// The operands are a target, a source and a length. Only a `memory.copy` has two addresses.
    fn bulk(&mut self, operator: &Operator<'_>, has_length: bool) {
        let (is_copy, down) = (operator.code == op::MEMORY_COPY, self.floor.wrapping_neg());
        if let (true, &[.., source, length]) = (has_length, &self.starts[..]) {
            if is_copy {
                self.add_at(length, down);
            }
            self.add_at(source, down);
        } else {
            self.set(Scratch::Length);
            if is_copy {
                self.move_range();
            }
            self.set(Scratch::I32).move_range();
            self.get(Scratch::I32).get(Scratch::Length);
        }
        self.out.extend_from_slice(operator.bytes);
    }

    /// Rust's empty slices have addresses such as 1, which must not trap. Those become 0.
    fn move_range(&mut self) {
        let floor = self.floor as i32;
        self.set(Scratch::Address).get(Scratch::Address).sink().i32_const(floor).i32_sub();
        self.sink().i32_const(0);
        self.get(Scratch::Address).sink().i32_const(floor).i32_ge_u();
        self.get(Scratch::Length).sink().i32_or().select();
    }

    fn size(&mut self, operator: &Operator<'_>) {
        self.out.extend_from_slice(operator.bytes);
        self.bytes_to_pages();
    }

    /// A count of pages that overflows as bytes asks for all there are, and is refused as well.
    fn grow(&mut self, operator: &Operator<'_>) {
        const REFUSED: i32 = -1;
        self.set(Scratch::I32).get(Scratch::I32).sink().i32_const(PAGE_BYTES as i32).i32_mul();
        self.sink().i32_const(u32::MAX as i32);
        self.get(Scratch::I32).sink().i32_const(1 << 16).i32_lt_u().select();
        self.out.extend_from_slice(operator.bytes);
        self.set(Scratch::I32).get(Scratch::I32).bytes_to_pages();
        self.sink().i32_const(REFUSED);
        self.get(Scratch::I32).sink().i32_const(REFUSED).i32_ne().select();
    }

    /// The shifted memory counts bytes, and ends where a page of the guest's does.
    fn bytes_to_pages(&mut self) {
        let left_out = self.floor.div_ceil(PAGE_BYTES);
        self.sink().i32_const(PAGE_BYTES.ilog2() as i32).i32_shr_u();
        self.add(left_out);
    }

    /// Adds to the operand that is on top at this point of `out`.
    fn add_at(&mut self, point: usize, amount: u32) {
        let end = self.out.len();
        self.add(amount);
        let added = self.out.len() - end;
        self.out[point..].rotate_right(added);
    }

    fn add(&mut self, amount: u32) {
        self.sink().i32_const(amount as i32).i32_add();
    }

    fn set(&mut self, scratch: Scratch) -> &mut Self {
        let index = self.first_scratch + scratch as u32;
        self.sink().global_set(index);
        self
    }

    fn get(&mut self, scratch: Scratch) -> &mut Self {
        let index = self.first_scratch + scratch as u32;
        self.sink().global_get(index);
        self
    }

    fn sink(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.out)
    }
}

/// The global that can hold a store's value. A load has none.
fn stored_in(code: u16) -> Option<Scratch> {
    Some(match code {
        ..op::I32_STORE => return None,
        op::I32_STORE | op::I32_STORE8 | op::I32_STORE16 => Scratch::I32,
        op::F32_STORE => Scratch::F32,
        op::F64_STORE => Scratch::F64,
        _ => Scratch::I64,
    })
}
