//! Why the command does not exit with 0.

use std::{fmt, io};

use pipit_core::{Diagnostic, JoinError, LoadError, SaveError};
use pipit_reference::Failure;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    File(#[from] Diagnostic),
    #[error("{0}")]
    Refused(#[from] LoadError),
    #[error("the session cannot be saved: {0}")]
    Unsavable(#[from] SaveError),
    #[error("--players: {0}")]
    Players(#[from] JoinError),
    #[error("{0}{last_lines}", last_lines = last_lines(.0))]
    Scenario(#[from] Failure),
    #[error("{0}")]
    Network(String),
    #[error("parted from the host: {0}")]
    Parted(#[from] pipit_core::net::Parting),
    #[error("the run was interrupted before its scenario ended")]
    Interrupted,
    #[error("--strict: {skipped} mods were skipped, and {failed} halves failed")]
    Strict { skipped: usize, failed: usize },
    #[cfg(feature = "play")]
    #[error("no window can be opened: {0}; `pipit run` plays without one")]
    Window(String),
    #[cfg(not(feature = "play"))]
    #[error(
        "this `pipit` was built without its window; install it again with `--features play`, as in
  cargo install --locked --path platform/desktop --features play
On Debian and Ubuntu, first install pkg-config, libasound2-dev and libudev-dev."
    )]
    NoPlay,
    /// The details have been printed.
    #[error("{0}")]
    Verdict(String),
    #[error("the output cannot be written: {0}")]
    Output(#[from] io::Error),
}

fn last_lines(failure: &Failure) -> impl fmt::Display {
    fmt::from_fn(|f| {
        let heading = failure.last_lines.first().map(|_| "\nthe last lines were:");
        f.write_str(heading.unwrap_or_default())?;
        failure.last_lines.iter().try_for_each(|line| write!(f, "\n  {line}"))
    })
}

impl Error {
    pub(crate) fn exit_status(&self) -> u8 {
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }
}
