//! The commands that take a mod from an empty folder to a green test.

mod build;
mod check;
pub(crate) mod console;
pub(crate) mod files;
mod ironlark;
mod new;
mod problem;
mod root;
mod sources;
mod test;

use clap::Subcommand;

use crate::error::Error;

#[derive(Subcommand)]
pub(crate) enum Command {
    New(new::NewArgs),
    Build(Box<build::BuildArgs>),
    Check(Box<check::CheckArgs>),
    Test(Box<test::TestArgs>),
}

impl Command {
    pub(crate) fn run(&self) -> Result<(), Error> {
        match self {
            Self::New(args) => new::new(args),
            Self::Build(args) => build::build(args),
            Self::Check(args) => check::check(args),
            Self::Test(args) => test::test(args),
        }
    }
}

fn mod_id(text: &str) -> Result<String, String> {
    pipit_core::inspect::check_mod_id(text).map(|()| text.into())
}
