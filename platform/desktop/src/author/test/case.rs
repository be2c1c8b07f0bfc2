//! Finds the scenarios of a content root, and names them.

use std::path::{Path, PathBuf};

use pipit_core::{Diagnostic, Escaped};

use crate::author::files;
use crate::author::root::Root;
use crate::error::Error;
use crate::near_miss;

pub(super) struct Case {
    /// As in `ada:greeter/wave`, or just `wave` outside any mod.
    pub(super) name: String,
    /// From the content root.
    pub(super) path: String,
    pub(super) mod_id: Option<String>,
}

/// Finding none is an error, since a slip in a name must not pass for a green run.
pub(super) fn find(root: &Root, filter: Option<&str>) -> Result<Vec<Case>, Error> {
    let mut cases = Vec::new();
    for found in root.mods()?.into_iter().map(|found| found.map(Some)).chain([Ok(None)]) {
        // A folder that fails to be a mod may well hold scenarios.
        let mod_id = found?;
        let (folder, prefix) = match &mod_id {
            Some(id) => (format!("{}/scenarios", root.folder_of(id)), format!("{id}/")),
            None => ("scenarios".into(), String::new()),
        };
        for path in files::under(&root.content, &folder)?.into_keys() {
            if let Some(name) = path[folder.len() + 1..].strip_suffix(".toml") {
                cases.push(Case { name: format!("{prefix}{name}"), path, mod_id: mod_id.clone() });
            } else if near_miss::plain(&path).ends_with(".toml") {
                return Err(Diagnostic::new(
                    &path,
                    "a scenario's name must end in `.toml`; rename it",
                )
                .into());
            }
        }
    }
    let Some(example) = cases.first().map(|case| Escaped(&case.name).to_string()) else {
        let advice = "put one in `workshop/<author>/<mod>/scenarios/<name>.toml`";
        return Err(Error::Verdict(format!("there are no scenarios; {advice}")));
    };
    let filter = filter.unwrap_or_default();
    let (written, place) = (filter.replace('\\', "/"), place(root, filter));
    let is_at_path = |case: &Case| {
        let real = root.path.join(&case.path).canonicalize();
        place.is_none() && case.path == written
            || real.is_ok_and(|it| place.as_ref().is_some_and(|place| it.starts_with(place)))
    };
    if cases.iter().any(is_at_path) {
        cases.retain(is_at_path);
    } else if filter.ends_with(".toml") {
        cases.retain(|case| case.path.contains(&written));
    } else {
        // Every path holds words such as `workshop`, so a word is matched with names alone.
        cases.retain(|case| case.name.contains(filter));
    }
    if cases.is_empty() {
        let filter = Escaped(filter);
        return Err(Error::Verdict(format!(
            "no test matches `{filter}`; one is named `{example}`"
        )));
    }
    Ok(cases)
}

/// The file or folder that a filter names, from here or else from the content root. A bare word names none.
fn place(root: &Root, filter: &str) -> Option<PathBuf> {
    let written = Some(filter.replace('\\', "/")).filter(|it| it.contains(['/', '.']))?;
    let spellings = [written.clone(), format!("{written}.toml")];
    let mut paths = [Path::new("."), &root.path]
        .into_iter()
        .flat_map(|from| spellings.iter().map(|it| from.join(it)));
    paths.find_map(|path| path.canonicalize().ok())
}
