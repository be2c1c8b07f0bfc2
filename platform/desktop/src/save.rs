//! `--save` and `--resume`.

use std::path::{Path, PathBuf};

use clap::Args;
use pipit_core::platform::Platform;
use pipit_core::{Diagnostic, Escaped, Limits, LoadError, ResumeError, Save, Session};

use crate::author::console::note;
use crate::error::Error;
use crate::folder::read_kind;
use crate::outfile;

/// How long a session plays on for its open calls to end, before it is saved with them.
const PATIENCE_SECONDS: u32 = 10;

#[derive(Args, Clone, Default)]
pub(crate) struct SaveArgs {
    /// Save the session when it ends. An old save is replaced only once the new one is whole
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    /// Go on from a save, with its players. It needs the content and the profile that it was made with
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    pub(crate) resume: Option<PathBuf>,
}

/// A save that has been read.
#[derive(Clone)]
pub(crate) struct SaveFile {
    name: String,
    pub(crate) save: Save<'static>,
}

impl SaveFile {
    pub(crate) fn open(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.to_string_lossy().into_owned();
        // A command opens one save, and uses it until it exits.
        let bytes = read_kind(path, &Save::MAGIC)?.leak();
        Ok(Self { save: Save::open(bytes).map_err(|cause| Diagnostic::new(&name, cause))?, name })
    }

    /// Names the file in an error that is the save's, and the profile if another would do.
    pub(crate) fn explain(&self, error: LoadError, limits: &Limits) -> Error {
        let LoadError::Resume(cause) = error else { return error.into() };
        let saved = self
            .save
            .limits()
            .filter(|it| it != limits && matches!(cause, ResumeError::Differs(_)));
        let profile = Limits::PROFILES.iter().find(|it| Some(it.1) == saved);
        let advice = profile.map(|(name, _)| format!("; resume it with `--profile {name}`"));
        Diagnostic::new(&self.name, format_args!("{cause}{}", advice.unwrap_or_default())).into()
    }
}

/// Refuses now, and not at its end, a session that cannot be saved there.
pub(crate) fn check(
    path: &Path,
    session: &Session,
    platform: &mut dyn Platform,
) -> Result<(), Error> {
    outfile::check(path, Save::MAGIC)?;
    Ok(session.save(platform, &mut |_| {})?)
}

/// From now, tells before each step whether a save should wait for it.
pub(crate) fn waiting(session: &Session) -> impl FnMut(&Session) -> bool + use<> {
    let mut steps = 0..PATIENCE_SECONDS * session.limits().tick_rate;
    move |session| session.open_calls().next().is_some() && steps.next().is_some()
}

pub(crate) fn write(
    path: &Path,
    session: &Session,
    platform: &mut dyn Platform,
) -> Result<(), Error> {
    if session.is_over() {
        return Err(Diagnostic::new(
            &path.to_string_lossy(),
            "it is not written, since the session is over",
        )
        .into());
    }
    let bytes = to_bytes(session, platform)?;
    outfile::replace_kind(path, Save::MAGIC, &bytes)?;
    for call in session.open_calls() {
        let name = session.players().find(|it| Some(it.0) == call.player).map(|it| it.1);
        let half = match call.player {
            None => "server half".into(),
            Some(id) => format!(
                "client half for {}",
                Escaped(name.map_or_else(|| id.0.to_string(), String::from))
            ),
        };
        note(format_args!(
            "warning: {} is in the middle of a call, so its {half} restarts on resuming",
            call.mod_id
        ));
    }
    Ok(())
}

pub(crate) fn to_bytes(session: &Session, platform: &mut dyn Platform) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    session.save(platform, &mut |piece| bytes.extend_from_slice(piece))?;
    Ok(bytes)
}
