//! `pipit pack`: writes a content root as one file.

use std::io::{self, Write};

use pipit_core::inspect::{self, Inspection};
use pipit_core::platform::{Content, ContentError};
use pipit_core::{Diagnostic, Limits, Pack};
use pipit_reference::Reference;

use crate::args::PackArgs;
use crate::author::console::note;
use crate::error::Error;
use crate::outfile;
use crate::output::Unheard;
use crate::schemas::WithSchemas;
use crate::setup::open_content;

pub(crate) fn pack(args: &PackArgs) -> Result<(), Error> {
    let content = WithSchemas::new(open_content(&args.content)?, &Limits::DESKTOP);
    let bytes = Pack::build(&content)?;
    let name = args.output.to_string_lossy();
    let pack = Pack::open(&bytes).map_err(|cause| Diagnostic::new(&name, cause))?;
    let files = pack.files().count();
    inspect_each_mod(pack, &content)?;
    outfile::replace_kind(&args.output, Pack::MAGIC, &bytes)?;
    Ok(writeln!(io::stdout(), "packed {files} files, {} bytes", bytes.len())?)
}

/// Reads the pack as a device would, so that nothing is left out of it, and nothing in it is broken.
fn inspect_each_mod(pack: Pack<'_>, source: &dyn Content) -> Result<(), Diagnostic> {
    let platform = &mut Reference::new(pack, Unheard, &Limits::DESKTOP);
    for id in inspect::list_mods(&pack, &Limits::DESKTOP)? {
        let mut inspection = Inspection::new(&pack, &id?, &Limits::DESKTOP);
        inspection.deepen(platform);
        for fault in inspection.faults() {
            // A game with models of its own form looks them up by these paths.
            if source.size(&fault.path) != Err(ContentError::Missing) {
                return Err(fault.clone());
            }
            note(format_args!("warning: {fault}"));
        }
    }
    Ok(())
}
