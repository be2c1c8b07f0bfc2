//! `pipit pack`, and running from a pack.

use std::fs;
use std::path::Path;

use pipit_core::platform::Content;
use pipit_core::{Pack, PackError, Side};
use pipit_tests::Mod;

use crate::support::{Desk, REPOSITORY, files_under};

const DOOR: &str = "workshop/pipit/door/door_server.wasm";

fn packed_demo() -> Desk {
    let desk = Desk::with_demo();
    desk.pipit("pack --content . --output demo.pack").exits(0);
    desk
}

#[test]
fn a_pack_plays_as_its_folder_does_and_holds_the_halves_unchanged() {
    let desk = packed_demo();
    let hash = |content| {
        let words = format!("run --strict --scenario scenario.toml --content {content}");
        desk.pipit(&words).exits(0).transcript()
    };
    assert_eq!(hash("demo.pack"), hash("."));
    assert!(Pack::open(&desk.read("demo.pack")).unwrap().lend(DOOR).unwrap() == desk.read(DOOR));
}

#[test]
fn sources_build_folders_and_times_change_no_byte() {
    let desk = Desk::with_demo();
    for litter in ["Cargo.toml", "server/src/lib.rs", "target/debug/big", ".git/HEAD"] {
        desk.write(&format!("workshop/pipit/door/{litter}"), "litter");
    }
    desk.write(DOOR, desk.read(DOOR)).pipit("pack --output demo.pack").exits(0);
    assert!(desk.read("demo.pack") == packed_demo().read("demo.pack"));
}

#[test]
fn a_pack_carries_its_configuration() {
    let desk = Desk::with(["a", "b"].map(|name| Mod::new(&format!("test:{name}"))));
    desk.write("config/server.toml", "session.mods = ['test:b']").pipit("pack --output p").exits(0);
    let elsewhere = Desk::empty();
    let run = elsewhere.write("p", desk.read("p")).pipit("run --content p --ticks 1").exits(0);
    assert!(run.stdout.contains("load order: test:b@0.1.0\n"), "{}", run.stdout);
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let desk = Desk::with([Mod::new("test:a"), Mod::new("test:b")]);
    desk.pipit("pack --output p").exits(0);
    let whole = desk.read("p");
    for length in 1..whole.len() {
        assert!(matches!(Pack::open(&whole[..length]), Err(PackError::Cut { .. })), "{length}");
    }
    for bit in 0..whole.len() * 8 {
        let mut damaged = whole.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Pack::open(&damaged).is_err(), "bit {bit}");
    }
    let in_flash = [whole, vec![0xff; 100]].concat();
    assert_eq!(Pack::open(&in_flash).unwrap().files().count(), 2);
}

#[test]
fn the_command_says_what_is_wrong_with_a_pack() {
    let desk = packed_demo();
    let whole = desk.read("demo.pack");
    let with = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..1000].to_vec(), "cut short"),
        (with(5000, !whole[5000]), "checksum"),
        (with(8, 9), "version 9"),
        (desk.read(DOOR), "not a pack"),
        (Vec::new(), "not a pack"),
    ] {
        desk.write("bad", bytes).pipit("run --content bad").exits(1).says(&["bad", cause]);
    }
}

#[test]
fn a_failure_leaves_the_old_pack_and_nothing_else() {
    let unbuilt = Mod::new("test:a").hooks(Side::Server, &[]);
    let desk = Desk::with([unbuilt]);
    desk.write("out/p", "old").pipit("pack --output out/p").exits(1).says(&["cargo build"]);
    assert_eq!(desk.read("out/p"), b"old");

    let desk = Desk::with([Mod::new("test:a")]);
    desk.write("out/p/taken", "old").pipit("pack --output out/p").exits(1).says(&["out/p"]);
    assert_eq!(files_under(&desk.path("out")), [Path::new("p/taken")]);
}

#[test]
fn a_pack_replaces_a_pack_and_no_other_file() {
    let desk = Desk::with([Mod::new("test:a")]);
    desk.write("notes", "mine").pipit("pack --output notes").exits(1).says(&["something else"]);
    assert_eq!(desk.read("notes"), b"mine");
    desk.write("p", "PIPITPAK, cut short").pipit("pack --output p").exits(0);
    Pack::open(&desk.read("p")).unwrap();
}

#[cfg(unix)]
#[test]
fn a_pack_is_written_through_a_link_and_never_over_a_socket() {
    use std::os::unix::{fs::symlink, net::UnixListener};
    let desk = Desk::with([Mod::new("test:a")]);
    symlink(desk.write("p", "").path("p"), desk.path("link")).unwrap();
    desk.pipit("pack --output link").exits(0);
    assert!(desk.path("link").is_symlink() && Pack::open(&desk.read("p")).is_ok());
    let _socket = UnixListener::bind(desk.path("socket")).unwrap();
    desk.pipit("pack --output socket").exits(1).says(&["cannot be written"]);
    assert!(!desk.path("socket").is_file());
}

#[test]
fn the_sample_of_version_1_opens_whole_and_plays() {
    let bytes = fs::read(Path::new(REPOSITORY).join("tests/samples/v1.pack")).unwrap();
    let paths: Vec<_> = Pack::open(&bytes).unwrap().files().map(|(path, _)| path).collect();
    assert_eq!(paths, SAMPLE_PATHS);
    let desk = Desk::empty();
    let steps = "steps = [{ join = 'ada' }, { player = 'ada', place = [2, 0, 2] },
        { player = 'ada', use = [2, 1.3, 0.4] }, { expect-log = 'door opened' }]";
    desk.write("p", &bytes).write("s.toml", steps);
    desk.pipit("run --content p --scenario s.toml --strict").exits(0).says(&["door opened"]);
}

const SAMPLE_PATHS: [&str; 9] = [
    "config/server.toml",
    "workshop/pipit/door/door.glb",
    "workshop/pipit/door/door_server.wasm",
    "workshop/pipit/door/mod.toml",
    "workshop/pipit/door/protocol.pb",
    "workshop/pipit/door/slide.wav",
    "workshop/pipit/yard/map.toml",
    "workshop/pipit/yard/mod.toml",
    "workshop/pipit/yard/yard.glb",
];

#[test]
fn a_scene_goes_in_from_any_folder_and_an_earlier_pack_does_not() {
    for place in ["models/target", "target", ".hidden"] {
        let (desk, door) = (Desk::with_demo(), "workshop/pipit/door");
        let manifest = String::from_utf8(desk.read(&format!("{door}/mod.toml"))).unwrap();
        desk.write(
            &format!("{door}/mod.toml"),
            manifest.replace("door.glb", &format!("{place}/door.glb")),
        );
        desk.write(&format!("{door}/{place}/door.glb"), desk.read(&format!("{door}/door.glb")));
        let [first, second] = [(); 2].map(|()| {
            desk.pipit(&format!("pack --output {door}/p")).exits(0);
            desk.read(&format!("{door}/p"))
        });
        assert!(first == second);
        desk.pipit(&format!("run --content {door}/p --ticks 1 --strict")).exits(0);
    }
}

#[test]
fn nothing_broken_is_packed_but_a_game_may_have_its_own_models() {
    const SCENE: &str = "workshop/pipit/door/door.glb";
    for (path, kept) in [(DOOR, 1000), (SCENE, 100), ("config/server.toml", 4)] {
        let desk = Desk::with_demo();
        desk.write("config/server.toml", "[session]");
        desk.write(path, &desk.read(path)[..kept]).pipit("pack --output p").exits(1).says(&[path]);
        assert!(!desk.path("p").exists());
    }
    let desk = Desk::with_demo();
    fs::remove_file(desk.path(SCENE)).unwrap();
    desk.pipit("pack --output p").exits(0).says(&["warning", SCENE]);
}
