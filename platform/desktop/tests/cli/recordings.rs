//! `--record`, and `pipit replay`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use pipit_tests::Mod;

use crate::support::{Desk, PIPIT, REPOSITORY, files_under};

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
        (with(whole.len() / 2, !whole[whole.len() / 2]), "damaged at byte"),
        (whole[..1000].to_vec(), "while its session is loading"),
        (b"steps = []".to_vec(), "not a recording"),
    ] {
        desk.write("r", bytes).pipit("replay r").exits(1).says(&["error: r", cause]);
    }
    desk.pipit("run --record r").exits(1).says(&["it holds something else"]);
    assert_eq!(desk.read("r"), b"steps = []");
}

#[test]
fn a_start_that_is_refused_leaves_every_earlier_file() {
    let (desk, files) = (Desk::with([counter("log third")]), "--record r --trace t --flamegraph f");
    desk.pipit(&format!("run --ticks 5 {files}")).exits(0);
    let all = || {
        Vec::from_iter(files_under(&desk.path("")).iter().map(|it| desk.read(it.to_str().unwrap())))
    };
    let before = all();
    for slip in ["--gamemode test:b", "--players 999"] {
        desk.pipit(&format!("run --ticks 1 {slip} {files}")).exits(1);
        assert!(all() == before, "{slip}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_after_the_run() {
    Desk::empty()
        .pipit("run --record /dev/full")
        .exits(1)
        .says(&["/dev/full", "cannot be written"]);
}

/// The figures are those of the release that made each sample. New prices need a new fuel model.
#[test]
fn each_sample_replays_whole_with_the_fuel_of_its_model() {
    for (name, ticks, transcript, fuel) in [
        ("v1", 49, 0xd2c7_d205_fa74_fbb1, 1_701_170),
        // One mod that is paused in every tick, so that each event's tick depends on the prices.
        ("fuel-1", 40, 0x77d1_b38a_a990_ea77, 80_025_920),
        ("fuel-2", 40, 0xbcd1_5156_acdb_c8e2, 80_285_299),
        // These two are of version 2.
        ("host", 60, 0x2ad9_f694_3517_ff69, 0),
        ("joiner", 41, 0xd260_7332_baac_3572, 0),
    ] {
        let path = Path::new(REPOSITORY).join(format!("tests/samples/{name}.recording"));
        let bytes = fs::read(&path).unwrap();
        let recording = pipit_core::Recording::open(&bytes).unwrap();
        assert!(recording.is_whole() && recording.has_same_fuel_model(), "{name}");
        let replayed = recording.replay(None, &mut pipit_tests::Record::default(), None);
        let session = replayed.unwrap_or_else(|error| panic!("{name}: {error}")).session;
        let spent: u64 = session.reports().iter().map(|half| half.fuel).sum();
        assert_eq!(
            (session.now(), session.transcript(), spent),
            (ticks, transcript, fuel),
            "{name}"
        );
        Desk::empty()
            .write("r", bytes)
            .pipit("replay r")
            .exits(0)
            .says(&["every event is as recorded"]);
    }
}

#[test]
fn only_a_replay_has_the_first_fuel_model() {
    use pipit_tests::{Mod, Record, Workshop};
    let bytes = fs::read(Path::new(REPOSITORY).join("tests/samples/fuel-1.recording")).unwrap();
    let recording = pipit_core::Recording::open(&bytes).unwrap();
    let replayed = *recording.replay(None, &mut Record::default(), None).unwrap().session.limits();
    let [with_those_limits, live] = [replayed, recording.limits()].map(|limits| {
        let workshop = Workshop::of([Mod::new("test:a").server("init: burn 10")]);
        workshop.limits(|it| *it = limits).start().session.reports()[0].fuel
    });
    assert_eq!(with_those_limits, live);
}
