//! The pass that fits a component's core modules to the interpreter and the device.
//!
//! It runs after the author's own modules have been validated, and wasmi validates and compiles what
//! it gives. So the sandbox never rests on it. It copies bytes where it can, and only appends to an
//! index space, so that no index moves.
//!
//! Only this module gives wasmi code to run. Code that lacks its [`charges`] would run almost for free.
//!
//! [`Pass::new`] studies the whole component: its [`uses`], each module's [`calls`] and its [`stack`].
//! [`Pass::module`] then takes one module's [`sections`] through the steps that rewrite them.

mod calls;
mod charges;
mod code;
mod data;
mod exports;
mod expose;
mod frame;
mod imports;
mod operators;
#[cfg(feature = "probes")]
pub(crate) mod probes;
mod sections;
mod shift;
mod size;
mod split;
mod stack;
mod uses;

use alloc::vec::Vec;

use calls::Calls;
pub(crate) use charges::engine_prices;
pub(crate) use exports::{STACK_POINTER, export_name};
pub(crate) use expose::{Exposed, Patch, exposed_name};
pub(crate) use operators::{Operators, op};
pub(crate) use sections::Sections;
use uses::Use;
use wasm_encoder::SectionId;
use wasmi::{Engine, Module};

use crate::plan::{ModuleId, OwnMemory, Plan};
use crate::room::reserved;
use crate::{Export, FuelModel, Limits, LoadError};

/// The size of a page of a guest's memory.
pub(crate) const PAGE_BYTES: u32 = 1 << 16;

/// How a component is fitted as it is compiled. The default changes nothing that a host can see.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fit {
    /// The only exports that the host will call. Code that none of them reaches is left out.
    pub exports: Option<Vec<Export>>,
    /// Whether a memory that was linked large is reserved with one page to spare. A guest's
    /// allocator often asks for that page at once, and the memory would otherwise double for it. A
    /// small one does double, and a [`Pool`](crate::Pool) leaves it the space.
    pub has_spare_page: bool,
    /// How much the guest keeps of the stack in its own memory.
    pub stack: StackFit,
    /// Whether its instances can be saved, with the feature `save`.
    pub is_savable: bool,
}

/// How much of a guest's [`Stack`] its memory holds. Code whose stack is cut is larger and slower.
///
/// A stack is cut only in a component that has one memory, and only by 64 KiB or more.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StackFit {
    /// All of it.
    #[default]
    Whole,
    /// What its frames can take within [`Limits::call_depth_max`](crate::Limits::call_depth_max).
    /// That is all of it, if a function has no fixed frame.
    Reachable {
        /// Kept as well, for a `realloc` that runs on top of them.
        margin_bytes: u32,
    },
    /// So much, whatever it may need.
    Cut {
        /// What is kept.
        bytes: u32,
    },
}

/// The stack that a guest keeps at the start of its own memory, as Rust's linker lays it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stack {
    /// What it can use.
    pub bytes: u32,
    /// What it was linked with.
    pub linked_bytes: u32,
}

impl Stack {
    /// Whether it has less than it was linked with.
    pub fn is_cut(&self) -> bool {
        self.bytes < self.linked_bytes
    }

    /// The lowest address that the guest's memory holds.
    pub(crate) fn floor(&self) -> u32 {
        self.linked_bytes - self.bytes
    }
}

/// A core module as wasmi is to see it.
pub(crate) struct Fitted {
    pub(crate) bytes: Vec<u8>,
    /// The most heap that compiling its functions' bodies takes.
    pub(crate) code_bytes: usize,
    /// What it imports after the memories that it imported before.
    pub(crate) memories: Vec<OwnMemory>,
    pub(crate) stack: Option<Stack>,
}

impl Fitted {
    pub(crate) fn compile(&self, engine: &Engine) -> Result<Module, LoadError> {
        Module::new(engine, &self.bytes).map_err(LoadError::of_engine)
    }
}

/// Compiles a module that the runtime has written, which needs nothing but its charges.
pub(crate) fn compile_own(
    engine: &Engine,
    bytes: &[u8],
    limits: &Limits,
) -> Result<Module, LoadError> {
    let mut module = Sections::of(bytes)?;
    code::rewrite(&mut module, &|_| true, limits.fuel_model)?;
    #[cfg(feature = "probes")]
    if limits.probes.is_some() {
        probes::heighten(&mut module, limits.fuel_model)?;
    }
    Module::new(engine, module.encode()?).map_err(LoadError::of_engine)
}

/// What is known of one module.
struct Study<'a> {
    original: &'a Sections<'a>,
    uses: Vec<Use>,
    calls: Calls,
    stack_bytes: Option<u32>,
}

pub(crate) struct Pass<'a> {
    fit: &'a Fit,
    model: FuelModel,
    studies: Vec<Study<'a>>,
    /// How much is left out at the start of the component's only memory, in every module alike.
    pub(crate) floor: u32,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(
        plan: &Plan,
        modules: &[&'a Sections<'a>],
        fit: &'a Fit,
    ) -> Result<Self, LoadError> {
        let model = plan.limits.fuel_model;
        let mut pass = Self { fit, model, studies: reserved(modules.len())?, floor: 0 };
        let uses = uses::of_exports(plan, modules, fit.exports.as_deref())?;
        let (mut memories, mut lowest_data) = (0, u32::MAX);
        for (&original, uses) in modules.iter().zip(uses) {
            let calls = Calls::new(original, &uses)?;
            let stack_bytes = stack::find(original, &calls)?;
            if let Some(whole) = stack_bytes {
                pass.floor = stack::floor(whole, &calls, fit.stack, plan)?;
            }
            memories += original.count(SectionId::Memory)?;
            lowest_data = data::lowest_address(original)?.unwrap_or(u32::MAX).min(lowest_data);
            pass.studies.push(Study { original, uses, calls, stack_bytes });
        }
        let has_stack = |id: &ModuleId| pass.studies[id.0 as usize].stack_bytes.is_some();
        let stacks = plan.instantiated().filter(has_stack).count();
        if memories != 1 || stacks != 1 || lowest_data < pass.floor {
            pass.floor = 0;
        }
        Ok(pass)
    }

    /// `arity` is the most values that any of its branches or calls leaves.
    pub(crate) fn module(&self, index: usize, arity: usize) -> Result<Fitted, LoadError> {
        let Study { original, uses, calls, stack_bytes } = &self.studies[index];
        let mut module = Sections::clone(original);
        code::rewrite(&mut module, &|place| calls.is_live(place), self.model)?;
        if self.floor > 0 {
            shift::rewrite(&mut module, self.floor)?;
        }
        data::rewrite(&mut module, self.floor)?;
        exports::rewrite(&mut module, uses, calls, stack_bytes.is_some())?;
        let has_allocator = stack_bytes.is_some() && calls.can_grow;
        let memories = imports::rewrite(&mut module, self.fit, self.floor, has_allocator)?;
        let stack = stack_bytes.map(|it| Stack { bytes: it - self.floor, linked_bytes: it });
        let code_bytes = size::of_code(&module, arity)?;
        Ok(Fitted { bytes: module.encode()?, code_bytes, memories, stack })
    }
}
