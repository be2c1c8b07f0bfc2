//! Files, in both directions: the engine's for the core, and the core's for a loading callback.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use pipit_core::platform::{Content, ContentError, EntryKind};

use crate::abi::{self, Growable, Lent, Text, call};
use crate::status::{Error, PipitStatus, Result};

/// A read-only tree of files, whose root holds `workshop/`. It is read only while a session loads.
/// Paths are relative and separated by `/`, and no part of one is empty, `.` or `..`.
#[repr(C)]
pub(crate) struct PipitContent {
    size: usize,
    user: *mut c_void,
    /// Calls pipit_listing_add for what is directly inside `folder`, in any order. A folder that is
    /// not there lists nothing.
    pub(super) list: Option<
        extern "C" fn(
            user: *mut c_void,
            folder: *const c_char,
            listing: &PipitListing<'_>,
        ) -> *const c_char,
    >,
    /// Gives the length of a file, or false if there is none.
    pub(super) file_size:
        Option<extern "C" fn(user: *mut c_void, path: *const c_char, bytes: &mut u64) -> bool>,
    /// Fills all of `into` from `offset` on. The range lies within the file.
    pub(super) read: Option<
        extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            offset: u64,
            into: *mut c_void,
            bytes: usize,
        ) -> *const c_char,
    >,
    /// May be null. Gives a whole file that will stay in memory until the load is over, or null. This
    /// saves a copy.
    lend: Option<
        extern "C" fn(user: *mut c_void, path: *const c_char, bytes: &mut usize) -> *const c_void,
    >,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitContent {}

/// What a name in a folder stands for.
#[repr(u32)]
#[expect(dead_code, reason = "it comes from C as a number")]
pub(crate) enum PipitEntryKind {
    File = 0,
    Folder,
}

/// Takes a folder's entries, through pipit_listing_add.
pub(crate) struct PipitListing<'a>(Lent<Visit<'a>>);

type Visit<'a> = &'a mut dyn FnMut(&str, EntryKind);

/// The files that a loading callback can read, through pipit_files_size and pipit_files_read: the
/// session's content, or the kit's own. Read the files that a model names through these too. They
/// find nothing at a path with `\`, `:`, or a part that is empty, `.` or `..`, so none leads out.
pub(crate) struct PipitFiles<'a>(Lent<&'a dyn Content>);

impl Content for PipitContent {
    fn list(&self, folder: &str, visit: Visit<'_>) -> Result<(), ContentError> {
        let folder = Text::whole(folder).ok_or(ContentError::Missing)?;
        let listing = PipitListing(Lent::new(visit));
        let answer = call!(self, list(folder.as_ptr(), &listing));
        listing.0.finish();
        abi::content_verdict(answer)
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        let (path, mut bytes) = (Text::whole(path).ok_or(ContentError::Missing)?, 0);
        let is_there = call!(self, file_size(path.as_ptr(), &mut bytes));
        if is_there == Some(true) { Ok(bytes) } else { Err(ContentError::Missing) }
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let (path, bytes, into) = (Text::new(path), into.len(), into.as_mut_ptr().cast());
        abi::content_verdict(call!(self, read(path.as_ptr(), offset, into, bytes)))
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        let (path, mut bytes) = (Text::whole(path)?, 0);
        let file = call!(self, lend(path.as_ptr(), &mut bytes))?;
        let is_lent = !file.is_null() && bytes <= isize::MAX as usize;
        // SAFETY: the header's terms.
        is_lent.then(|| unsafe { core::slice::from_raw_parts(file.cast(), bytes) })
    }
}

impl<'a> PipitFiles<'a> {
    pub(super) fn lend<T>(content: &'a dyn Content, callback: impl FnOnce(&Self) -> T) -> T {
        let files = Self(Lent::new(content));
        let answer = callback(&files);
        files.0.finish();
        answer
    }

    /// Runs `body` on a file that is there, with its path and its length.
    unsafe fn open(
        files: Option<&Self>,
        path: *const c_char,
        body: impl FnOnce(&dyn Content, &str, u64) -> Result<()>,
    ) -> PipitStatus {
        let Some(Self(files)) = files else { return PipitStatus::InvalidArgument };
        files.enter(|content| {
            // SAFETY: the header's terms.
            let path = unsafe { abi::str(path, "path") }?;
            match content.size(path) {
                Ok(bytes) => body(*content, path, bytes),
                Err(ContentError::Missing) => Err(Error::NotFound("there is no such file")),
                Err(_) => Err(Error::Unreadable),
            }
        })
    }
}

/// Names one entry of a PipitEntryKind, from inside `list`.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_listing_add(
    listing: Option<&PipitListing<'_>>,
    name: *const c_char,
    kind: u32,
) -> PipitStatus {
    let Some(PipitListing(listing)) = listing else { return PipitStatus::InvalidArgument };
    listing.enter(|visit| {
        let kind = abi::choose(&[EntryKind::File, EntryKind::Folder], kind, "kind")?;
        // SAFETY: the header's terms.
        visit(unsafe { abi::str(name, "name") }?, kind);
        Ok(())
    })
}

/// Gives the length of a file, from inside a callback that loads.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_files_size(
    files: Option<&PipitFiles<'_>>,
    path: *const c_char,
    bytes: Option<&mut MaybeUninit<u64>>,
) -> PipitStatus {
    let give = |_: &dyn Content, _: &str, length| {
        bytes.ok_or(Error::Null("bytes"))?.write(length);
        Ok(())
    };
    // SAFETY: the header's terms.
    unsafe { PipitFiles::open(files, path, give) }
}

/// Fills `into` with `bytes` of a file from `offset` on, from inside a callback that loads.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_files_read(
    files: Option<&PipitFiles<'_>>,
    path: *const c_char,
    offset: u64,
    into: *mut c_void,
    bytes: usize,
) -> PipitStatus {
    let read = |content: &dyn Content, path: &str, length: u64| {
        let into = core::ptr::NonNull::new(into.cast::<u8>()).ok_or(Error::Null("into"))?;
        if offset.checked_add(bytes as u64).is_none_or(|end| end > length) {
            return Err(Error::OutOfRange("bytes", bytes as u64));
        }
        // SAFETY: the header's terms. It is zeroed since a slice may hold nothing uninitialised.
        let into = unsafe {
            into.write_bytes(0, bytes);
            core::slice::from_raw_parts_mut(into.as_ptr(), bytes)
        };
        content.read(path, offset, into).map_err(|_| Error::Unreadable)
    };
    // SAFETY: the header's terms.
    unsafe { PipitFiles::open(files, path, read) }
}
