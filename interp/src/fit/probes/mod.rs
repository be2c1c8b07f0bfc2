//! Inserts the [probes](crate::probes), after every other stage, so that they steer none.
//!
//! They keep the guest's stack in a memory that is appended to each module and that an instance's
//! modules share. They reach the runtime through an appended table. They have no `nop`, `loop`, `if` or
//! local, and so take no fuel.

mod body;
mod steps;
mod writer;

use alloc::vec::Vec;

pub use steps::{Step, steps};
use wasm_encoder::{Encode, EntityType, MemoryType, RefType, SectionId, TableType};
use wasmi::OperatorCost;
use wasmparser::ExternalKind;
use writer::Writer;

use super::code::LEFT_OUT;
use super::operators::op::*;
use super::sections::{Entries, Sections};
use super::{Fitted, Operators, engine_prices, imports, size};
use crate::probes::Detail;
use crate::{FuelModel, Limits, LoadError};

/// In the probes' memory: the address at which the next call's site goes.
pub(crate) const TOP: u32 = 0;
/// In the probes' memory: the site that ran last, or 0.
pub(crate) const HERE: u32 = 4;
/// The export of the table, which is empty until the runtime adds the function that takes a site.
pub(crate) const TABLE: &str = "probe";
/// In place of a site, for [`Moment::Charged`](crate::probes::Moment::Charged).
pub(crate) const CHARGED: u32 = 0;
/// In place of a site, for [`Moment::Served`](crate::probes::Moment::Served).
pub(crate) const SERVED: u32 = 1;
/// The most operands that a probe has at once. Every function is made to need just so many more, and
/// the interpreter's stack is higher by as many, so it overflows at the same call as without probes.
const OPERANDS: usize = 3;

/// The validator's limits, under which a module must stay with its probes too.
const MEMORIES_OR_TABLES_MAX: u32 = 100;
const BODY_BYTES_MAX: usize = 7_654_321;

/// The indices of what is appended to a module.
#[derive(Clone, Copy)]
struct Appended {
    memory: u32,
    /// With [`Detail::Blocks`], the table and the type of its function.
    teller: Option<(u32, u32)>,
}

/// A module as its author built it.
pub(crate) struct Original<'a> {
    pub(crate) sections: &'a Sections<'a>,
    pub(crate) bytes: &'a [u8],
    /// Where in the component's file it begins.
    pub(crate) offset: u64,
    pub(crate) arity: usize,
}

impl Fitted {
    /// Gives it its probes, if the limits ask for any.
    pub(crate) fn probed(
        self,
        original: &Original<'_>,
        limits: &Limits,
    ) -> Result<Self, LoadError> {
        let Some(detail) = limits.probes else { return Ok(self) };
        let (mut module, bodies) = (Sections::of(&self.bytes)?, original.sections.bodies()?);
        let appended = if is_shim(&module, &bodies)? { None } else { append(&mut module, detail)? };
        let imported = imports::count(&module, ExternalKind::Func)?;
        let site_of = |body: &[u8]| body.as_ptr().addr() - original.bytes.as_ptr().addr();

        let mut code = Entries::default();
        for (place, fitted) in module.bodies()?.into_iter().enumerate() {
            // The splitter's helpers have no original.
            let own = bodies.get(place).filter(|&&own| fitted != LEFT_OUT || own == LEFT_OUT);
            let probed = own.zip(appended).map(|(own, appended)| {
                let steps = steps(own, (original.offset + site_of(own) as u64) as u32)?;
                body::probe(fitted, &steps, imported, appended, limits.fuel_model)
            });
            code.add_body(&match probed.transpose()? {
                Some(probed) if probed.len() <= BODY_BYTES_MAX => probed,
                _ => heighten_body(fitted, limits.fuel_model)?,
            })?;
        }
        module.replace(SectionId::Code, &code)?;
        let (bytes, code_bytes) = (module.encode()?, size::of_code(&module, original.arity)?);
        Ok(Self { bytes, code_bytes, ..self })
    }
}

/// Readies a module of the runtime's own, which gets no probes, to run beside those that do.
pub(super) fn heighten(module: &mut Sections<'_>, model: FuelModel) -> Result<(), LoadError> {
    let mut code = Entries::default();
    for body in module.bodies()? {
        code.add_body(&heighten_body(body, model)?)?;
    }
    module.replace(SectionId::Code, &code)
}

/// The height of the interpreter's stack in bytes, and its prices, if there are probes.
pub(crate) fn for_engine(limits: &Limits) -> Option<(usize, OperatorCost)> {
    let mut prices = limits.probes.map(|_| engine_prices())?;
    // That model would charge for the probes' operators too, so `nop`s stand for its prices instead.
    if limits.fuel_model.is_first() {
        prices.nop = 1;
    }
    Some((limits.stack_bytes as usize + OPERANDS * size_of::<u64>(), prices))
}

fn heighten_body(body: &[u8], model: FuelModel) -> Result<Vec<u8>, LoadError> {
    let (locals, mut operators) = Operators::of_body(body)?;
    let mut writer = Writer::new(locals, model);
    while let Some(operator) = operators.read()? {
        writer.copy(&operator)?;
    }
    Ok(writer.finish())
}

/// Toolchains add a module that only passes calls on to imports. An author knows nothing of it.
fn is_shim(module: &Sections<'_>, bodies: &[&[u8]]) -> Result<bool, LoadError> {
    let mut is_shim = imports::count(module, ExternalKind::Memory)? == 0;
    for body in bodies {
        let (_, mut operators) = Operators::of_body(body)?;
        while is_shim && let Some(operator) = operators.read()? {
            is_shim = matches!(operator.code, LOCAL_GET | I32_CONST | CALL_INDIRECT | END);
        }
    }
    Ok(is_shim)
}

/// Gives `None` if the module has no index left for them.
fn append(module: &mut Sections<'_>, detail: Detail) -> Result<Option<Appended>, LoadError> {
    // Each of its own memories is an import by now.
    let memory = imports::count(module, ExternalKind::Memory)?;
    let table = imports::count(module, ExternalKind::Table)? + module.count(SectionId::Table)?;
    if memory.max(table) >= MEMORIES_OR_TABLES_MAX {
        return Ok(None);
    }
    let mut add = |section, write: &dyn Fn(&mut Vec<u8>)| {
        let mut entries = Entries::default();
        write(entries.add());
        module.append(section, &entries)
    };
    add(SectionId::Import, &|entry| {
        entry.extend_from_slice(&[0, 0]);
        let (maximum, page_size_log2) = (None, Some(0));
        let ty = MemoryType { minimum: 0, maximum, memory64: false, shared: false, page_size_log2 };
        EntityType::Memory(ty).encode(entry);
    })?;
    if detail == Detail::Stacks {
        return Ok(Some(Appended { memory, teller: None }));
    }
    // (func (param i32))
    let ty = add(SectionId::Type, &|entry| entry.extend_from_slice(b"\x60\x01\x7f\0"))?;
    add(SectionId::Table, &|entry| {
        let (element_type, maximum) = (RefType::FUNCREF, None);
        TableType { element_type, table64: false, minimum: 0, maximum, shared: false }
            .encode(entry);
    })?;
    add(SectionId::Export, &|entry| {
        TABLE.encode(entry);
        entry.push(ExternalKind::Table as u8);
        table.encode(entry);
    })?;
    Ok(Some(Appended { memory, teller: Some((table, ty)) }))
}
