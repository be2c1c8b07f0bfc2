//! From bytes to a [`Plan`]: validate and evaluate a component, then fit and compile its core modules.

mod boundary;
mod budget;
mod canon;
mod compiler;
mod estimate;
mod forecast;
mod gates;
mod glance;
mod inline;
mod outline;
mod parse;
mod stacks;
mod types;
mod weigh;

use alloc::vec::Vec;

pub use compiler::Compiler;
pub(crate) use forecast::for_intrinsics;
pub(crate) use gates::{GATE_ARGS, is_gated};
pub use glance::first_memory_bytes;
use outline::ModuleOutline;

use crate::plan::Plan;
use crate::room::ensure_room;
use crate::{Feature, Fit, Limits, LoadError, Stack};

/// A validated and compiled component.
pub struct Component {
    pub(crate) plan: Plan,
}

impl Component {
    /// Validates and compiles all of `bytes`, which need not outlive the call. No guest code runs.
    pub fn load(bytes: &[u8], limits: &Limits) -> Result<Self, LoadError> {
        let validated = Validated::new(bytes, limits)?;
        Compiler::new(limits)?.compile(validated, &Fit::default())
    }

    /// What the memories of one instance reserve at first. It is the same on every target.
    #[doc(hidden)]
    pub fn memory_bytes(&self) -> u64 {
        let Some(compiled) = &self.plan.compiled else { return 0 };
        let memories =
            self.plan.instantiated().flat_map(|id| &compiled.modules[id.0 as usize].memories);
        memories.map(|memory| memory.capacity_pages << memory.page_log2).sum()
    }

    /// About how much of the heap it takes, with all its instances but not their memories.
    ///
    /// It errs on the high side for what toolchains build, and is the same on every target. So a host
    /// can base on it what a guest may notice.
    #[doc(hidden)]
    pub fn estimated_heap_bytes(&self) -> u64 {
        self.plan.compiled.as_ref().map_or(0, |it| estimate::heap_bytes(&self.plan, it))
    }

    /// Gives each instance a watcher, which hears what its probes tell.
    #[cfg(feature = "probes")]
    #[doc(hidden)]
    pub fn watch(&mut self, watchers: crate::probes::Watchers) {
        self.plan.watchers = Some(watchers);
    }

    /// Its stack, if it keeps one where Rust does. Of several, this is the first.
    #[doc(hidden)]
    pub fn stack(&self) -> Option<Stack> {
        self.plan.compiled.as_ref()?.modules.iter().find_map(|module| module.stack)
    }
}

/// A component that is valid as its author built it, and that a [`Compiler`] has yet to compile.
pub struct Validated<'a> {
    component: Component,
    modules: Vec<ModuleOutline<'a>>,
}

impl<'a> Validated<'a> {
    /// Validates all of `bytes`.
    pub fn new(bytes: &'a [u8], limits: &Limits) -> Result<Self, LoadError> {
        ensure_room(forecast::BASE)?;
        let parsed = parse::parse(bytes, limits)?;
        if parsed.modules.iter().any(|module| module.has_tags) {
            return Err(Feature::Exceptions.into());
        }
        let plan = inline::evaluate(&parsed, limits)?;
        let parse::Parsed { modules, components } = parsed;
        // The components' types take as much of the heap as compiling does.
        drop(components);
        modules.iter().try_for_each(compiler::validate)?;
        Ok(Self { component: Component { plan }, modules })
    }

    /// What it imports and exports, for a host that chooses its [`Fit`] by that.
    pub fn component(&self) -> &Component {
        &self.component
    }
}

fn too_deep() -> LoadError {
    LoadError::TooMany { what: "levels of nesting", max: crate::limits::NESTING_MAX }
}

/// For a state that the validator rules out. Being wrong about that must not be a panic.
fn inconsistent() -> LoadError {
    LoadError::invalid("a definition refers to something of the wrong kind")
}
