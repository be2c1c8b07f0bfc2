//! Runs of bytes and lists of names, as C passes them.

use alloc::{string::String, vec::Vec};
use core::ffi::{c_char, c_void};

use pipit_core::platform::ensure_room;

use crate::abi;
use crate::status::{Error, Result};

/// Some bytes, at any alignment. `data` may be null if there are none.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct PipitBytes {
    pub(crate) data: *const c_void,
    pub(crate) bytes: usize,
}

impl From<&[u8]> for PipitBytes {
    fn from(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr().cast(), bytes: bytes.len() }
    }
}

impl PipitBytes {
    /// # Safety
    ///
    /// They last for `'a`.
    pub(crate) unsafe fn read<'a>(self, name: &'static str) -> Result<&'a [u8]> {
        match self.bytes {
            0 => Ok(&[]),
            _ if self.data.is_null() => Err(Error::Null(name)),
            // What a failed `ftell` leaves.
            bytes if bytes > isize::MAX as usize => Err(Error::OutOfRange(name, bytes as u64)),
            // SAFETY: the caller's terms.
            bytes => Ok(unsafe { core::slice::from_raw_parts(self.data.cast(), bytes) }),
        }
    }
}

/// Copies a list that ends in null, unless there is none.
///
/// # Safety
///
/// `list` is null, or such a list of texts.
pub(crate) unsafe fn names(
    list: *const *const c_char,
    name: &'static str,
) -> Result<Option<Vec<String>>> {
    if list.is_null() {
        return Ok(None);
    }
    let mut names = Vec::new();
    // SAFETY: the caller's terms.
    while let Some(text) = unsafe { abi::optional_str(*list.add(names.len()), name) }? {
        ensure_room(text.len() + 2 * (names.len() + 4) * size_of::<String>())?;
        names.push(text.into());
    }
    Ok(Some(names))
}
