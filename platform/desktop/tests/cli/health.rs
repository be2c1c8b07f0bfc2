//! The warnings of `pipit test`: halves that are unwell, and what would not work in Ironlark.

use pipit_tests::Mod;
use serde_json::Value;

use crate::support::{DEMO, Desk};

const CRATE: &str = r#"shape = { kind = "box", size = [1, 1, 1] }; interact = true"#;

fn server(script: &str) -> Mod {
    Mod::new("test:a").server(script)
}

fn result(desk: &Desk, scenario: &str, flags: &str) -> Value {
    desk.write("scenarios/s.toml", scenario);
    desk.pipit(&format!("test --json --profile handheld {flags}")).json_lines().remove(0)
}

/// Each as `kind: text`, of a test that passes.
fn warnings(mods: impl IntoIterator<Item = Mod>, steps: &str) -> Vec<String> {
    let result = result(&Desk::with(mods), &format!("steps = [{steps}]"), "");
    assert_eq!(result["passed"], true, "{result}");
    let line =
        |it: &Value| format!("{}: {}", it["kind"].as_str().unwrap(), it["text"].as_str().unwrap());
    result["warnings"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_warns(found: &[String], wanted: &[&str]) {
    assert_eq!(found.len(), wanted.len(), "{found:#?}");
    for (found, wanted) in found.iter().zip(wanted) {
        assert!(wanted.split('*').all(|part| found.contains(part)), "{found}");
    }
}

#[test]
fn each_kind_of_ill_health_names_its_half_and_its_first_occurrence() {
    for (script, wanted) in [
        ("tick: log fine\ninit: grow 1", &[][..]),
        (
            "tick: sleep 3600000",
            &[
                "dropped-ticks: the server half of test:a dropped 58 ticks; the first, at tick 3, came during on_tick",
                "unfinished-hooks: *test:a has 1 hook that never ended; the first, at tick 1, is on_tick",
            ],
        ),
        (
            "tick@4: x3 spawn crat 0 0 0",
            &["refusals: *had 3 calls refused; the first, at tick 4, was `spawn`: *crat"],
        ),
        (
            "tick@5: log-at error oh\\eno; log-at warn meh",
            &["error-lines: *logged 1 error; the first, at tick 5, was: oh"],
        ),
        (
            "tick@10: grow 1\ntick@20: grow 1\ntick@40: grow 1",
            &["growing-memory: *keeps taking more memory*at tick 10"],
        ),
        ("tick@10: grow 1\ntick@11: grow 1\ntick@12: grow 1", &[]),
    ] {
        assert_warns(&warnings([server(script)], "{ wait = 60 }"), wanted);
    }
    let deaf = server("init: subscribe ping\ntick: -x16 raise ping _\nsignal/1: sleep 100");
    let talker = Mod::new("test:b").server("tick: -x16 raise test:a/signal/ping _");
    let found = warnings([deaf.signal("Ping", "SERVER_MODS"), talker], "{ wait = 20 }");
    assert!(
        found.iter().any(|it| it.starts_with("sheds: the server half of test:a lost")),
        "{found:?}"
    );
}

#[test]
fn strict_fails_a_warning_unless_the_scenario_expects_it_or_gives_it_a_budget() {
    let desk = Desk::with([server("tick@2: x3 spawn crat 0 0 0")]);
    for (entry, flags, problem) in [
        ("", "", None),
        ("", "--strict", Some("--strict fails it for 1 warning")),
        ("{ kind = 'refusals' }", "--strict", None),
        ("{ kind = 'refusals', mod = 'test:a', half = 'server', most = 3 }", "--strict", None),
        ("{ kind = 'sheds', most = 0 }", "", None),
        (
            "{ kind = 'refusals', most = 2 }",
            "",
            Some("past its budget of 2: the server half of test:a had 3"),
        ),
        (
            "{ kind = 'refusals', half = 'client' }",
            "",
            Some("no such warning of the kind `refusals`"),
        ),
        ("{ kind = 'refusal' }", "", Some("did you mean `refusals`?")),
    ] {
        let result =
            result(&desk, &format!("steps = [{{ wait = 3 }}]\nwarnings = [{entry}]"), flags);
        let text = result["problems"][0]["text"].as_str();
        assert_eq!(result["passed"], problem.is_none(), "{entry}: {text:?}");
        assert!(text.unwrap_or("").contains(problem.unwrap_or("")), "{entry}: {text:?}");
    }
    assert_eq!(result(&desk, "steps = [{ wait = 3 }]", "")["halves"][0]["refusals"], 3);
    desk.pipit("run --ticks 3 --strict").exits(0);
}

#[test]
fn a_control_that_nothing_is_bound_to_is_named_once() {
    let it = Mod::new("test:a").client("input: trace").input("jump", &["key:f"]);
    let steps = "{ join = 'ada' }, { player = 'ada', press = 'key:g' }, { player = 'ada', press = 'key:f' },
        { player = 'ada', hold = 'key:g' }";
    assert_warns(&warnings([it], steps), &["unbound-control: no input hook is bound to `key:g`"]);
}

#[test]
fn a_call_that_would_fail_in_ironlark_is_named_and_its_cure_is_not() {
    let door = std::fs::read(format!("{DEMO}/workshop/pipit/door/door.glb")).unwrap();
    let (ray, second) = ("raycast 0 5 0 0 -1 0 9", "spawn character 0 1 0; control 1");
    for (script, wanted) in [
        (format!("init: {ray}"), &["ironlark: at tick 0, `raycast` of test:a *`init`"][..]),
        ("init: overlap sphere:1 0 0 0".into(), &["`intersections`*`init`"]),
        (format!("tick: {ray}"), &[]),
        ("tick@2: spawn door 0 0 0; part leaf".into(), &["`part`*after its spawn"]),
        ("init: spawn door 0 0 0; keep it\ntick@2: take it; part leaf".into(), &[]),
        ("join: body".into(), &["body` of test:a*`on_join`"]),
        (format!("init: auto off\njoin: {second}; body"), &[]),
        ("tick@3: body-of 1".into(), &[]),
        (format!("tick@3: {second}"), &["`control`*`release` that first"]),
        (format!("tick@3: body-of 1; release; {second}"), &[]),
        (
            "init: spawn rock 0 0 0; keep it\ntick@2: take it; set transform translation=1,0,0"
                .into(),
            &["`static`"],
        ),
        ("init: spawn rock 0 0 0; set transform scale=2,2,2".into(), &[]),
    ] {
        let it = server(&script)
            .gamemode()
            .archetype("door", "scene = 'door.glb'")
            .file("door.glb", door.clone());
        let it = it.archetype("rock", &format!("{CRATE}; replication = 'static'"));
        assert_warns(&warnings([it], "{ join = 'ada' }, { wait = 4 }"), wanted);
    }
}

#[test]
fn a_file_that_ironlark_would_not_take_is_named_by_test_and_by_check() {
    let ground = include_str!("../../stand-ins/ground.gltf");
    let with_model = |keys: &str, model: &str| {
        Mod::new("test:a")
            .archetype("slab", &format!("scene = 'slab.gltf'; {keys}"))
            .file("slab.gltf", model)
    };
    let flat = ground.replace(r#", "NORMAL": 1"#, "");
    let ogg = include_bytes!("play/tones.ogg");
    let with_sound = |bytes: &[u8]| {
        Mod::new("test:a").sound("ring", 0.1).without("ring.wav").file("ring.ogg", bytes)
    };
    let mut damaged = ogg.to_vec();
    damaged[200..400].fill(0x55);
    let schema = "syntax = 'proto3'; package mods.test_a; message M {}";
    for (it, wanted) in [
        (with_model("contact = true", &flat), Some("the mesh of `ground` has no normals")),
        (with_model("contact = true", ground), None),
        (with_model("solid = true", &flat), None),
        (with_sound(&damaged), Some("would drop test:a, since a sound cannot be decoded")),
        (with_sound(ogg), None),
        (
            Mod::new("test:a").file("protocol.proto", schema).without("protocol.pb"),
            Some("reads no `.proto`"),
        ),
    ] {
        let summary = Desk::with([it.clone()]).pipit("check --json").exits(0).summary();
        assert_eq!(summary["warnings"], u64::from(wanted.is_some()), "{wanted:?}");
        assert_warns(&warnings([it], ""), wanted.as_slice());
    }
}

#[test]
fn a_memory_mb_that_is_lowered_is_named() {
    let desk = Desk::with([Mod::new("test:a")]);
    desk.write("config/server.toml", "[limits]\nmemory_mb = 256");
    desk.pipit("check").exits(0).says(&["`memory_mb` is 256", "134217728 bytes"]);
    assert_eq!(result(&desk, "steps = []", "")["warnings"][0]["kind"], "loading");
    desk.write("config/server.toml", "[limits]\nmemory_mb = 128");
    assert_eq!(desk.pipit("check --json").summary()["warnings"], 0);
}

#[test]
fn the_demo_has_no_warning_of_its_files() {
    assert_eq!(Desk::with_demo().pipit("check --json").summary()["warnings"], 0);
}
