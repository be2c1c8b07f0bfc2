//! Writes the files that the user named, without losing what was there.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use pipit_core::Diagnostic;
use tempfile::{NamedTempFile, TempPath};

use crate::interrupt;

/// A file that is being written beside an earlier one. Dropping this leaves that one as it was.
pub(crate) struct Draft {
    path: PathBuf,
    /// With the real path of the earlier one, if there is one.
    beside: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// Puts it in the place of the earlier one. It can be written to as before.
    pub(crate) fn keep(&mut self) -> Result<(), Diagnostic> {
        let moved = self.beside.take().map_or(Ok(()), |(own, real)| own.persist(real));
        moved.map_err(|failure| self.unwritable(failure.error))
    }

    pub(crate) fn unwritable(&self, cause: io::Error) -> Diagnostic {
        unwritable(&self.path, cause)
    }
}

/// Opens a file that grows while a command runs, and whose kind starts with `opening`.
pub(crate) fn create(path: &Path, opening: impl AsRef<[u8]>) -> Result<(File, Draft), Diagnostic> {
    let open = || match path.is_file() {
        false => Ok((File::create(path)?, None)),
        true => {
            require_kind(path, opening.as_ref())?;
            let (file, real) = beside(path)?;
            let (file, own) = file.into_parts();
            Ok((file, Some((own, real))))
        }
    };
    let (file, beside) = open().map_err(|cause| unwritable(path, cause))?;
    Ok((file, Draft { path: path.into(), beside }))
}

/// Refuses now, and not after a long session, a path that [`replace_kind`] would not take.
pub(crate) fn check(path: &Path, opening: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    let tried = require_kind(path, opening.as_ref()).and_then(|()| match is_stream(path) {
        true => Ok(()),
        false => interrupt::holding_off(|| beside(path).map(drop)),
    });
    tried.map_err(|cause| unwritable(path, cause))
}

/// Writes beside `path` and renames, so that a failure leaves what was there.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let (mut file, real) = beside(path)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file.persist(real).map(drop)?)
    };
    let written =
        if is_stream(path) { fs::write(path, bytes) } else { interrupt::holding_off(write) };
    written.map_err(|cause| unwritable(path, cause))
}

/// The same, over no file but one whose kind starts with `opening`.
pub(crate) fn replace_kind(
    path: &Path,
    opening: impl AsRef<[u8]>,
    bytes: &[u8],
) -> Result<(), Diagnostic> {
    require_kind(path, opening.as_ref()).map_err(|cause| unwritable(path, cause))?;
    replace(path, bytes)
}

pub(crate) fn unwritable(path: &Path, cause: io::Error) -> Diagnostic {
    Diagnostic::new(&path.to_string_lossy(), format_args!("it cannot be written: {cause}"))
}

/// A pipe or a device, which holds nothing to lose, and must not be replaced by a file.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Refuses a file that starts in another way, since a slip on the command line could name a scenario.
fn require_kind(path: &Path, opening: &[u8]) -> io::Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(opening.len() as u64).read_to_end(&mut start)?;
    }
    if !opening.starts_with(&start) {
        return Err(io::Error::other("it holds something else; delete it, or name another"));
    }
    Ok(())
}

/// A new file in the folder of `path`, and where `path` leads, so that a link stays a link.
fn beside(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    if real.is_dir() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = real.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    // Made like any other file, since a temporary one would stay readable by its owner alone.
    let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(earlier) = real.metadata() {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    Ok((file, real))
}
