//! Instantiation: makes the intrinsics, then follows the plan's steps.

use alloc::{string::ToString, sync::Arc, vec::Vec};

use wasmi::{AsContext, Caller, Extern, Func, Module, Store, TrapCode};

use super::Machine;
use super::builtins::{WRONG_RETURN, reads_alike};
use super::core_call::trap_of;
use super::memory::create_memory;
use super::state::{State, Status};
use crate::error::require;
use crate::fit::export_name;
use crate::load::{GATE_ARGS, for_intrinsics, is_gated};
use crate::plan::{Builtin, CoreRef, Intrinsic, IntrinsicId, OwnMemory, Plan, Step};
use crate::room::ensure_room;
use crate::{Trap, fuel};

/// How a host function stops the guest. A trap code is the one error that wasmi does not box, and
/// [`State::gate`] or [`State::trap`] says what is really meant.
const STOP: TrapCode = TrapCode::UnreachableCodeReached;

const MISSING: Trap = Trap::Instruction("a core module lacks an export that its type promised");

type Resumed<'a> = core::slice::Iter<'a, OwnMemory>;
type Stopped<T> = Result<T, wasmi::Error>;

pub(super) fn make_intrinsics(
    plan: &Arc<Plan>,
    gates: &Module,
    store: &mut Store<State>,
) -> Result<(), Trap> {
    fn stage(caller: &mut Caller<'_, State>, first: usize, arguments: [u64; GATE_ARGS]) {
        for (slot, argument) in caller.data_mut().arguments[first..].iter_mut().zip(arguments) {
            *slot = argument;
        }
    }
    ensure_room(for_intrinsics(plan.intrinsics.len()))?;
    let imports = [
        Func::wrap(
            &mut *store,
            |mut caller: Caller<'_, State>, first: u32, a: u64, b: u64, c: u64, d: u64| {
                stage(&mut caller, first as usize, [a, b, c, d]);
            },
        ),
        Func::wrap(
            &mut *store,
            |mut caller: Caller<'_, State>, id: u32, a: u64, b: u64, c: u64, d: u64| {
                stage(&mut caller, 0, [a, b, c, d]);
                caller.data_mut().gate = Some(IntrinsicId(id));
                Stopped::<u64>::Err(STOP.into())
            },
        ),
    ];
    let gates = wasmi::Instance::new(&mut *store, gates, &imports.map(Extern::Func));
    let gates = gates.map_err(|error| trap_of(store.data_mut(), &error))?;
    for (id, intrinsic) in plan.intrinsics.iter().enumerate() {
        let func = if is_gated(&intrinsic.builtin) {
            gates.get_func(&*store, &id.to_string())
        } else {
            ungated(plan, intrinsic, store)
        };
        store.data_mut().intrinsics.push(func.ok_or(MISSING)?);
    }
    Ok(())
}

/// The built-ins that every hook calls, served without stopping the guest.
fn ungated(plan: &Arc<Plan>, intrinsic: &Intrinsic, store: &mut Store<State>) -> Option<Func> {
    let options = intrinsic.options;
    Some(match intrinsic.builtin {
        Builtin::ContextGet(slot) => Func::wrap(store, move |caller: Caller<'_, State>| {
            serve(caller, |state| Ok(state.context[slot] as u32))
        }),
        Builtin::ContextSet(slot) => {
            Func::wrap(store, move |caller: Caller<'_, State>, value: u32| {
                serve(caller, |state| {
                    state.context[slot] = value.into();
                    Ok(())
                })
            })
        }
        Builtin::ResourceRep(ty) => {
            Func::wrap(store, move |caller: Caller<'_, State>, index: u32| {
                serve(caller, |state| {
                    Ok(state.handles.get_mut().rep(options.component, index, ty)? as u32)
                })
            })
        }
        Builtin::Backpressure(change) => Func::wrap(store, move |caller: Caller<'_, State>| {
            serve(caller, |state| {
                let backpressure = &mut state.component(&options).backpressure;
                *backpressure = backpressure
                    .checked_add_signed(change)
                    .ok_or(Trap::Abi("backpressure is out of range"))?;
                Ok(())
            })
        }),
        Builtin::TaskReturn(_) => {
            let plan = plan.clone();
            Func::wrap(store, move |caller: Caller<'_, State>| {
                let state = caller.data();
                let lifted = state.running().map(|task| &plan[state.tasks[task].func]);
                let fits = lifted.is_ok_and(|it| {
                    let is_alike = reads_alike(caller.as_context(), &options, &it.options);
                    it.options.is_async && it.ty.result.is_unit() && is_alike
                });
                serve(caller, |state| {
                    let task = state.running()?;
                    require(fits, WRONG_RETURN)?;
                    state.begin_resolving(task)?;
                    state.resolve(task, Status::Returned);
                    Ok(())
                })
            })
        }
        _ => return None,
    })
}

/// The cost comes out of the slice that wasmi holds, and what that lacks is run up as debt.
#[inline]
fn serve<T>(
    mut caller: Caller<'_, State>,
    builtin: impl FnOnce(&mut State) -> Result<T, Trap>,
) -> Stopped<T> {
    let left = caller.get_fuel()?;
    caller.set_fuel(left.saturating_sub(fuel::INLINE_BUILTIN))?;
    let state = caller.data_mut();
    state.fuel.spent += fuel::INLINE_BUILTIN.saturating_sub(left);
    // All of the slice that is gone will be put down to the guest's code.
    state.fuel.in_code = state.fuel.in_code.wrapping_sub(fuel::INLINE_BUILTIN.min(left));
    builtin(state).map_err(|trap| {
        state.trap = Some(trap);
        STOP.into()
    })
}

impl Machine<'_> {
    /// `resumed` gives each memory the size that it had in a save, in the order that they are made.
    pub(super) fn set_up(&mut self, step: &Step, resumed: &mut Resumed<'_>) -> Result<(), Trap> {
        match step {
            Step::Instantiate { module, imports } => {
                let module = &self.plan.compiled()?.modules[module.0 as usize];
                let meter = &mut self.store.data_mut().meter;
                let (reserved, own_bytes) = (meter.reserved, module.setup_bytes);
                ensure_room(own_bytes)?;
                meter.setup_bytes = Some(own_bytes);
                let imports = imports.iter().map(|it| self.core_item(it, resumed));
                let imports = imports.collect::<Result<Vec<_>, _>>()?;
                #[cfg(feature = "probes")]
                let imports = super::probe::add_import(self.store.data(), &module.module, imports);
                let instance = wasmi::Instance::new(&mut *self.store, &module.module, &imports);
                let state = self.store.data_mut();
                state.meter.setup_bytes = None;
                let instance = instance.map_err(|error| trap_of(state, &error))?;
                state.modules.push(instance);
                let cleared = (state.meter.reserved - reserved) as usize;
                state.fuel.spent += fuel::for_bytes(cleared) + fuel::for_bytes(module.bytes);
                #[cfg(feature = "probes")]
                super::probe::connect(self.store, instance)?;
            }
            Step::BindFunc(func) => {
                let func = self.core_item(func, resumed)?.into_func().ok_or(MISSING)?;
                let ty = func.ty(&*self.store);
                self.state().funcs.push((func, ty));
            }
            Step::BindMemory(memory) => {
                let memory = self.core_item(memory, resumed)?.into_memory().ok_or(MISSING)?;
                self.state().memories.push(memory);
            }
            Step::Start(func) => {
                self.begin_task(*func, &|_| Ok(()))?;
            }
        }
        Ok(())
    }

    fn core_item(&mut self, item: &CoreRef, resumed: &mut Resumed<'_>) -> Result<Extern, Trap> {
        let state = self.store.data();
        match item {
            CoreRef::Intrinsic(id) => Ok(state.intrinsics[id.0 as usize].into()),
            CoreRef::Export { instance, index } => state.modules[*instance as usize]
                .get_export(&*self.store, &export_name(*index))
                .ok_or(MISSING),
            CoreRef::NewMemory(module, index) => {
                let memories = &self.plan.compiled()?.modules[module.0 as usize].memories;
                create_memory(self.store, resumed.next().unwrap_or(&memories[*index as usize]))
                    .map(Extern::Memory)
            }
        }
    }
}
