//! Validates a component's bytes, and lists what each component inside it defines.

use alloc::vec::Vec;

use wasmparser::{
    CanonicalFunction, ComponentAlias, ComponentExport, ComponentImport, ComponentInstance,
    ComponentType, Encoding, FromReader, Instance, Parser, Payload, SectionLimited, Validator,
    WasmFeatures, types::Types,
};

use super::forecast;
use super::outline::ModuleOutline;
use super::weigh::Scales;
use crate::plan::{ModuleId, push};
use crate::room::ensure_room;
use crate::{Limits, LoadError};

/// Features that the validator knows and that load or are refused by name, beyond its defaults.
const EXTRA_FEATURES: WasmFeatures = WasmFeatures::CM_ASYNC_STACKFUL
    .union(WasmFeatures::CM_MORE_ASYNC_BUILTINS)
    .union(WasmFeatures::CM_THREADING)
    .union(WasmFeatures::CM_ERROR_CONTEXT)
    .union(WasmFeatures::CM_FIXED_LENGTH_LISTS);

pub(super) struct Parsed<'a> {
    pub(super) modules: Vec<ModuleOutline<'a>>,
    /// In the order that they end, so the outermost is last.
    pub(super) components: Vec<Body<'a>>,
}

pub(super) struct Body<'a> {
    pub(super) definitions: Vec<Definition<'a>>,
    pub(super) types: Types,
}

/// Something that adds to an index space. Core types are left out: nothing at run time uses them.
pub(super) enum Definition<'a> {
    Module(ModuleId),
    Component(usize),
    CoreInstance(Instance<'a>),
    Instance(ComponentInstance<'a>),
    Alias(ComponentAlias<'a>),
    Resource { destructor: Option<u32> },
    OtherType,
    Canon(CanonicalFunction),
    Import(ComponentImport<'a>),
    Export(ComponentExport<'a>),
}

pub(super) fn parse<'a>(bytes: &'a [u8], limits: &Limits) -> Result<Parsed<'a>, LoadError> {
    if !bytes.starts_with(b"\0asm") {
        return Err(LoadError::NotWasm);
    }
    if Parser::is_core_wasm(bytes) {
        return Err(LoadError::CoreModule);
    }
    // wasmi cannot read compact imports, and would not say why.
    let features = (WasmFeatures::default() | EXTRA_FEATURES) - WasmFeatures::COMPACT_IMPORTS;
    let mut validator = Validator::new_with_features(features);
    let mut parser = Parser::new(0);
    parser.set_features(features);

    let mut parsed = Parsed { modules: Vec::new(), components: Vec::new() };
    let mut open: Vec<Vec<Definition<'a>>> = Vec::new();
    let mut module: Option<ModuleOutline<'a>> = None;
    let mut scales = Scales::new(limits);
    for payload in parser.parse_all(bytes) {
        let payload = payload.map_err(LoadError::of_parser)?;
        if let Payload::ComponentStartSection { .. } = payload {
            return Err(LoadError::invalid("a component's own start function is not supported"));
        }
        let (old, unsettled) = (scales.budget.spent, scales.budget.unsettled());
        // A module's lists of functions and types grow over several sections, and may double in any.
        let earlier = module.as_ref().map_or(0, |module| module.code.sections / 4);
        let claimed = earlier + forecast::for_claims(&payload, bytes);
        let parsing = forecast::for_section(&payload).saturating_add(claimed);
        let ensure_room =
            |new| ensure_room(parsing.saturating_add(forecast::for_definitions(unsettled, new)));
        ensure_room(0)?;
        match &mut module {
            Some(module) => module.section(&payload, &mut scales.budget)?,
            None => scales.section(&payload)?,
        }
        if scales.budget.spent > old {
            ensure_room(scales.budget.spent - old)?;
        }
        let definition =
            match (validate(&mut validator, &payload).map_err(LoadError::of_parser)?, payload) {
                (Some(types), _) => match module.take() {
                    Some(module) => {
                        scales.end_module(module.interface_size)?;
                        Definition::Module(ModuleId(push(&mut parsed.modules, module)))
                    }
                    None => {
                        scales.end_component()?;
                        let body = Body { definitions: open.pop().unwrap_or_default(), types };
                        Definition::Component(push(&mut parsed.components, body) as usize)
                    }
                },
                (_, Payload::Version { encoding: Encoding::Component, .. }) => {
                    scales.begin_scope()?;
                    open.push(Vec::new());
                    continue;
                }
                (_, Payload::ModuleSection { unchecked_range: range, .. }) => {
                    let offset = range.start;
                    let range =
                        usize::try_from(range.start).ok().zip(usize::try_from(range.end).ok());
                    let bytes = range.and_then(|(start, end)| bytes.get(start..end));
                    let bytes =
                        bytes.ok_or_else(|| LoadError::invalid("a core module is cut short"))?;
                    module = Some(ModuleOutline::new(bytes, offset));
                    continue;
                }
                (_, payload) => {
                    if let Some(definitions) = open.last_mut() {
                        collect_section(payload, definitions)?;
                    }
                    continue;
                }
            };
        if let Some(definitions) = open.last_mut() {
            definitions.push(definition);
        }
    }
    Ok(parsed)
}

/// Gives the types of a module or a component at its end. wasmi validates each core module
/// afterwards, so this sees only the sections that make its type, and the rest stays out of flash.
fn validate(validator: &mut Validator, payload: &Payload<'_>) -> wasmparser::Result<Option<Types>> {
    match payload {
        Payload::End(offset) => return validator.end(*offset).map(Some),
        Payload::Version { num, encoding, range } => validator.version(*num, *encoding, range),
        Payload::TypeSection(all) => validator.type_section(all),
        Payload::ImportSection(all) => validator.import_section(all),
        Payload::FunctionSection(all) => validator.function_section(all),
        Payload::TableSection(all) => validator.table_section(all),
        Payload::MemorySection(all) => validator.memory_section(all),
        Payload::TagSection(all) => validator.tag_section(all),
        Payload::GlobalSection(all) => validator.global_section(all),
        Payload::ExportSection(all) => validator.export_section(all),
        Payload::StartSection { .. }
        | Payload::ElementSection(_)
        | Payload::DataCountSection { .. }
        | Payload::CodeSectionStart { .. }
        | Payload::CodeSectionEntry(_)
        | Payload::DataSection(_)
        | Payload::CustomSection(_) => Ok(()),
        Payload::ModuleSection { unchecked_range, .. } => validator.module_section(unchecked_range),
        Payload::ComponentSection { unchecked_range, .. } => {
            validator.component_section(unchecked_range)
        }
        Payload::InstanceSection(all) => validator.instance_section(all),
        Payload::CoreTypeSection(all) => validator.core_type_section(all),
        Payload::ComponentInstanceSection(all) => validator.component_instance_section(all),
        Payload::ComponentAliasSection(all) => validator.component_alias_section(all),
        Payload::ComponentTypeSection(all) => validator.component_type_section(all),
        Payload::ComponentCanonicalSection(all) => validator.component_canonical_section(all),
        Payload::ComponentImportSection(all) => validator.component_import_section(all),
        Payload::ComponentExportSection(all) => validator.component_export_section(all),
        other => {
            let (id, range) = other.as_section().unwrap_or_default();
            validator.unknown_section(id, &range)
        }
    }
    .map(|()| None)
}

fn collect_section<'a>(
    payload: Payload<'a>,
    into: &mut Vec<Definition<'a>>,
) -> Result<(), LoadError> {
    fn collect<'a, T: FromReader<'a>>(
        section: SectionLimited<'a, T>,
        into: &mut Vec<Definition<'a>>,
        wrap: fn(T) -> Definition<'a>,
    ) -> Result<(), LoadError> {
        for entry in section {
            into.push(wrap(entry.map_err(LoadError::of_parser)?));
        }
        Ok(())
    }
    match payload {
        Payload::InstanceSection(section) => collect(section, into, Definition::CoreInstance),
        Payload::ComponentInstanceSection(section) => collect(section, into, Definition::Instance),
        Payload::ComponentAliasSection(section) => collect(section, into, Definition::Alias),
        Payload::ComponentCanonicalSection(section) => collect(section, into, Definition::Canon),
        Payload::ComponentImportSection(section) => collect(section, into, Definition::Import),
        Payload::ComponentExportSection(section) => collect(section, into, Definition::Export),
        Payload::ComponentTypeSection(section) => collect(section, into, |ty| match ty {
            ComponentType::Resource { dtor, .. } => Definition::Resource { destructor: dtor },
            _ => Definition::OtherType,
        }),
        _ => Ok(()),
    }
}
