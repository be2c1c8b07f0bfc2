//! Mods in other languages than Rust, built here with their own tools. `.ci/run languages` runs this.

#[path = "../rules/wit.rs"]
mod wit;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use pipit_core::{HalfStatus, Limits, Side};
use pipit_tests::{Metered, Mod, Workshop};
use wit_component::ComponentEncoder;

use wit::wit_folder;

const ID: &str = "test:guest";
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/languages");

fn ticking(half: Vec<u8>) -> Mod {
    Mod::new(ID).hooks(Side::Server, &["on_tick"]).half(Side::Server, half)
}

#[track_caller]
fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
}

fn python_half() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(Path::new(SOURCES).join("guest.py"), folder.path().join("guest.py")).unwrap();
    let mut command = Command::new("componentize-py");
    command.current_dir(&folder).arg("-d").arg(wit_folder("ironlark"));
    run(command.args("-w server-mod componentize guest -o guest.wasm".split(' ')));
    fs::read(folder.path().join("guest.wasm")).unwrap()
}

fn c_half() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("wit-bindgen");
    run(command.current_dir(&folder).args(["c", "--world=server-mod"]).arg(wit_folder("ironlark")));

    let mut command = Command::new("clang-19");
    command
        .current_dir(&folder)
        .arg("--sysroot")
        .arg(env::var_os("WASI_SYSROOT").expect("WASI_SYSROOT"));
    command.args("--target=wasm32-wasip2 -mexec-model=reactor -Os -I. -o guest.wasm".split(' '));
    command.args(["-fuse-ld=lld", "-Wl,--unresolved-symbols=ignore-all,--strip-all"]);
    // Debian has the compiler's own library under an older name for the target.
    command.args([
        "-nodefaultlibs",
        "-lc",
        "/usr/lib/clang/19/lib/wasi/libclang_rt.builtins-wasm32.a",
    ]);
    command.args(["server_mod.c", "server_mod_component_type.o"]);
    run(command.arg(Path::new(SOURCES).join("guest.c")));
    let module = fs::read(folder.path().join("guest.wasm")).unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

#[test]
#[ignore = "it needs componentize-py; `.ci/run languages` runs it"]
fn a_python_mod_gets_every_tick_and_finishes_a_long_sum() {
    let python = ticking(python_half());
    let mut game = Workshop::of([python.clone()]).limits(|it| *it = Limits::DESKTOP).start();
    while !game.session.is_ready() {
        game.steps(1);
    }
    let (calls, ticks) = (game.report(ID, Side::Server).calls, 69 - game.session.now());
    assert!(ticks >= 60, "`init` took until tick {}", game.session.now());
    let report = game.steps(ticks).report(ID, Side::Server);
    assert_eq!((report.calls - calls, report.ticks_dropped), (ticks, 0));

    game.steps(60);
    assert_eq!(game.said(ID), ["spawn points: 1", "the sum is 4999950000"]);
    let report = game.report(ID, Side::Server);
    assert_eq!(report.status, HalfStatus::Ok);
    println!("{report:?}");

    Metered::of(&[python], "steps = [{ wait = 70 }]").assert_fair("Python");
}

#[test]
#[ignore = "it needs wit-bindgen, clang-19 and wasi-libc; `.ci/run languages` runs it"]
fn a_c_mod_plays_under_every_profile() {
    let c = ticking(c_half());
    for &(profile, limits) in Limits::PROFILES {
        let mut game = Workshop::of([c.clone()]).limits(|it| *it = limits).start();
        let report = game.steps(60).report(ID, Side::Server);
        assert_eq!((report.status, report.calls), (HalfStatus::Ok, 61), "{profile}");
        let said = game.said(ID);
        assert_eq!(said[0], "spawn points: 1", "{profile}");
        assert_eq!(said[60], "tick 60 after 0.017 s: the median is 50", "{profile}");
    }
    Metered::of(&[c], "steps = [{ wait = 10 }]").assert_fair("C");
}
