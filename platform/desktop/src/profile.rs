//! `--profile`: a kind of device by its name, or a porter's own limits from a file.

use std::path::Path;

use pipit_core::{Limits, document, inspect};

use crate::folder::read_named;

#[derive(Clone)]
pub(crate) struct Profile {
    /// As it was given.
    pub(crate) name: String,
    pub(crate) limits: Limits,
}

impl Profile {
    pub(crate) fn parse(name: &str) -> Result<Self, String> {
        let limits = match Limits::PROFILES.iter().find(|it| it.0 == name) {
            Some(&(_, limits)) => limits,
            None if name.contains(['.', '/', '\\']) => {
                let bytes = read_named(Path::new(name), Limits::DESKTOP.text_file_bytes_max);
                let bytes = bytes.map_err(|cause| cause.to_string())?;
                inspect::read_limits(name, &bytes).map_err(|fault| fault.to_string())?
            }
            None => {
                let advice = document::advice(name, Limits::PROFILES.iter().map(|it| it.0));
                return Err(format!("it is no profile, and names no `.toml` file; {advice}"));
            }
        };
        Ok(Self { name: name.into(), limits })
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self { name: "desktop".into(), limits: Limits::DESKTOP }
    }
}
