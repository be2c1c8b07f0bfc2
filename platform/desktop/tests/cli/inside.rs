//! Backtraces, profiles and payloads of mods that need no compiler. `docs.rs` has one with its lines.

use pipit_core::Side;
use pipit_tests::{Mod, assert_lacks, raw_server};
use serde_json::{Value, json};

use crate::support::{Desk, Outcome, PIPIT};

/// It traps in `descend`'s caller, after three levels of that.
const TRAPS: &str = "(call $descend (i32.const 3)) unreachable";

fn testing(it: Mod, scenario: &str) -> Desk {
    Desk::with([it.file("scenarios/s.toml", scenario)])
}

fn raw(half: Vec<u8>) -> Desk {
    let it = Mod::new("test:a").hooks(Side::Server, &["on_tick"]).half(Side::Server, half);
    testing(it, "steps = [{ wait = 2 }]")
}

/// A half whose main module has these custom sections.
fn with_sections(sections: &[(&str, &[u8])]) -> Vec<u8> {
    let (table, mut customs) = ("(table 0 funcref)", String::new());
    for (name, bytes) in sections {
        let contents = String::from_iter(bytes.iter().map(|byte| format!("\\{byte:02x}")));
        customs += &format!(" (@custom {name:?} \"{contents}\")");
    }
    let text = include_str!("../../../../tests/src/raw.wat").replace("(; tick ;)", TRAPS);
    wat::parse_str(text.replace(table, &format!("{table}{customs}"))).unwrap()
}

fn backtraces(desk: &Desk, flags: &str) -> Vec<Value> {
    let test = desk.pipit(&format!("test --json {flags}")).json_lines().remove(0);
    test["backtraces"].as_array().unwrap().clone()
}

fn with_variable(desk: &Desk, arguments: &str, name: &str, value: &str) -> Outcome {
    Outcome::of(desk.command(PIPIT, arguments).env(name, value))
}

#[test]
fn every_way_to_stop_has_a_stack() {
    let budget = "budgets = [{ hook = 'on_tick', fuel = 20000 }]";
    for (script, more, cause) in [
        ("panic oh", "", "failed"),
        ("exit", "", "failed"),
        ("recurse", "", "failed"),
        ("grow 64", "", "failed"),
        ("spin", "", "failed"),
        ("burn 9000", budget, "budget"),
        ("sleep 600000", "", "unfinished"),
    ] {
        let it = Mod::new("test:a").server(&format!("tick@1: {script}"));
        let desk = testing(it, &format!("steps = [{{ wait = 400 }}]\n{more}"));
        let found = backtraces(&desk, "--profile handheld");
        let [backtrace] = &found[..] else { panic!("{script}: {found:?}") };
        let heading = ["mod", "half", "hook", "cause"].map(|key| &backtrace[key]);
        assert_eq!(heading, ["test:a", "server", "on_tick", cause], "{script}");
        let frames = backtrace["frames"].as_array().unwrap();
        assert!(frames.iter().filter(|it| it["offset"].is_u64()).count() > 2, "{script}");
    }
}

#[test]
fn a_recursion_is_shown_once_with_a_count() {
    raw(raw_server("", "(call $descend (i32.const -1))"))
        .pipit("test")
        .exits(1)
        .says(&["the server half of test:a failed here, in on_tick:"])
        .says(&["descend at 0x"])
        .says(&["(that frame ", " more times)"]);
}

#[test]
fn a_run_shows_a_stack_on_request_and_a_replay_always() {
    let desk = raw(raw_server("", "(call $descend (i32.const -1))"));
    let run = |value| with_variable(&desk, "run --ticks 2 --record r", "RUST_BACKTRACE", value);
    assert!(!run("0").exits(0).stdout.contains("failed here"));
    run("1").exits(0).says(&["descend at 0x"]);
    desk.pipit("replay r").exits(0).says(&["descend at 0x"]).says(&["every event is as recorded"]);
}

#[test]
fn probes_change_no_event_no_fuel_and_no_memory() {
    let desk = Desk::with_demo();
    for profile in ["micro", "handheld"] {
        let run = |more: &str, backtrace| {
            let words = format!("run --scenario scenario.toml --json --profile {profile} {more}");
            let mut command = desk.command(PIPIT, &words);
            command.env("PIPIT_LOG", "trace").env("RUST_BACKTRACE", backtrace);
            let mut lines = Outcome::of(&mut command).exits(0).json_lines();
            let summary = lines.pop().unwrap();
            let keys = ["transcript", "halves", "memory_parts", "tick_allocations"];
            (keys.map(|key| summary[key].clone()), lines)
        };
        let plain = run("", "0");
        assert_eq!(run("", "1"), plain);
        assert_eq!(run("--flamegraph fuel.svg", "0"), plain);
    }
}

#[test]
fn a_profile_adds_up_to_the_fuel_that_was_charged() {
    let desk = Desk::with_demo();
    let run = "run --scenario scenario.toml --json --record r --flamegraph fuel.svg";
    let summary = desk.pipit(run).exits(0).summary();
    let halves = summary["halves"].as_array().unwrap();
    let charged: u64 = halves.iter().map(|half| half["fuel"].as_u64().unwrap()).sum();
    let profile = &summary["fuel_profile"];
    assert!(profile["fuel"].as_u64().unwrap().abs_diff(charged) <= charged / 1000, "{summary}");
    assert_eq!(profile["dearest"].as_array().unwrap().len(), 10);

    let svg = String::from_utf8(desk.read("fuel.svg")).unwrap();
    for frame in ["pipit:door (server)", "on_interact", "host: log.log", "func["] {
        assert!(svg.contains(&format!("<title>{frame}")), "{frame}");
    }
    let replayed = desk.pipit("replay r --json --flamegraph fuel.svg").exits(0).summary();
    assert_eq!(replayed["fuel_profile"], *profile);
}

#[test]
fn a_file_of_another_kind_is_not_replaced() {
    let desk = raw(raw_server("", ""));
    desk.write("notes", "mine");
    for flag in ["--flamegraph", "--coverage"] {
        desk.pipit(&format!("test {flag} notes")).exits(1).says(&["it holds something else"]);
    }
    assert_eq!(desk.read("notes"), b"mine");
    desk.pipit("run --ticks 1 --record r --flamegraph r").exits(1).says(&["something else"]);
    desk.pipit("replay r").exits(0);
}

#[test]
fn with_nothing_to_draw_a_test_still_reports_its_own_failure() {
    let desk = raw(b"no component".into());
    let outcome = desk.pipit("test --flamegraph f.svg --coverage c.lcov").exits(1);
    outcome.says(&["cannot load"]).says(&["no hook ran"]);
    assert!(desk.path("c.lcov").exists() && !desk.path("f.svg").exists());
}

#[test]
fn a_name_stays_text() {
    let mut half = raw_server("", "(call $descend (i32.const -1))");
    let at = half.windows(7).position(|bytes| bytes == b"descend").unwrap();
    half[at..][..7].copy_from_slice(b"<&\x1b;\n 1");
    let desk = raw(half);
    let outcome = desk.pipit("test --flamegraph fuel.svg --junit junit.xml").exits(1);
    assert!(!outcome.says(&["<&", " 1 at 0x"]).stdout.contains('\x1b'));
    for file in ["fuel.svg", "junit.xml"] {
        let text = String::from_utf8(desk.read(file)).unwrap();
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&text, options).unwrap();
        let mut texts = document.descendants().filter_map(|it| it.text());
        assert!(texts.any(|it| it.contains("<&")), "{file}");
    }
}

#[test]
fn a_number_that_ends_a_name_is_no_count_of_fuel() {
    let mut half = raw_server("", "(call $descend (i32.const 30))");
    let (at, name) =
        (half.windows(7).position(|bytes| bytes == b"descend").unwrap(), "a 123\u{a0}");
    half[at..][..7].copy_from_slice(name.as_bytes());
    let desk = raw(half);
    desk.pipit("test --flamegraph fuel.svg").exits(0);
    assert!(String::from_utf8(desk.read("fuel.svg")).unwrap().contains(name));
}

#[test]
fn line_tables_count_what_a_lookup_would_pass_over() {
    // Each unit has one attribute, which points to the start of a section.
    let units = b"\x0c\0\0\0\x04\0\0\0\0\0\x04\x01\0\0\0\0".repeat(1023);
    let (ranges, linkage_name) = ([0x55, 0x17], [0x6e, 0x0e]);
    for ([attribute, form], section, cause) in [
        (ranges, ".debug_ranges", "past the limit"),
        (linkage_name, ".debug_str", "unexpected end"),
    ] {
        // With so many units, these leave little of the work that is allowed.
        let mut abbreviations = vec![1, 0x11, 0, attribute, form];
        abbreviations.resize(256 << 10, 0);
        // Ranges that are empty, or a string with no end.
        let half = with_sections(&[
            (".debug_info", &units),
            (".debug_abbrev", &abbreviations),
            (section, &[1; 800]),
        ]);
        raw(half).pipit("test").exits(1).says(&["its line tables cannot be read", cause]);
    }
}

#[test]
fn line_tables_that_do_not_serve_are_named_and_the_stack_is_still_shown() {
    let damaged = with_sections(&[(".debug_info", b"\x20\0\0\0\x63\0junk")]);
    let (plain, other) = (raw_server("", TRAPS), raw_server("", "unreachable"));
    for (half, beside, note) in [
        (&damaged, None, "its line tables cannot be read"),
        (&plain, Some(&damaged), "its line tables cannot be read"),
        (&plain, Some(&other), "is of another build"),
        (&plain, Some(&b"junk".to_vec()), "is of another build"),
        (&plain, None, "where `pipit build` has built it"),
    ] {
        let desk = raw(half.clone());
        beside.map(|bytes| desk.write("workshop/test/a/a_server.wasm.debug", bytes));
        desk.pipit("test").exits(1).says(&[note]).says(&[" at 0x"]);
    }
}

#[test]
fn line_tables_have_a_size_limit_and_stay_out_of_a_pack() {
    let desk = raw(raw_server("", TRAPS));
    let file = std::fs::File::create(desk.path("workshop/test/a/a_server.wasm.debug")).unwrap();
    file.set_len((64 << 20) + 1).unwrap();
    desk.pipit("test").exits(1).says(&["a_server.wasm.debug` cannot be read", "67108864"]);
    desk.pipit("pack --output p").exits(0);
    assert!(desk.read("p").len() < 1 << 20);
}

#[test]
fn a_payload_shows_its_fields_in_lines_and_traces() {
    let desk = Desk::with_demo();
    let run = "run --scenario scenario.toml --trace trace.json --record r";
    let shown = ["pipit:keeper/signal/tally", "{carried: 1, banked: 0}"];
    let outcome = with_variable(&desk, run, "PIPIT_LOG", "debug").exits(0).says(&shown);
    let lines = outcome.says(&["pipit:keeper/request/bank", "{points: 1}"]).stdout;
    assert_lacks(&lines.lines().filter(|it| it.contains("/signal/")).collect::<Vec<_>>(), " bytes");
    assert!(String::from_utf8(desk.read("trace.json")).unwrap().contains(shown[1]));
    with_variable(&desk, "replay r", "PIPIT_LOG", "debug").exits(0).says(&shown);
}

#[test]
fn a_payload_that_breaks_its_schema_keeps_its_count() {
    let it = Mod::new("test:a").signal("Ping", "SERVER_MODS").server("init: raise ping #3");
    let lines = with_variable(&Desk::with([it]), "run --ticks 1 --json", "PIPIT_LOG", "debug");
    let raised = lines.json_lines().into_iter().find(|it| it["kind"] == json!("raised")).unwrap();
    assert!(raised["text"].as_str().unwrap().contains("3 bytes"), "{raised}");
}
