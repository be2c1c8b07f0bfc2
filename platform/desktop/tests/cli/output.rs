//! What `pipit run` prints, as text and as JSON.

use pipit_tests::Mod;
use serde_json::json;

use crate::support::{Desk, Outcome, PIPIT};

#[test]
fn a_line_is_tick_level_mod_realm_and_text() {
    let desk = Desk::with([Mod::new("test:a").client("tick@2: log-at warn two words")]);
    let run = desk.pipit("run --ticks 2 --players 1").exits(0);
    let line = run.stdout.lines().find(|line| line.ends_with("two words")).unwrap();
    let words: Vec<_> = line.split_whitespace().collect();
    assert_eq!(words, ["2", "warn", "test:a", "client:player1", "two", "words"]);
    run.says(&["test:a", "client", "ok"]).says(&["sum", "peak", "tick_allocations 0"]);

    let lines = desk.pipit("run --ticks 2 --players 1 --json").json_lines();
    let expected = json!({
        "tick": 2, "level": "warn", "mod": "test:a", "realm": "client:player1", "text": "two words",
        "kind": "log", "about": "test:a"
    });
    assert!(lines.contains(&expected), "{lines:#?}");
}

#[test]
fn a_mod_can_neither_forge_a_line_nor_drive_the_terminal() {
    let script = "init: log a\\n1\\serror\\shost\\e[2J\u{9b}\u{2028}\u{202e}z";
    let desk = Desk::with([Mod::new("test:a").server(script)]);
    let [text, json] = ["", "--json"].map(|flag| desk.pipit(&format!("run --ticks 1 {flag}")));
    assert!(text.stdout.is_ascii() && json.stdout.is_ascii(), "{}", text.stdout);
    assert!(!text.stdout.contains('\x1b') && !text.stdout.contains("\n1 error"));
    let whole = "a\n1 error host\x1b[2J\u{9b}\u{2028}\u{202e}z";
    assert!(json.json_lines().iter().any(|line| line["text"] == whole));
}

#[test]
fn the_json_summary_has_each_half_and_the_hash_of_the_text() {
    let desk = Desk::with([Mod::new("test:a").server("tick@2: panic"), Mod::new("test:Bad")]);
    let summary = desk.pipit("run --ticks 5 --json").exits(0).summary();
    assert_eq!(summary["transcript"], desk.pipit("run --ticks 5").transcript());
    assert_eq!(summary["skipped"], json!(["workshop/test/Bad"]));
    let half = &summary["halves"][0];
    let facts = ["mod", "half", "status", "failures", "calls"].map(|key| &half[key]);
    assert_eq!(json!(facts), json!(["test:a", "server", "restarted", 1, 6]));

    let lines = desk.pipit("run --ticks 5 --json").json_lines();
    let failure = lines.iter().find(|line| line["kind"] == "failed").unwrap();
    assert_eq!([&failure["mod"], &failure["about"]], ["host", "test:a"]);
}

#[test]
fn the_level_of_the_hosts_lines_changes_no_transcript() {
    let desk = Desk::empty();
    let traced = Outcome::of(desk.command(PIPIT, "run").env("PIPIT_LOG", "trace"));
    assert_eq!(traced.says(&["starts on_tick"]).transcript(), desk.pipit("run").transcript());
}
