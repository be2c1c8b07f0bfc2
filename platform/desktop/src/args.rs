//! The command line.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Arg, Parser, Subcommand};
use pipit_core::Level;

use crate::net::{DEFAULT_ADDRESS, HostArgs, JoinArgs, NetworkArgs, address};
use crate::profile::Profile;
use crate::save::SaveArgs;

/// The widths and heights that a window can start with.
const WINDOW_PIXELS: RangeInclusive<i32> = 200..=8192;

/// Runs Ironlark mods on an interpreter, as they would run on a device that forbids a JIT.
///
/// With no command, it does `pipit run`.
#[derive(Parser)]
#[command(name = "pipit", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Play a session, or the built-in demo if there is no content
    ///
    /// With --ticks or --scenario it runs as fast as it can. With neither it keeps real time until
    /// Ctrl-C. Each event is one line: tick, level, mod (or `host`), realm and text.
    #[command(after_help = "\
Environment:
  PIPIT_LOG       The least level of the host's own lines: trace, debug, info (the default), warn or error
  RUST_BACKTRACE  With 1, a half that fails shows its stack. With `full`, no frame is folded

Exit status:
  0  The session ran, even if a half failed
  1  It was refused, or an expectation failed
  2  The command line is wrong")]
    Run {
        #[command(flatten)]
        args: Box<RunArgs>,
        #[command(flatten)]
        network: NetworkArgs,
    },

    /// Play a session that other machines can join, over UDP
    ///
    /// It keeps real time. Only Pipit can join it. Off loopback it prints a join token, or
    /// uses the one in PIPIT_TOKEN.
    Host(Box<HostArgs>),

    /// Join the session of a `pipit host`, with one player
    ///
    /// This machine needs the host's mods at the same versions, and runs only their client halves.
    /// A host off loopback needs its join token in PIPIT_TOKEN.
    #[command(mut_args = hiding(&["map", "gamemode", "seed", "players", "save", "resume"]))]
    Join(Box<JoinArgs>),

    /// Walk the map in a window, alone or with others
    ///
    /// With no content it plays the built-in demo. It starts the session again whenever a mod is
    /// rebuilt. It is there if Pipit was installed with `--features play`.
    #[command(after_help = "\
Controls:
  Walk  W, A, S and D, or the left stick
  Look  The mouse after a click, the arrows, or the right stick. Escape frees the mouse
  Use   E, or the pad's west button
  Quit  Ctrl+Q
Every key and button also goes to the mods' input hooks.")]
    Play(Box<PlayArgs>),

    #[command(flatten)]
    Author(crate::author::Command),

    /// Write a content root as one file, which a device reads in place from flash
    ///
    /// It holds each mod without its sources and build folders, with its halves unchanged and its
    /// schema compiled, and `config/server.toml`. The same content always gives the same bytes.
    Pack(PackArgs),

    /// Play a recording again, and name the first event that differs
    ///
    /// A recording holds its mods, inputs, budgets and physics, so it needs no other file, unless a
    /// flight recorder made it. The exit status is 1 if an event differs. One that a crash has cut
    /// short replays up to its end.
    Replay(crate::replay::ReplayArgs),
}

#[derive(Parser)]
pub(crate) struct PackArgs {
    /// The folder that holds `workshop/`
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(crate) content: PathBuf,

    /// The pack to write. An old one is replaced only once the new one is complete
    #[arg(long, value_name = "FILE")]
    pub(crate) output: PathBuf,
}

#[derive(Parser)]
pub(crate) struct RunArgs {
    /// The folder that holds `workshop/`, or a pack [default: the one that you are in, or `[content] root`]
    #[arg(long, value_name = "DIR")]
    pub(crate) content: Option<PathBuf>,

    /// The server configuration [default: `config/server.toml` in DIR, or in the current folder]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,

    /// The map to load, as `author:mod`
    #[arg(long, value_name = "ID")]
    pub(crate) map: Option<String>,

    /// The mod that is the gamemode, as `author:mod`
    #[arg(long, value_name = "ID")]
    pub(crate) gamemode: Option<String>,

    /// Script the players, and check what comes of it
    #[arg(long, value_name = "FILE")]
    pub(crate) scenario: Option<PathBuf>,

    /// Stop once tick N has passed and the scenario has ended
    #[arg(long, value_name = "N")]
    pub(crate) ticks: Option<u64>,

    /// Join N idle players, named player1, player2 and so on
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) players: u32,

    /// The device whose limits apply: desktop, handheld, micro, or a file of your own
    #[arg(long, value_name = "NAME", default_value = "desktop", value_parser = Profile::parse)]
    pub(crate) profile: Profile,

    /// Where random bytes and event ids come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,

    /// Write a trace of every hook, queue and shed, to open in Perfetto
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,

    /// Draw where the fuel goes as an SVG, and print the ten dearest functions
    #[arg(long, value_name = "FILE")]
    pub(crate) flamegraph: Option<PathBuf>,

    /// Print JSON Lines. The last is the summary
    #[arg(long)]
    pub(crate) json: bool,

    /// Exit with 1 if a mod is skipped or a half fails
    #[arg(long)]
    pub(crate) strict: bool,

    /// Write a recording of the session, for `pipit replay`
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) saves: SaveArgs,
}

#[derive(Parser)]
#[cfg_attr(not(feature = "play"), allow(dead_code, reason = "every build has the same --help"))]
pub(crate) struct PlayArgs {
    /// The folder that holds `workshop/`, or a pack [default: the one that you are in, or `[content] root`]
    #[arg(long, value_name = "DIR")]
    pub(crate) content: Option<PathBuf>,

    /// The server configuration [default: `config/server.toml` in DIR, or in the current folder]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,

    /// The map to load, as `author:mod`
    #[arg(long, value_name = "ID", conflicts_with = "join")]
    pub(crate) map: Option<String>,

    /// The mod that is the gamemode, as `author:mod`
    #[arg(long, value_name = "ID", conflicts_with = "join")]
    pub(crate) gamemode: Option<String>,

    /// Also join N idle players, named player1, player2 and so on
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "join")]
    pub(crate) players: u32,

    /// The device whose limits apply: desktop, handheld, micro, or a file of your own
    #[arg(long, value_name = "NAME", default_value = "desktop", value_parser = Profile::parse)]
    pub(crate) profile: Profile,

    /// Where random bytes and event ids come from
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "join")]
    pub(crate) seed: u64,

    /// Your player's name [default: `player`, or with --join `guest` and a number]
    #[arg(long)]
    pub(crate) name: Option<String>,

    /// Let other machines join, as `pipit host` does [default address: 127.0.0.1:4747]
    #[arg(long, value_name = "ADDRESS", value_parser = address, conflicts_with = "join")]
    #[arg(num_args = 0..=1, default_missing_value = DEFAULT_ADDRESS)]
    pub(crate) host: Option<SocketAddr>,

    /// Join a host, as `pipit join` does
    #[arg(long, value_name = "ADDRESS", value_parser = address, conflicts_with_all = ["save", "resume"])]
    pub(crate) join: Option<SocketAddr>,
    #[command(flatten)]
    pub(crate) saves: SaveArgs,

    /// The size that the window starts with
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = window_size)]
    pub(crate) size: (i32, i32),
}

/// For the flags of `pipit run` that a command refuses. They still parse, so that it can say why.
fn hiding(flags: &'static [&str]) -> impl Fn(Arg) -> Arg {
    |flag| {
        let is_refused = flags.contains(&flag.get_id().as_str());
        flag.hide(is_refused)
    }
}

fn window_size(text: &str) -> Result<(i32, i32), String> {
    let pixels = |text: &str| text.parse().ok().filter(|it| WINDOW_PIXELS.contains(it));
    let size = text.split_once('x').and_then(|(width, height)| pixels(width).zip(pixels(height)));
    let (least, most) = WINDOW_PIXELS.into_inner();
    size.ok_or_else(|| format!("write it as `1280x720`, with each from {least} to {most}"))
}

/// The level that `PIPIT_LOG` asks for.
pub(crate) fn host_level() -> Result<Level, String> {
    let Some(wanted) = std::env::var_os("PIPIT_LOG").filter(|wanted| !wanted.is_empty()) else {
        return Ok(Level::Info);
    };
    let mut levels =
        [Level::Trace, Level::Debug, Level::Info, Level::Warn, Level::Error].into_iter();
    levels
        .find(|level| wanted.eq_ignore_ascii_case(level.name()))
        .ok_or_else(|| "PIPIT_LOG must be trace, debug, info, warn or error".into())
}
