//! Fetches a file's buffers: from its binary chunk, from base64, or from files beside it.

use alloc::{borrow::Cow, vec, vec::Vec};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use pipit_core::platform::{Content, ensure_room, path, read_file};

use super::document::{Buffer, Document, Uri};
use super::error::{Error, look_up};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Each is fetched when it is first needed, so those of textures and animations cost nothing.
pub(super) struct Buffers<'a> {
    declared: &'a [Buffer<'a>],
    fetched: Vec<Option<Cow<'a, [u8]>>>,
    binary_chunk: Option<&'a [u8]>,
    content: &'a dyn Content,
    path: &'a str,
    bytes_max: u32,
    bytes_left: u32,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        content: &'a dyn Content,
        path: &'a str,
        bytes_max: u32,
    ) -> Self {
        let (declared, bytes_left) = (&document.buffers, bytes_max);
        let fetched = vec![None; declared.len()];
        Self { declared, fetched, binary_chunk, content, path, bytes_max, bytes_left }
    }

    pub(super) fn fetch(&mut self, index: u32) -> Result<(), Error> {
        let buffer = look_up(self.declared, "buffer", index)?;
        if self.fetched[index as usize].is_some() {
            return Ok(());
        }
        let faulty = |fault| Error::Buffer { index, fault };
        let bytes = match &buffer.uri {
            None => self.binary_chunk.filter(|_| index == 0).ok_or(faulty("has no data"))?.into(),
            Some(Uri(uri)) if uri.starts_with("data:") => {
                let (_, text) = uri.split_once(";base64,").ok_or(faulty("is not base64"))?;
                self.take(text.len() as u64 / 4 * 3)?;
                ensure_room(text.len())?;
                BASE64.decode(text).map_err(|_| faulty("is not valid base64"))?.into()
            }
            Some(Uri(uri)) => {
                // It is decoded, joined to a folder, and quoted if it cannot be read.
                ensure_room(uri.len().saturating_mul(8))?;
                self.read(&path::of_uri(self.path, uri).map_err(faulty)?)?
            }
        };
        self.fetched[index as usize] = Some(bytes);
        Ok(())
    }

    /// Empty until it has been fetched.
    pub(super) fn bytes(&self, index: u32) -> &[u8] {
        self.fetched[index as usize].as_deref().unwrap_or_default()
    }

    fn read(&mut self, path: &str) -> Result<Cow<'a, [u8]>, Error> {
        let unreadable = |cause| Error::BufferFile { path: path.into(), cause };
        self.take(self.content.size(path).map_err(unreadable)?)?;
        read_file(self.content, path, self.bytes_max).map_err(unreadable)
    }

    fn take(&mut self, bytes: u64) -> Result<(), Error> {
        let left = u64::from(self.bytes_left).checked_sub(bytes);
        self.bytes_left = left.ok_or(Error::BuffersTooLarge(self.bytes_max))? as u32;
        Ok(())
    }
}
