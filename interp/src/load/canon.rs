//! Evaluates `canon` definitions: lifts, lowers and built-ins.

use alloc::vec::Vec;

use wasmparser::component_types::{ComponentAnyTypeId, ComponentDefinedType, ComponentValType};
use wasmparser::{
    CanonicalFunction as Canon, CanonicalOption, ComponentExternalKind as Sort, ExternalKind,
};

use super::inconsistent;
use super::inline::{Inliner, Item};
use crate::limits::STREAMS_MAX;
use crate::plan::{
    Builtin, ComponentId, CoreRef, Encoding, FuncSlot, Intrinsic, IntrinsicId, Lifted, LiftedId,
    MemorySlot, Options, ResourceId, Step, StreamEnd, StreamVerb, push,
};
use crate::types::{FuncType, Kind};
use crate::{Feature, LoadError};

impl Inliner<'_> {
    pub(super) fn canon(&mut self, id: ComponentId, function: &Canon) -> Result<(), LoadError> {
        self.plan.components[id.0 as usize].has_code = true;
        let mut options = Options::none(id);
        let builtin = match *function {
            Canon::Lift { core_func_index, type_index, ref options } => {
                return self.lift(id, core_func_index, type_index, options);
            }
            Canon::Lower { func_index, options: ref written } => {
                options = self.options(id, written)?;
                match self.scope(id).item(Sort::Func, func_index)? {
                    Item::Imported(import) => Builtin::LowerHost(import),
                    Item::Lifted(lifted) => {
                        self.plan.has_nested_calls = true;
                        Builtin::LowerGuest(lifted)
                    }
                    _ => return Err(inconsistent()),
                }
            }
            Canon::TaskReturn { result, options: ref written } => {
                options = self.options(id, written)?;
                let types = self.scope(id).types;
                let result = result.map(|ty| match ty {
                    wasmparser::ComponentValType::Primitive(ty) => ComponentValType::Primitive(ty),
                    wasmparser::ComponentValType::Type(index) => {
                        ComponentValType::Type(types.component_defined_type_at(index))
                    }
                });
                Builtin::TaskReturn(self.converter(id).payload(result, 0)?)
            }
            Canon::SubtaskCancel { async_ } => {
                options.is_async = async_;
                Builtin::SubtaskCancel
            }
            Canon::WaitableSetWait { memory } => {
                options.memory = Some(self.memory_slot(id, memory)?);
                Builtin::WaitableSetWait
            }
            Canon::WaitableSetPoll { memory } => {
                options.memory = Some(self.memory_slot(id, memory)?);
                Builtin::WaitableSetPoll
            }
            Canon::ResourceNew { resource } => Builtin::ResourceNew(self.resource(id, resource)?),
            Canon::ResourceDrop { resource } => Builtin::ResourceDrop(self.resource(id, resource)?),
            Canon::ResourceRep { resource } => Builtin::ResourceRep(self.resource(id, resource)?),
            Canon::ContextGet { slot, .. } => Builtin::ContextGet(context_slot(slot)?),
            Canon::ContextSet { slot, .. } => Builtin::ContextSet(context_slot(slot)?),
            Canon::BackpressureInc => Builtin::Backpressure(1),
            Canon::BackpressureDec => Builtin::Backpressure(-1),
            Canon::TaskCancel => Builtin::TaskCancel,
            Canon::ThreadYield => Builtin::Yield,
            Canon::SubtaskDrop => Builtin::SubtaskDrop,
            Canon::WaitableSetNew => Builtin::WaitableSetNew,
            Canon::WaitableSetDrop => Builtin::WaitableSetDrop,
            Canon::WaitableJoin => Builtin::WaitableJoin,
            ref other => self.stream_builtin(id, other)?,
        };
        let scope = self.scope(id);
        let core_type = scope.types.as_ref().core_function_at(scope.core_func_count());
        let core_type = scope.types[core_type].unwrap_func().clone();
        let intrinsic = push(&mut self.plan.intrinsics, Intrinsic { builtin, options, core_type });
        self.scope(id).define_core(ExternalKind::Func, CoreRef::Intrinsic(IntrinsicId(intrinsic)));
        Ok(())
    }

    /// Only a stream with no payload is served, and only without blocking. Whatever other built-in
    /// comes here is refused.
    fn stream_builtin(&mut self, id: ComponentId, function: &Canon) -> Result<Builtin, LoadError> {
        use {StreamEnd::*, StreamVerb::*};
        let is_async = |options: &[_]| options.contains(&CanonicalOption::Async);
        let cancel = |is_async| if is_async { CancelAsync } else { Cancel };
        let (ty, builtin) = match *function {
            Canon::StreamNew { ty } => (ty, Builtin::StreamNew),
            Canon::StreamRead { ty, ref options } if is_async(options) => {
                (ty, Builtin::Stream(Reader, Copy))
            }
            Canon::StreamWrite { ty, ref options } if is_async(options) => {
                (ty, Builtin::Stream(Writer, Copy))
            }
            Canon::StreamCancelRead { ty, async_ } => (ty, Builtin::Stream(Reader, cancel(async_))),
            Canon::StreamCancelWrite { ty, async_ } => {
                (ty, Builtin::Stream(Writer, cancel(async_)))
            }
            Canon::StreamDropReadable { ty } => (ty, Builtin::Stream(Reader, Drop)),
            Canon::StreamDropWritable { ty } => (ty, Builtin::Stream(Writer, Drop)),
            ref other => return Err(feature_of(other).into()),
        };
        self.plan.streams_max = STREAMS_MAX;
        let types = self.scope(id).types;
        match types[types.component_defined_type_at(ty)] {
            ComponentDefinedType::Stream { ty: None, .. } => Ok(builtin),
            _ => Err(Feature::Streams.into()),
        }
    }

    fn lift(
        &mut self,
        id: ComponentId,
        core_func: u32,
        type_index: u32,
        options: &[CanonicalOption],
    ) -> Result<(), LoadError> {
        let ComponentAnyTypeId::Func(ty) = self.scope(id).types.component_any_type_at(type_index)
        else {
            return Err(inconsistent());
        };
        let lifted = Lifted {
            ty: self.converter(id).func(ty)?,
            func: self.func_slot(id, core_func)?,
            options: self.options(id, options)?,
        };
        let lifted = LiftedId(push(&mut self.plan.lifted, lifted));
        self.define(id, Item::Lifted(lifted))
    }

    pub(super) fn destructor(
        &mut self,
        id: ComponentId,
        core_func: u32,
    ) -> Result<LiftedId, LoadError> {
        self.plan.has_nested_calls = true;
        let func = self.func_slot(id, core_func)?;
        Ok(self.procedure(id, func, &[Kind::U32]))
    }

    pub(super) fn start_function(&mut self, id: ComponentId, func: CoreRef) {
        let func = self.bind_func(func);
        let start = self.procedure(id, func, &[]);
        self.plan.steps.push(Step::Start(start));
    }

    /// Lifts a core function that the runtime calls by itself, and that returns nothing.
    fn procedure(&mut self, id: ComponentId, func: FuncSlot, params: &[Kind]) -> LiftedId {
        let params: Vec<_> = params.iter().map(|&kind| ("", self.interner.plain(kind))).collect();
        let ty = FuncType {
            params: self.interner.compound(Kind::Tuple, params),
            result: self.interner.plain(Kind::Tuple),
            is_async: false,
        };
        LiftedId(push(&mut self.plan.lifted, Lifted { func, ty, options: Options::none(id) }))
    }

    fn options(
        &mut self,
        id: ComponentId,
        written: &[CanonicalOption],
    ) -> Result<Options, LoadError> {
        let mut options = Options::none(id);
        for option in written {
            match *option {
                CanonicalOption::UTF8 => options.encoding = Encoding::Utf8,
                CanonicalOption::UTF16 => options.encoding = Encoding::Utf16,
                CanonicalOption::CompactUTF16 => options.encoding = Encoding::Latin1OrUtf16,
                CanonicalOption::Async => options.is_async = true,
                CanonicalOption::Memory(index) => {
                    options.memory = Some(self.memory_slot(id, index)?)
                }
                CanonicalOption::Realloc(index) => {
                    options.realloc = Some(self.func_slot(id, index)?)
                }
                CanonicalOption::Callback(index) => {
                    options.callback = Some(self.func_slot(id, index)?)
                }
                CanonicalOption::PostReturn(index) => {
                    options.post_return = Some(self.func_slot(id, index)?)
                }
                CanonicalOption::CoreType(_) | CanonicalOption::Gc => return Err(inconsistent()),
            }
        }
        Ok(options)
    }

    fn resource(&mut self, id: ComponentId, type_index: u32) -> Result<ResourceId, LoadError> {
        match self.scope(id).item(Sort::Type, type_index)? {
            Item::Type(Some(resource)) => Ok(resource),
            _ => Err(inconsistent()),
        }
    }

    fn func_slot(&mut self, id: ComponentId, index: u32) -> Result<FuncSlot, LoadError> {
        let func = self.scope(id).core_item(ExternalKind::Func, index)?;
        Ok(self.bind_func(func))
    }

    fn bind_func(&mut self, func: CoreRef) -> FuncSlot {
        self.plan.steps.push(Step::BindFunc(func));
        self.func_slot_count += 1;
        FuncSlot(self.func_slot_count - 1)
    }

    fn memory_slot(&mut self, id: ComponentId, index: u32) -> Result<MemorySlot, LoadError> {
        let memory = self.scope(id).core_item(ExternalKind::Memory, index)?;
        self.plan.steps.push(Step::BindMemory(memory));
        self.memory_slot_count += 1;
        Ok(MemorySlot(self.memory_slot_count - 1))
    }
}

fn context_slot(slot: u32) -> Result<usize, LoadError> {
    Some(slot as usize).filter(|&slot| slot < crate::run::CONTEXT_SLOTS).ok_or_else(inconsistent)
}

fn feature_of(function: &Canon) -> Feature {
    match function {
        Canon::StreamRead { .. } | Canon::StreamWrite { .. } | Canon::StreamForward { .. } => {
            Feature::Streams
        }
        Canon::FutureNew { .. }
        | Canon::FutureRead { .. }
        | Canon::FutureWrite { .. }
        | Canon::FutureForward { .. }
        | Canon::FutureCancelRead { .. }
        | Canon::FutureCancelWrite { .. }
        | Canon::FutureDropReadable { .. }
        | Canon::FutureDropWritable { .. } => Feature::Futures,
        Canon::ErrorContextNew { .. }
        | Canon::ErrorContextDebugMessage { .. }
        | Canon::ErrorContextDrop => Feature::ErrorContexts,
        _ => Feature::Threads,
    }
}
