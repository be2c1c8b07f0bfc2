//! `--watch`: builds and tests again whenever a file changes.

use pipit_core::Diagnostic;
use pipit_core::platform::Content;

use crate::author::build::build_mod;
use crate::author::console::{ASIDE, BAD, note};
use crate::author::files::{self, Files, is_build_output, is_source};
use crate::author::root::RootArgs;
use crate::author::sources::{Freshness, freshness, listed};
use crate::error::Error;
use crate::folder::Folder;

/// Marks a file that is watched only because a build has read it.
const LISTED: &str = "+";

/// Goes on until it is interrupted, or cannot look at the files.
pub(super) fn watch(args: &RootArgs, test: impl Fn() -> Result<(), Error>) -> Result<(), Error> {
    let root = Folder(args.open()?.path);
    let mut now = snapshot(&root)?;
    let mut before = now.clone();
    loop {
        let built = build_changed(args, &before, &now);
        // What the build wrote or made known is no reason for another round, but an edit in the meantime is.
        let after = snapshot(&root)?;
        now.retain(|path, _| {
            !is_build_output(path) && (!path.starts_with(LISTED) || after.contains_key(path))
        });
        let is_the_builds = |path: &str| {
            is_build_output(path) || path.starts_with(LISTED) && !now.contains_key(path)
        };
        let written = Files::from_iter(after.into_iter().filter(|it| is_the_builds(&it.0)));
        now.extend(written);
        if let Err(error) = built.and_then(|()| test()) {
            note(format_args!("{BAD}error{BAD:#}: {error}"));
        }
        note(format_args!("{ASIDE}watching for changes; Ctrl-C ends it{ASIDE:#}\n"));
        (now, before) = (files::next_change(&now, || snapshot(&root))?, now);
    }
}

fn build_changed(args: &RootArgs, before: &Files, now: &Files) -> Result<(), Error> {
    let root = args.open()?;
    for id in root.mods()?.into_iter().flatten() {
        let folder = root.folder_of(&id);
        let inside = format!("{folder}/");
        let mut sources =
            before.keys().chain(now.keys()).filter(|it| it.starts_with(&inside) && is_source(it));
        match freshness(&root.content, &folder)? {
            Freshness::NoSources => {}
            // An edit during the last build is older than what that staged.
            Freshness::Fresh if sources.all(|path| before.get(path) == now.get(path)) => {}
            _ => build_mod(&root, &id)?,
        }
    }
    Ok(())
}

fn snapshot(root: &Folder) -> Result<Files, Diagnostic> {
    let mut all = Files::new();
    for folder in ["workshop", "scenarios", "config"] {
        all.extend(files::under(root, folder)?);
    }
    let folders =
        Vec::from_iter(all.keys().filter_map(|it| it.strip_suffix("/mod.toml")).map(String::from));
    for (path, _) in folders.iter().flat_map(|folder| listed(root, folder)) {
        if !all.contains_key(&path) {
            all.insert(format!("{LISTED}{path}"), root.modified(&path));
        }
    }
    Ok(all)
}
