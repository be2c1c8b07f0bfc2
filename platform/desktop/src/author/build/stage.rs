//! Puts built files beside a manifest, over nothing but what an earlier build put there.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use pipit_core::platform::{ContentError, read_file};
use pipit_core::{Diagnostic, Limits};
use xxhash_rust::xxh64::xxh64;

use crate::author::sources::{LEDGER, READ};
use crate::folder::Folder;
use crate::outfile::{replace, unwritable};

/// `sources` are the ledger's lines for what the build has read.
pub(super) fn stage(
    folder: &Path,
    files: &[(String, Vec<u8>)],
    sources: BTreeSet<String>,
) -> Result<(), Diagnostic> {
    let content = Folder(folder.into());
    let refuse = |name: &str, cause: &dyn Display| {
        Diagnostic::new(&folder.join(name).to_string_lossy(), cause)
    };
    let read = |name: &str| match read_file(&content, name, Limits::DESKTOP.component_bytes_max) {
        Err(ContentError::Missing) => Ok(None),
        other => other.map(Some).map_err(|cause| refuse(name, &cause)),
    };
    let entry = |name: &str, bytes: &[u8]| format!("{:016x} {name}", xxh64(bytes, 0));

    let ledger = read(LEDGER)?.unwrap_or_default();
    let ledger = String::from_utf8_lossy(&ledger);
    let is_rebuilt = |line: &&str| files.iter().any(|(name, _)| line.ends_with(name.as_str()));
    let mut entries: Vec<_> = ledger
        .lines()
        .filter(|it| !is_rebuilt(it) && !it.contains(READ))
        .map(String::from)
        .collect();
    let mut unchanged = Vec::new();
    for (name, bytes) in files {
        match read(name)?.map(|old| (*old == **bytes, entry(name, &old))) {
            None => {}
            Some((true, _)) => unchanged.push(name),
            // It stays listed, so that a build that is cut short below can still be redone.
            Some((_, old)) if ledger.lines().any(|line| line == old) => entries.push(old),
            Some(_) => {
                let cause = "`pipit build` did not write this file, so it will not replace it; move it away, or delete it";
                return Err(refuse(name, &cause));
            }
        }
        entries.push(entry(name, bytes));
    }

    let path = folder.join(LEDGER);
    let write_ledger = |entries: &[String]| replace(&path, (entries.join("\n") + "\n").as_bytes());
    write_ledger(&entries)?;
    files.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        match unchanged.contains(&name) {
            true => touch(&path).map_err(|cause| unwritable(&path, cause)),
            false => replace(&path, bytes),
        }
    })?;
    // Only now are the staged files those of these sources.
    entries.extend(sources);
    write_ledger(&entries)
}

/// An older file would be taken for stale. Unlike writing it again, this keeps a link a link.
fn touch(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(SystemTime::now())
}
