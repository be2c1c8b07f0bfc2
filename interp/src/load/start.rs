//! Compiles a core module so that its start function is an ordinary export.
//!
//! wasmi runs a start function inside instantiation, where it can neither pause for fuel nor wait
//! for the host. As an export it is called like any other function.

use alloc::{string::String, vec::Vec};

use wasm_encoder::{Encode, ExportKind, RawSection, SectionId};
use wasmi::{Engine, Module};
use wasmparser::{BinaryReader, Parser, Payload};

use super::outline::ModuleOutline;
use crate::LoadError;
use crate::plan::CoreModule;
use crate::room::ensure_room;

pub(super) fn compile(
    engine: &Engine,
    outline: &ModuleOutline<'_>,
) -> Result<CoreModule, LoadError> {
    ensure_room(outline.code.bytes())?;
    let (bytes, items) = (outline.bytes, outline.interface_size + outline.contents_size);
    let (module, start) = match find_start(bytes)? {
        None => (Module::new(engine, bytes), None),
        Some((func, name)) => {
            (Module::new(engine, export_start(bytes, func, &name)?), Some(name.into()))
        }
    };
    Ok(CoreModule {
        module: module.map_err(LoadError::of_engine)?,
        start,
        bytes: bytes.len(),
        items,
    })
}

/// The start function's index, and a name that no export has, being longer than them all.
fn find_start(bytes: &[u8]) -> Result<Option<(u32, String)>, LoadError> {
    let mut longest_name = 0;
    for payload in Parser::new(0).parse_all(bytes) {
        match payload.map_err(LoadError::of_parser)? {
            Payload::ExportSection(exports) => {
                for export in exports {
                    longest_name =
                        longest_name.max(export.map_err(LoadError::of_parser)?.name.len());
                }
            }
            Payload::StartSection { func, .. } => {
                return Ok(Some((func, "^".repeat(longest_name + 1))));
            }
            Payload::CodeSectionStart { .. } => break,
            _ => {}
        }
    }
    Ok(None)
}

/// The start section comes right after the exports, so the two become one section in its place.
fn export_start(bytes: &[u8], func: u32, name: &str) -> Result<Vec<u8>, LoadError> {
    const EXPORT: u8 = SectionId::Export as u8;
    const START: u8 = SectionId::Start as u8;
    const CUSTOM: u8 = SectionId::Custom as u8;

    let mut module = wasm_encoder::Module::new();
    let (mut export_count, mut exports): (u32, &[u8]) = (0, &[]);
    for payload in Parser::new(0).parse_all(bytes) {
        let Some((id, range)) = payload.map_err(LoadError::of_parser)?.as_section() else {
            continue;
        };
        let data =
            bytes.get(range.start as usize..range.end as usize).ok_or_else(super::inconsistent)?;
        match id {
            CUSTOM => {}
            EXPORT => {
                let mut reader = BinaryReader::new(data, 0);
                export_count = reader.read_var_u32().map_err(LoadError::of_parser)?;
                exports = &data[reader.current_position()..];
            }
            START => {
                let mut data = Vec::new();
                (export_count + 1).encode(&mut data);
                data.extend_from_slice(exports);
                name.encode(&mut data);
                ExportKind::Func.encode(&mut data);
                func.encode(&mut data);
                module.section(&RawSection { id: EXPORT, data: &data });
            }
            _ => {
                module.section(&RawSection { id, data });
            }
        }
    }
    Ok(module.finish())
}
