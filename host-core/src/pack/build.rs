//! Chooses the files of a content root that a device needs, and writes them as a pack.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use xxhash_rust::xxh64::xxh64;

use super::{ENTRY_BYTES, HEADER_BYTES, Pack, VERSION};
use crate::base::{Limits, Side};
use crate::content::{
    Config, Diagnostic, Installed, Layout, entries, find_half, gltf, half_file, is_build_folder,
    list_mods,
};
use crate::platform::{Content, ContentError, EntryKind, read_file};

/// Files and folders that are looked at, in all.
const ENTRIES_MAX: usize = 1 << 16;
/// Folders inside one another in a mod. A link that leads in a circle ends here.
const DEPTH_MAX: usize = 16;

/// How the names of sources and of line tables end.
const LEFT_OUT: [&str; 3] = [".rs", ".proto", ".wasm.debug"];

/// Where each file comes from, by its path in the pack.
type Sources = BTreeMap<String, String>;

impl Pack<'_> {
    /// The pack of a content root: every mod without its sources and build folders, and
    /// `config/server.toml`. The same files always give the same bytes.
    ///
    /// A faulty configuration, manifest or schema is an error, and so is a half that is not built.
    pub fn build(content: &dyn Content) -> Result<Vec<u8>, Diagnostic> {
        Config::read(content, &Limits::DESKTOP)?;
        let (mut sources, mut entries_left) = (Sources::new(), ENTRIES_MAX);
        let mut optional = Vec::from([String::from(Config::PATH)]);
        for id in list_mods(content, &Limits::DESKTOP)? {
            let installed = Installed::read(content, &id?, &Limits::DESKTOP)?;
            let folder = &installed.folder;
            gather(content, folder, DEPTH_MAX, &mut entries_left, &mut sources)?;
            optional.extend(model_files(content, &installed)?);
            // It may have been compiled on the way, and then it is in no listing.
            optional.push(format!("{folder}/protocol.pb"));
            if let Layout::Addon(file) = &installed.layout {
                optional.push(file.clone());
            }
            for side in Side::BOTH {
                let built = find_half(content, &installed, side, &mut drop)?;
                if let Some(path) = built.filter(|path| !sources.contains_key(path)) {
                    sources.insert(format!("{folder}/{}", half_file(folder, side)), path);
                }
            }
        }
        optional.retain(|path| content.size(path) != Err(ContentError::Missing));
        sources.extend(optional.into_iter().map(|path| (path.clone(), path)));
        write(content, &sources)
    }
}

/// Those that a mod names, which go in even from a folder that stays out.
fn model_files(content: &dyn Content, installed: &Installed) -> Result<Vec<String>, Diagnostic> {
    let mut files = Vec::new();
    for file in installed.models() {
        let path = format!("{}/{file}", installed.folder);
        if let Ok(model) = read_file(content, &path, Limits::DESKTOP.scene_bytes_max) {
            let buffers = gltf::buffer_files(&path, gltf::split(&model).0);
            files.extend(buffers.map_err(|cause| Diagnostic::unread(&path, cause))?);
        }
        files.push(path);
    }
    Ok(files)
}

/// An earlier output, which would make each pack longer than the last.
fn is_pack(content: &dyn Content, path: &str) -> bool {
    let mut start = [0; Pack::MAGIC.len()];
    content.size(path).is_ok_and(|bytes| bytes >= start.len() as u64)
        && content.read(path, 0, &mut start).is_ok()
        && start == Pack::MAGIC
}

fn gather(
    content: &dyn Content,
    folder: &str,
    depth_left: usize,
    entries_left: &mut usize,
    sources: &mut Sources,
) -> Result<(), Diagnostic> {
    let past =
        |limit, what| Diagnostic::new(folder, format_args!("a pack takes at most {limit} {what}"));
    for (name, kind) in entries(content, folder)? {
        *entries_left =
            entries_left.checked_sub(1).ok_or_else(|| past(ENTRIES_MAX, "files and folders"))?;
        let path = format!("{folder}/{name}");
        match (kind, name.as_str()) {
            (EntryKind::Folder, _) if is_build_folder(content, folder, &name) => {}
            (EntryKind::File, "Cargo.toml" | "Cargo.lock") => {}
            (EntryKind::File, _) if is_pack(content, &path) => {}
            (EntryKind::File, _) if LEFT_OUT.iter().any(|end| name.ends_with(end)) => {}
            (EntryKind::File, _) => drop(sources.insert(path.clone(), path)),
            (EntryKind::Folder, _) if depth_left == 0 => {
                return Err(past(DEPTH_MAX, "levels of folders in a mod"));
            }
            (EntryKind::Folder, _) => {
                gather(content, &path, depth_left - 1, entries_left, sources)?
            }
        }
    }
    Ok(())
}

fn write(content: &dyn Content, sources: &Sources) -> Result<Vec<u8>, Diagnostic> {
    let index_at = HEADER_BYTES + 4;
    let mut pack = alloc::vec![0; index_at + sources.len() * ENTRY_BYTES];
    let mut index = Vec::from([sources.len()]);
    for (path, source) in sources {
        let unreadable = |cause| Diagnostic::new(source, cause);
        let (size, contents_at) =
            (content.size(source).map_err(unreadable)?, pack.len() + path.len());
        let end = u32::try_from(size.saturating_add(contents_at as u64))
            .map_err(|_| Diagnostic::new(source, "it takes the pack past the limit of 4 GiB"))?;
        index.extend([pack.len(), path.len(), size as usize]);
        pack.extend(path.bytes());
        pack.resize(end as usize, 0);
        content.read(source, 0, &mut pack[contents_at..]).map_err(unreadable)?;
    }

    let length = pack.len() as u32;
    let (header, body) = pack.split_at_mut(HEADER_BYTES);
    for (place, word) in body.as_chunks_mut().0.iter_mut().zip(index) {
        *place = (word as u32).to_le_bytes();
    }
    let fields: [&[u8]; 4] = [
        &Pack::MAGIC,
        &VERSION.to_le_bytes(),
        &length.to_le_bytes(),
        &xxh64(body, 0).to_le_bytes(),
    ];
    header.copy_from_slice(&fields.concat());
    Ok(pack)
}
