//! Who calls whom in a module: which functions can run at all, and how much stack they can reach.

use alloc::vec::Vec;

use wasm_encoder::SectionId;
use wasmparser::{ConstExpr, Element, ElementItems, Export, ExternalKind, Global, RecGroup};

use super::frame::Frame;
use super::operators::{Operators, op};
use super::uses::Use;
use super::{Sections, imports};
use crate::LoadError;
use crate::limits::CORE_PARAMS_MAX;
use crate::room::{filled, push_within_room};

/// An indirect call is taken to reach each function in a table that has as many parameters.
const SIGNATURES: usize = CORE_PARAMS_MAX as usize + 1;

#[derive(Clone, Copy)]
enum Callee {
    Direct(u32),
    /// With its count of parameters.
    Indirect(u8),
}

/// One of the module's own functions.
#[derive(Clone, Default)]
struct Function {
    param_count: u8,
    is_live: bool,
    /// Whether a table can hold it.
    is_referenced: bool,
    frame_bytes: u32,
    /// Its part of [`Calls::callees`].
    callees: core::ops::Range<usize>,
}

pub(super) struct Calls {
    imported: u32,
    functions: Vec<Function>,
    callees: Vec<Callee>,
    /// Functions that are live, and whose bodies have yet to be read.
    unread: Vec<usize>,
    /// Whether every live function takes a fixed frame of the stack, or none.
    has_fixed_frames: bool,
    /// Whether a live function can grow a memory.
    pub(super) can_grow: bool,
}

impl Calls {
    /// Follows calls from the exports that are called, and from whatever a table can hold.
    pub(super) fn new(module: &Sections<'_>, uses: &[Use]) -> Result<Self, LoadError> {
        let mut param_counts = Vec::new();
        for group in module.read::<RecGroup>(SectionId::Type)?.into_iter_err_on_gc_types() {
            let count = group.map_err(LoadError::of_parser)?.params().len();
            push_within_room(&mut param_counts, count as u8)?;
        }
        let mut calls = Self {
            imported: imports::count(module, ExternalKind::Func)?,
            functions: filled(Function::default(), module.count(SectionId::Function)? as usize)?,
            callees: Vec::new(),
            unread: Vec::new(),
            has_fixed_frames: true,
            can_grow: false,
        };
        let types = module.read::<u32>(SectionId::Function)?;
        for (function, ty) in calls.functions.iter_mut().zip(types) {
            function.param_count = param_counts[ty.map_err(LoadError::of_parser)? as usize];
        }
        calls.reach_roots(module, uses)?;
        let bodies = module.bodies()?;
        while let Some(index) = calls.unread.pop() {
            calls.read_body(index, bodies[index], &param_counts)?;
        }
        Ok(calls)
    }

    /// Whether the module's own function at this place can ever run.
    pub(super) fn is_live(&self, place: usize) -> bool {
        self.functions[place].is_live
    }

    /// Whether code can take a reference to the function of this index.
    pub(super) fn may_reference(&self, index: u32) -> bool {
        index.checked_sub(self.imported).is_none_or(|it| self.functions[it as usize].is_referenced)
    }

    pub(super) fn has_frames(&self) -> bool {
        !self.has_fixed_frames || self.functions.iter().any(|function| function.frame_bytes > 0)
    }

    /// The most stack that a chain of `depth` calls takes, unless that is unknown or past `bytes_max`.
    pub(super) fn deepest(&self, depth: u32, bytes_max: u32) -> Result<Option<u32>, LoadError> {
        /// Bounds the time that a module of many recursive calls takes to load.
        const STEPS_MAX: usize = 1 << 24;
        // After `n` rounds, each function has the most that `n` calls take from its own on.
        let mut needs = filled(0u32, self.functions.len())?;
        let mut earlier = filled(0u32, self.functions.len())?;
        let mut deepest = 0;
        for round in 0..depth as usize {
            if !self.has_fixed_frames || round > STEPS_MAX / (self.callees.len() + needs.len() + 1)
            {
                return Ok(None);
            }
            core::mem::swap(&mut needs, &mut earlier);
            let mut indirect = [0; SIGNATURES];
            for (function, &need) in self.functions.iter().zip(&earlier) {
                let most = &mut indirect[usize::from(function.param_count)];
                *most = if function.is_referenced { need.max(*most) } else { *most };
            }
            for (function, need) in self.functions.iter().zip(&mut needs) {
                let callees = self.callees[function.callees.clone()].iter().map(|it| match *it {
                    Callee::Direct(place) => earlier[place as usize],
                    Callee::Indirect(params) => indirect[usize::from(params)],
                });
                *need = function.frame_bytes.saturating_add(callees.max().unwrap_or(0));
                deepest = deepest.max(*need);
            }
            if needs == earlier || deepest > bytes_max {
                break;
            }
        }
        Ok((deepest <= bytes_max).then_some(deepest))
    }

    fn reach_roots(&mut self, module: &Sections<'_>, uses: &[Use]) -> Result<(), LoadError> {
        for (export, &how) in module.read::<Export<'_>>(SectionId::Export)?.into_iter().zip(uses) {
            match (export.map_err(LoadError::of_parser)?, how) {
                (Export { kind: ExternalKind::Func, index, .. }, Use::Called) => {
                    self.reach(index, false)?;
                }
                // Another module could then move the stack pointer.
                (Export { kind: ExternalKind::Global, index: 0, .. }, Use::Called) => {
                    self.has_fixed_frames = false;
                }
                _ => {}
            }
        }
        if let Some(start) = module.start {
            self.reach(start, false)?;
        }
        for global in module.read::<Global<'_>>(SectionId::Global)? {
            self.reach_constant(&global.map_err(LoadError::of_parser)?.init_expr)?;
        }
        for segment in module.read::<Element<'_>>(SectionId::Element)? {
            match segment.map_err(LoadError::of_parser)?.items {
                ElementItems::Functions(indices) => {
                    for index in indices {
                        self.reach(index.map_err(LoadError::of_parser)?, true)?;
                    }
                }
                ElementItems::Expressions(_, constants) => {
                    for constant in constants {
                        self.reach_constant(&constant.map_err(LoadError::of_parser)?)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn reach_constant(&mut self, constant: &ConstExpr<'_>) -> Result<(), LoadError> {
        match Operators::of_constant(constant).read()? {
            Some(first) if first.code == op::REF_FUNC => self.reach(first.immediate, true),
            _ => Ok(()),
        }
    }

    fn reach(&mut self, index: u32, is_referenced: bool) -> Result<(), LoadError> {
        let Some(place) = index.checked_sub(self.imported) else { return Ok(()) };
        let function = &mut self.functions[place as usize];
        function.is_referenced |= is_referenced;
        if !core::mem::replace(&mut function.is_live, true) {
            push_within_room(&mut self.unread, place as usize)?;
        }
        Ok(())
    }

    fn read_body(&mut self, place: usize, body: &[u8], params: &[u8]) -> Result<(), LoadError> {
        let (_, mut operators) = Operators::of_body(body)?;
        let (first_callee, mut frame) = (self.callees.len(), Frame::default());
        while let Some(operator) = operators.read()? {
            frame.follow(&operator);
            self.can_grow |= operator.code == op::MEMORY_GROW;
            let callee = match operator.code {
                op::CALL | op::RETURN_CALL => {
                    self.reach(operator.immediate, false)?;
                    operator.immediate.checked_sub(self.imported).map(Callee::Direct)
                }
                op::CALL_INDIRECT | op::RETURN_CALL_INDIRECT => {
                    Some(Callee::Indirect(params[operator.immediate as usize]))
                }
                op::REF_FUNC => self.reach(operator.immediate, true).map(|()| None)?,
                _ => None,
            };
            if let Some(callee) = callee {
                push_within_room(&mut self.callees, callee)?;
            }
        }
        self.has_fixed_frames &= frame.is_fixed();
        let function = &mut self.functions[place];
        (function.frame_bytes, function.callees) = (frame.bytes, first_callee..self.callees.len());
        Ok(())
    }
}
