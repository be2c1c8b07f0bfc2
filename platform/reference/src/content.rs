//! Content that is all in memory or in flash.

use alloc::{borrow::Cow, collections::BTreeMap, format, string::String};
use core::ops::Bound;

use pipit_core::platform::{Content, ContentError, EntryKind};

/// Files by path, such as `workshop/ada/door/mod.toml`. It lends them, so the core copies none.
#[derive(Debug, Clone, Default)]
pub struct MemoryContent(BTreeMap<String, Cow<'static, [u8]>>);

impl MemoryContent {
    /// Adds a file, or replaces it.
    pub fn insert(&mut self, path: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) {
        self.0.insert(path.into(), bytes.into());
    }
}

impl Content for MemoryContent {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        let prefix = format!("{folder}/");
        let after = self.0.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        for inside in after.map_while(|(path, _)| path.strip_prefix(&prefix)) {
            let (name, kind) = EntryKind::first_of(inside);
            visit(name, kind);
        }
        Ok(())
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        Ok(self.lend(path).ok_or(ContentError::Missing)?.len() as u64)
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        self.0.get(path).map(|bytes| &**bytes)
    }
}
