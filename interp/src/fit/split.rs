//! Splits a long `memory.copy` or `memory.fill`, so that a call can be paused inside it.
//!
//! This covers a module's first memory, which is the one that compilers use.

use alloc::vec::Vec;

use wasm_encoder::{BlockType, Encode, InstructionSink, SectionId};
use wasmparser::ExternalKind;

use super::imports;
use super::operators::Operators;
use super::operators::op::{I32_CONST, LOCAL_GET, LOCAL_TEE, NOP};
use super::sections::{Entries, Sections};
use crate::LoadError;
use crate::room::reserve_within_room;

/// The most bytes that one instruction moves.
const PIECE_BYTES: i32 = 32 << 10;
/// The most that a test of the length adds to a body.
const GUARD_BYTES_MAX: usize = 48;

const COPY: &[u8] = b"\xfc\x0a\0\0";
const FILL: &[u8] = b"\xfc\x0b\0";
/// `(func (param i32 i32 i32))`, and one that also gives three.
const TYPES: [&[u8]; 2] = [b"\x60\x03\x7f\x7f\x7f\0", b"\x60\x03\x7f\x7f\x7f\x03\x7f\x7f\x7f"];

pub(super) fn is_split(operator: &[u8]) -> bool {
    [COPY, FILL].contains(&operator)
}

/// Sends each instruction that may be long to a function that does it in pieces.
pub(super) struct Splitter {
    first_type: u32,
    first_helper: u32,
    /// The instruction that each such function stands for.
    helpers: Vec<&'static [u8]>,
    out: Vec<u8>,
}

impl Splitter {
    pub(super) fn new(module: &Sections<'_>) -> Result<Self, LoadError> {
        let imported = imports::count(module, ExternalKind::Func)?;
        Ok(Self {
            first_type: module.count(SectionId::Type)?,
            first_helper: imported + module.count(SectionId::Function)?,
            helpers: Vec::new(),
            out: Vec::new(),
        })
    }

    /// Gives the body with its long instructions sent there. What this inserts takes no fuel.
    pub(super) fn split<'a>(&'a mut self, body: &'a [u8]) -> Result<&'a [u8], LoadError> {
        if !body.contains(&COPY[0]) {
            return Ok(body);
        }
        let (locals, mut operators) = Operators::of_body(body)?;
        self.out.clear();
        reserve_within_room(&mut self.out, body.len())?;
        self.out.extend_from_slice(locals);
        let mut length = (NOP, 0);
        while let Some(operator) = operators.read()? {
            reserve_within_room(&mut self.out, operator.bytes.len() + GUARD_BYTES_MAX)?;
            let is_short = matches!(length, (I32_CONST, bytes) if bytes <= PIECE_BYTES as u32);
            match [COPY, FILL].into_iter().find(|&bulk| bulk == operator.bytes) {
                Some(bulk) if !is_short => self.send(bulk, length),
                _ => self.out.extend_from_slice(operator.bytes),
            }
            length = (operator.code, operator.immediate);
        }
        Ok(&self.out)
    }

    /// `length` is the code and the immediate of the operator before.
    fn send(&mut self, bulk: &'static [u8], length: (u16, u32)) {
        if !self.helpers.contains(&bulk) {
            self.helpers.push(bulk);
        }
        let helper = self.first_helper + u32::from(self.helpers[0] != bulk);
        let mut code = InstructionSink::new(&mut self.out);
        let (LOCAL_GET | LOCAL_TEE, local) = length else {
            code.call(helper);
            return;
        };
        // Most copies are short, and a call would double their time.
        let [both, short] = [0, 1].map(|index| BlockType::FunctionType(self.first_type + index));
        code.block(both).block(short).local_get(local).i32_const(PIECE_BYTES).i32_gt_u().br_if(0);
        self.out.extend_from_slice(bulk);
        InstructionSink::new(&mut self.out).br(1).end().call(helper).end();
    }

    /// Declares the functions that are needed, and gives their bodies.
    pub(super) fn finish(self, module: &mut Sections<'_>) -> Result<Vec<Vec<u8>>, LoadError> {
        if !self.helpers.is_empty() {
            let (mut types, mut functions) = (Entries::default(), Entries::default());
            TYPES.iter().for_each(|ty| types.add().extend_from_slice(ty));
            self.helpers.iter().for_each(|_| self.first_type.encode(functions.add()));
            module.append(SectionId::Type, &types)?;
            module.append(SectionId::Function, &functions)?;
        }
        Ok(self.helpers.into_iter().map(in_pieces).collect())
    }
}

/// The body of a function that does what `bulk` does. It traps as that would, before it writes.
fn in_pieces(bulk: &[u8]) -> Vec<u8> {
    // A fill has its value in place of a source, and moves only its destination.
    const TO: u32 = 0;
    const FROM: u32 = 1;
    const LENGTH: u32 = 2;
    let moving = if bulk == COPY { TO..=FROM } else { TO..=TO };
    // A piece that starts `LENGTH` bytes in, or else at the start.
    let piece = |body: &mut Vec<u8>, is_at_end: bool, bytes: i32| {
        let mut code = InstructionSink::new(body);
        for operand in [TO, FROM] {
            code.local_get(operand);
            if is_at_end && moving.contains(&operand) {
                code.local_get(LENGTH).i32_add();
            }
        }
        code.i32_const(bytes);
        body.extend_from_slice(bulk);
    };

    let mut body = Vec::from([0]);
    let mut code = InstructionSink::new(&mut body);
    code.block(BlockType::Empty).local_get(LENGTH).i32_const(PIECE_BYTES).i32_le_u().br_if(0);
    for operand in moving.clone() {
        // An end that wraps around is left to the last instruction.
        code.local_get(operand).local_get(LENGTH).i32_add().local_get(LENGTH).i32_lt_u().br_if(0);
    }
    piece(&mut body, true, 0);

    // Where the two overlap, each byte must be read before it is written.
    let mut code = InstructionSink::new(&mut body);
    code.loop_(BlockType::Empty);
    code.local_get(LENGTH).i32_const(PIECE_BYTES).i32_sub().local_set(LENGTH);
    code.local_get(TO).local_get(FROM).i32_gt_u().if_(BlockType::Empty);
    piece(&mut body, true, PIECE_BYTES);
    InstructionSink::new(&mut body).else_();
    piece(&mut body, false, PIECE_BYTES);
    let mut code = InstructionSink::new(&mut body);
    for operand in moving.clone() {
        code.local_get(operand).i32_const(PIECE_BYTES).i32_add().local_set(operand);
    }
    code.end().local_get(LENGTH).i32_const(PIECE_BYTES).i32_gt_u().br_if(0).end().end();

    code.local_get(TO).local_get(FROM).local_get(LENGTH);
    body.extend_from_slice(bulk);
    InstructionSink::new(&mut body).end();
    body
}
