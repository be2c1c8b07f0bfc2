//! Fills an engine's cache with stacks of full size, so that no later call allocates one.

use alloc::vec::Vec;

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, TypeSection,
    ValType,
};
use wasmi::{Module, Store, TypedResumableCall};

use crate::Trap;
use crate::plan::Plan;

/// More than one frame of the warming function costs.
const FUEL_PER_FRAME: u64 = 16;

#[derive(Default)]
pub(crate) struct Stacks {
    warmer: Option<Module>,
    count: u32,
}

impl Stacks {
    /// wasmi keeps stacks by engine, and the only way to make one is to have a call under way on it.
    pub(crate) fn reserve(&mut self, plan: &Plan, instances: u32) -> Result<(), Trap> {
        // One more serves `realloc`, which always finishes before anything else runs.
        let wanted = instances * plan.stacks_per_instance() + 1;
        if wanted > self.count {
            self.warm(plan, wanted)
                .map_err(|_| Trap::Misuse("the stack is too small for its call depth"))?;
            self.count = wanted;
        }
        Ok(())
    }

    fn warm(&mut self, plan: &Plan, count: u32) -> Result<(), wasmi::Error> {
        let warmer = match &self.warmer {
            Some(warmer) => warmer,
            None => self.warmer.insert(Module::new(&plan.engine, warmer())?),
        };
        let mut store = Store::new(&plan.engine, ());
        let descend = wasmi::Instance::new(&mut store, warmer, &[])?
            .get_typed_func::<u32, ()>(&store, "descend")?;
        let depth = plan.limits.call_depth_max;
        let mut held: Vec<TypedResumableCall<()>> = Vec::new();
        for _ in 0..count {
            store.set_fuel(u64::from(depth) * FUEL_PER_FRAME)?;
            held.push(descend.call_resumable(&mut store, depth.saturating_sub(1))?);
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
