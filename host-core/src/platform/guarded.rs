//! Keeps the paths that a platform takes from a mod's files inside the content.

use super::content::{Content, ContentError, EntryKind};

/// The content as it is lent to whatever loads a map, a scene or a sound.
///
/// A glTF file names its buffers and images, and a loader may pass those names on unchecked.
pub(crate) struct Guarded<'a>(pub(crate) &'a dyn Content);

fn plain(path: &str) -> Result<&str, ContentError> {
    super::path::check(path).map(|()| path).map_err(|_| ContentError::Missing)
}

impl Content for Guarded<'_> {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        self.0.list(plain(folder)?, visit)
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.0.size(plain(path)?)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        self.0.read(plain(path)?, offset, into)
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        self.0.lend(plain(path).ok()?)
    }

    fn modified(&self, path: &str) -> Option<u64> {
        self.0.modified(plain(path).ok()?)
    }
}
