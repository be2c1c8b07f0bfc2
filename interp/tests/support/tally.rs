//! Runs a core module on the runtime, and with a counter on stock wasmi, to compare the two.

use pipit_interp::{Component, Limits, LoadError, Progress, Signature, Trap};
use wasm_encoder::{Encode, ExportKind, SectionId};
use wasmi::{Config, Engine, Instance, Module, Store, TrapCode};

use super::counter::{COUNT, Report, counting};
use super::editable::{Editable, encoded};

/// `(module (func (export "run") (result i32) (i32.const 0)))`, which is charged 1.
const LEAST: &[u8] = b"\0asm\x01\0\0\0\x01\x05\x01\x60\0\x01\x7f\x03\x02\x01\0\
    \x07\x07\x01\x03run\0\0\x0a\x06\x01\x04\0\x41\0\x0b";
/// All of a component but its core module: it lifts that module's `run` as `func() -> u32`.
const LIFTING: &[u8] = b"\x02\x04\x01\0\0\0\x07\x05\x01\x40\0\0\x79\x06\x09\x01\0\0\x01\0\x03run\
    \x08\x06\x01\0\0\0\0\0\x0b\x09\x01\0\x03run\x01\0\0";
/// A program is stopped after so much.
const FUEL_MAX: u64 = 5_000_000;

/// One call of a module's `run`, which takes nothing and gives an `i32`.
#[derive(Debug, PartialEq)]
pub(crate) struct Tally {
    /// Its result, unless it trapped.
    pub(crate) result: Option<u32>,
    pub(crate) fuel: u64,
}

/// A module that imports no function, with one more that has this body and is exported as `run`.
pub(crate) fn with_run(module: &[u8], body: &[u8]) -> Vec<u8> {
    let mut module = Editable::of(module);
    let ty = module.add(SectionId::Type, b"\x60\0\x01\x7f");
    let function = module.add(SectionId::Function, &encoded(ty));
    module.export("run", ExportKind::Func, function);
    module.add_body(body);
    module.finish()
}

/// What was charged and what was run, unless a limit stops either. Panics if the results differ, or
/// if the charge is less.
#[track_caller]
pub(crate) fn compare(module: &[u8], what: &str) -> Option<(u64, u64)> {
    let (charged, run) = (charged(module, &Limits::default(), u64::MAX)?, run(module)?);
    assert_eq!(charged.result, run.result, "{what}");
    assert!(charged.fuel >= run.fuel, "{what}: {} charged for {}", charged.fuel, run.fuel);
    Some((charged.fuel, run.fuel))
}

/// What the runtime charges for the module's code, or `None` if a limit stops it.
pub(crate) fn charged(module: &[u8], limits: &Limits, slice: u64) -> Option<Tally> {
    let mut tally = on_runtime(module, limits, slice)?;
    tally.fuel -= on_runtime(LEAST, limits, u64::MAX)?.fuel - 1;
    Some(tally)
}

/// A component that exports the module's `run`.
pub(crate) fn lifted(module: &[u8]) -> Vec<u8> {
    let mut component = b"\0asm\x0d\0\x01\0\x01".to_vec();
    module.encode(&mut component);
    component.extend(LIFTING);
    component
}

fn on_runtime(module: &[u8], limits: &Limits, slice: u64) -> Option<Tally> {
    let component = match Component::load(&lifted(module), limits) {
        Err(LoadError::TooMany { .. }) => return None,
        loaded => loaded.unwrap(),
    };
    let mut linked = component.link::<()>(&[]).unwrap();
    let run = linked.export("", "run", &Signature::of::<(), u32>()).unwrap();
    let mut instance = linked.instantiate().unwrap();
    instance.run(u64::MAX).ok()?;

    let before = instance.fuel_spent();
    instance.call(run, &()).unwrap();
    let result = loop {
        match instance.run(instance.fuel_spent().saturating_add(slice.min(FUEL_MAX))) {
            Ok(Progress::OutOfFuel) if instance.fuel_spent() - before < FUEL_MAX => {}
            Ok(Progress::Returned) => break Some(instance.result().unwrap()),
            Err(Trap::Unreachable | Trap::Instruction(_)) => break None,
            _ => return None,
        }
    };
    Some(Tally { result, fuel: instance.fuel_spent() - before })
}

/// The sum of the prices of the operators that the module runs, or `None` if its stack runs out.
/// The module must finish.
pub(crate) fn run(module: &[u8]) -> Option<Tally> {
    let engine = Engine::new(Config::default().set_max_recursion_depth(4096));
    let module = Module::new(&engine, counting(module, Report::Global)).unwrap();
    let mut store = Store::new(&engine, ());
    let instance = Instance::new(&mut store, &module, &[]).unwrap();
    let result = instance.get_typed_func::<(), u32>(&store, "run").unwrap().call(&mut store, ());
    if result.as_ref().is_err_and(|error| error.as_trap_code() == Some(TrapCode::StackOverflow)) {
        return None;
    }
    let count = instance.get_global(&store, COUNT).unwrap().get(&store).i64().unwrap();
    Some(Tally { result: result.ok(), fuel: count as u64 })
}
