//! Looks over a core module's sections for what would cost far more than its bytes.

use alloc::{collections::BTreeMap, vec::Vec};

use wasmparser::{CompositeInnerType, FunctionBody, Payload, SectionLimited, TypeRef};

use super::budget::{self, Budget};
use super::forecast::Code;
use crate::LoadError;
use crate::fit::{Operators, Sections, op};
use crate::limits::{BRANCH_VALUES_MAX, CORE_PARAMS_MAX};

/// Compiling so many moves of a value counts as one definition.
const MOVES_PER_DEFINITION: usize = 8;
/// Evaluating so many bytes of a constant expression counts as one definition.
const CONSTANT_BYTES: usize = 8;

/// A core module that has yet to be compiled.
pub(super) struct ModuleOutline<'a> {
    pub(super) bytes: &'a [u8],
    /// Where in the component's file it begins.
    offset: u64,
    pub(super) sections: Sections<'a>,
    /// Each export's place among them, by name.
    pub(super) exports: BTreeMap<&'a str, u32>,
    /// Its imports and exports, in definitions.
    pub(super) interface_size: usize,
    /// The functions, globals and segments that each instance of it makes anew.
    pub(super) contents_size: usize,
    /// How much of that is the bytes of element segments, beyond one for each segment.
    pub(super) element_bytes: usize,
    pub(super) has_tags: bool,
    pub(super) code: Code,
    /// How many parameters each of its types has.
    param_counts: Vec<u8>,
    /// The most values that any of its branches or calls may leave behind.
    pub(super) arity: usize,
}

impl<'a> ModuleOutline<'a> {
    pub(super) fn new(bytes: &'a [u8], offset: u64) -> Self {
        Self {
            bytes,
            offset,
            sections: Sections::new(),
            exports: BTreeMap::new(),
            interface_size: 0,
            contents_size: 0,
            element_bytes: 0,
            has_tags: false,
            code: Code::default(),
            param_counts: Vec::new(),
            arity: 0,
        }
    }

    #[cfg(feature = "probes")]
    pub(super) fn original(&self) -> crate::fit::probes::Original<'_> {
        let Self { ref sections, bytes, offset, arity, .. } = *self;
        crate::fit::probes::Original { sections, bytes, offset, arity }
    }

    pub(super) fn section(
        &mut self,
        payload: &Payload<'a>,
        budget: &mut Budget,
    ) -> Result<(), LoadError> {
        if let Some((id, range)) = payload.as_section() {
            let [start, end] = [range.start, range.end].map(|at| (at - self.offset) as usize);
            // A code section that is cut short is refused a moment later.
            self.sections.set(id, self.bytes.get(start..end).unwrap_or_default().into());
            self.code.add_section(payload);
        }
        match payload {
            Payload::TypeSection(groups) => {
                for group in groups.clone() {
                    group
                        .map_err(LoadError::of_parser)?
                        .types()
                        .try_for_each(|ty| self.add_type(&ty.composite_type.inner))?;
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.clone().into_imports() {
                    let import = import.map_err(LoadError::of_parser)?;
                    self.has_tags |= matches!(import.ty, TypeRef::Tag(_));
                    self.add_name(import.module.len() + import.name.len(), budget)?;
                }
            }
            Payload::ExportSection(exports) => {
                for (export, index) in exports.clone().into_iter().zip(0..) {
                    let name = export.map_err(LoadError::of_parser)?.name;
                    self.add_name(name.len(), budget)?;
                    self.exports.insert(name, index);
                }
            }
            Payload::FunctionSection(functions) => self.contents_size += count(functions)?,
            Payload::TableSection(tables) => self.contents_size += count(tables)?,
            Payload::MemorySection(memories) => self.contents_size += count(memories)?,
            Payload::GlobalSection(globals) => {
                self.contents_size += count(globals)? + size_in_bytes(globals) / CONSTANT_BYTES;
            }
            Payload::DataSection(segments) => {
                let mut headers = size_in_bytes(segments);
                for segment in segments.clone() {
                    headers -= segment.map_err(LoadError::of_parser)?.data.len();
                }
                self.contents_size += count(segments)? + headers / CONSTANT_BYTES;
            }
            // An element takes at least a byte.
            Payload::ElementSection(segments) => {
                self.element_bytes += size_in_bytes(segments).saturating_sub(count(segments)?);
                self.contents_size += size_in_bytes(segments);
            }
            Payload::TagSection(tags) => self.has_tags |= count(tags)? > 0,
            Payload::StartSection { func, .. } => self.sections.start = Some(*func),
            Payload::CodeSectionEntry(body) => self.add_body(body, budget)?,
            _ => {}
        }
        Ok(())
    }

    fn add_type(&mut self, ty: &CompositeInnerType) -> Result<(), LoadError> {
        let (params, results) = match ty {
            CompositeInnerType::Func(func) => (func.params().len(), func.results().len()),
            _ => (0, 0),
        };
        if params > CORE_PARAMS_MAX as usize {
            let what = "parameters in a core function";
            return Err(LoadError::TooMany { what, max: CORE_PARAMS_MAX });
        }
        self.param_counts.push(params as u8);
        self.raise_arity(results)
    }

    /// The compiler keeps a large record for each open block, and writes out a move for each value
    /// of each branch. It also panics on code after a function's end.
    fn add_body(&mut self, body: &FunctionBody<'_>, budget: &mut Budget) -> Result<(), LoadError> {
        // Five bytes declare thousands of locals, and the compiler visits even those never mentioned.
        let (locals, length) = (count_locals(body)?, body.as_bytes().len());
        budget.spend(budget::for_bytes(locals.saturating_sub(length)))?;
        self.code.functions += 1;
        self.code.locals_max = self.code.locals_max.max(locals);
        self.code.longest_body = self.code.longest_body.max(length);
        // The body is a block too.
        let (mut depth, mut moves) = (1usize, 0usize);
        let (_, mut operators) = Operators::of_body(body.as_bytes())?;
        // wasmi stops at an operator that cannot be read here, and says why.
        while let Some(operator) = operators.read().transpose() {
            if depth == 0 {
                return Err(LoadError::invalid("a function has code after its end"));
            }
            let Ok(operator) = operator else { break };
            let branches = match operator.code {
                op::BLOCK | op::LOOP | op::IF => {
                    self.open_block(operator.immediate, depth, budget)?;
                    depth += 1;
                    1
                }
                op::END => {
                    depth -= 1;
                    1
                }
                op::BR_TABLE => operator.immediate as usize + 1,
                op::ELSE | op::BR | op::BR_IF | op::RETURN | op::CALL | op::CALL_INDIRECT => 1,
                _ => 0,
            };
            moves += branches * self.arity.saturating_sub(1);
        }
        self.code.body_bytes += length;
        budget.spend(moves / MOVES_PER_DEFINITION)
    }

    fn open_block(&mut self, ty: u32, depth: usize, budget: &mut Budget) -> Result<(), LoadError> {
        if depth > self.code.deepest_block {
            self.code.deepest_block = depth;
            budget.spend(1)?;
        }
        // A type that is no index is negative, and so past all of them.
        self.raise_arity(self.param_counts.get(ty as usize).map_or(0, |&count| count.into()))
    }

    fn raise_arity(&mut self, values: usize) -> Result<(), LoadError> {
        if values > BRANCH_VALUES_MAX as usize {
            let what = "values in one branch or return";
            return Err(LoadError::TooMany { what, max: BRANCH_VALUES_MAX });
        }
        self.arity = self.arity.max(values);
        Ok(())
    }

    fn add_name(&mut self, bytes: usize, budget: &mut Budget) -> Result<(), LoadError> {
        let size = 1 + budget::for_bytes(bytes);
        self.interface_size += size;
        budget.spend(size)
    }
}

/// The validator reserves room for as many entries as a section claims, so the claim is checked.
fn count<T>(section: &SectionLimited<'_, T>) -> Result<usize, LoadError> {
    let count = section.count() as usize;
    if count > size_in_bytes(section) {
        return Err(LoadError::invalid("a section claims more entries than it has bytes"));
    }
    Ok(count)
}

fn size_in_bytes<T>(section: &SectionLimited<'_, T>) -> usize {
    (section.range().end - section.range().start) as usize
}

fn count_locals(body: &FunctionBody<'_>) -> Result<usize, LoadError> {
    let mut locals = 0usize;
    for group in body.get_locals_reader().map_err(LoadError::of_parser)? {
        locals = locals.saturating_add(group.map_err(LoadError::of_parser)?.0 as usize);
    }
    Ok(locals)
}
