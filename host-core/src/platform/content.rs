//! Bytes by path.

use alloc::{borrow::Cow, string::String};

use pipit_interp::room::{NoRoom, filled};

/// A read-only tree of files, whose root holds `workshop/`.
///
/// Paths are relative and separated by `/`, and no part of one is empty, `.` or `..`. That holds for
/// what a platform's own loaders ask too: the content that they are given finds nothing at any other
/// path, nor at one with `\` or `:`. The core reads content only while a session loads.
///
/// ```
/// use pipit_core::platform::{Content, ContentError, EntryKind, read_file};
///
/// /// Files linked into the program.
/// struct Rom(&'static [(&'static str, &'static [u8])]);
///
/// impl Content for Rom {
///     fn list(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ContentError> {
///         for inside in self.0.iter().filter_map(|(path, _)| path.strip_prefix(folder)?.strip_prefix('/')) {
///             let (name, kind) = EntryKind::first_of(inside);
///             visit(name, kind);
///         }
///         Ok(())
///     }
///     fn size(&self, path: &str) -> Result<u64, ContentError> {
///         Ok(self.lend(path).ok_or(ContentError::Missing)?.len() as u64)
///     }
///     fn lend(&self, path: &str) -> Option<&[u8]> {
///         self.0.iter().find(|file| file.0 == path).map(|file| file.1)
///     }
/// }
///
/// let rom = Rom(&[("workshop/ada/door/mod.toml", b"[mod]")]);
/// assert_eq!(*read_file(&rom, "workshop/ada/door/mod.toml", 1024)?, *b"[mod]");
/// # Ok::<(), ContentError>(())
/// ```
pub trait Content {
    /// Names what is directly inside `folder`, in any order. Repeats are harmless. A folder that is
    /// not there names nothing, and may give `Ok` or [`Missing`](ContentError::Missing).
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError>;

    /// The length of a file in bytes.
    fn size(&self, path: &str) -> Result<u64, ContentError>;

    /// Fills `into` from `offset` on. The range always lies within [`size`](Self::size).
    /// Content that [lends](Self::lend) every file can leave this out.
    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let range =
            self.lend(path).and_then(|file| file.get(offset.try_into().ok()?..)?.get(..into.len()));
        into.copy_from_slice(range.ok_or(ContentError::Missing)?);
        Ok(())
    }

    /// The whole file, if it is already in memory or flash. This saves a copy.
    fn lend(&self, _path: &str) -> Option<&[u8]> {
        None
    }

    /// When the file last changed, on any clock that only goes up. It is used for warnings alone.
    fn modified(&self, _path: &str) -> Option<u64> {
        None
    }
}

/// What a name in a folder stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntryKind {
    /// A file.
    File,
    /// A folder.
    Folder,
}

impl EntryKind {
    /// The first name in a relative path, and what it stands for.
    pub fn first_of(path: &str) -> (&str, Self) {
        path.split_once('/').map_or((path, Self::File), |(name, _)| (name, Self::Folder))
    }
}

/// Why a file could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ContentError {
    /// Nothing is at that path.
    #[error("there is no such file")]
    Missing,
    /// The file is larger than its reader allows.
    #[error("it is {bytes} bytes long, and the limit is {bytes_max}")]
    TooLarge {
        /// The file's length.
        bytes: u64,
        /// The most that the reader takes.
        bytes_max: u32,
    },
    /// There is no memory to read it into.
    #[error(transparent)]
    Heap(#[from] NoRoom),
    /// Anything else, in the platform's words.
    #[error("{0}")]
    Unreadable(String),
}

/// Reads a whole file of at most `bytes_max`, borrowing it where the content lends it.
pub fn read_file<'a>(
    content: &'a dyn Content,
    path: &str,
    bytes_max: u32,
) -> Result<Cow<'a, [u8]>, ContentError> {
    let bytes = content.size(path)?;
    if bytes > u64::from(bytes_max) {
        return Err(ContentError::TooLarge { bytes, bytes_max });
    }
    if let Some(lent) = content.lend(path) {
        return Ok(Cow::Borrowed(lent));
    }
    let mut file = filled(0, bytes as usize)?;
    content.read(path, 0, &mut file)?;
    Ok(Cow::Owned(file))
}
