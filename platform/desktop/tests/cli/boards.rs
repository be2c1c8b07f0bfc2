//! The same transcript from this binary, from a release build, and from both boards under QEMU.

use std::path::Path;
use std::{env, fs};

use pipit_core::Limits;
use pipit_tests::{Boards, GROWING_TICKS, Grower, Mod, random_mods};

use crate::support::{Desk, Outcome, REPOSITORY, skip};

const NO_BOARDS: &str =
    "the boards, since PIPIT_RELEASE and FIRMWARE are not set; see docs/porting.md";

#[track_caller]
pub(crate) fn assert_same_everywhere(desk: &Desk, profile: &str) {
    desk.pipit("pack --output content.pack").exits(0);
    let words = format!("run --content content.pack --scenario scenario.toml --profile {profile}");
    let transcript = u64::from_str_radix(&desk.pipit(&words).exits(0).transcript(), 16).unwrap();
    let Some(boards) = Boards::find() else { return skip(NO_BOARDS) };
    let [pack, scenario] = ["content.pack", "scenario.toml"].map(|file| desk.read(file));
    boards.assert_agree(&pack, &scenario, profile, transcript);
}

#[test]
fn the_scenario_of_the_example_in_c() {
    let desk = Desk::with_demo();
    desk.write("scenario.toml", include_str!("../../../c/example/scenario.toml"));
    assert_same_everywhere(&desk, "micro");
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

/// `GROWTH_SEEDS` is how many sets to play under each profile.
#[test]
fn growing_mods_on_a_heap_of_their_sum_and_a_twentieth() {
    let Some(boards) = Boards::find() else { return skip(NO_BOARDS) };
    let seeds = env::var("GROWTH_SEEDS").map_or(3, |count| count.parse().unwrap());
    let scenario =
        format!("steps = [{{ join = 'ada' }}, {{ join = 'bo' }}, {{ wait = {GROWING_TICKS} }}]");
    // The Cortex-M4 has only half of what `handheld` may take.
    let profiles = [
        ("micro", Limits::MICRO, &["cortex-m", "cortex-a"][..]),
        ("handheld", Limits::HANDHELD, &["cortex-a"]),
    ];
    for (profile, limits, which) in profiles {
        for seed in 1..=seeds {
            eprintln!("seed {seed} under {profile}");
            let desk = Desk::with(Grower::as_mods(&Grower::random_set(seed, &limits)));
            desk.write("scenario.toml", &scenario);
            desk.pipit("pack --output content.pack").exits(0);
            let words = "run --content content.pack --scenario scenario.toml --json --profile";
            let summary = desk.pipit(&format!("{words} {profile}")).exits(0).summary();
            let sum = summary["memory_sum_bytes"].as_u64().unwrap();
            let transcript = u64::from_str_radix(summary["transcript"].as_str().unwrap(), 16);
            let (pack, heap) = (desk.read("content.pack"), format!("+heap={}", sum + sum / 20));
            boards.assert_agree_on(
                which,
                &heap,
                &pack,
                scenario.as_bytes(),
                profile,
                transcript.unwrap(),
            );
        }
    }
}

#[test]
fn a_save_goes_from_a_board_to_the_desktop_and_back() {
    let Some(boards) = Boards::find() else { return skip(NO_BOARDS) };
    let desk = Desk::with_demo();
    let first = "{ join = 'ada' }, { join = 'bo' }, { wait = 9 }, { player = 'ada', place = [2, 0, 2] },
        { player = 'ada', use = [2, 1.3, 0.4] }, { player = 'bo', place = [0, 3, -5] }, { wait = 9 }";
    let second = "{ wait = 50 }, { player = 'bo', press = 'key:f' }, { expect-log = 'banked' }";
    for (name, steps) in
        [("first", first), ("second", second), ("both", &format!("{first}, {second}"))]
    {
        desk.write(name, format!("steps = [{steps}]"));
    }
    desk.pipit("pack --output pack").exits(0);
    let here = |words: &str| {
        desk.pipit(&format!("run --content pack --profile micro {words}")).exits(0).transcript()
    };
    let whole = here("--scenario both");
    for board in boards.built() {
        let there = |words| {
            Outcome::of(&mut desk.command(Boards::SCRIPT, &format!("{board} {words}")))
                .exits(0)
                .transcript()
        };
        there("pack first micro+save");
        assert_eq!(here("--scenario second --resume board.save"), whole);
        let theirs = desk.read("board.save");
        here("--scenario first --save board.save");
        assert!(desk.read("board.save") == theirs, "each machine writes the same bytes");
        assert_eq!(there("pack second micro+resume"), whole);
    }
}
