//! Follows the pages under `docs/` as a reader would, and holds each command to the output shown.
//!
//! A block that names a `file=` is written to it, or applied to it if it is a `diff`. In a `console`
//! block, `…` stands for any lines, and large numbers may differ. A `yaml` block's `pipit` steps run.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{Desk, Outcome, PIPIT, REPOSITORY, skip};

struct Reader {
    desk: Desk,
    environment: BTreeMap<String, String>,
}

impl Reader {
    fn follow(&self, page: &str) {
        let mut commands = 0;
        for block in read_page(page).split("\n```").skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').unwrap();
            match info.split_once(" file=").unwrap_or((info, "")) {
                ("console", _) => {
                    for example in format!("\n{body}").split("\n$ ").skip(1) {
                        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                        self.try_example(command, shown);
                        commands += 1;
                    }
                }
                ("yaml", _) => {
                    let steps = body.lines().filter_map(|line| line.split_once("run: pipit "));
                    steps.for_each(|(_, words)| self.try_example(&format!("pipit {words}"), "…"));
                }
                (_, "") => {}
                ("diff", path) => self.patch(path, body),
                (_, path) => _ = self.desk.write(path, format!("{body}\n")),
            }
        }
        assert!(commands > 0, "{page} has no example");
    }

    fn try_example(&self, command: &str, shown: &str) {
        let folder = Path::new(PIPIT).parent().unwrap().display();
        let script = format!("PATH='{folder}':$PATH; exec 2>&1; {command}");
        let mut shell = self.desk.command("sh", "-c");
        let outcome = Outcome::of(shell.arg(script).env_remove("CARGO").envs(&self.environment));
        let printed = blurred(&outcome.stdout);
        assert!(fits(&printed, &blurred(shown)), "`{command}` prints:\n{}", outcome.stdout);
        outcome.exits(shown.lines().last().is_some_and(|it| it.starts_with("error: ")).into());
        // With the same versions as the demo, a new mod reuses the SDK that was compiled for that.
        if let Some(id) = command.strip_prefix("pipit new ") {
            let lock = fs::read(Path::new(REPOSITORY).join("mods/Cargo.lock")).unwrap();
            self.desk.write(&format!("workshop/{}/Cargo.lock", id.replace(':', "/")), lock);
        }
    }

    fn patch(&self, path: &str, diff: &str) {
        let without = |mark| -> String {
            let kept = diff.lines().filter(|line| !line.starts_with(mark));
            kept.map(|line| format!("{}\n", line.get(1..).unwrap_or(""))).collect()
        };
        let text = String::from_utf8(self.desk.read(path)).unwrap();
        assert!(text.contains(&without('+')), "{path} lacks:\n{}", without('+'));
        self.desk.write(path, text.replacen(&without('+'), &without('-'), 1));
    }
}

fn read_page(page: &str) -> String {
    fs::read_to_string(Path::new(REPOSITORY).join("docs").join(page)).unwrap()
}

/// Its lines without their spacing, and without the hashes and amounts that follow from a build.
fn blurred(text: &str) -> Vec<String> {
    let blur = |word: &str| {
        let number = word.trim_matches(|it: char| !it.is_ascii_hexdigit());
        let is_number = number.chars().all(|it| it.is_ascii_hexdigit() || it == '.');
        let is_amount = is_number
            && number.contains(char::is_numeric)
            && (number.len() > 3 || number.contains('.'));
        if is_amount { word.replace(number, "#") } else { word.into() }
    };
    let words = |line: &str| {
        line.split([' ', ':'])
            .filter(|it| !it.is_empty())
            .flat_map(|it| it.split(','))
            .map(blur)
            .collect::<Vec<_>>()
    };
    text.lines().map(|line| words(line).join(" ")).filter(|line| !line.is_empty()).collect()
}

fn fits(printed: &[String], shown: &[String]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [gap, rest @ ..] if gap == "…" => {
            (0..=printed.len()).any(|at| fits(&printed[at..], rest))
        }
        [line, rest @ ..] => printed.first() == Some(line) && fits(&printed[1..], rest),
    }
}

#[test]
fn the_command_line() {
    Reader { desk: Desk::with_demo(), environment: BTreeMap::new() }.follow("command-line.md");
}

#[test]
fn scenarios() {
    Reader { desk: Desk::with_demo(), environment: BTreeMap::new() }.follow("scenarios.md");
}

#[test]
fn the_stored_formats() {
    for page in ["saves.md", "recordings.md", "packs.md"] {
        Reader { desk: Desk::with_demo(), environment: BTreeMap::new() }.follow(page);
    }
}

#[test]
fn every_flag_of_these_commands_has_a_row_in_the_reference() {
    let page = read_page("command-line.md");
    let section = |command: &str| {
        let found = page.split("\n## ").find(|it| it.starts_with(&format!("`pipit {command}")));
        found.unwrap_or_else(|| panic!("`pipit {command}` has no section"))
    };
    for command in "run host join play new build check test pack replay".split(' ') {
        let own = section(command);
        let rows =
            if own.contains("flags of `pipit run`") { [own, section("run")] } else { [own, ""] };
        let help = Desk::empty().pipit(&format!("{command} -h")).exits(0).stdout;
        let flags = help.lines().filter_map(|line| line.split_whitespace().next());
        for flag in flags.filter(|word| word.starts_with("--")) {
            assert!(rows.concat().contains(&format!("| `{flag}")), "{command} {flag}");
        }
    }
}

/// A new user in an empty folder: new, build and test are green, and a broken mod says where and why.
/// The guides build into one target folder, so they take turns.
#[test]
fn the_guides_to_testing_and_debugging() {
    let Some(environment) = with_a_compiler() else { return };
    for page in ["testing-mods.md", "debugging.md"] {
        Reader { desk: Desk::empty(), environment: environment.clone() }.follow(page);
    }
}

/// With `PIPIT_TRIAL` set that is the Rust at hand, and in CI that of `.ci/toolchain`.
fn with_a_compiler() -> Option<BTreeMap<String, String>> {
    let script = match env::var("CI").as_deref() {
        _ if env::var_os("PIPIT_TRIAL").is_some() => "mods/wasip2 env -0",
        Ok("true") => "source .ci/toolchain >&2 && cross mods/wasip2 env -0",
        _ => {
            skip("the guides that build a mod; they need wasm32-wasip2, genhtml and PIPIT_TRIAL=1");
            return None;
        }
    };
    let mut shell = Command::new("bash");
    let variables = Outcome::of(
        shell
            .args(["-c", script])
            .current_dir(REPOSITORY)
            .env_remove("CARGO")
            .env_remove("PIPIT_LOG")
            .env_remove("RUST_BACKTRACE"),
    )
    .exits(0)
    .stdout;
    let variables = variables.split('\0').filter_map(|it| it.split_once('='));
    Some(variables.map(|(name, value)| (name.into(), value.into())).collect())
}
