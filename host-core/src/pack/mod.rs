//! A content root in one file, read in place. `docs/packs.md` has the format.

mod build;

use xxhash_rust::xxh64::xxh64;

use crate::platform::{Content, ContentError, EntryKind};

const VERSION: u32 = 1;
/// The magic number, the version, the length and the checksum.
const HEADER_BYTES: usize = 24;
/// Where a path starts, its length, and the length of the contents that follow it.
const ENTRY_BYTES: usize = 12;

/// A checked view of the bytes that `pipit pack` writes. It allocates nothing, needs no alignment,
/// and lends its files, so they can stay in flash.
///
/// ```
/// # fn load(flash: &[u8]) -> Result<(), pipit_core::PackError> {
/// use pipit_core::{Pack, platform::Content};
///
/// let pack = Pack::open(flash)?;
/// let manifest = pack.lend("workshop/ada/door/mod.toml");
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Pack<'a> {
    bytes: &'a [u8],
    /// Sorted by path.
    index: &'a [[u8; ENTRY_BYTES]],
}

/// Why some bytes are not a pack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// They do not start with the magic number.
    #[error("it is not a pack; make one with `pipit pack`")]
    NotAPack,
    /// A later release wrote it.
    #[error("it is a pack of version {0}, and this release reads version {VERSION}; update Pipit")]
    Version(u32),
    /// There are fewer bytes than its header says.
    #[error("the pack is cut short: it has {present} of {needed} bytes; copy it again")]
    Cut {
        /// How many there are.
        present: usize,
        /// How many there should be, or at least how long a header is.
        needed: usize,
    },
    /// Its checksum or its index is wrong.
    #[error("the pack is damaged: {0}; copy or pack it again")]
    Damaged(&'static str),
}

impl<'a> Pack<'a> {
    /// What every pack starts with.
    pub const MAGIC: [u8; 8] = *b"PIPITPAK";

    /// Checks the pack at the start of `bytes`, which takes one pass over it. What follows it, such
    /// as the rest of a flash partition, is ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self, PackError> {
        if bytes.is_empty()
            || !Self::MAGIC.starts_with(&bytes[..bytes.len().min(Self::MAGIC.len())])
        {
            return Err(PackError::NotAPack);
        }
        let cut = |needed| PackError::Cut { present: bytes.len(), needed };
        let header = bytes.first_chunk::<HEADER_BYTES>().ok_or(cut(HEADER_BYTES))?;
        let [version, length] = words(&header[Self::MAGIC.len()..]);
        if version != VERSION as usize {
            return Err(PackError::Version(version as u32));
        }
        let bytes = bytes.get(..length).ok_or(cut(length))?;
        let body = bytes.get(HEADER_BYTES..).unwrap_or_default();
        if !header.ends_with(&xxh64(body, 0).to_le_bytes()) {
            return Err(PackError::Damaged("its checksum does not match"));
        }

        let index = body.split_first_chunk::<4>().and_then(|(count, rest)| {
            rest.as_chunks().0.get(..u32::from_le_bytes(*count) as usize)
        });
        let pack = Self { bytes, index: index.ok_or(PackError::Damaged("its index is cut off"))? };
        // Each file starts where the last one ended, so no byte is checked twice.
        let (mut last_path, mut end) = ("", HEADER_BYTES + 4 + size_of_val(pack.index));
        for entry in pack.index {
            let file = pack.file(entry).filter(|_| words(entry) == [end]);
            let (path, contents) = file.ok_or(PackError::Damaged("a file is out of place"))?;
            if path <= last_path || path.split('/').any(|name| matches!(name, "" | "." | "..")) {
                return Err(PackError::Damaged("a path is malformed or out of order"));
            }
            (last_path, end) = (path, end + path.len() + contents.len());
        }
        Ok(pack)
    }

    /// Each file's path and contents, in order of path.
    pub fn files(&self) -> impl Iterator<Item = (&'a str, &'a [u8])> + use<'a> {
        self.files_from(|_| false)
    }

    /// Leaves out the files whose paths are `is_before`, which must be the first ones.
    fn files_from<F: Fn(&str) -> bool>(
        self,
        is_before: F,
    ) -> impl Iterator<Item = (&'a str, &'a [u8])> + use<'a, F> {
        let first =
            self.index.partition_point(|it| self.file(it).is_some_and(|it| is_before(it.0)));
        self.index[first..].iter().filter_map(move |entry| self.file(entry))
    }

    fn file(&self, entry: &[u8; ENTRY_BYTES]) -> Option<(&'a str, &'a [u8])> {
        let [start, path_bytes, contents_bytes] = words(entry);
        let (path, rest) = self.bytes.get(start..)?.split_at_checked(path_bytes)?;
        Some((str::from_utf8(path).ok()?, rest.get(..contents_bytes)?))
    }
}

/// The first `N` little-endian words of `bytes`.
fn words<const N: usize>(bytes: &[u8]) -> [usize; N] {
    core::array::from_fn(|place| u32::from_le_bytes(bytes.as_chunks().0[place]) as usize)
}

impl Content for Pack<'_> {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        let files = self.files_from(|path| path.bytes().lt(folder.bytes().chain(*b"/")));
        for inside in files.map_while(|(path, _)| path.strip_prefix(folder)?.strip_prefix('/')) {
            let (name, kind) = EntryKind::first_of(inside);
            visit(name, kind);
        }
        Ok(())
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        Ok(self.lend(path).ok_or(ContentError::Missing)?.len() as u64)
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        let (found, contents) = self.files_from(|other| other < path).next()?;
        (found == path).then_some(contents)
    }
}
