//! Finds the content root that an author is working in.

use std::path::PathBuf;

use clap::{Args, Parser};
use pipit_core::{Diagnostic, Limits, Options, inspect};

use crate::args::{RunArgs, profile};
use crate::error::Error;
use crate::schemas::WithSchemas;
use crate::setup::Setup;

#[derive(Args, Default)]
pub(super) struct RootArgs {
    /// The folder that holds `workshop/` [default: the one that you are in, or `[content] root`]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,

    /// The kind of device whose limits apply
    #[arg(long, value_name = "NAME", default_value = "desktop", value_parser = profile())]
    profile: Limits,
}

/// The content and the options that `pipit run` would have there.
pub(super) struct Root {
    pub(super) path: PathBuf,
    pub(super) content: WithSchemas,
    pub(super) options: Options,
}

impl RootArgs {
    pub(super) fn find(&self) -> Result<Option<Root>, Diagnostic> {
        let (content, profile) = (self.content.clone(), self.profile);
        let Setup { root, content, options, .. } =
            Setup::new(&RunArgs { content, profile, ..RunArgs::parse_from(["run"]) })?;
        Ok(root.map(|path| Root { path, content, options }))
    }

    pub(super) fn open(&self) -> Result<Root, Error> {
        let advice = "start a mod with `pipit new author:mod`, or name a folder with --content";
        self.find()?
            .ok_or_else(|| Error::Verdict(format!("there is no `workshop/` here; {advice}")))
    }
}

impl Root {
    /// The id of each mod, or why something that looks like one is not.
    pub(super) fn mods(&self) -> Result<Vec<Result<String, Diagnostic>>, Diagnostic> {
        inspect::list_mods(&self.content, &self.options.limits)
    }

    pub(super) fn folder_of(&self, id: &str) -> String {
        inspect::folder_of(&self.content, id)
    }

    pub(super) fn profile_name(&self) -> &'static str {
        let named = Limits::PROFILES.iter().find(|(_, limits)| *limits == self.options.limits);
        named.map_or("", |&(name, _)| name)
    }
}
