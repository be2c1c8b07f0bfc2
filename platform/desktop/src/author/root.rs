//! Finds the content root that an author is working in.

use std::path::PathBuf;

use clap::{Args, Parser};
use pipit_core::{Diagnostic, Options, inspect};

use crate::args::RunArgs;
use crate::error::Error;
use crate::profile::Profile;
use crate::schemas::WithSchemas;
use crate::setup::Setup;

#[derive(Args, Default)]
pub(super) struct RootArgs {
    /// The folder that holds `workshop/` [default: the one that you are in, or `[content] root`]
    #[arg(long, value_name = "DIR")]
    pub(super) content: Option<PathBuf>,

    /// The device whose limits apply: desktop, handheld, micro, or a file of your own
    #[arg(long, value_name = "NAME", default_value = "desktop", value_parser = Profile::parse)]
    pub(super) profile: Profile,
}

/// The content and the options that `pipit run` would have there.
pub(super) struct Root {
    pub(super) path: PathBuf,
    pub(super) content: WithSchemas,
    pub(super) options: Options,
    pub(super) profile: Profile,
}

impl RootArgs {
    pub(super) fn find(&self) -> Result<Option<Root>, Diagnostic> {
        let (content, profile) = (self.content.clone(), self.profile.clone());
        let Setup { root, content, options, .. } =
            Setup::new(&RunArgs { content, profile, ..RunArgs::parse_from(["run"]) })?;
        Ok(root.map(|path| Root { path, content, options, profile: self.profile.clone() }))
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
}
