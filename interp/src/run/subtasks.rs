//! Calls out of a component, to the host or to another component, and their cancellation.

use super::Machine;
use super::handles::Entry;
use super::instance::{Progress, Ticket};
use super::state::{Callee, Next, Stage, State, Status, Subtask, SubtaskId, Task, TaskId, Wait};
use super::tasks::{Advance, SYNC_BLOCKS};
use crate::Trap;
use crate::abi::Sink;
use crate::error::require;
use crate::plan::{Builtin, ComponentId, ImportId, IntrinsicId, LiftedId, Options};
use crate::types::{FLAT_RESULTS_MAX, Type};

/// What an async `subtask.cancel` returns if the callee has not resolved yet.
const BLOCKED: u64 = 0xffff_ffff;

const REENTERED: &str =
    "a call enters a component that is running, or one that encloses or is inside the caller";

impl Machine<'_> {
    #[inline]
    pub(super) fn import_at(&self, gate: IntrinsicId) -> Result<ImportId, Trap> {
        match self.plan[gate].builtin {
            Builtin::LowerHost(import) => Ok(import),
            _ => Err(Trap::Misuse("the guest is not at an import")),
        }
    }

    /// Writes the result of an import that is answered at once, and lets the guest go on.
    #[inline]
    pub(super) fn answer_now(
        &mut self,
        task: TaskId,
        gate: IntrinsicId,
        write: impl FnOnce(Sink<'_>) -> Result<(), Trap>,
    ) -> Result<(), Trap> {
        let plan = self.plan;
        let (options, ty) = (&plan[gate].options, &plan[self.import_at(gate)?].ty.result);
        let out = self.out_pointer(gate);
        write(Sink::result(self.store, plan, options, ty, results_max(options), out)?)?;
        let state = self.state();
        state.handles.get_mut().end_loans(None);
        let result = if options.is_async { Status::Returned as u64 } else { state.lowered[0] };
        state.tasks[task].next = Next::Resume(result);
        Ok(())
    }

    pub(super) fn defer(&mut self, task: TaskId, gate: IntrinsicId) -> Result<Ticket, Trap> {
        let subtask = self.begin_subtask(task, gate)?;
        let state = self.state();
        let ticket = Ticket(state.next_serial());
        state.subtasks[subtask].status = Status::Started;
        state.subtasks[subtask].callee = Callee::Host(ticket);
        state.handles.get_mut().extend_loans(subtask);
        Ok(ticket)
    }

    pub(super) fn call_guest(
        &mut self,
        task: TaskId,
        gate: IntrinsicId,
        func: LiftedId,
    ) -> Result<(), Trap> {
        let (from, callee) = (self.plan[gate].options.component, &self.plan[func]);
        let to = callee.options.component;
        require(!self.plan.encloses(from, to) && !self.plan.encloses(to, from), REENTERED)?;
        require(
            !callee.ty.is_async || self.plan[gate].options.is_async || self.may_block(task),
            SYNC_BLOCKS,
        )?;
        self.begin_guest_call(task, gate, func)
    }

    /// Also runs destructors, which a component may run inside itself.
    pub(super) fn begin_guest_call(
        &mut self,
        task: TaskId,
        gate: IntrinsicId,
        func: LiftedId,
    ) -> Result<(), Trap> {
        let callee = &self.plan[func];
        let to = callee.options.component;
        require(to == self.plan[gate].options.component || !self.is_running(to), REENTERED)?;
        let must_queue = callee.ty.is_async
            && self.store.data().tasks.iter().any(|(id, other)| {
                matches!(other.next, Next::Wait(Wait::Entry))
                    && self.lifted(id).options.component == to
            });

        let subtask = self.begin_subtask(task, gate)?;
        let state = self.state();
        let callee = state.tasks.insert(Task::new(func, Some(subtask), state.arguments))?;
        state.subtasks[subtask].callee = Callee::Guest(callee);
        state.active.push(callee);
        if must_queue { self.block(callee) } else { Ok(()) }
    }

    /// Writes a callee's result where its caller wants it.
    pub(super) fn write_result(
        &mut self,
        subtask: SubtaskId,
        ty: &Type,
        write: impl FnOnce(Sink<'_>) -> Result<(), Trap>,
    ) -> Result<(), Trap> {
        let plan = self.plan;
        let Subtask { gate, out, .. } = self.state().subtasks[subtask];
        let options = &plan[gate].options;
        write(Sink::result(self.store, plan, options, ty, results_max(options), out)?)?;
        let state = self.state();
        state.subtasks[subtask].result = state.lowered[0];
        Ok(())
    }

    /// Tells the caller of an async call how far it has come. Only an unfinished one gets a handle.
    pub(super) fn report_call(&mut self, task: TaskId, id: SubtaskId) -> Result<(), Trap> {
        let component = self.lifted(task).options.component;
        let state = self.state();
        let status = state.subtasks[id].status;
        let mut result = status as u64;
        if status.is_resolved() {
            state.finish_subtask(id);
        } else {
            let handle = state.handles.get_mut().add(component, Entry::Subtask(id))?;
            (state.subtasks[id].handle, state.subtasks[id].has_event) = (handle, false);
            result |= u64::from(handle) << 4;
        }
        state.tasks[task].next = Next::Resume(result);
        Ok(())
    }

    pub(super) fn cancel(&mut self, task: TaskId, options: &Options, handle: u32) -> Advance {
        let state = self.state();
        let id = state.handles.get_mut().subtask(options.component, handle)?;
        let subtask = &mut state.subtasks[id];
        require(
            !subtask.is_delivered && !subtask.is_cancelling,
            "a subtask is cancelled after its end, or twice",
        )?;
        require(
            options.is_async || subtask.set == 0,
            "a subtask is cancelled synchronously while in a waitable set",
        )?;
        (subtask.is_cancelling, subtask.has_sync_waiter) = (true, !options.is_async);
        state.tasks[task].next = if options.is_async {
            Next::ReportCancel(id)
        } else {
            Next::Wait(Wait::Cancellation(id))
        };

        match subtask.callee {
            Callee::None => {}
            Callee::Host(ticket) => {
                subtask.resolve(Status::CancelledBeforeReturned);
                return Ok(Some(Progress::Cancelled(ticket)));
            }
            Callee::Guest(callee) if subtask.status == Status::Starting => {
                subtask.resolve(Status::CancelledBeforeStarted);
                state.tasks.remove(callee);
                state.root.take_if(|root| *root == callee);
            }
            Callee::Guest(callee) => {
                state.tasks[callee].stage = Stage::CancelPending;
                if let Next::Wait(wait @ Wait::Callback(_)) = state.tasks[callee].next
                    && self.is_ready(callee, wait)
                    && !self.is_running(self.lifted(callee).options.component)
                {
                    self.state().active.push(callee);
                }
            }
        }
        Ok(None)
    }

    pub(super) fn report_cancel(&mut self, task: TaskId, id: SubtaskId) -> Result<(), Trap> {
        let state = self.state();
        let result = if state.subtasks[id].status.is_resolved() {
            state.deliver(id) as u64
        } else {
            BLOCKED
        };
        state.tasks[task].next = Next::Resume(result);
        Ok(())
    }

    fn begin_subtask(&mut self, task: TaskId, gate: IntrinsicId) -> Result<SubtaskId, Trap> {
        let (out, is_async) = (self.out_pointer(gate), self.plan[gate].options.is_async);
        let state = self.state();
        let id = state.subtasks.insert(Subtask {
            gate,
            status: Status::Starting,
            callee: Callee::None,
            out,
            result: 0,
            handle: 0,
            set: 0,
            has_event: false,
            is_cancelling: false,
            has_sync_waiter: false,
            is_delivered: false,
        })?;
        state.tasks[task].next =
            if is_async { Next::ReportCall(id) } else { Next::Wait(Wait::Result(id)) };
        Ok(id)
    }

    /// A result that goes to memory has its address as the last argument.
    #[inline]
    fn out_pointer(&self, gate: IntrinsicId) -> u32 {
        let count = self.plan[gate].core_type.params().len();
        self.store.data().arguments[count.saturating_sub(1)] as u32
    }

    fn is_running(&self, component: ComponentId) -> bool {
        self.store
            .data()
            .active
            .iter()
            .any(|&task| self.lifted(task).options.component == component)
    }
}

#[inline]
fn results_max(options: &Options) -> u8 {
    if options.is_async { 0 } else { FLAT_RESULTS_MAX }
}

impl Subtask {
    pub(super) fn resolve(&mut self, status: Status) {
        (self.status, self.callee, self.has_event) = (status, Callee::None, true);
    }
}

impl State {
    /// Takes a subtask's event. Once the caller knows that it is over, its borrows are too.
    pub(super) fn deliver(&mut self, id: SubtaskId) -> Status {
        let subtask = &mut self.subtasks[id];
        (subtask.has_event, subtask.has_sync_waiter) = (false, false);
        if subtask.status.is_resolved() {
            subtask.is_delivered = true;
            self.handles.get_mut().end_loans(Some(id));
        }
        subtask.status
    }

    /// Ends a subtask that never had a handle, and gives its result.
    pub(super) fn finish_subtask(&mut self, id: SubtaskId) -> u64 {
        self.deliver(id);
        let result = self.subtasks[id].result;
        self.subtasks.remove(id);
        result
    }
}
