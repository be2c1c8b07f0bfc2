//! Writes a pack of growing mods to standard output, for `platform/c/check`.

use std::error::Error;
use std::io::{self, Write};

use pipit_core::{Limits, Pack};
use pipit_tests::{Grower, Workshop};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [profile, seed] = &arguments[..] else { return Err("usage: growing PROFILE SEED".into()) };
    let (_, limits) =
        Limits::PROFILES.iter().find(|it| it.0 == profile).ok_or("no such profile")?;
    let mods = Grower::as_mods(&Grower::random_set(seed.parse()?, limits));
    Ok(io::stdout().write_all(&Pack::build(&Workshop::of(mods).content)?)?)
}
