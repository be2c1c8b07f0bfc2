//! Which folders are mods, where their halves are found, and what is said of a near miss.

use pipit_core::platform::{Content, ContentError, EntryKind};
use pipit_core::{HalfStatus, Level, Limits, Loader, Side};
use pipit_reference::{MemoryContent, Reference};
use pipit_tests::{Mod, Record, Workshop, compile_schema, raw_server};

use crate::support::*;

const BUILT: &str = "target/wasm32-wasip2/release";

/// A server half that logs so many bytes of `ping`.
fn marked(bytes: u32) -> Vec<u8> {
    raw_server(&format!("(call $log (i32.const 2) (i32.const 0) (i32.const {bytes}))"), "")
}

fn unbuilt(id: &str) -> Mod {
    Mod::new(id).hooks(Side::Server, &[])
}

#[test]
fn a_folder_with_a_manifest_is_a_mod_named_after_its_path() {
    let renamed = format!("{HEAD}id = \"other:name\"\nname = \"name\"\nauthor = \"other\"");
    let mut game = start([
        Mod::new("0-day:door-2").file("mod.toml", renamed),
        Mod::new("test:notes").without("mod.toml").file("README.md", "not a mod"),
        Mod::new("test:.git"),
    ]);
    assert_eq!(load_order(&mut game), "0-day:door-2");
    assert_lines(&complaints(&mut game), &[]);
}

#[test]
fn a_name_outside_the_alphabet_is_refused_aloud_and_never_folded() {
    for name in ["Door", "my_door", "-door", "my door", "dör", "door.v2", &"d".repeat(65)] {
        for id in [format!("test:{name}"), format!("{name}:door")] {
            assert_skipped(Mod::new(&id), &format!("`{name}` cannot name*lowercase"));
        }
    }
}

#[test]
fn a_folder_holds_16_384_entries_and_no_more() {
    let beside_its_manifest =
        |files: u32| (0..files).fold(Mod::new(A), |it, n| it.file(&format!("{n}.txt"), ""));
    assert_eq!(load_order(&mut start([beside_its_manifest(16_383)])), A);
    assert_skipped(
        beside_its_manifest(16_384),
        "workshop/test/a: it holds more than 16384 entries",
    );
}

#[test]
fn a_misnamed_manifest_is_named_with_the_name_it_needs() {
    for file in ["Mod.toml", "MOD.TOML", "mod.toml.txt", "mods.toml", "mod.tml", "map.toml"] {
        let misnamed = Mod::new(A).without("mod.toml").file(file, HEAD);
        assert_skipped(misnamed, &format!("workshop/test/a: it has `{file}` but no `mod.toml`"));
    }
}

#[test]
fn a_map_or_a_schema_in_the_wrong_case_is_named_with_the_name_it_needs() {
    for file in ["Map.toml", "Protocol.proto", "protocol.PB"] {
        let cure = format!("workshop/test/a/{file}: *rename it to `{}`", file.to_lowercase());
        assert_skipped(Mod::new(A).file(file, ""), &cure);
    }
}

#[test]
fn a_mod_at_the_wrong_depth_is_told_where_to_go() {
    for (id, fault) in [
        ("test:door:door", "workshop/test/door/door: this mod is one folder too deep"),
        ("door", "workshop/door: this mod is one folder too shallow"),
    ] {
        assert_skipped(Mod::new(id), &format!("{fault}; move it to `workshop/<author>/<mod>/`"));
    }
}

#[test]
fn a_half_is_found_beside_the_manifest_before_the_build_folder() {
    let built = unbuilt(A).file(&format!("{BUILT}/a_server.wasm"), marked(1));
    let staged = built.clone().file("a_server.wasm", marked(2));
    for (installed, mark) in [(built, "p"), (staged, "pi")] {
        let mut game = start([installed]);
        assert_eq!(game.said(A), [mark]);
        assert_lines(&complaints(&mut game), &[]);
    }
}

#[test]
fn a_hyphen_in_the_name_of_a_half_may_be_the_underscore_that_cargo_writes() {
    for file in ["my-mod_server.wasm", "my_mod_server.wasm", &format!("{BUILT}/my_mod_server.wasm")]
    {
        assert_eq!(
            start([unbuilt("test:my-mod").file(file, marked(4))]).said("test:my-mod"),
            ["ping"]
        );
    }
}

#[test]
fn a_half_in_another_build_folder_loads_with_a_warning() {
    for folder in ["unknown-unknown/release", "unknown-unknown/debug", "wasip2/debug"] {
        let path = format!("target/wasm32-{folder}/a_server.wasm");
        let mut game = start([unbuilt(A).file(&path, marked(4))]);
        assert_eq!(game.said(A), ["ping"]);
        assert_lines(&complaints(&mut game), &[&format!("*{path}: *copy it beside the manifest*")]);
    }
}

/// Content whose builds were written at `built_at`, and all else at 10.
struct Dated {
    files: MemoryContent,
    built_at: u64,
}

impl Content for Dated {
    fn list(&self, at: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ContentError> {
        self.files.list(at, visit)
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.files.size(path)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        self.files.read(path, offset, into)
    }

    fn modified(&self, path: &str) -> Option<u64> {
        Some(if path.contains(BUILT) { self.built_at } else { 10 })
    }
}

#[test]
fn a_staged_half_that_hides_a_newer_build_gets_a_warning() {
    let warning = "workshop/test/a/a_server.wasm: it hides the newer build*";
    for (built_at, expected) in [(9, &[][..]), (10, &[]), (11, &[warning])] {
        let staged = Mod::new(A).half(Side::Server, marked(1));
        let Workshop { content: files, options } =
            unhurried([staged.file(&format!("{BUILT}/a_server.wasm"), marked(2))]);
        let mut platform =
            Reference::new(Dated { files, built_at }, Record::default(), &options.limits);
        Loader::new(options).finish(&mut platform).unwrap();
        let warned = platform.log().0.iter().filter(|line| line.level >= Level::Warn);
        assert_lines(&warned.map(|line| line.text.clone()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_declared_half_with_no_file_is_an_error_that_gives_the_build_command() {
    let mut game = start([unbuilt(A).file("a_client.wasm", "")]);
    let error = "*test:a cannot load: workshop/test/a/a_server.wasm: *not built; run `cargo build --release --target wasm32-wasip2` in its folder";
    assert_lines(&game.host_said(Level::Error), &[error]);
    assert_eq!(status(&game, A, Side::Server), HalfStatus::NotLoaded);
}

#[test]
fn a_half_under_another_name_is_named_with_the_name_it_needs() {
    for path in ["a-server.wasm", "A_server.wasm", "a.wasm", &format!("{BUILT}/server.wasm")] {
        let mut game = start([unbuilt(A).file(path, marked(4))]);
        assert_lines(&complaints(&mut game), &[&format!("*cannot load*`{path}`*`a_server.wasm`*")]);
    }
}

#[test]
fn a_file_with_no_declared_half_gets_a_warning_and_does_not_run() {
    let mut game = start([Mod::new(A).file("a_server.wasm", marked(4))]);
    assert_lines(&complaints(&mut game), &["*/a_server.wasm: *no `[declares.server]`"]);
    assert_eq!(game.host_said(Level::Error).len() + game.session.reports().len(), 0);
}

#[test]
fn no_path_in_a_manifest_may_leave_the_folder_of_its_mod() {
    for path in
        ["../b/x.glb", "in/../../x.glb", "/x.glb", "C:/x.glb", r"..\x.glb", r"\\share\x.glb"]
    {
        let scene = Mod::new(A).archetype("thing", &format!("scene = '{path}'"));
        assert_skipped(scene, "mod.toml:*leaves the mod's folder");
        let map = Mod::new(A).file("map.toml", format!("[map]\ngltf = '{path}'"));
        assert_skipped(map, "map.toml:2:*leaves the mod's folder");
    }
    assert_skipped(Mod::new(A).sound("../b/ping", 0.1), "`../b/ping` is not a name");
}

#[test]
fn a_path_may_wander_inside_the_folder_of_its_mod() {
    let model = include_bytes!("../../../mods/workshop/pipit/door/door.glb");
    let scene = Mod::new(A).archetype("thing", r"scene = './x/..\art/door.glb'");
    assert_lines(&complaints(&mut start([scene.file("art/door.glb", model)])), &[]);
}

#[test]
fn a_file_at_its_size_limit_is_read_and_one_byte_more_is_refused() {
    type Limit = fn(&mut Limits) -> &mut u32;
    let files: [(&str, Vec<u8>, Limit); 3] = [
        ("mod.toml", HEAD.into(), |it| &mut it.text_file_bytes_max),
        ("protocol.pb", compile_schema(&[("protocol.proto", "package mods.test_a;")]), |it| {
            &mut it.schema_bytes_max
        }),
        ("a_server.wasm", marked(4), |it| &mut it.component_bytes_max),
    ];
    for (file, bytes, limit) in files {
        let size = bytes.len() as u32;
        let under = |max| {
            let installed = Mod::new(A).half(Side::Server, marked(4));
            let installed = if file == "mod.toml" { Mod::new(A) } else { installed };
            let workshop = unhurried([installed.file(file, bytes.clone())]);
            complaints(&mut workshop.limits(|it| *limit(it) = max).start())
        };
        assert_lines(&under(size), &[]);
        let refusal = format!("*/{file}: it is {size} bytes long, and the limit is {}", size - 1);
        assert_lines(&under(size - 1), &[&refusal]);
    }
}

#[test]
fn more_mods_than_the_limit_refuse_the_session() {
    let load = |max| unhurried([A, B, C].map(Mod::new)).limits(|it| it.mods_max = max).load();
    assert_eq!(load_order(&mut load(3).unwrap()), "test:a, test:b, test:c");
    assert_like(load(2).err().unwrap(), "workshop: *the limit of 2 mods");
}
