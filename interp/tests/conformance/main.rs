//! Runs the Component Model's reference tests, from the folder that `COMPONENT_MODEL_TESTS` names.

mod literals;
mod script;
mod traps;
#[path = "../support/value.rs"]
mod value;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use script::Tally;

/// What is refused at load. A line may be removed or a count lowered, but none added or raised.
const REFUSED: &str = include_str!("refused.txt");

#[test]
fn every_case_passes_or_is_refused_by_name() {
    let Some(root) = env::var_os("COMPONENT_MODEL_TESTS").map(PathBuf::from) else {
        let why = "COMPONENT_MODEL_TESTS should name the test/ of WebAssembly/component-model";
        assert!(env::var_os("CI").is_none_or(|ci| ci != "true"), "{why}");
        return say_aloud(&format!("conformance: SKIPPED. {why}"));
    };
    let mut tally = Tally::default();
    for path in scripts_under(&root) {
        let name = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        script::run(&name, &fs::read_to_string(&path).unwrap(), &mut tally);
    }
    assert!(tally.failures.is_empty(), "{}", tally.failures.join("\n"));

    let refused: Vec<String> = tally
        .refused
        .iter()
        .map(|((file, feature), count)| {
            format!("{file} {feature:?} {} {}", count.components, count.assertions)
        })
        .collect();
    let listed: Vec<String> = REFUSED
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert!(refused == listed, "refused.txt differs from what is refused:\n{}", refused.join("\n"));

    say_aloud(&format!(
        "conformance: {} assertions pass, {} are of malformed text, {} are refused by name; \
         {} components are outdated",
        tally.passed,
        tally.malformed_text,
        tally.refused.values().map(|count| count.assertions).sum::<u32>(),
        tally.outdated,
    ));
}

fn scripts_under(folder: &Path) -> Vec<PathBuf> {
    let mut scripts = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            scripts.extend(scripts_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "wast") {
            scripts.push(path);
        }
    }
    scripts.sort();
    scripts
}

/// The test harness hides `eprintln!` of a test that passes.
fn say_aloud(line: &str) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}
