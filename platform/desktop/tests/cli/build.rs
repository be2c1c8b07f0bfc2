//! `pipit build`, with scripts for cargo and rustc. `docs.rs` runs it with the real ones.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use pipit_core::Side;
use pipit_tests::{Mod, assert_lacks, puppet};

use crate::support::{Desk, Outcome, PIPIT};

const SERVER: &str = "workshop/ada/my-mod/my-mod_server.wasm";

/// It notes its arguments, and hands over `server.wasm` or `client.wasm` if that is there.
const CARGO: &str = r#"#!/bin/sh
desk=$(dirname "$0")
echo "$*" >>"$desk/calls"
case "$*" in
    metadata*) exec cat "$desk/metadata.json" ;;
    *client/Cargo.toml*) half=client ;;
    *) half=server ;;
esac
[ -f "$desk/$half.wasm" ] || { echo "error: no such function" >&2; exit 101; }
built=$desk/target/wasm32-wasip2/release/$half
mkdir -p "$(dirname "$built")" && cp "$desk/$half.wasm" "$built.wasm"
[ ! -f "$desk/sources" ] || echo "$built.wasm: $(cat "$desk/sources")" >"$built.d"
echo '{"reason":"compiler-artifact","filenames":["sdk.wasm"]}'
echo "{\"reason\":\"compiler-artifact\",\"filenames\":[\"$built.wasm\"]}"
echo '{"reason":"build-finished","success":true}'
"#;

/// A desk with a new mod, and a toolchain that builds puppets.
pub(crate) fn workbench() -> Desk {
    let desk = Desk::empty();
    desk.pipit("new ada:my-mod").exits(0);
    for (tool, script) in [("cargo", CARGO), ("rustc", "#!/bin/sh\necho $(dirname $0)/std")] {
        // Written by a child: another test's fork could hold our own handle open, and keep it from running.
        desk.write("script", script);
        Command::new("cp").arg(desk.path("script")).arg(desk.path(tool)).status().unwrap();
        fs::set_permissions(desk.path(tool), Permissions::from_mode(0o755)).unwrap();
    }
    desk.write("std/libstd.rlib", "").write("client.wasm", puppet(Side::Client, ""));
    desk.write("server.wasm", puppet(Side::Server, "init: log first"));
    desk
}

pub(crate) fn with_toolchain(desk: &Desk, arguments: &str) -> Command {
    let mut command = desk.command(PIPIT, arguments);
    command.env("CARGO", desk.path("cargo")).env("RUSTC", desk.path("rustc"));
    command.env_remove("CARGO_UNSTABLE_BUILD_STD");
    command
}

fn build(desk: &Desk, flags: &str) -> Outcome {
    Outcome::of(&mut with_toolchain(desk, &format!("build {flags}")))
}

fn take_calls(desk: &Desk) -> Vec<String> {
    let calls = fs::read_to_string(desk.path("calls")).unwrap_or_default();
    desk.write("calls", "");
    calls.lines().map(String::from).collect()
}

#[test]
fn it_stages_both_halves_and_the_schema_and_replaces_what_it_staged() {
    let desk = workbench();
    build(&desk, "").exits(0).says(&["staged", SERVER]).says(&["built 1 mod"]);
    fs::remove_file(desk.path("workshop/ada/my-mod/protocol.proto")).unwrap();
    desk.pipit("run --ticks 1 --players 1 --strict").exits(0).says(&["first"]);
    assert!(desk.read("workshop/ada/my-mod/protocol.pb").windows(4).any(|it| it == b"Wave"));

    for word in ["second", "third", "third"] {
        desk.write("server.wasm", puppet(Side::Server, &format!("init: log {word}")));
        build(&desk, "ada:my-mod").exits(0);
        assert!(desk.read(SERVER) == desk.read("server.wasm"));
    }
}

#[test]
fn only_micro_needs_the_small_stack() {
    let desk = workbench();
    for (profile, is_small) in [("desktop", false), ("handheld", false), ("micro", true)] {
        build(&desk, &format!("--profile {profile}")).exits(0);
        let calls = take_calls(&desk);
        assert_eq!(calls.len(), 2);
        for call in calls {
            assert!(call.contains("--release --target wasm32-wasip2"), "{call}");
            assert_eq!(call.ends_with(" -Clink-arg=-zstack-size=16384"), is_small, "{call}");
        }
    }
}

#[test]
fn it_never_replaces_a_file_that_it_did_not_write() {
    let desk = workbench();
    for path in [SERVER, "workshop/ada/my-mod/my-mod_client.wasm"] {
        desk.write(path, "made by hand");
        build(&desk, "").exits(1).says(&[path, "did not write"]);
        assert_eq!(desk.read(path), b"made by hand");
        fs::remove_file(desk.path(path)).unwrap();
        build(&desk, "").exits(0);
    }
}

#[test]
fn a_half_that_does_not_compile_stages_nothing() {
    let desk = workbench();
    fs::remove_file(desk.path("client.wasm")).unwrap();
    build(&desk, "").exits(1).says(&["no such function"]).says(&["client half of ada:my-mod"]);
    assert!(!desk.path(SERVER).exists());
}

#[test]
fn it_says_what_to_install() {
    let desk = workbench();
    fs::remove_file(desk.path("cargo")).unwrap();
    build(&desk, "").exits(1).says(&["`cargo` cannot be run", "rustup.rs"]);
    fs::remove_file(desk.path("std/libstd.rlib")).unwrap();
    build(&desk, "").exits(1).says(&["`rustup target add wasm32-wasip2`"]);
}

#[test]
fn a_fault_in_the_manifest_or_the_schema_is_shown_before_cargo_runs() {
    let desk = workbench();
    desk.write("workshop/ada/my-mod/mod.toml", "[mod]\nversion = 'one'");
    desk.write("workshop/ada/my-mod/protocol.proto", "syntax = \"proto3\";\nmesage A {}");
    build(&desk, "").exits(1).says(&["mod.toml:2:11"]).says(&["protocol.proto:2:1"]);
    assert!(take_calls(&desk).is_empty());
}

#[test]
fn a_mod_without_sources_is_passed_over_unless_it_is_named() {
    let desk = workbench();
    Mod::new("bo:shipped")
        .server("")
        .files()
        .for_each(|(path, bytes)| _ = desk.write(&path, bytes));
    assert_lacks(&[build(&desk, "").exits(0).stderr], "bo:shipped");
    build(&desk, "bo:shipped").exits(1).says(&["no `server/Cargo.toml`", "shipped_server"]);
    build(&desk, "bo:shiped").exits(1).says(&["did you mean `bo:shipped`?"]);
}

#[test]
fn a_half_in_another_folder_is_found_by_the_name_of_its_library() {
    let desk = workbench();
    fs::remove_dir_all(desk.path("workshop/ada/my-mod/server")).unwrap();
    let package =
        |path, name| serde_json::json!({ "manifest_path": path, "targets": [{ "name": name }] });
    let packages =
        [package("shared/Cargo.toml", "shared"), package("rules/Cargo.toml", "my_mod_server")];
    desk.write("metadata.json", serde_json::json!({ "packages": packages }).to_string());
    build(&desk, "").exits(0);
    assert!(take_calls(&desk)[1].contains("--manifest-path rules/Cargo.toml"));
}

#[test]
fn a_test_warns_of_sources_that_are_newer_than_their_build() {
    let desk = workbench();
    desk.write("workshop/ada/my-mod/scenarios/wave.toml", "steps = []");
    build(&desk, "").exits(0);
    assert_eq!(desk.pipit("test").exits(0).stderr, "");
    desk.edit("workshop/ada/my-mod/server/src/lib.rs", "");
    desk.pipit("test").exits(0).says(&["warning", "ada:my-mod", "pipit build"]);
}
