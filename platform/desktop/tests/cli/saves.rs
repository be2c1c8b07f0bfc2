//! `--save`, `--resume` and `--resume-every`, and a flight recording in `pipit replay`.

use pipit_core::Loader;
use pipit_core::platform::{FlightRecorder, Platform};
use pipit_reference::Reference;
use pipit_tests::{Mod, Record, Workshop};

use crate::support::{Desk, files_under};

fn dice() -> Mod {
    Mod::new("test:a")
        .server("tick: random\nleave: trace")
        .client("tick: random\ninput: trace")
        .input("go", &["key:f"])
}

#[test]
fn a_resumed_run_has_its_players_and_the_transcript_of_one_that_never_stopped() {
    let desk = Desk::with([dice()]);
    let whole = desk.pipit("run --players 2 --seed 4 --ticks 30").exits(0).transcript();
    desk.pipit("run --players 2 --seed 4 --ticks 10 --save s").exits(0);
    desk.pipit("run --resume s --ticks 20 --save s --players 2").exits(0);
    let resumed =
        desk.pipit("run --resume s --ticks 30 --record r").exits(0).says(&["client:player2"]);
    assert_eq!(resumed.transcript(), whole);
    assert_eq!(
        Desk::empty().write("r", desk.read("r")).pipit("replay r").exits(0).transcript(),
        whole
    );
    assert_eq!(
        desk.pipit("host --listen 127.0.0.1:0 --resume s --ticks 30").exits(0).transcript(),
        whole
    );

    desk.write("more.toml", "steps = [{ join = 'player1' }, { player = 'player2', press = 'key:f' }, { expect-log = 'input' }]");
    desk.pipit("run --resume s --scenario more.toml").exits(0);
}

#[test]
fn the_demos_save_is_small() {
    let desk = Desk::with_demo();
    desk.pipit("run --players 2 --ticks 60 --profile micro --save s").exits(0);
    assert!(desk.read("s").len() <= 32 << 10);
}

#[test]
fn a_run_plays_on_for_an_open_call_and_then_names_its_half() {
    let sleeper = |ms| Desk::with([Mod::new("test:a").server(&format!("tick@2: sleep {ms}"))]);
    let brief = sleeper(1000).pipit("run --ticks 5 --save s").exits(0).says(&["62 ticks"]);
    assert_eq!(brief.stderr, "");
    let desk = sleeper(60_000);
    desk.pipit("run --ticks 5 --save s")
        .exits(0)
        .says(&["605 ticks"])
        .says(&["warning: test:a", "server half restarts"]);
    desk.pipit("run --resume s --ticks 610 --strict").exits(0).says(&["test:a restarts"]);
}

#[test]
fn what_is_refused_names_the_cause_and_leaves_the_old_save() {
    let desk = Desk::with([dice()]);
    desk.pipit("run --ticks 3 --profile handheld --save s").exits(0);
    let whole = desk.read("s");
    desk.write("cut", &whole[..99])
        .write("fails.toml", "steps = [{ expect-log = 'never', within = 1 }]");
    let files = files_under(&desk.path(""));
    for (words, status, cause) in [
        ("run --resume s --save s", 1, "resume it with `--profile handheld`"),
        ("run --resume cut --save s", 1, "cut: the save is cut short"),
        ("run --resume fails.toml", 1, "not a save"),
        ("run --scenario fails.toml --save s", 1, "never"),
        ("run --save fails.toml", 1, "it holds something else"),
        ("run --save nowhere/s", 1, "cannot be written"),
        ("run --save s --players 999", 1, "--players"),
        ("run --resume s --seed 1", 2, "cannot be used with"),
        ("join 127.0.0.1:1 --save s", 2, "for the host"),
    ] {
        desk.pipit(words).exits(status).says(&[cause]);
    }
    assert!(desk.read("s") == whole && files_under(&desk.path("")) == files);
    desk.pipit("run --save x --record x").exits(1).says(&["something else"]);
    let changed = Desk::with([dice().version("0.2.0")]);
    changed
        .write("s", whole)
        .pipit("run --resume s --profile handheld")
        .exits(1)
        .says(&["`test:a` is 0.2.0"]);
}

#[cfg(target_os = "linux")]
#[test]
fn either_signal_saves_before_players_leave_and_ends_the_trace() {
    use std::io::{BufRead, BufReader};

    for signal in [libc::SIGINT, libc::SIGTERM] {
        let desk = Desk::with([dice()]);
        let mut command = desk.command(crate::support::PIPIT, "run --players 1 --save s --trace t");
        desk.write("s", "").command("chmod", "600 s").status().unwrap();
        let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("client:player1")));
        assert!(
            desk.command("kill", &format!("-{signal} {}", child.id())).status().unwrap().success()
        );
        let last = lines.last().unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&desk.path("s").metadata().unwrap()) & 0o777,
            0o600
        );
        assert!(serde_json::from_slice::<serde_json::Value>(&desk.read("t")).is_ok());
        desk.pipit("run --resume s --ticks 0").exits(0).says(&[&last]);
        desk.pipit("run --resume s --ticks 500").exits(0).says(&["client:player1"]);
    }
}

#[test]
fn a_test_that_keeps_resuming_has_the_same_outcome() {
    let desk = Desk::with_demo();
    desk.write("scenarios/demo.toml", desk.read("scenario.toml"));
    let [plain, resumed] = ["", "--resume-every 25"].map(|flag| {
        let mut outcome = desk
            .pipit(&format!("test demo --json --profile micro {flag}"))
            .exits(0)
            .json_lines()
            .remove(0);
        assert!(outcome["command"].take().as_str().unwrap().ends_with(flag));
        outcome
    });
    assert_eq!(plain, resumed);
    desk.pipit("test --resume-every 0").exits(2);
    desk.pipit("test --resume-every 1 --loss 1").exits(2);
}

#[test]
fn a_flight_recording_replays_with_its_content_to_the_line_that_failed() {
    let it = Mod::new("test:a").server("tick: random\ntick@2000: panic on purpose");
    let (desk, Workshop { content, options }) = (Desk::with([it.clone()]), Workshop::of([it]));
    let mut reference = Reference::new(content, Record::default(), &options.limits);
    let (mut recorder, mut report) = (FlightRecorder::new([0; 24 << 10]), Vec::new());
    let platform = &mut reference.services().with_journal(&mut recorder);
    let mut session = Loader::new(options).finish(platform).unwrap();
    while session.reports()[0].failures == 0 {
        session.step(platform, 1 << 30);
    }
    assert!(recorder.write_out(&mut |bytes| report.extend(bytes)));

    desk.write("r", report).pipit("replay r").exits(1).says(&["`--content`"]);
    let replay = desk.pipit("replay r --content . --json").exits(0);
    assert_eq!(replay.stderr, "");
    let lines = replay.json_lines();
    assert!(lines.iter().all(|line| line["tick"] != 1000));
    assert!(lines.iter().any(|line| line["tick"] == 2000
        && line["backtrace"]["frames"].as_array().is_some_and(|it| it.len() > 2)));
    assert_eq!(replay.summary()["transcript"], format!("{:016x}", session.transcript()));
}
