//! Tells a mod's own source files from those of the SDK and the standard library.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pipit_core::inspect;

use super::shortened;
use crate::folder::Folder;

/// A mod's own files are those in its folder or its content root, outside hidden folders and `target`.
/// No other path that the line tables name is ever looked at.
pub(super) struct Sources {
    pub(super) root: PathBuf,
    /// The mod's, from the root.
    pub(super) folder: String,
    known: HashMap<String, (Arc<str>, bool)>,
}

impl Sources {
    pub(super) fn new(mod_id: &str, root: &Path) -> Self {
        let folder = inspect::folder_of(&Folder(root.into()), mod_id);
        Self { root: root.into(), folder, known: HashMap::new() }
    }

    /// In the first of the `roots` that has the mod.
    pub(super) fn of(mod_id: &str, roots: &[PathBuf]) -> Self {
        let mut all = roots.iter().map(|root| Self::new(mod_id, root));
        let found = all.find(|it| it.root.join(&it.folder).is_dir());
        found.unwrap_or_else(|| Self::new(mod_id, Path::new("")))
    }

    /// The path to show for one that the compiler wrote, and whether it is the mod's own.
    pub(super) fn find(&mut self, written: &str) -> (Arc<str>, bool) {
        if !self.known.contains_key(written) {
            let steps = steps_of(written);
            let found = match self.own(&steps) {
                Some(path) => (path.into(), true),
                None => {
                    let package = steps.iter().rposition(|step| step == "src").unwrap_or(0);
                    (shortened(steps[package.saturating_sub(1)..].join("/")), false)
                }
            };
            self.known.insert(written.into(), found);
        }
        self.known[written].clone()
    }

    /// The mod may have been built in another checkout, through a link, or with relative paths.
    fn own(&self, steps: &[String]) -> Option<String> {
        let (folder, real) = (steps_of(&self.folder), |path: PathBuf| {
            Some(steps_of(&path.canonicalize().ok()?.to_string_lossy()))
        });
        let in_folder = |rest: &[String]| [&folder, rest].concat();
        let candidates = [
            real(self.root.join(&self.folder))
                .and_then(|it| steps.strip_prefix(&*it))
                .map(in_folder),
            real(self.root.clone()).and_then(|it| steps.strip_prefix(&*it)).map(Vec::from),
            steps.iter().rposition(|step| *step == folder[0]).map(|at| steps[at..].into()),
            Some(in_folder(steps)),
        ];
        let is_plain =
            |step: &String| step != "target" && !step.starts_with('.') && !step.contains(':');
        let paths = candidates.into_iter().flatten().filter(|steps| steps.iter().all(is_plain));
        paths.map(|steps| steps.join("/")).find(|path| self.root.join(path).is_file())
    }
}

/// The names in a path of any system, with each `..` taken back.
fn steps_of(path: &str) -> Vec<String> {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            // Windows starts a full path with `\\?\`.
            "" | "." | "?" => {}
            ".." => _ = steps.pop(),
            name => steps.push(name.into()),
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_is_the_mods_own_wherever_it_was_built() {
        let root = tempfile::tempdir().unwrap();
        let own = "workshop/ada/m/server/src/lib.rs";
        for file in [own, "common/src/lib.rs", "workshop/ada/m/target/out.rs", ".cargo/x/src/a.rs"]
        {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), "").unwrap();
        }
        let here = root.path().canonicalize().unwrap().display().to_string();
        let mut sources = Sources::new("ada:m", root.path());
        for (written, shown, is_own) in [
            (format!("{here}/{own}"), own, true),
            (r"C:\Users\ada\game\workshop\ada\m\server\src\lib.rs".into(), own, true),
            ("./server/src/lib.rs".into(), own, true),
            (
                format!("{here}/workshop/ada/m/../../../common/src/lib.rs"),
                "common/src/lib.rs",
                true,
            ),
            (format!("{here}/.cargo/x/src/a.rs"), "x/src/a.rs", false),
            ("/ci/workshop/ada/m/target/out.rs".into(), "ci/workshop/ada/m/target/out.rs", false),
            ("/rustc/5980/library/core/src/fmt/mod.rs".into(), "core/src/fmt/mod.rs", false),
            (
                "/a/registry/src/b/ironlark-0.1.0/src/lib.rs".into(),
                "ironlark-0.1.0/src/lib.rs",
                false,
            ),
        ] {
            assert_eq!(sources.find(&written), (shown.into(), is_own), "{written}");
        }
    }
}
