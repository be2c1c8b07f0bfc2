//! The content that a recording holds: as much of each file as the core read.

use alloc::{collections::BTreeMap, vec::Vec};

use super::Entries;
use super::entry::{Entry, FileFact};
use crate::base::Side;
use crate::platform::{AssetError, Content, ContentError, EntryKind};

pub(crate) struct Files<'a>(BTreeMap<&'a str, Vec<FileFact<'a>>>);

impl<'a> Files<'a> {
    pub(crate) fn new(entries: Entries<'a>) -> Self {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            match entry {
                Entry::File(path, fact) => files.entry(path).or_default().push(fact),
                Entry::Command(_) => break,
                _ => {}
            }
        }
        Self(files)
    }

    /// What the platform said when it was given the file as a map, or else as a scene or a sound.
    pub(crate) fn load(&self, path: &str, is_map: bool) -> Result<(), AssetError> {
        let cause = |fact| match (fact, is_map) {
            (FileFact::Refused(cause), false) | (FileFact::RefusedMap(cause), true) => {
                Some(cause.into())
            }
            _ => None,
        };
        self.facts(path).find_map(cause).map_or(Ok(()), Err)
    }

    pub(crate) fn is_supplied(&self, mod_id: &str, side: Side) -> bool {
        let is_wanted = side == Side::Server;
        self.facts(mod_id)
            .any(|it| matches!(it, FileFact::Supplied { is_server } if is_server == is_wanted))
    }

    fn facts(&self, path: &str) -> impl Iterator<Item = FileFact<'a>> {
        self.0.get(path).into_iter().flatten().copied()
    }

    fn find<T>(
        &self,
        path: &str,
        pick: impl Fn(FileFact<'a>) -> Option<T>,
    ) -> Result<T, ContentError> {
        let found = self.facts(path).find_map(|fact| match fact {
            FileFact::Unreadable(cause) => Some(Err(ContentError::Unreadable(cause.into()))),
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
                FileFact::Holds { name, is_folder: true } => visit(name, EntryKind::Folder),
                FileFact::Holds { name, is_folder: false } => visit(name, EntryKind::File),
                FileFact::Unreadable(cause) => return Err(ContentError::Unreadable(cause.into())),
                _ => {}
            }
        }
        Ok(())
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.find(path, |fact| if let FileFact::Size(size) = fact { Some(size) } else { None })
    }

    fn read(&self, path: &str, from: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let range = self.find(path, |fact| {
            let FileFact::Bytes { offset, bytes } = fact else { return None };
            bytes.get(from.checked_sub(offset)?.try_into().ok()?..)?.get(..into.len())
        })?;
        into.copy_from_slice(range);
        Ok(())
    }
}
