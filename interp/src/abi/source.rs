//! Reading a value out of a guest.

use core::cell::RefCell;

use wasmi::Store;

use super::slot::{Place, SEQUENCE_BYTES_MAX, Slot};
use super::text::{Form, Text, UTF16_TAG};
use super::{OUT_OF_BOUNDS, WRONG_TYPE};
use crate::Trap;
use crate::error::require;
use crate::plan::{Encoding, Options};
use crate::run::{Handles, State};
use crate::types::{Flat, Kind, Type};

/// One value in a guest, not yet read. Nothing is copied or checked until it is asked for.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub(super) slot: Slot<'a>,
    memory: &'a [u8],
    flat: &'a Flat,
    options: &'a Options,
    handles: &'a RefCell<Handles>,
}

impl<'a> Source<'a> {
    /// The parameters or result in `flat`, or behind its first value if they are past `flat_max`.
    #[inline]
    pub(crate) fn root(
        store: &'a Store<State>,
        options: &'a Options,
        flat: &'a Flat,
        ty: &'a Type,
        flat_max: u8,
    ) -> Result<Self, Trap> {
        let mut source = Self::new(store, options, flat, Slot { ty, at: Place::Flat(0) });
        let layout = ty.layout();
        if layout.flat_count > flat_max {
            source.slot.at =
                Place::Memory(source.locate(flat[0] as u32, layout.size.into(), layout.align)?);
        }
        Ok(source)
    }

    #[inline]
    pub(super) fn new(
        store: &'a Store<State>,
        options: &'a Options,
        flat: &'a Flat,
        slot: Slot<'a>,
    ) -> Self {
        let state = store.data();
        let memory = options.memory.map_or(&[][..], |slot| state.memory(slot).data(store));
        Self { slot, memory, flat, options, handles: &state.handles }
    }

    /// The value's type.
    pub fn ty(&self) -> &'a Type {
        self.slot.ty
    }

    /// The bits of a number, `bool`, `char` or flags, with zeros above them. A NaN is canonical.
    #[inline]
    pub fn scalar(self) -> Result<u64, Trap> {
        let layout = self.slot.ty.layout();
        let bits = self.read(self.slot.at, layout.scalar_size)?;
        Ok(match layout.kind {
            Kind::Bool => u64::from(bits != 0),
            Kind::S8 | Kind::U8 => bits & 0xff,
            Kind::S16 | Kind::U16 => bits & 0xffff,
            Kind::S32 | Kind::U32 | Kind::S64 | Kind::U64 => bits,
            Kind::F32 => canonical_f32(f32::from_bits(bits as u32)),
            Kind::F64 => canonical_f64(f64::from_bits(bits)),
            Kind::Char => char::from_u32(bits as u32)
                .ok_or(Trap::Abi("a char is not a Unicode scalar value"))?
                .into(),
            Kind::Flags => bits & ((1 << layout.members.len()) - 1),
            _ => return Err(WRONG_TYPE),
        })
    }

    /// A field of a record or tuple, or an element of a fixed-length list.
    #[inline]
    pub fn field(self, index: u32) -> Result<Self, Trap> {
        Ok(Self { slot: self.slot.field(index)?, ..self })
    }

    /// The case of a variant, enum, option or result, and its payload.
    #[inline]
    pub fn case(self) -> Result<(u32, Self), Trap> {
        let case = self.read(self.slot.at, self.slot.ty.layout().scalar_size)? as u32;
        let slot = self.slot.payload(case)?.ok_or(Trap::Abi("a variant has no such case"))?;
        Ok((case, Self { slot, ..self }))
    }

    /// The elements of a list.
    pub fn items(self) -> Result<Items<'a>, Trap> {
        let ty = self.slot.element_type()?;
        let (address, len) = self.pointer_and_length()?;
        let at = Place::Memory(self.sequence(address, len, ty.layout().size, ty.layout().align)?);
        Ok(Items { first: Self { slot: Slot { ty, at }, ..self }, next: 0, len })
    }

    /// A `list<u8>`, where it lies.
    #[inline]
    pub fn bytes(self) -> Result<&'a [u8], Trap> {
        if self.slot.element_type()?.kind() != Kind::U8 {
            return Err(WRONG_TYPE);
        }
        let (address, len) = self.pointer_and_length()?;
        let start = self.sequence(address, len, 1, 1)?;
        Ok(&self.memory[start as usize..][..len as usize])
    }

    /// A string, where it lies.
    #[inline]
    pub fn text(self) -> Result<Text<'a>, Trap> {
        Ok(self.text_and_start()?.0)
    }

    /// The representation of a resource. Reading an `own` takes it out of the guest's table.
    pub fn handle(self) -> Result<u64, Trap> {
        let (layout, component) = (self.slot.ty.layout(), self.options.component);
        let index = self.read(self.slot.at, 4)? as u32;
        let mut handles = self.handles.borrow_mut();
        match layout.kind {
            Kind::Own => handles.take_own(component, index, layout.resource),
            Kind::Borrow => handles.lend(component, index, layout.resource),
            _ => Err(WRONG_TYPE),
        }
    }

    #[inline]
    pub(super) fn text_and_start(self) -> Result<(Text<'a>, u32), Trap> {
        if self.slot.ty.kind() != Kind::String {
            return Err(WRONG_TYPE);
        }
        let (address, tagged) = self.pointer_and_length()?;
        let (form, units, align) = match self.options.encoding {
            Encoding::Utf8 => (Form::Utf8, tagged, 1),
            Encoding::Utf16 => (Form::Utf16, tagged, 2),
            Encoding::Latin1OrUtf16 if tagged & UTF16_TAG != 0 => {
                (Form::Utf16, tagged ^ UTF16_TAG, 2)
            }
            Encoding::Latin1OrUtf16 => (Form::Latin1, tagged, 2),
        };
        let start = self.sequence(address, units, form.unit_bytes(), align)?;
        let bytes = &self.memory[start as usize..][..(units * form.unit_bytes()) as usize];
        Ok((Text { bytes, form }, start))
    }

    #[inline]
    fn pointer_and_length(self) -> Result<(u32, u32), Trap> {
        let at = self.slot.at;
        Ok((self.read(at, 4)? as u32, self.read(at.offset(4, 1), 4)? as u32))
    }

    #[inline]
    fn sequence(self, address: u32, len: u32, size: u32, align: u32) -> Result<u32, Trap> {
        let bytes = u64::from(len) * u64::from(size);
        require(bytes <= SEQUENCE_BYTES_MAX, "a string or list is longer than 2^28 bytes")?;
        self.locate(address, bytes, align)
    }

    #[inline]
    fn locate(self, address: u32, bytes: u64, align: u32) -> Result<u32, Trap> {
        Place::locate(address, bytes, align, self.options.floor, self.memory)
    }

    /// A core value is 32 bits wide unless it holds 64, whatever the size in memory.
    #[inline]
    fn read(self, at: Place, size: u8) -> Result<u64, Trap> {
        match at {
            Place::Flat(index) => {
                let bits = *self.flat.get(usize::from(index)).ok_or(WRONG_TYPE)?;
                Ok(if size == 8 { bits } else { bits & 0xffff_ffff })
            }
            Place::Memory(address) => {
                let tail = self.memory.get(address as usize..).unwrap_or_default();
                match size {
                    1 => tail.first().copied().map(u64::from),
                    2 => tail.first_chunk().map(|&bytes| u16::from_le_bytes(bytes).into()),
                    4 => tail.first_chunk().map(|&bytes| u32::from_le_bytes(bytes).into()),
                    _ => tail.first_chunk().map(|&bytes| u64::from_le_bytes(bytes)),
                }
                .ok_or(OUT_OF_BOUNDS)
            }
        }
    }
}

/// The elements of a guest's list, in order.
#[derive(Clone)]
pub struct Items<'a> {
    pub(super) first: Source<'a>,
    next: u32,
    len: u32,
}

impl<'a> Iterator for Items<'a> {
    type Item = Source<'a>;

    fn next(&mut self) -> Option<Source<'a>> {
        if self.next == self.len {
            return None;
        }
        let slot = self.first.slot.nth(self.first.slot.ty, self.next);
        self.next += 1;
        Some(Source { slot, ..self.first })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = (self.len - self.next) as usize;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Items<'_> {}

/// Processors differ in the NaNs that they make, and none of that may reach a guest.
#[inline]
pub(super) fn canonical_f32(value: f32) -> u64 {
    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits().into() }
}

#[inline]
pub(super) fn canonical_f64(value: f64) -> u64 {
    if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() }
}
