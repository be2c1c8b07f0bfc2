//! How many mods fit a device, built with Rust's own stack and no special flag.

use std::fs;

use pipit_core::Side;
use pipit_tests::Mod;

use crate::boards::assert_same_everywhere;
use crate::support::{Desk, REPOSITORY};

fn whole_stack(file: &str) -> Vec<u8> {
    fs::read(format!("{REPOSITORY}/tests/guests/whole-stack/{file}")).unwrap()
}

fn answerer(number: usize) -> Mod {
    let it = Mod::new(&format!("test:asker-{number}")).request("Next");
    it.half(Side::Server, whole_stack("asker_server.wasm"))
}

fn asker(number: usize) -> Mod {
    let it = answerer(number).half(Side::Client, whole_stack("asker_client.wasm"));
    it.hooks(Side::Client, &["on_tick"])
}

#[test]
fn handheld_holds_forty_eight_server_halves_that_tick_and_allocate() {
    let desk = Desk::with((0..48).map(|number| answerer(number).hooks(Side::Server, &["on_tick"])));
    desk.pipit("run --profile handheld --ticks 3 --strict").exits(0);
}

#[test]
fn handheld_holds_sixteen_mods_with_four_players() {
    let desk = Desk::with((0..16).map(asker));
    desk.pipit("run --profile handheld --players 4 --ticks 20 --strict").exits(0);
}

#[test]
fn micro_holds_a_mod_with_two_players_and_says_that_its_stacks_are_cut() {
    let desk = Desk::with([asker(0)]);
    let said = ["the client half of test:asker-0 is cut from 1048576 to 16384 bytes"];
    desk.pipit("run --profile micro --players 2 --ticks 20 --strict").exits(0).says(&said);
    let said =
        ["test:asker-0 is cut to 16.00 KiB in its server half and 16.00 KiB in its client half"];
    desk.pipit("check --profile micro").exits(0).says(&said);
    let kept = |profile| {
        let summary = desk.pipit(&format!("check --json --profile {profile}")).summary();
        summary["memory"]["mods"]["test:asker-0"]["server_cut_stack_bytes"].as_u64()
    };
    assert_eq!([kept("micro"), kept("handheld")], [Some(16_384), None]);
}

#[test]
fn a_session_whose_stacks_are_cut_replays() {
    let desk = Desk::with([asker(0)]);
    desk.pipit("run --profile micro --players 2 --ticks 20 --record r").exits(0).says(&["is cut"]);
    desk.pipit("replay r").exits(0).says(&["is cut"]).says(&["every event is as recorded"]);
}

#[test]
fn the_demo_plays_the_same_on_micro_with_its_stacks_cut() {
    let desk = Desk::with_demo();
    let play = || desk.pipit("run --scenario scenario.toml --profile micro --strict").exits(0);
    let linked_small = play().transcript();
    for (name, side) in [("keeper", "server"), ("door", "server"), ("hud", "client")] {
        let file = format!("{name}_{side}.wasm");
        desk.write(&format!("workshop/pipit/{name}/{file}"), whole_stack(&file));
    }
    assert_eq!(play().says(&["is cut"]).transcript(), linked_small);
    assert_same_everywhere(&desk, "micro");
}

#[test]
fn a_fourth_code_mod_fits_beside_the_demo() {
    let desk = Desk::with_demo();
    answerer(0).files().for_each(|(path, bytes)| _ = desk.write(&path, bytes));
    desk.pipit("run --scenario scenario.toml --profile micro --strict")
        .exits(0)
        .says(&["test:asker-0"]);
    assert_same_everywhere(&desk, "micro");
}
