//! `pipit new`: writes a mod that builds and passes its test.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use pipit_core::{Diagnostic, Escaped};

use super::console::{GOOD, note};
use super::mod_id;
use super::root::RootArgs;
use crate::error::Error;
use crate::outfile::unwritable;
use crate::setup::in_install;

/// Each file's name and its template. `cargo package` leaves out any folder with a `Cargo.toml`.
const FILES: &[(&str, &str)] = &[
    ("mod.toml", include_str!("../../template/mod.toml")),
    ("protocol.proto", include_str!("../../template/protocol.proto")),
    ("scenarios/wave.toml", include_str!("../../template/wave.toml")),
    ("Cargo.toml", include_str!("../../template/workspace.toml")),
    ("server/Cargo.toml", include_str!("../../template/half.toml")),
    ("server/src/lib.rs", include_str!("../../template/server.rs")),
    ("client/Cargo.toml", include_str!("../../template/half.toml")),
    ("client/src/lib.rs", include_str!("../../template/client.rs")),
    (".gitignore", include_str!("../../template/gitignore")),
];

/// Start a mod, with both halves, a schema and a scenario
///
/// It goes in `workshop/<author>/<mod>/`, and works as it is: a key asks the server half, which
/// signals every client half. A folder that has anything in it is left alone.
#[derive(Args)]
#[command(after_help = "\
Example:
  pipit new ada:greeter
  pipit build
  pipit test")]
pub(crate) struct NewArgs {
    /// Your name and the mod's, in lowercase letters, digits and `-`
    #[arg(value_name = "AUTHOR:MOD", value_parser = id_with_schema)]
    id: String,

    /// The folder to hold `workshop/` [default: the one that you are in, or `[content] root`]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,
}

pub(super) fn new(NewArgs { id, content }: &NewArgs) -> Result<(), Error> {
    let root = match content {
        Some(named) => in_install(named.clone()),
        None => RootArgs::default().find()?.map(|root| root.path).unwrap_or_default(),
    };
    let folder = root.join(format!("workshop/{}", id.replace(':', "/")));
    if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) {
        let cause = "it is there already; choose another name, or move it away";
        return Err(Diagnostic::new(&folder.to_string_lossy(), cause).into());
    }

    let name = id.rsplit(':').next().unwrap_or_default();
    // Cargo refuses a package whose name starts with a digit.
    let prefix = if starts_with_digit(name) { "mod-" } else { "" };
    for (file, template) in FILES {
        let half = file.split('/').next().unwrap_or_default();
        let text = template
            .replace("{{id}}", id)
            .replace("{{schema}}", &id.replace([':', '-'], "_"))
            .replace("{{package}}", &format!("{prefix}{name}-{half}"));
        let path = folder.join(file);
        write_new(&path, &text).map_err(|cause| unwritable(&path, cause))?;
    }
    note(format_args!("{GOOD}created{GOOD:#} {id} in {}", Escaped(folder.display())));
    note("next: `pipit build`, and then `pipit test`");
    Ok(())
}

fn id_with_schema(text: &str) -> Result<String, String> {
    if starts_with_digit(text) {
        return Err("a schema's package is named after the author, so start with a letter".into());
    } else if mod_id(text)?.contains('/') {
        return Err("only a mod of the earlier contract is in an addon; write `author:mod`".into());
    }
    Ok(text.into())
}

fn starts_with_digit(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
