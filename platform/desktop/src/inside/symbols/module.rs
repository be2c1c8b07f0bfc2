//! What a core module in a half's file says of its own code.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use pipit_core::platform::probe::{Step, steps};
use wasmparser::{BinaryReader, Name, NameSectionReader, Parser, Payload, TypeRef};
use xxhash_rust::xxh64::xxh64;

use super::{demangled, shortened};

#[derive(Default)]
pub(super) struct Module {
    /// Where in the file its code section's contents are. DWARF counts from their start.
    pub(super) code: Range<u32>,
    pub(super) code_hash: u64,
    /// Of all its functions, in order.
    pub(super) steps: Vec<Step>,
    /// What to call each imported function.
    pub(super) imports: Vec<Arc<str>>,
    pub(super) debug_sections: HashMap<String, Arc<[u8]>>,
    /// Where each of its own functions starts.
    bodies: Vec<u32>,
    names: HashMap<u32, Arc<str>>,
}

impl Module {
    /// Those that have code, as far as the file can be read.
    pub(super) fn all_in(file: &[u8]) -> Vec<Self> {
        let (mut modules, mut module) = (Vec::new(), Self::default());
        for payload in Parser::new(0).parse_all(file).map_while(Result::ok) {
            match payload {
                Payload::ModuleSection { .. } => module = Self::default(),
                Payload::End(_) if !module.code.is_empty() => modules.push(mem::take(&mut module)),
                payload => module.take(payload, file),
            }
        }
        modules
    }

    fn take(&mut self, payload: Payload<'_>, file: &[u8]) {
        match payload {
            Payload::ImportSection(imports) => {
                let imports = imports.into_imports().map_while(Result::ok);
                let functions = imports.filter(|import| matches!(import.ty, TypeRef::Func(_)));
                self.imports = functions.map(|it| import_name(it.module, it.name)).collect();
            }
            Payload::CodeSectionStart { unchecked_range: range, .. } => {
                self.code = range.start as u32..range.end as u32;
                let code = file.get(range.start as usize..range.end as usize);
                self.code_hash = xxh64(code.unwrap_or_default(), 0);
            }
            Payload::CodeSectionEntry(body) => {
                let start = body.range().start as u32;
                self.bodies.push(start);
                self.steps.extend(steps(body.as_bytes(), start).unwrap_or_default());
            }
            Payload::CustomSection(section) if section.name().starts_with(".debug_") => {
                self.debug_sections.insert(section.name().into(), section.data().into());
            }
            Payload::CustomSection(section) if section.name() == "name" => {
                let parts = NameSectionReader::new(BinaryReader::new(section.data(), 0));
                for part in parts.map_while(Result::ok) {
                    let Name::Function(names) = part else { continue };
                    let count = self.imports.len() + self.bodies.len();
                    let names = names.into_iter().map_while(Result::ok).take(count);
                    self.names = names.map(|it| (it.index, demangled(it.name))).collect();
                }
            }
            _ => {}
        }
    }

    /// Takes the names and the line tables of a module that has the same code.
    pub(super) fn learn_from(&mut self, other: Self) {
        (self.names, self.debug_sections) = (other.names, other.debug_sections);
    }

    pub(super) fn has(&self, site: u32) -> bool {
        self.code.contains(&site)
    }

    /// Of the function that has the site, or else its index.
    pub(super) fn name_at(&self, site: u32) -> Arc<str> {
        let place = self.bodies.partition_point(|&start| start <= site).saturating_sub(1);
        let index = (self.imports.len() + place) as u32;
        self.names.get(&index).cloned().unwrap_or_else(|| format!("func[{index}]").into())
    }
}

/// `[async-lower]name-of` of `ironlark:host/session@0.1.0` is `host: session.name-of`, and a
/// built-in such as `[waitable-join]` is `host: waitable-join`.
fn import_name(interface: &str, name: &str) -> Arc<str> {
    let interface = interface.split('@').next().and_then(|it| it.rsplit('/').next());
    let (tags, function) = name.rsplit_once(']').unwrap_or(("", name));
    match tags.rsplit('[').next().unwrap_or_default() {
        "" | "async-lower" | "method" | "static" => {
            shortened(format_args!("host: {}.{function}", interface.unwrap_or_default()))
        }
        built_in if function.is_empty() => shortened(format_args!("host: {built_in}")),
        built_in => shortened(format_args!("host: {built_in} of {function}")),
    }
}
