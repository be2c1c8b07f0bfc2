//! `pipit build`: compiles each mod's halves and schema, and puts them beside its manifest.

mod cargo;
mod stage;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use clap::Args;
use pipit_core::inspect::{Inspection, half_file};
use pipit_core::{Diagnostic, Limits, Side, document};

use super::console::{GOOD, counted, note};
use super::mod_id;
use super::problem::Problem;
use super::root::{Root, RootArgs};
use super::sources::{self, Freshness, freshness};
use crate::error::Error;
use crate::inside::{DEBUG_SUFFIX, strip};

/// A Rust half starts at 17 pages, nearly all of them stack, and reserves twice that once it grows.
const DEFAULT_STACK_NEEDS_BYTES: u64 = 34 << 16;

/// Build mods with cargo, and put their halves and schemas beside their manifests
///
/// Each half that `mod.toml` declares is built from `server/` or `client/` for wasm32-wasip2, and
/// with a small stack if the profile needs one. It is stripped, and a `.wasm.debug` beside it keeps
/// the names and lines for backtraces. A file that this command did not write is never
/// replaced. Cargo runs a mod's build scripts, so build only sources that you trust.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pipit build                  Every mod that has a Cargo.toml
  pipit build ada:greeter      One of them
  pipit build --profile micro  With 16 KiB stacks, to fit the smallest devices")]
pub(crate) struct BuildArgs {
    /// The mods to build [default: all that have a Cargo.toml]
    #[arg(value_name = "AUTHOR:MOD", value_parser = mod_id)]
    ids: Vec<String>,

    #[command(flatten)]
    root: RootArgs,
}

pub(super) fn build(args: &BuildArgs) -> Result<(), Error> {
    let root = args.root.open()?;
    let mut installed = Vec::new();
    for found in root.mods()? {
        match found {
            Ok(id) => installed.push(id),
            Err(fault) => note(Problem::warning(fault).render(&root.content)),
        }
    }
    if let Some(id) = args.ids.iter().find(|id| !installed.contains(id)) {
        let advice = document::advice(id, installed.iter().map(String::as_str));
        return Err(Error::Verdict(format!("there is no mod `{id}`; {advice}")));
    }

    let mut built = 0;
    for id in if args.ids.is_empty() { &installed } else { &args.ids } {
        if !args.ids.is_empty()
            || freshness(&root.content, &root.folder_of(id))? != Freshness::NoSources
        {
            build_mod(&root, id)?;
            built += 1;
        }
    }
    note(format_args!("{GOOD}built{GOOD:#} {}", counted(built, "mod")));
    Ok(())
}

/// Nothing is staged until all of it has been built, so the halves never come from different sources.
pub(super) fn build_mod(root: &Root, id: &str) -> Result<(), Error> {
    let (content, inside) = (&root.content, root.folder_of(id));
    let refuse = |faults: &[Diagnostic]| {
        let faults = Vec::from_iter(faults.iter().flat_map(|fault| content.causes_of(fault)));
        for &fault in &faults {
            note(Problem::from(fault).render(content));
        }
        Error::Verdict(format!("{id} is not built, for {}", counted(faults.len(), "error")))
    };
    // The SDK's macros read these files too, but they take a whole build to say so.
    let inspection = Inspection::new(content, id, &Limits::DESKTOP);
    if !inspection.faults().is_empty() {
        return Err(refuse(inspection.faults()));
    }
    let schema = content.recompile(&inside).map_err(|faults| refuse(&faults))?;

    let (folder, name) =
        (root.path.join(&inside), id.rsplit([':', '/']).next().unwrap_or_default());
    let has_small_stack = root.options.limits.half_memory_bytes_max < DEFAULT_STACK_NEEDS_BYTES;
    // Halves that another toolchain has built may need only their schema.
    let is_schema_only = schema.is_some() && freshness(content, &inside)? == Freshness::NoSources;
    let mut files = Vec::from_iter(schema.map(|set| ("protocol.pb".to_owned(), set)));
    let (started, mut read) = (SystemTime::now(), BTreeSet::new());
    let is_built_here =
        |&side: &Side| !is_schema_only || !folder.join(half_file(&inside, side)).is_file();
    for side in inspection.sides(content).filter(is_built_here) {
        note(format_args!("{GOOD}building{GOOD:#} the {side} half of {id}"));
        let cargo::Built { component: half, sources } =
            cargo::build_half(&folder, name, side, has_small_stack).map_err(|cause| {
                Error::Verdict(format!("the {side} half of {id} is not built: {cause}"))
            })?;
        read.extend(sources);
        let file = format!("{name}_{side}.wasm");
        match strip(&half) {
            Some(stripped) => {
                files.extend([(format!("{file}{DEBUG_SUFFIX}"), half), (file, stripped)])
            }
            None => files.push((file, half)),
        }
    }
    if !read.is_empty() {
        read.extend(["Cargo.toml", "Cargo.lock", "mod.toml"].map(PathBuf::from));
    }
    let read = read.iter().filter_map(|file| sources::entry(&folder, file, started));
    stage::stage(&folder, &files, read.collect())?;
    for (file, bytes) in files.iter().filter(|(file, _)| !file.ends_with(DEBUG_SUFFIX)) {
        note(format_args!("{GOOD}staged{GOOD:#} {inside}/{file}, {} bytes", bytes.len()));
    }
    Ok(())
}
