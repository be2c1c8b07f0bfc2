//! Compiles the halves, puts the session together, and finds what its instances take.

use alloc::{format, vec::Vec};
use core::mem;

use pipit_interp::Stack;
use pipit_interp::room::NoRoom;

use super::draft::Draft;
use super::steps::Outcome;
use super::{fitting, heap_used};
use crate::base::save::HAS_SAVES;
use crate::base::{Hook, ModId, Side, SumPart};
use crate::catalog::{Catalog, HalfFacts, InputHook, Uses};
use crate::content::{Diagnostic, HalfDeclaration, Installed, find_half};
use crate::contract::{Program, ValidHalf, read_half};
use crate::event::Level;
use crate::event::transcript::{Emitter, Origin};
use crate::platform::Services;
use crate::realm::HalfReport;
use crate::run::{Runner, State, measure_client_realm};

impl Draft {
    pub(super) fn compile_server_half(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Outcome {
        self.compile(services, ModId(index as u16), Side::Server)
    }

    pub(super) fn compile_client_half(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Outcome {
        self.compile(services, ModId(index as u16), Side::Client)
    }

    /// A half that cannot be compiled or linked is left out, and the session goes on without it.
    fn compile(&mut self, services: &mut Services<'_>, owner: ModId, side: Side) -> Outcome {
        if services.supplies(&self.catalog[owner].id, side) {
            self.add_games_half(owner, side);
            return Ok(());
        }
        let mut warnings = Vec::new();
        let path =
            find_half(services.content, self.installed(owner), side, &mut |it| warnings.push(it));
        for warning in warnings {
            self.warn(services, format_args!("{warning}"));
        }
        let Some(path) = path.transpose() else { return Ok(()) };
        let mut report = HalfReport::new(self.catalog[owner].id.clone(), side);
        match path.and_then(|path| self.link(services, &mut report, owner, &path)) {
            Ok((program, facts)) => {
                program.revision.declare(&mut self.catalog, owner, side);
                self.catalog.add_half(side, facts);
                self.programs.add(side, Some(program));
            }
            // That is not the mod's fault, and not the same on every machine.
            Err(cause) if cause.no_room.is_some() => return Err(cause.into()),
            Err(cause) => {
                self.fitting.forget(&self.catalog.limits, owner, side);
                let out =
                    &mut Emitter { log: services.log, transcript: &mut self.transcript, tick: 0 };
                report.mark_not_loaded(out, self.catalog[owner].origin(), format_args!("{cause}"));
            }
        }
        self.reports.push(report);
        Ok(())
    }

    /// Nothing says which calls it makes, so it can make them all.
    fn add_games_half(&mut self, owner: ModId, side: Side) {
        let Installed { id, manifest, protocol, .. } = self.installed(owner);
        let Some(mut routed) = manifest.halves[side as usize].clone() else { return };
        let answers = side == Side::Server && !protocol.requests.is_empty();
        let hooks = [
            (Hook::Signal, true),
            (Hook::Input, !routed.inputs.is_empty()),
            (Hook::Request, answers),
        ];
        hooks.into_iter().filter(|it| it.1).for_each(|(hook, _)| routed.hooks.add(hook));
        let uses = Uses { signals: true, requests: side == Side::Client, ..Uses::default() };
        let facts = HalfFacts { is_games: true, ..self.facts_of(owner, &routed, uses) };
        self.reports.push(HalfReport::new(id.clone(), side));
        self.catalog.add_half(side, facts);
        self.programs.add(side, None);
    }

    /// Those of the half whose report comes next.
    fn facts_of(&self, owner: ModId, routed: &HalfDeclaration, uses: Uses) -> HalfFacts {
        let mod_id = &self.catalog[owner].id;
        let disabled = self.options.config.disabled_hooks.iter().filter(|(id, _)| id == mod_id);
        let inputs = routed.inputs.iter().map(|(name, default_bindings)| InputHook {
            name: format!("{mod_id}/hook/{name}"),
            default_bindings: *default_bindings,
            is_disabled: disabled.clone().any(|(_, hooks)| hooks.contains(name)),
        });
        HalfFacts {
            owner,
            hooks: routed.hooks,
            inputs: inputs.collect(),
            hears_releases: true,
            uses,
            is_games: false,
            memory_bytes: 0,
            report: self.reports.len(),
        }
    }

    fn link(
        &mut self,
        services: &mut Services<'_>,
        report: &mut HalfReport,
        owner: ModId,
        path: &str,
    ) -> Result<(Program, HalfFacts), Diagnostic> {
        let (installed, side) = (self.installed(owner), report.side);
        let stack = self.fitting.stack(&self.catalog, owner, side);
        let limits = fitting::limits_with(&self.catalog.limits, stack);
        let instances = if side == Side::Server { 1 } else { self.catalog.realms_max.max(1) };
        let bytes = read_half(services.content, &limits, path)?;
        let half = ValidHalf::new(&bytes, &limits, installed, side, path, instances)?;
        let mut facts = self.facts_of(owner, &half.routed, half.uses);
        facts.hears_releases = half.revision.hears_releases();
        let mut fit = self.fitting.fit(&self.catalog, &facts, side, stack);
        fit.is_savable = self.options.is_savable();
        let compiled =
            half.compile(self.fitting.compiler(&limits, &self.catalog.limits), &limits, fit)?;
        #[cfg(feature = "probes")]
        let compiled = compiled.watched(self.options.probe.as_deref(), &report.mod_id, &bytes);
        self.fitting.add_code(&compiled.component);
        let largest = &mut self.transients.largest_half_bytes;
        *largest = (bytes.len() as u64).max(*largest);
        if let Some(Stack { bytes, linked_bytes, .. }) =
            compiled.component.stack().filter(Stack::is_cut)
        {
            report.cut_stack_bytes = Some(bytes);
            let message = format_args!(
                "the stack of the {side} half of {} is cut from {linked_bytes} to {bytes} bytes, for the session to fit",
                report.mod_id
            );
            self.out(services).notice(Level::Info, Origin::server(&report.mod_id), message);
        }
        facts.memory_bytes = compiled.component.memory_bytes();
        let program = compiled.link().map_err(|cause| Diagnostic::new(path, cause))?;
        // With its spare pages, one that can start may be a little past the ceiling.
        if facts.memory_bytes <= limits.half_memory_bytes_max.saturating_add(2 << 16) {
            self.fitting.add_memory(&facts, side);
        }
        Ok((program, facts))
    }

    /// Takes the memory for every queue and table, and lets go of the manifests.
    pub(super) fn build(&mut self, services: &mut Services<'_>) -> Outcome {
        (self.mods, self.assets, self.declarations) = Default::default();
        let pool = self.open_pool(services.heap)?;
        let catalog = mem::replace(&mut self.catalog, Catalog::new(self.options.limits, 0));
        let (programs, reports) = (mem::take(&mut self.programs), mem::take(&mut self.reports));
        self.state =
            Some(State::new(catalog, programs, reports, mem::take(&mut self.transcript), pool)?);
        Ok(self.keep_identity()?)
    }

    pub(super) fn boot_server_half(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Outcome {
        if HAS_SAVES && self.is_resuming {
            return self.measure(services, SumPart::Server, |runner, used| {
                runner.measure_server_half(index as u16, used)
            });
        }
        let guest_bytes = self.state().runner(services).boot_server_half(index as u16)?;
        // The pool has that already.
        self.sum.add(SumPart::Server, -(guest_bytes as i64));
        Ok(())
    }

    pub(super) fn measure_client_half(
        &mut self,
        services: &mut Services<'_>,
        index: usize,
    ) -> Outcome {
        self.measure(services, SumPart::Clients, |runner, used| {
            runner.measure_client_half(index as u16, used)
        })
    }

    fn measure(
        &mut self,
        services: &mut Services<'_>,
        part: SumPart,
        trial: impl FnOnce(&mut Runner<'_>, &dyn Fn() -> i64) -> Result<i64, NoRoom>,
    ) -> Outcome {
        let (heap, before) = (services.heap, heap_used(services.heap));
        let bytes = trial(&mut self.state().runner(services), &|| heap_used(heap))?;
        // What the trial leaves behind is in its measure already.
        self.sum.add(part, bytes - (heap_used(heap) - before));
        Ok(())
    }

    pub(super) fn measure_client_realm(&mut self, services: &mut Services<'_>) -> Outcome {
        let bytes = measure_client_realm(self.catalog(), &|| heap_used(services.heap))?;
        self.sum.add(SumPart::Clients, bytes);
        Ok(())
    }
}
