//! `pipit test --watch`.

use std::io::{self, BufRead, BufReader, Lines, PipeReader};
use std::process::{Child, Command};

use pipit_tests::{Mod, assert_has};

#[cfg(unix)]
use crate::build::{with_toolchain, workbench};
use crate::support::{Desk, PIPIT};

const SCENARIO: &str = "workshop/ada/my-mod/scenarios/wave.toml";

struct Watching(Child, Lines<BufReader<PipeReader>>);

impl Watching {
    fn start(mut command: Command) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        Self(child, BufReader::new(reader).lines())
    }

    fn round(&mut self) -> Vec<String> {
        self.1.by_ref().map(Result::unwrap).take_while(|it| !it.starts_with("watching")).collect()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_mod_with_no_sources_is_tested_again_when_a_file_changes() {
    let desk = Desk::with([Mod::new("ada:my-mod").server("init: log first")]);
    desk.write(SCENARIO, "steps = [{ expect-log = 'first' }]\r\n");
    let mut watching = Watching::start(desk.command(PIPIT, "test --watch"));
    assert_has(&watching.round(), &["1 passed"]);
    desk.edit(SCENARIO, "steps = [{ expect-log = 'second', within = 1 }]\r\n");
    assert_has(&watching.round(), &["1 failed"]);
}

#[cfg(unix)]
#[test]
fn it_builds_what_has_changed_tests_again_and_outlives_each_failure() {
    let desk = workbench();
    desk.write(SCENARIO, "steps = [{ expect-log = 'first' }]");
    let mut watching = Watching::start(with_toolchain(&desk, "test --watch"));
    let mut round = || watching.round();

    let first = round();
    assert_has(&first, &["building the server half"]);
    assert_has(&first, &["1 passed"]);

    desk.edit(SCENARIO, "steps = [{ expect-log = 'second', within = 1 }]");
    let second = round();
    pipit_tests::assert_lacks(&second, "building");
    assert_has(&second, &["1 failed"]);

    desk.write("server.wasm", pipit_tests::puppet(pipit_core::Side::Server, "init: log second"));
    desk.edit("workshop/ada/my-mod/server/src/lib.rs", "");
    assert_has(&round(), &["1 passed"]);

    desk.edit("workshop/ada/my-mod/mod.toml", "[mod");
    assert_has(&round(), &["mod.toml:1"]);
}

#[cfg(unix)]
#[test]
fn a_change_to_any_file_that_cargo_has_read_is_stale_and_is_built() {
    let (desk, outside) = (workbench(), "common code/words.txt");
    desk.write(SCENARIO, "steps = []").write(outside, "one\n");
    desk.write("sources", desk.path(outside).display().to_string().replace(' ', "\\ "));
    crate::support::Outcome::of(&mut with_toolchain(&desk, "build")).exits(0);
    desk.edit(outside, "one\r\n");
    desk.pipit("test --strict").exits(0);
    desk.write(outside, "two");
    desk.pipit("test").exits(0).says(&["ada:my-mod has changed since it was built"]);
    desk.pipit("test --strict").exits(1);

    let mut watching = Watching::start(with_toolchain(&desk, "test --watch"));
    assert_has(&watching.round(), &["building the server half"]);
    desk.edit(outside, "three");
    let next = watching.round();
    assert_has(&next, &["building the server half"]);
    pipit_tests::assert_lacks(&next, "has changed");
}
