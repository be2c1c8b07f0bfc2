//! Several contents as one.

use alloc::vec::Vec;
use core::ops::Deref;

use super::content::{Content, ContentError, EntryKind};

/// Several contents as one root, such as a game's own pack and those that were downloaded.
///
/// A mod comes whole from the last layer that has its `mod.toml`, so an update leaves nothing of the
/// old version behind. Any other file comes from the last layer that has it. A listing can name
/// something once for each layer.
///
/// ```
/// # fn load(base: &[u8], download: &[u8]) -> Result<(), pipit_core::PackError> {
/// use pipit_core::{Pack, platform::{Content, Layers}};
///
/// let packs = [Pack::open(base)?, Pack::open(download)?];
/// let root = Layers(packs.iter().collect());
/// let manifest = root.lend("workshop/ada/door/mod.toml");
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
pub struct Layers<C>(pub Vec<C>);

impl<C: Deref<Target: Content>> Layers<C> {
    /// The layers in which a path is looked for.
    fn over(&self, path: &str) -> &[C] {
        let mut manifest = heapless::String::<256>::new();
        let mut parts = path.split('/');
        let is_in_a_mod = match [(); 3].map(|()| parts.next()) {
            [Some("workshop"), Some(author), Some(name)] => {
                ["workshop/", author, "/", name, "/mod.toml"]
                    .into_iter()
                    .all(|part| manifest.push_str(part).is_ok())
            }
            _ => false,
        };
        let owner =
            self.0.iter().rposition(|it| is_in_a_mod && self.0.len() > 1 && has(&**it, &manifest));
        owner.map_or(&self.0, |index| &self.0[index..=index])
    }

    fn holder(&self, path: &str) -> Result<&C::Target, ContentError> {
        match self.over(path) {
            [only] => Ok(only),
            all => {
                all.iter().map(|it| &**it).rfind(|it| has(*it, path)).ok_or(ContentError::Missing)
            }
        }
    }
}

/// A file that cannot be read still hides those below it.
fn has(content: &(impl Content + ?Sized), path: &str) -> bool {
    content.size(path) != Err(ContentError::Missing)
}

impl<C: Deref<Target: Content>> Content for Layers<C> {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        let mut outcome = Err(ContentError::Missing);
        for layer in self.over(folder) {
            match layer.list(folder, visit) {
                Err(ContentError::Missing) => {}
                listed => outcome = Ok(listed?),
            }
        }
        outcome
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.holder(path)?.size(path)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        self.holder(path)?.read(path, offset, into)
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        self.holder(path).ok()?.lend(path)
    }

    fn modified(&self, path: &str) -> Option<u64> {
        self.holder(path).ok()?.modified(path)
    }
}
