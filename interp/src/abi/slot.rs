//! Where a value and each of its members lie.

use super::{OUT_OF_BOUNDS, WRONG_TYPE};
use crate::Trap;
use crate::error::require;
use crate::types::{Kind, Member, Type};

/// The longest string or list, in bytes, that the specification allows.
pub(super) const SEQUENCE_BYTES_MAX: u64 = (1 << 28) - 1;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Place {
    /// From this core value on.
    Flat(u8),
    /// From this index of the memory on. The whole value was checked to be in bounds.
    Memory(u32),
}

/// The place of one value of a known type.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot<'a> {
    pub(super) ty: &'a Type,
    pub(super) at: Place,
}

impl<'a> Slot<'a> {
    #[inline]
    pub(super) fn field(self, index: u32) -> Result<Self, Trap> {
        let layout = self.ty.layout();
        match layout.kind {
            Kind::Record | Kind::Tuple => self.member(index).ok_or(WRONG_TYPE),
            Kind::FixedList(length) if index < length => Ok(self.nth(&layout.members[0].ty, index)),
            _ => Err(WRONG_TYPE),
        }
    }

    /// The payload of a case, or `None` if there is no such case.
    #[inline]
    pub(super) fn payload(self, case: u32) -> Result<Option<Self>, Trap> {
        match self.ty.kind() {
            Kind::Variant | Kind::Enum | Kind::Option | Kind::Result => Ok(self.member(case)),
            _ => Err(WRONG_TYPE),
        }
    }

    pub(super) fn element_type(self) -> Result<&'a Type, Trap> {
        let layout = self.ty.layout();
        layout
            .members
            .first()
            .filter(|_| layout.kind == Kind::List)
            .map(|it| &it.ty)
            .ok_or(WRONG_TYPE)
    }

    /// Element `index` of a run of `ty` that starts here.
    #[inline]
    pub(super) fn nth(self, ty: &'a Type, index: u32) -> Self {
        let layout = ty.layout();
        Self {
            ty,
            at: self.at.offset(index * layout.size, (index as u8).wrapping_mul(layout.flat_count)),
        }
    }

    #[inline]
    fn member(self, index: u32) -> Option<Self> {
        let Member { ty, offset, flat_offset, .. } =
            self.ty.layout().members.get(index as usize)?;
        Some(Self { ty, at: self.at.offset(*offset, *flat_offset) })
    }
}

impl Place {
    #[inline]
    pub(super) fn offset(self, bytes: u32, values: u8) -> Self {
        match self {
            Self::Flat(index) => Self::Flat(index + values),
            Self::Memory(address) => Self::Memory(address.wrapping_add(bytes)),
        }
    }

    /// Where in `memory` the `bytes` bytes at an address that the guest chose begin.
    #[inline]
    pub(crate) fn locate(
        address: u32,
        bytes: u64,
        align: u32,
        floor: u32,
        memory: &[u8],
    ) -> Result<u32, Trap> {
        require(address & (align - 1) == 0, "a pointer is not aligned")?;
        let index = address.wrapping_sub(floor);
        if u64::from(index) + bytes <= memory.len() as u64 {
            Ok(index)
        } else if bytes == 0 && address < floor {
            // Rust's empty slices have addresses such as 1.
            Ok(0)
        } else {
            Err(OUT_OF_BOUNDS)
        }
    }
}
