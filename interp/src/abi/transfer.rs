//! Copying a value from one guest into another, with nothing built in between.

use wasmi::Store;

use super::sink::{Bytes, Sink};
use super::slot::{Place, Slot};
use super::{Source, WRONG_TYPE};
use crate::plan::Options;
use crate::run::State;
use crate::types::{Flat, Kind};
use crate::{Trap, fuel};

/// The guest that a value is copied out of.
pub(crate) struct Sender<'a> {
    pub(crate) options: &'a Options,
    pub(crate) flat: &'a Flat,
    /// The most core values that it passes directly.
    pub(crate) flat_max: u8,
}

pub(crate) fn transfer(from: &Sender<'_>, to: Sink<'_>) -> Result<(), Trap> {
    let ty = to.ty();
    let at = Source::root(to.store, from.options, from.flat, ty, from.flat_max)?.slot.at;
    from.copy(at, to)
}

impl Sender<'_> {
    /// Writing may call `realloc`, so no borrow of the sender's memory is kept across it.
    fn copy(&self, at: Place, mut to: Sink<'_>) -> Result<(), Trap> {
        to.charge(fuel::VALUE)?;
        let slot = Slot { ty: to.ty(), at };
        let mut fields = |count: u32| {
            (0..count).try_for_each(|index| self.copy(slot.field(index)?.at, to.field(index)?))
        };
        match slot.ty.kind() {
            Kind::Record | Kind::Tuple => fields(slot.ty.members().len() as u32),
            Kind::FixedList(length) => fields(length),
            Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => {
                let (case, payload) = self.source(to.store, slot).case()?;
                self.copy(payload.slot.at, to.case(case)?)
            }
            Kind::List => self.copy_list(slot, to),
            _ => self.copy_leaf(slot, to),
        }
    }

    fn copy_list(&self, slot: Slot<'_>, to: Sink<'_>) -> Result<(), Trap> {
        let items = self.source(to.store, slot).items()?;
        let (len, first) =
            (items.len(), Slot { ty: slot.element_type()?, at: items.first.slot.at });
        if let Kind::S8
        | Kind::U8
        | Kind::S16
        | Kind::U16
        | Kind::S32
        | Kind::U32
        | Kind::S64
        | Kind::U64 = first.ty.kind()
            && let Place::Memory(address) = first.at
        {
            let bytes = self.bytes(to.store, address, len * first.ty.layout().size as usize)?;
            return to.list(len)?.copy_all(&bytes);
        }
        let mut list = to.list(len)?;
        (0..len).try_for_each(|index| {
            self.copy(first.nth(first.ty, index as u32).at, list.item(index)?)
        })
    }

    /// Kept out of the recursion, whose frames would each hold its buffer.
    #[inline(never)]
    fn copy_leaf(&self, slot: Slot<'_>, to: Sink<'_>) -> Result<(), Trap> {
        let source = self.source(to.store, slot);
        match slot.ty.kind() {
            Kind::String => {
                let (text, start) = source.text_and_start()?;
                let (bytes, form) = (self.bytes(to.store, start, text.bytes.len())?, text.form);
                to.copy_text(&bytes, form)
            }
            Kind::Own | Kind::Borrow => source.handle().and_then(|rep| to.handle(rep)),
            _ => source.scalar().and_then(|bits| to.scalar(bits)),
        }
    }

    fn source<'a>(&'a self, store: &'a Store<State>, slot: Slot<'a>) -> Source<'a> {
        Source::new(store, self.options, self.flat, slot)
    }

    fn bytes(
        &self,
        store: &Store<State>,
        address: u32,
        len: usize,
    ) -> Result<Bytes<'static>, Trap> {
        let memory = store.data().memory(self.options.memory.ok_or(WRONG_TYPE)?);
        Ok(Bytes::Guest(memory, address as usize..address as usize + len))
    }
}
