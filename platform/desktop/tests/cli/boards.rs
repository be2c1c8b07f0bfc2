//! The same transcript from this binary, from a release build, and from both boards under QEMU.
//!
//! `PIPIT_RELEASE` is the release binary, and `FIRMWARE` the firmware's target folder.

use std::path::Path;
use std::{env, fs};

use pipit_tests::{Mod, random_mods};

use crate::support::{Desk, Outcome, PIPIT, REPOSITORY, skip};

#[track_caller]
fn assert_same_everywhere(desk: &Desk, profile: &str) {
    desk.pipit("pack --output content.pack").exits(0);
    let words = format!("run --content content.pack --scenario scenario.toml --profile {profile}");
    let expected = Outcome::of(&mut desk.command(PIPIT, &words)).exits(0).transcript();

    let (Some(release), Some(_)) = (env::var_os("PIPIT_RELEASE"), env::var_os("FIRMWARE")) else {
        assert!(env::var("CI").as_deref() != Ok("true"), "CI must run the boards");
        let why = "the boards, since PIPIT_RELEASE and FIRMWARE are not set; see docs/porting.md";
        return skip(why);
    };
    assert_eq!(Outcome::of(&mut desk.command(release, &words)).exits(0).transcript(), expected);
    for board in ["cortex-m", "cortex-a"] {
        let script = Path::new(REPOSITORY).join("platform/bare-metal/run");
        let words = format!("{board} content.pack scenario.toml {profile}+record");
        let run = Outcome::of(&mut desk.command(script, &words)).exits(0);
        assert_eq!(run.transcript(), expected, "{board}: {}", run.stdout);
        run.says(&["heap:", "peak"]).says(&["stack:"]);
        assert_eq!(desk.pipit("replay board.recording").exits(0).transcript(), expected);
    }
}

#[test]
fn the_demo() {
    assert_same_everywhere(&Desk::with_demo(), "micro");
}

#[test]
fn a_mod_that_makes_nans_and_leans_on_rounding() {
    let read = |path| fs::read(Path::new(REPOSITORY).join(path)).unwrap();
    let floats = Mod::new("test:floats")
        .file("mod.toml", read("mods/workshop/test/floats/mod.toml"))
        .file("floats_server.wasm", read("tests/guests/floats_server.wasm"));
    let desk = Desk::with([floats]);
    desk.write(
        "scenario.toml",
        "steps = [
            { expect-log = 'nans [7fc00000, 7fc00000, 7fc00000, 7fc00000]' },
            { join = 'ada' },
            { player = 'ada', walk = [3, 0, 2] },
            { wait = 200 },
            { expect-log = 'touch [' },
            { expect-log = 'hit [' },
        ]",
    );
    assert_same_everywhere(&desk, "micro");
}

#[test]
fn random_mods_with_both_halves() {
    let turn = "{ player = 'ada', press = 'key:f' }, { player = 'bo', walk = [2, 0, 1] },
        { player = 'ada', use = [0, 0, 0] }, { player = 'bo', press = 'key:g' },
        { player = 'bo', place = [1, 0, 2] },";
    let steps =
        format!("{{ join = 'ada' }}, {{ join = 'bo' }}, {} {{ leave = 'ada' }}", turn.repeat(2));
    let desk = Desk::with(random_mods(0));
    desk.write("scenario.toml", format!("steps = [{steps}, {{ wait = 5 }}]"));
    assert_same_everywhere(&desk, "handheld");
}
