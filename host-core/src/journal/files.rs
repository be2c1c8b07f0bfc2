//! The content that a recording holds: as much of each file as the core read.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::Entries;
use super::entry::{Entry, File};
use crate::platform::{AssetError, Content, ContentError, EntryKind};

pub(super) struct Files<'a>(BTreeMap<&'a str, Vec<File<'a>>>);

impl<'a> Files<'a> {
    pub(super) fn new(entries: Entries<'a>) -> Self {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            match entry {
                Entry::File(path, fact) => files.entry(path).or_default().push(fact),
                Entry::Call(_) => break,
                _ => {}
            }
        }
        Self(files)
    }

    /// What the platform said when it was given the file as a map, or else as a scene or a sound.
    pub(super) fn load(&self, path: &str, is_map: bool) -> Result<(), AssetError> {
        let cause = |fact| match (fact, is_map) {
            (File::Refused(cause), false) | (File::RefusedMap(cause), true) => Some(cause.into()),
            _ => None,
        };
        self.facts(path).find_map(cause).map_or(Ok(()), Err)
    }

    fn facts(&self, path: &str) -> impl Iterator<Item = File<'a>> {
        self.0.get(path).into_iter().flatten().copied()
    }

    fn find<T>(&self, path: &str, pick: impl Fn(File<'a>) -> Option<T>) -> Result<T, ContentError> {
        let found = self.facts(path).find_map(|fact| match fact {
            File::Unreadable(cause) => Some(Err(ContentError::Unreadable(cause.into()))),
            _ => pick(fact).map(Ok),
        });
        found.unwrap_or(Err(ContentError::Missing))
    }
}

impl Content for Files<'_> {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        for fact in self.facts(folder) {
            match fact {
                File::Holds { name, is_folder: true } => visit(name, EntryKind::Folder),
                File::Holds { name, is_folder: false } => visit(name, EntryKind::File),
                File::Unreadable(cause) => return Err(ContentError::Unreadable(cause.into())),
                _ => {}
            }
        }
        Ok(())
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.find(path, |fact| if let File::Size(size) = fact { Some(size) } else { None })
    }

    fn read(&self, path: &str, from: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let range = self.find(path, |fact| {
            let File::Bytes { offset, bytes } = fact else { return None };
            bytes.get(from.checked_sub(offset)?.try_into().ok()?..)?.get(..into.len())
        })?;
        into.copy_from_slice(range);
        Ok(())
    }
}
