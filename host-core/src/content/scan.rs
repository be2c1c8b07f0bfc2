//! Finds the mods under `workshop/`, and the files of their halves.

use alloc::{borrow::Cow, collections::BTreeSet, format, string::String, vec::Vec};

use super::addon;
use super::diagnostic::Diagnostic;
use super::document::Parsed;
use super::findings::Findings;
use super::manifest::Manifest;
use super::map::{MapFile, MapKeys};
use super::names::check_folder;
use super::protocol::Protocol;
use crate::base::text::closest;
use crate::base::{Limits, Side};
use crate::platform::{Content, ContentError, EntryKind, ensure_room, read_file};

/// Names in one folder that are looked at.
const FOLDER_ENTRIES_MAX: usize = 16_384;

/// It makes its folder an addon, which is how the earlier contract lays mods out.
pub(crate) const ADDON_FILE: &str = "addon.toml";

pub(crate) const BUILD_COMMAND: &str = "cargo build --release --target wasm32-wasip2";
const BUILD_FOLDER: &str = "target/wasm32-wasip2/release";
/// Ironlark does not look in these, but an author who tries a build out expects it to be found.
const OTHER_BUILD_FOLDERS: [&str; 3] = [
    "target/wasm32-unknown-unknown/release",
    "target/wasm32-wasip2/debug",
    "target/wasm32-unknown-unknown/debug",
];

/// A mod whose text files are all sound.
pub(crate) struct Installed {
    pub(crate) id: String,
    pub(crate) folder: String,
    pub(crate) layout: Layout,
    pub(crate) manifest: Manifest,
    pub(crate) protocol: Protocol,
    pub(crate) map: Option<MapFile>,
}

/// How a mod's folders and its manifest are arranged. Its halves may be of either contract.
pub(crate) enum Layout {
    /// `workshop/<author>/<mod>/`.
    Workshop,
    /// As the earlier contract has it, beneath the `addon.toml` at this path.
    Addon(String),
}

/// The id of a mod, or why something that looks like one is not.
pub(crate) type Scanned = Result<String, Diagnostic>;

/// Each folder that holds a manifest, in order.
pub fn list_mods(content: &dyn Content, limits: &Limits) -> Result<Vec<Scanned>, Diagnostic> {
    let mut found = Vec::new();
    let mut add = |one: Scanned| {
        found.push(one);
        let max = limits.mods_max;
        let too_many = || format!("it holds more than the limit of {max} mods");
        if found.len() > max as usize {
            Err(Diagnostic::new("workshop", too_many()))
        } else {
            Ok(())
        }
    };
    for author in folders(&entries(content, "workshop")?) {
        let folder = format!("workshop/{author}");
        match entries(content, &folder) {
            Err(fault) => add(Err(fault))?,
            Ok(inside) if has_file(&inside, "mod.toml") => add(Err(Diagnostic::new(
                &folder,
                "this mod is one folder too shallow; move it to `workshop/<author>/<mod>/`",
            )))?,
            Ok(inside) if has_file(&inside, ADDON_FILE) => {
                addon::list(content, &folder, &inside, &mut add)?
            }
            Ok(inside) => {
                for name in folders(&inside) {
                    let folder = format!("{folder}/{name}");
                    match entries(content, &folder) {
                        Err(fault) => add(Err(fault))?,
                        Ok(inside) if has_file(&inside, ADDON_FILE) => {
                            addon::list(content, &folder, &inside, &mut add)?
                        }
                        Ok(inside) => match is_mod(content, &folder, &inside, "mod.toml") {
                            Ok(false) => {}
                            checked => add(checked.map(|_| format!("{author}:{name}")))?,
                        },
                    }
                }
            }
        }
    }
    Ok(found)
}

/// Where the mod with this id is, from the content root.
pub fn folder_of(content: &dyn Content, id: &str) -> String {
    let in_addon = addon::locate(content, id).map(|place| place.folder);
    in_addon.unwrap_or_else(|| format!("workshop/{}", id.replace(':', "/")))
}

/// Whether a folder with these entries has its manifest. A near miss is an error.
pub(crate) fn is_mod(
    content: &dyn Content,
    folder: &str,
    inside: &Listing,
    manifest: &str,
) -> Result<bool, Diagnostic> {
    if has_file(inside, manifest) {
        return check_folder(folder).map(|()| true);
    }
    // A lone `map.toml` is near enough to count.
    let is_misnamed = |file: &str| {
        file.to_ascii_lowercase().starts_with(manifest) || closest(file, [manifest]).is_some()
    };
    if let Some((file, _)) = inside.iter().find(|(file, _)| is_misnamed(file)) {
        return Err(Diagnostic::new(
            folder,
            format_args!(
                "it has `{file}` but no `{manifest}`; a mod needs a manifest of exactly that name"
            ),
        ));
    }
    let is_deeper = |inner: &&str| content.size(&format!("{folder}/{inner}/{manifest}")).is_ok();
    match folders(inside).find(is_deeper) {
        Some(_) if folder.ends_with("/mods") => Err(Diagnostic::new(
            folder,
            format_args!("these mods are in no addon; put an `{ADDON_FILE}` beside this folder"),
        )),
        Some(inner) => Err(Diagnostic::new(
            &format!("{folder}/{inner}"),
            "this mod is one folder too deep; move it to `workshop/<author>/<mod>/`",
        )),
        None if folders(inside).any(|inner| inner == "mods") => Err(Diagnostic::new(
            folder,
            format_args!("it has `mods` but no `{ADDON_FILE}`; add one, which may be empty"),
        )),
        None => Ok(false),
    }
}

pub(crate) type Listing = BTreeSet<(String, EntryKind)>;

/// Names are compared from a listing, since a file system may ignore case where a device does not.
pub(crate) fn entries(content: &dyn Content, folder: &str) -> Result<Listing, Diagnostic> {
    let mut entries = Listing::new();
    let mut room = Ok(());
    let listed = content.list(folder, &mut |name, kind| {
        // A name also goes into paths and messages.
        room = room.and_then(|()| ensure_room(8 * name.len() + 128 * entries.len()));
        if room.is_ok() && entries.len() <= FOLDER_ENTRIES_MAX && !name.starts_with('.') {
            entries.insert((name.into(), kind));
        }
    });
    match listed.and(room.map_err(ContentError::Heap)) {
        Err(ContentError::Missing) | Ok(()) if entries.len() <= FOLDER_ENTRIES_MAX => Ok(entries),
        Err(ContentError::Missing) | Ok(()) => Err(Diagnostic::new(
            folder,
            format_args!("it holds more than {FOLDER_ENTRIES_MAX} entries"),
        )),
        Err(ContentError::Heap(no_room)) => Err(Diagnostic::unread(folder, no_room)),
        Err(cause) => Err(Diagnostic::new(folder, format_args!("it cannot be listed: {cause}"))),
    }
}

pub(crate) fn folders(entries: &Listing) -> impl Iterator<Item = &str> {
    entries.iter().filter(|(_, kind)| *kind == EntryKind::Folder).map(|(name, _)| name.as_str())
}

fn has_file(entries: &Listing, file: &str) -> bool {
    entries.iter().any(|(name, kind)| name == file && *kind == EntryKind::File)
}

/// Such a file would load on one machine and be passed over on another.
fn refuse_wrong_case(content: &dyn Content, folder: &str) -> Result<(), Diagnostic> {
    for (file, _) in entries(content, folder)? {
        let meant = file.to_ascii_lowercase();
        if file != meant && ["map.toml", "protocol.pb", "protocol.proto"].contains(&&*meant) {
            let message = format_args!("its name is in the wrong case; rename it to `{meant}`");
            return Err(Diagnostic::new(&format!("{folder}/{file}"), message));
        }
    }
    Ok(())
}

impl Installed {
    /// How many names and needs it has.
    pub(crate) fn declarations(&self) -> usize {
        let Self { manifest, protocol, .. } = self;
        let inputs = manifest.halves.iter().flatten().map(|half| half.inputs.len());
        let lists = [manifest.needs.len(), manifest.sounds.len(), manifest.archetypes.len()];
        inputs.chain(lists).chain([protocol.signals.len(), protocol.requests.len()]).sum()
    }

    /// Its scenes and its map, from its folder.
    pub(crate) fn models(&self) -> impl Iterator<Item = &str> {
        self.manifest.scenes().into_iter().chain(self.map.as_ref().map(|map| map.gltf.as_str()))
    }

    pub(crate) fn read(
        content: &dyn Content,
        id: &str,
        limits: &Limits,
    ) -> Result<Self, Diagnostic> {
        Ok(Self::read_past(content, id, limits, &mut Findings::default())?)
    }

    /// What `findings` lets it go past is left out of the result.
    pub(crate) fn read_past(
        content: &dyn Content,
        id: &str,
        limits: &Limits,
        findings: &mut Findings,
    ) -> Parsed<Self> {
        if let Some(place) = addon::locate(content, id) {
            return place.read(content, id, limits, findings);
        }
        let folder = folder_of(content, id);
        findings.past(refuse_wrong_case(content, &folder))?;
        let read = |path: &str, bytes_max| -> Parsed<Option<Cow<'_, [u8]>>> {
            match read_file(content, path, bytes_max) {
                Err(ContentError::Missing) => Ok(None),
                other => other.map(Some).map_err(|cause| Diagnostic::unread(path, cause).into()),
            }
        };
        let [manifest, protocol, map] =
            ["mod.toml", "protocol.pb", "map.toml"].map(|file| format!("{folder}/{file}"));
        let manifest = Manifest::parse(
            id,
            &manifest,
            &read(&manifest, limits.text_file_bytes_max)?.unwrap_or_default(),
            findings,
        )?;
        let protocol = read(&protocol, limits.schema_bytes_max).and_then(|bytes| match bytes {
            Some(bytes) => {
                // The names that it declares, or an error that quotes one.
                ensure_room(8 * bytes.len()).map_err(|it| Diagnostic::unread(&protocol, it))?;
                Protocol::parse(id, &protocol, &bytes, findings)
            }
            None if content.size(&format!("{folder}/protocol.proto")).is_ok() => {
                Err(Diagnostic::new(
                    &protocol,
                    "it is missing; compile `protocol.proto` to a descriptor set, with its imports",
                )
                .into())
            }
            None => Ok(Protocol::default()),
        });
        let protocol = findings.past(protocol)?.unwrap_or_default();
        let map = read(&map, limits.text_file_bytes_max).and_then(|bytes| {
            bytes
                .map_or(Ok(None), |bytes| MapFile::parse(&map, &bytes, &MapKeys::CURRENT, findings))
        });
        let map = findings.past(map)?.flatten();
        if manifest.is_pack
            && (map.is_some() || !protocol.signals.is_empty() || !protocol.requests.is_empty())
        {
            return Err(Diagnostic::new(
                &folder,
                "a pack declares nothing; remove its map and its protocol",
            )
            .into());
        }
        Ok(Self { id: id.into(), folder, layout: Layout::Workshop, manifest, protocol, map })
    }
}

/// Whether the folder `name` inside `folder` is cargo's, and not one that an author has called so.
pub fn is_build_folder(content: &dyn Content, folder: &str, name: &str) -> bool {
    let has = |file| content.size(&format!("{folder}/{file}")).is_ok();
    name == "target" && ["Cargo.toml", "mod.toml", "target/CACHEDIR.TAG"].into_iter().any(has)
}

/// The name of a half's file, for the mod in this folder.
pub fn half_file(folder: &str, side: Side) -> String {
    format!("{}_{side}.wasm", folder.rsplit('/').next().unwrap_or_default())
}

/// The file of a declared half. `warn` hears of files that are likely not what the author meant.
pub(crate) fn find_half(
    content: &dyn Content,
    installed: &Installed,
    side: Side,
    warn: &mut dyn FnMut(Diagnostic),
) -> Result<Option<String>, Diagnostic> {
    let folder = &installed.folder;
    let file = half_file(folder, side);
    let find_in = |place: &str| {
        // Cargo writes `_` for the `-` in a package's name.
        let paths = [&file, &file.replace('-', "_")].map(|file| {
            format!("{folder}/{place}{}{file}", if place.is_empty() { "" } else { "/" })
        });
        paths.into_iter().find(|path| content.size(path) != Err(ContentError::Missing))
    };
    let (staged, built) = (find_in(""), find_in(BUILD_FOLDER));
    if installed.manifest.halves[side as usize].is_none() {
        if let Some(stray) = staged.or(built) {
            warn(Diagnostic::new(
                &stray,
                format_args!("it is not loaded, because the manifest has no `[declares.{side}]`"),
            ));
        }
        return Ok(None);
    }
    if let (Some(staged), Some(built)) = (&staged, &built)
        && content.modified(staged).is_some_and(|staged| content.modified(built) > Some(staged))
    {
        warn(Diagnostic::new(
            staged,
            format_args!(
                "it hides the newer build in `{BUILD_FOLDER}`; copy that here, or delete this"
            ),
        ));
    }
    if let Some(path) = staged.or(built) {
        return Ok(Some(path));
    }
    let Some(path) = OTHER_BUILD_FOLDERS.into_iter().find_map(find_in) else {
        let fault = match stray_half(content, folder, side) {
            Some(stray) => format!("there is only `{stray}`; name that `{file}`, or run"),
            None => "it is not built; run".into(),
        };
        return Err(Diagnostic::new(
            &format!("{folder}/{file}"),
            format_args!(
                "the manifest declares this half, but {fault} `{BUILD_COMMAND}` in its folder"
            ),
        ));
    };
    warn(Diagnostic::new(
        &path,
        "Ironlark itself does not look here; copy it beside the manifest before you ship",
    ));
    Ok(Some(path))
}

/// A `.wasm` file that may be this half under another name, by its path from the mod's folder.
fn stray_half(content: &dyn Content, folder: &str, side: Side) -> Option<String> {
    let others = if side == Side::Server { "client.wasm" } else { "server.wasm" };
    let find_in = |place: &str| {
        let mut files = entries(content, place).ok()?.into_iter().map(|(file, _)| file);
        files.find(|file| file.ends_with(".wasm") && !file.ends_with(others))
    };
    find_in(folder).or_else(|| {
        find_in(&format!("{folder}/{BUILD_FOLDER}")).map(|file| format!("{BUILD_FOLDER}/{file}"))
    })
}
