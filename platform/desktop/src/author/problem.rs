//! Something that is wrong with an author's files, shown in the line that it is on.

use std::fmt::{self, Display};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use pipit_core::platform::{Content, read_file};
use pipit_core::{Diagnostic, Escaped, Limits, document};
use pipit_reference::Failure;
use serde::Serialize;

use crate::error::Error;

/// A longer line is named and not shown. It would be cut anyway, and takes long to lay out.
const EXCERPT_BYTES_MAX: usize = 1000;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Severity {
    Warn,
    Error,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Problem {
    pub(super) level: Severity,
    /// From the content root.
    pub(super) path: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) column: Option<u32>,
    pub(super) text: String,
    /// Further lines of the host's own, such as a table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) details: Vec<String>,
}

impl From<&Diagnostic> for Problem {
    fn from(fault: &Diagnostic) -> Self {
        Self {
            path: Some(fault.path.clone()),
            line: fault.position.map(|at| at.line),
            column: fault.position.map(|at| at.column),
            ..Self::error(&fault.message)
        }
    }
}

/// An error has escaped whatever it quotes, so each line break in it is its own.
impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        if let Error::Scenario(Failure { path, line, message, .. }) = error {
            return Self { path: Some(path), line: Some(line), ..Self::error(message) };
        }
        let text = error.to_string();
        let mut lines = text.lines().map(String::from);
        let first = lines.next().unwrap_or_default();
        Self { details: lines.collect(), ..Self::error(first) }
    }
}

impl Problem {
    pub(super) fn error(text: impl Display) -> Self {
        Self {
            level: Severity::Error,
            path: None,
            line: None,
            column: None,
            text: text.to_string(),
            details: Vec::new(),
        }
    }

    pub(super) fn warning(text: impl Display) -> Self {
        Self { level: Severity::Warn, ..Self::error(text) }
    }

    /// In the manner of a compiler, and in colour.
    pub(super) fn render(&self, content: &dyn Content) -> String {
        let level = if self.level == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(Escaped(&self.text).to_string()));
        if let Some(path) = self.path.as_ref().map(|path| Escaped(path).to_string()) {
            group = match self.line.zip(self.excerpt(content)) {
                Some((line, (text, span))) => {
                    let snippet = Snippet::source(text).path(path).line_start(line as usize);
                    group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
                }
                None => group.element(Origin::path(self.place(&path).to_string())),
            };
        }
        let details = self.details.iter().map(|line| format!("\n{}", Escaped(line)));
        Renderer::styled().render(&[group]) + &details.collect::<String>()
    }

    fn place(&self, path: &str) -> impl Display {
        fmt::from_fn(move |f| {
            Escaped(path).fmt(f)?;
            self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))
        })
    }

    /// The line, and the word in it that the problem starts at, or else all of it.
    fn excerpt(&self, content: &dyn Content) -> Option<(String, Range<usize>)> {
        let bytes_max = Limits::DESKTOP.text_file_bytes_max;
        let bytes = read_file(content, self.path.as_ref()?, bytes_max).ok()?;
        let file = document::decode(&bytes);
        let line = file.split('\n').nth(self.line?.checked_sub(1)? as usize)?;
        let line = Some(line).filter(|line| line.len() <= EXCERPT_BYTES_MAX)?;
        // One character for one, so that the column stays true.
        let is_unsafe = |it: char| it != '\t' && !Escaped(it).to_string().chars().eq([it]);
        let line = line.replace(is_unsafe, "\u{fffd}");

        let span = match self.column {
            None => line.len() - line.trim_start().len()..line.len(),
            Some(column) => {
                let start = line.chars().take(column as usize - 1).map(char::len_utf8).sum();
                start..start + word_bytes(&line[start..])
            }
        };
        Some((line, span))
    }
}

/// The length of the quoted string, or else the bare word, that `text` starts with.
fn word_bytes(text: &str) -> usize {
    let end = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].find(quote).map(|inside| inside + 2),
        _ => text.find(|it: char| !it.is_alphanumeric() && !"-_.".contains(it)),
    };
    end.unwrap_or(text.len())
}

/// On one line, as `path:line:column: text`.
impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", self.place(path))?;
        }
        Escaped(&self.text).fmt(f)
    }
}
