//! Finds the file that someone meant, where a name is nearly right.

use std::fs;
use std::path::{Path, PathBuf};

/// What editors add to a name without showing it.
const HIDDEN_ENDINGS: [&str; 2] = [".txt", ".rtf"];

/// Says what is wrong if `path`, inside `root`, is only nearly there.
///
/// In doubt it goes by listings, since a file system may ignore case where a pack does not.
pub(crate) fn find(root: &Path, path: &str) -> Option<String> {
    let (mut place, mut slip) = (PathBuf::from(".").join(root), None);
    for name in path.split('/') {
        let found =
            if is_surely_exact(&place, name) { name.into() } else { nearest(&place, name)? };
        place.push(&found);
        if found != name {
            slip.get_or_insert(format!("there is only `{found}`; rename that to `{name}`"));
        }
        // Authors link cargo's folder to a disk that may have been cleaned.
        if let Some(goal) = place.read_link().ok().filter(|_| !place.exists() && name != "target") {
            return Some(format!(
                "`{found}` is a link to `{}`, which is not there",
                goal.display()
            ));
        }
    }
    slip
}

/// The name as it was meant: in lower case, and without what an editor or a slip has added.
pub(crate) fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let Some((stem, ending)) = name.rfind('.').map(|at| name.split_at(at)) else { return name };
    let is_added = stem.ends_with(ending) || HIDDEN_ENDINGS.contains(&ending) && stem.contains('.');
    if is_added { stem.into() } else { name }
}

/// Whether something is there under just this name, as far as that shows without listing the folder.
fn is_surely_exact(folder: &Path, name: &str) -> bool {
    let (path, other) = (folder.join(name), folder.join(in_other_case(name)));
    // Windows and macOS resolve any case to the real one. Other systems give back what they were asked.
    let resolves_to_it =
        || !other.is_symlink() && other.canonicalize().is_ok_and(|it| it.ends_with(name));
    path.exists() && (other == path || !other.exists() || resolves_to_it())
}

fn nearest(folder: &Path, name: &str) -> Option<String> {
    let (names, meant) = (fs::read_dir(folder).ok()?.flatten(), plain(name));
    let near =
        names.filter_map(|it| it.file_name().into_string().ok()).filter(|it| plain(it) == meant);
    near.min_by_key(|it| (it != name, it.clone()))
}

fn in_other_case(name: &str) -> String {
    let upper = name.to_uppercase();
    if upper == name { name.to_lowercase() } else { upper }
}
