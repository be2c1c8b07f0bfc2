//! Plain mods in place of the two that come with Ironlark, so that a mod which needs one plays without the game.

use std::collections::BTreeSet;

use pipit_core::inspect::{self, Inspection};
use pipit_core::platform::Content;
use pipit_core::{Limits, Options};
use pipit_reference::MemoryContent;

use crate::schemas::{WithSchemas, package_of, schema_of};

/// Each by its name and its text.
type Files = &'static [(&'static str, &'static str)];

/// Each one's id, what it is, and its files.
const STAND_INS: [(&str, &str, Files); 2] = [
    (
        "ironlark:badgrass",
        "flat ground, 200 m wide",
        &[
            ("mod.toml", "[mod]\nversion = '1.0.0'\n"),
            ("map.toml", include_str!("../stand-ins/map.toml")),
            ("ground.gltf", include_str!("../stand-ins/ground.gltf")),
        ],
    ),
    (
        "ironlark:freeroam",
        "a gamemode that leaves the host to place players, and raises nothing",
        &[("mod.toml", "[mod]\nversion = '0.1.0'\n[declares]\nroles = ['gamemode']\n")],
    ),
];

/// Adds those that a session with these options needs and lacks, and gives a sentence for each.
pub(crate) fn supply(content: &mut WithSchemas, options: &Options) -> Vec<String> {
    let needed = needed(content, options);
    add(content, |id| needed.contains(id))
}

/// A joiner loads only what its host announces, so it can have both.
pub(crate) fn supply_all(content: &mut WithSchemas) {
    add(content, |_| true);
}

fn add(content: &mut WithSchemas, is_needed: impl Fn(&str) -> bool) -> Vec<String> {
    let (installed, mut notes) = (installed(content), Vec::new());
    let mut all = MemoryContent::default();
    for (id, what, files) in STAND_INS {
        if !is_needed(id) || installed.iter().any(|it| it == id) {
            continue;
        }
        let folder = inspect::folder_of(content, id);
        files
            .iter()
            .for_each(|(name, text)| all.insert(format!("{folder}/{name}"), text.as_bytes()));
        // A mod that imports its schema has all of that in its own, so its signals can be heard and raised.
        let mut schemas = installed.iter().filter_map(|it| schema_of(content, it));
        let package = package_of(id);
        let borrowed = schemas.find(|it| it.files().any(|file| file.package_name() == package));
        if let Some(schema) = borrowed.filter(|_| schema_of(content, id).is_none()) {
            all.insert(format!("{folder}/protocol.pb"), schema.encode_to_vec());
        }
        notes.push(format!("{id} is needed and not installed, so a stand-in plays: {what}"));
    }
    if !notes.is_empty() {
        content.cover_with(all);
    }
    notes
}

fn installed(content: &dyn Content) -> Vec<String> {
    inspect::list_mods(content, &Limits::DESKTOP).into_iter().flatten().flatten().collect()
}

/// Every mod that the configuration names, with all that they need.
fn needed(content: &dyn Content, Options { config, limits, .. }: &Options) -> BTreeSet<String> {
    let mut open = config.mods.clone().unwrap_or_else(|| installed(content));
    open.extend(config.gamemode.iter().chain(&config.map).cloned());
    let mut needed = BTreeSet::new();
    while let Some(id) = open.pop() {
        if inspect::check_mod_id(&id).is_ok() && needed.insert(id.clone()) {
            open.extend(Inspection::new(content, &id, limits).needs().map(String::from));
        }
    }
    needed
}
