//! `pipit check`: says whether content would load, with every problem at once.

mod findings;
mod memory;

use clap::Args;
use pipit_core::inspect::Inspection;
use pipit_core::{LoadError, Loader};
use pipit_reference::Reference;
use serde_json::json;

use super::console::{Console, GOOD, counted, note};
use super::ironlark;
use super::problem::{Problem, Severity};
use super::root::{Root, RootArgs};
use crate::error::Error;
use crate::heap::{Peak, ThreadHeap};
use crate::schemas::WithSchemas;
use crate::stand_ins;
use findings::Findings;
use memory::Memory;

type Platform = Reference<WithSchemas, Findings>;

/// Say whether the mods would load on a device, without running a hook
///
/// It reads the manifest, schema, sounds, scenes and imports of every installed mod, and shows each
/// problem in its line. Then it loads the session that `pipit run` would, and shows what each mod
/// takes of the profile's memory.
#[derive(Args)]
#[command(after_help = "\
Example:
  pipit check --profile handheld

Exit status:
  0  Everything would load, perhaps with warnings
  1  Something would not
  2  The command line is wrong")]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    root: RootArgs,

    /// Print JSON Lines: one for each problem, and then the summary
    #[arg(long)]
    json: bool,
}

pub(super) fn check(args: &CheckArgs) -> Result<(), Error> {
    let (root, console) = (args.root.open()?, Console::new(args.json));
    let mut platform =
        Platform::new(root.content.clone(), Findings::default(), &root.options.limits);
    platform.heap = Some(&ThreadHeap);
    let mods = inspect_each(&root, &mut platform, &console);
    for stand_in in stand_ins::supply(&mut platform.content, &root.options) {
        note(format_args!("note: {stand_in}"));
    }
    let memory = load(&root, &mut platform, &console);

    let findings = &platform.log().list;
    for finding in findings {
        console.show(format_args!("{}\n", finding.problem.render(&root.content)), finding)?;
    }
    let errors = findings.iter().filter(|it| it.problem.level == Severity::Error).count();
    let (warnings, profile) = (findings.len() - errors, &root.profile.name);
    let mut text = memory.as_ref().map(Memory::to_string).unwrap_or_default();
    if errors == 0 {
        text +=
            &format!("\n{GOOD}ok{GOOD:#}: {} would load under `{profile}`", counted(mods, "mod"));
    }
    let summary =
        json!({ "profile": profile, "errors": errors, "warnings": warnings, "memory": memory });
    console.show(text, &summary)?;
    if errors > 0 {
        let errors = counted(errors, "error");
        return Err(Error::Verdict(format!(
            "not everything would load under `{profile}`: {errors}"
        )));
    }
    Ok(())
}

/// Gives how many mods there are.
fn inspect_each(root: &Root, platform: &mut Platform, console: &Console) -> usize {
    let mods = root.mods().unwrap_or_else(|fault| vec![Err(fault)]);
    for (done, found) in mods.iter().enumerate() {
        match found {
            Ok(id) => {
                console.progress(done, mods.len(), format_args!("reading {id}"));
                let mut inspection = Inspection::new(&root.content, id, &root.options.limits);
                inspection.deepen(platform);
                for fault in inspection.faults() {
                    platform.log().add_fault(Some(id), fault, root.content.causes_of(fault));
                }
                for advice in inspection.advice() {
                    platform.log().add(Some(id), Problem::warning(advice));
                }
                if inspection.faults().is_empty() {
                    for warning in ironlark::warnings(root, id) {
                        platform.log().add(Some(id), warning);
                    }
                }
            }
            Err(fault) => platform.log().add_fault(None, fault, [fault]),
        }
    }
    mods.len()
}

/// Finds what only the mods together can show. There is nothing to measure if they make no session.
fn load(root: &Root, platform: &mut Platform, console: &Console) -> Option<Memory> {
    let (mut loader, mut memory) =
        (Loader::new(root.options.clone()), Memory::new(&root.options.limits));
    // The table matters most when the session does not fit, so loading must not stop there.
    loader.let_pass_sum();
    // An earlier peak would hide the load's own from its sum.
    Peak::from_now();
    let mut session = loop {
        let (progress, subject) = (loader.progress(), loader.subject().map(String::from));
        let doing = format_args!("loading {}", subject.as_deref().unwrap_or("the session"));
        console.progress(progress.done as usize, progress.total as usize, doing);
        match loader.step(platform) {
            Ok(session) => {
                memory.book(subject, loader.memory_sum());
                if let Some(session) = session {
                    break session;
                }
            }
            Err(refusal) => {
                refuse(platform.log(), refusal);
                return None;
            }
        }
    };
    // A client half has no memory of its own until someone takes a seat.
    if let Err(cause) = session.join(platform, "player1", None) {
        platform.log().add(None, Problem::error(format_args!("no player can join: {cause}")));
    }
    memory.finish(&session);
    memory.problems().for_each(|problem| platform.log().add(None, problem));
    session.end(platform);
    Some(memory)
}

fn refuse(findings: &mut Findings, refusal: LoadError) {
    match refusal {
        LoadError::Violations(all) => {
            all.iter().for_each(|violation| findings.add(None, Problem::error(violation)))
        }
        LoadError::Content(fault) => findings.add_fault(None, &fault, [&fault]),
        other => findings.add(None, Error::from(other).into()),
    }
}
