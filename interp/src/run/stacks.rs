//! Fills an engine's cache with stacks of full size, so that no later call allocates one.

use alloc::{sync::Arc, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, TypeSection,
    ValType,
};
use wasmi::{Engine, Module, Store, TypedResumableCall};

use crate::Trap;
use crate::plan::Plan;
use crate::room::ensure_room;

/// More than one frame of the warming function costs.
const FUEL_PER_FRAME: u64 = 64;
/// More than a frame's record takes, in a list that doubles as it grows.
const BYTES_PER_FRAME: usize = 128;

/// The stacks of one component, which its instances share.
pub(crate) struct Stacks {
    warmer: Module,
    count: u32,
    /// How many are out of the cache. Each live instance has a reference to this.
    held: Arc<AtomicU32>,
}

/// The stacks that one instance's core calls hold.
pub(crate) struct HeldStacks {
    own: u32,
    all: Arc<AtomicU32>,
}

impl HeldStacks {
    #[inline]
    pub(super) fn hold(&mut self, max: u32) -> Result<(), Trap> {
        if self.own == max {
            return Err(Trap::TooMany { what: "calls that hold a stack", max });
        }
        self.own += 1;
        self.all.fetch_add(1, Relaxed);
        Ok(())
    }

    #[inline]
    pub(super) fn release(&mut self, count: u32) {
        self.own -= count;
        self.all.fetch_sub(count, Relaxed);
    }

    pub(super) fn release_all(&mut self) {
        self.release(self.own);
    }
}

impl Drop for HeldStacks {
    fn drop(&mut self) {
        self.release_all();
    }
}

impl Stacks {
    pub(crate) fn new(engine: &Engine) -> Result<Self, wasmi::Error> {
        Ok(Self { warmer: Module::new(engine, warmer())?, count: 0, held: Arc::default() })
    }

    /// Makes room for one more instance. wasmi keeps stacks by engine, and the only way to make one
    /// is to have a call under way on it.
    pub(crate) fn reserve(&mut self, plan: &Plan) -> Result<HeldStacks, Trap> {
        // Our own reference stands for the new instance.
        let instances = Arc::strong_count(&self.held) as u32;
        // One more serves `realloc`, which always finishes before anything else runs.
        let wanted = instances * plan.stacks_per_instance() + 1;
        if wanted > self.count {
            let each = (plan.limits.stack_bytes as usize).saturating_add(
                (plan.limits.call_depth_max as usize).saturating_mul(BYTES_PER_FRAME),
            );
            ensure_room(each.saturating_mul((wanted - self.count) as usize))?;
            self.warm(plan, wanted - self.held.load(Relaxed))
                .map_err(|_| Trap::Misuse("the stack is too small for its call depth"))?;
            self.count = wanted;
        }
        Ok(HeldStacks { own: 0, all: self.held.clone() })
    }

    fn warm(&self, plan: &Plan, count: u32) -> Result<(), wasmi::Error> {
        let mut store = Store::new(&plan.engine, ());
        let descend = wasmi::Instance::new(&mut store, &self.warmer, &[])?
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
