//! A small core module through which a guest leaves for the runtime.
//!
//! Lowered functions have any signature, and wasmi allocates on each call of a host function whose
//! signature is not known when the host is compiled. So each gets a *gate*, which widens its
//! arguments to `i64` and passes them, four at a time, to two host functions of fixed signature.

use alloc::{string::ToString, vec::Vec};

use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, Module, TypeSection, ValType,
};

use crate::plan::{Builtin, Intrinsic};

/// How many arguments one host call carries.
pub(crate) const GATE_ARGS: usize = 4;
/// `stage(first, a, b, c, d)` stores arguments from index `first` on.
const STAGE: u32 = 0;
/// `leave(intrinsic, a, b, c, d) -> result` stores the first four, and stops the guest.
const LEAVE: u32 = 1;

/// The others never wait and never touch memory, so they are served without stopping the guest.
pub(crate) fn is_gated(builtin: &Builtin) -> bool {
    match builtin {
        Builtin::TaskReturn(result) => !result.is_unit(),
        Builtin::ContextGet(_)
        | Builtin::ContextSet(_)
        | Builtin::ResourceRep(_)
        | Builtin::Backpressure(_) => false,
        _ => true,
    }
}

/// Each gate is exported under its intrinsic's index, in decimal.
pub(super) fn encode(intrinsics: &[Intrinsic]) -> Vec<u8> {
    let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
    let carried =
        || core::iter::once(ValType::I32).chain([ValType::I64; GATE_ARGS]).collect::<Vec<_>>();
    types.ty().function(carried(), []);
    types.ty().function(carried(), [ValType::I64]);
    imports.import("", "stage", EntityType::Function(STAGE));
    imports.import("", "leave", EntityType::Function(LEAVE));

    let (mut functions, mut exports) = (FunctionSection::new(), ExportSection::new());
    let mut code = CodeSection::new();
    for (id, intrinsic) in intrinsics.iter().enumerate().filter(|(_, it)| is_gated(&it.builtin)) {
        let params: Vec<_> = intrinsic.core_type.params().iter().map(number_type).collect();
        let result = intrinsic.core_type.results().first().map(number_type);
        // Every function has a type of its own, so one index serves for both.
        let index = types.len();
        types.ty().function(params.iter().copied(), result);
        functions.function(index);
        exports.export(&id.to_string(), ExportKind::Func, index);
        code.function(&gate(id as i32, &params, result));
    }
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&exports).section(&code);
    module.finish()
}

fn gate(id: i32, params: &[ValType], result: Option<ValType>) -> Function {
    let mut function = Function::new([]);
    let body = &mut function.instructions();
    for first in (GATE_ARGS..params.len()).step_by(GATE_ARGS) {
        widen(body.i32_const(first as i32), params, first).call(STAGE);
    }
    widen(body.i32_const(id), params, 0).call(LEAVE);
    match result {
        None => body.drop(),
        Some(ValType::I32) => body.i32_wrap_i64(),
        Some(ValType::F32) => body.i32_wrap_i64().f32_reinterpret_i32(),
        Some(ValType::F64) => body.f64_reinterpret_i64(),
        Some(_) => body.nop(),
    }
    .end();
    function
}

fn widen<'a, 'b>(
    body: &'a mut InstructionSink<'b>,
    params: &[ValType],
    first: usize,
) -> &'a mut InstructionSink<'b> {
    for index in first..first + GATE_ARGS {
        let local = index as u32;
        match params.get(index) {
            None => body.i64_const(0),
            Some(ValType::I32) => body.local_get(local).i64_extend_i32_u(),
            Some(ValType::F32) => body.local_get(local).i32_reinterpret_f32().i64_extend_i32_u(),
            Some(ValType::F64) => body.local_get(local).i64_reinterpret_f64(),
            Some(_) => body.local_get(local),
        };
    }
    body
}

/// The canonical ABI flattens to numbers only.
fn number_type(ty: &wasmparser::ValType) -> ValType {
    match ty {
        wasmparser::ValType::I32 => ValType::I32,
        wasmparser::ValType::F32 => ValType::F32,
        wasmparser::ValType::F64 => ValType::F64,
        _ => ValType::I64,
    }
}
