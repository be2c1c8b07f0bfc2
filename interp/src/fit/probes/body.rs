//! Walks a fitted function beside its original, and writes it out with probes that name the original's sites.

use alloc::vec::Vec;

use wasm_encoder::{MemArg, MemArgTarget};

use super::steps::{Step, is_landmark, may_trap, starts_empty_loop};
use super::writer::Writer;
use super::{Appended, CHARGED, HERE, SERVED, TOP};
use crate::fit::operators::op::*;
use crate::fit::operators::{Operator, Operators};
use crate::{FuelModel, LoadError};

/// `steps` are those of its original, whose module imports so many functions.
pub(super) fn probe(
    fitted: &[u8],
    steps: &[Step],
    imported: u32,
    appended: Appended,
    model: FuelModel,
) -> Result<Vec<u8>, LoadError> {
    let (locals, operators) = Operators::of_body(fitted)?;
    let writer = Writer::new(locals, model);
    let mut prober = Prober { operators, writer, imported, appended, untold: None };
    let first = steps.first().ok_or_else(astray)?;
    prober.mark(first.site);
    prober.begin_block(first, true);
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| is_landmark(step.code)) {
        prober.take(step)?;
        if let Some(next) = steps.get(index + 1).filter(|next| next.starts_block) {
            if step.code == LOOP {
                prober.mark(next.site);
            }
            prober.begin_block(next, matches!(step.code, LOOP | IF | ELSE));
        }
    }
    Ok(prober.writer.finish())
}

struct Prober<'a> {
    /// What is left of the fitted function.
    operators: Operators<'a>,
    writer: Writer,
    imported: u32,
    appended: Appended,
    /// What to tell before anything more runs. It waits for the charge that may follow.
    untold: Option<u32>,
}

impl<'a> Prober<'a> {
    /// Copies up to and with what the landmark `step` has become.
    fn take(&mut self, step: &Step) -> Result<(), LoadError> {
        let operator = self.next_landmark()?;
        let is_call = matches!(step.code, CALL | CALL_INDIRECT) || step.bulk.is_some();
        if is_call {
            self.enter(step.site);
        } else if may_trap(step.code) || matches!(step.code, RETURN_CALL | RETURN_CALL_INDIRECT) {
            self.mark(step.site);
        }
        self.writer.copy(&operator)?;
        match (step.code, operator.code) {
            (original, fitted) if original == fitted => {}
            (MEMORY_COPY | MEMORY_FILL, CALL) => {}
            // The splitter's test of the length.
            (MEMORY_COPY | MEMORY_FILL, BLOCK) => self.copy_through(2)?,
            // A charge on the branch, as in `if nop* br end`.
            (BR_IF, IF) => {
                self.untold = Some(CHARGED);
                let branch = self.next_landmark()?;
                self.writer.copy(&branch)?;
                self.copy_through(1)?;
            }
            _ => return Err(astray()),
        }
        if is_call {
            if step.callee.is_none_or(|callee| callee < self.imported) {
                self.tell(SERVED);
            }
            self.leave(step.site);
        }
        Ok(())
    }

    /// Copies what comes before it.
    fn next_landmark(&mut self) -> Result<Operator<'a>, LoadError> {
        loop {
            let operator = self.operators.read()?.ok_or_else(astray)?;
            if starts_empty_loop(&operator, &self.operators) {
                self.writer.copy(&operator)?;
                self.copy_through(1)?;
                self.untold.get_or_insert(CHARGED);
                continue;
            }
            if let Some(site) = self.untold.take_if(|_| operator.code != NOP) {
                self.tell(site);
            }
            if is_landmark(operator.code) {
                return Ok(operator);
            }
            self.writer.copy(&operator)?;
        }
    }

    /// Copies up to and with so many `end`s.
    fn copy_through(&mut self, mut ends: u32) -> Result<(), LoadError> {
        while ends > 0 {
            let operator = self.operators.read()?.ok_or_else(astray)?;
            self.writer.copy(&operator)?;
            ends -= u32::from(operator.code == END);
        }
        Ok(())
    }

    /// `is_charged` says whether wasmi charges there in any case.
    fn begin_block(&mut self, first: &Step, is_charged: bool) {
        let is_empty = matches!(first.code, LOOP | ELSE | END);
        self.untold = if is_empty { is_charged.then_some(CHARGED) } else { Some(first.site) };
    }

    fn tell(&mut self, site: u32) {
        if let Some((table, ty)) = self.appended.teller {
            self.writer.code().i32_const(site as i32).i32_const(0).call_indirect(table, ty);
        }
    }

    fn mark(&mut self, site: u32) {
        let word = self.word();
        self.writer.code().i32_const(HERE as i32).i32_const(site as i32).i32_store(word);
    }

    fn enter(&mut self, site: u32) {
        let word = self.word();
        self.writer
            .code()
            .i32_const(TOP as i32)
            .i32_load(word)
            .i32_const(site as i32)
            .i32_store(word);
        self.move_top(4);
        self.mark(0);
    }

    fn leave(&mut self, site: u32) {
        self.move_top(-4);
        self.mark(site);
    }

    fn move_top(&mut self, bytes: i32) {
        let (word, top) = (self.word(), TOP as i32);
        let mut code = self.writer.code();
        code.i32_const(top)
            .i32_const(top)
            .i32_load(word)
            .i32_const(bytes)
            .i32_add()
            .i32_store(word);
    }

    fn word(&self) -> MemArg {
        MemArg {
            offset: 0,
            align: 2,
            target: MemArgTarget::Memory(self.appended.memory),
            ordering: None,
        }
    }
}

/// Only a stage that writes a shape which is not known here can bring this about.
fn astray() -> LoadError {
    LoadError::invalid("the probes cannot follow one of its functions")
}
