//! Fills an engine's cache with stacks of full size, so that no later call allocates one.

use alloc::vec::Vec;

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, TypeSection,
    ValType,
};
use wasmi::{Engine, Store, TypedFunc, TypedResumableCall};

use super::forecast;
use crate::fit::compile_own;
use crate::room::ensure_room;
use crate::{Limits, LoadError};

/// More than one frame of the warming function costs.
const FUEL_PER_FRAME: u64 = 64;

/// wasmi keeps stacks by engine, and the only way to make one is to have a call under way on it.
/// Dropping the calls puts all their stacks into the engine's cache, whose list then never grows again.
pub(super) struct Stacks {
    held: Vec<TypedResumableCall<()>>,
    store: Store<()>,
    descend: TypedFunc<u32, ()>,
    limits: Limits,
}

impl Stacks {
    /// Begins with the stack for `realloc`, which always finishes before anything else runs.
    pub(super) fn new(engine: &Engine, limits: &Limits) -> Result<Self, LoadError> {
        let mut store = Store::new(engine, ());
        let module = compile_own(engine, &warmer(), limits)?;
        let descend = wasmi::Instance::new(&mut store, &module, &[])
            .and_then(|instance| instance.get_typed_func(&store, "descend"))
            .map_err(LoadError::of_engine)?;
        let mut stacks = Self { held: Vec::new(), store, descend, limits: *limits };
        stacks.add(1).map(|()| stacks)
    }

    pub(super) fn add(&mut self, count: u32) -> Result<(), LoadError> {
        let depth = self.limits.call_depth_max;
        for _ in 0..count {
            ensure_room(forecast::for_stack(&self.limits, self.held.len()))?;
            self.store.set_fuel(u64::from(depth) * FUEL_PER_FRAME).map_err(LoadError::of_engine)?;
            let call = self.descend.call_resumable(&mut self.store, depth.saturating_sub(1));
            self.held.push(
                call.map_err(|_| LoadError::invalid("the stack is too small for its call depth"))?,
            );
        }
        Ok(())
    }
}

/// `descend(n)` goes `n` calls deeper, and spins there until its fuel is gone.
fn warmer() -> Vec<u8> {
    let mut descend = Function::new([]);
    let body = &mut descend.instructions();
    body.local_get(0).if_(BlockType::Empty).local_get(0).i32_const(1).i32_sub().call(0).end();
    body.loop_(BlockType::Empty).br(0).end().end();

    let mut types = TypeSection::new();
    types.ty().function([ValType::I32], []);
    let mut module = wasm_encoder::Module::new();
    module
        .section(&types)
        .section(FunctionSection::new().function(0))
        .section(ExportSection::new().export("descend", ExportKind::Func, 0))
        .section(CodeSection::new().function(&descend));
    module.finish()
}
