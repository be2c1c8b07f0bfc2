//! Compiles a half and links it against its realm.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_interp::{Component, LinkError, LoadError};

use super::Draft;
use crate::catalog::{InputHook, ModId, Program};
use crate::content::scan::BUILD_COMMAND;
use crate::content::{HalfDeclaration, find_half};
use crate::interfaces;
use crate::platform::{Content, ContentError, NoRoom, Services, read_file};
use crate::revision::Revision;
use crate::transcript::Origin;
use crate::{Diagnostic, EventKind, HalfReport, HalfStatus, Hook, Level, Limits, Side};

/// Why a half has no program.
pub(super) enum Unfit {
    File(Diagnostic),
    /// Not the mod's fault, and not the same on every machine, so it refuses the whole session.
    Heap(NoRoom),
}

impl From<Diagnostic> for Unfit {
    fn from(cause: Diagnostic) -> Self {
        Self::File(cause)
    }
}

impl Draft {
    pub(super) fn compile(
        &mut self,
        services: &mut Services<'_>,
        owner: ModId,
        side: Side,
    ) -> Result<(), NoRoom> {
        let installed = &self.mods[self.admitted[usize::from(owner.0)]];
        let mut warnings = Vec::new();
        let path =
            find_half(services.content, installed, side, &mut |warning| warnings.push(warning));
        let program = path.map_err(Unfit::File).and_then(|path| {
            path.map(|path| self.program(services, owner, side, &path)).transpose()
        });
        for warning in warnings {
            self.warn(services, format_args!("{warning}"));
        }

        let Some(program) = program.transpose() else { return Ok(()) };
        let mut report = HalfReport::new(self.catalog[owner].id.clone(), side);
        match program {
            Ok(program) => {
                program.revision.declare(&mut self.catalog, owner, side);
                let programs = &mut self.catalog.programs[side as usize];
                if side == Side::Server {
                    self.catalog.mods[usize::from(owner.0)].server = Some(programs.len() as u16);
                }
                programs.push(program);
            }
            Err(Unfit::Heap(no_room)) => return Err(no_room),
            Err(Unfit::File(cause)) => {
                (report.status, report.failures) = (HalfStatus::NotLoaded, 1);
                let failed = EventKind::Failed {
                    side,
                    hook: None,
                    cause: format_args!("{cause}"),
                    is_final: true,
                };
                self.out(services).emit(Level::Error, Origin::server(&report.mod_id), failed);
            }
        }
        self.reports.push(report);
        Ok(())
    }

    fn program(
        &self,
        services: &Services<'_>,
        owner: ModId,
        side: Side,
        path: &str,
    ) -> Result<Program, Unfit> {
        let (installed, limits) =
            (&self.mods[self.admitted[usize::from(owner.0)]], &self.catalog.limits);
        let instances = if side == Side::Server { 1 } else { self.catalog.realms_max.max(1) };
        let mut component = load_component(services.content, limits, instances, path)?;
        let revision = <dyn Revision>::of(&component, side, installed);
        let unlinkable = |cause| Diagnostic::new(path, explain(&cause, revision, side));
        let HalfDeclaration { hooks, inputs } = revision.route(installed, side, &component);
        let exports = Hook::ALL
            .map(|hook| hooks.has(hook).then(|| revision.find_export(&component, side, hook)));
        let uses = revision.uses(&component);
        component.limit_handles(uses.handles_max(limits));
        let linked = component.link(&revision.offered_to(side)).map_err(unlinkable)?;
        if let Some(Err(cause)) = exports.iter().flatten().find(|export| export.is_err()) {
            return Err(unlinkable(cause.clone()).into());
        }
        let exports = exports.map(|export| export?.ok());

        let disabled =
            self.options.config.disabled_hooks.iter().filter(|(id, _)| *id == installed.id);
        let inputs = inputs.iter().map(|(name, default_bindings)| InputHook {
            name: format!("{}/hook/{name}", installed.id),
            default_bindings: *default_bindings,
            is_disabled: disabled.clone().any(|(_, hooks)| hooks.contains(name)),
        });
        let (inputs, report) = (inputs.collect(), self.reports.len());
        Ok(Program { owner, revision, linked, exports, hooks, inputs, uses, report })
    }
}

pub(super) fn load_component(
    content: &dyn Content,
    limits: &Limits,
    instances: u32,
    path: &str,
) -> Result<Component, Unfit> {
    let bytes =
        read_file(content, path, limits.component_bytes_max).map_err(|cause| match cause {
            ContentError::Heap(no_room) => Unfit::Heap(no_room),
            _ => Diagnostic::new(path, cause).into(),
        })?;
    Component::load(&bytes, &interp_limits(limits, instances)).map_err(|cause| {
        let message = match cause {
            LoadError::NotWasm | LoadError::CoreModule => {
                format!("{cause}; build it with `{BUILD_COMMAND}`")
            }
            LoadError::Heap(no_room) => return Unfit::Heap(no_room),
            _ => cause.to_string(),
        };
        Diagnostic::new(path, message).into()
    })
}

fn interp_limits(limits: &Limits, instances: u32) -> pipit_interp::Limits {
    let mut interp = pipit_interp::Limits::default();
    interp.memory_bytes_max = limits.half_memory_bytes_max;
    interp.stack_bytes = limits.stack_bytes;
    interp.call_depth_max = limits.call_depth_max;
    interp.handles_max = limits.handles_max + interfaces::HANDLES_KEPT_FREE;
    interp.definitions_max = limits.definitions_max;
    interp.piece_fuel_max = limits.piece_fuel_max;
    interp.instances_max = instances;
    interp
}

pub(super) fn explain(cause: &LinkError, revision: &dyn Revision, side: Side) -> String {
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
        _ => cause.to_string(),
    }
}
