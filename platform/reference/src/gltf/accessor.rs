//! Reads positions, indices and matrices out of buffers, once their ranges have been checked.

use alloc::format;

use glamx::DMat4;

use super::buffers::Buffers;
use super::document::{Document, Element};
use super::error::{Error, look_up, slice};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// Where an accessor's elements lie, all of them within their buffer.
pub(super) struct Elements {
    pub(super) accessor: u32,
    pub(super) count: u32,
    buffer: u32,
    offset: usize,
    stride: usize,
    element_bytes: usize,
}

impl Elements {
    pub(super) fn positions(
        document: &Document,
        index: u32,
        buffers: &mut Buffers,
    ) -> Result<Self, Error> {
        let accessor = look_up(&document.accessors, "accessor", index)?;
        match (&accessor.element, accessor.component_type) {
            (Element::Vec3, FLOAT) => Self::locate(document, index, 12, buffers),
            (Element::Vec3, _) => Err(Error::Unsupported("KHR_mesh_quantization".into())),
            _ => Err(Error::Accessor { index, fault: "holds positions that are not VEC3" }),
        }
    }

    pub(super) fn indices(
        document: &Document,
        index: u32,
        buffers: &mut Buffers,
    ) -> Result<Self, Error> {
        let accessor = look_up(&document.accessors, "accessor", index)?;
        let element_bytes = match (&accessor.element, accessor.component_type) {
            (Element::Scalar, UNSIGNED_BYTE) => 1,
            (Element::Scalar, UNSIGNED_SHORT) => 2,
            (Element::Scalar, UNSIGNED_INT) => 4,
            _ => return Err(Error::Accessor { index, fault: "holds indices of the wrong type" }),
        };
        Self::locate(document, index, element_bytes, buffers)
    }

    pub(super) fn first_matrix(
        document: &Document,
        index: u32,
        buffers: &mut Buffers,
    ) -> Result<DMat4, Error> {
        let accessor = look_up(&document.accessors, "accessor", index)?;
        if (&accessor.element, accessor.component_type) != (&Element::Mat4, FLOAT) {
            return Err(Error::Accessor { index, fault: "holds matrices of the wrong type" });
        }
        let (floats, _) = Self::locate(document, index, 64, buffers)?.bytes(buffers, 0).as_chunks();
        Ok(DMat4::from_cols_array(&core::array::from_fn(|at| {
            f32::from_le_bytes(floats[at]).into()
        })))
    }

    /// `None` past the last one.
    pub(super) fn position(&self, buffers: &Buffers, place: u32) -> Option<[f32; 3]> {
        let (floats, _) = (place < self.count).then(|| self.bytes(buffers, place))?.as_chunks();
        Some([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis])))
    }

    pub(super) fn index(&self, buffers: &Buffers, place: u32) -> u32 {
        self.bytes(buffers, place).iter().rev().fold(0, |high, &low| high << 8 | u32::from(low))
    }

    fn bytes<'a>(&self, buffers: &'a Buffers, place: u32) -> &'a [u8] {
        let start = self.offset + place as usize * self.stride;
        &buffers.bytes(self.buffer)[start..][..self.element_bytes]
    }

    fn locate(
        document: &Document,
        index: u32,
        element_bytes: u8,
        buffers: &mut Buffers,
    ) -> Result<Self, Error> {
        let accessor = &document.accessors[index as usize];
        if accessor.sparse.is_some() {
            return Err(Error::Unsupported("a sparse accessor".into()));
        }
        let faulty = |fault| Error::Accessor { index, fault };
        let view_index = accessor.buffer_view.ok_or(faulty("has no data"))?;
        let view = look_up(&document.buffer_views, "buffer view", view_index)?;
        let stride = view.byte_stride.unwrap_or(element_bytes);
        if stride < element_bytes {
            return Err(faulty("has a stride that is shorter than its elements"));
        }
        buffers.fetch(view.buffer)?;
        let in_view =
            slice(buffers.bytes(view.buffer), view.byte_offset, view.byte_length, || {
                format!("buffer view {view_index}")
            })?;
        let last = u64::from(accessor.count.checked_sub(1).ok_or(faulty("has no elements"))?);
        let length = last * u64::from(stride) + u64::from(element_bytes);
        slice(in_view, accessor.byte_offset, length, || format!("accessor {index}"))?;
        Ok(Self {
            accessor: index,
            count: accessor.count,
            buffer: view.buffer,
            offset: (view.byte_offset + accessor.byte_offset) as usize,
            stride: stride.into(),
            element_bytes: element_bytes.into(),
        })
    }
}
