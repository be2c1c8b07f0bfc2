//! Everything about an instance that changes as it runs.

use alloc::vec::Vec;
use core::cell::RefCell;

use wasmi::{Func, FuncType, Memory};

use super::core_call::Paused;
use super::handles::Handles;
use super::instance::Returned;
use super::memory::MemoryMeter;
use super::slab::{Key, Slab};
use super::streams::End;
use crate::plan::{FuncSlot, IntrinsicId, LiftedId, MemorySlot, Options, Plan, Step};
use crate::room::{NoRoom, reserved};
use crate::types::Flat;
use crate::{Limits, Ticket, Trap, fuel};

pub(crate) const CONTEXT_SLOTS: usize = 2;

pub(crate) type TaskId = Key<Task>;
pub(crate) type SubtaskId = Key<Subtask>;

/// The data of an instance's wasmi store.
pub(crate) struct State {
    pub(crate) fuel: Fuel,
    /// In a cell, because lifting takes handles out while the memory is borrowed.
    pub(crate) handles: RefCell<Handles>,
    pub(crate) tasks: Slab<Task>,
    /// The core values that were last lowered.
    pub(crate) lowered: Flat,
    /// The arguments of the gate that a guest last stopped at, or the result that it last returned.
    pub(super) arguments: Flat,
    pub(super) subtasks: Slab<Subtask>,
    pub(super) ends: Slab<End>,
    /// The chain of calls under way. The last is the one that runs.
    pub(super) active: Vec<TaskId>,
    /// The task that the host has last called or resumed, until it exits or is left.
    pub(super) root: Option<TaskId>,
    pub(super) returned: Option<Returned>,
    pub(super) components: Vec<ComponentState>,
    /// The running task's `context.get` slots.
    pub(super) context: [u64; CONTEXT_SLOTS],
    /// False inside `realloc` and `post-return`.
    pub(super) may_leave: bool,
    pub(super) gate: Option<IntrinsicId>,
    /// What a built-in trapped with, since an error that passes through wasmi would allocate.
    pub(super) trap: Option<Trap>,
    /// How many of the engine's stacks its core calls hold.
    pub(super) stacks_held: u32,
    /// Orders waiting tasks and tells tickets apart. Each instance counts from its own start.
    pub(super) serial: u64,
    pub(super) meter: MemoryMeter,
    pub(super) next_step: usize,
    pub(super) modules: Vec<wasmi::Instance>,
    pub(super) intrinsics: Vec<Func>,
    pub(super) funcs: Vec<(Func, FuncType)>,
    pub(super) memories: Vec<Memory>,
    #[cfg(feature = "probes")]
    pub(super) probe: Option<alloc::boxed::Box<super::probe::Probe>>,
}

impl State {
    pub(super) fn new(plan: &Plan, number: u16) -> Result<Self, NoRoom> {
        let limits = &plan.limits;
        let steps =
            |wanted: fn(&Step) -> bool| plan.steps.iter().filter(|step| wanted(step)).count();
        let (tasks, ends) =
            (limits.tasks_max.saturating_add(plan.streams_max), 2 * plan.streams_max);
        Ok(Self {
            fuel: Fuel::new(limits),
            handles: RefCell::new(Handles::new(plan)?),
            tasks: Slab::new(tasks, tasks, "calls under way")?,
            lowered: Flat::default(),
            arguments: Flat::default(),
            subtasks: Slab::new(limits.subtasks_max, plan.subtasks_per_instance(), "subtasks")?,
            ends: Slab::new(ends, ends, "ends of streams")?,
            active: reserved(tasks as usize)?,
            root: None,
            returned: None,
            components: plan.components.iter().map(|_| ComponentState::default()).collect(),
            context: Default::default(),
            may_leave: true,
            gate: None,
            trap: None,
            stacks_held: 0,
            serial: u64::from(number) << 48,
            meter: MemoryMeter::new(limits),
            next_step: 0,
            modules: reserved(steps(|step| matches!(step, Step::Instantiate { .. })))?,
            intrinsics: reserved(plan.intrinsics.len())?,
            funcs: reserved(steps(|step| matches!(step, Step::BindFunc(_))))?,
            memories: reserved(steps(|step| matches!(step, Step::BindMemory(_))))?,
            #[cfg(feature = "probes")]
            probe: None,
        })
    }

    #[inline]
    pub(crate) fn memory(&self, slot: MemorySlot) -> Memory {
        self.memories[slot.0 as usize]
    }

    #[inline]
    pub(super) fn component(&mut self, options: &Options) -> &mut ComponentState {
        &mut self.components[options.component.0 as usize]
    }

    /// After a trap nothing goes on, so paused calls give their stacks back.
    #[cold]
    pub(super) fn abandon_calls(&mut self) {
        self.active.clear();
        self.tasks.clear();
        self.root = None;
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }
}

pub(crate) struct Fuel {
    /// Since the instance was made.
    pub(super) spent: u64,
    /// The part of that which its instructions took.
    pub(super) in_code: u64,
    /// What the value that is being lowered may still cost.
    pub(super) piece_left: u64,
    pub(super) piece_max: u64,
    /// What the moves of memories that it brings about may still cost, before they count against it.
    pub(super) free_moves_left: u64,
    free_moves_max: u64,
}

impl Fuel {
    fn new(limits: &Limits) -> Self {
        let piece_max = limits.piece_fuel_max;
        let with_moves = fuel::for_value_with_moves(piece_max, limits.memory_bytes_max);
        let free_moves_max = if limits.fuel_model.is_first() { 0 } else { with_moves - piece_max };
        Self { spent: 0, in_code: 0, piece_left: 0, piece_max, free_moves_left: 0, free_moves_max }
    }

    #[inline]
    pub(crate) fn begin_piece(&mut self) {
        (self.piece_left, self.free_moves_left) = (self.piece_max, self.free_moves_max);
    }

    #[inline]
    pub(super) fn charge_realloc(&mut self, used: u64, moves: u64) {
        let free = moves.min(self.free_moves_left);
        self.spent += used + moves;
        self.free_moves_left -= free;
        self.piece_left = self.piece_left.saturating_sub(used + moves - free);
    }

    #[inline]
    pub(crate) fn charge_piece(&mut self, fuel: u64) -> Result<(), Trap> {
        self.piece_left = self.piece_left.checked_sub(fuel).ok_or(self.piece_too_large())?;
        self.spent += fuel;
        Ok(())
    }

    pub(super) fn piece_too_large(&self) -> Trap {
        Trap::PieceTooLarge { fuel_max: self.piece_max }
    }
}

#[derive(Default)]
pub(super) struct ComponentState {
    pub(super) backpressure: u16,
    /// The [exclusive](crate::plan::Lifted::is_exclusive) task whose core code is under way.
    pub(super) holder: Option<TaskId>,
}

/// A call into a component, seen from inside.
pub(crate) struct Task {
    pub(super) func: LiftedId,
    pub(super) stage: Stage,
    pub(super) next: Next,
    /// Until it is resolved. `None` if the host or the runtime made the call.
    pub(super) caller: Option<SubtaskId>,
    /// The core call that it is in the middle of.
    pub(super) paused: Option<Paused>,
    /// How many values that call returns: 0 or 1.
    pub(super) result_count: usize,
    /// The caller's core arguments until it enters, then those of its next core call.
    pub(super) flat: Flat,
    pub(super) context: [u64; CONTEXT_SLOTS],
    /// Borrowed handles that it has yet to drop.
    pub(crate) borrows: u32,
    pub(super) waiting_since: u64,
}

impl Task {
    #[inline]
    pub(super) fn new(func: LiftedId, caller: Option<SubtaskId>, flat: Flat) -> Self {
        Self {
            func,
            stage: Stage::Running,
            next: Next::Wait(Wait::Entry),
            caller,
            paused: None,
            result_count: 0,
            flat,
            context: Default::default(),
            borrows: 0,
            waiting_since: 0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Running,
    CancelPending,
    CancelDelivered,
    Resolved,
    /// Resolved, and in its `post-return` function.
    CleaningUp,
}

/// What a task does when it next runs.
#[derive(Clone, Copy)]
pub(super) enum Next {
    /// Call a core function with `flat`.
    Call(FuncSlot),
    /// Go on with the paused call. If it stopped at a gate, this is the gate's result.
    Resume(u64),
    /// Stay at this gate until the host answers.
    AwaitHost(IntrinsicId),
    /// A synchronous function has returned this core value, and its result has been taken.
    Returned(u64),
    /// The callee of an async call has run as far as it can.
    ReportCall(SubtaskId),
    /// The callee of an async cancellation has run as far as it can.
    ReportCancel(SubtaskId),
    Wait(Wait),
}

#[derive(Clone, Copy)]
pub(super) enum Wait {
    /// For backpressure and the component's holder to let it in.
    Entry,
    /// Between callbacks, for an event in this waitable set, or else just for its turn.
    Callback(Option<u32>),
    /// In `thread.yield`.
    Yield,
    /// In `waitable-set.wait`.
    Event { gate: IntrinsicId, set: u32, address: u32 },
    /// In a synchronous call.
    Result(SubtaskId),
    /// In a synchronous `subtask.cancel`.
    Cancellation(SubtaskId),
}

/// A call out of a component, seen from the caller.
pub(crate) struct Subtask {
    /// The lowered function that made it.
    pub(super) gate: IntrinsicId,
    pub(super) status: Status,
    pub(super) callee: Callee,
    /// Where the result goes, if that is memory.
    pub(super) out: u32,
    /// The result, if it is one core value.
    pub(super) result: u64,
    /// Its index in the caller's table, or 0.
    pub(super) handle: u32,
    /// The waitable set that it has joined, or 0.
    pub(super) set: u32,
    pub(super) has_event: bool,
    pub(super) is_cancelling: bool,
    pub(super) has_sync_waiter: bool,
    /// The caller has learnt that it is resolved.
    pub(super) is_delivered: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callee {
    Guest(TaskId),
    Host(Ticket),
    /// It has resolved, or has yet to be called.
    None,
}

/// A subtask's state, as the guest is told it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Starting = 0,
    Started = 1,
    Returned = 2,
    CancelledBeforeStarted = 3,
    CancelledBeforeReturned = 4,
}

impl Status {
    pub(super) fn is_resolved(self) -> bool {
        self >= Self::Returned
    }
}
