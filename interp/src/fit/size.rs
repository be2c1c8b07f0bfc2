//! The most heap that wasmi takes for a module's code, from the operators that it is given.
//!
//! wasmi compiles a module in one call that cannot survive a refusal, so the heap is tried first.
//! These are bounds on another crate's encoding, which the test below holds to.

use alloc::vec::Vec;

use super::Sections;
use super::operators::{Operator, Operators, op};
use crate::LoadError;
use crate::room::push_within_room;

/// An instruction's code, or the name of an operand.
const WORD: usize = 2;
/// Moving a result from the register to its operand's place, and naming it there later.
const RESULT: usize = 3 * WORD;
/// Copying a local or a constant, beyond naming it. One that is used at once is not copied.
const COPY: usize = 2 * WORD;
/// Moving one value of a branch that carries several.
const MOVE: usize = 12;
/// The compiler's record of one operand, label or branch, with the validator's.
const RECORD: usize = 40;
/// A list that doubles holds its old items and twice as many while it moves.
const GROWTH: usize = 3;

/// All of its compiled code, and the compiler's buffers for its costliest function. `arity` is the
/// most values that any branch or call leaves.
pub(super) fn of_code(module: &Sections<'_>, arity: usize) -> Result<usize, LoadError> {
    let (mut code, mut buffers) = (0usize, [0; 3]);
    for body in module.bodies()? {
        let size = BodySize::of(body, arity)?;
        code = code.saturating_add(size.code_bytes);
        let needs = [size.code_bytes, size.operands_max * RECORD, size.branches * RECORD];
        buffers = core::array::from_fn(|index| needs[index].max(buffers[index]));
    }
    Ok(buffers.iter().fold(code, |sum, bytes| sum.saturating_add(bytes.saturating_mul(GROWTH))))
}

#[derive(Default)]
struct BodySize {
    code_bytes: usize,
    operands_max: usize,
    /// With their labels.
    branches: usize,
}

impl BodySize {
    fn of(body: &[u8], arity: usize) -> Result<Self, LoadError> {
        let (_, mut operators) = Operators::of_body(body)?;
        let (mut size, mut operands, mut plain_on_top) = (Self::default(), 0usize, 0);
        // How many operands there were as each open block began.
        let mut blocks = Vec::new();
        while let Some(operator) = operators.read()? {
            let (taken, branches) = (taken_at_once(&operator), branches(&operator));
            size.code_bytes += code_bytes(&operator) + branches * arity.saturating_sub(1) * MOVE;
            size.code_bytes -= COPY * taken.min(plain_on_top);
            size.branches += branches;
            let is_plain = matches!(operator.code, op::LOCAL_GET | op::I32_CONST..=op::F64_CONST);
            plain_on_top = if is_plain { plain_on_top + 1 } else { 0 };
            operands = match operator.code {
                op::BLOCK | op::LOOP | op::IF => {
                    push_within_room(&mut blocks, operands).map(|()| operands)?
                }
                op::END => blocks.pop().unwrap_or(0) + arity,
                op::CALL | op::CALL_INDIRECT | op::ELSE => operands + arity,
                op::LOCAL_SET | op::I32_STORE..=op::I64_STORE32 => operands.saturating_sub(taken),
                op::NOP | op::BR | op::BR_IF => operands,
                _ => operands.saturating_sub(taken) + 1,
            };
            size.operands_max = size.operands_max.max(operands);
        }
        Ok(size)
    }
}

/// How many operands its instruction names where they are.
fn taken_at_once(operator: &Operator<'_>) -> usize {
    match operator.code {
        op::LOCAL_SET => 1,
        op::I32_STORE..=op::I64_STORE32 => 2,
        _ => operator.operand_count().unwrap_or(0),
    }
}

fn branches(operator: &Operator<'_>) -> usize {
    match operator.code {
        op::BR_TABLE => operator.immediate as usize + 1,
        op::IF => 2,
        op::BLOCK..=op::BR_IF | op::RETURN..=op::CALL_INDIRECT => 1,
        _ => 0,
    }
}

fn code_bytes(operator: &Operator<'_>) -> usize {
    const FUEL: usize = WORD + 8;
    const BRANCH: usize = WORD + 4;
    let offset =
        if operator.immediate > u16::MAX.into() || operator.names_memory() { 12 } else { 6 };
    match operator.code {
        op::NOP | op::DROP | op::BLOCK => 0,
        op::LOCAL_GET => WORD + COPY,
        op::I32_CONST | op::F32_CONST => 4 + COPY,
        op::I64_CONST | op::F64_CONST => 8 + COPY,
        op::LOCAL_SET | op::LOCAL_TEE | op::END | op::UNREACHABLE => COPY,
        op::LOOP => FUEL + COPY,
        op::IF | op::ELSE => FUEL + BRANCH + COPY,
        op::BR | op::BR_IF | op::RETURN => BRANCH + COPY,
        op::BR_TABLE => (operator.immediate as usize + 2) * (BRANCH + COPY),
        op::I32_LOAD..op::I32_STORE => WORD + offset + RESULT,
        op::I32_STORE..=op::I64_STORE32 => WORD + offset,
        op::I32_EQZ..=op::I64_EXTEND32_S => WORD + RESULT,
        _ => 16 + RESULT,
    }
}

#[cfg(test)]
mod tests {
    use alloc::{vec, vec::Vec};

    use wasm_encoder::{Encode, SectionId};
    use wasmi::{Config, Engine, Module};

    use super::super::sections::Entries;
    use super::*;

    const TYPES: [u8; 4] = [0x7f, 0x7e, 0x7d, 0x7c];

    /// A local, a wide constant and a result in the register, of the type that has this place.
    fn operands(ty: u8) -> [Vec<u8>; 3] {
        let wide: [&[u8]; 4] = [
            b"\x41\xf0\xf1\xf2\x33",
            b"\x42\xf0\xf1\xf2\xf3\xf4\x35",
            b"\x43abcd",
            b"\x44abcdefgh",
        ];
        [vec![0x20, ty], wide[usize::from(ty)].into(), vec![0x23, ty]]
    }

    /// A function with a local and a global of each type, that repeats `code`.
    fn module(code: &[u8], times: usize) -> (Sections<'static>, Vec<u8>) {
        let mut module = Sections::new();
        let globals =
            b"\x04\x7f\x01\x41\0\x0b\x7e\x01\x42\0\x0b\x7d\x01\x43abcd\x0b\x7c\x01\x44abcdefgh\x0b";
        for (id, contents) in [
            (SectionId::Type, [&[1, 0x60, 4], &TYPES[..], &[1, TYPES[0]]].concat()),
            (SectionId::Function, vec![1, 0]),
            (SectionId::Table, vec![1, 0x70, 0, 0]),
            (SectionId::Memory, vec![2, 0, 0, 0, 0]),
            (SectionId::Global, globals.into()),
        ] {
            module.set(id as u8, contents.into());
        }
        let (mut bodies, body) =
            (Entries::default(), [&[0], &*code.repeat(times), &[0, 0x0b]].concat());
        body.encode(bodies.add());
        module.replace(SectionId::Code, &bodies).unwrap();
        let bytes = module.encode().unwrap();
        (module, bytes)
    }

    /// What wasmi keeps and the most that it holds, or `None` if the module is not valid.
    fn compile(bytes: &[u8]) -> Option<(usize, usize)> {
        let engine = Engine::new(Config::default().consume_fuel(true));
        let mut module = None;
        let peak = allocation_counter::measure(|| module = Module::new(&engine, bytes).ok());
        // A function that fails to compile takes the compiler's buffers with it.
        let invalid = self::module(&[0x1a], 1).1;
        let freed = allocation_counter::measure(|| drop(Module::new(&engine, &invalid)));
        module
            .map(|_| ((peak.bytes_current + freed.bytes_current) as usize, peak.bytes_max as usize))
    }

    #[test]
    fn no_operator_takes_more_than_is_forecast() {
        const TIMES: usize = 130;
        let mut operators: Vec<Vec<u8>> = (0x45..=0xc4).map(|code| vec![code]).collect();
        for access in 0x28..=0x3e {
            let immediates: [&[u8]; 3] = [&[0, 4], &[0, 0xff, 0xff, 0x7f], &[0x40, 1, 4]];
            operators.extend(immediates.map(|it| [&[access], it].concat()));
        }
        for index in 0..4 {
            operators.extend([0x21, 0x22, 0x24].map(|set| vec![set, index]));
        }
        let others: [&[u8]; 13] = [
            b"\x20\0\x1b",
            b"\x41\x07\x10\0",
            b"\x02\x40\x0b",
            b"\x03\x40\x0b",
            b"\x04\x40\x0b",
            b"\x04\x7f\x41\x07\x05\x20\0\x0b",
            b"\x0d\0",
            b"\x02\x7f\x20\0\x20\0\x0d\0\x0b",
            b"\x02\x7f\x20\0\x20\0\x0e\x02\0\x01\0\x0b",
            b"\x20\x01\x20\x02\x20\x03\x10\0",
            b"\x20\x01\x20\x02\x20\x03\x20\0\x11\0\0",
            b"\x41\x07\xfc\x0a\0\x01",
            b"\x40\0",
        ];
        operators.extend(others.map(Vec::from));
        let (kept_anyway, peak_anyway) = compile(&module(&[], 0).1).unwrap();
        let (mut valid, mut over) = (0, Vec::new());
        for ty in 0..4 {
            let firsts = [vec![]].into_iter().chain(operands(ty)).chain(operands(0));
            let pairs =
                firsts.flat_map(|first| operands(ty).map(|it| [first.clone(), it].concat()));
            for operands in pairs {
                for operator in &operators {
                    let code = [&operands[..], operator].concat();
                    if Module::validate(&Engine::default(), &module(&code, 1).1).is_err() {
                        continue;
                    }
                    let (sections, bytes) = module(&code, TIMES);
                    let (kept, peak) = compile(&bytes).unwrap();
                    let size = BodySize::of(sections.bodies().unwrap()[0], 1).unwrap();
                    valid += 1;
                    if kept.saturating_sub(kept_anyway) > size.code_bytes
                        || peak - peak_anyway > of_code(&sections, 1).unwrap()
                    {
                        over.push(alloc::format!(
                            "{code:02x?} {} {}",
                            (kept - kept_anyway) / TIMES,
                            size.code_bytes / TIMES
                        ));
                    }
                }
            }
        }
        assert!(valid > 3000, "{valid}");
        assert!(over.is_empty(), "{}", over.join("\n"));
    }
}
