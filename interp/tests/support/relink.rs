//! Makes any core module look as if Rust had linked it, with a stack before its data.

use wasm_encoder::{BlockType, Encode, InstructionSink, RawSection, SectionId};
use wasmparser::{
    DataKind, ExternalKind, FuncValidator, FunctionBody, Operator, Parser, Payload, ValType,
    ValidPayload, Validator, ValidatorResources,
};

const STACK_PAGES: u64 = 2;
/// The stack, and a page of data for a module that has no memory to begin with.
const ADDED_PAGES: u64 = STACK_PAGES + 1;
/// Where the stack ends and the data begins.
pub(crate) const TOP: u32 = (STACK_PAGES as u32) << 16;

/// The globals that come before the module's own: the stack pointer, then room for operands.
const GLOBALS: &[u8] = b"\x7f\x01\x41\x80\x80\x08\x0b\x7f\x01\x41\0\x0b\x7f\x01\x41\0\x0b\
    \x7f\x01\x41\0\x0b\x7e\x01\x42\0\x0b\x7d\x01\x43\0\0\0\0\x0b\x7c\x01\x44\0\0\0\0\0\0\0\0\x0b";
const GLOBAL_COUNT: u32 = 7;
const TARGET: u32 = 1;
const SOURCE: u32 = 2;
const LENGTH: u32 = 3;

const COPY: &[u8] = b"\xfc\x0a\0\0";
const FILL: &[u8] = b"\xfc\x0b\0";

/// Its exports are named `e0`, `e1` and so on. Most of its addresses are drawn towards `floor`
/// and `TOP`. If it `is_guarded`, it traps by itself on any access under `floor`.
pub(crate) fn relink(module: &[u8], floor: u32, is_guarded: bool) -> Vec<u8> {
    let mut sections: [(u32, Vec<u8>); 13] = Default::default();
    sections[SectionId::Global as usize] = (GLOBAL_COUNT, GLOBALS.into());
    let mut linker = Linker { floor, is_guarded, random: fastrand::Rng::with_seed(floor.into()) };
    let (mut start, mut has_data_count) = (None, false);
    let mut validator = Validator::new();
    for payload in Parser::new(0).parse_all(module).map(Result::unwrap) {
        let valid = validator.payload(&payload).unwrap();
        let (id, range) = payload.as_section().unwrap_or((SectionId::Code as u8, 0..0));
        let (count, out) = &mut sections[usize::from(id)];
        let contents = &module[range.start as usize..range.end as usize];
        match payload {
            Payload::MemorySection(memories) => {
                let ty = memories.into_iter().next().unwrap().unwrap();
                out.push(1);
                [ty.initial, ty.maximum.unwrap()]
                    .iter()
                    .for_each(|it| (it + ADDED_PAGES).encode(out));
                *count = 1;
            }
            Payload::ExportSection(exports) => {
                for export in exports.into_iter().map(Result::unwrap) {
                    format!("e{count}").as_str().encode(out);
                    out.push(export.kind as u8);
                    let is_global = export.kind == ExternalKind::Global;
                    (export.index + u32::from(is_global) * GLOBAL_COUNT).encode(out);
                    *count += 1;
                }
            }
            Payload::DataSection(segments) => {
                for segment in segments.into_iter().map(Result::unwrap) {
                    out.push(u8::from(matches!(segment.kind, DataKind::Passive)));
                    if let DataKind::Active { offset_expr, .. } = segment.kind {
                        let Ok(Operator::I32Const { value }) =
                            offset_expr.get_operators_reader().read()
                        else {
                            panic!("an address is computed");
                        };
                        InstructionSink::new(out)
                            .i32_const(TOP.saturating_add(value as u32) as i32)
                            .end();
                    }
                    segment.data.encode(out);
                    *count += 1;
                }
            }
            Payload::CodeSectionEntry(body) => {
                let ValidPayload::Func(function, _) = valid else { unreachable!() };
                linker.body(module, &body, function.into_validator(Default::default())).encode(out);
                *count += 1;
            }
            Payload::StartSection { .. } => start = Some(contents),
            Payload::DataCountSection { .. } => has_data_count = true,
            Payload::CodeSectionStart { .. } | Payload::CustomSection(_) => {}
            _ if contents.is_empty() => {}
            _ => {
                let mut reader = wasmparser::BinaryReader::new(contents, 0);
                *count += reader.read_var_u32().unwrap();
                out.extend(&contents[reader.current_position()..]);
            }
        }
    }
    // An empty segment marks where the data begins.
    let (segments, data) = &mut sections[SectionId::Data as usize];
    data.extend(b"\0\x41\x80\x80\x08\x0b\0");
    *segments += 1;
    sections[SectionId::DataCount as usize].0 = *segments * u32::from(has_data_count);

    let mut linked = wasm_encoder::Module::new();
    for id in [1, 3, 4, 5, 6, 7, 8, 9, 12, 10, 11] {
        let ((count, entries), mut data) = (&sections[usize::from(id)], Vec::new());
        if id == SectionId::Start as u8 {
            data.extend(start.unwrap_or_default());
        } else if *count > 0 {
            count.encode(&mut data);
            data.extend(entries);
        }
        if !data.is_empty() {
            linked.section(&RawSection { id, data: &data });
        }
    }
    linked.finish()
}

struct Linker {
    floor: u32,
    is_guarded: bool,
    random: fastrand::Rng,
}

impl Linker {
    fn body(
        &mut self,
        module: &[u8],
        body: &FunctionBody<'_>,
        mut types: FuncValidator<ValidatorResources>,
    ) -> Vec<u8> {
        types.read_locals(&mut body.get_binary_reader()).unwrap();
        let mut operators = body.get_operators_reader().unwrap();
        let mut from = operators.original_position() as usize;
        // One piece of code for each operator, and for each `i32` operand the last that had it on top.
        let mut pieces = vec![module[body.range().start as usize..from].to_vec()];
        let mut on_top: Vec<Option<usize>> = Vec::new();
        InstructionSink::new(&mut pieces[0]).global_get(0).i32_const(16).i32_sub().drop();
        while !operators.eof() {
            let operator = operators.read().unwrap();
            let bytes = &module[from..operators.original_position() as usize];
            from += bytes.len();
            let piece = self.operator(&operator, bytes, &mut |depth, code| {
                if let Some(&Some(piece)) = on_top.iter().nth_back(depth) {
                    pieces[piece].extend(code);
                }
            });
            pieces.push(piece);

            types.op(from as u64, &operator).unwrap();
            let height = types.operand_stack_height() as usize;
            on_top.resize(height, None);
            if types.get_control_frame(0).is_some_and(|it| it.height < height && !it.unreachable) {
                let is_i32 = types.get_operand_type(0) == Some(Some(ValType::I32));
                on_top[height - 1] = is_i32.then_some(pieces.len() - 1);
            }
        }
        pieces.concat()
    }

    /// `change` applies code to the operand at a depth, if it can.
    fn operator(
        &mut self,
        operator: &Operator<'_>,
        bytes: &[u8],
        change: &mut dyn FnMut(usize, Vec<u8>),
    ) -> Vec<u8> {
        let mut out = Vec::new();
        let sink = &mut InstructionSink::new(&mut out);
        match *operator {
            Operator::GlobalGet { global_index } => {
                _ = sink.global_get(global_index + GLOBAL_COUNT)
            }
            Operator::GlobalSet { global_index } => {
                _ = sink.global_set(global_index + GLOBAL_COUNT)
            }
            Operator::MemoryCopy { .. }
            | Operator::MemoryFill { .. }
            | Operator::MemoryInit { .. } => {
                sink.i32_xor();
                change(2, self.address(0));
                self.bulk(bytes, &mut out);
            }
            // `wasm-smith` seldom has three numbers at hand, so some stores become a copy or a fill.
            Operator::I32Store { .. } | Operator::I32Store8 { .. } if self.random.bool() => {
                let is_low = self.random.u8(..8) == 0;
                change(1, if is_low { masked(3, 0) } else { self.address(0) });
                let instruction = if self.random.bool() { COPY } else { FILL };
                self.bulk(instruction, &mut out);
            }
            _ if (0x28..=0x3e).contains(&bytes[0]) => {
                let offsets = [0, 4, self.floor.saturating_sub(1), self.floor, TOP, TOP + 77];
                let offset = self.random.choice(offsets).unwrap();
                change(usize::from(bytes[0] >= 0x36), self.address(offset));
                self.guard_access(sink, bytes[0], offset);
                out.extend(&bytes[..2]);
                offset.encode(&mut out);
            }
            _ => out.extend(bytes),
        }
        out
    }

    /// Its target and its source are on the stack. Its length is a constant, or computed.
    fn bulk(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        let is_copy = bytes[1] == COPY[1];
        out.extend(if is_copy { self.address(0) } else { masked(3, 0) });
        let sink = &mut InstructionSink::new(out);
        sink.i32_const(self.random.i32(0..3));
        if self.random.bool() {
            sink.i32_popcnt();
        }
        self.guard_bulk(sink, is_copy);
        out.extend(bytes);
    }

    /// Code that makes any number an address for this offset, which is most often in bounds.
    fn address(&mut self, offset: u32) -> Vec<u8> {
        match self.random.u8(..64) {
            0 => Vec::new(),
            1..3 => masked(3, 0),
            3..5 => masked(7, self.floor.wrapping_sub(offset + 2)),
            _ => masked(63, (TOP - 32).saturating_sub(offset)),
        }
    }

    fn guard_access(&self, sink: &mut InstructionSink<'_>, opcode: u8, offset: u32) {
        let value = match opcode {
            _ if !self.is_guarded => return,
            ..0x36 => None,
            0x36 | 0x3a | 0x3b => Some(3),
            0x38 => Some(5),
            0x39 => Some(6),
            _ => Some(4),
        };
        value.map(|global| sink.global_set(global));
        sink.global_set(TARGET).global_get(TARGET).i64_extend_i32_u();
        trap_if(sink.i64_const(offset.into()).i64_add().i64_const(self.floor.into()).i64_lt_u());
        sink.global_get(TARGET);
        value.map(|global| sink.global_get(global));
    }

    fn guard_bulk(&self, sink: &mut InstructionSink<'_>, is_copy: bool) {
        if !self.is_guarded {
            return;
        }
        sink.global_set(LENGTH).global_set(SOURCE).global_set(TARGET);
        for &address in &[TARGET, SOURCE][..1 + usize::from(is_copy)] {
            sink.global_get(address).i32_const(self.floor as i32).i32_lt_u();
            trap_if(sink.global_get(LENGTH).i32_const(0).i32_ne().i32_and());
        }
        sink.global_get(TARGET).global_get(SOURCE).global_get(LENGTH);
    }
}

fn masked(mask: i32, base: u32) -> Vec<u8> {
    let mut code = Vec::new();
    InstructionSink::new(&mut code).i32_const(mask).i32_and().i32_const(base as i32).i32_add();
    code
}

fn trap_if(sink: &mut InstructionSink<'_>) {
    sink.if_(BlockType::Empty).i32_const(-1).i32_const(0).i32_const(2).memory_fill(0).end();
}
