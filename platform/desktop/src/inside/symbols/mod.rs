//! From a site in a half's file to its functions, files and lines.
//!
//! All of it comes from a mod, so nothing here fails: what cannot be read is not known.

mod debug_file;
mod dwarf;
mod module;
mod sources;

use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use debug_file::{DEBUG_SUFFIX, strip};
use dwarf::Dwarf;
use module::Module;
use pipit_core::platform::probe::Step;
use pipit_core::{Escaped, Side};
use serde::Serialize;
use sources::Sources;

/// A longer name or path is cut.
const TEXT_BYTES_MAX: usize = 240;

/// One function on the stack.
#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Frame {
    pub(super) function: Arc<str>,
    /// From the content root if it is the mod's own, and otherwise from its package.
    pub(super) file: Option<Arc<str>>,
    pub(super) line: Option<u32>,
    column: Option<u32>,
    /// In the half's file. An import has none.
    offset: Option<u32>,
    #[serde(rename = "own")]
    pub(super) is_own: bool,
    /// Whether the compiler has put it into the next frame's function.
    #[serde(rename = "inlined")]
    pub(super) is_inlined: bool,
}

pub(super) struct Symbols {
    modules: Vec<(Module, Option<Dwarf>)>,
    sources: Sources,
    /// Why there are no lines, if there are none.
    pub(super) lack: Option<String>,
    known: HashMap<u32, Arc<[Frame]>>,
}

impl Symbols {
    /// Takes what the file lacks from the author's build, if that is in one of the `roots`.
    pub(super) fn new(file: &[u8], mod_id: &str, side: Side, roots: &[PathBuf]) -> Self {
        let (mut modules, mut sources) = (Module::all_in(file), Sources::of(mod_id, roots));
        let mut lack = None;
        if modules.iter().all(|module| module.debug_sections.is_empty()) {
            let found = debug_file::find(&modules, mod_id, side, roots);
            match found {
                Ok((described, beside)) => {
                    modules.iter_mut().zip(described).for_each(|(it, other)| it.learn_from(other));
                    sources = beside;
                }
                Err(cause) => lack = Some(cause),
            }
        }
        let modules = modules.into_iter().map(|mut module| {
            let dwarf = Dwarf::read(std::mem::take(&mut module.debug_sections));
            let refuse = |cause| lack = Some(format!("its line tables cannot be read: {cause}"));
            (module, dwarf.map_err(refuse).ok().flatten())
        });
        Self { modules: modules.collect(), sources, lack, known: HashMap::new() }
    }

    /// The content root in which the mod's own files are.
    pub(super) fn root(&self) -> &Path {
        &self.sources.root
    }

    /// From the innermost. All but the last were inlined.
    pub(super) fn frames(&mut self, site: u32) -> Arc<[Frame]> {
        if let Some(frames) = self.known.get(&site) {
            return frames.clone();
        }
        let Self { modules, sources, known, .. } = self;
        let mut frames = Vec::new();
        if let Some((module, dwarf)) = modules.iter().find(|(module, _)| module.has(site)) {
            let bare = Frame { offset: Some(site), ..Frame::named(module.name_at(site)) };
            for place in dwarf.iter().flat_map(|it| it.places(site - module.code.start)) {
                let (file, is_own) = place.file.map(|path| sources.find(&path)).unzip();
                frames.push(Frame {
                    function: place.function.unwrap_or_else(|| bare.function.clone()),
                    file,
                    line: place.line,
                    column: place.column,
                    is_own: is_own == Some(true),
                    is_inlined: true,
                    ..bare.clone()
                });
            }
            match frames.last_mut() {
                Some(outermost) => outermost.is_inlined = false,
                None => frames.push(bare),
            }
        }
        known.entry(site).or_insert(frames.into()).clone()
    }

    /// What it calls, if that is an import.
    pub(super) fn import_at(&self, site: u32) -> Option<Frame> {
        let (module, steps) = self.steps_from(site)?;
        module.imports.get(steps.first()?.callee? as usize).cloned().map(Frame::named)
    }

    pub(super) fn bulk_at(&self, site: u32) -> Option<&'static str> {
        self.steps_from(site)?.1.first()?.bulk
    }

    /// The steps of the block that starts there.
    pub(super) fn block(&self, site: u32) -> Vec<Step> {
        let steps = self.steps_from(site).map_or(&[][..], |(_, steps)| steps);
        steps.chunk_by(|_, next| !next.starts_block).next().unwrap_or_default().into()
    }

    pub(super) fn all_steps(&self) -> Vec<Step> {
        self.modules.iter().flat_map(|(module, _)| module.steps.iter().copied()).collect()
    }

    fn steps_from(&self, site: u32) -> Option<(&Module, &[Step])> {
        let (module, _) = self.modules.iter().find(|(module, _)| module.has(site))?;
        let index = module.steps.binary_search_by_key(&site, |step| step.site).ok()?;
        Some((module, &module.steps[index..]))
    }
}

impl Frame {
    fn named(function: Arc<str>) -> Self {
        let (file, line, column, offset) = (None, None, None, None);
        Self { function, file, line, column, offset, is_own: false, is_inlined: false }
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Escaped(&self.function).fmt(f)?;
        match (&self.file, self.offset) {
            (Some(file), _) => write!(f, " at {}", Escaped(file))?,
            (None, Some(offset)) => write!(f, " at {offset:#x}")?,
            (None, None) => {}
        }
        self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))
    }
}

/// A function's name as its author wrote it, without the hash that the compiler adds.
fn demangled(name: &str) -> Arc<str> {
    shortened(format_args!("{:#}", rustc_demangle::demangle(name)))
}

/// Stops at the limit, since a short mangled name can stand for a very long one.
fn shortened(text: impl Display) -> Arc<str> {
    struct Cutter(String);

    impl Write for Cutter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fitting = &text[..text.floor_char_boundary(TEXT_BYTES_MAX - self.0.len())];
            self.0.push_str(fitting);
            if fitting.len() == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut cutter = Cutter(String::new());
    if write!(cutter, "{text}").is_err() {
        cutter.0.push('…');
    }
    cutter.0.into()
}
