//! `pipit test --watch`.

use std::io::{self, BufRead, BufReader};
use std::process::Child;

use pipit_core::Side;
use pipit_tests::{assert_has, assert_lacks, puppet};

use crate::build::{with_toolchain, workbench};

const SCENARIO: &str = "workshop/ada/my-mod/scenarios/wave.toml";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn it_builds_what_has_changed_tests_again_and_outlives_each_failure() {
    let desk = workbench();
    desk.write(SCENARIO, "steps = [{ expect-log = 'first' }]");
    let (reader, writer) = io::pipe().unwrap();
    let _running = {
        let mut command = with_toolchain(&desk, "test --watch");
        Running(command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap())
    };
    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    let mut round = || Vec::from_iter(lines.by_ref().take_while(|it| !it.starts_with("watching")));

    let first = round();
    assert_has(&first, &["building the server half"]);
    assert_has(&first, &["1 passed"]);

    desk.edit(SCENARIO, "steps = [{ expect-log = 'second', within = 1 }]");
    let second = round();
    assert_lacks(&second, "building");
    assert_has(&second, &["1 failed"]);

    desk.write("server.wasm", puppet(Side::Server, "init: log second"));
    desk.edit("workshop/ada/my-mod/server/src/lib.rs", "");
    assert_has(&round(), &["1 passed"]);

    desk.edit("workshop/ada/my-mod/mod.toml", "[mod");
    assert_has(&round(), &["mod.toml:1"]);
}
