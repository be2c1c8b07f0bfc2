//! Fills an engine's cache with stacks of full size, so that no later call allocates one.

use alloc::vec::Vec;

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, TypeSection,
    ValType,
};
use wasmi::{Module, Store, TypedResumableCall};

use super::forecast;
use crate::LoadError;
use crate::plan::Plan;
use crate::room::ensure_room;

/// More than one frame of the warming function costs.
const FUEL_PER_FRAME: u64 = 64;

/// wasmi keeps stacks by engine, and the only way to make one is to have a call under way on it.
/// All are made at once, so that the cache's own list never has to grow either.
pub(super) fn warm(plan: &Plan) -> Result<(), LoadError> {
    let limits = &plan.limits;
    // One more serves `realloc`, which always finishes before anything else runs.
    let count = limits.instances_max.saturating_mul(plan.stacks_per_instance()).saturating_add(1);
    ensure_room(forecast::for_stacks(count, limits))?;

    let mut store = Store::new(&plan.engine, ());
    let descend = wasmi::Instance::new(
        &mut store,
        &Module::new(&plan.engine, warmer()).map_err(LoadError::of_engine)?,
        &[],
    )
    .map_err(LoadError::of_engine)?
    .get_typed_func::<u32, ()>(&store, "descend")
    .map_err(LoadError::of_engine)?;
    let mut held: Vec<TypedResumableCall<()>> = Vec::new();
    for _ in 0..count {
        store
            .set_fuel(u64::from(limits.call_depth_max) * FUEL_PER_FRAME)
            .map_err(LoadError::of_engine)?;
        let call = descend.call_resumable(&mut store, limits.call_depth_max.saturating_sub(1));
        held.push(
            call.map_err(|_| LoadError::invalid("the stack is too small for its call depth"))?,
        );
    }
    Ok(())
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
