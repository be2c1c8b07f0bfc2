//! Cuts a function into straight runs, and notes the price of each and where it leads.

use alloc::vec::Vec;

use wasmparser::BinaryReader;

use super::plan::Ahead;
use super::prices::price;
use crate::LoadError;
use crate::fit::operators::op::*;
use crate::fit::operators::{Operator, Operators};
use crate::fit::split::is_split;
use crate::room::push_within_room;

/// A run is cut once it costs this much, so that a call can be paused inside it.
pub(super) const RUN_FUEL_MAX: u32 = 1024;

/// The labels that every function has. No branch names the first.
const TRAP: u32 = 0;
const EXIT: u32 = 1;

/// The operators of a function that can be reached.
#[derive(Default)]
pub(super) struct Flow {
    /// In the order of the code, from the entry on.
    pub(super) points: Vec<Point>,
    pub(super) labels: Vec<Label>,
}

/// The start of a run.
pub(super) struct Point {
    /// Where in the body the operator before the run starts and ends.
    pub(super) operator: [u32; 2],
    pub(super) kind: Kind,
    /// The index of the label that `kind` speaks of.
    pub(super) label: u32,
    /// Of the run before it, which ends with that operator.
    pub(super) price: u32,
    /// What the plan charges here.
    pub(super) nops: u16,
    /// Whether the branch is charged, and not the way on.
    pub(super) is_due_when_taken: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// The start of the function, or of the loop that has the label.
    Head,
    /// The first arm of an `if`, which otherwise goes to the label.
    Then,
    /// The second arm, which has the label.
    Else,
    /// The end of the block that has the label.
    Join,
    /// A branch that is always taken, a return or a trap.
    Jump,
    /// A `br_if`.
    Fork,
    /// A target of the `br_table` that ends with the next jump.
    Case,
    /// A cut in a long run.
    Cut,
    /// After an instruction that may take a whole piece. It always charges, so that the call is
    /// paused before it can start another.
    Rest,
    /// One of the author's own `nop`s, which is left out and ends no run.
    Nop,
}

/// A place that is branched to.
#[derive(Default)]
pub(super) struct Label {
    /// Known from the start for a loop, and from the plan for a block.
    pub(super) ahead: Ahead,
    /// The ways that lead here.
    pub(super) arrivals: u32,
    /// Whether one of them is a branch that has no room for a charge.
    pub(super) is_reached_bare: bool,
    /// The index of its [`Kind::Join`].
    pub(super) join: u32,
}

/// A block, a loop or an `if` that has yet to end.
struct Open {
    /// What opened it, or [`ELSE`].
    code: u16,
    label: u32,
    /// The index of its first point, if it is a loop or an `if`.
    point: u32,
    /// How many loops it is or is in.
    loops: u8,
    is_reached: bool,
}

#[derive(Default)]
pub(super) struct Scanner {
    flow: Flow,
    open: Vec<Open>,
    is_reached: bool,
    /// Of the run so far.
    price: u32,
    /// Where the current operator starts and ends.
    operator: [u32; 2],
}

impl Scanner {
    pub(super) fn scan(&mut self, body: &[u8]) -> Result<&mut Flow, LoadError> {
        let (locals, mut operators) = Operators::of_body(body)?;
        self.flow.points.clear();
        self.flow.labels.clear();
        (self.operator, self.is_reached) = ([locals.len() as u32; 2], true);
        self.add_label(Label::default())?;
        // The function is taken for a loop, which a return starts again in some later call.
        self.begin(LOOP, false)?;
        while let Some(operator) = operators.read()? {
            self.take(&operator)?;
        }
        self.add_point(Kind::Jump, EXIT)?;
        Ok(&mut self.flow)
    }

    fn take(&mut self, operator: &Operator<'_>) -> Result<(), LoadError> {
        self.operator = [self.operator[1], self.operator[1] + operator.bytes.len() as u32];
        if self.is_reached {
            self.price += price(operator.code);
        }
        match operator.code {
            BLOCK | LOOP | IF => self.begin(operator.code, operator.bytes[1] != EMPTY_BLOCK),
            ELSE => self.begin_else(),
            END => self.end(),
            NOP => self.add_point(Kind::Nop, TRAP),
            // wasmi would bill a charge in dead code to the code around it.
            _ if !self.is_reached => Ok(()),
            BR => self.branch(Kind::Jump, operator.immediate),
            BR_IF => self.branch(Kind::Fork, operator.immediate),
            BR_TABLE => {
                let mut targets = BinaryReader::new(&operator.bytes[1..], 0);
                let mut next = || targets.read_var_u32().map_err(LoadError::of_parser);
                (0..=next()?).try_for_each(|_| self.branch(Kind::Case, next()?))?;
                self.add_point(Kind::Jump, TRAP)
            }
            RETURN | RETURN_CALL | RETURN_CALL_INDIRECT => self.add_point(Kind::Jump, EXIT),
            UNREACHABLE => self.add_point(Kind::Jump, TRAP),
            _ if may_be_long(operator) => self.add_point(Kind::Rest, TRAP),
            _ if self.price >= RUN_FUEL_MAX => self.add_point(Kind::Cut, TRAP),
            _ => Ok(()),
        }
    }

    fn begin(&mut self, code: u16, has_values: bool) -> Result<(), LoadError> {
        let outer_loops = self.open.last().map_or(0, |outer| outer.loops);
        let is_loop = code == LOOP;
        let ahead = if is_loop { Ahead::repeating(outer_loops) } else { Ahead::default() };
        let label =
            self.add_label(Label { ahead, is_reached_bare: has_values, ..Label::default() })?;
        let (point, is_reached) = (self.flow.points.len() as u32, self.is_reached);
        let loops = outer_loops.saturating_add(is_loop.into());
        push_within_room(&mut self.open, Open { code, label, point, loops, is_reached })?;
        match code {
            LOOP if is_reached => self.add_point(Kind::Head, label),
            IF if is_reached => self.add_point(Kind::Then, label),
            _ => Ok(()),
        }
    }

    fn begin_else(&mut self) -> Result<(), LoadError> {
        if self.is_reached {
            self.branch(Kind::Jump, 0)?;
        }
        let open = self.open.last_mut().ok_or_else(unbalanced)?;
        (open.code, self.is_reached) = (ELSE, open.is_reached);
        if self.is_reached {
            let (then, arm) = (open.point as usize, self.add_label(Label::default())?);
            self.flow.points[then].label = arm;
            self.add_point(Kind::Else, arm)?;
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), LoadError> {
        let open = self.open.pop().ok_or_else(unbalanced)?;
        let label = &mut self.flow.labels[open.label as usize];
        if open.code == IF && open.is_reached {
            (label.arrivals, label.is_reached_bare) = (label.arrivals + 1, true);
        }
        if open.code != LOOP && label.arrivals > 0 {
            label.arrivals += u32::from(self.is_reached);
            (label.join, self.is_reached) = (self.flow.points.len() as u32, true);
            self.add_point(Kind::Join, open.label)?;
        }
        Ok(())
    }

    fn branch(&mut self, kind: Kind, depth: u32) -> Result<(), LoadError> {
        let index = self.open.iter().nth_back(depth as usize).ok_or_else(unbalanced)?.label;
        let label = &mut self.flow.labels[index as usize];
        label.arrivals += 1;
        label.is_reached_bare |= matches!(kind, Kind::Case);
        self.add_point(kind, index)
    }

    fn add_point(&mut self, kind: Kind, label: u32) -> Result<(), LoadError> {
        self.is_reached &= !matches!(kind, Kind::Jump);
        let price = if let Kind::Nop = kind { 0 } else { core::mem::take(&mut self.price) };
        let operator = self.operator;
        let point = Point { operator, kind, label, price, nops: 0, is_due_when_taken: false };
        Ok(push_within_room(&mut self.flow.points, point)?)
    }

    fn add_label(&mut self, label: Label) -> Result<u32, LoadError> {
        push_within_room(&mut self.flow.labels, label)?;
        Ok(self.flow.labels.len() as u32 - 1)
    }
}

fn may_be_long(operator: &Operator<'_>) -> bool {
    match operator.code {
        MEMORY_COPY | MEMORY_FILL => !is_split(operator.bytes),
        code => matches!(
            code,
            MEMORY_GROW | MEMORY_INIT | TABLE_INIT | TABLE_COPY | TABLE_GROW | TABLE_FILL
        ),
    }
}

/// Validation rules this out. Being wrong about that must not be a panic.
fn unbalanced() -> LoadError {
    LoadError::invalid("a function's blocks do not match")
}
