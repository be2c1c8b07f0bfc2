//! Copies short functions into their callers, since a call takes wasmi as long as a dozen other instructions.
//!
//! It works on code that has its charges, and keeps each one's amount and place. So a call that was
//! inlined takes the same fuel, and is paused at the same points. It only takes no frame of its own.
//!
//! A function that is no longer called is left out, and the rest are numbered again.

mod expand;
mod function;
mod recursion;

use alloc::vec::Vec;

use wasm_encoder::{Encode, SectionId};
use wasmparser::{Element, ElementItems, Export, ExternalKind, FuncType, RecGroup};

use super::imports;
use super::operators::op;
use super::sections::{Entries, Sections};
use crate::LoadError;
use crate::room::{filled, push_within_room, reserve_within_room, reserved};
use expand::Expander;
use function::Function;

/// How many copies can lie in each other.
pub(crate) const LEVELS_MAX: usize = 8;
/// Functions with more are not told apart.
const PARAMETERS_MAX: usize = 15;
/// An index takes no more than this.
const INDEX_BYTES_MAX: usize = 5;

/// Gives the place that each function had before.
///
/// No global or element of the module may be a `ref.func`, since those are not numbered again.
pub(super) fn rewrite(module: &mut Sections<'_>) -> Result<Vec<usize>, LoadError> {
    let mut types: Vec<FuncType> = Vec::new();
    for ty in module.read::<RecGroup>(SectionId::Type)?.into_iter_err_on_gc_types() {
        push_within_room(&mut types, ty.map_err(LoadError::of_parser)?)?;
    }
    let (imported, bodies) = (imports::count(module, ExternalKind::Func)?, module.bodies()?);
    // After the functions come the tables. An indirect call can reach what has as many parameters there.
    let count = bodies.len();
    let table_of = |ty: &FuncType| count + ty.params().len().min(PARAMETERS_MAX);
    let (mut functions, mut callees) =
        (reserved(count)?, filled(Vec::new(), count + PARAMETERS_MAX + 1)?);
    let declared = module.read::<u32>(SectionId::Function)?;
    for ((ty, body), callees) in declared.into_iter().zip(bodies).zip(&mut callees) {
        let ty = ty.map_err(LoadError::of_parser)?;
        functions.push(Function::read(ty, &types[ty as usize], body, |call| {
            let callee = match call.code {
                op::CALL | op::RETURN_CALL => call.immediate.checked_sub(imported),
                _ => Some(table_of(&types[call.immediate as usize]) as u32),
            };
            Ok(callee.map_or(Ok(()), |it| push_within_room(callees, it))?)
        })?);
    }
    let mut numbering = Numbering::new(imported, &functions)?;
    let elements = numbering.elements(module)?;
    for &place in &numbering.named {
        push_within_room(&mut callees[table_of(functions[place].ty)], place as u32)?;
    }
    for (function, recurses) in functions.iter_mut().zip(recursion::find(&callees)?) {
        function.is_left_alone |= recurses;
    }
    let exports = numbering.exports(module)?;

    let bytes_max = module.contents(SectionId::Code).len().saturating_mul(2);
    let mut expander = Expander::new(&functions, numbering, bytes_max);
    let (mut declarations, mut code) = (Entries::default(), Entries::default());
    while let Some(place) = expander.numbering.next_to_write() {
        let declaration = declarations.add();
        reserve_within_room(declaration, INDEX_BYTES_MAX)?;
        functions[place].type_index.encode(declaration);
        code.add_body(expander.body(&functions[place])?)?;
    }
    let places = expander.numbering.named;
    module.replace(SectionId::Function, &declarations)?;
    module.replace(SectionId::Export, &exports)?;
    module.replace(SectionId::Element, &elements)?;
    module.replace(SectionId::Code, &code)?;
    Ok(places)
}

/// Gives each function its new index when something first names it.
struct Numbering {
    imported: u32,
    /// By a function's place among the module's own.
    indices: Vec<Option<u32>>,
    /// The places of those that have an index, in its order.
    named: Vec<usize>,
    written: usize,
}

impl Numbering {
    fn new(imported: u32, functions: &[Function<'_>]) -> Result<Self, LoadError> {
        let (indices, named) = (filled(None, functions.len())?, reserved(functions.len())?);
        Ok(Self { imported, indices, named, written: 0 })
    }

    /// The place of a function that is not imported.
    fn place(&self, index: u32) -> Option<usize> {
        index.checked_sub(self.imported).map(|place| place as usize)
    }

    fn write(&mut self, index: u32, out: &mut Vec<u8>) {
        let renamed = self.place(index).map_or(index, |place| {
            *self.indices[place].get_or_insert_with(|| {
                self.named.push(place);
                self.imported + self.named.len() as u32 - 1
            })
        });
        renamed.encode(out);
    }

    fn next_to_write(&mut self) -> Option<usize> {
        self.written += 1;
        self.named.get(self.written - 1).copied()
    }

    fn exports(&mut self, module: &Sections<'_>) -> Result<Entries, LoadError> {
        let mut exports = Entries::default();
        for export in module.read::<Export<'_>>(SectionId::Export)? {
            let (Export { name, kind, index }, entry) =
                (export.map_err(LoadError::of_parser)?, exports.add());
            reserve_within_room(entry, name.len() + 3 * INDEX_BYTES_MAX)?;
            name.encode(entry);
            entry.push(kind as u8);
            match kind {
                ExternalKind::Func => self.write(index, entry),
                _ => index.encode(entry),
            }
        }
        Ok(exports)
    }

    fn elements(&mut self, module: &Sections<'_>) -> Result<Entries, LoadError> {
        let mut elements = Entries::default();
        for segment in module.read::<Element<'_>>(SectionId::Element)? {
            let Element { items, range, .. } = segment.map_err(LoadError::of_parser)?;
            let (bytes, entry) = (module.contents(SectionId::Element), elements.add());
            let [start, end] = [range.start, range.end].map(|at| at as usize);
            reserve_within_room(entry, (end - start) * INDEX_BYTES_MAX)?;
            let ElementItems::Functions(indices) = items else {
                entry.extend_from_slice(&bytes[start..end]);
                continue;
            };
            entry.extend_from_slice(&bytes[start..indices.original_position() as usize]);
            for index in indices {
                self.write(index.map_err(LoadError::of_parser)?, entry);
            }
        }
        Ok(elements)
    }
}
