//! Runs a program from `wasm-smith` through the pass, and as it is on bare `wasmi`.

use std::fmt::Write;

use arbitrary::Unstructured;
use pipit_interp::{
    Compiler, Fit, Instance, Lift, Limits, LoadError, Progress, Signature, StackFit, Trap,
    Validated,
};
use wasmi::{Engine, ExternType, Linker, Module, Store, TrapCode, ValType};

use crate::relink::{TOP, relink};

/// What calling a function gave, and then all the memory from the floor on. A trap has its message.
type Outcome = Result<(u64, Vec<u8>), String>;

/// Panics unless results, traps and memory agree. Gives each call's trap, if it had one.
pub(crate) fn compare(input: &[u8]) -> arbitrary::Result<Vec<Option<String>>> {
    let input = &mut Unstructured::new(input);
    let is_cut = input.ratio(7, 8)?;
    let floor = if is_cut { TOP - 16 * input.int_in_range(16..=4096)? } else { 0 };
    let left_out = input.int_in_range(2..=8)?;
    let mut program = wasm_smith::Module::new(config(input.ratio(2, 3)?), input)?;
    program.ensure_termination(300).expect("its bodies are generated");
    let program = program.to_bytes();

    let engine = Engine::default();
    let guarded = Module::new(&engine, relink(&program, floor, true)).expect("it is valid");
    let (driver, calls) = driver(&guarded, floor);
    let bare_driver = Module::new(&engine, wat::parse_str(format!("(module {driver})")).unwrap());
    let wanted: Vec<_> = (0..calls).filter(|call| call % left_out != 1).collect();
    let expected = run_bare(&guarded, &bare_driver.unwrap(), &wanted, floor);
    let component = component(&relink(&program, floor, false), &driver, calls);
    let validated = match Validated::new(&component, &Limits::default()) {
        // `wasm-smith` can give a branch more values than Pipit takes.
        Err(LoadError::TooMany { what: "values in one branch or return", .. }) => {
            return Err(arbitrary::Error::IncorrectFormat);
        }
        validated => validated.expect("it is valid"),
    };
    let outcomes = run_fitted(validated, &wanted, floor);

    let brief = |it: &Outcome| {
        it.as_ref().map(|(hash, memory)| (*hash, memory.len())).map_err(String::clone)
    };
    assert_eq!(
        Vec::from_iter(outcomes.iter().map(brief)),
        Vec::from_iter(expected.iter().map(brief))
    );
    assert!(outcomes == expected, "the memories differ");
    Ok(outcomes.into_iter().map(Result::err).collect())
}

/// With every kind of instruction, few calls get far before they trap.
fn config(is_mostly_memory: bool) -> wasm_smith::Config {
    use wasm_smith::InstructionKind::{Memory, MemoryInt, NumericInt, Parametric, Variable};
    let few =
        wasm_smith::InstructionKinds::new(&[Memory, MemoryInt, NumericInt, Parametric, Variable]);
    wasm_smith::Config {
        allowed_instructions: if is_mostly_memory {
            few
        } else {
            wasm_smith::InstructionKinds::all()
        },
        max_imports: 0,
        min_types: 2,
        min_funcs: 8,
        max_funcs: 12,
        max_instructions: 60,
        min_memories: 1,
        max_memories: 1,
        max_memory32_bytes: 4 << 16,
        memory_max_size_required: true,
        max_table_elements: 100,
        table_max_size_required: true,
        max_element_segments: 1,
        max_data_segments: 3,
        export_everything: true,
        compact_imports_enabled: false,
        custom_page_sizes_enabled: false,
        exceptions_enabled: false,
        extended_const_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        simd_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Default::default()
    }
}

/// A module that shares the program's memory. Each `call{n}` calls one of the program's functions,
/// and gives a hash of its results and of the globals. `dump` gives the memory from `floor` on.
fn driver(program: &Module, floor: u32) -> (String, usize) {
    const MIX: &str =
        "(global.set $hash (i64.mul (i64.xor (global.get $hash)) (i64.const 1099511628211)))";
    let describe = |ty: &ValType| match ty {
        ValType::I32 => ("i32", format!("(i32.const {})", TOP - 64), "i64.extend_i32_u"),
        ValType::I64 => ("i64", "(i64.const 3)".into(), ""),
        ValType::F32 => ("f32", "(f32.const 4)".into(), "i32.reinterpret_f32 i64.extend_i32_u"),
        ValType::F64 => ("f64", "(f64.const 5)".into(), "i64.reinterpret_f64"),
        ValType::FuncRef => ("funcref", "(ref.null func)".into(), "ref.is_null i64.extend_i32_u"),
        _ => ("externref", "(ref.null extern)".into(), "ref.is_null i64.extend_i32_u"),
    };
    let names =
        |types: &[ValType]| types.iter().map(|ty| describe(ty).0).collect::<Vec<_>>().join(" ");
    let (mut imports, mut globals, mut calls) = (String::new(), String::new(), Vec::new());
    for export in program.exports() {
        let name = export.name();
        let item = match export.ty() {
            ExternType::Memory(_) => "memory $memory 0".into(),
            ExternType::Global(ty) => {
                let (content, _, widen) = describe(&ty.content());
                write!(globals, "global.get ${name} {widen} {MIX}").unwrap();
                let open = if ty.mutability().is_mut() { ["(mut", ")"] } else { ["", ""] };
                format!("global ${name} {} {content} {}", open[0], open[1])
            }
            // The rest are left for the pass to find unused.
            ExternType::Func(ty) if !name.ends_with(['3', '7']) => {
                let arguments: String = ty.params().iter().map(|ty| describe(ty).1).collect();
                let results =
                    ty.results().iter().rev().map(|ty| format!("{} {MIX}", describe(ty).2));
                calls.push(format!("{arguments} call ${name} {}", results.collect::<String>()));
                format!(
                    "func ${name} (param {}) (result {})",
                    names(ty.params()),
                    names(ty.results())
                )
            }
            _ => continue,
        };
        write!(imports, r#"(import "program" "{name}" ({item}))"#).unwrap();
    }
    let mut text = format!(
        r#"{imports} (export "memory" (memory $memory)) (global $hash (mut i64) (i64.const 1))
        (func (export "dump") (result i32)
            (i32.store (i32.const {floor}) (i32.const {floor}))
            (i32.store offset=4 (i32.const {floor})
                (i32.sub (i32.mul (memory.size) (i32.const 65536)) (i32.const {floor})))
            (i32.const {floor}))"#
    );
    for (index, call) in calls.iter().enumerate() {
        write!(
            text,
            r#"(func (export "call{index}") (result i64) {call} {globals} global.get $hash)"#
        )
        .unwrap();
    }
    (text, calls.len())
}

fn component(program: &[u8], driver: &str, calls: usize) -> Vec<u8> {
    let lift = |index| {
        format!(
            r#"(func (export "call{index}") (result u64) (canon lift (core func $driver "call{index}")))"#
        )
    };
    let text = format!(
        r#"(component (core module) (core module $driver {driver})
        (core instance $program (instantiate 0))
        (core instance $driver (instantiate $driver (with "program" (instance $program))))
        (alias core export $driver "memory" (core memory $memory))
        (func (export "dump") (result (list u8)) (canon lift (core func $driver "dump") (memory $memory)))
        {})"#,
        (0..calls).map(lift).collect::<String>()
    );
    // The program takes the place of the empty module, which follows the header, an id and a length.
    let bytes = wat::parse_str(text).unwrap();
    let mut component = bytes[..9].to_vec();
    wasm_encoder::Encode::encode(program, &mut component);
    component.extend(&bytes[18..]);
    component
}

/// Like an [`Instance`], it starts again after a trap.
fn run_bare(program: &Module, driver: &Module, calls: &[usize], floor: u32) -> Vec<Outcome> {
    let start = || {
        let (mut store, mut linker) =
            (Store::new(program.engine(), ()), Linker::new(program.engine()));
        let instance = linker.instantiate_and_start(&mut store, program)?;
        linker.instance(&mut store, "program", instance)?;
        Ok::<_, wasmi::Error>((linker.instantiate_and_start(&mut store, driver)?, store))
    };
    let mut running = None;
    let mut call = |index| {
        let (driver, mut store) = running.take().map_or_else(start, Ok)?;
        let hash = driver
            .get_typed_func::<(), u64>(&store, &format!("call{index}"))?
            .call(&mut store, ())?;
        driver.get_typed_func::<(), u32>(&store, "dump")?.call(&mut store, ())?;
        let memory =
            driver.get_memory(&store, "memory").unwrap().data(&store)[floor as usize..].to_vec();
        running = Some((driver, store));
        Ok((hash, memory))
    };
    let describe = |error: wasmi::Error| match error.as_trap_code() {
        Some(TrapCode::UnreachableCodeReached) => Trap::Unreachable.to_string(),
        Some(TrapCode::StackOverflow) => Trap::StackOverflow.to_string(),
        // A segment that does not fit its table has no code.
        code => code.unwrap_or(TrapCode::TableOutOfBounds).trap_message().into(),
    };
    calls.iter().map(|index| call(index).map_err(describe)).collect()
}

fn run_fitted(validated: Validated<'_>, calls: &[usize], floor: u32) -> Vec<Outcome> {
    let limits = Limits::default();
    let find = |name: &str| validated.component().export("", name, &Signature::ANY).unwrap();
    let (calls, dump) =
        (Vec::from_iter(calls.iter().map(|index| find(&format!("call{index}")))), find("dump"));
    let mut fit = Fit::default();
    fit.exports = Some([&calls[..], &[dump]].concat());
    fit.stack = StackFit::Cut { bytes: TOP - floor };
    let component = Compiler::new(&limits).unwrap().compile(validated, &fit).expect("it compiles");
    assert_eq!(component.stack().map(|stack| stack.bytes), Some(TOP - floor));

    let (mut linked, mut running) = (component.link::<()>(&[]).unwrap(), None);
    let mut call = |export| {
        let mut instance = running.take().map_or_else(|| linked.instantiate(), Ok)?;
        instance.run(u64::MAX)?;
        let hash = finish::<u64>(&mut instance, export)?;
        instance.run(u64::MAX)?;
        let memory = finish::<&[u8]>(&mut instance, dump)?.to_vec();
        running = Some(instance);
        Ok((hash, memory))
    };
    calls.into_iter().map(|export| call(export).map_err(|trap: Trap| trap.to_string())).collect()
}

fn finish<'a, T: Lift<'a>>(
    instance: &'a mut Instance,
    export: pipit_interp::Export,
) -> Result<T, Trap> {
    instance.call(export, &())?;
    while instance.run(u64::MAX)? != Progress::Returned {}
    instance.result()
}
