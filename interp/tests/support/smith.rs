//! Programs from `wasm-smith`, with any operator that wasmi runs, for the [tally](super::tally).

use arbitrary::Unstructured;
use wasm_encoder::{BlockType, HeapType, InstructionSink};
use wasmparser::{ValType, Validator};

use super::tally::with_run;

/// A module whose `run` calls each of its functions.
pub(crate) fn arbitrary_program(input: &[u8]) -> arbitrary::Result<Vec<u8>> {
    let mut module = wasm_smith::Module::new(config(), &mut Unstructured::new(input))?;
    module.ensure_termination(1000).expect("its bodies are generated");
    let module = module.to_bytes();

    let types = Validator::new().validate_all(&module).expect("it is valid");
    let (types, mut body) = (types.as_ref(), vec![0]);
    let mut code = InstructionSink::new(&mut body);
    for function in 0..types.function_count() {
        code.block(BlockType::Empty);
        for param in types[types.core_function_at(function)].unwrap_func().params() {
            match *param {
                ValType::I32 => code.i32_const(function as i32),
                ValType::I64 => code.i64_const(3),
                ValType::F32 => code.f32_const(4.0.into()),
                ValType::F64 => code.f64_const(5.0.into()),
                ValType::FUNCREF => code.ref_null(HeapType::FUNC),
                _ => code.ref_null(HeapType::EXTERN),
            };
        }
        code.call(function).br(0).end();
    }
    code.i32_const(0).end();
    Ok(with_run(&module, &body))
}

fn config() -> wasm_smith::Config {
    wasm_smith::Config {
        max_imports: 0,
        max_exports: 0,
        allow_start_export: false,
        min_types: 2,
        min_funcs: 4,
        max_funcs: 12,
        max_instructions: 300,
        max_memories: 2,
        max_memory32_bytes: 4 << 16,
        memory_max_size_required: true,
        max_table_elements: 100,
        table_max_size_required: true,
        max_element_segments: 2,
        max_data_segments: 2,
        compact_imports_enabled: false,
        custom_page_sizes_enabled: false,
        exceptions_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        simd_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Default::default()
    }
}
