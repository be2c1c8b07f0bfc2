//! Compiles one mod's schema, which is untrusted.

use std::cell::{Cell, RefCell};
use std::iter;

use miette::Diagnostic as Report;
use pipit_core::platform::{ContentError, read_file};
use pipit_core::{Diagnostic, Limits, document};
use prost_reflect::prost_types::FileDescriptorProto;
use protox::Compiler;
use protox::file::{File, FileResolver, GoogleFileResolver};

use super::SOURCE;
use super::imports::{WAYS_MAX, has_few_ways};
use crate::folder::SharedContent;

const OPTIONS: &str = "ironlark/options.proto";
/// Files that one schema is made of.
const FILES_MAX: u32 = 64;
/// Of its files together. Some of the compiler's checks take quadratic time.
const BYTES_MAX: usize = 256 << 10;
/// How deeply brackets and the parts of a dotted name nest in one. The compiler recurses on each.
const NESTING_MAX: u32 = 32;
/// Faults that are reported of one schema.
const FAULTS_MAX: usize = 101;

/// A descriptor set, or at least one fault.
pub(super) type Compiled = Result<Vec<u8>, Vec<Diagnostic>>;

pub(super) fn compile(content: &SharedContent, folder: String) -> Compiled {
    // As the SDK names it.
    let name = format!("{}/{SOURCE}", folder.trim_start_matches("workshop/"));
    let sources = Sources {
        content: content.clone(),
        folder,
        opened: Cell::new(0),
        bytes: Cell::new(0),
        parsed: RefCell::default(),
        has_places: false,
    };
    let attempt = |has_places| {
        let mut compiler = Compiler::with_file_resolver(Sources { has_places, ..sources.clone() });
        compiler.include_imports(true).open_file(&name)?;
        Ok(compiler.encode_file_descriptor_set())
    };
    // Placing a fault scans the whole file, which for thousands of them would take minutes.
    let are_few =
        |error: &protox::Error| error.related().into_iter().flatten().count() < FAULTS_MAX;
    let compiled =
        attempt(false).or_else(|error| if are_few(&error) { attempt(true) } else { Err(error) });
    compiled.map_err(|error| sources.locate(&error))
}

/// The files that one mod's schema can import.
#[derive(Clone)]
struct Sources {
    content: SharedContent,
    folder: String,
    opened: Cell<u32>,
    bytes: Cell<usize>,
    parsed: RefCell<Vec<FileDescriptorProto>>,
    /// Whether a fault in the types gets its line.
    has_places: bool,
}

impl Sources {
    /// A file is named from `workshop/`, or else from the mod's folder.
    fn path_of(&self, name: &str) -> Option<String> {
        let stays_inside = name
            .split('/')
            .all(|step| !matches!(step, "" | "." | "..") && !step.contains(['\\', ':']));
        let shared = || Some(format!("workshop/{name}")).filter(|it| self.content.size(it).is_ok());
        stays_inside.then(|| shared().unwrap_or_else(|| format!("{}/{name}", self.folder)))
    }

    fn text(&self, path: &str) -> Result<String, ContentError> {
        Ok(document::decode(&read_file(&*self.content, path, Limits::DESKTOP.text_file_bytes_max)?)
            .into_owned())
    }

    fn parse(&self, name: &str, text: &str) -> Result<File, protox::Error> {
        let file = File::from_source(name, text)?;
        if self.has_places {
            return Ok(file);
        }
        let mut bare = file.file_descriptor_proto().clone();
        bare.source_code_info = None;
        Ok(File::from_file_descriptor_proto(bare))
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
            return File::from_source(name, include_str!("../../proto/ironlark/options.proto"));
        } else if name.starts_with("google/protobuf/") {
            return GoogleFileResolver::new().open_file(name);
        }
        match self.path_of(name).map(|path| self.text(&path)) {
            None | Some(Err(ContentError::Missing)) => Err(protox::Error::file_not_found(name)),
            Some(Err(cause)) => Err(refuse(format!("cannot be read: {cause}"))),
            Some(Ok(text)) if nesting(&text) > NESTING_MAX => {
                Err(refuse(format!("nests deeper than the limit of {NESTING_MAX}")))
            }
            Some(Ok(text)) if self.bytes.get() + text.len() > BYTES_MAX => {
                Err(refuse(format!("is past the limit of {BYTES_MAX} bytes in one schema")))
            }
            Some(Ok(text)) => {
                self.bytes.set(self.bytes.get() + text.len());
                let (file, mut parsed) = (self.parse(name, &text)?, self.parsed.borrow_mut());
                parsed.push(file.file_descriptor_proto().clone());
                has_few_ways(&parsed).then_some(file).ok_or_else(|| {
                    refuse(format!(
                        "closes a circle of public imports, or passes the limit of {WAYS_MAX} ways through them"
                    ))
                })
            }
        }
    }
}

/// The deepest that brackets and dots nest, outside strings and comments.
fn nesting(text: &str) -> u32 {
    let (mut rest, mut depth, mut deepest) = (text, 0u32, 0);
    // Within one name, whose parts can have spaces, comments and parentheses between them.
    let mut dots = 0;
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
            '.' => dots += 1,
            _ => {}
        }
        if "{}[]<>;,:=".contains(first) {
            dots = 0;
        }
        deepest = deepest.max(depth + dots);
    }
    deepest
}
