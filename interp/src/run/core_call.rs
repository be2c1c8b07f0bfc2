//! Running core code on wasmi, under a fuel limit.

use wasmi::errors::{ErrorKind, InstantiationError};
use wasmi::{
    F32, F64, ResumableCall, ResumableCallHostTrap, ResumableCallOutOfFuel, Store, TrapCode, Val,
    ValType,
};

use super::Machine;
use super::state::{Fuel, Next, State, TaskId};
use crate::plan::{FuncSlot, IntrinsicId};
use crate::types::FLAT_PARAMS_MAX;
use crate::{Trap, fuel};

pub(super) const CANNOT_LEAVE: &str = "`realloc` or `post-return` calls out of its component";

/// A core call that holds a stack.
pub(super) enum Paused {
    AtGate(ResumableCallHostTrap),
    OutOfFuel(ResumableCallOutOfFuel),
}

pub(super) enum Stop {
    /// With its one result, or 0.
    Returned(u64),
    Gate(IntrinsicId),
    /// With what the next instruction costs.
    OutOfFuel(u64),
}

impl Machine<'_> {
    /// Starts a core call with the task's `flat` as its arguments.
    #[inline]
    pub(super) fn call_core(
        &mut self,
        task: TaskId,
        slot: FuncSlot,
        until: u64,
    ) -> Result<Stop, Trap> {
        let max = self.plan.stacks_per_instance();
        let state = self.state();
        if state.stacks_held == max {
            return Err(Trap::TooMany { what: "calls that hold a stack", max });
        }
        state.stacks_held += 1;
        state.fuel.spent += fuel::ENTRY;

        let (func, ty) = &state.funcs[slot.0 as usize];
        let (func, count) = (*func, ty.params().len());
        state.tasks[task].result_count = ty.results().len();
        let mut arguments = [const { Val::I32(0) }; FLAT_PARAMS_MAX as usize];
        for ((argument, ty), &bits) in
            arguments.iter_mut().zip(ty.params()).zip(&state.tasks[task].flat)
        {
            *argument = match ty {
                ValType::I64 => Val::I64(bits as i64),
                ValType::F32 => Val::F32(F32::from_bits(bits as u32)),
                ValType::F64 => Val::F64(F64::from_bits(bits)),
                _ => Val::I32(bits as i32),
            };
        }
        self.execute(task, until, 0, |store, results| {
            func.call_resumable(store, &arguments[..count], results)
        })
    }

    #[inline]
    pub(super) fn resume_core(
        &mut self,
        task: TaskId,
        gate_result: u64,
        until: u64,
    ) -> Result<Stop, Trap> {
        match self.state().tasks[task].paused.take() {
            Some(Paused::AtGate(call)) => self.execute(task, until, 0, |store, results| {
                call.resume(store, &[Val::I64(gate_result as i64)], results)
            }),
            // wasmi pays for an instruction whole, so the one that it stopped at is lent what it lacks.
            Some(Paused::OutOfFuel(call)) => {
                self.execute(task, until, call.required_fuel(), |store, results| {
                    call.resume(store, results)
                })
            }
            None => Err(Trap::Misuse("no call is paused")),
        }
    }

    #[inline]
    fn execute(
        &mut self,
        id: TaskId,
        until: u64,
        fuel_min: u64,
        run: impl FnOnce(&mut Store<State>, &mut [Val]) -> Result<ResumableCall, wasmi::Error>,
    ) -> Result<Stop, Trap> {
        #[cfg(feature = "probes")]
        super::probe::turn_to(self.store, id);
        let stride = self.plan.limits.fuel_model.stride();
        let state = self.state();
        state.context = state.tasks[id].context;
        let (mut result, count) = ([Val::I32(0)], state.tasks[id].result_count);
        // With more in hand, a large slice would let through a piece that a small one refuses.
        let fuel = until.saturating_sub(state.fuel.spent).min(state.fuel.piece_max);
        let fuel = fuel.min(stride).max(fuel_min);
        lend_fuel(self.store, fuel);
        let outcome = run(self.store, &mut result[..count]);
        let (used, moves) = take_back_fuel(self.store, fuel);

        let state = self.state();
        state.fuel.spent += used + moves;
        let task = &mut state.tasks[id];
        task.context = state.context;
        match outcome {
            Ok(ResumableCall::Finished) => {
                state.stacks_held -= 1;
                Ok(Stop::Returned(match &result[0] {
                    Val::I32(value) => u64::from(*value as u32),
                    Val::I64(value) => *value as u64,
                    Val::F32(value) => value.to_bits().into(),
                    Val::F64(value) => value.to_bits(),
                    _ => 0,
                }))
            }
            Ok(ResumableCall::HostTrap(call)) => match state.gate.take() {
                Some(gate) => {
                    task.paused = Some(Paused::AtGate(call));
                    Ok(Stop::Gate(gate))
                }
                None => Err(trap_of(state, call.host_error())),
            },
            Ok(ResumableCall::OutOfFuel(call)) if call.required_fuel() > state.fuel.piece_max => {
                Err(state.fuel.piece_too_large())
            }
            Ok(ResumableCall::OutOfFuel(call)) => {
                let required = call.required_fuel();
                task.paused = Some(Paused::OutOfFuel(call));
                task.next = Next::Resume(0);
                Ok(Stop::OutOfFuel(required))
            }
            Err(error) => Err(trap_of(state, &error)),
        }
    }
}

/// Asks the guest's `realloc` for new memory. It cannot be paused, so it is paid for as part of the
/// value that is being lowered.
pub(crate) fn reallocate(
    store: &mut Store<State>,
    slot: FuncSlot,
    align: u32,
    bytes: u32,
) -> Result<u32, Trap> {
    let state = store.data_mut();
    let (func, model) = (state.funcs[slot.0 as usize].0, state.meter.model);
    state.context = Default::default();
    state.may_leave = false;
    let arguments = [0, 0, align, bytes].map(|argument| Val::I32(argument as i32));
    let (mut address, mut paused) = ([Val::I32(0)], None);
    // It runs a stride at a time, so that the meter knows what is left before it allows a move.
    loop {
        let state = store.data_mut();
        let Fuel { piece_left, free_moves_left, .. } = state.fuel;
        let required = paused.as_ref().map_or(0, ResumableCallOutOfFuel::required_fuel);
        let spare = piece_left.checked_sub(required).ok_or(state.fuel.piece_too_large())?;
        if !model.is_first() {
            state.meter.move_fuel_max = spare.saturating_add(free_moves_left);
        }
        let fuel = piece_left.min(model.stride()).max(required);
        lend_fuel(store, fuel);
        let outcome = match paused.take() {
            None => func.call_resumable(&mut *store, &arguments, &mut address),
            Some(call) => call.resume(&mut *store, &mut address),
        };
        let (used, moves) = take_back_fuel(store, fuel);

        let state = store.data_mut();
        state.meter.move_fuel_max = u64::MAX;
        state.fuel.charge_realloc(used, moves);
        match outcome {
            Ok(ResumableCall::Finished) => {
                state.may_leave = true;
                return Ok(address[0].i32().unwrap_or_default() as u32);
            }
            Ok(ResumableCall::OutOfFuel(call)) => paused = Some(call),
            Ok(ResumableCall::HostTrap(call)) => return Err(trap_of(state, call.host_error())),
            Err(error) => return Err(trap_of(state, &error)),
        }
    }
}

/// wasmi refuses this only where fuel is off, and the engine has it on.
#[inline]
fn lend_fuel(store: &mut Store<State>, fuel: u64) {
    #[cfg(feature = "probes")]
    super::probe::begin_slice(store, fuel);
    let _ = store.set_fuel(fuel);
}

/// Gives the fuel that was used of what was lent, and that for the memories that were moved.
#[inline]
fn take_back_fuel(store: &mut Store<State>, lent: u64) -> (u64, u64) {
    let used = lent - store.get_fuel().unwrap_or(0);
    let state = store.data_mut();
    state.fuel.in_code = state.fuel.in_code.wrapping_add(used);
    let moved = core::mem::take(&mut state.meter.moved);
    (used, moved / u64::from(fuel::BYTES_PER_FUEL))
}

#[cold]
pub(super) fn trap_of(state: &mut State, error: &wasmi::Error) -> Trap {
    if let Some(trap) = state.trap.take().or(state.meter.refusal.take()) {
        return trap;
    }
    match (error.as_trap_code(), error.kind()) {
        _ if state.gate.is_some() => Trap::Abi(CANNOT_LEAVE),
        (Some(code), _) => Trap::of_code(code),
        (None, ErrorKind::Instantiation(InstantiationError::ElementSegmentDoesNotFit { .. })) => {
            Trap::of_code(TrapCode::TableOutOfBounds)
        }
        (None, _) => Trap::Instruction("a core module's memories or tables cannot be made"),
    }
}
