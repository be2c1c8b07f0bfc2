//! Splits a file into its JSON and its binary chunk.

use alloc::string::ToString;

use super::error::{Error, slice};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const HEADER_BYTES: u64 = 12;
const CHUNK_HEADER_BYTES: u64 = 8;

pub(super) struct Container<'a> {
    pub(super) json: &'a [u8],
    /// Only a `.glb` file has one.
    pub(super) binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    /// Tells the two formats apart by their content, whatever the file is called.
    pub(super) fn open(file: &'a [u8]) -> Result<Self, Error> {
        let Self { json, binary } = match file {
            [b'g', b'l', b'T', b'F', ..] => Self::open_binary(file)?,
            json => Self { json, binary: None },
        };
        Ok(Self { json: json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json), binary })
    }

    fn open_binary(file: &'a [u8]) -> Result<Self, Error> {
        let header = slice(file, 0, HEADER_BYTES, || "the header".into())?;
        let (version, length) = (word(&header[4..]), word(&header[8..]));
        if version != 2 {
            return Err(Error::Version(version.to_string()));
        }
        let file = slice(file, 0, length, || "the file".into())?;
        let (b"JSON", json) = chunk(file, HEADER_BYTES)? else { return Err(Error::NoJsonChunk) };
        let json_end = HEADER_BYTES + CHUNK_HEADER_BYTES + json.len() as u64;
        let second = (json_end < length).then(|| chunk(file, json_end)).transpose()?;
        let binary = second.filter(|(kind, _)| kind == b"BIN\0").map(|(_, bytes)| bytes);
        Ok(Self { json, binary })
    }
}

/// The kind and the content of the chunk at `offset`.
fn chunk(file: &[u8], offset: u64) -> Result<(&[u8], &[u8]), Error> {
    let header = slice(file, offset, CHUNK_HEADER_BYTES, || "a chunk".into())?;
    let content = slice(file, offset + CHUNK_HEADER_BYTES, word(header), || "a chunk".into())?;
    Ok((&header[4..], content))
}

fn word(bytes: &[u8]) -> u64 {
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()
}
