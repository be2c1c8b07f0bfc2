//! Each component instance's table of resources, subtasks, streams and waitable sets.

use alloc::vec::Vec;

use super::save::Known;
use super::state::{SubtaskId, TaskId};
use super::streams::EndId;
use crate::error::require;
use crate::limits::HANDLES_PER_STREAM;
use crate::plan::{ComponentId, Plan, ResourceId};
use crate::room::{NoRoom, reserved};
use crate::save::{Bits, Got, Put, Reader, Writer, sound};
use crate::{Trap, saved};

/// Room for borrowed arguments, for each subtask that can be outstanding and for one plain call.
const LOANS_PER_CALL: u32 = 2;

const UNKNOWN: Trap = Trap::Abi("a handle is unknown, or of another type");

#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// Links the free list, which ends at 0.
    Free {
        next: u32,
    },
    /// `borrower` is the task that must drop it, and `None` if it is owned.
    Resource {
        ty: ResourceId,
        rep: u64,
        borrower: Option<TaskId>,
        loans: u16,
    },
    Subtask(SubtaskId),
    Stream(EndId),
    Set,
}

#[derive(Default)]
struct Table {
    /// Handle `n` is at `n - 1`, since 0 is never a handle.
    entries: Vec<Entry>,
    free: u32,
    len: u32,
}

/// A handle that is pinned for as long as a call borrows it.
struct Loan {
    /// `None` while the arguments of the newest call are being read.
    to: Option<SubtaskId>,
    component: ComponentId,
    index: u32,
}

pub(crate) struct Handles {
    tables: Vec<Table>,
    loans: Vec<Loan>,
    handles_max: u32,
    loans_max: u32,
}

impl Handles {
    pub(super) fn new(plan: &Plan) -> Result<Self, NoRoom> {
        let handles_max =
            plan.limits.handles_max.saturating_add(plan.streams_max * HANDLES_PER_STREAM);
        let calls_max = plan.limits.subtasks_max.saturating_add(1);
        let loans_max = calls_max.saturating_mul(LOANS_PER_CALL).min(u16::MAX.into());
        let mut tables = reserved(plan.components.len())?;
        for component in &plan.components {
            let entries = reserved(if component.has_code { handles_max as usize } else { 0 })?;
            tables.push(Table { entries, ..Table::default() });
        }
        let loans = reserved(if plan.resources.is_empty() { 0 } else { loans_max as usize })?;
        Ok(Self { tables, loans, handles_max, loans_max })
    }

    /// How many more entries the fullest table has room for.
    pub(super) fn free_entries(&self) -> u32 {
        self.handles_max - self.tables.iter().map(|table| table.len).max().unwrap_or(0)
    }

    pub(super) fn add(&mut self, component: ComponentId, entry: Entry) -> Result<u32, Trap> {
        let table = &mut self.tables[component.0 as usize];
        if table.len == self.handles_max {
            return Err(Trap::TooMany { what: "handles", max: self.handles_max });
        }
        table.len += 1;
        let index = table.free;
        if index == 0 {
            table.entries.push(entry);
            return Ok(table.len);
        }
        if let Entry::Free { next } =
            core::mem::replace(&mut table.entries[index as usize - 1], entry)
        {
            table.free = next;
        }
        Ok(index)
    }

    /// Frees an entry that the caller has looked up.
    pub(super) fn remove(&mut self, component: ComponentId, index: u32) {
        let table = &mut self.tables[component.0 as usize];
        table.entries[index as usize - 1] = Entry::Free { next: table.free };
        table.free = index;
        table.len -= 1;
    }

    pub(super) fn subtask(
        &mut self,
        component: ComponentId,
        index: u32,
    ) -> Result<SubtaskId, Trap> {
        match *self.entry(component, index)? {
            Entry::Subtask(subtask) => Ok(subtask),
            _ => Err(UNKNOWN),
        }
    }

    pub(super) fn stream_end(&mut self, component: ComponentId, index: u32) -> Result<EndId, Trap> {
        match *self.entry(component, index)? {
            Entry::Stream(end) => Ok(end),
            _ => Err(UNKNOWN),
        }
    }

    pub(super) fn require_set(&mut self, component: ComponentId, index: u32) -> Result<(), Trap> {
        if matches!(self.entry(component, index)?, Entry::Set) { Ok(()) } else { Err(UNKNOWN) }
    }

    pub(crate) fn add_resource(
        &mut self,
        component: ComponentId,
        ty: ResourceId,
        rep: u64,
        borrower: Option<TaskId>,
    ) -> Result<u32, Trap> {
        self.add(component, Entry::Resource { ty, rep, borrower, loans: 0 })
    }

    pub(super) fn rep(
        &mut self,
        component: ComponentId,
        index: u32,
        of: ResourceId,
    ) -> Result<u64, Trap> {
        match *self.entry(component, index)? {
            Entry::Resource { ty, rep, .. } if ty == of => Ok(rep),
            _ => Err(UNKNOWN),
        }
    }

    /// Removes a resource, and gives its representation and its borrower.
    pub(super) fn take(
        &mut self,
        component: ComponentId,
        index: u32,
        of: ResourceId,
    ) -> Result<(u64, Option<TaskId>), Trap> {
        match *self.entry(component, index)? {
            Entry::Resource { ty, rep, borrower, loans } if ty == of => {
                require(loans == 0, "a resource is given up while a call borrows it")?;
                self.remove(component, index);
                Ok((rep, borrower))
            }
            _ => Err(UNKNOWN),
        }
    }

    pub(crate) fn take_own(
        &mut self,
        component: ComponentId,
        index: u32,
        of: ResourceId,
    ) -> Result<u64, Trap> {
        let (rep, borrower) = self.take(component, index, of)?;
        require(borrower.is_none(), "a borrowed resource is passed as an owned one")?;
        Ok(rep)
    }

    /// Pins a resource for the call whose arguments are being read.
    pub(crate) fn lend(
        &mut self,
        component: ComponentId,
        index: u32,
        of: ResourceId,
    ) -> Result<u64, Trap> {
        let rep = self.rep(component, index, of)?;
        if self.loans.len() as u32 == self.loans_max {
            return Err(Trap::TooMany { what: "borrowed arguments", max: self.loans_max });
        }
        if let Entry::Resource { loans, .. } = self.entry(component, index)? {
            *loans += 1;
        }
        self.loans.push(Loan { to: None, component, index });
        Ok(rep)
    }

    /// Makes the newest call's loans last until `subtask` is resolved.
    pub(super) fn extend_loans(&mut self, subtask: SubtaskId) {
        for loan in self.loans.iter_mut().rev().take_while(|loan| loan.to.is_none()) {
            loan.to = Some(subtask);
        }
    }

    #[inline]
    pub(super) fn end_loans(&mut self, to: Option<SubtaskId>) {
        let tables = &mut self.tables;
        self.loans.retain(|loan| {
            let entry = &mut tables[loan.component.0 as usize].entries[loan.index as usize - 1];
            if loan.to == to
                && let Entry::Resource { loans, .. } = entry
            {
                *loans -= 1;
            }
            loan.to != to
        });
    }

    fn entry(&mut self, component: ComponentId, index: u32) -> Result<&mut Entry, Trap> {
        let entries = &mut self.tables[component.0 as usize].entries;
        entries.get_mut((index as usize).wrapping_sub(1)).ok_or(UNKNOWN)
    }
}

saved!(enum Entry { 0 Free { next }, 1 Resource { ty, rep as Bits, borrower, loans }, 2 Subtask(id), 3 Stream(id), 4 Set });
saved!(struct Loan { to, component, index });

impl Put for Handles {
    fn put(&self, to: &mut Writer<'_>) {
        for table in &self.tables {
            to.list(&table.entries);
            to.put(table.free);
        }
        to.list(&self.loans);
    }
}

impl Handles {
    /// What the entries refer to is for the caller to check, in [`each`](Self::each).
    pub(super) fn restore(&mut self, from: &mut Reader<'_, Known>) -> Got {
        for table in &mut self.tables {
            from.fill(&mut table.entries)?;
            table.free = from.get()?;
            let free = table.entries.iter().filter(|it| matches!(it, Entry::Free { .. })).count();
            table.len = (table.entries.len() - free) as u32;
            // A chain that ends after just so many steps has been through each of them once.
            let end = (0..free).try_fold(table.free, |index, _| {
                match table.entries.get(index.checked_sub(1)? as usize)? {
                    Entry::Free { next } => Some(*next),
                    _ => None,
                }
            });
            sound(end == Some(0))?;
        }
        from.fill(&mut self.loans)?;
        let mut counted = 0;
        for (component, index, entry) in self.each() {
            if let Entry::Resource { loans: loans @ 1.., .. } = entry {
                let own =
                    self.loans.iter().filter(|it| (it.component, it.index) == (component, index));
                sound(own.count() == loans.into())?;
                counted += usize::from(loans);
            }
        }
        sound(counted == self.loans.len())
    }

    /// Each entry, after its table and its handle.
    pub(super) fn each(&self) -> impl Iterator<Item = (ComponentId, u32, Entry)> {
        (0..).zip(&self.tables).flat_map(|(component, table)| {
            (1..).zip(&table.entries).map(move |(index, &it)| (ComponentId(component), index, it))
        })
    }
}
