//! Content with some files of the command's own on top.

use pipit_core::platform::{Content, ContentError, EntryKind};
use pipit_reference::MemoryContent;

use crate::folder::SharedContent;

pub(crate) struct Overlay {
    pub(crate) below: SharedContent,
    pub(crate) files: MemoryContent,
}

impl Overlay {
    fn holder(&self, path: &str) -> &dyn Content {
        if self.files.lend(path).is_some() { &self.files } else { &*self.below }
    }
}

impl Content for Overlay {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        let mut has_any = false;
        self.files.list(folder, &mut |name, kind| {
            has_any = true;
            visit(name, kind);
        })?;
        match self.below.list(folder, visit) {
            Err(ContentError::Missing) if has_any => Ok(()),
            listed => listed,
        }
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.holder(path).size(path)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        self.holder(path).read(path, offset, into)
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        self.holder(path).lend(path)
    }

    fn modified(&self, path: &str) -> Option<u64> {
        self.holder(path).modified(path)
    }
}
