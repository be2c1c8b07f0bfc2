//! The runtime's side of the [probes](crate::probes): their memory, their function, and the watcher.

use alloc::{boxed::Box, vec::Vec};

use wasmi::{
    AsContextMut, Caller, Extern, Func, Memory, MemoryType, Module, Ref, Store, StoreLimits,
};

use super::state::{State, TaskId};
use crate::fit::probes::{CHARGED, HERE, SERVED, TABLE, TOP};
use crate::plan::Plan;
use crate::probes::{Detail, Moment, Sight, Watcher};
use crate::room::ensure_room;
use crate::{BYTES_PER_FUEL, Trap};

/// The words at [`TOP`] and [`HERE`]. The stacks of sites follow them.
const HEADER_BYTES: usize = 8;

const NOT_MADE: Trap = Trap::Instruction("its probes cannot be made");

pub(super) struct Probe {
    memory: Memory,
    /// With [`Detail::Blocks`], the function for each module's table.
    teller: Option<Func>,
    watcher: Option<Box<dyn Watcher>>,
    /// One for each core call that can be under way, with the header that it last had.
    stacks: Vec<[u8; HEADER_BYTES]>,
    stack_bytes: usize,
    current: usize,
    /// The fuel that wasmi was last given.
    slice: u64,
    /// What the probes take is none of the guest's, so this stands in for its meter.
    no_limits: StoreLimits,
}

/// Call it before the store has a limiter.
pub(super) fn install(plan: &Plan, store: &mut Store<State>) -> Result<(), Trap> {
    let Some(detail) = plan.limits.probes else { return Ok(()) };
    // A call that is as deep as can be, and a `realloc` on top of it, each have a site more than calls.
    let stack_bytes = (plan.limits.call_depth_max as usize + 1).saturating_mul(2 * 4);
    let count = plan.stacks_per_instance().max(1) as usize;
    let bytes = stack_bytes.saturating_mul(count).saturating_add(HEADER_BYTES);
    ensure_room(bytes)?;
    let mut ty = MemoryType::builder();
    ty.min(bytes as u64).page_size_log2(0);
    let memory = Memory::new(&mut *store, ty.build().or(Err(NOT_MADE))?).or(Err(NOT_MADE))?;

    let empty = |index| ((HEADER_BYTES + index * stack_bytes) as u64).to_le_bytes();
    memory.data_mut(&mut *store)[..HEADER_BYTES].copy_from_slice(&empty(0));
    let probe = Probe {
        memory,
        teller: (detail == Detail::Blocks).then(|| Func::wrap(&mut *store, tell_from_code)),
        watcher: plan.watchers.as_ref().map(|make| make()),
        stacks: (0..count).map(empty).collect(),
        stack_bytes,
        current: 0,
        slice: 0,
        no_limits: StoreLimits::default(),
    };
    store.data_mut().probe = Some(Box::new(probe));
    Ok(())
}

/// Adds the probes' memory to a module's imports, if it has probes. Globals come after memories.
pub(super) fn add_import(state: &State, module: &Module, mut imports: Vec<Extern>) -> Vec<Extern> {
    if let Some(probe) = state.probe.as_ref().filter(|_| module.imports().len() > imports.len()) {
        let index = imports.partition_point(|it| !matches!(it, Extern::Global(_)));
        imports.insert(index, probe.memory.into());
    }
    imports
}

/// Puts the probes' function into a new module's table, if it has one.
pub(super) fn connect(store: &mut Store<State>, instance: wasmi::Instance) -> Result<(), Trap> {
    let teller = store.data().probe.as_ref().and_then(|probe| probe.teller);
    let Some((teller, table)) = teller.zip(instance.get_table(&*store, TABLE)) else {
        return Ok(());
    };
    store.limiter(|state| match &mut state.probe {
        Some(probe) => &mut probe.no_limits,
        None => &mut state.meter,
    });
    let grown = table.grow(&mut *store, 1, Ref::Func(teller.into()));
    store.limiter(|state| &mut state.meter);
    grown.map(drop).or(Err(NOT_MADE))
}

/// Turns to the stack of the task whose core call is about to run.
#[inline]
pub(super) fn turn_to(store: &mut Store<State>, task: TaskId) {
    let Some(probe) = &store.data().probe else { return };
    let (memory, wanted) = (probe.memory, task.index() % probe.stacks.len());
    if wanted == probe.current {
        return;
    }
    tell(store, Moment::Served);
    if let (bytes, State { probe: Some(probe), .. }) = memory.data_and_store_mut(store) {
        probe.stacks[probe.current].copy_from_slice(&bytes[..HEADER_BYTES]);
        bytes[..HEADER_BYTES].copy_from_slice(&probe.stacks[wanted]);
        probe.current = wanted;
    }
}

/// Core code is about to run on so much `fuel`.
#[inline]
pub(super) fn begin_slice(store: &mut Store<State>, fuel: u64) {
    if let Some(probe) = store.data_mut().probe.as_mut().filter(|it| it.teller.is_some()) {
        probe.slice = fuel;
        tell(store, Moment::Served);
    }
}

/// Tells the watcher while no core code runs.
#[inline]
pub(super) fn tell(store: &mut Store<State>, moment: Moment) {
    if store.data().probe.is_some() {
        show(store, moment, 0);
    }
}

fn tell_from_code(mut caller: Caller<'_, State>, site: u32) {
    let moment = match site {
        CHARGED => Moment::Charged,
        SERVED => Moment::Served,
        _ => Moment::Block(site),
    };
    let (state, left) = (caller.data(), caller.get_fuel().unwrap_or(0));
    let used = state.probe.as_ref().map_or(0, |probe| probe.slice.saturating_sub(left));
    let moves = state.meter.moved / u64::from(BYTES_PER_FUEL);
    show(&mut caller, moment, used + moves);
}

/// `unbilled` is the fuel that the state does not count yet.
fn show(store: &mut impl AsContextMut<Data = State>, moment: Moment, unbilled: u64) {
    let Some(memory) = store.as_context().data().probe.as_ref().map(|it| it.memory) else { return };
    let (bytes, state) = memory.data_and_store_mut(store.as_context_mut());
    let Some(Probe { watcher: Some(watcher), current, stack_bytes, .. }) =
        state.probe.as_deref_mut()
    else {
        return;
    };
    let words = bytes.as_chunks().0;
    let [top, here] = [TOP, HERE].map(|address| u32::from_le_bytes(words[address as usize / 4]));
    let calls = &words[(HEADER_BYTES + *current * *stack_bytes) / 4..top as usize / 4];
    let (here, fuel) = (Some(here).filter(|&site| site != 0), state.fuel.spent + unbilled);
    watcher.see(moment, Sight { calls, here, fuel });
}
