//! Reads a function body one operator at a time, and keeps each one's bytes for copying.

use wasmparser::{BinaryReader, ConstExpr};

use crate::LoadError;

/// The codes that the pass tells apart. One with the prefix `0xfc` has that in its high byte.
pub(crate) mod op {
    /// The type of a block with no parameters and no results.
    pub(crate) const EMPTY_BLOCK: u8 = 0x40;

    pub(crate) const UNREACHABLE: u16 = 0x00;
    pub(crate) const NOP: u16 = 0x01;
    pub(crate) const BLOCK: u16 = 0x02;
    pub(crate) const LOOP: u16 = 0x03;
    pub(crate) const IF: u16 = 0x04;
    pub(crate) const ELSE: u16 = 0x05;
    pub(crate) const END: u16 = 0x0b;
    pub(crate) const BR: u16 = 0x0c;
    pub(crate) const BR_IF: u16 = 0x0d;
    pub(crate) const BR_TABLE: u16 = 0x0e;
    pub(crate) const RETURN: u16 = 0x0f;
    pub(crate) const CALL: u16 = 0x10;
    pub(crate) const CALL_INDIRECT: u16 = 0x11;
    pub(crate) const RETURN_CALL: u16 = 0x12;
    pub(crate) const RETURN_CALL_INDIRECT: u16 = 0x13;
    pub(crate) const DROP: u16 = 0x1a;
    pub(crate) const SELECT: u16 = 0x1b;
    pub(crate) const TYPED_SELECT: u16 = 0x1c;
    pub(crate) const LOCAL_GET: u16 = 0x20;
    pub(crate) const LOCAL_SET: u16 = 0x21;
    pub(crate) const LOCAL_TEE: u16 = 0x22;
    pub(crate) const GLOBAL_GET: u16 = 0x23;
    pub(crate) const GLOBAL_SET: u16 = 0x24;
    pub(crate) const TABLE_SET: u16 = 0x26;
    pub(crate) const I32_LOAD: u16 = 0x28;
    pub(crate) const I32_STORE: u16 = 0x36;
    pub(crate) const F32_STORE: u16 = 0x38;
    pub(crate) const F64_STORE: u16 = 0x39;
    pub(crate) const I32_STORE8: u16 = 0x3a;
    pub(crate) const I32_STORE16: u16 = 0x3b;
    pub(crate) const I64_STORE32: u16 = 0x3e;
    pub(crate) const MEMORY_SIZE: u16 = 0x3f;
    pub(crate) const MEMORY_GROW: u16 = 0x40;
    pub(crate) const I32_CONST: u16 = 0x41;
    pub(crate) const I64_CONST: u16 = 0x42;
    pub(crate) const F32_CONST: u16 = 0x43;
    pub(crate) const F64_CONST: u16 = 0x44;
    pub(crate) const I32_EQZ: u16 = 0x45;
    pub(crate) const I32_ADD: u16 = 0x6a;
    pub(crate) const I32_SUB: u16 = 0x6b;
    pub(crate) const I32_DIV_S: u16 = 0x6d;
    pub(crate) const I32_REM_U: u16 = 0x70;
    pub(crate) const I32_AND: u16 = 0x71;
    pub(crate) const I64_DIV_S: u16 = 0x7f;
    pub(crate) const I64_REM_U: u16 = 0x82;
    pub(crate) const F32_CEIL: u16 = 0x8d;
    pub(crate) const F32_NEAREST: u16 = 0x90;
    pub(crate) const F32_SQRT: u16 = 0x91;
    pub(crate) const F32_DIV: u16 = 0x95;
    pub(crate) const F64_CEIL: u16 = 0x9b;
    pub(crate) const F64_NEAREST: u16 = 0x9e;
    pub(crate) const F64_SQRT: u16 = 0x9f;
    pub(crate) const F64_DIV: u16 = 0xa3;
    pub(crate) const I64_EXTEND32_S: u16 = 0xc4;
    pub(crate) const REF_NULL: u16 = 0xd0;
    pub(crate) const REF_IS_NULL: u16 = 0xd1;
    pub(crate) const REF_FUNC: u16 = 0xd2;
    pub(crate) const I32_TRUNC_SAT_F32_S: u16 = 0xfc00;
    pub(crate) const I64_TRUNC_SAT_F64_U: u16 = 0xfc07;
    pub(crate) const MEMORY_INIT: u16 = 0xfc08;
    pub(crate) const DATA_DROP: u16 = 0xfc09;
    pub(crate) const MEMORY_COPY: u16 = 0xfc0a;
    pub(crate) const MEMORY_FILL: u16 = 0xfc0b;
    pub(crate) const TABLE_INIT: u16 = 0xfc0c;
    pub(crate) const ELEM_DROP: u16 = 0xfc0d;
    pub(crate) const TABLE_COPY: u16 = 0xfc0e;
    pub(crate) const TABLE_GROW: u16 = 0xfc0f;
    pub(crate) const TABLE_FILL: u16 = 0xfc11;
    pub(crate) const I64_ADD128: u16 = 0xfc13;
    pub(crate) const I64_MUL_WIDE_U: u16 = 0xfc16;
}

const PREFIX: u8 = 0xfc;
/// In the alignment of a load or store: the index of a memory follows.
const NAMES_MEMORY: u32 = 0x40;

#[derive(Clone, Copy)]
pub(crate) struct Operator<'a> {
    /// One of [`op`].
    pub(crate) code: u16,
    /// The first index, label or `i32`. A load or store has its offset here, a `br_table` the count
    /// of its labels without the default, and a block its type, which is -64 if that is empty.
    pub(crate) immediate: u32,
    pub(super) bytes: &'a [u8],
}

impl<'a> Operator<'a> {
    /// How many operands it takes, if it is a plain one that leaves one result.
    #[inline]
    pub(super) fn operand_count(&self) -> Option<usize> {
        use op::*;
        Some(match self.code {
            LOCAL_GET | GLOBAL_GET | I32_CONST..=F64_CONST => 0,
            LOCAL_TEE | I32_LOAD..I32_STORE | I32_TRUNC_SAT_F32_S..=I64_TRUNC_SAT_F64_U => 1,
            // Tests for zero, the unary operators of each type, and conversions.
            0x45 | 0x50 | 0x67..=0x69 | 0x79..=0x7b | 0x8b..=0x91 | 0x99..=0x9f | 0xa7..=0xc4 => 1,
            // Comparisons, and the binary operators of each type.
            0x46..=0x4f | 0x51..=0x66 | 0x6a..=0x78 | 0x7c..=0x8a | 0x92..=0x98 | 0xa0..=0xa6 => 2,
            SELECT => 3,
            _ => return None,
        })
    }

    /// Whether it is a load or store that may not be of the first memory.
    pub(super) fn names_memory(&self) -> bool {
        self.bytes.get(1).is_some_and(|&alignment| u32::from(alignment) & NAMES_MEMORY != 0)
    }

    /// The bytes of a load or store up to its offset, which is its last number.
    pub(super) fn without_offset(&self) -> &'a [u8] {
        let is_last_of_number = |byte: &u8| byte & 0x80 == 0;
        let before = self.bytes[..self.bytes.len() - 1].iter().rposition(is_last_of_number);
        &self.bytes[..before.map_or(0, |last| last + 1)]
    }
}

/// The operators of a body, to its end.
#[derive(Clone)]
pub(crate) struct Operators<'a> {
    rest: &'a [u8],
}

impl<'a> Operators<'a> {
    /// Gives the bytes that declare the body's locals, and its operators.
    pub(crate) fn of_body(body: &'a [u8]) -> Result<(&'a [u8], Self), LoadError> {
        let reader = wasmparser::FunctionBody::new(BinaryReader::new(body, 0));
        let reader = reader.get_binary_reader_for_operators().map_err(LoadError::of_parser)?;
        let (locals, rest) = body.split_at(body.len() - reader.bytes_remaining());
        Ok((locals, Self { rest }))
    }

    pub(super) fn of_constant(constant: &ConstExpr<'a>) -> Self {
        let mut reader = constant.get_binary_reader();
        Self { rest: reader.read_bytes(reader.bytes_remaining()).unwrap_or_default() }
    }

    /// The value of a constant that is one `i32.const` and no more.
    pub(super) fn only_i32(mut self) -> Option<u32> {
        let first = self.read().ok()??;
        (first.code == op::I32_CONST && self.rest == [op::END as u8]).then_some(first.immediate)
    }

    /// The code of the next operator, or its prefix.
    #[inline]
    pub(super) fn peek(&self) -> Option<u16> {
        self.rest.first().map(|&byte| byte.into())
    }

    /// An operator that the pass does not know is an error, so that none is copied unseen.
    #[inline]
    pub(crate) fn read(&mut self) -> Result<Option<Operator<'a>>, LoadError> {
        use op::*;
        let Some(code) = self.peek() else { return Ok(None) };
        // Nine in ten are this short, and the pass reads each several times.
        let (length, immediate) = match (code, self.rest) {
            (NOP | END | I32_EQZ..=I64_EXTEND32_S, _) => (1, 0),
            (BR | BR_IF | CALL | LOCAL_GET..=GLOBAL_SET, &[_, number @ ..0x80, ..]) => {
                (2, number.into())
            }
            (I32_CONST, &[_, number @ ..0x40, ..]) => (2, number.into()),
            (BLOCK | LOOP | IF, &[_, EMPTY_BLOCK, ..]) => (2, -0x40i32 as u32),
            (I32_LOAD..=I64_STORE32, &[_, ..0x40, offset @ ..0x80, ..]) => (3, offset.into()),
            _ => return self.read_long(),
        };
        let bytes;
        (bytes, self.rest) = self.rest.split_at(length);
        Ok(Some(Operator { code, immediate, bytes }))
    }

    #[inline(never)]
    fn read_long(&mut self) -> Result<Option<Operator<'a>>, LoadError> {
        let mut reader = BinaryReader::new(self.rest, 0);
        let (code, immediate) = decode(&mut reader)
            .map_err(LoadError::of_parser)?
            .ok_or_else(|| LoadError::invalid("it has an instruction that is not known"))?;
        let bytes;
        (bytes, self.rest) = self.rest.split_at(reader.current_position());
        Ok(Some(Operator { code, immediate, bytes }))
    }
}

#[inline]
fn decode(reader: &mut BinaryReader<'_>) -> wasmparser::Result<Option<(u16, u32)>> {
    use op::*;
    let code = match reader.read_u8()? {
        PREFIX => u16::from_be_bytes([PREFIX, reader.read_var_u32()?.min(0xff) as u8]),
        byte => byte.into(),
    };
    let immediate = match code {
        UNREACHABLE | NOP | ELSE | END | RETURN | DROP | SELECT | REF_IS_NULL => 0,
        I32_EQZ..=I64_EXTEND32_S | I32_TRUNC_SAT_F32_S..=I64_TRUNC_SAT_F64_U => 0,
        I64_ADD128..=I64_MUL_WIDE_U => 0,
        BR | BR_IF | CALL | RETURN_CALL | REF_FUNC | LOCAL_GET..=TABLE_SET => {
            reader.read_var_u32()?
        }
        MEMORY_SIZE | MEMORY_GROW | DATA_DROP | MEMORY_FILL | ELEM_DROP => reader.read_var_u32()?,
        TABLE_GROW..=TABLE_FILL => reader.read_var_u32()?,
        CALL_INDIRECT | RETURN_CALL_INDIRECT | MEMORY_INIT | MEMORY_COPY | TABLE_INIT
        | TABLE_COPY => (reader.read_var_u32()?, reader.read_var_u32()?).0,
        BLOCK | LOOP | IF => read_type(reader)?,
        TYPED_SELECT => (reader.read_var_u32()?, read_type(reader)?).0,
        I32_CONST | I64_CONST | REF_NULL => reader.read_var_i64()? as u32,
        F32_CONST => reader.read_bytes(4).map(|_| 0)?,
        F64_CONST => reader.read_bytes(8).map(|_| 0)?,
        BR_TABLE => {
            let count = reader.read_var_u32()?;
            (0..=count).try_for_each(|_| reader.read_var_u32().map(drop))?;
            count
        }
        I32_LOAD..=I64_STORE32 => {
            if reader.read_var_u32()? & NAMES_MEMORY != 0 {
                reader.read_var_u32()?;
            }
            reader.read_var_u64()? as u32
        }
        _ => return Ok(None),
    };
    Ok(Some((code, immediate)))
}

/// `funcref` and `externref` also have a long form, `(ref null func)`, which is two numbers.
fn read_type(reader: &mut BinaryReader<'_>) -> wasmparser::Result<u32> {
    const NULLABLE_REFERENCE: i64 = -0x1d;
    let ty = reader.read_var_i64()?;
    if ty == NULLABLE_REFERENCE {
        reader.read_var_i64()?;
    }
    Ok(ty as u32)
}
