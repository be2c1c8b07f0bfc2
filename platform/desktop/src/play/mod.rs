//! `pipit play`: a whole port, with a window, speakers and a gamepad.
//!
//! It uses only the public interface of `pipit-core`. To learn from it, read in this order:
//!
//! 1. [`desktop`] puts the parts together as a `Platform`.
//! 2. [`game`] loads a session, steps it by the clock, and ends it.
//! 3. [`input`] turns keys and sticks into calls on the session.
//! 4. [`screen`] is the `Ui`, which [`picture`] draws, and [`sound`] is the `Audio`.

mod desktop;
mod game;
mod input;
mod picture;
mod screen;
mod sound;
mod source;
mod window;

use std::fmt::Display;

use pipit_core::Escaped;

use crate::args::PlayArgs;
use crate::author::console::note;
use crate::error::Error;

pub(crate) fn play(args: PlayArgs) -> Result<(), Error> {
    window::open(args.size, game::Game::new(args)?)
}

/// Tells of something that the game goes on without.
fn warn(text: impl Display) {
    note(format_args!("warning: {}", Escaped(text)));
}
