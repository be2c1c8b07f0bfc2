//! The `pipit` command.

mod args;
mod author;
mod contain;
mod demo;
mod error;
mod folder;
mod heap;
mod inside;
mod interrupt;
mod json;
mod lens;
mod near_miss;
mod net;
mod outfile;
mod output;
mod overlay;
mod pack;
mod payloads;
#[cfg(feature = "play")]
mod play;
mod post;
mod profile;
mod record;
mod replay;
mod run;
mod save;
mod schemas;
mod setup;
mod stand_ins;
mod summary;
mod trace;
mod vorbis;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command, RunArgs};

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        None => run::run(&RunArgs::parse_from(["run"])),
        Some(Command::Run { args, network }) => net::run(&args, &network),
        Some(Command::Host(args)) => net::host(&args),
        Some(Command::Join(args)) => net::join(&args),
        #[cfg(feature = "play")]
        Some(Command::Play(args)) => play::play(*args),
        #[cfg(not(feature = "play"))]
        Some(Command::Play(_)) => Err(error::Error::NoPlay),
        Some(Command::Author(command)) => command.run(),
        Some(Command::Pack(args)) => pack::pack(&args),
        Some(Command::Replay(args)) => replay::replay(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If even this cannot be written, the status still tells.
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}
