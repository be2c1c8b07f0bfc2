//! Wherever the command looks for a file, one that is nearly there is named.

use std::fs;

use crate::support::Desk;

const DOOR: &str = "workshop/pipit/door";

fn configured_demo() -> Desk {
    let desk = Desk::with_demo();
    desk.write("config/server.toml", "[session]").write("scenarios/a.toml", "steps = []");
    desk
}

#[test]
fn a_name_in_another_case_or_with_a_hidden_ending() {
    for (command, meant, saved) in [
        ("check", "config/server.toml", "config/Server.toml"),
        ("check", "config/server.toml", "config/server.toml.txt"),
        ("run --ticks 1", "config/server.toml", "config/server.toml.toml"),
        ("pack --output p", "config", "Config"),
        ("run --ticks 1", "workshop", "Workshop"),
        ("check", "workshop/pipit/yard/map.toml", "workshop/pipit/yard/map.toml.txt"),
        ("check", "workshop/pipit/door/door.glb", "workshop/pipit/door/Door.GLB"),
        ("check", "workshop/pipit/door/slide.wav", "workshop/pipit/door/slide.WAV"),
        ("check", "workshop/pipit/door/door_server.wasm", "workshop/pipit/door/Door_server.wasm"),
        ("test", "scenarios", "Scenarios"),
        ("test", "scenarios/a.toml", "scenarios/a.TOML"),
        ("run --scenario scenario.toml", "scenario.toml", "scenario.toml.txt"),
    ] {
        let desk = configured_demo();
        // By way of a third name, since a file system may take the two for one.
        fs::rename(desk.path(meant), desk.path("moved")).unwrap();
        fs::rename(desk.path("moved"), desk.path(saved)).unwrap();
        desk.pipit(command).exits(1).says(&[saved.rsplit('/').next().unwrap()]);
    }
}

#[test]
fn a_folder_of_another_programs_is_no_near_miss() {
    let desk = Desk::with_demo();
    desk.write("Config/Engine.ini", "")
        .write(&format!("{DOOR}/map.toml.off"), "")
        .pipit("check")
        .exits(0);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere() {
    for link in ["config/server.toml", "workshop/pipit/gone", "workshop/pipit/door/map.toml"] {
        let desk = configured_demo();
        let _ = fs::remove_file(desk.path(link));
        std::os::unix::fs::symlink("elsewhere", desk.path(link)).unwrap();
        desk.pipit("check").exits(1).says(&["is a link to `elsewhere`"]);
    }
}

#[test]
fn a_pointer_of_git_lfs() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 9\n", 0);
    for file in ["door.glb", "slide.wav", "door_server.wasm"] {
        let desk = Desk::with_demo();
        desk.write(&format!("{DOOR}/{file}"), &pointer)
            .pipit("check")
            .exits(1)
            .says(&["Git LFS pointer"]);
    }
    for command in ["run --content f", "run --resume f", "replay f"] {
        Desk::empty().write("f", &pointer).pipit(command).exits(1).says(&["Git LFS pointer"]);
    }
}

/// A file that never ends would be read until the limit of 4 GiB.
#[cfg(unix)]
#[test]
fn a_file_of_another_kind_is_refused_by_its_start() {
    Desk::empty().pipit("replay /dev/zero").exits(1).says(&["not a recording"]);
    Desk::empty().pipit("run --resume /dev/zero").exits(1).says(&["not a save"]);
}
