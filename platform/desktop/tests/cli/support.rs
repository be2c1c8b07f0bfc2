//! A folder to run `pipit` in, and what came of a run.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use pipit_tests::{Mod, assert_has};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PIPIT: &str = env!("CARGO_BIN_EXE_pipit");
pub(crate) const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub(crate) const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/demo");

/// A temporary folder, which is the current one for each command.
pub(crate) struct Desk(TempDir);

impl Desk {
    pub(crate) fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With these mods under `workshop/`.
    pub(crate) fn with(mods: impl IntoIterator<Item = Mod>) -> Self {
        let desk = Self::empty();
        for it in mods {
            it.files().for_each(|(path, bytes)| _ = desk.write(&path, bytes));
        }
        desk
    }

    /// With the demo's mods and its `scenario.toml`.
    pub(crate) fn with_demo() -> Self {
        let desk = Self::empty();
        for path in files_under(Path::new(DEMO)) {
            desk.write(path.to_str().unwrap(), fs::read(Path::new(DEMO).join(&path)).unwrap());
        }
        desk
    }

    pub(crate) fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    /// Writes a file as if some time had passed, however coarse the file system's clock is.
    pub(crate) fn edit(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let mut file = tempfile::Builder::new().tempfile_in(&self.0).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        file.as_file().set_modified(SystemTime::now() + Duration::from_secs(10)).unwrap();
        file.persist(self.path(path)).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    /// A command with these words for arguments.
    pub(crate) fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("PIPIT_LOG")
            .env_remove("RUST_BACKTRACE")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub(crate) fn pipit(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(PIPIT, arguments))
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
        Self { status: output.status.code(), stdout: stdout.unwrap(), stderr: stderr.unwrap() }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that one line, of either stream, holds all of the `parts`.
    #[track_caller]
    pub(crate) fn says(self, parts: &[&str]) -> Self {
        assert_has(&self.stdout.lines().chain(self.stderr.lines()).collect::<Vec<_>>(), parts);
        self
    }

    /// Every line of `--json`.
    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// The last line of `--json`.
    pub(crate) fn summary(&self) -> Value {
        self.json_lines().pop().unwrap()
    }

    /// The hash at the end of a run's text.
    #[track_caller]
    pub(crate) fn transcript(&self) -> String {
        let (_, rest) = self.stdout.rsplit_once(" ticks, transcript ").expect(&self.stdout);
        rest[..16].into()
    }
}

/// Says aloud that a test is not run. The harness would swallow `eprintln!`.
pub(crate) fn skip(why: &str) {
    io::stderr().write_all(format!("SKIPPED: {why}\n").as_bytes()).unwrap();
}

/// Sorted, and relative to `root`.
pub(crate) fn files_under(root: &Path) -> Vec<PathBuf> {
    let (mut files, mut open) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = open.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path.strip_prefix(root).unwrap().to_owned()),
        }
    }
    files.sort();
    files
}
