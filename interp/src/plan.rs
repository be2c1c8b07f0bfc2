//! A loaded component, flattened: nesting and aliases are gone, and every reference is a number.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::ops::Index;

use crate::fit::Exposed;
use crate::types::{FuncType, Type};
use crate::{Limits, Stack, Trap};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident $(indexes $field:ident: $item:ty)?;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) struct $id(pub(crate) u32);

        $(impl Index<$id> for Plan {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        })?
    )*};
}

ids! {
    ModuleId;
    /// One instantiation of a component.
    ComponentId indexes components: ComponentInfo;
    IntrinsicId indexes intrinsics: Intrinsic;
    LiftedId indexes lifted: Lifted;
    ImportId indexes imports: ImportedFunc;
    ResourceId indexes resources: Resource;
    /// Counts the [`Step::BindFunc`] steps.
    FuncSlot;
    /// Counts the [`Step::BindMemory`] steps.
    MemorySlot;
}

/// Appends to a table and gives the new item's index.
pub(crate) fn push<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) limits: Limits,
    /// `None` while the component is only [`Validated`](crate::Validated), and cannot be linked.
    pub(crate) compiled: Option<Compiled>,
    pub(crate) steps: Vec<Step>,
    pub(crate) components: Vec<ComponentInfo>,
    pub(crate) intrinsics: Vec<Intrinsic>,
    pub(crate) lifted: Vec<Lifted>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) imports: Vec<ImportedFunc>,
    pub(crate) exports: Vec<(ItemName, LiftedId)>,
    /// Whether guest code can call guest code across components, or run a destructor.
    pub(crate) has_nested_calls: bool,
    /// How many streams an instance can have. With each comes room for a task that sleeps on it.
    pub(crate) streams_max: u32,
    #[cfg(feature = "probes")]
    pub(crate) watchers: Option<crate::probes::Watchers>,
}

impl Plan {
    pub(crate) fn compiled(&self) -> Result<&Compiled, Trap> {
        self.compiled.as_ref().ok_or(Trap::Misuse("the component is not compiled"))
    }

    /// How many core calls of one instance can be under way at once.
    pub(crate) fn stacks_per_instance(&self) -> u32 {
        if self.has_nested_calls { self.limits.tasks_max } else { 1 }
    }

    /// How many subtasks an instance can have at once. A task waits for each of its plain calls.
    pub(crate) fn subtasks_per_instance(&self) -> u32 {
        let Limits { subtasks_max, tasks_max, .. } = self.limits;
        let has_async_calls = self.intrinsics.iter().any(|it| it.options.is_async);
        if has_async_calls { subtasks_max } else { subtasks_max.min(tasks_max) }
    }

    /// The module of each core instance, in the order that they are made.
    pub(crate) fn instantiated(&self) -> impl Iterator<Item = ModuleId> {
        self.steps.iter().filter_map(|step| match step {
            Step::Instantiate { module, .. } => Some(*module),
            _ => None,
        })
    }

    /// Whether `outer` is `inner` or contains it.
    pub(crate) fn encloses(&self, outer: ComponentId, inner: ComponentId) -> bool {
        core::iter::successors(Some(inner), |&id| self[id].parent).any(|id| id == outer)
    }
}

pub(crate) struct Compiled {
    /// By [`ModuleId`].
    pub(crate) modules: Vec<CoreModule>,
    pub(crate) gates: wasmi::Module,
    /// If it was compiled to be saved.
    pub(crate) exposed: Option<Box<Exposed>>,
}

pub(crate) struct CoreModule {
    pub(crate) module: wasmi::Module,
    pub(crate) memories: Box<[OwnMemory]>,
    pub(crate) stack: Option<Stack>,
    /// The length of what the pass made of it.
    pub(crate) fitted_bytes: usize,
    /// Its length as its author built it.
    pub(crate) bytes: usize,
    /// What each instance of it has a record for.
    pub(crate) items: usize,
    /// The most heap that making an instance of it takes, without its memories and tables.
    pub(crate) setup_bytes: usize,
}

/// A memory that a module defined, and that the runtime makes for each instance of it.
pub(crate) struct OwnMemory {
    pub(crate) page_log2: u8,
    pub(crate) pages: u64,
    pub(crate) pages_max: Option<u64>,
    /// How far it can grow before it has to move. It is under twice `pages`.
    pub(crate) capacity_pages: u64,
    /// The capacity that it is about to have, which its first place in a pool leaves space for.
    pub(crate) expected_pages: u64,
}

/// One action of instantiation.
pub(crate) enum Step {
    /// `imports` are in wasmi's order: functions, tables, memories and globals.
    Instantiate {
        module: ModuleId,
        imports: Box<[CoreRef]>,
    },
    BindFunc(CoreRef),
    BindMemory(CoreRef),
    Start(LiftedId),
}

/// A core function, table, memory or global.
#[derive(Clone, Copy)]
pub(crate) enum CoreRef {
    /// `instance` counts the [`Step::Instantiate`] steps, and `index` its module's exports.
    Export {
        instance: u32,
        index: u32,
    },
    Intrinsic(IntrinsicId),
    /// One of a module's [`OwnMemory`]s, which is made as it is looked up.
    NewMemory(ModuleId, u32),
}

pub(crate) struct ComponentInfo {
    pub(crate) parent: Option<ComponentId>,
    /// A component that only forwards items needs no handle table.
    pub(crate) has_code: bool,
}

/// A core function that the runtime supplies.
pub(crate) struct Intrinsic {
    pub(crate) builtin: Builtin,
    pub(crate) options: Options,
    pub(crate) core_type: wasmparser::FuncType,
}

pub(crate) enum Builtin {
    LowerHost(ImportId),
    LowerGuest(LiftedId),
    ResourceNew(ResourceId),
    ResourceDrop(ResourceId),
    ResourceRep(ResourceId),
    TaskReturn(Type),
    TaskCancel,
    ContextGet(usize),
    ContextSet(usize),
    Backpressure(i16),
    Yield,
    SubtaskCancel,
    SubtaskDrop,
    WaitableSetNew,
    WaitableSetWait,
    WaitableSetPoll,
    WaitableSetDrop,
    WaitableJoin,
    StreamNew,
    Stream(StreamEnd, StreamVerb),
}

/// Its number is that of the event that ends a read, or a write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StreamEnd {
    Reader = 2,
    Writer = 3,
}

#[derive(Clone, Copy)]
pub(crate) enum StreamVerb {
    /// Reads or writes.
    Copy,
    Cancel,
    CancelAsync,
    Drop,
}

/// Canonical options, and the component that they were written in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    pub(crate) component: ComponentId,
    pub(crate) memory: Option<MemorySlot>,
    pub(crate) realloc: Option<FuncSlot>,
    pub(crate) post_return: Option<FuncSlot>,
    pub(crate) callback: Option<FuncSlot>,
    pub(crate) encoding: Encoding,
    pub(crate) is_async: bool,
    /// The guest's address of the first byte that the memory holds. It is 0 unless the stack is cut.
    pub(crate) floor: u32,
}

impl Options {
    pub(crate) fn none(component: ComponentId) -> Self {
        Self {
            component,
            memory: None,
            realloc: None,
            post_return: None,
            callback: None,
            encoding: Encoding::Utf8,
            is_async: false,
            floor: 0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
    Latin1OrUtf16,
}

/// A core function with a component-level type. Start functions and destructors are too.
pub(crate) struct Lifted {
    pub(crate) func: FuncSlot,
    pub(crate) ty: FuncType,
    pub(crate) options: Options,
}

impl Lifted {
    /// Whether a call keeps other async calls out of its component while its core code is under way.
    pub(crate) fn is_exclusive(&self) -> bool {
        self.ty.is_async && (!self.options.is_async || self.options.callback.is_some())
    }
}

pub(crate) enum Resource {
    Imported(ItemName),
    Defined { component: ComponentId, destructor: Option<LiftedId> },
}

pub(crate) struct ImportedFunc {
    pub(crate) item: ItemName,
    pub(crate) ty: FuncType,
}

/// `interface` is empty for an item at the top level.
pub(crate) struct ItemName {
    pub(crate) interface: Arc<str>,
    pub(crate) name: Box<str>,
}
