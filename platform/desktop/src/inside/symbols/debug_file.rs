//! The file beside a half that has its names and line tables: the component as the compiler made it.

use std::path::PathBuf;

use pipit_core::platform::{ContentError, read_file};
use pipit_core::{Side, inspect};
use wasm_encoder::{ComponentSectionId, Encode, SectionId};
use wasmparser::{BinaryReader, Parser};

use super::dwarf::BYTES_MAX;
use super::module::Module;
use super::sources::Sources;
use crate::folder::Folder;

/// What its name has after that of the half's file.
pub(crate) const DEBUG_SUFFIX: &str = ".debug";

const HEADER_BYTES: usize = 8;

/// The component without its names and line tables, or `None` if it has no line tables.
pub(crate) fn strip(component: &[u8]) -> Option<Vec<u8>> {
    let has_lines = Module::all_in(component).iter().any(|it| !it.debug_sections.is_empty());
    without_debug_sections(component).ok().filter(|_| has_lines)
}

fn without_debug_sections(file: &[u8]) -> wasmparser::Result<Vec<u8>> {
    const NESTED: [u8; 2] =
        [ComponentSectionId::CoreModule as u8, ComponentSectionId::Component as u8];
    let mut reader = BinaryReader::new(file, 0);
    let mut stripped = reader.read_bytes(HEADER_BYTES)?.to_vec();
    while !reader.eof() {
        let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
        let contents = reader.read_bytes(length as usize)?;
        if id == SectionId::Custom as u8 {
            let name = BinaryReader::new(contents, 0).read_string()?;
            if name.starts_with(".debug_") || matches!(name, "name" | "target_features") {
                continue;
            }
        }
        stripped.push(id);
        if Parser::is_component(file) && NESTED.contains(&id) {
            without_debug_sections(contents)?.encode(&mut stripped);
        } else {
            contents.encode(&mut stripped);
        }
    }
    Ok(stripped)
}

/// The modules of the first such file that has the same code, and the sources beside it. Or why there is none.
pub(super) fn find(
    shipped: &[Module],
    mod_id: &str,
    side: Side,
    roots: &[PathBuf],
) -> Result<(Vec<Module>, Sources), String> {
    let hashes = |modules: &[Module]| Vec::from_iter(modules.iter().map(|it| it.code_hash));
    let mut cause = None;
    for sources in roots.iter().map(|root| Sources::new(mod_id, root)) {
        let half = inspect::half_file(&sources.folder, side);
        let path = format!("{}/{half}{DEBUG_SUFFIX}", sources.folder);
        let fault = match read_file(&Folder(sources.root.clone()), &path, BYTES_MAX) {
            Err(ContentError::Missing) => continue,
            Err(cause) => format!("`{path}` cannot be read: {cause}"),
            Ok(file) => match Module::all_in(&file) {
                modules if hashes(&modules) == hashes(shipped) => return Ok((modules, sources)),
                _ => format!("`{path}` is of another build, so there are no lines"),
            },
        };
        cause.get_or_insert(fault);
    }
    let advice = "for lines, be in the folder where `pipit build` has built it";
    Err(cause.unwrap_or_else(|| advice.into()))
}
