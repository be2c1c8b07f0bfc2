//! Holds the sources to the map of layers in `lib.rs`, and each type's name to one meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each file's path from `src`, and its text.
type Sources = BTreeMap<String, String>;

#[test]
fn imports_point_down_the_layers_and_form_no_circle() {
    assert_eq!(layering_faults(&sources()), [""; 0]);
}

#[test]
fn no_two_types_share_a_name() {
    let mut sources = sources();
    assert_eq!(shared_names(&sources), [""; 0]);
    sources.insert("stray.rs".into(), "pub(crate) struct Call;".into());
    assert_eq!(shared_names(&sources), ["Call"]);
}

#[test]
fn each_way_round_the_layers_is_found() {
    let cases = [
        (
            "world/press.rs",
            "use crate::run::State;",
            "world/press.rs imports `run`, which is above",
        ),
        (
            "event/mod.rs",
            "type T = crate::platform::Ray;",
            "`event` imports itself by way of others",
        ),
        (
            "base/ids.rs",
            "use crate::{Session, Loader};",
            "base/ids.rs goes through the crate's root",
        ),
        ("base/ids.rs", "use crate::Session;", "base/ids.rs goes through the crate's root"),
        ("base/ids.rs", "use super::super::run;", "base/ids.rs goes through the crate's root"),
        ("base/mod.rs", "use super::run;", "base/mod.rs goes through the crate's root"),
        ("stray.rs", "", "`stray` is not on the map in lib.rs"),
    ];
    for (path, line, fault) in cases {
        let mut sources = sources();
        sources.entry(path.into()).or_default().insert_str(0, &format!("{line}\n"));
        let faults = layering_faults(&sources);
        assert!(faults.iter().any(|it| it.starts_with(fault)), "{line} gave {faults:?}");
    }
}

fn sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut sources, mut paths) = (Sources::new(), vec![root.clone()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            sources.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    sources
}

/// Each top-level module's row, counted from the top.
fn rows(lib: &str) -> BTreeMap<&str, usize> {
    let cells = lib.lines().filter_map(|line| line.strip_prefix("//! | `")?.split_once("` |"));
    let names =
        cells.enumerate().map(|(row, (names, _))| names.split("`, `").map(move |it| (it, row)));
    names.flatten().collect()
}

fn layering_faults(sources: &Sources) -> Vec<String> {
    let (rows, mut faults) = (rows(&sources["lib.rs"]), Vec::new());
    let mut imports = BTreeSet::new();
    for (path, text) in sources.iter().filter(|(path, _)| *path != "lib.rs") {
        let module = path.split(['/', '.']).next().unwrap();
        let Some(row) = rows.get(module) else {
            faults.push(format!("`{module}` is not on the map in lib.rs"));
            continue;
        };
        let depth = path.trim_end_matches("/mod.rs").split('/').count();
        let through_root = format!("{path} goes through the crate's root; name the layer");
        for line in text.lines().map(|line| line.split("//").next().unwrap()) {
            // An indented `use` is in a module of tests, one level down.
            if line.contains(&"super::".repeat(depth + usize::from(line.starts_with("    use ")))) {
                faults.push(through_root.clone());
            }
            for target in line.split("crate::").skip(1).map(first_word) {
                match rows.get(target) {
                    None => faults.push(through_root.clone()),
                    Some(its) if its < row => {
                        faults.push(format!("{path} imports `{target}`, which is above it"))
                    }
                    Some(_) => imports.extend((target != module).then_some((module, target))),
                }
            }
        }
    }
    let in_circles = rows.keys().filter(|&&module| reached_from(module, &imports).contains(module));
    faults.extend(in_circles.map(|module| format!("`{module}` imports itself by way of others")));
    faults
}

fn reached_from<'a>(start: &'a str, imports: &BTreeSet<(&'a str, &'a str)>) -> BTreeSet<&'a str> {
    let (mut reached, mut next) = (BTreeSet::new(), vec![start]);
    while let Some(module) = next.pop() {
        let targets = imports.iter().filter(|it| it.0 == module).map(|it| it.1);
        next.extend(targets.filter(|&target| reached.insert(target)));
    }
    reached
}

fn shared_names(sources: &Sources) -> Vec<&str> {
    let lines = sources.values().flat_map(|text| text.lines());
    let items = lines.map(|line| {
        line.strip_prefix("pub").and_then(|it| it.split_once(' ')).map_or(line, |it| it.1)
    });
    let keywords = ["struct ", "enum ", "trait ", "type "];
    let names = items.filter_map(|item| keywords.iter().find_map(|word| item.strip_prefix(word)));
    let mut seen = BTreeSet::new();
    names.map(first_word).filter(|&name| !seen.insert(name)).collect()
}

fn first_word(text: &str) -> &str {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
}
