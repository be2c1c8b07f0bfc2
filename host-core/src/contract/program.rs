//! Compiles a half, and links it against its realm.

use alloc::{borrow::Cow, boxed::Box, format, string::String, vec::Vec};
use core::ops::Index;

use pipit_interp::{
    Compiler, Component, Export, Feature, Fit, Instance, LinkError, Linked, LoadError, Trap,
    Validated,
};

use super::import::{HANDLES_KEPT_FREE, Handler};
use super::revision::Revision;
use crate::base::{HalfId, Hook, Limits, Side};
use crate::catalog::Uses;
use crate::content::{BUILD_COMMAND, Diagnostic, HalfDeclaration, Installed};
use crate::platform::{Content, read_file};

const NO_GUEST: &str = "a half of the game's has no guest to ask for its code";

/// A half's code, which each realm that runs it instantiates.
pub(crate) struct Program {
    pub(crate) revision: &'static dyn Revision,
    pub(crate) linked: Linked<Handler>,
    /// By [`Hook`], for those that can be called.
    pub(crate) exports: [Option<Export>; Hook::ALL.len()],
}

/// By [`Side`], in the order of the catalog's halves. One that the game supplies has none.
#[derive(Default)]
pub(crate) struct Programs([Vec<Option<Program>>; 2]);

impl Programs {
    pub(crate) fn add(&mut self, side: Side, program: Option<Program>) {
        self.0[side as usize].push(program);
    }

    pub(crate) fn of(&self, side: Side) -> &[Option<Program>] {
        &self.0[side as usize]
    }

    /// The largest trial of the heap that a join or a restart makes.
    pub(crate) fn trial_bytes(&self) -> u64 {
        self.0
            .iter()
            .flatten()
            .flatten()
            .map(|it| it.linked.trial_bytes() as u64)
            .max()
            .unwrap_or(0)
    }

    pub(crate) fn instantiate(&mut self, side: Side, index: u16) -> Result<Box<Instance>, Trap> {
        let program = self.0[side as usize][usize::from(index)].as_mut();
        program.expect(NO_GUEST).linked.instantiate().map(Box::new)
    }
}

impl Index<HalfId> for Programs {
    type Output = Program;

    #[inline]
    fn index(&self, id: HalfId) -> &Program {
        self.of(id.realm.side())[usize::from(id.index)].as_ref().expect(NO_GUEST)
    }
}

/// A half whose file is valid, and that has yet to be compiled.
pub(crate) struct ValidHalf<'a> {
    path: &'a str,
    side: Side,
    validated: Validated<'a>,
    pub(crate) revision: &'static dyn Revision,
    /// The hooks that it is called on.
    pub(crate) routed: HalfDeclaration,
    pub(crate) uses: Uses,
}

impl<'a> ValidHalf<'a> {
    /// Validates the file at `path`, to be instantiated up to `instances` times at once.
    pub(crate) fn new(
        bytes: &'a [u8],
        limits: &Limits,
        installed: &Installed,
        side: Side,
        path: &'a str,
        instances: u32,
    ) -> Result<Self, Diagnostic> {
        let validated = Validated::new(bytes, &interp_limits(limits, instances));
        let validated = validated.map_err(|cause| unloadable(path, cause))?;
        let component = validated.component();
        let revision = <dyn Revision>::of(component, side, installed);
        let (routed, uses) = (revision.route(installed, side, component), revision.uses(component));
        Ok(Self { path, side, validated, revision, routed, uses })
    }

    pub(crate) fn component(&self) -> &Component {
        self.validated.component()
    }

    /// The first so many reasons why it does not link.
    pub(crate) fn link_faults(&self, count_max: usize) -> Vec<Diagnostic> {
        let offered = self.revision.offered_to(self.side);
        let unexported = self.exports().into_iter().flatten().filter_map(Result::err);
        let causes = self.component().link_errors(&offered).chain(unexported).take(count_max);
        causes
            .map(|it| Diagnostic::new(self.path, explain(&it, self.revision, self.side)))
            .collect()
    }

    /// Compiles the hooks that it is called on. A half that does not link is refused first, since
    /// the compiler would keep its code.
    pub(crate) fn compile(
        self,
        compiler: &mut Option<Compiler>,
        limits: &Limits,
        mut fit: Fit,
    ) -> Result<CompiledHalf, Diagnostic> {
        if let Some(fault) = self.link_faults(1).pop() {
            return Err(fault);
        }
        let exports = self.exports().map(|export| export?.ok());
        fit.exports = Some(exports.into_iter().flatten().collect());
        let Self { path, side, validated, revision, uses, .. } = self;
        let compile = || match compiler {
            Some(compiler) => compiler.compile(validated, &fit),
            None => {
                compiler.insert(Compiler::new(&interp_limits(limits, 0))?).compile(validated, &fit)
            }
        };
        let mut component = compile().map_err(|cause| unloadable(path, cause))?;
        component.limit_handles(handles_max(uses, limits));
        Ok(CompiledHalf { component, side, revision, exports })
    }

    fn exports(&self) -> [Option<Result<Export, LinkError>>; Hook::ALL.len()] {
        let find = |hook| self.revision.find_export(self.component(), self.side, hook);
        Hook::ALL.map(|hook| self.routed.hooks.has(hook).then(|| find(hook)))
    }
}

pub(crate) struct CompiledHalf {
    pub(crate) component: Component,
    side: Side,
    revision: &'static dyn Revision,
    exports: [Option<Export>; Hook::ALL.len()],
}

impl CompiledHalf {
    #[cfg(feature = "probes")]
    pub(crate) fn watched(
        mut self,
        probe: Option<&dyn crate::platform::probe::Probe>,
        mod_id: &str,
        file: &[u8],
    ) -> Self {
        if let Some(probe) = probe {
            self.component.watch(probe.watch(mod_id, self.side, file));
        }
        self
    }

    pub(crate) fn link(self) -> Result<Program, LinkError> {
        let Self { component, side, revision, exports } = self;
        Ok(Program { revision, linked: component.link(&revision.offered_to(side))?, exports })
    }
}

/// The bytes of a half's file.
pub(crate) fn read_half<'a>(
    content: &'a dyn Content,
    limits: &Limits,
    path: &str,
) -> Result<Cow<'a, [u8]>, Diagnostic> {
    read_file(content, path, limits.component_bytes_max)
        .map_err(|cause| Diagnostic::unread(path, cause))
}

fn unloadable(path: &str, cause: LoadError) -> Diagnostic {
    match cause {
        LoadError::NotWasm | LoadError::CoreModule | LoadError::Unsupported(Feature::Wasi3) => {
            Diagnostic::new(path, format_args!("{cause}; build it with `{BUILD_COMMAND}`"))
        }
        LoadError::Heap(no_room) => Diagnostic::unread(path, no_room),
        _ => Diagnostic::new(path, cause),
    }
}

/// The size of a half's handle table.
pub(crate) fn handles_max(uses: Uses, limits: &Limits) -> u32 {
    HANDLES_KEPT_FREE + if uses.entity_handles { limits.handles_max } else { 0 }
}

fn interp_limits(limits: &Limits, instances: u32) -> pipit_interp::Limits {
    let mut interp = pipit_interp::Limits::default();
    interp.memory_bytes_max = limits.half_memory_bytes_max;
    interp.stack_bytes = limits.stack_bytes;
    interp.call_depth_max = limits.call_depth_max;
    interp.handles_max = limits.handles_max + HANDLES_KEPT_FREE;
    interp.definitions_max = limits.definitions_max;
    interp.piece_fuel_max = limits.piece_fuel_max;
    interp.fuel_model = limits.fuel_model;
    interp.instances_max = instances;
    #[cfg(feature = "probes")]
    {
        interp.probes = limits.probes;
    }
    interp
}

fn explain(cause: &LinkError, revision: &dyn Revision, side: Side) -> String {
    let other = if side == Side::Server { Side::Client } else { Side::Server };
    match cause {
        LinkError::UnknownInterface { interface }
            if revision.offered_to(other).iter().any(|it| it.serves(interface)) =>
        {
            format!(
                "it imports `{interface}`, which the {side} realm does not have; move that code to the {other} half"
            )
        }
        LinkError::UnknownInterface { .. } => format!("{cause} in the {side} realm"),
        LinkError::MissingExport { .. } => format!("{cause}; {}", revision.export_advice(side)),
        _ => format!("{cause}"),
    }
}
