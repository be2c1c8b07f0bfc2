//! Writes a function's body with its callees in it.

use alloc::vec::Vec;

use wasm_encoder::{Encode, InstructionSink};
use wasmparser::BinaryReader;

use super::function::{Copyable, Function, LOCALS_MAX};
use super::{LEVELS_MAX, Numbering};
use crate::LoadError;
use crate::fit::charges::{PER_NOP, for_locals, locals_for, write_fuel};
use crate::fit::operators::op::*;
use crate::fit::operators::{Operator, Operators};
use crate::room::{push_within_room, reserve_within_room};

/// More than is written for any one operator, besides its own bytes.
const INSERTED_BYTES_MAX: usize = 16 * (LOCALS_MAX + 2);

/// The largest function that is copied. Larger ones gain no time, and take longer to load.
const SIZE_MAX: usize = 24;
/// How many locals a function can gain.
const ADDED_LOCALS_MAX: usize = 32;

pub(super) struct Expander<'a> {
    /// Nothing is copied once so much more has been written, since copies of copies multiply.
    bytes_left: usize,
    functions: &'a [Function<'a>],
    pub(super) numbering: Numbering,
    /// The index of the first local that is added to the function that is being written.
    first_added: u32,
    added_max: usize,
    /// The code of each such local's type, and the level of the copy that is using it, or 0.
    added: Vec<(u8, usize)>,
    /// The locals and constants at the end of `out`, and where there each begins.
    arguments: Vec<(usize, u16, u32)>,
    out: Vec<u8>,
}

/// Where a function's operators are being written.
#[derive(Clone, Copy)]
struct Site<'a> {
    /// How many copies it lies in, with its own.
    level: usize,
    /// What each of its locals has become, if it is a copy.
    locals: &'a [u32],
}

impl<'a> Expander<'a> {
    pub(super) fn new(
        functions: &'a [Function<'a>],
        numbering: Numbering,
        bytes_max: usize,
    ) -> Self {
        let (added, arguments, out) = Default::default();
        Self {
            bytes_left: bytes_max,
            functions,
            numbering,
            first_added: 0,
            added_max: 0,
            added,
            arguments,
            out,
        }
    }

    pub(super) fn body(&mut self, function: &Function<'_>) -> Result<&[u8], LoadError> {
        // wasmi charges for the added locals, so that is taken out of the charge at the entry.
        let mut operators = function.operators.clone();
        let entry_fuel = operators.skip_nops() * PER_NOP + for_locals(function.local_count);
        self.first_added = function.ty.params().len() as u32 + function.local_count;
        self.added_max =
            ((locals_for(entry_fuel) - function.local_count) as usize).min(ADDED_LOCALS_MAX);
        self.added.clear();
        self.bytes_left = self.bytes_left.saturating_sub(self.out.len());
        self.out.clear();
        let level = if function.is_left_alone { usize::MAX } else { 0 };
        self.copy(operators, Site { level, locals: &[] }, true)?;

        let (length, mut groups) = (self.out.len(), BinaryReader::new(function.declarations, 0));
        let count = groups.read_var_u32().map_err(LoadError::of_parser)?;
        let added = 2 * self.added.len() + entry_fuel as usize;
        reserve_within_room(
            &mut self.out,
            function.declarations.len() + added + INSERTED_BYTES_MAX,
        )?;
        (count + self.added.len() as u32).encode(&mut self.out);
        self.out.extend_from_slice(&function.declarations[groups.current_position()..]);
        self.added.iter().for_each(|&(ty, _)| self.out.extend_from_slice(&[1, ty]));
        let local_count = function.local_count + self.added.len() as u32;
        write_fuel(entry_fuel - for_locals(local_count), &mut self.out);
        self.out.rotate_left(length);
        Ok(&self.out)
    }

    fn copy(
        &mut self,
        mut operators: Operators<'_>,
        site: Site<'_>,
        is_root: bool,
    ) -> Result<(), LoadError> {
        let mut depth = 0u32;
        self.arguments.clear();
        while let Some(operator) = operators.read()? {
            let Operator { code, mut immediate, bytes } = operator;
            reserve_within_room(&mut self.out, bytes.len() + INSERTED_BYTES_MAX)?;
            let start = self.out.len();
            match code {
                LOCAL_GET | LOCAL_SET | LOCAL_TEE if !is_root => {
                    immediate = site.locals[immediate as usize];
                    self.out.push(code as u8);
                    immediate.encode(&mut self.out);
                }
                RETURN if !is_root => _ = InstructionSink::new(&mut self.out).br(depth),
                // The end of a copy is written with its start.
                END if !is_root && depth == 0 => {}
                CALL | RETURN_CALL | REF_FUNC => {
                    // A call that ends in a trap is made once at most.
                    let is_hot = code == CALL && operators.peek() != Some(UNREACHABLE);
                    if !is_hot || !self.try_inline(immediate, site)? {
                        self.out.push(code as u8);
                        self.numbering.write(immediate, &mut self.out);
                    }
                }
                _ => self.out.extend_from_slice(bytes),
            }
            match code {
                BLOCK | LOOP | IF => depth += 1,
                END => depth = depth.saturating_sub(1),
                _ => {}
            }
            match code {
                LOCAL_GET | I32_CONST => {
                    push_within_room(&mut self.arguments, (start, code, immediate))?
                }
                _ => self.arguments.clear(),
            }
        }
        Ok(())
    }

    /// Gives whether it has written the function of this index in place of a call.
    fn try_inline(&mut self, index: u32, site: Site<'_>) -> Result<bool, LoadError> {
        let Some(place) = self.numbering.place(index) else { return Ok(false) };
        let callee = &self.functions[place];
        let Some(copy) = callee.copy.as_ref().filter(|_| !callee.is_left_alone) else {
            return Ok(false);
        };
        if copy.size > SIZE_MAX || site.level >= LEVELS_MAX || self.out.len() > self.bytes_left {
            return Ok(false);
        }
        let (level, mut locals) = (site.level + 1, [0; LOCALS_MAX]);
        let has_locals = self.pass_arguments(callee, copy, level, &mut locals);
        if has_locals {
            // The loop makes the charge of the function's entry, and the block is its outermost.
            let mut operators = callee.operators.clone();
            let fuel = operators.skip_nops() * PER_NOP + for_locals(callee.local_count);
            reserve_within_room(&mut self.out, fuel as usize + INSERTED_BYTES_MAX)?;
            self.out.extend_from_slice(&[LOOP as u8, copy.result]);
            write_fuel(fuel, &mut self.out);
            self.out.extend_from_slice(&[BLOCK as u8, copy.result]);
            self.copy(operators, Site { level, locals: &locals }, false)?;
            // After a branch on a constant, wasmi would bill the charges of the side that is not taken.
            if copy.may_give_constant {
                InstructionSink::new(&mut self.out).br(0);
            }
            InstructionSink::new(&mut self.out).end().end();
        }
        self.added.iter_mut().filter(|it| it.1 == level).for_each(|it| it.1 = 0);
        Ok(has_locals)
    }

    /// Chooses a local for each of the callee's, and gives them their first values. It writes nothing
    /// and gives `false` if the frame has no room for them.
    fn pass_arguments(
        &mut self,
        callee: &Function<'_>,
        copy: &Copyable,
        level: usize,
        locals: &mut [u32; LOCALS_MAX],
    ) -> bool {
        let params = callee.ty.params().len();
        let computed = params.saturating_sub(self.arguments.len());
        let plain = &self.arguments[self.arguments.len() - (params - computed)..];
        let argument = |local: usize| plain.get(local.checked_sub(computed)?);
        let added_before = self.added.len();
        for (local, &ty) in copy.types.iter().enumerate() {
            locals[local] = match argument(local) {
                // A parameter that is only read can be the caller's own local.
                Some(&(_, LOCAL_GET, own)) if copy.written & 1 << local == 0 => own,
                _ => {
                    let free = self.added.iter().position(|&it| it == (ty, 0));
                    let free = free.unwrap_or_else(|| {
                        self.added.push((ty, 0));
                        self.added.len() - 1
                    });
                    self.added[free].1 = level;
                    self.first_added + free as u32
                }
            };
        }
        if self.added.len() > self.added_max {
            self.added.truncate(added_before);
            return false;
        }

        self.out.truncate(plain.first().map_or(self.out.len(), |first| first.0));
        let mut code = InstructionSink::new(&mut self.out);
        for (local, &ty) in copy.types.iter().enumerate().rev() {
            match argument(local) {
                Some(&(_, LOCAL_GET, own)) if own == locals[local] => continue,
                Some(&(_, LOCAL_GET, own)) => code.local_get(own),
                Some(&(.., value)) => code.i32_const(value as i32),
                None if local < params => &mut code,
                None if copy.read_first & 1 << local == 0 => continue,
                None => match ty {
                    0x7f => code.i32_const(0),
                    0x7e => code.i64_const(0),
                    0x7d => code.f32_const(0.0.into()),
                    _ => code.f64_const(0.0.into()),
                },
            }
            .local_set(locals[local]);
        }
        true
    }
}
