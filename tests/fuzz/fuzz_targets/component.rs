//! Loads any bytes as a component, and calls whatever it exports. Nothing may panic or hang, and
//! no heap may be so small that loading aborts.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pipit_fuzz::{Filler, Trace, heap};
use pipit_interp::{
    Compiler, Component, Fit, Function, Instance, Interface, Limits, LoadError, Progress,
    Signature, StackFit, Trap, Validated,
};
use wasmparser::{Parser, Payload};

const FUEL_MAX: u64 = 400_000;
/// Short and odd, so that pauses fall in many places.
const SLICE: u64 = 997;

const HOST: Interface<()> = Interface::new("", &[Function::new("*", Signature::ANY, ())]);

fuzz_target!(|bytes: &[u8]| {
    let mut limits = Limits::default();
    limits.memory_bytes_max = 1 << 20;
    limits.stack_bytes = 16 << 10;
    limits.call_depth_max = 64;
    limits.handles_max = 64;
    limits.piece_fuel_max = 50_000;
    limits.definitions_max = 4000;

    let Ok(component) = heap::tight(bytes, || load(bytes, &limits)) else { return };
    let Ok(mut linked) = component.link(&[&HOST]) else { return };
    let mut instance = linked.instantiate().expect("only running can trap");
    if finish(&mut instance) != Ok(true) {
        return;
    }
    for name in export_names(bytes) {
        let Ok(export) = linked.export("", name, &Signature::ANY) else { continue };
        let outcome =
            instance.call(export, &Filler::default()).and_then(|()| finish(&mut instance));
        if outcome != Ok(true) {
            return;
        }
    }
});

fn load(bytes: &[u8], limits: &Limits) -> Result<Component, LoadError> {
    let mut fit = Fit::default();
    fit.has_spare_page = true;
    fit.stack = match bytes.len() % 3 {
        0 => StackFit::Whole,
        1 => StackFit::Reachable { margin_bytes: 1 << 10 },
        _ => StackFit::Cut { bytes: 1 << 10 },
    };
    let validated = Validated::new(bytes, limits)?;
    Compiler::new(limits)?.compile(validated, &fit)
}

/// Serves the guest, deferring every other import. Says whether it has finished within its fuel.
fn finish(instance: &mut Instance) -> Result<bool, Trap> {
    let (filler, mut tickets, mut defers) = (Filler::default(), Vec::new(), false);
    while instance.fuel_spent() < FUEL_MAX {
        match instance.run(instance.fuel_spent() + SLICE)? {
            Progress::Finished => return Ok(true),
            Progress::Returned => drop(instance.result::<Trace>()?),
            Progress::Import(_) => {
                instance.arguments::<Trace>()?;
                defers = !defers;
                if defers && instance.can_defer() {
                    tickets.push(instance.defer()?);
                } else {
                    instance.answer(&filler)?;
                }
            }
            // A ticket may be left from an earlier call.
            Progress::Waiting => match tickets.pop() {
                Some(ticket) => instance.resolve(ticket, &filler)?,
                None => break,
            },
            _ => {}
        }
    }
    Ok(false)
}

/// Those of nested components too, which the outermost may or may not share.
fn export_names(bytes: &[u8]) -> impl Iterator<Item = &str> {
    let sections = Parser::new(0).parse_all(bytes).filter_map(|payload| match payload {
        Ok(Payload::ComponentExportSection(exports)) => Some(exports),
        _ => None,
    });
    sections.flatten().flatten().map(|export| export.name.name)
}
