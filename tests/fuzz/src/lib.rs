//! Reads and writes values of whatever type a fuzzed guest has.

pub mod content;
pub mod heap;

use std::cell::Cell;

use pipit_interp::{Kind, Lift, Lower, Sink, Source, Trap};

/// A guest can alias its way to any size, so a host must stop somewhere.
const WORDS_MAX: usize = 4096;

/// A value written out as a run of words. Equal values of one type have equal traces.
#[derive(Debug, PartialEq, Eq)]
pub struct Trace(Vec<u64>);

/// What lifting a [`Trace`] gives for a value that is too large to follow.
pub const TOO_LARGE: Trap = Trap::Misuse("the value is too large to trace");

impl Lift<'_> for Trace {
    fn lift(from: Source<'_>) -> Result<Self, Trap> {
        let mut trace = Self(Vec::new());
        trace.follow(from).map(|()| trace)
    }
}

impl Trace {
    fn follow(&mut self, from: Source<'_>) -> Result<(), Trap> {
        match from.ty().kind() {
            Kind::String => {
                let mut buffer = [0; WORDS_MAX];
                let excerpt = from.text()?.read(&mut buffer)?;
                self.push(excerpt.text.len() as u64)?;
                excerpt.text.bytes().try_for_each(|byte| self.push(byte.into()))?;
                if excerpt.is_whole { Ok(()) } else { Err(TOO_LARGE) }
            }
            Kind::List => {
                let mut items = from.items()?;
                self.push(items.len() as u64)?;
                items.try_for_each(|item| self.follow(item))
            }
            Kind::Record | Kind::Tuple => self.fields(from, from.ty().members().len() as u32),
            Kind::FixedList(length) => self.fields(from, length),
            Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => {
                let (case, payload) = from.case()?;
                self.push(case.into())?;
                self.follow(payload)
            }
            Kind::Own | Kind::Borrow => self.push(from.handle()?),
            _ => self.push(from.scalar()?),
        }
    }

    fn fields(&mut self, from: Source<'_>, count: u32) -> Result<(), Trap> {
        (0..count).try_for_each(|index| self.follow(from.field(index)?))
    }

    fn push(&mut self, word: u64) -> Result<(), Trap> {
        self.0.push(word);
        if self.0.len() > WORDS_MAX { Err(TOO_LARGE) } else { Ok(()) }
    }
}

/// Writes some small value of the type that the guest expects, and another the next time.
#[derive(Default)]
pub struct Filler {
    written: Cell<usize>,
}

impl Lower for Filler {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        let count = self.written.replace(self.written.get() + 1);
        if count > WORDS_MAX {
            return Err(TOO_LARGE);
        }
        let members = to.ty().members().len();
        match to.ty().kind() {
            Kind::String => ["", "plain", "déjà", "€😀"][count % 4].lower(to),
            Kind::List => {
                let mut list = to.list(count % 3)?;
                (0..count % 3).try_for_each(|index| self.lower(list.item(index)?))
            }
            Kind::Record | Kind::Tuple => self.fields(to, members as u32),
            Kind::FixedList(length) => self.fields(to, length),
            Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => {
                self.lower(to.case((count % members) as u32)?)
            }
            Kind::Own | Kind::Borrow => to.handle(count as u64),
            _ => to.scalar(count as u64),
        }
    }
}

impl Filler {
    fn fields(&self, mut to: Sink<'_>, count: u32) -> Result<(), Trap> {
        (0..count).try_for_each(|index| self.lower(to.field(index)?))
    }
}
