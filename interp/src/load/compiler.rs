//! Fits and compiles validated components, on one engine that they share.

use alloc::vec::Vec;

use wasmi::{CompilationMode, Config, CustomFuelCosts, Engine, Module};

use super::outline::ModuleOutline;
use super::stacks::Stacks;
use super::{Component, Validated, forecast, gates};
use crate::fit::{Exposed, Fit, Fitted, Pass, compile_own};
use crate::plan::{Compiled, CoreModule};
use crate::room::{ensure_room, reserved};
use crate::{BYTES_PER_FUEL, Export, Limits, LoadError};

/// Compiles components that share their interpreter's stacks.
///
/// Drop it once they are all compiled: that hands them the stacks, and frees its buffers. Their
/// code is freed when the last of them is.
pub struct Compiler {
    engine: Engine,
    limits: Limits,
    stacks: Stacks,
}

impl Compiler {
    /// Its [`stack_bytes`](Limits::stack_bytes) and [`call_depth_max`](Limits::call_depth_max)
    /// hold for every component that it compiles.
    pub fn new(limits: &Limits) -> Result<Self, LoadError> {
        ensure_room(forecast::BASE)?;
        let engine = engine(limits);
        Ok(Self { stacks: Stacks::new(&engine, limits)?, limits: *limits, engine })
    }

    /// Compiles all of a component. No guest code runs.
    pub fn compile(&mut self, validated: Validated<'_>, fit: &Fit) -> Result<Component, LoadError> {
        let Validated { component: Component { mut plan }, modules } = validated;
        // Code must be charged as the engine's prices expect.
        plan.limits.fuel_model = self.limits.fuel_model;
        #[cfg(feature = "probes")]
        {
            plan.limits.probes = self.limits.probes;
        }
        let mut compiled = reserved(modules.len())?;
        let sections: Vec<_> = modules.iter().map(|outline| &outline.sections).collect();
        let pass = Pass::new(&plan, &sections, fit)?;
        let is_savable = cfg!(feature = "save") && fit.is_savable;
        let mut exposed = is_savable.then(|| reserved(modules.len())).transpose()?;
        for (index, outline) in modules.iter().enumerate() {
            let mut fitted = pass.module(index, outline.arity)?;
            let fitted_bytes = fitted.bytes.len();
            if let Some(exposed) = &mut exposed {
                exposed.push(fitted.expose(&outline.sections)?);
            }
            compiled.push(self.compile_module(outline, fitted, fitted_bytes)?);
        }
        let exposed = exposed.map(|each| Exposed::of_component(&plan, &compiled, each).into());
        plan.lifted.iter_mut().for_each(|lifted| lifted.options.floor = pass.floor);
        plan.intrinsics.iter_mut().for_each(|intrinsic| intrinsic.options.floor = pass.floor);
        if let Some(wanted) = &fit.exports {
            plan.exports.retain(|&(_, lifted)| wanted.contains(&Export(lifted)));
        }
        ensure_room(forecast::for_gates(plan.intrinsics.len()))?;
        let gates = compile_own(&self.engine, &gates::encode(&plan.intrinsics), &self.limits)?;
        self.stacks.add(plan.limits.instances_max.saturating_mul(plan.stacks_per_instance()))?;
        plan.compiled = Some(Compiled { modules: compiled, gates, exposed });
        Ok(Component { plan })
    }

    fn compile_module(
        &self,
        outline: &ModuleOutline<'_>,
        fitted: Fitted,
        fitted_bytes: usize,
    ) -> Result<CoreModule, LoadError> {
        #[cfg(feature = "probes")]
        let fitted = fitted.probed(&outline.original(), &self.limits)?;
        ensure_room(outline.code.to_compile(fitted.code_bytes))?;
        let items = outline.interface_size + outline.contents_size;
        Ok(CoreModule {
            module: fitted.compile(&self.engine)?,
            memories: fitted.memories.into(),
            stack: fitted.stack,
            fitted_bytes,
            bytes: outline.bytes.len(),
            items,
            setup_bytes: super::forecast::for_module_instance(
                items,
                outline.code.functions,
                outline.element_bytes,
            ),
        })
    }
}

impl Drop for Compiler {
    /// An engine keeps its compiler's buffers for the next function, at the size that the largest one
    /// needed. Only a function that fails to compile takes them with it.
    fn drop(&mut self) {
        // (module (func drop))
        const INVALID: &[u8] =
            b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x0a\x05\x01\x03\0\x1a\x0b";
        if ensure_room(0).is_ok() {
            drop(Module::new(&self.engine, INVALID));
        }
    }
}

/// Has wasmi validate an author's module as it is, on an engine that compiles nothing and is dropped.
pub(super) fn validate(outline: &ModuleOutline<'_>) -> Result<(), LoadError> {
    ensure_room(outline.code.to_validate())?;
    let mut config = Config::default();
    config.compilation_mode(CompilationMode::LazyTranslation).ignore_custom_sections(true);
    config.wasm_wide_arithmetic(true);
    Module::new(&Engine::new(&config), outline.bytes).map(drop).map_err(LoadError::of_engine)
}

fn engine(limits: &Limits) -> Engine {
    let (stack_bytes, prices) = (limits.stack_bytes as usize, limits.fuel_model.engine_prices());
    #[cfg(feature = "probes")]
    let (stack_bytes, prices) =
        crate::fit::probes::for_engine(limits).unwrap_or((stack_bytes, prices));
    let mut config = Config::default();
    config
        .consume_fuel(true)
        .wasm_wide_arithmetic(true)
        // For a memory whose stack is cut. An author's module is validated without it.
        .wasm_custom_page_sizes(true)
        .compilation_mode(CompilationMode::Eager)
        .operator_cost(prices)
        .fuel_cost(CustomFuelCosts {
            bytes_copied_per_fuel: BYTES_PER_FUEL,
            fuel_per_bytes_translated: 0,
            fuel_per_bytes_validated: 0,
        })
        .set_max_recursion_depth(limits.call_depth_max as usize)
        .set_max_cached_stacks(usize::MAX)
        // A stack that starts at its greatest height never grows. Each setter checks the other.
        .set_min_stack_height(0)
        .set_max_stack_height(stack_bytes)
        .set_min_stack_height(stack_bytes);
    Engine::new(&config)
}
