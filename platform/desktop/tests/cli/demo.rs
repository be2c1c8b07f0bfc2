//! The demo that is built into the binary.

use std::fs;
use std::path::Path;

use crate::support::{DEMO, Desk, REPOSITORY, files_under};

#[test]
fn with_no_content_a_key_reaches_the_server_and_a_signal_comes_back_to_an_overlay() {
    let run = Desk::empty().pipit("").exits(0);
    let mut rest = run.stdout.as_str();
    for line in ["ada joined", "door opened", "the server banked 1", "bo left", "transcript"] {
        rest = rest.split_once(line).unwrap_or_else(|| panic!("no {line:?} in {rest}")).1;
    }
    assert_eq!(run.stderr, "");
    assert_eq!(run.transcript(), Desk::empty().pipit("run --strict").exits(0).transcript());
}

#[test]
fn it_runs_under_micro_inside_its_sum_and_no_tick_allocates() {
    let summary = Desk::empty().pipit("run --profile micro --json --strict").exits(0).summary();
    let bytes = |key: &str| summary[key].as_u64().unwrap();
    assert!(bytes("memory_sum_bytes") <= 2 << 20, "{summary}");
    assert!((1 << 20..=bytes("memory_sum_bytes")).contains(&bytes("memory_peak_bytes")));
    assert_eq!(summary["tick_allocations"], 0);
    let parts = summary["memory_parts"].as_object().unwrap().values();
    assert_eq!(parts.map(|it| it.as_u64().unwrap()).sum::<u64>(), bytes("memory_sum_bytes"));
}

#[test]
fn it_plays_the_same_from_a_folder() {
    let built_in = Desk::empty().pipit("run").exits(0).transcript();
    let from_folder = Desk::with_demo().pipit("run --scenario scenario.toml").exits(0);
    assert_eq!(from_folder.transcript(), built_in);
}

#[test]
fn its_files_are_those_of_its_sources() {
    let (staged, sources) = (Path::new(DEMO), Path::new(REPOSITORY).join("mods"));
    let is_copied = |path: &&std::path::PathBuf| {
        path.iter().count() == 4 && path.extension().is_some_and(|it| it != "wasm")
    };
    let files = files_under(staged);
    let copied: Vec<_> = files.iter().filter(is_copied).collect();
    assert!(copied.len() > 10);
    for path in copied {
        let [ours, theirs] = [staged, &sources].map(|root| fs::read(root.join(path)).unwrap());
        assert!(ours == theirs, "{} is stale; run mods/build", path.display());
    }
}
