//! What is wrong with a file, and where.

use alloc::{boxed::Box, string::String, string::ToString};
use core::fmt;

use pipit_interp::room::NoRoom;

use crate::base::text::Escaped;
use crate::platform::ContentError;

/// A fault in a file that someone wrote. It shows as one line: `path:line:column: message`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file.
    pub path: String,
    /// Where in it, if the fault has a place.
    pub position: Option<Position>,
    /// The cause, and what to do about it.
    pub message: String,
    /// Set if the file could not be judged for want of memory, which is not its mod's fault.
    pub(crate) no_room: Option<NoRoom>,
}

/// A place in a text file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

impl Diagnostic {
    /// A fault of a file as a whole.
    pub fn new(path: &str, message: impl fmt::Display) -> Self {
        Self { path: path.into(), position: None, message: message.to_string(), no_room: None }
    }

    /// A file that could not be read, or for which the heap has no room.
    pub(crate) fn unread(path: &str, cause: impl Into<ContentError>) -> Self {
        let cause = cause.into();
        let no_room = if let ContentError::Heap(no_room) = cause { Some(no_room) } else { None };
        Self { no_room, ..Self::new(path, cause) }
    }

    /// The same fault, at byte `offset` of the file's `text`.
    pub fn at(self, text: &str, offset: usize) -> Self {
        Self { position: Some(Position::of(text, offset)), ..self }
    }
}

impl Position {
    pub(crate) fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.bytes().filter(|&byte| byte == b'\n').count() as u32 + 1;
        Self { line, column: before.chars().rev().take_while(|&it| it != '\n').count() as u32 + 1 }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Escaped(&self.path))?;
        if let Some(Position { line, column }) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", Escaped(&self.message))
    }
}

impl core::error::Error for Diagnostic {}

#[doc(hidden)]
impl From<Box<Diagnostic>> for Diagnostic {
    fn from(boxed: Box<Self>) -> Self {
        *boxed
    }
}
