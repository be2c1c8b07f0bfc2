//! The life of a task: entering, running, waiting, returning and exiting.

use super::Machine;
use super::core_call::{CANNOT_LEAVE, Stop};
use super::instance::{Progress, Returned, Write};
use super::state::{Callee, Next, Stage, State, Status, Task, TaskId, Wait};
use crate::abi::{Sender, Sink, transfer};
use crate::error::require;
use crate::plan::{Lifted, LiftedId, Options};
use crate::types::{FLAT_ASYNC_PARAMS_MAX, FLAT_PARAMS_MAX, FLAT_RESULTS_MAX};
use crate::{Import, Trap, fuel};

/// The low four bits of what a callback returns.
const EXIT: u64 = 0;
const YIELD: u64 = 1;
const WAIT: u64 = 2;

/// The event that asks a task to cancel itself.
const TASK_CANCELLED: [u64; 3] = [6, 0, 0];

pub(super) const SYNC_BLOCKS: &str = "a synchronous function waits before it has returned";

/// `None` means that there is more to do without the host.
pub(super) type Advance = Result<Option<Progress>, Trap>;

impl<'a> Machine<'a> {
    /// Runs tasks until the host is needed or `until` fuel has been spent in all.
    #[inline]
    pub(super) fn run(&mut self, until: u64) -> Result<Progress, Trap> {
        loop {
            let progress = match self.state().active.last() {
                Some(&task) => self.advance(task, until)?,
                None => self.choose(until)?,
            };
            if let Some(progress) = progress {
                return Ok(progress);
            }
        }
    }

    /// Starts a call from the host or the runtime.
    #[inline]
    pub(super) fn begin_task(
        &mut self,
        func: LiftedId,
        write_arguments: &Write<'_>,
    ) -> Result<(), Trap> {
        let task = self.state().tasks.insert(Task::new(func, None, Default::default()))?;
        require(self.is_ready(task, Wait::Entry), "it holds back new calls while it is idle")?;
        write_arguments(self.parameters_of(task)?)?;
        self.enter(task);
        let state = self.state();
        state.active.push(task);
        state.root = Some(task);
        Ok(())
    }

    #[inline]
    pub(super) fn lifted(&self, task: TaskId) -> &'a Lifted {
        &self.plan[self.store.data().tasks[task].func]
    }

    /// With no call under way: sets up, or wakes the task that has been ready for longest.
    #[inline]
    fn choose(&mut self, until: u64) -> Advance {
        let plan = self.plan;
        let state = self.state();
        if let Some(step) = plan.steps.get(state.next_step) {
            if state.fuel.spent >= until {
                return Ok(Some(Progress::OutOfFuel));
            }
            state.next_step += 1;
            return self.set_up(step, &mut [].iter()).map(|()| None);
        }
        let Some(root) = state.root else { return Ok(Some(Progress::Finished)) };
        if state.fuel.spent >= until {
            return Ok(Some(Progress::OutOfFuel));
        }
        if let Some(task) = self.longest_ready() {
            self.state().active.push(task);
            return Ok(None);
        }
        let state = self.state();
        if state.subtasks.iter().any(|(_, subtask)| matches!(subtask.callee, Callee::Host(_))) {
            Ok(Some(Progress::Waiting))
        } else if !state.tasks[root].owes_host() {
            // A later call may yet wake what is left of it.
            state.root = None;
            Ok(Some(Progress::Finished))
        } else {
            Err(Trap::Deadlock)
        }
    }

    pub(super) fn longest_ready(&mut self) -> Option<TaskId> {
        let state = self.state();
        let waitables = state.subtasks.span() + state.ends.span();
        state.fuel.spent += fuel::SCAN * state.tasks.span() * waitables;
        let tasks = self.store.data().tasks.iter();
        let ready = tasks
            .filter(|&(id, task)| matches!(task.next, Next::Wait(wait) if self.is_ready(id, wait)));
        ready.min_by_key(|(_, task)| task.waiting_since).map(|(id, _)| id)
    }

    #[inline]
    fn advance(&mut self, task: TaskId, until: u64) -> Advance {
        let state = self.store.data();
        let stop = match state.tasks[task].next {
            Next::AwaitHost(gate) => {
                return Ok(Some(Progress::Import(Import(self.import_at(gate)?))));
            }
            Next::Returned(value) => return self.clean_up(task, value),
            _ if state.fuel.spent >= until => return Ok(Some(Progress::OutOfFuel)),
            Next::Call(func) => self.call_core(task, func, until)?,
            Next::Resume(value) => self.resume_core(task, value, until)?,
            Next::ReportCall(subtask) => return self.report_call(task, subtask).map(|()| None),
            Next::ReportCancel(subtask) => return self.report_cancel(task, subtask).map(|()| None),
            Next::Wait(wait) if self.is_ready(task, wait) => {
                return self.wake(task, wait).map(|()| None);
            }
            Next::Wait(_) => return self.block(task).map(|()| None),
        };
        match stop {
            Stop::OutOfFuel(required) => {
                let left = until.saturating_sub(self.state().fuel.spent);
                Ok((required > left).then_some(Progress::OutOfFuel))
            }
            Stop::Gate(gate) => self.serve_gate(task, gate),
            Stop::Returned(value) => self.core_returned(task, value),
        }
    }

    #[inline]
    pub(super) fn is_ready(&self, task: TaskId, wait: Wait) -> bool {
        let (state, lifted) = (self.store.data(), self.lifted(task));
        let component = &state.components[lifted.options.component.0 as usize];
        let has_event = |set| self.has_event(&lifted.options, set);
        match wait {
            Wait::Entry if !lifted.ty.is_async => true,
            Wait::Entry => {
                component.backpressure == 0
                    && !(lifted.is_exclusive() && component.holder.is_some())
            }
            Wait::Callback(set) => {
                component.holder.is_none()
                    && (state.tasks[task].stage == Stage::CancelPending
                        || set.is_none_or(has_event))
            }
            Wait::Yield => true,
            Wait::Event { set, .. } => has_event(set),
            Wait::Result(subtask) | Wait::Cancellation(subtask) => {
                state.subtasks[subtask].status.is_resolved()
            }
        }
    }

    fn wake(&mut self, task: TaskId, wait: Wait) -> Result<(), Trap> {
        let (plan, lifted) = (self.plan, self.lifted(task));
        let result = match wait {
            Wait::Entry => return self.enter_from_guest(task),
            Wait::Callback(set) => {
                let event = if self.state().tasks[task].stage == Stage::CancelPending {
                    self.state().tasks[task].stage = Stage::CancelDelivered;
                    TASK_CANCELLED
                } else {
                    set.map_or([0; 3], |set| self.take_event(&lifted.options, set))
                };
                let state = self.state();
                state.component(&lifted.options).holder = Some(task);
                state.tasks[task].flat[..event.len()].copy_from_slice(&event);
                state.tasks[task].next = Next::Call(
                    lifted
                        .options
                        .callback
                        .ok_or(Trap::Misuse("a task without a callback waits for one"))?,
                );
                return Ok(());
            }
            Wait::Yield => 0,
            Wait::Event { gate, set, address } => {
                self.write_event(&plan[gate].options, set, address)?
            }
            Wait::Result(subtask) => self.state().finish_subtask(subtask),
            Wait::Cancellation(subtask) => self.state().deliver(subtask) as u64,
        };
        self.state().tasks[task].next = Next::Resume(result);
        Ok(())
    }

    /// Takes the running task off the chain, and so lets its caller go on.
    pub(super) fn block(&mut self, task: TaskId) -> Result<(), Trap> {
        require(self.may_block(task), SYNC_BLOCKS)?;
        let state = self.state();
        state.active.pop();
        state.tasks[task].waiting_since = state.next_serial();
        Ok(())
    }

    pub(super) fn may_block(&self, task: TaskId) -> bool {
        self.lifted(task).ty.is_async
    }

    /// Blocks a task that could go on, so that others, and the host, get a turn.
    pub(super) fn step_aside(&mut self, task: TaskId, wait: Wait) -> Advance {
        self.state().tasks[task].next = Next::Wait(wait);
        self.block(task)?;
        Ok(self.state().active.is_empty().then_some(Progress::Yielded))
    }

    #[inline]
    fn parameters_of(&mut self, task: TaskId) -> Result<Sink<'_>, Trap> {
        let lifted = self.lifted(task);
        Sink::parameters(self.store, self.plan, &lifted.options, &lifted.ty.params, task)
    }

    fn enter_from_guest(&mut self, task: TaskId) -> Result<(), Trap> {
        let plan = self.plan;
        let state = self.state();
        let (flat, subtask) = (
            state.tasks[task].flat,
            state.tasks[task]
                .caller
                .ok_or(Trap::Misuse("a task without a caller waits to enter"))?,
        );
        let options = &plan[state.subtasks[subtask].gate].options;
        let flat_max = if options.is_async { FLAT_ASYNC_PARAMS_MAX } else { FLAT_PARAMS_MAX };
        state.subtasks[subtask].status = Status::Started;
        state.subtasks[subtask].has_event = true;
        transfer(&Sender { options, flat: &flat, flat_max }, self.parameters_of(task)?)?;
        self.state().handles.get_mut().extend_loans(subtask);
        self.enter(task);
        Ok(())
    }

    /// Makes a task whose parameters have just been lowered ready to run.
    #[inline]
    fn enter(&mut self, task: TaskId) {
        let lifted = self.lifted(task);
        let state = self.state();
        if lifted.is_exclusive() {
            state.component(&lifted.options).holder = Some(task);
        }
        state.tasks[task].flat = state.lowered;
        state.tasks[task].next = Next::Call(lifted.func);
    }

    #[inline]
    fn core_returned(&mut self, task: TaskId, value: u64) -> Advance {
        let options = &self.lifted(task).options;
        let state = self.state();
        if state.tasks[task].stage == Stage::CleaningUp {
            state.may_leave = true;
            return self.exit(task);
        }
        if !options.is_async {
            state.arguments[0] = value;
            state.tasks[task].next = Next::Returned(value);
            return self.return_result(task, options, FLAT_RESULTS_MAX);
        }
        if options.callback.is_none() || value & 0xf == EXIT {
            return self.exit(task);
        }
        state.component(options).holder = None;
        let set = match value & 0xf {
            YIELD => None,
            WAIT => Some((value >> 4) as u32),
            _ => return Err(Trap::Abi("a callback returns an unknown code")),
        };
        if let Some(set) = set {
            state.handles.get_mut().require_set(options.component, set)?;
        }
        state.tasks[task].next = Next::Wait(Wait::Callback(set));
        match set {
            _ if state.tasks[task].stage == Stage::CancelPending => Ok(None),
            None => self.step_aside(task, Wait::Callback(None)),
            // Tasks that wake each other would otherwise never come to rest where the host sees it.
            Some(_) if self.plan.streams_max > 0 => self.step_aside(task, Wait::Callback(set)),
            Some(_) => self.block(task).map(|()| None),
        }
    }

    /// Hands over the result that lies in [`State::arguments`] under `options`.
    pub(super) fn return_result(
        &mut self,
        task: TaskId,
        options: &Options,
        flat_max: u8,
    ) -> Advance {
        let ty = &self.lifted(task).ty.result;
        let state = self.state();
        state.begin_resolving(task)?;
        let (caller, func) = (state.tasks[task].caller, state.tasks[task].func);
        let mut progress = None;
        if let Some(subtask) = caller {
            let flat = state.arguments;
            self.write_result(subtask, ty, |sink| {
                transfer(&Sender { options, flat: &flat, flat_max }, sink)
            })?;
        } else if !ty.is_unit() {
            progress = Some(Progress::Returned);
            state.returned = Some(Returned { func, options: *options, flat_max });
        }
        self.state().resolve(task, Status::Returned);
        Ok(progress)
    }

    fn clean_up(&mut self, task: TaskId, value: u64) -> Advance {
        let Some(post_return) = self.lifted(task).options.post_return else {
            return self.exit(task);
        };
        let state = self.state();
        state.may_leave = false;
        let task = &mut state.tasks[task];
        (task.stage, task.flat[0], task.next) = (Stage::CleaningUp, value, Next::Call(post_return));
        Ok(None)
    }

    #[inline]
    fn exit(&mut self, task: TaskId) -> Advance {
        let options = &self.lifted(task).options;
        let state = self.state();
        require(state.tasks[task].is_resolved(), "a task exits without `task.return`")?;
        state.component(options).holder.take_if(|holder| *holder == task);
        state.root.take_if(|root| *root == task);
        state.active.pop();
        state.tasks.remove(task);
        Ok(None)
    }
}

impl Task {
    /// Whether it has yet to return to the host. One that is resumed may be another's callee.
    pub(super) fn owes_host(&self) -> bool {
        self.caller.is_none() && self.stage != Stage::Resolved
    }

    fn is_resolved(&self) -> bool {
        matches!(self.stage, Stage::Resolved | Stage::CleaningUp)
    }
}

impl State {
    /// The task that is calling a built-in.
    #[inline]
    pub(super) fn running(&self) -> Result<TaskId, Trap> {
        self.active.last().copied().filter(|_| self.may_leave).ok_or(Trap::Abi(CANNOT_LEAVE))
    }

    #[inline]
    pub(super) fn begin_resolving(&self, task: TaskId) -> Result<(), Trap> {
        require(!self.tasks[task].is_resolved(), "a task returns twice")?;
        require(self.tasks[task].borrows == 0, "a task returns while it holds a borrowed handle")
    }

    #[inline]
    pub(super) fn resolve(&mut self, task: TaskId, status: Status) {
        self.tasks[task].stage = Stage::Resolved;
        if let Some(subtask) = self.tasks[task].caller.take() {
            self.subtasks[subtask].resolve(status);
        }
    }
}
