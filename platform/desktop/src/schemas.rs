//! Compiles each `protocol.proto` whose `protocol.pb` is missing or stale.
//!
//! The result stays in memory: content may be read-only, and running a mod should not change it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::{iter, slice};

use miette::Diagnostic as Report;
use pipit_core::platform::{Content, ContentError, EntryKind, read_file};
use pipit_core::{Diagnostic, Limits, document};
use protox::Compiler;
use protox::file::{File, FileResolver, GoogleFileResolver};

const SOURCE: &str = "protocol.proto";
const OPTIONS: &str = "ironlark/options.proto";
/// Files that one schema is made of.
const FILES_MAX: u32 = 64;
/// How deeply brackets nest in one. The parser recurses on each.
const NESTING_MAX: u32 = 32;
/// Faults that are reported of one schema.
const FAULTS_MAX: usize = 101;

/// A descriptor set, or at least one fault.
type Compiled = Result<Vec<u8>, Vec<Diagnostic>>;

/// Content in which every schema is up to date.
#[derive(Clone)]
pub(crate) struct WithSchemas {
    inner: Rc<dyn Content>,
    /// By the path of a `protocol.pb`.
    compiled: BTreeMap<String, Compiled>,
}

impl WithSchemas {
    pub(crate) fn new(inner: Rc<dyn Content>, limits: &Limits) -> Self {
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
            if inner.size(&built).is_err()
                || sources.map(|source| inner.modified(&source)).max().flatten()
                    > inner.modified(&built)
            {
                compiled.insert(built, compile(&inner, folder));
            }
        }
        Self { inner, compiled }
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

fn compile(content: &Rc<dyn Content>, folder: String) -> Compiled {
    let sources = Sources { content: content.clone(), folder, opened: Cell::new(0) };
    let mut compiler = Compiler::with_file_resolver(sources.clone());
    compiler
        .include_imports(true)
        .include_source_info(true)
        .open_file(SOURCE)
        .map_err(|error| sources.locate(&error))?;
    Ok(compiler.include_source_info(false).encode_file_descriptor_set())
}

/// The files that one mod's schema can import.
#[derive(Clone)]
struct Sources {
    content: Rc<dyn Content>,
    folder: String,
    opened: Cell<u32>,
}

impl Sources {
    /// Another mod's schema is named from `workshop/`, and any other file from the mod's folder.
    fn path_of(&self, name: &str) -> Option<String> {
        let steps: Vec<_> = name.split('/').collect();
        let shared = Some(format!("workshop/{name}"))
            .filter(|path| matches!(steps[..], [_, _, SOURCE]) && self.content.size(path).is_ok());
        let stays_inside = steps
            .iter()
            .all(|step| !matches!(*step, "" | "." | "..") && !step.contains(['\\', ':']));
        stays_inside.then(|| shared.unwrap_or_else(|| format!("{}/{name}", self.folder)))
    }

    fn text(&self, path: &str) -> Result<String, ContentError> {
        Ok(document::decode(&read_file(&*self.content, path, Limits::DESKTOP.text_file_bytes_max)?)
            .into_owned())
    }

    /// The compiler goes on past a fault, and relates the later ones of that file to the first.
    fn locate(&self, error: &protox::Error) -> Vec<Diagnostic> {
        let path =
            self.path_of(error.file().unwrap_or(SOURCE)).unwrap_or_else(|| self.folder.clone());
        let text = self.text(&path);
        let locate = |report: &dyn Report| {
            let help = report.help().map(|help| format!("; {help}")).unwrap_or_default();
            let diagnostic = Diagnostic::new(&path, format_args!("{report}{help}"));
            match (report.labels().and_then(Iterator::last), &text) {
                (Some(label), Ok(text)) => diagnostic.at(text, label.offset()),
                _ => diagnostic,
            }
        };
        let reports = iter::once(error as &dyn Report).chain(error.related().into_iter().flatten());
        reports.take(FAULTS_MAX).map(locate).collect()
    }
}

impl FileResolver for Sources {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let refuse =
            |cause: String| protox::Error::new(std::io::Error::other(format!("`{name}` {cause}")));
        self.opened.set(self.opened.get() + 1);
        if self.opened.get() > FILES_MAX {
            return Err(refuse(format!("is past the limit of {FILES_MAX} files in one schema")));
        } else if name == OPTIONS {
            return File::from_source(name, include_str!("../proto/ironlark/options.proto"));
        } else if name.starts_with("google/protobuf/") {
            return GoogleFileResolver::new().open_file(name);
        }
        match self.path_of(name).map(|path| self.text(&path)) {
            None | Some(Err(ContentError::Missing)) => Err(protox::Error::file_not_found(name)),
            Some(Err(cause)) => Err(refuse(format!("cannot be read: {cause}"))),
            Some(Ok(text)) if nesting(&text) > NESTING_MAX => {
                Err(refuse(format!("nests deeper than the limit of {NESTING_MAX}")))
            }
            Some(Ok(text)) => File::from_source(name, &text),
        }
    }
}

/// The deepest that brackets nest, outside strings and comments.
fn nesting(text: &str) -> u32 {
    let (mut rest, mut depth, mut deepest) = (text, 0u32, 0);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let past = |end: &str, from| {
            after.get(from..).and_then(|tail| tail.split_once(end)).map_or("", |(_, tail)| tail)
        };
        rest = match first {
            '/' if after.starts_with('/') => past("\n", 0),
            '/' if after.starts_with('*') => past("*/", 1),
            '#' => past("\n", 0),
            '"' | '\'' => {
                let mut is_escaped = false;
                let closes = |it: char| {
                    let closes = it == '\n' || it == first && !is_escaped;
                    is_escaped = it == '\\' && !is_escaped;
                    closes
                };
                after.split_once(closes).map_or("", |(_, tail)| tail)
            }
            _ => after,
        };
        match first {
            '{' | '[' | '<' => depth += 1,
            '}' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
