//! Copies a fitted body so that it costs the same fuel, and has room for a probe's operands.

use alloc::vec::Vec;

use wasm_encoder::InstructionSink;

use super::OPERANDS;
use crate::fit::operators::Operator;
use crate::fit::operators::op::*;
use crate::room::reserve_within_room;
use crate::{FuelModel, LoadError};

/// More than is written for any one operator, with its probes, besides its own bytes.
const INSERTED_BYTES_MAX: usize = 512;

pub(super) struct Writer {
    out: Vec<u8>,
    model: FuelModel,
    /// Whether the operand stack may be higher than it was at the last padding.
    has_risen: bool,
}

impl Writer {
    pub(super) fn new(locals: &[u8], model: FuelModel) -> Self {
        Self { out: locals.into(), model, has_risen: true }
    }

    pub(super) fn copy(&mut self, operator: &Operator<'_>) -> Result<(), LoadError> {
        reserve_within_room(&mut self.out, operator.bytes.len() + INSERTED_BYTES_MAX)?;
        let only_pushes = operator.operand_count() == Some(0);
        // This compiles to nothing, but wasmi sizes a frame by the highest that its stack has been.
        if self.has_risen && !only_pushes {
            (0..OPERANDS).for_each(|_| _ = self.code().i32_const(0));
            (0..OPERANDS).for_each(|_| _ = self.code().drop());
        }
        let never_rises = operator.operand_count().is_some()
            || matches!(operator.code, NOP | BLOCK | LOCAL_SET | I32_STORE..=I64_STORE32);
        self.has_risen = only_pushes || !never_rises;
        if self.model.is_first() {
            self.out.resize(self.out.len() + first_price(operator.code), NOP as u8);
        }
        if !self.model.is_first() || operator.code != NOP {
            self.out.extend_from_slice(operator.bytes);
        }
        Ok(())
    }

    pub(super) fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.out)
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.out
    }
}

/// The prices of the first model, which never change, by an operator's code.
fn first_price(code: u16) -> usize {
    match code {
        NOP | DROP | BLOCK | LOOP | ELSE | END | RETURN | UNREACHABLE => 0,
        BR | BR_IF | BR_TABLE | F32_CEIL..=F32_NEAREST | F64_CEIL..=F64_NEAREST => 4,
        I32_DIV_S..=I32_REM_U | I64_DIV_S..=I64_REM_U | F32_DIV | F64_DIV => 4,
        MEMORY_INIT | MEMORY_COPY | MEMORY_FILL | TABLE_INIT | TABLE_COPY | TABLE_FILL => 16,
        CALL | RETURN_CALL => 24,
        CALL_INDIRECT | RETURN_CALL_INDIRECT | F32_SQRT | F64_SQRT => 28,
        MEMORY_GROW => 48,
        TABLE_GROW => 144,
        _ => 1,
    }
}
