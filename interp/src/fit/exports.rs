//! Exports go by number, and the start function is one of them.
//!
//! wasmi copies each export's name into each instance. It would also run a start function inside
//! instantiation, where that can neither pause for fuel nor wait for the host.

use alloc::string::{String, ToString};

use wasm_encoder::{Encode, ExportKind, SectionId};
use wasmparser::{Export, ExternalKind};

use super::sections::{Entries, Sections};
use crate::LoadError;

/// The name of a module's export, from its place among them. The start function comes after the last.
pub(crate) fn export_name(index: u32) -> String {
    index.to_string()
}

pub(super) fn renumber(module: &mut Sections<'_>) -> Result<(), LoadError> {
    let (mut exports, mut count) = (Entries::default(), 0);
    let mut add = |kind: ExportKind, item: u32| {
        let entry = exports.add();
        export_name(count).encode(entry);
        kind.encode(entry);
        item.encode(entry);
        count += 1;
    };
    for export in module.read::<Export<'_>>(SectionId::Export)? {
        let export = export.map_err(LoadError::of_parser)?;
        let kind = match export.kind {
            ExternalKind::Table => ExportKind::Table,
            ExternalKind::Memory => ExportKind::Memory,
            ExternalKind::Global => ExportKind::Global,
            _ => ExportKind::Func,
        };
        add(kind, export.index);
    }
    if let Some(start) = module.start {
        add(ExportKind::Func, start);
    }
    module.replace(SectionId::Export, &exports);
    Ok(())
}
