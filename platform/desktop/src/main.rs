//! The `pipit` command.

mod args;
mod demo;
mod folder;
mod heap;
mod output;
mod run;
mod schemas;
mod setup;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};

fn main() -> ExitCode {
    let Command::Run(args) =
        Cli::parse().command.unwrap_or_else(|| Command::Run(args::RunArgs::parse_from(["run"])));
    match run::run(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If even this cannot be written, the status still tells.
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}
