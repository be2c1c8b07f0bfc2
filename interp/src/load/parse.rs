//! Validates a component's bytes, and lists what each component inside it defines.

use alloc::vec::Vec;

use wasmparser::{
    CanonicalFunction, ComponentAlias, ComponentExport, ComponentImport, ComponentInstance,
    ComponentType, Encoding, FromReader, Instance, Parser, Payload, SectionLimited, TypeRef,
    ValidPayload, Validator, WasmFeatures, types::Types,
};

use crate::limits::NESTING_MAX;
use crate::plan::{ModuleId, push};
use crate::{Feature, Limits, LoadError};

/// Features that the validator knows and that load or are refused by name, beyond its defaults.
const EXTRA_FEATURES: WasmFeatures = WasmFeatures::CM_ASYNC_STACKFUL
    .union(WasmFeatures::CM_MORE_ASYNC_BUILTINS)
    .union(WasmFeatures::CM_THREADING)
    .union(WasmFeatures::CM_ERROR_CONTEXT)
    .union(WasmFeatures::CM_FIXED_LENGTH_LISTS);

pub(super) struct Parsed<'a> {
    pub(super) modules: Vec<&'a [u8]>,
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

/// Function bodies are skipped here, since wasmi validates them as it compiles.
pub(super) fn parse<'a>(bytes: &'a [u8], limits: &Limits) -> Result<Parsed<'a>, LoadError> {
    if !bytes.starts_with(b"\0asm") {
        return Err(LoadError::NotWasm);
    }
    if Parser::is_core_wasm(bytes) {
        return Err(LoadError::CoreModule);
    }
    let features = WasmFeatures::default() | EXTRA_FEATURES;
    let mut validator = Validator::new_with_features(features);
    let mut parser = Parser::new(0);
    parser.set_features(features);

    let mut parsed = Parsed { modules: Vec::new(), components: Vec::new() };
    let mut open: Vec<Vec<Definition<'a>>> = Vec::new();
    let mut budget = Budget::new(limits);
    let (mut in_module, mut has_tags) = (false, false);
    for payload in parser.parse_all(bytes) {
        let payload = payload?;
        budget.spend(entries(&payload))?;
        let definition = match (validator.payload(&payload)?, payload) {
            (ValidPayload::End(_), _) if in_module => {
                in_module = false;
                continue;
            }
            (ValidPayload::End(types), _) => {
                let definitions = open.pop().unwrap_or_default();
                Definition::Component(
                    push(&mut parsed.components, Body { definitions, types }) as usize
                )
            }
            (_, Payload::Version { encoding: Encoding::Component, .. }) => {
                if open.len() as u32 == NESTING_MAX {
                    return Err(super::too_deep());
                }
                open.push(Vec::new());
                continue;
            }
            (_, Payload::ModuleSection { unchecked_range: range, .. }) => {
                in_module = true;
                let range = usize::try_from(range.start).ok().zip(usize::try_from(range.end).ok());
                let module = range.and_then(|(start, end)| bytes.get(start..end));
                let module =
                    module.ok_or_else(|| LoadError::invalid("a core module is cut short"))?;
                Definition::Module(ModuleId(push(&mut parsed.modules, module)))
            }
            (_, payload) => {
                has_tags |= mentions_tags(&payload);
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
    // Only a valid component is refused for a feature, so that an invalid one says what is wrong.
    if has_tags { Err(Feature::Exceptions.into()) } else { Ok(parsed) }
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
            into.push(wrap(entry?));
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

/// What a section adds to the work of validating, known before it is validated.
fn entries(payload: &Payload<'_>) -> usize {
    let count = match payload {
        Payload::InstanceSection(section) => section.count(),
        Payload::CoreTypeSection(section) => section.count(),
        Payload::ComponentInstanceSection(section) => section.count(),
        Payload::ComponentAliasSection(section) => section.count(),
        Payload::ComponentCanonicalSection(section) => section.count(),
        Payload::ComponentImportSection(section) => section.count(),
        Payload::ComponentExportSection(section) => section.count(),
        Payload::ComponentTypeSection(section) => section.count(),
        Payload::Version { .. } => 1,
        _ => 0,
    };
    count as usize
}

fn mentions_tags(payload: &Payload<'_>) -> bool {
    match payload {
        Payload::TagSection(section) => section.count() > 0,
        Payload::ImportSection(section) => section
            .clone()
            .into_imports()
            .flatten()
            .any(|import| matches!(import.ty, TypeRef::Tag(_))),
        _ => false,
    }
}

/// Counts definitions, since nested instantiation can multiply a small file without bound.
pub(super) struct Budget {
    left: usize,
    max: u32,
}

impl Budget {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { left: limits.definitions_max as usize, max: limits.definitions_max }
    }

    pub(super) fn spend(&mut self, definitions: usize) -> Result<(), LoadError> {
        let too_many = LoadError::TooMany { what: "definitions", max: self.max };
        self.left = self.left.checked_sub(definitions).ok_or(too_many)?;
        Ok(())
    }
}
