//! What must be known of a function to copy it into another.

use alloc::vec::Vec;

use wasmparser::{BinaryReader, FuncType, FunctionBody, ValType};

use crate::LoadError;
use crate::fit::operators::op::*;
use crate::fit::operators::{Operator, Operators};
use crate::room::push_within_room;

/// A function with more, with its parameters, is never copied.
pub(super) const LOCALS_MAX: usize = 31;
/// Stands for the locals that have been written, where no path leads. No local has its top bit.
const UNREACHED: u32 = u32::MAX;

pub(super) struct Function<'a> {
    pub(super) type_index: u32,
    pub(super) ty: &'a FuncType,
    /// The bytes that declare its locals, and then its operators.
    pub(super) declarations: &'a [u8],
    pub(super) operators: Operators<'a>,
    /// Without its parameters.
    pub(super) local_count: u32,
    /// Whether it is neither copied nor copied into. A recursion would run out of stack sooner with a
    /// larger frame, and wasmi bills the charges in dead code to the code around it.
    pub(super) is_left_alone: bool,
    /// `None` if it cannot be copied.
    pub(super) copy: Option<Copyable>,
}

pub(super) struct Copyable {
    /// The code of the type of each parameter and local.
    pub(super) types: Vec<u8>,
    /// The code of its result's type, as a block has it.
    pub(super) result: u8,
    /// How many of its operators take room once they are compiled.
    pub(super) size: usize,
    /// A bit for each local that it writes anywhere.
    pub(super) written: u32,
    /// A bit for each that it may read before it has written it.
    pub(super) read_first: u32,
    /// Whether wasmi may take what it leaves at its end for a constant.
    pub(super) may_give_constant: bool,
}

/// Which locals are sure to have been written, as a block is entered and as it is left.
struct Block {
    code: u16,
    at_start: u32,
    at_end: u32,
}

impl<'a> Function<'a> {
    /// `note_call` is given each of its calls.
    pub(super) fn read(
        type_index: u32,
        ty: &'a FuncType,
        body: &'a [u8],
        mut note_call: impl FnMut(&Operator<'_>) -> Result<(), LoadError>,
    ) -> Result<Self, LoadError> {
        let (declarations, operators) = Operators::of_body(body)?;
        let (mut types, mut local_count) = (Vec::new(), 0);
        let mut add = |count: u32, ty| {
            let count = (count as usize).min((LOCALS_MAX + 1).saturating_sub(types.len()));
            types.resize(types.len() + count, code_of(ty));
        };
        ty.params().iter().for_each(|&ty| add(1, ty));
        let groups = FunctionBody::new(BinaryReader::new(body, 0)).get_locals_reader();
        for group in groups.map_err(LoadError::of_parser)? {
            let (count, ty) = group.map_err(LoadError::of_parser)?;
            local_count += count;
            add(count, ty);
        }
        let result = match *ty.results() {
            [] => EMPTY_BLOCK,
            [ty] => code_of(ty),
            _ => NO_NUMBER,
        };
        let mut can_copy =
            types.len() <= LOCALS_MAX && !types.contains(&NO_NUMBER) && result != NO_NUMBER;
        let mut copy = Copyable {
            types,
            result,
            size: 0,
            written: 0,
            read_first: 0,
            may_give_constant: false,
        };

        let mut blocks = Vec::from([Block { code: BLOCK, at_start: 0, at_end: UNREACHED }]);
        let (mut rest, mut set, mut last) = (operators.clone(), 0, NOP);
        // Whether the operand on top is true, if it is a constant.
        let (mut truth, mut is_left_alone) = (None, false);
        while let Some(operator) = rest.read()? {
            let Operator { code, immediate, .. } = operator;
            if let CALL..=RETURN_CALL_INDIRECT = code {
                note_call(&operator)?;
                is_left_alone |= set == UNREACHED;
            }
            is_left_alone |=
                matches!((code, truth), (BR_IF, Some(true)) | (IF | BR_TABLE, Some(_)));
            truth = match code {
                I32_CONST => Some(immediate != 0),
                I32_EQZ => truth.map(|it| !it),
                _ => None,
            };
            can_copy &= !matches!(code, RETURN_CALL | RETURN_CALL_INDIRECT);
            set = copy.follow(&operator, set, &mut blocks)?;
            copy.may_give_constant = result != EMPTY_BLOCK
                && !matches!(last, LOCAL_GET | CALL | I32_LOAD..I32_STORE | UNREACHABLE);
            last = code;
        }
        // After one that never returns, wasmi would bill the caller's later charges to an earlier one.
        let copy = Some(copy).filter(|_| can_copy && set != UNREACHED);
        Ok(Self { type_index, ty, declarations, operators, local_count, is_left_alone, copy })
    }
}

impl Copyable {
    /// Takes the locals that are sure to have been written before an operator, and gives those after it.
    #[inline]
    fn follow(
        &mut self,
        operator: &Operator<'_>,
        set: u32,
        blocks: &mut Vec<Block>,
    ) -> Result<u32, LoadError> {
        let &Operator { code, immediate, .. } = operator;
        self.size += usize::from(!matches!(code, NOP | BLOCK | END | LOCAL_GET | I32_CONST));
        let local = if immediate < LOCALS_MAX as u32 { 1 << immediate } else { 0 };
        let mut branch = |depth: u32| {
            if let Some(block) = blocks.iter_mut().nth_back(depth as usize) {
                block.at_end &= set;
            }
        };
        Ok(match code {
            LOCAL_GET => {
                self.read_first |= local & !set;
                set
            }
            LOCAL_SET | LOCAL_TEE => {
                self.written |= local;
                set | local
            }
            BR_IF => {
                branch(immediate);
                set
            }
            BR => {
                branch(immediate);
                UNREACHED
            }
            BR_TABLE => {
                self.size += immediate as usize;
                let mut targets = BinaryReader::new(&operator.bytes[1..], 0);
                core::iter::from_fn(|| targets.read_var_u32().ok()).skip(1).for_each(branch);
                UNREACHED
            }
            RETURN => {
                blocks[0].at_end &= set;
                UNREACHED
            }
            UNREACHABLE | RETURN_CALL | RETURN_CALL_INDIRECT => UNREACHED,
            BLOCK | LOOP | IF => {
                push_within_room(blocks, Block { code, at_start: set, at_end: UNREACHED })?;
                set
            }
            ELSE => blocks.last_mut().map_or(set, |block| {
                (block.code, block.at_end) = (ELSE, block.at_end & set);
                block.at_start
            }),
            END => match blocks.pop() {
                Some(Block { code: BLOCK | ELSE, at_end, .. }) => set & at_end,
                Some(Block { code: IF, at_start, .. }) => at_start,
                _ => set,
            },
            _ => set,
        })
    }
}

/// In place of the code of a type that a copy cannot have.
const NO_NUMBER: u8 = 0;

fn code_of(ty: ValType) -> u8 {
    match ty {
        ValType::I32 => 0x7f,
        ValType::I64 => 0x7e,
        ValType::F32 => 0x7d,
        ValType::F64 => 0x7c,
        _ => NO_NUMBER,
    }
}
