//! Compiles each `protocol.proto` whose `protocol.pb` is missing or stale.
//!
//! The result stays in memory: content may be read-only, and running a mod should not change it.

mod compile;
mod decode;
mod imports;
mod meaning;

use std::collections::{BTreeMap, BTreeSet};
use std::slice;
use std::sync::Arc;

use pipit_core::platform::{Content, ContentError, EntryKind};
use pipit_core::{Diagnostic, Limits, inspect};
use pipit_reference::MemoryContent;
use prost_reflect::DescriptorPool;

use crate::folder::SharedContent;
use crate::overlay::Overlay;
use compile::{Compiled, compile};
use decode::decode;

pub(crate) const SOURCE: &str = "protocol.proto";

/// Content in which every schema is up to date.
#[derive(Clone)]
pub(crate) struct WithSchemas {
    inner: SharedContent,
    /// By the path of a `protocol.pb`.
    compiled: BTreeMap<String, Compiled>,
}

impl WithSchemas {
    pub(crate) fn new(inner: SharedContent, limits: &Limits) -> Self {
        let inside = |folder: String, wanted| {
            // A listing may name a folder once for each file in it.
            let mut paths = BTreeSet::new();
            // The loader lists the same folders, and reports what cannot be listed.
            let _ = inner.list(&folder, &mut |name, kind| {
                paths.extend((kind == wanted).then(|| format!("{folder}/{name}")))
            });
            paths
        };
        let authors = inside("workshop".into(), EntryKind::Folder).into_iter();
        let mods = authors.flat_map(|author| inside(author, EntryKind::Folder));
        let mut compiled = BTreeMap::new();
        for folder in mods
            .filter(|folder| inner.size(&format!("{folder}/{SOURCE}")).is_ok())
            .take(limits.mods_max as usize)
        {
            let built = format!("{folder}/protocol.pb");
            let sources = inside(folder.clone(), EntryKind::File)
                .into_iter()
                .filter(|path| path.ends_with(".proto"));
            let is_older =
                sources.map(|it| inner.modified(&it)).max().flatten() > inner.modified(&built);
            let set = compile(&inner, folder);
            let fresh = set.as_deref().ok().and_then(|set| DescriptorPool::decode(set).ok());
            let is_stale = match (decode(&*inner, &built), fresh) {
                (Some(staged), Some(fresh)) => meaning::of(&staged) != meaning::of(&fresh),
                // A mod may ship a source whose imports are not installed.
                _ => is_older || inner.size(&built).is_err(),
            };
            compiled.extend(is_stale.then_some((built, set)));
        }
        Self { inner, compiled }
    }

    /// Puts files over it.
    pub(crate) fn cover_with(&mut self, files: MemoryContent) {
        self.inner = Arc::new(Overlay { below: self.inner.clone(), files });
    }

    /// Whether a `protocol.pb` that serves is in memory, and not in the content.
    pub(crate) fn is_compiled_here(&self, path: &str) -> bool {
        self.compiled.get(path).is_some_and(Result::is_ok)
    }

    /// The faults in the source, if `fault` only says that a `protocol.pb` could not be compiled.
    pub(crate) fn causes_of<'a>(&'a self, fault: &'a Diagnostic) -> &'a [Diagnostic] {
        let causes = self.compiled.get(&fault.path).and_then(|set| set.as_ref().err());
        causes.map_or(slice::from_ref(fault), Vec::as_slice)
    }

    /// The schema of the mod in `folder`, compiled now, if it has a source.
    pub(crate) fn recompile(&self, folder: &str) -> Result<Option<Vec<u8>>, Vec<Diagnostic>> {
        let source = self.inner.size(&format!("{folder}/{SOURCE}")).ok();
        source.map(|_| compile(&self.inner, folder.into())).transpose()
    }
}

/// That of a mod, with its imports, if it has one that can be read.
pub(crate) fn schema_of(content: &dyn Content, id: &str) -> Option<DescriptorPool> {
    decode(content, &format!("{}/protocol.pb", inspect::folder_of(content, id)))
}

/// The package in which a mod declares its own signals and requests.
pub(crate) fn package_of(id: &str) -> String {
    format!("mods.{}", id.replace([':', '-'], "_"))
}

impl Content for WithSchemas {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        self.inner.list(folder, visit)
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        match self.compiled.get(path) {
            Some(Ok(set)) => Ok(set.len() as u64),
            Some(Err(causes)) => {
                Err(ContentError::Unreadable(format!("it cannot be compiled: {}", causes[0])))
            }
            None => self.inner.size(path),
        }
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let Some(Ok(set)) = self.compiled.get(path) else {
            return self.inner.read(path, offset, into);
        };
        into.copy_from_slice(&set[offset as usize..][..into.len()]);
        Ok(())
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        self.compiled.get(path).map_or_else(|| self.inner.lend(path), |set| set.as_deref().ok())
    }

    fn modified(&self, path: &str) -> Option<u64> {
        self.inner.modified(path)
    }
}
