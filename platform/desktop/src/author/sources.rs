//! Whether a mod's staged halves are those of its sources.

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fs, iter};

use pipit_core::platform::{Content, read_file};
use pipit_core::{Diagnostic, Limits};
use xxhash_rust::xxh64::{Xxh64, xxh64};

use super::files::{is_source, under};
use crate::folder::Folder;

/// A line for each file that a build has staged or read: its hash, and then its name.
pub(super) const LEDGER: &str = ".pipit-staged";
/// Comes before the name of a file that was read, which is a path from the mod's folder.
pub(super) const READ: &str = " from ";

/// How a mod's staged halves stand to its sources.
#[derive(PartialEq)]
pub(super) enum Freshness {
    NoSources,
    NotStaged,
    Stale,
    Fresh,
}

/// Halves that `pipit build` did not stage have no list of sources, so their times must do.
pub(super) fn freshness(content: &dyn Content, folder: &str) -> Result<Freshness, Diagnostic> {
    let (files, listed) = (under(content, folder)?, listed(content, folder));
    let newest = |is_wanted: fn(&str) -> bool| {
        files.iter().filter(|(path, _)| is_wanted(path)).map(|(_, &modified)| modified).max()
    };
    Ok(match newest(|path| path.ends_with(".wasm")) {
        _ if newest(|path| path.ends_with("/Cargo.toml")).is_none() => Freshness::NoSources,
        None => Freshness::NotStaged,
        staged if listed.is_empty() && newest(is_source) > staged => Freshness::Stale,
        _ if listed.iter().any(|(path, hash)| hash_of(content, path) != *hash) => Freshness::Stale,
        Some(_) => Freshness::Fresh,
    })
}

/// What the latest build read, by its path from the content root, with the hash that it had.
pub(super) fn listed(content: &dyn Content, folder: &str) -> Vec<(String, String)> {
    let bytes_max = Limits::DESKTOP.text_file_bytes_max;
    let ledger = read_file(content, &format!("{folder}/{LEDGER}"), bytes_max).unwrap_or_default();
    let entry = |line: &str| {
        let (hash, path) = line.split_once(READ)?;
        Some((format!("{folder}/{path}"), hash.into()))
    };
    String::from_utf8_lossy(&ledger).lines().filter_map(entry).collect()
}

/// The ledger's line for a file that a build has read. One that changed meanwhile never matches.
pub(super) fn entry(folder: &Path, file: &Path, started: SystemTime) -> Option<String> {
    let path = relative(&folder.canonicalize().ok()?, &folder.join(file).canonicalize().ok()?);
    let path = path.to_str()?.replace('\\', "/");
    let modified = fs::metadata(folder.join(&path)).and_then(|it| it.modified()).ok()?;
    // Cargo writes the lock file itself.
    let has_changed =
        (started..SystemTime::now()).contains(&modified) && !path.ends_with("Cargo.lock");
    let hash = if has_changed { "changed".into() } else { hash_of(&Folder(folder.into()), &path) };
    Some(format!("{hash}{READ}{path}"))
}

/// A checkout on Windows has other line ends, and is the same source.
fn hash_of(content: &dyn Content, path: &str) -> String {
    let bytes = read_file(content, path, Limits::DESKTOP.component_bytes_max);
    let mut hash = Xxh64::new(xxh64(&[bytes.is_ok().into()], 0));
    bytes.unwrap_or_default().split(|&byte| byte == b'\r').for_each(|piece| hash.update(piece));
    format!("{:016x}", hash.digest())
}

fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = iter::repeat_n(Component::ParentDir, from.components().count() - shared);
    up.chain(to.components().skip(shared)).collect()
}
