//! Writes the files that the user named, without losing what was there.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use pipit_core::Diagnostic;
use tempfile::NamedTempFile;

/// Starts the file with `opening`, in place of one of the same kind.
pub(crate) fn create(path: &Path, opening: impl AsRef<[u8]>) -> Result<File, Diagnostic> {
    let open = || {
        require_kind(path, opening.as_ref())?;
        let mut file = File::create(path)?;
        file.write_all(opening.as_ref()).map(|()| file)
    };
    open().map_err(|cause| unwritable(path, cause))
}

/// Refuses a file that starts in another way, since a slip on the command line could name a scenario.
pub(crate) fn require_kind(path: &Path, opening: &[u8]) -> io::Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(opening.len() as u64).read_to_end(&mut start)?;
    }
    if !opening.starts_with(&start) {
        return Err(io::Error::other("it holds something else; delete it, or name another"));
    }
    Ok(())
}

/// Writes beside `path` and renames, so that a failure leaves what was there.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    // Made like any other file, since a temporary one would stay readable by its owner alone.
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, create)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

pub(crate) fn unwritable(path: &Path, cause: io::Error) -> Diagnostic {
    Diagnostic::new(&path.to_string_lossy(), format_args!("it cannot be written: {cause}"))
}
