//! An instance as plain data: its memories, globals, tasks and handles.
//!
//! Only one in which no core call is under way can be written down, so every task waits, either
//! between two callbacks or to enter.

mod bytes;

use alloc::{boxed::Box, vec::Vec};

use wasmi::{Extern, F32, F64, Val};
use wasmparser::ExternalKind;

use super::handles::Entry;
use super::memory::REGIONS_MAX;
use super::state::{Callee, Next, Stage, State, Status, Subtask, Task, Wait};
use super::{Instance, Machine, Ticket};
use crate::fit::{Exposed, exposed_name};
use crate::plan::{Builtin, ComponentId, IntrinsicId, LiftedId, OwnMemory, Plan, ResourceId, Step};
use crate::room::push_within_room;
use crate::save::{Bits, Get, Got, Put, Reader, Writer, sound};
use crate::saved;

/// How many of each its plan has.
pub(crate) struct Known {
    components: u32,
    intrinsics: u32,
    lifted: u32,
    resources: u32,
}

#[doc(hidden)]
impl Instance {
    /// Whether its code is in the middle of something, which no save can hold either.
    pub fn is_paused(&self) -> bool {
        let state = self.store.data();
        state.stacks_held > 0 || !state.active.is_empty()
    }

    /// Writes down one that has been set up, is not paused, and does not change its tables.
    pub fn save(&self, to: &mut Writer<'_>) {
        let (store, state) = (&self.store, self.store.data());
        let memories = || self.own(ExternalKind::Memory).filter_map(Extern::into_memory);
        to.put(floor(&self.plan));
        for (memory, own) in memories().zip(own_memories(&self.plan)) {
            let (bytes, maximum) = (memory.data_size(store) as u64, memory.ty(store).maximum());
            to.put((bytes, state.meter.capacity_of(maximum.map(|it| it << own.page_log2), bytes)));
        }
        to.list(state.meter.places().map(|place| (place.start, place.end)));
        let data = self.exposed().and_then(|it| it.data.as_deref());
        memories().for_each(|memory| bytes::save(memory.data(store), data, to));
        for global in self.own(ExternalKind::Global).filter_map(Extern::into_global) {
            to.put(Bits(match global.get(store) {
                Val::I32(value) => u64::from(value as u32),
                Val::I64(value) => value as u64,
                Val::F32(value) => value.to_bits().into(),
                Val::F64(value) => value.to_bits(),
                _ => 0,
            }));
        }
        to.put((state.fuel.spent, state.fuel.in_code, Bits(state.serial), state.root));
        to.put((&state.tasks, &state.subtasks, &state.ends, &*state.handles.borrow()));
        state.components.iter().for_each(|it| to.put(it.backpressure));
    }

    /// Makes one that has yet to run into the one that was saved. No guest code runs.
    pub fn resume<K>(&mut self, from: &mut Reader<'_, K>) -> Got {
        let Plan { components, intrinsics, lifted, resources, .. } = &*self.plan;
        let [components, intrinsics, lifted, resources] =
            [components.len(), intrinsics.len(), lifted.len(), resources.len()].map(|it| it as u32);
        from.knowing(Known { components, intrinsics, lifted, resources }, |from| {
            sound(
                self.exposed().is_some_and(|it| !it.changes_tables)
                    && from.get::<u32>()? == floor(&self.plan),
            )?;
            self.set_up_again(from)?;
            self.restore_own(from)?;
            self.store.data_mut().restore(from)?;
            sound(self.store.data().is_sound(&self.plan))
        })
    }

    /// Instantiates without the start functions, with each memory at its size and in its place.
    fn set_up_again(&mut self, from: &mut Reader<'_, Known>) -> Got {
        let (mut memories, mut places) = (Vec::new(), Vec::new());
        for own in own_memories(&self.plan) {
            let [pages, capacity_pages] = from.get::<[u64; 2]>()?.map(|it| it >> own.page_log2);
            sound(pages >= own.pages && Some(pages) <= own.pages_max)?;
            sound(capacity_pages == pages || (pages..2 * pages).contains(&capacity_pages))?;
            let memory =
                OwnMemory { pages, capacity_pages, expected_pages: capacity_pages, ..*own };
            push_within_room(&mut memories, memory)?;
        }
        while let Some((start, end)) = from.get()? {
            sound(places.len() < 2 * REGIONS_MAX)?;
            push_within_room(&mut places, start..end)?;
        }
        let (machine, resumed) =
            (&mut Machine { plan: &self.plan, store: &mut self.store }, &mut memories.iter());
        machine.state().meter.former = Some(Box::from(places));
        for step in self.plan.steps.iter().filter(|it| !matches!(it, Step::Start(_))) {
            machine.set_up(step, resumed)?;
        }
        (machine.state().meter.former, machine.state().next_step) = (None, self.plan.steps.len());
        Ok(())
    }

    fn restore_own(&mut self, from: &mut Reader<'_, Known>) -> Got {
        let mut own = Vec::new();
        for it in self.own(ExternalKind::Memory).chain(self.own(ExternalKind::Global)) {
            push_within_room(&mut own, it)?;
        }
        for it in own {
            if let Extern::Memory(memory) = it {
                bytes::restore(memory.data_mut(&mut self.store), from)?;
            } else if let Extern::Global(global) = it {
                let Bits(bits) = from.get()?;
                let value = match global.get(&self.store) {
                    Val::I64(_) => Val::I64(bits as i64),
                    Val::F32(_) => Val::F32(F32::from_bits(bits as u32)),
                    Val::F64(_) => Val::F64(F64::from_bits(bits)),
                    _ => Val::I32(bits as i32),
                };
                sound(global.set(&mut self.store, value).is_ok())?;
            }
        }
        Ok(())
    }

    fn exposed(&self) -> Option<&Exposed> {
        self.plan.compiled.as_ref()?.exposed.as_deref()
    }

    /// The memories, or the mutable globals, that each of its modules defines.
    fn own(&self, kind: ExternalKind) -> impl Iterator<Item = Extern> {
        self.store.data().modules.iter().flat_map(move |module| {
            (0..).map_while(move |number| {
                module.get_export(&self.store, &exposed_name(kind, number))
            })
        })
    }
}

fn own_memories(plan: &Plan) -> impl Iterator<Item = &OwnMemory> {
    let modules = plan.compiled.as_ref().map_or(&[][..], |it| &it.modules);
    plan.instantiated().flat_map(|id| &modules[id.0 as usize].memories)
}

/// The guest's address of the first byte that is saved.
fn floor(plan: &Plan) -> u32 {
    plan.lifted.first().map_or(0, |it| it.options.floor)
}

impl State {
    fn restore(&mut self, from: &mut Reader<'_, Known>) -> Got {
        (self.fuel.spent, self.fuel.in_code, Bits(self.serial), self.root) = from.get()?;
        self.tasks.restore(from)?;
        self.subtasks.restore(from)?;
        self.ends.restore(from)?;
        self.handles.get_mut().restore(from)?;
        self.components
            .iter_mut()
            .try_for_each(|it| from.get().map(|count| it.backpressure = count))
    }

    /// Whether every key leads to an item that leads back, so that none can outlive its item.
    fn is_sound(&self, plan: &Plan) -> bool {
        let (Self { tasks, subtasks, ends, .. }, handles) = (self, self.handles.borrow());
        let is_task_sound = |(id, task): (_, &Task)| {
            let is_its = |it: &(_, _, Entry)| matches!(it.2, Entry::Resource { borrower, .. } if borrower == Some(id));
            let (is_resolved, is_outside) =
                (task.stage == Stage::Resolved, matches!(task.next, Next::Wait(Wait::Entry)));
            task.borrows as usize == handles.each().filter(is_its).count()
                && (task.borrows == 0 || !is_resolved && !is_outside)
                && task.caller.map_or(!is_outside, |caller| {
                    subtasks.get(caller).is_some_and(|it| {
                        it.callee == Callee::Guest(id)
                            && !is_resolved
                            && (it.status == Status::Starting) == is_outside
                            && matches!(plan[it.gate].builtin, Builtin::LowerGuest(func) if func == task.func)
                    })
                })
        };
        let is_subtask_sound = |(id, it): (_, &Subtask)| match it.callee {
            Callee::None => true,
            _ if it.is_delivered || it.status.is_resolved() => false,
            Callee::Host(_) => true,
            Callee::Guest(task) => tasks.get(task).is_some_and(|it| it.caller == Some(id)),
        };
        let is_entry_sound = |(component, handle, entry)| match entry {
            Entry::Resource { borrower: Some(task), .. } => tasks.get(task).is_some(),
            Entry::Subtask(id) => subtasks.get(id).is_some_and(|it| {
                (plan[it.gate].options.component, it.handle) == (component, handle)
            }),
            Entry::Stream(id) => {
                ends.get(id).is_some_and(|it| (it.component, it.handle) == (component, handle))
            }
            _ => true,
        };
        let leads_back =
            |id, peer| peer != id && ends.get(peer).is_some_and(|it| it.peer == Some(id));
        self.root.is_none_or(|root| tasks.get(root).is_some())
            && tasks.iter().all(is_task_sound)
            && subtasks.iter().all(is_subtask_sound)
            && ends.iter().all(|(id, it)| it.peer.is_none_or(|peer| leads_back(id, peer)))
            && handles.each().all(is_entry_sound)
    }
}

saved!(newtype ComponentId, if |it, known| it.0 < known.components);
saved!(newtype IntrinsicId, if |it, known| it.0 < known.intrinsics);
saved!(newtype LiftedId, if |it, known| it.0 < known.lifted);
saved!(newtype ResourceId, if |it, known| it.0 < known.resources);
saved!(enum Stage { 0 Running, 1 CancelPending, 2 CancelDelivered, 3 Resolved, 4 CleaningUp } if |it, _| *it != Stage::CleaningUp);
saved!(enum Callee { 0 None, 1 Host(ticket), 2 Guest(task) });
saved!(enum Status { 0 Starting, 1 Started, 2 Returned, 3 CancelledBeforeStarted, 4 CancelledBeforeReturned });
saved!(struct Subtask {
    gate, status, callee, out, handle, set, has_event, is_cancelling, is_delivered;
    result: 0, has_sync_waiter: false
});

impl Put for Task {
    fn put(&self, to: &mut Writer<'_>) {
        let Self {
            func,
            stage,
            next,
            caller,
            paused: _,
            result_count: _,
            flat,
            context,
            borrows,
            waiting_since,
        } = self;
        to.put((func, stage, caller, borrows));
        to.put((context.map(Bits), Bits(*waiting_since)));
        match next {
            Next::Wait(Wait::Callback(set)) => to.put((true, set)),
            _ => to.put((false, flat.map(Bits))),
        }
    }
}

impl Get<Known> for Task {
    fn get(from: &mut Reader<'_, Known>) -> Got<Self> {
        let (func, stage, caller, borrows) = from.get()?;
        let (context, Bits(waiting_since)): ([Bits; _], _) = from.get()?;
        let context = context.map(|it| it.0);
        let task =
            Self { stage, context, borrows, waiting_since, ..Self::new(func, caller, [0; _]) };
        Ok(match from.get()? {
            true => Self { next: Next::Wait(Wait::Callback(from.get()?)), ..task },
            false => Self { flat: from.get::<[Bits; _]>()?.map(|it| it.0), ..task },
        })
    }
}

impl Put for Ticket {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(Bits(self.0));
    }
}

impl<K> Get<K> for Ticket {
    fn get(from: &mut Reader<'_, K>) -> Got<Self> {
        from.get().map(|Bits(number)| Self(number))
    }
}
