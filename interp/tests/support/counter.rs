//! Makes a core module add up the price of each operator that it runs.
//!
//! It shares nothing with the runtime's pass: it has another decoder, its own list of prices, and no
//! notion of where a branch leads.

use wasm_encoder::{ExportKind, InstructionSink, SectionId};
use wasmparser::{FunctionBody, Operator, Parser, Payload, TypeRef};

use super::editable::Editable;

/// The export that holds the sum, an `i64`.
pub(crate) const COUNT: &str = "the count";
/// How many bytes of a memory one unit of fuel moves. An element of a table has as many.
const BYTES_PER_FUEL: u8 = 4;
const FUEL_PER_PAGE: i64 = (1 << 16) / BYTES_PER_FUEL as i64;

/// What becomes of the sum.
#[derive(Clone, Copy)]
pub(crate) enum Report {
    /// It is exported as [`COUNT`].
    Global,
    /// Each function starts by spending it this many times over, on copying bytes onto themselves.
    /// Two runs that differ only in that number differ in fuel by the sum, under any host.
    Fuel(u8),
}

/// The price of an operator, without that of the bytes that it moves.
fn price(operator: &Operator<'_>) -> i64 {
    use Operator::*;
    match operator {
        Nop | Drop | Block { .. } | Loop { .. } | Else | End | Return | Unreachable => 0,
        Br { .. } | BrIf { .. } | BrTable { .. } => 4,
        I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU => 4,
        F32Div | F32Ceil | F32Floor | F32Trunc | F32Nearest => 4,
        F64Div | F64Ceil | F64Floor | F64Trunc | F64Nearest => 4,
        MemoryCopy { .. } | MemoryFill { .. } | MemoryInit { .. } => 24,
        TableCopy { .. } | TableFill { .. } | TableInit { .. } => 24,
        Call { .. } | ReturnCall { .. } => 24,
        CallIndirect { .. } | ReturnCallIndirect { .. } | F32Sqrt | F64Sqrt => 28,
        MemoryGrow { .. } => 48,
        TableGrow { .. } => 144,
        _ => 1,
    }
}

/// A valid core module, with the counter in it.
pub(crate) fn counting(bytes: &[u8], report: Report) -> Vec<u8> {
    let (mut module, mut counter) = (Editable::of(bytes), Counter { report, sum: 0, memory: 0 });
    module.remove(SectionId::Code);
    for payload in Parser::new(0).parse_all(bytes).map(Result::unwrap) {
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports().map(Result::unwrap) {
                    counter.sum += u32::from(matches!(import.ty, TypeRef::Global(_)));
                    counter.memory += u32::from(matches!(import.ty, TypeRef::Memory(_)));
                }
            }
            Payload::GlobalSection(globals) => counter.sum += globals.count(),
            Payload::MemorySection(memories) => counter.memory += memories.count(),
            Payload::CodeSectionEntry(body) => module.add_body(&counter.rewrite(&body)),
            _ => {}
        }
    }
    // (global (mut i64) (i64.const 0)) (global (mut i32) (i32.const 0))
    module.add(SectionId::Global, b"\x7e\x01\x42\0\x0b");
    module.add(SectionId::Global, b"\x7f\x01\x41\0\x0b");
    match report {
        Report::Global => module.export(COUNT, ExportKind::Global, counter.sum),
        // (memory 1)
        Report::Fuel(_) => _ = module.add(SectionId::Memory, b"\0\x01"),
    }
    module.finish()
}

struct Counter {
    report: Report,
    /// The index of the global with the sum. The next one holds a length for a moment.
    sum: u32,
    /// The index of the memory that fuel is spent on.
    memory: u32,
}

impl Counter {
    fn rewrite(&self, body: &FunctionBody<'_>) -> Vec<u8> {
        use Operator::*;
        let mut operators = body.get_operators_reader().unwrap();
        let offset = |position: u64| (position - body.range().start) as usize;
        let mut code = body.as_bytes()[..offset(operators.original_position())].to_vec();
        if let Report::Fuel(times) = self.report {
            self.spend(&mut InstructionSink::new(&mut code), times);
        }
        let locals = body.get_locals_reader().unwrap().into_iter().map(|group| group.unwrap().0);
        let (length, mut due) = (self.sum + 1, i64::from(locals.sum::<u32>().div_ceil(8)));
        while !operators.eof() {
            let (operator, start) = operators.read_with_offset().unwrap();
            let sink = &mut InstructionSink::new(&mut code);
            due += price(&operator);
            // Nothing can come between one of these and the next operator.
            let is_plain = matches!(operator, LocalGet { .. } | LocalSet { .. } | I32Const { .. });
            if due > 0 && !is_plain {
                self.add(sink.i64_const(std::mem::take(&mut due)));
            }
            let each_fuel = match operator {
                MemoryCopy { .. } | MemoryFill { .. } | MemoryInit { .. } => Some(BYTES_PER_FUEL),
                TableCopy { .. } | TableFill { .. } | TableInit { .. } => Some(1),
                _ => None,
            };
            if each_fuel.is_some() {
                sink.global_set(length).global_get(length);
            }
            self.add_size(sink, &operator, -1);
            code.extend(&body.as_bytes()[offset(start)..offset(operators.original_position())]);
            self.add_size(&mut InstructionSink::new(&mut code), &operator, 1);
            if let Some(items) = each_fuel {
                let sink = &mut InstructionSink::new(&mut code);
                self.add(
                    sink.global_get(length).i32_const(items.into()).i32_div_u().i64_extend_i32_u(),
                );
            }
        }
        code
    }

    fn add(&self, sink: &mut InstructionSink<'_>) {
        sink.global_get(self.sum).i64_add().global_set(self.sum);
    }

    /// A growth costs the difference between the sizes after it and before it.
    fn add_size(&self, sink: &mut InstructionSink<'_>, operator: &Operator<'_>, sign: i64) {
        let (size, each) = match *operator {
            Operator::MemoryGrow { mem } => (sink.memory_size(mem), FUEL_PER_PAGE),
            Operator::TableGrow { table } => (sink.table_size(table), 1),
            _ => return,
        };
        self.add(size.i64_extend_i32_u().i64_const(sign * each).i64_mul());
    }

    /// Spends what one page can, and leaves the rest for the next function.
    fn spend(&self, sink: &mut InstructionSink<'_>, times: u8) {
        let (sum, length, most) = (self.sum, self.sum + 1, FUEL_PER_PAGE);
        sink.global_get(sum).i64_const(most).global_get(sum).i64_const(most).i64_lt_u().select();
        sink.i32_wrap_i64().global_set(length);
        sink.global_get(sum).global_get(length).i64_extend_i32_u().i64_sub().global_set(sum);
        sink.i32_const(0).i32_const(0).global_get(length);
        sink.i32_const((times * BYTES_PER_FUEL).into()).i32_mul();
        sink.memory_copy(self.memory, self.memory);
    }
}
