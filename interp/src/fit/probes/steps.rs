//! A function as its author built it: its operators, and the blocks that they form.

use alloc::vec::Vec;

use crate::LoadError;
use crate::fit::charges::price;
use crate::fit::operators::op::*;
use crate::fit::operators::{Operator, Operators};
use crate::room::push_within_room;

/// One operator of a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// Its offset in the file.
    pub site: u32,
    /// What it costs, before charges are rounded.
    pub price: u32,
    /// Whether it is the first of a block. A block runs to its end unless it traps, and ends at a call.
    pub starts_block: bool,
    /// The function that it calls by index, if it does.
    pub callee: Option<u32>,
    /// The name of the instruction, if it is one whose fuel follows the bytes that it moves.
    pub bulk: Option<&'static str>,
    pub(super) code: u16,
}

/// The steps of a valid body, with its locals, that begins at `offset` in its file.
pub fn steps(body: &[u8], offset: u32) -> Result<Vec<Step>, LoadError> {
    let (locals, mut operators) = Operators::of_body(body)?;
    let (mut steps, mut starts_block) = (Vec::new(), true);
    let mut site = offset + locals.len() as u32;
    // The fitted function lacks these `nop`s, and has more such loops that look no different.
    let mut in_empty_loop = false;
    while let Some(operator @ Operator { code, immediate, bytes }) = operators.read()? {
        in_empty_loop |= starts_empty_loop(&operator, &operators);
        if !in_empty_loop && code != NOP {
            let callee = matches!(code, CALL | RETURN_CALL).then_some(immediate);
            let step =
                Step { site, price: price(code), starts_block, callee, bulk: bulk(code), code };
            push_within_room(&mut steps, step)?;
            starts_block = matches!(code, UNREACHABLE | LOOP..=RETURN_CALL_INDIRECT);
        }
        in_empty_loop &= code != END;
        site += bytes.len() as u32;
    }
    Ok(steps)
}

/// Whether it opens `loop nop* end`, which is how a charge looks.
pub(super) fn starts_empty_loop(operator: &Operator<'_>, rest: &Operators<'_>) -> bool {
    let mut rest = rest.clone();
    let mut codes = core::iter::from_fn(|| Some(rest.read().ok()??.code));
    operator.code == LOOP && codes.find(|&code| code != NOP) == Some(END)
}

/// Whether it can trap, other than as a call or a bulk instruction.
pub(super) fn may_trap(code: u16) -> bool {
    const TABLE_GET: u16 = 0x25;
    const I32_TRUNC_F32_S: u16 = 0xa8;
    const I32_TRUNC_F64_U: u16 = 0xab;
    const I64_TRUNC_F32_S: u16 = 0xae;
    const I64_TRUNC_F64_U: u16 = 0xb1;
    matches!(
        code,
        UNREACHABLE
            | TABLE_GET..=I64_STORE32
            | I32_DIV_S..=I32_REM_U
            | I64_DIV_S..=I64_REM_U
            | I32_TRUNC_F32_S..=I32_TRUNC_F64_U
            | I64_TRUNC_F32_S..=I64_TRUNC_F64_U
    )
}

/// Whether it is one that the other stages neither add nor drop, but in the shapes that the probes know.
pub(super) fn is_landmark(code: u16) -> bool {
    matches!(code, BLOCK..=RETURN_CALL_INDIRECT) || may_trap(code) || bulk(code).is_some()
}

fn bulk(code: u16) -> Option<&'static str> {
    Some(match code {
        MEMORY_GROW => "memory.grow",
        MEMORY_INIT => "memory.init",
        MEMORY_COPY => "memory.copy",
        MEMORY_FILL => "memory.fill",
        TABLE_INIT => "table.init",
        TABLE_COPY => "table.copy",
        TABLE_GROW => "table.grow",
        TABLE_FILL => "table.fill",
        _ => return None,
    })
}
