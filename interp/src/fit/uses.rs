//! Which exports of each core module the component and its host use.

use alloc::vec::Vec;

use super::Sections;
use crate::plan::{Builtin, CoreRef, Lifted, ModuleId, Plan, Step};
use crate::room::filled;
use crate::{Export, LoadError};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    None,
    /// Instantiation looks it up, but nothing calls it.
    Named,
    Called,
}

/// Each export's use, by module and then by its place. The start function has the last place.
pub(super) fn of_exports(
    plan: &Plan,
    modules: &[&Sections<'_>],
    wanted: Option<&[Export]>,
) -> Result<Vec<Vec<Use>>, LoadError> {
    let mut uses = filled(Vec::new(), modules.len())?;
    for (uses, module) in uses.iter_mut().zip(modules) {
        *uses = filled(Use::None, module.count(wasm_encoder::SectionId::Export)? as usize + 1)?;
    }
    let mut slots = use_of_slots(plan, wanted)?.into_iter();
    let mut instances: Vec<ModuleId> = Vec::new();
    for step in &plan.steps {
        let (items, how) = match step {
            Step::Instantiate { module, imports } => {
                instances.push(*module);
                (&imports[..], Use::Called)
            }
            Step::BindFunc(func) => {
                (core::slice::from_ref(func), slots.next().unwrap_or(Use::Called))
            }
            Step::BindMemory(memory) => (core::slice::from_ref(memory), Use::Named),
            Step::Start(_) => continue,
        };
        for item in items {
            if let CoreRef::Export { instance, index } = *item {
                let known = &mut uses[instances[instance as usize].0 as usize][index as usize];
                *known = how.max(*known);
            }
        }
    }
    Ok(uses)
}

/// Each lifted function has slots of its own, which are only named if nothing can call it.
fn use_of_slots(plan: &Plan, wanted: Option<&[Export]>) -> Result<Vec<Use>, LoadError> {
    let mut slots = filled(Use::Called, plan.steps.len())?;
    let Some(wanted) = wanted else { return Ok(slots) };
    let mut mark = |id, how| {
        let Lifted { func, options, .. } = &plan[id];
        let optional = [options.realloc, options.callback, options.post_return];
        for slot in optional.iter().flatten().chain([func]) {
            slots[slot.0 as usize] = how;
        }
    };
    plan.exports.iter().for_each(|&(_, id)| mark(id, Use::Named));
    for &(_, id) in plan.exports.iter().filter(|(_, id)| wanted.contains(&Export(*id))) {
        mark(id, Use::Called);
    }
    for intrinsic in &plan.intrinsics {
        if let Builtin::LowerGuest(id) = intrinsic.builtin {
            mark(id, Use::Called);
        }
    }
    Ok(slots)
}
