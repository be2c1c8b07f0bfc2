//! Serves a guest that has stopped at a gate.

use wasmi::{AsContext, StoreContext};

use super::Machine;
use super::handles::Entry;
use super::instance::Progress;
use super::state::{Next, Stage, State, Status, SubtaskId, TaskId, Wait};
use super::streams::EndId;
use super::tasks::Advance;
use crate::abi::Place;
use crate::error::require;
use crate::plan::{Builtin, IntrinsicId, Options, Resource, ResourceId};
use crate::types::FLAT_PARAMS_MAX;
use crate::{Trap, fuel};

pub(super) const WRONG_RETURN: &str = "`task.return` does not match the function that is running";

/// The event that reports a subtask's progress.
const SUBTASK: u64 = 1;

impl Machine<'_> {
    #[inline]
    pub(super) fn serve_gate(&mut self, task: TaskId, gate: IntrinsicId) -> Advance {
        let intrinsic = &self.plan[gate];
        let state = self.store.data_mut();
        state.running()?;
        state.fuel.spent += self.plan.limits.fuel_model.gate() + fuel::SCAN * state.subtasks.span();
        if let Builtin::LowerHost(_) = intrinsic.builtin {
            state.tasks[task].next = Next::AwaitHost(gate);
            return Ok(None);
        }
        state.tasks[task].next = Next::Resume(0);
        self.serve_builtin(task, gate)
    }

    fn serve_builtin(&mut self, task: TaskId, gate: IntrinsicId) -> Advance {
        let (intrinsic, lifted) = (&self.plan[gate], self.lifted(task));
        let (options, component) = (&intrinsic.options, intrinsic.options.component);
        let state = self.store.data_mut();
        // Several of these look through the streams.
        state.fuel.spent += fuel::SCAN * state.ends.span();
        let handles = state.handles.get_mut();
        let [first, second] = [state.arguments[0] as u32, state.arguments[1] as u32];
        let mut result = 0;
        match intrinsic.builtin {
            Builtin::LowerGuest(func) => return self.call_guest(task, gate, func).map(|()| None),
            Builtin::ResourceNew(ty) => {
                result = handles.add_resource(component, ty, first.into(), None)?.into()
            }
            Builtin::ResourceDrop(ty) => return self.drop_resource(task, gate, ty, first),
            Builtin::TaskReturn(ref ty) => {
                require(lifted.options.is_async && *ty == lifted.ty.result, WRONG_RETURN)?;
                require(
                    reads_alike(self.store.as_context(), options, &lifted.options),
                    WRONG_RETURN,
                )?;
                return self.return_result(task, options, FLAT_PARAMS_MAX);
            }
            Builtin::TaskCancel => {
                require(
                    state.tasks[task].stage == Stage::CancelDelivered,
                    "`task.cancel` was not asked for",
                )?;
                state.begin_resolving(task)?;
                state.resolve(task, Status::CancelledBeforeReturned);
            }
            Builtin::Yield if lifted.ty.is_async => return self.step_aside(task, Wait::Yield),
            Builtin::Yield => {}
            Builtin::SubtaskCancel => return self.cancel(task, options, first),
            Builtin::SubtaskDrop => {
                let subtask = handles.subtask(component, first)?;
                require(
                    state.subtasks[subtask].is_delivered,
                    "a subtask is dropped before it has resolved",
                )?;
                handles.remove(component, first);
                state.subtasks.remove(subtask);
            }
            Builtin::WaitableSetNew => result = handles.add(component, Entry::Set)?.into(),
            Builtin::WaitableSetWait => {
                handles.require_set(component, first)?;
                state.tasks[task].next =
                    Next::Wait(Wait::Event { gate, set: first, address: second });
                return Ok(None);
            }
            Builtin::WaitableSetPoll => {
                handles.require_set(component, first)?;
                result = self.write_event(options, first, second)?;
            }
            Builtin::WaitableSetDrop => self.drop_set(options, first)?,
            Builtin::WaitableJoin => self.join(options, first, second)?,
            Builtin::StreamNew => result = state.new_stream(component)?,
            Builtin::Stream(end, verb) => result = state.use_stream(component, end, verb)?.into(),
            Builtin::LowerHost(_)
            | Builtin::ResourceRep(_)
            | Builtin::ContextGet(_)
            | Builtin::ContextSet(_)
            | Builtin::Backpressure(_) => return Err(Trap::Misuse("a built-in has no gate")),
        }
        self.state().tasks[task].next = Next::Resume(result);
        Ok(None)
    }

    fn drop_resource(
        &mut self,
        task: TaskId,
        gate: IntrinsicId,
        ty: ResourceId,
        handle: u32,
    ) -> Advance {
        let plan = self.plan;
        let state = self.state();
        let (rep, borrower) =
            state.handles.get_mut().take(plan[gate].options.component, handle, ty)?;
        match (borrower, &plan[ty]) {
            (Some(borrower), _) => state.tasks[borrower].borrows -= 1,
            (None, Resource::Imported(_)) => return Ok(Some(Progress::Dropped(rep))),
            (None, Resource::Defined { destructor: None, .. }) => {}
            (None, &Resource::Defined { destructor: Some(destructor), .. }) => {
                state.arguments[0] = rep;
                self.begin_guest_call(task, gate, destructor)?;
            }
        }
        Ok(None)
    }

    /// Moves a subtask or an end of a stream to a waitable set, or with 0 out of any.
    fn join(&mut self, options: &Options, waitable: u32, set: u32) -> Result<(), Trap> {
        let (state, component) = (self.state(), options.component);
        let handles = state.handles.get_mut();
        if set != 0 {
            handles.require_set(component, set)?;
        }
        if let Ok(end) = handles.stream_end(component, waitable) {
            state.ends[end].set = set;
            return Ok(());
        }
        let subtask = &mut state.subtasks[handles.subtask(component, waitable)?];
        subtask.set = set;
        require(!subtask.has_sync_waiter, "a subtask joins a waitable set while it is waited for")
    }

    fn drop_set(&mut self, options: &Options, handle: u32) -> Result<(), Trap> {
        self.state().handles.get_mut().require_set(options.component, handle)?;
        let is_waited_on = self.store.data().tasks.iter().any(|(id, task)| match task.next {
            Next::Wait(Wait::Callback(Some(set)) | Wait::Event { set, .. }) => {
                set == handle && self.lifted(id).options.component == options.component
            }
            _ => false,
        });
        require(!is_waited_on, "a waitable set is dropped while a task waits on it")?;
        require(
            self.members(options, handle).next().is_none()
                && self.find_end(options, handle, false).is_none(),
            "a waitable set is dropped while it has members",
        )?;
        self.state().handles.get_mut().remove(options.component, handle);
        Ok(())
    }

    fn members(&self, options: &Options, set: u32) -> impl Iterator<Item = SubtaskId> {
        let subtasks = self.store.data().subtasks.iter();
        let component = options.component;
        subtasks.filter_map(move |(id, it)| {
            (it.set == set && self.plan[it.gate].options.component == component).then_some(id)
        })
    }

    /// An end of a stream that is in the set.
    fn find_end(&self, options: &Options, set: u32, with_event: bool) -> Option<EndId> {
        let mut ends = self.store.data().ends.iter();
        ends.find_map(|(id, it)| {
            let is_member = it.set == set && it.component == options.component;
            (is_member && (!with_event || it.has_event())).then_some(id)
        })
    }

    pub(super) fn has_event(&self, options: &Options, set: u32) -> bool {
        self.first_event(options, set).is_some() || self.find_end(options, set, true).is_some()
    }

    fn first_event(&self, options: &Options, set: u32) -> Option<SubtaskId> {
        self.members(options, set).find(|&id| self.store.data().subtasks[id].has_event)
    }

    /// An event's code and its two words, which are all zero if there is none.
    pub(super) fn take_event(&mut self, options: &Options, set: u32) -> [u64; 3] {
        let Some(id) = self.first_event(options, set) else {
            let end = self.find_end(options, set, true);
            return end.map_or([0; 3], |end| self.state().ends[end].take_event());
        };
        let state = self.state();
        [SUBTASK, state.subtasks[id].handle.into(), state.deliver(id) as u64]
    }

    /// Stores the next event's two words at `address`, and gives its code.
    pub(super) fn write_event(
        &mut self,
        options: &Options,
        set: u32,
        address: u32,
    ) -> Result<u64, Trap> {
        let [code, handle, status] = self.take_event(options, set);
        let memory =
            self.state().memory(options.memory.ok_or(Trap::Misuse("a built-in has no memory"))?);
        let memory = memory.data_mut(&mut *self.store);
        let start = Place::locate(address, 8, 4, options.floor, memory)?;
        memory[start as usize..][..8].copy_from_slice(&(handle | status << 32).to_le_bytes());
        Ok(code)
    }
}

/// Toolchains give `task.return` no options if its result needs no memory.
#[inline]
pub(super) fn reads_alike(
    store: StoreContext<'_, State>,
    returned: &Options,
    lifted: &Options,
) -> bool {
    let address = |it: &Options| it.memory.map(|slot| store.data().memory(slot).data_ptr(store));
    returned.memory.is_none()
        || returned.encoding == lifted.encoding && address(returned) == address(lifted)
}
