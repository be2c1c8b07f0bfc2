//! Writing a value into a guest.

use core::ops::Range;

use wasmi::{Memory, Store};

use super::slot::{Place, SEQUENCE_BYTES_MAX, Slot};
use super::source::{canonical_f32, canonical_f64};
use super::text::{Form, Text, UTF16_TAG};
use super::{OUT_OF_BOUNDS, WRONG_TYPE};
use crate::error::require;
use crate::plan::{Encoding, Options, Plan, Resource};
use crate::run::{State, TaskId, reallocate};
use crate::types::{FLAT_PARAMS_MAX, Kind, Type};
use crate::{Trap, fuel};

/// How much is copied at a time between two memories, which cannot be borrowed together.
const CHUNK_BYTES: usize = 512;

/// The place for one value in a guest, not yet written.
pub struct Sink<'a> {
    slot: Slot<'a>,
    pub(super) store: &'a mut Store<State>,
    plan: &'a Plan,
    options: &'a Options,
    /// The task that a `borrow` is lent to.
    borrower: Option<TaskId>,
}

/// Bytes to copy: the host's, or another guest's.
pub(super) enum Bytes<'a> {
    Host(&'a [u8]),
    Guest(Memory, Range<usize>),
}

impl Bytes<'_> {
    fn get<'s>(&'s self, store: &'s Store<State>) -> &'s [u8] {
        match self {
            Self::Host(bytes) => bytes,
            // The range was checked, and a memory never shrinks.
            Self::Guest(memory, range) => &memory.data(store)[range.clone()],
        }
    }
}

impl<'a> Sink<'a> {
    /// The place for a task's parameters: [`State::lowered`], or new memory whose address is there.
    #[inline]
    pub(crate) fn parameters(
        store: &'a mut Store<State>,
        plan: &'a Plan,
        options: &'a Options,
        ty: &'a Type,
        task: TaskId,
    ) -> Result<Self, Trap> {
        let mut sink = Self { borrower: Some(task), ..Self::flat(store, plan, options, ty) };
        let layout = ty.layout();
        if layout.flat_count > FLAT_PARAMS_MAX {
            let (address, start) = sink.allocate(layout.size.into(), layout.align)?;
            sink.store.data_mut().lowered[0] = address.into();
            sink.slot.at = Place::Memory(start);
        }
        Ok(sink)
    }

    /// The place for a result: [`State::lowered`] if it is within `flat_max`, and `out` if not.
    #[inline]
    pub(crate) fn result(
        store: &'a mut Store<State>,
        plan: &'a Plan,
        options: &'a Options,
        ty: &'a Type,
        flat_max: u8,
        out: u32,
    ) -> Result<Self, Trap> {
        let mut sink = Self::flat(store, plan, options, ty);
        let layout = ty.layout();
        if layout.flat_count > flat_max {
            sink.slot.at = Place::Memory(sink.locate(out, layout.size.into(), layout.align)?);
        }
        Ok(sink)
    }

    #[inline]
    fn flat(
        store: &'a mut Store<State>,
        plan: &'a Plan,
        options: &'a Options,
        ty: &'a Type,
    ) -> Self {
        let state = store.data_mut();
        // The values that a variant's case leaves unused must be zero.
        state.lowered = Default::default();
        state.fuel.begin_piece();
        Self { slot: Slot { ty, at: Place::Flat(0) }, store, plan, options, borrower: None }
    }

    /// The type that the guest expects.
    pub fn ty(&self) -> &'a Type {
        self.slot.ty
    }

    /// Writes the bits of a number, `bool`, `char` or flags. Bits above the type's are ignored.
    #[inline]
    pub fn scalar(mut self, bits: u64) -> Result<(), Trap> {
        let layout = self.slot.ty.layout();
        let bits = match layout.kind {
            // A narrow number is widened to its core value by its own sign.
            Kind::S8 => bits as i8 as u32 as u64,
            Kind::S16 => bits as i16 as u32 as u64,
            Kind::U8 => bits & 0xff,
            Kind::U16 => bits & 0xffff,
            Kind::S32 | Kind::U32 => bits & 0xffff_ffff,
            Kind::S64 | Kind::U64 => bits,
            Kind::Bool => bits & 1,
            Kind::F32 => canonical_f32(f32::from_bits(bits as u32)),
            Kind::F64 => canonical_f64(f64::from_bits(bits)),
            Kind::Char => char::from_u32(bits as u32).ok_or(WRONG_TYPE)?.into(),
            Kind::Flags => bits & ((1 << layout.members.len()) - 1),
            _ => return Err(WRONG_TYPE),
        };
        self.write(self.slot.at, layout.scalar_size, bits)
    }

    /// The place of a field of a record or tuple, or of an element of a fixed-length list.
    #[inline]
    pub fn field(&mut self, index: u32) -> Result<Sink<'_>, Trap> {
        Ok(self.at(self.slot.field(index)?))
    }

    /// Chooses the case of a variant, enum, option or result, and gives the place of its payload.
    #[inline]
    pub fn case(mut self, case: u32) -> Result<Self, Trap> {
        let slot = self.slot.payload(case)?.ok_or(WRONG_TYPE)?;
        self.write(self.slot.at, self.slot.ty.layout().scalar_size, case.into())?;
        Ok(Self { slot, ..self })
    }

    /// Allocates a list of `len` elements in the guest.
    pub fn list(mut self, len: usize) -> Result<ListSink<'a>, Trap> {
        let ty = self.slot.element_type()?;
        let bytes = (len as u64).saturating_mul(ty.layout().size.into());
        let address = self.allocate_sequence(bytes, ty.layout().align, len as u32)?;
        Ok(ListSink {
            first: Self { slot: Slot { ty, at: Place::Memory(address) }, ..self },
            address,
            len,
        })
    }

    /// Writes a `list<u8>`.
    #[inline]
    pub fn bytes(self, bytes: &[u8]) -> Result<(), Trap> {
        self.list(bytes.len())?.write_bytes(0, bytes)
    }

    /// Writes a string in the guest's encoding.
    pub fn text(self, text: Text<'_>) -> Result<(), Trap> {
        self.copy_text(&Bytes::Host(text.bytes), text.form)
    }

    /// Gives or lends the resource with this representation.
    pub fn handle(mut self, rep: u64) -> Result<(), Trap> {
        let (layout, component) = (self.slot.ty.layout(), self.options.component);
        let is_its_own = match self.plan[layout.resource] {
            Resource::Defined { component: definer, .. } => definer == component,
            Resource::Imported(_) => false,
        };
        let state = self.store.data_mut();
        let index = match (layout.kind, self.borrower) {
            (Kind::Own, _) => {
                state.handles.get_mut().add_resource(component, layout.resource, rep, None)?
            }
            (Kind::Borrow, _) if is_its_own => rep as u32,
            (Kind::Borrow, Some(task)) => {
                state.tasks[task].borrows += 1;
                state.handles.get_mut().add_resource(component, layout.resource, rep, Some(task))?
            }
            _ => return Err(WRONG_TYPE),
        };
        self.write(self.slot.at, 4, index.into())
    }

    /// The string is measured first, so that it takes one `realloc` of the exact size.
    pub(super) fn copy_text(mut self, from: &Bytes<'_>, form: Form) -> Result<(), Trap> {
        if self.slot.ty.kind() != Kind::String {
            return Err(WRONG_TYPE);
        }
        let encoding = self.options.encoding;
        let source_bytes = from.get(self.store).len();
        let is_plain_copy = form == Form::Utf8 && encoding == Encoding::Utf8;
        self.charge(if is_plain_copy {
            source_bytes as u64
        } else {
            source_bytes as u64 * 2 * fuel::CODE_UNIT
        })?;

        let (target, bytes) = Text { bytes: from.get(self.store), form }.measure(encoding)?;
        let tag = if encoding == Encoding::Latin1OrUtf16 && target == Form::Utf16 {
            UTF16_TAG
        } else {
            0
        };
        let align = if encoding == Encoding::Utf8 { 1 } else { 2 };
        let mut address = self.allocate_sequence(
            bytes as u64,
            align,
            (bytes as u32 / target.unit_bytes()) | tag,
        )?;
        if target == form {
            return self.copy(from, address);
        }
        let (mut chunk, mut done) = ([0; CHUNK_BYTES], 0);
        while done < source_bytes {
            let rest = Text { bytes: &from.get(self.store)[done..], form };
            let (read, written) = rest.convert(target, &mut chunk)?;
            self.write_memory(address, &chunk[..written])?;
            done += read;
            address = address.wrapping_add(written as u32);
        }
        Ok(())
    }

    pub(super) fn charge(&mut self, fuel: u64) -> Result<(), Trap> {
        self.store.data_mut().fuel.charge_piece(fuel)
    }

    fn copy(&mut self, from: &Bytes<'_>, address: u32) -> Result<(), Trap> {
        if let Bytes::Host(bytes) = from {
            return self.write_memory(address, bytes);
        }
        let (mut chunk, total) = ([0; CHUNK_BYTES], from.get(self.store).len());
        for start in (0..total).step_by(CHUNK_BYTES) {
            let chunk = &mut chunk[..CHUNK_BYTES.min(total - start)];
            chunk.copy_from_slice(&from.get(self.store)[start..][..chunk.len()]);
            self.write_memory(address + start as u32, chunk)?;
        }
        Ok(())
    }

    #[inline]
    fn at<'s>(&'s mut self, slot: Slot<'s>) -> Sink<'s> {
        Sink {
            slot,
            store: self.store,
            plan: self.plan,
            options: self.options,
            borrower: self.borrower,
        }
    }

    /// Allocates the contents of a string or list, and writes its pointer and length here. Gives
    /// where in the memory they begin.
    fn allocate_sequence(&mut self, bytes: u64, align: u32, length: u32) -> Result<u32, Trap> {
        require(bytes <= SEQUENCE_BYTES_MAX, "a string or list is longer than 2^28 bytes")?;
        let (address, start) = self.allocate(bytes, align)?;
        self.write(self.slot.at, 4, address.into())?;
        self.write(self.slot.at.offset(4, 1), 4, length.into())?;
        Ok(start)
    }

    /// Gives the guest's address, and where that is in the memory.
    fn allocate(&mut self, bytes: u64, align: u32) -> Result<(u32, u32), Trap> {
        self.charge(fuel::ENTRY + fuel::for_bytes(bytes as usize))?;
        let realloc = self.options.realloc.ok_or(WRONG_TYPE)?;
        let address = reallocate(self.store, realloc, align, bytes as u32)?;
        Ok((address, self.locate(address, bytes, align)?))
    }

    #[inline]
    fn locate(&mut self, address: u32, bytes: u64, align: u32) -> Result<u32, Trap> {
        Place::locate(address, bytes, align, self.options.floor, self.memory())
    }

    #[inline]
    fn write(&mut self, at: Place, size: u8, bits: u64) -> Result<(), Trap> {
        match at {
            Place::Flat(index) => {
                *self.store.data_mut().lowered.get_mut(usize::from(index)).ok_or(WRONG_TYPE)? =
                    bits;
                Ok(())
            }
            Place::Memory(address) => {
                self.write_memory(address, &bits.to_le_bytes()[..size.into()])
            }
        }
    }

    fn write_memory(&mut self, address: u32, bytes: &[u8]) -> Result<(), Trap> {
        let tail = self.memory().get_mut(address as usize..);
        tail.and_then(|tail| tail.get_mut(..bytes.len()))
            .ok_or(OUT_OF_BOUNDS)?
            .copy_from_slice(bytes);
        Ok(())
    }

    fn memory(&mut self) -> &mut [u8] {
        match self.options.memory {
            Some(slot) => self.store.data().memory(slot).data_mut(&mut *self.store),
            None => &mut [],
        }
    }
}

/// A list that has been allocated in a guest. Each element should be written once.
pub struct ListSink<'a> {
    first: Sink<'a>,
    address: u32,
    len: usize,
}

impl ListSink<'_> {
    /// The place of one element.
    pub fn item(&mut self, index: usize) -> Result<Sink<'_>, Trap> {
        if index >= self.len {
            return Err(WRONG_TYPE);
        }
        self.first.charge(fuel::VALUE)?;
        let slot = self.first.slot;
        Ok(self.first.at(slot.nth(slot.ty, index as u32)))
    }

    /// Writes a run of a `list<u8>`, from element `start` on.
    pub fn write_bytes(&mut self, start: usize, bytes: &[u8]) -> Result<(), Trap> {
        if self.first.ty().kind() != Kind::U8 || start.saturating_add(bytes.len()) > self.len {
            return Err(WRONG_TYPE);
        }
        self.first.write_memory(self.address.wrapping_add(start as u32), bytes)
    }

    /// Fills a list of integers, whose every bit pattern is a value.
    pub(super) fn copy_all(&mut self, from: &Bytes<'_>) -> Result<(), Trap> {
        self.first.copy(from, self.address)
    }
}
