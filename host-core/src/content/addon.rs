//! Addons: a folder with an `addon.toml`, whose mods are under `mods/` and maps under `maps/`.
//!
//! One at `workshop/ada/` has the ids `ada:<mod>`, and one at `workshop/ada/fair/` has `ada:fair/<mod>`.

use alloc::{format, string::String};

use super::archetype::{Archetype, Replication};
use super::diagnostic::Diagnostic;
use super::document::{Parsed, TomlNode};
use super::findings::Findings;
use super::manifest::{HalfDeclaration, Manifest};
use super::map::{MapFile, MapKeys};
use super::protocol::Protocol;
use super::scan::{
    ADDON_FILE, Installed, Layout, Listing, Scanned, entries, find_half, folders, is_mod,
};
use super::{document, names};
use crate::base::{Hook, Limits, Side};
use crate::platform::{Content, read_file};

/// Each folder of an addon, and the manifest that its entries have.
const SHELVES: [(&str, &str); 2] = [("mods", "mod.toml"), ("maps", "map.toml")];

/// The folder names a map, so its `id` says nothing.
const MAP_KEYS: MapKeys = MapKeys { all: &["id", "gltf", "spawns"], spawn_points: "spawns" };

const ARCHETYPE_KEYS: &[&str] = &["id", "scene", "replication", "interact", "contact", "solid"];

pub(crate) fn list(
    content: &dyn Content,
    addon: &str,
    inside: &Listing,
    add: &mut dyn FnMut(Scanned) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    if !cfg!(feature = "legacy") {
        let cause =
            "it is an addon of the earlier contract, and this build lacks the feature `legacy`";
        return add(Err(Diagnostic::new(addon, cause)));
    }
    for shelf in folders(inside) {
        let path = format!("{addon}/{shelf}");
        let Some(&(_, manifest)) = SHELVES.iter().find(|it| it.0 == shelf) else {
            let is_lost = |file| content.size(&format!("{path}/{file}")).is_ok();
            if is_lost("mod.toml") || is_lost(ADDON_FILE) {
                let cause =
                    "it is inside an addon, whose mods go under `mods/`; move it there, or out";
                add(Err(Diagnostic::new(&path, cause)))?;
            }
            continue;
        };
        let names = match entries(content, &path) {
            Ok(names) => names,
            Err(fault) => {
                add(Err(fault))?;
                continue;
            }
        };
        for name in folders(&names) {
            let folder = format!("{path}/{name}");
            let id = format!("{addon}/{name}").replacen("workshop/", "", 1).replacen('/', ":", 1);
            match entries(content, &folder).and_then(|it| is_mod(content, &folder, &it, manifest)) {
                Ok(false) => {}
                Ok(true) if locate(content, &id).is_some_and(|place| place.folder != folder) => {
                    let cause = format_args!("a mod has the id `{id}` already; rename one of them");
                    add(Err(Diagnostic::new(&folder, cause)))?;
                }
                checked => add(checked.map(|_| id))?,
            }
        }
    }
    Ok(())
}

/// Where a mod or a map is in its addon.
pub(crate) struct Shelved {
    pub(crate) folder: String,
    addon_file: String,
    manifest: &'static str,
}

pub(crate) fn locate(content: &dyn Content, id: &str) -> Option<Shelved> {
    if !cfg!(feature = "legacy") {
        return None;
    }
    let path = id.replace(':', "/");
    let (addon, name) = path.rsplit_once('/')?;
    let addon_file = format!("workshop/{addon}/{ADDON_FILE}");
    content.size(&addon_file).ok()?;
    let (folder, manifest) = SHELVES
        .map(|(shelf, manifest)| (format!("workshop/{addon}/{shelf}/{name}"), manifest))
        .into_iter()
        .find(|(folder, manifest)| content.size(&format!("{folder}/{manifest}")).is_ok())?;
    Some(Shelved { folder, addon_file, manifest })
}

impl Shelved {
    pub(crate) fn read(
        self,
        content: &dyn Content,
        id: &str,
        limits: &Limits,
        findings: &mut Findings,
    ) -> Parsed<Installed> {
        let path = format!("{}/{}", self.folder, self.manifest);
        let bytes = read_file(content, &path, limits.text_file_bytes_max)
            .map_err(|cause| Diagnostic::unread(&path, cause))?;
        let mut installed = Installed {
            id: id.into(),
            folder: self.folder,
            layout: Layout::Addon(self.addon_file),
            manifest: Manifest::default(),
            protocol: Protocol::default(),
            map: None,
        };
        if self.manifest == "map.toml" {
            let map = MapFile::parse(&path, &bytes, &MAP_KEYS, findings);
            installed.map = findings.past(map)?.flatten();
            return Ok(installed);
        }
        let read =
            document::read(&path, &bytes, |file| fill(&mut installed.manifest, file, findings));
        findings.past(read)?;
        // A half exists if its file does.
        for side in Side::BOTH {
            installed.manifest.halves[side as usize] = Some(HalfDeclaration::earlier(side));
            if find_half(content, &installed, side, &mut drop).is_err() {
                installed.manifest.halves[side as usize] = None;
            }
        }
        Ok(installed)
    }
}

fn fill(manifest: &mut Manifest, file: TomlNode<'_>, findings: &mut Findings) -> Parsed<()> {
    for entry in file.entries()? {
        findings.past(match entry.key {
            "needs" | "declares" => Err(entry.key_error(format_args!(
                "`{}` is not for a mod in an addon; move the mod to `workshop/<author>/<mod>/`",
                entry.key
            ))),
            _ => file.admit(entry, &["mod", "provides"]),
        })?;
    }
    findings.past(file.require("mod").and_then(|about| manifest.describe(about)))?;
    let Some(provides) = file.get("provides") else { return Ok(()) };
    for entry in provides.entries()? {
        findings.past(provides.admit(entry, &["roles", "archetype"]))?;
    }
    manifest.is_gamemode = names::lists(provides, "roles", "gamemode", findings)?;
    manifest.archetypes =
        names::distinct(provides, "archetype", archetype, |it| &it.name, findings)?;
    Ok(())
}

fn archetype(table: TomlNode<'_>) -> Parsed<Archetype> {
    table.table(ARCHETYPE_KEYS)?.require("scene")?;
    let read = Archetype::parse(table)?;
    let replication = table.get("replication").map_or(Replication::Static, |_| read.replication);
    Ok(Archetype { replication, ..read })
}

impl HalfDeclaration {
    /// The one input hook that every client half of the earlier contract has. It is on F.
    pub(crate) const EARLIER_INPUT: &str = "echo";

    /// A half of the earlier contract declares nothing, and has every hook of its side.
    pub(crate) fn earlier(side: Side) -> Self {
        let mut half = Self::default();
        let has = |hook: &Hook| match side {
            Side::Server => *hook != Hook::Input,
            Side::Client => matches!(hook, Hook::Init | Hook::Signal | Hook::Input),
        };
        Hook::ALL.into_iter().filter(has).for_each(|hook| half.hooks.add(hook));
        if side == Side::Client {
            half.inputs.push((Self::EARLIER_INPUT.into(), "key:f".parse().into_iter().collect()));
        }
        half
    }
}
