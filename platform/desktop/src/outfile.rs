//! Opens a file that the user named for a report.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use pipit_core::Diagnostic;

/// Starts the file with `opening`. It replaces only one that starts the same way, since a slip on
/// the command line could name a scenario.
pub(crate) fn create(path: &Path, opening: impl AsRef<[u8]>) -> Result<File, Diagnostic> {
    let opening = opening.as_ref();
    let open = || {
        let mut start = Vec::new();
        if path.is_file() {
            File::open(path)?.take(opening.len() as u64).read_to_end(&mut start)?;
        }
        if !opening.starts_with(&start) {
            return Err(io::Error::other("it holds something else; delete it, or name another"));
        }
        let mut file = File::create(path)?;
        file.write_all(opening).map(|()| file)
    };
    open().map_err(|cause| unwritable(path, cause))
}

pub(crate) fn unwritable(path: &Path, cause: io::Error) -> Diagnostic {
    Diagnostic::new(&path.to_string_lossy(), format_args!("it cannot be written: {cause}"))
}
