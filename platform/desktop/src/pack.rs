//! `pipit pack`: writes a content root as one file.

use std::io::{self, Write};
use std::path::Path;

use pipit_core::{Diagnostic, Limits, Pack};
use tempfile::NamedTempFile;

use crate::args::PackArgs;
use crate::error::Error;
use crate::schemas::WithSchemas;
use crate::setup::open_content;

pub(crate) fn pack(args: &PackArgs) -> Result<(), Error> {
    let content = WithSchemas::new(open_content(&args.content)?, &Limits::DESKTOP);
    let bytes = Pack::build(&content)?;
    let name = args.output.to_string_lossy();
    let files = Pack::open(&bytes).map_err(|cause| Diagnostic::new(&name, cause))?.files().count();
    replace(&args.output, &bytes)
        .map_err(|cause| Diagnostic::new(&name, format_args!("it cannot be written: {cause}")))?;
    Ok(writeln!(io::stdout(), "packed {files} files, {} bytes", bytes.len())?)
}

/// Writes beside `path` and renames, so that a failure leaves what was there.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    // Made like any other file, since a temporary one would stay readable by its owner alone.
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, create)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
