//! `pipit test` over seeds, profiles and a network, and limits from a file.

use pipit_tests::Mod;

use crate::support::{Desk, Outcome, PIPIT};

fn testing(it: Mod, scenario: &str) -> Desk {
    Desk::with([it.file("scenarios/s.toml", scenario)])
}

#[test]
fn each_test_is_played_under_each_profile_with_each_seed_in_order() {
    let desk = testing(Mod::new("test:a").server("init: random"), "steps = []");
    let mut results =
        desk.pipit("test --json --profile desktop,handheld --seeds 4..=5").exits(0).json_lines();
    assert_eq!(results.pop().unwrap()["passed"], 4);
    let trials =
        results.iter().map(|it| format!("{} {}", it["profile"].as_str().unwrap(), it["seed"]));
    assert_eq!(Vec::from_iter(trials), ["desktop 4", "desktop 5", "handheld 4", "handheld 5"]);
    assert_ne!(results[0]["transcript"], results[1]["transcript"]);
    assert_eq!(
        desk.pipit("test --json --seed 5").json_lines()[0]["transcript"],
        results[1]["transcript"]
    );

    desk.pipit("test --seeds 4..6")
        .exits(0)
        .says(&["ok", "test:a/s (desktop, seed 5)"])
        .says(&["2 passed"]);
    for (flags, cause) in
        [("5..5", "write it as"), ("7", "write it as"), ("0..999999999999", "past the limit")]
    {
        desk.pipit(&format!("test --seeds {flags}")).exits(2).says(&[cause]);
    }
}

#[cfg(unix)]
#[test]
fn a_failure_prints_the_command_that_repeats_it_and_junit_has_its_whole_log() {
    let it = Mod::new("test:a")
        .server("tick: log again")
        .client("input: panic oh")
        .input("jump", &["key:f"]);
    let steps = "steps = [{ join = 'ada' }, { wait = 50 }, { player = 'ada', press = 'key:f' }]";
    let desk = Desk::with([it
        .file("scenarios/it's here.toml", steps)
        .file("scenarios/other.toml", "steps = []")]);
    let first = desk
        .pipit("test --profile handheld --seeds 4711..4712 --loss 20 --delay 40 --junit j")
        .exits(1);
    let command = first
        .stdout
        .lines()
        .find_map(|it| it.strip_prefix("to repeat it, with the seed 4711: pipit"))
        .unwrap();
    let mut shell = std::process::Command::new("sh");
    let again = Outcome::of(
        shell
            .args(["-c", &format!("{PIPIT} {command}")])
            .current_dir(desk.path(""))
            .env_remove("RUST_BACKTRACE"),
    )
    .exits(1);
    let failure = |it: &Outcome| it.stdout.split_once("to repeat it").unwrap().0.to_owned();
    assert_eq!(failure(&again), failure(&first));
    again.says(&["the client half of test:a failed here"]).says(&["0 passed, 1 failed"]);

    let report = String::from_utf8(desk.read("j")).unwrap();
    assert!(
        report.contains(r#"<property name="seed" value="4711"/>"#) && report.contains("load order")
    );
    assert!(report.matches("again").count() > 50);
}

#[test]
fn any_spelling_of_a_path_picks_its_test() {
    let desk = testing(Mod::new("test:a").file("scenarios/is.toml", "steps = []"), "steps = []");
    desk.write("scenarios/s.toml", "steps = []");
    let absolute = desk.path("scenarios/s.toml").display().to_string();
    for (folder, path, name) in [
        ("", "scenarios/s.toml", "s"),
        ("", "./scenarios/../scenarios/s", "s"),
        ("", r".\scenarios\s.toml", "s"),
        ("", &absolute, "s"),
        ("", "scenarios/", "s"),
        ("workshop/test/a", "scenarios/s.toml", "test:a/s"),
        ("workshop/test/a/scenarios", "s.toml", "test:a/s"),
    ] {
        let mut command = desk.command(PIPIT, "test --json");
        let lines =
            Outcome::of(command.arg(path).current_dir(desk.path(folder))).exits(0).json_lines();
        assert_eq!((lines.len(), lines[0]["name"].as_str()), (2, Some(name)), "{path}");
    }
}

#[test]
fn a_porters_own_limits_come_from_a_file() {
    let desk =
        testing(Mod::new("test:a").server(""), "steps = [{ join = 'ada' }, { join = 'bo' }]");
    desk.write("ours.toml", "\u{feff}base = 'handheld'\r\nplayers_max = 1\r\n");
    desk.pipit("test --profile ours.toml").exits(1).says(&["under `ours.toml`"]);
    desk.pipit("run --profile ours.toml --players 2 --ticks 1").exits(1);
    for command in ["check", "build"] {
        desk.pipit(&format!("{command} --profile ours.toml")).exits(0);
    }
    for (text, cause) in [
        ("players_max = 1", "needs `base`"),
        ("base = 'micro'\nplayer_max = 1", "did you mean `players_max`?"),
        (
            "base = 'micro'\ntick_rate = 0",
            "ours.toml:2:13: no session can run with that `tick_rate`",
        ),
        ("base = 'micro'\nhandles_max = 4294967296", "must be from 0 to 4294967295"),
    ] {
        desk.write("ours.toml", text).pipit("check --profile ours.toml").exits(2).says(&[cause]);
    }
    desk.pipit("check --profile handhled").exits(2).says(&["did you mean `handheld`?"]);
}

#[test]
fn a_session_that_does_not_fit_shows_its_table_in_lines() {
    let desk = testing(Mod::new("test:a").server(""), "steps = []");
    desk.write("ours.toml", "base = 'handheld'\nmemory_bytes_max = 800_000");
    let outcome = desk.pipit("test --profile ours.toml").exits(1).says(&["needs more than"]);
    assert!(
        !outcome.stdout.contains("\\n") && outcome.stdout.contains("\n  in all"),
        "{}",
        outcome.stdout
    );
}
