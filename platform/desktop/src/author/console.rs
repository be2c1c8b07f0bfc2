//! What the author's commands print. Colours and the progress bar show only on a terminal.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pipit_core::Escaped;
use serde::Serialize;

use crate::json::json_line;

pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const HEADING: Style = Style::new().bold();
pub(crate) const ASIDE: Style = Style::new().dimmed();

/// Standard output, as text or as JSON Lines, over a progress bar.
pub(super) struct Console {
    is_json: bool,
    bar: ProgressBar,
}

impl Console {
    pub(super) fn new(is_json: bool) -> Self {
        let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { is_json, bar }
    }

    pub(super) fn progress(&self, done: usize, total: usize, doing: impl Display) {
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        self.bar.set_message(Escaped(doing).to_string());
    }

    /// Prints one of the two. A reader that has seen enough, as `head` has, is no error.
    pub(super) fn show(&self, text: impl Display, json: &impl Serialize) -> io::Result<()> {
        let written = self.bar.suspend(|| match self.is_json {
            true => json_line(&mut io::stdout(), json),
            false => writeln!(anstream::stdout(), "{text}"),
        });
        written.or_else(|it| if it.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(it) })
    }
}

/// A line on standard error, which is no part of a command's result.
pub(crate) fn note(text: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// As in "1 error" and "2 errors".
pub(super) fn counted(count: usize, noun: &str) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{count} {noun}{}", if count == 1 { "" } else { "s" }))
}
