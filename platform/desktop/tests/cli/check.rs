//! `pipit check`.

use pipit_core::Side;
use pipit_tests::{Mod, assert_lacks, puppet};
use serde_json::json;

use crate::support::{Desk, Outcome, PIPIT};

const FAULTY_MANIFEST: &str = r#"[mod]
version = "one"
[needs]
"Door" = "^1"
"test:b" = "newest"
[declares]
sound = []
sounds = ["gone", "noise"]
archetype = [{ id = "a" }, { id = "b", scene = "b.glb" }]
[declares.server]
hooks = ["on_tik", "init"]
[declares.client]
"#;

fn faulty() -> Mod {
    Mod::new("test:a")
        .half(Side::Client, puppet(Side::Server, ""))
        .file("mod.toml", FAULTY_MANIFEST)
        .file("noise.wav", "not a sound")
        .file("b.glb", "not a scene")
        .file("protocol.proto", "syntax = \"proto3\";\nmessage M { strin name = 1; }")
        .file("map.toml", "[map]\ngltf = 'yard.glb'\nspawn = []")
}

#[test]
fn every_problem_of_every_mod_is_found_at_once_and_only_once() {
    let desk =
        Desk::with([faulty(), Mod::new("test:b").needs("test:c", "^1"), Mod::new("test:Bad")]);
    let mut lines = desk.pipit("check --json").exits(1).json_lines();
    assert_eq!(lines.pop().unwrap()["errors"], lines.len());
    let places = lines.iter().map(|it| {
        let file = it["path"].as_str().and_then(|path| path.rsplit('/').next());
        format!("{}:{}", file.unwrap_or(""), it["line"]).replace(":null", "")
    });
    let (imports, places): (Vec<_>, Vec<_>) = places.partition(|it| it == "a_client.wasm");
    let expected = "Bad mod.toml:2 mod.toml:4 mod.toml:5 mod.toml:7 mod.toml:9 mod.toml:11 mod.toml:11 \
        protocol.proto:2 map.toml:3 mod.toml noise.wav yard.glb b.glb a_server.wasm ";
    assert_eq!(places.join(" "), expected);
    assert!(imports.len() > 5, "each of the server's own interfaces is one: {lines:#?}");
    assert!(lines.last().unwrap()["text"].as_str().unwrap().contains("`test:b` needs `test:c`"));
    let facts = ["level", "mod", "path", "line", "column"].map(|key| &lines[1][key]);
    assert_eq!(json!(facts), json!(["error", "test:a", "workshop/test/a/mod.toml", 2, 11]));
}

/// The line and the text of each problem of a mod that has just this file, and a manifest.
fn problems_of(file: &str, text: &str) -> Vec<String> {
    let desk = Desk::with([Mod::new("test:a").file(file, text)]);
    let mut lines = desk.pipit("check --json").exits(1).json_lines();
    lines.pop();
    lines.iter().map(|it| format!("{}: {}", it["line"], it["text"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_each_has(problems: &[String], parts: &[&str]) {
    assert_eq!(problems.len(), parts.len(), "{problems:#?}");
    assert!(problems.iter().zip(parts).all(|(it, part)| it.contains(part)), "{problems:#?}");
}

#[test]
fn a_map_gives_every_fault_at_once() {
    let map = "[map]
        gltf = 7
        spawn_points = [
            { position = [1, 2], yaw = 'north', pitch = 1 },
            5,
        ]
        [environment]
        sun_direction = 'down'
        shadows = 1
        fog = true
        [weather]";
    let expected = [
        "11: `weather`",
        "2: `gltf`",
        "4: `pitch`",
        "4: `position`",
        "4: `yaw`",
        "5: `spawn_points`",
        "10: `fog`",
        "8: `sun_direction`",
        "9: `shadows`",
    ];
    assert_each_has(&problems_of("map.toml", map), &expected);
}

#[test]
fn a_schema_gives_every_fault_of_its_syntax_then_of_its_types_then_of_its_declarations() {
    let problems = |body: &str| {
        let head = "syntax = 'proto3'; package mods.test_a; import 'ironlark/options.proto';";
        problems_of("protocol.proto", &format!("{head}\n{body}"))
    };
    let syntax = "message A { string = 1; }\nmessage B { string b 2; }";
    assert_each_has(&problems(syntax), &["2: expected", "3: expected"]);
    let types = "message A { strin a = 1; }\nmessage B { Gone b = 1; }";
    assert_each_has(&problems(types), &["2: name 'strin'", "3: name 'Gone'"]);

    let declarations = "message lower { option (ironlark.signal) = CLIENTS; }
        message Kept {
            option (ironlark.signal) = SERVER_MODS;
            option (ironlark.transit.keep) = NEWEST;
        }
        service Client { rpc ask_it(Kept) returns (Kept); }
        service Other {}";
    let expected = ["`lower`", "`Kept`", "`service Client`", "`ask_it`", "`service Other`"];
    assert_each_has(&problems(declarations), &expected);

    let signal = |n| format!("message M{n} {{ option (ironlark.signal) = CLIENTS; }}");
    assert_each_has(&problems(&String::from_iter((0..260).map(signal))), &["more than 256"]);
}

#[test]
fn a_problem_is_shown_in_its_line_which_cannot_drive_the_terminal() {
    let manifest =
        "[mod]\r\nversion = '0.1.0'\r\n[declares]\r\nsounds = ['é\u{9b}\u{202e}', 'Slam']";
    let desk = Desk::with([Mod::new("test:a").file("mod.toml", manifest)]);
    let text = desk.pipit("check").exits(1).stdout;
    assert!(!text.contains(['\u{9b}', '\u{202e}', '\x1b']), "{text}");
    let shown = "mod.toml:4:18\n  |\n4 | sounds = ['é\u{fffd}\u{fffd}', 'Slam']\n  |                  ^^^^^^\n";
    assert!(text.contains(shown), "{text}");

    let forced =
        Outcome::of(desk.command(PIPIT, "check").env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"));
    assert!(forced.stdout.contains("\x1b["));
}

#[test]
fn the_table_is_the_sum_that_a_run_has_and_no_hook_runs() {
    let desk = Desk::with_demo();
    let text = desk.pipit("check --profile micro").exits(0).says(&["pipit:door", "KiB", "%"]);
    assert_lacks(&[text.stdout], "\x1b");

    let memory = &desk.pipit("check --profile micro --json").exits(0).summary()["memory"];
    let run = desk.pipit("run --profile micro --json --ticks 0").summary();
    let bytes = |value: &serde_json::Value| value.as_u64().unwrap();
    assert!(bytes(&memory["sum_bytes"]).abs_diff(bytes(&run["memory_sum_bytes"])) < 1024);
    let [door, hud, yard] =
        ["door", "hud", "yard"].map(|it| &memory["mods"][format!("pipit:{it}")]);
    assert!(bytes(&door["host_bytes"]) > 100 << 10 && bytes(&yard["host_bytes"]) > 4 << 10);
    assert!(bytes(&door["server_guest_bytes"]) >= 64 << 10 && door["client_guest_bytes"] == 0);
    assert!(bytes(&hud["client_guest_bytes"]) >= 64 << 10 && hud["server_guest_bytes"] == 0);

    Desk::with([Mod::new("test:a").server("init: panic")]).pipit("check").exits(0);
}

#[test]
fn a_session_that_does_not_fit_still_gets_its_whole_table() {
    let desk = Desk::with_demo();
    for name in ["x", "y"] {
        let half = desk.read("workshop/pipit/door/door_server.wasm");
        let extra = Mod::new(&format!("test:{name}")).half(Side::Server, half);
        extra.files().for_each(|(path, bytes)| _ = desk.write(&path, bytes));
    }
    desk.pipit("check --profile handheld").exits(0);
    desk.pipit("check --profile micro")
        .exits(1)
        .says(&["needs", "2097152"])
        .says(&["test:y", "KiB"]);
}

#[test]
fn a_warning_is_no_failure() {
    let desk = Desk::with([Mod::new("test:a").file("a_server.wasm", "stray")]);
    let lines = desk.pipit("check --json").exits(0).json_lines();
    assert_eq!(json!([lines[0]["level"], lines[1]["warnings"]]), json!(["warn", 1]));
}

#[test]
fn a_flood_of_faults_is_cut_and_too_many_mods_are_one_error() {
    let manifest =
        format!("[mod]\nversion = '1.0.0'\n[declares]\nsounds = [{}]", "12345,".repeat(200));
    let desk = Desk::with([Mod::new("test:a").file("mod.toml", manifest)]);
    assert_eq!(desk.pipit("check --json").exits(1).summary()["errors"], 101);
    assert_lacks(&[desk.pipit("check").says(&["mod.toml:4:11"]).stdout], "12345,");

    let desk = Desk::with((0..17).map(|number| Mod::new(&format!("test:m{number}"))));
    let summary = desk.pipit("check --profile micro --json").exits(1).says(&["16 mods"]).summary();
    assert_eq!(json!([summary["errors"], summary["memory"]]), json!([1, null]));
}

#[test]
fn it_says_how_to_move_a_mod_from_the_earlier_contract() {
    let stall = Mod::in_addon("old:fair/stall").gamemode().old_server("").old_client("");
    let desk = Desk::with([stall, Mod::new("new:tent").server("")]);
    let lines = desk.pipit("check --json").exits(0).json_lines();
    let (_summary, problems) = lines.split_last().unwrap();
    assert!(problems.iter().all(|it| it["mod"] == "old:fair/stall" && it["level"] == "warn"));
    let messages: Vec<_> = problems.iter().map(|it| it["text"].as_str().unwrap()).collect();
    for change in [
        "move this folder to `workshop/old/stall/`",
        "rename `provides` to `declares`",
        "add `[declares.client]`",
        "`update` is `on_tick`",
        "`on-message` is `on_signal`",
        "for `broadcast.send` and `broadcast.send-to`, declare each channel as a CLIENTS signal",
        "for `rpc-out.call`, declare each method as an `rpc`",
        "for `entity.identify`, call `entity.set-id`",
    ] {
        pipit_tests::assert_has(&messages, &[change]);
    }
}

#[test]
fn a_spawn_point_with_nothing_beneath_it_is_a_warning() {
    let (desk, map) = (Desk::with_demo(), "workshop/pipit/yard/map.toml");
    assert!(!desk.pipit("check").exits(0).stdout.contains("stand on"));
    desk.write(map, "[map]\ngltf = 'yard.glb'\nspawn_points = [{ position = [900, 1, 0] }]");
    desk.pipit("check").exits(0).says(&["[900, 1, 0] has nothing to stand on", "`col_`"]);
}
