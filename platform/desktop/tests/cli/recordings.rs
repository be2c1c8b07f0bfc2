//! `--record`, and `pipit replay`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use pipit_tests::Mod;

use crate::support::{Desk, PIPIT, REPOSITORY};

fn counter(third: &str) -> Mod {
    Mod::new("test:a").server(&format!("tick: random\ntick@3: {third}"))
}

#[test]
fn a_replay_needs_only_its_file_and_prints_what_the_run_did() {
    let (desk, elsewhere) = (Desk::with_demo(), Desk::empty());
    let run = desk.pipit("run --scenario scenario.toml --seed 5 --record r --json").exits(0);
    assert_eq!(run.summary()["tick_allocations"], 0);
    let replay = elsewhere.write("r", desk.read("r")).pipit("replay r --json").exits(0);
    assert_eq!(replay.summary()["transcript"], run.summary()["transcript"]);
    let events = |mut lines: Vec<_>| lines.pop().map(|_| lines);
    assert_eq!(events(replay.json_lines()), events(run.json_lines()));
    assert_eq!(replay.stderr, "");
}

#[test]
fn with_changed_content_it_names_the_first_event_that_differs() {
    let desk = Desk::with([counter("log as before")]);
    desk.pipit("run --ticks 5 --record r").exits(0);
    desk.pipit("replay r --content .").exits(0).says(&["every event is as recorded"]);
    for (third, cause) in [
        ("log changed", "test:a has `changed` in server, where the recording has another event"),
        ("raycast 0 9 0 0 -1 0 99", "it cast a ray"),
    ] {
        let changed = Desk::with([counter(third)]);
        let replay = changed.write("r", desk.read("r")).pipit("replay r --content .");
        replay.exits(1).says(&["differs at tick 3", cause]);
    }
}

#[test]
fn a_run_that_is_killed_replays_up_to_its_end() {
    let desk = Desk::with([counter("log third")]);
    let mut child = desk.command(PIPIT, "run --record r").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("third")));
    child.kill().and_then(|()| child.wait()).unwrap();
    desk.pipit("replay r").exits(0).says(&["third"]).says(&["warning", "cut short"]);
}

#[test]
fn another_fuel_model_is_a_warning_and_another_file_an_error() {
    let desk = Desk::empty();
    desk.pipit("run --record r").exits(0);
    let whole = desk.read("r");
    let with = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    desk.write("r", with(12, 0)).pipit("replay r").exits(0).says(&["timing may differ"]);
    for (bytes, cause) in [
        (with(8, 9), "version 9"),
        (with(16, 99), "damaged at byte 16"),
        (whole[..1000].to_vec(), "while its session is loading"),
        (b"steps = []".to_vec(), "not a recording"),
    ] {
        desk.write("r", bytes).pipit("replay r").exits(1).says(&["error: r", cause]);
    }
    desk.pipit("run --record r").exits(1).says(&["it holds something else"]);
    assert_eq!(desk.read("r"), b"steps = []");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_after_the_run() {
    Desk::empty()
        .pipit("run --record /dev/full")
        .exits(1)
        .says(&["/dev/full", "cannot be written"]);
}

#[test]
fn the_sample_of_version_1_replays_whole_and_pins_its_fuel_model() {
    let bytes = fs::read(Path::new(REPOSITORY).join("tests/samples/v1.recording")).unwrap();
    let recording = pipit_core::Recording::open(&bytes).unwrap();
    let session =
        recording.replay(None, &mut pipit_tests::Record::default(), None).unwrap().session;
    assert!(recording.is_whole());
    assert_eq!((session.now(), session.transcript()), (49, 0xd2c7_d205_fa74_fbb1));

    let fuel: u64 = session.reports().iter().map(|half| half.fuel).sum();
    assert_eq!(
        recording.has_same_fuel_model(),
        fuel == 1_701_170,
        "new prices need a new FUEL_MODEL"
    );
}
