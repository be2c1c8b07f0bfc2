//! The host's handle on a running component.

use alloc::{boxed::Box, sync::Arc};

use wasmi::Store;

use super::state::{Callee, Next, State, Status, TaskId};
use super::{Machine, Pool, overflow, setup};
use crate::abi::{Lift, Lower, Sink, Source};
use crate::plan::{Builtin, IntrinsicId, LiftedId, Options, Plan};
use crate::types::{FLAT_ASYNC_PARAMS_MAX, FLAT_PARAMS_MAX};
use crate::{Export, Import, Trap};

/// Why [`Instance::run`] came back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The call is over, or instantiation is. The instance takes another.
    Finished,
    /// The guest has called the host. Read the [`arguments`](Instance::arguments), then
    /// [`answer`](Instance::answer) or [`defer`](Instance::defer). Until then, this comes again.
    Import(Import),
    /// The call has a [`result`](Instance::result), which can be read until the next `run`. A
    /// function with no result only finishes.
    Returned,
    /// The fuel is spent. The next `run` goes on from the same instruction.
    OutOfFuel,
    /// The guest could go on, but offers the turn to others.
    Yielded,
    /// Nothing can happen until the host [resolves](Instance::resolve) a ticket.
    Waiting,
    /// The guest no longer wants the answer to this ticket.
    Cancelled(Ticket),
    /// The guest has dropped the host's resource with this representation.
    Dropped(u64),
}

/// An import that the host will answer later. No two of one instance are ever equal, nor are
/// those of an instance and of the one that replaces it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket(pub(super) u64);

/// Lowers a value of any type.
pub(super) type Write<'a> = dyn Fn(Sink<'_>) -> Result<(), Trap> + 'a;

/// How to read the result that the host has been told of.
pub(super) struct Returned {
    pub(super) func: LiftedId,
    pub(super) options: Options,
    pub(super) flat_max: u8,
}

/// A component with its own memory and handles.
///
/// After a [`Trap`], every method that runs or writes to the guest gives that trap again. Reading
/// a value changes nothing, so a host that meets a trap there must stop the instance itself.
pub struct Instance {
    pub(super) plan: Arc<Plan>,
    pub(super) store: Store<State>,
    trap: Option<Trap>,
}

impl Instance {
    pub(crate) fn new(plan: Arc<Plan>, number: u16) -> Result<Self, Trap> {
        let gates = &plan.compiled()?.gates;
        let mut store = Store::new(gates.engine(), State::new(&plan, number)?);
        #[cfg(feature = "probes")]
        super::probe::install(&plan, &mut store)?;
        store.limiter(|state| &mut state.meter);
        setup::make_intrinsics(&plan, gates, &mut store)?;
        Ok(Self { plan, store, trap: None })
    }

    /// Runs until the host is needed, or until [`fuel_spent`](Self::fuel_spent) reaches `until`.
    ///
    /// It passes `until` by at most one piece of work that cannot be paused, and it always makes
    /// some progress if `until` is ahead.
    #[inline]
    pub fn run(&mut self, until: u64) -> Result<Progress, Trap> {
        self.store.data_mut().returned = None;
        self.guarded(|machine| machine.run(until))
    }

    /// Starts a call, with a tuple of arguments. The last call must have finished.
    #[inline]
    pub fn call(&mut self, export: Export, arguments: &(impl Lower + ?Sized)) -> Result<(), Trap> {
        self.call_with(export, &|sink| arguments.lower(sink))
    }

    #[inline(never)]
    fn call_with(&mut self, export: Export, write: &Write<'_>) -> Result<(), Trap> {
        self.guarded(|machine| {
            let state = machine.store.data();
            if state.root.is_some()
                || !state.active.is_empty()
                || state.next_step < machine.plan.steps.len()
            {
                return Err(Trap::Misuse("a call is started before the last has finished"));
            }
            machine.begin_task(export.0, write)
        })
    }

    /// After [`Progress::Waiting`] or [`Progress::Yielded`], ends a call that has returned, and
    /// leaves the rest of its task for later. Gives whether it did, which it cannot while that task
    /// would keep the next call out.
    pub fn leave_task(&mut self) -> bool {
        let state = self.store.data_mut();
        let is_open = state.active.is_empty()
            && state.stacks_held == 0
            && !state.tasks.is_full()
            && state.components.iter().all(|it| it.backpressure == 0);
        state.root.take_if(|root| is_open && !state.tasks[*root].owes_host()).is_some()
    }

    /// Between two calls, starts one that goes on with a task that an earlier call left behind. Gives
    /// whether any could go on.
    #[inline]
    pub fn resume_task(&mut self) -> bool {
        let state = self.store.data();
        if state.tasks.span() == 0 || state.root.is_some() {
            return false;
        }
        let machine = &mut Machine { plan: &self.plan, store: &mut self.store };
        let task = machine.longest_ready();
        machine.state().root = task;
        task.is_some()
    }

    /// Reads the result after [`Progress::Returned`].
    pub fn result<'a, T: Lift<'a>>(&'a self) -> Result<T, Trap> {
        let state = self.store.data();
        let returned = state.returned.as_ref().ok_or(Trap::Misuse("there is no result to read"))?;
        let ty = &self.plan[returned.func].ty.result;
        T::lift(Source::root(
            &self.store,
            &returned.options,
            &state.arguments,
            ty,
            returned.flat_max,
        )?)
    }

    /// Reads the tuple of arguments after [`Progress::Import`].
    #[inline]
    pub fn arguments<'a, T: Lift<'a>>(&'a self) -> Result<T, Trap> {
        T::lift(self.source_of_arguments()?)
    }

    // This and the like are apart from their generic callers, of which a host has one for each import.
    #[inline(never)]
    fn source_of_arguments(&self) -> Result<Source<'_>, Trap> {
        let intrinsic = &self.plan[self.at_import()?.1];
        let Builtin::LowerHost(import) = intrinsic.builtin else { return Err(NOT_AT_IMPORT) };
        let flat_max =
            if intrinsic.options.is_async { FLAT_ASYNC_PARAMS_MAX } else { FLAT_PARAMS_MAX };
        let (flat, ty) = (&self.store.data().arguments, &self.plan[import].ty.params);
        Source::root(&self.store, &intrinsic.options, flat, ty, flat_max)
    }

    /// Answers the import at once. An async one then needs no subtask.
    #[inline]
    pub fn answer(&mut self, result: &(impl Lower + ?Sized)) -> Result<(), Trap> {
        self.answer_with(&|sink| result.lower(sink))
    }

    #[inline(never)]
    fn answer_with(&mut self, write: &Write<'_>) -> Result<(), Trap> {
        let (task, gate) = self.at_import()?;
        self.guarded(|machine| machine.answer_now(task, gate, write))
    }

    /// Whether it is at an import that has been neither answered nor deferred.
    #[doc(hidden)]
    pub fn is_at_import(&self) -> bool {
        self.at_import().is_ok()
    }

    /// Whether there is room for one more deferred import.
    pub fn can_defer(&self) -> bool {
        !self.store.data().subtasks.is_full() && self.handles_free() > 0
    }

    /// Leaves an async import open, to be [resolved](Self::resolve) later.
    pub fn defer(&mut self) -> Result<Ticket, Trap> {
        let (task, gate) = self.at_import()?;
        #[cfg(feature = "probes")]
        self.tell(crate::probes::Moment::Deferred);
        self.guarded(|machine| machine.defer(task, gate))
    }

    /// Whether no guest code is in the middle of something, so that its `realloc` can be called.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.store.data().active.is_empty()
    }

    /// Answers a deferred import, while the instance is [at rest](Self::is_at_rest). A ticket that
    /// was cancelled or resolved before is ignored.
    pub fn resolve(&mut self, ticket: Ticket, result: &(impl Lower + ?Sized)) -> Result<(), Trap> {
        self.resolve_with(ticket, &|sink| result.lower(sink))
    }

    fn resolve_with(&mut self, ticket: Ticket, write: &Write<'_>) -> Result<(), Trap> {
        self.guarded(|machine| {
            let (plan, state) = (machine.plan, machine.store.data());
            if !state.active.is_empty() {
                return Err(Trap::Misuse("a ticket is resolved while the guest is running"));
            }
            let open =
                state.subtasks.iter().find(|(_, subtask)| subtask.callee == Callee::Host(ticket));
            let Some((id, subtask)) = open else { return Ok(()) };
            let ty = &plan[machine.import_at(subtask.gate)?].ty.result;
            machine.write_result(id, ty, write)?;
            machine.state().subtasks[id].resolve(Status::Returned);
            Ok(())
        })
    }

    /// All the fuel that it has used, the runtime's and the host's charges included.
    #[inline]
    pub fn fuel_spent(&self) -> u64 {
        self.store.data().fuel.spent
    }

    /// The part of that which its instructions took, for tests of the fuel model.
    #[doc(hidden)]
    #[inline]
    pub fn code_fuel_spent(&self) -> u64 {
        self.store.data().fuel.in_code
    }

    /// Bills it for work that the host did on its behalf.
    #[inline]
    pub fn charge(&mut self, fuel: u64) {
        self.store.data_mut().fuel.spent += fuel;
    }

    /// Shows its watcher where it is, if it has one.
    #[cfg(feature = "probes")]
    #[doc(hidden)]
    #[inline]
    pub fn tell(&mut self, moment: crate::probes::Moment) {
        super::probe::tell(&mut self.store, moment);
    }

    /// How many more handles it can be given.
    pub fn handles_free(&self) -> u32 {
        self.store.data().handles.borrow().free_entries()
    }

    /// The bytes that are allocated for its memories and tables. That is up to twice their size.
    #[inline]
    pub fn memory_reserved(&self) -> u64 {
        self.store.data().meter.reserved
    }

    /// How many allocations those have taken. Once it is instantiated, it makes no others.
    #[inline]
    pub fn memory_allocations(&self) -> u64 {
        self.store.data().meter.allocations
    }

    /// What it takes of its [`Pool`]: its memories, and tables that are large or have grown.
    #[doc(hidden)]
    pub fn memory_placed(&self) -> u64 {
        self.store.data().meter.placed_bytes()
    }

    /// The size of its memories and tables, without the room that they have to grow.
    #[doc(hidden)]
    pub fn memory_size(&self) -> u64 {
        self.store.data().meter.size()
    }

    /// Has it take its memories and tables from a pool, until it is dropped. Call it before the
    /// first [`run`](Self::run), which makes them.
    #[doc(hidden)]
    pub fn use_pool(&mut self, pool: &Pool) {
        self.store.data_mut().meter.share.get_or_insert_with(|| pool.share());
    }

    /// What it is expected to take of the pool at its first allocation.
    #[doc(hidden)]
    pub fn memory_foreseen(&self) -> u64 {
        self.store.data().meter.foreseen_bytes
    }

    /// A place for another instance of its pool. One that is put there is dropped if this one finds no
    /// room to grow, and would then take less than the bytes beside it.
    #[doc(hidden)]
    #[inline]
    pub fn pledge(&mut self) -> &mut Option<(Box<Self>, u64)> {
        &mut self.store.data_mut().meter.pledge
    }

    /// Says how many more bytes it may reserve, for a host that counts a pool by itself.
    #[inline]
    pub fn set_pool_room(&mut self, bytes: u64) {
        let meter = &mut self.store.data_mut().meter;
        meter.reserved_max = meter.reserved.saturating_add(bytes);
    }

    #[inline]
    fn at_import(&self) -> Result<(TaskId, IntrinsicId), Trap> {
        let state = self.store.data();
        match state.active.last().map(|&task| (task, state.tasks[task].next)) {
            Some((task, Next::AwaitHost(gate))) => Ok((task, gate)),
            _ => Err(self.trap.unwrap_or(NOT_AT_IMPORT)),
        }
    }

    #[inline]
    fn guarded<T>(
        &mut self,
        action: impl FnOnce(&mut Machine<'_>) -> Result<T, Trap>,
    ) -> Result<T, Trap> {
        if let Some(trap) = self.trap {
            return Err(trap);
        }
        action(&mut Machine { plan: &self.plan, store: &mut self.store })
            .map_err(|it| self.stop(it))
    }

    #[cold]
    fn stop(&mut self, trap: Trap) -> Trap {
        let trap = overflow::explain(trap, &self.plan, &self.store);
        self.trap = Some(trap);
        self.store.data_mut().abandon_calls();
        trap
    }
}

const NOT_AT_IMPORT: Trap = Trap::Misuse("the guest is not at an import");
