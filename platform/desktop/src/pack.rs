//! `pipit pack`: writes a content root as one file.

use std::io::{self, Write};

use pipit_core::{Diagnostic, Limits, Pack};

use crate::args::PackArgs;
use crate::error::Error;
use crate::outfile;
use crate::schemas::WithSchemas;
use crate::setup::open_content;

pub(crate) fn pack(args: &PackArgs) -> Result<(), Error> {
    let content = WithSchemas::new(open_content(&args.content)?, &Limits::DESKTOP);
    let bytes = Pack::build(&content)?;
    let name = args.output.to_string_lossy();
    let files = Pack::open(&bytes).map_err(|cause| Diagnostic::new(&name, cause))?.files().count();
    outfile::check(&args.output, Pack::MAGIC)
        .and_then(|()| outfile::replace(&args.output, &bytes))?;
    Ok(writeln!(io::stdout(), "packed {files} files, {} bytes", bytes.len())?)
}
