//! From bytes to a [`Plan`]: validate, compile the core modules, and evaluate the rest.

mod boundary;
mod budget;
mod canon;
mod forecast;
mod gates;
mod inline;
mod outline;
mod parse;
mod stacks;
mod start;
mod types;
mod weigh;

use alloc::vec::Vec;

use wasmi::{CompilationMode, Config, CustomFuelCosts, Engine};

use crate::plan::Plan;
use crate::room::ensure_room;
use crate::{BYTES_PER_FUEL, Feature, Limits, LoadError, fuel};

pub(crate) use forecast::for_instance;
pub(crate) use gates::{GATE_ARGS, is_gated};

/// A validated and compiled component.
pub struct Component {
    pub(crate) plan: Plan,
    pub(crate) gates: wasmi::Module,
}

impl Component {
    /// Validates and compiles all of `bytes`, which need not outlive the call. No guest code runs.
    pub fn load(bytes: &[u8], limits: &Limits) -> Result<Self, LoadError> {
        ensure_room(forecast::BASE)?;
        let mut plan = Plan {
            limits: *limits,
            // An engine's code only ever grows, so each component has its own and frees it.
            engine: engine(limits),
            modules: Vec::new(),
            steps: Vec::new(),
            components: Vec::new(),
            intrinsics: Vec::new(),
            lifted: Vec::new(),
            resources: Vec::new(),
            imports: Vec::new(),
            exports: Vec::new(),
            has_nested_calls: false,
        };
        let parsed = parse::parse(bytes, limits)?;
        for module in &parsed.modules {
            if module.has_tags {
                return Err(Feature::Exceptions.into());
            }
            plan.modules.push(start::compile(&plan.engine, module)?);
        }
        inline::evaluate(&parsed, &mut plan)?;
        drop(parsed);
        ensure_room(forecast::for_gates(plan.intrinsics.len()))?;
        let gates = wasmi::Module::new(&plan.engine, gates::encode(&plan.intrinsics))
            .map_err(LoadError::invalid)?;
        stacks::warm(&plan)?;
        free_compiler(&plan.engine);
        plan.steps.shrink_to_fit();
        plan.intrinsics.shrink_to_fit();
        plan.lifted.shrink_to_fit();
        plan.imports.shrink_to_fit();
        Ok(Self { plan, gates })
    }
}

fn engine(limits: &Limits) -> Engine {
    let stack_bytes = limits.stack_bytes as usize;
    let stacks_max = limits.instances_max.saturating_mul(limits.tasks_max).saturating_add(1);
    let mut config = Config::default();
    config
        .consume_fuel(true)
        .compilation_mode(CompilationMode::Eager)
        .ignore_custom_sections(true)
        .operator_cost(fuel::instruction_costs())
        .fuel_cost(CustomFuelCosts {
            bytes_copied_per_fuel: BYTES_PER_FUEL,
            fuel_per_bytes_translated: 0,
            fuel_per_bytes_validated: 0,
        })
        .set_max_recursion_depth(limits.call_depth_max as usize)
        .set_max_cached_stacks(stacks_max as usize)
        // A stack that starts at its greatest height never grows. Each setter checks the other.
        .set_min_stack_height(0)
        .set_max_stack_height(stack_bytes)
        .set_min_stack_height(stack_bytes);
    Engine::new(&config)
}

/// An engine keeps its compiler's buffers for the next function, at the size that the largest one
/// needed. Only a function that fails to compile takes them with it.
fn free_compiler(engine: &Engine) {
    // (module (func drop))
    const INVALID: &[u8] =
        b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x0a\x05\x01\x03\0\x1a\x0b";
    drop(wasmi::Module::new(engine, INVALID));
}

fn too_deep() -> LoadError {
    LoadError::TooMany { what: "levels of nesting", max: crate::limits::NESTING_MAX }
}

/// For a state that the validator rules out. Being wrong about that must not be a panic.
fn inconsistent() -> LoadError {
    LoadError::invalid("a definition refers to something of the wrong kind")
}
