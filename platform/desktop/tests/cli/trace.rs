//! `--trace`.

use std::collections::BTreeMap;

use pipit_tests::Mod;
use serde_json::Value;

use crate::support::Desk;

struct Slice {
    /// As in `client:ada test:a`.
    track: String,
    name: String,
    micros: u64,
    args: Value,
}

/// Every entry, and the slices that they make. It asserts that time goes on and that slices nest.
fn read(desk: &Desk) -> (Vec<Value>, Vec<Slice>) {
    let entries: Vec<Value> = serde_json::from_slice(&desk.read("t.json")).unwrap();
    let (mut tracks, mut open) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    let mut slices = Vec::new();
    let time = |entry: &Value| entry["ts"].as_u64().unwrap_or(0);
    assert!(entries.is_sorted_by_key(time));
    for entry in &entries[1..] {
        let thread = entry["tid"].as_u64().unwrap();
        match entry["ph"].as_str().unwrap() {
            "M" => tracks.entry(thread).or_default().push(entry["args"]["name"].as_str().unwrap()),
            "B" => open.entry(thread).or_default().push(entry),
            "E" => {
                let begin = open.get_mut(&thread).unwrap().pop().unwrap();
                assert_eq!(begin["name"], entry["name"]);
                slices.push(Slice {
                    track: tracks[&thread].join(" "),
                    name: entry["name"].as_str().unwrap().into(),
                    micros: time(entry) - time(begin),
                    args: entry["args"].clone(),
                });
            }
            _ => {}
        }
    }
    assert!(open.values().all(Vec::is_empty));
    (entries, slices)
}

#[test]
fn each_half_has_a_track_with_its_calls_and_tracing_changes_nothing() {
    let desk = Desk::empty();
    let plain = desk.pipit("run --json").summary();
    let traced = desk.pipit("run --json --trace t.json").exits(0).summary();
    for key in ["transcript", "halves", "tick_allocations"] {
        assert_eq!(traced[key], plain[key]);
    }

    let (_, slices) = read(&desk);
    for half in plain["halves"].as_array().unwrap() {
        let id = half["mod"].as_str().unwrap();
        let calls = slices.iter().filter(|it| it.track.ends_with(id) && it.args["fuel"].is_u64());
        assert_eq!(half["calls"], calls.count(), "{id}");
    }
    let has =
        |track: &str, name: &str| slices.iter().any(|it| it.track == track && it.name == name);
    assert!(has("server pipit:door", "on_interact") && has("client:bo pipit:hud", "on_input"));
    assert!(has("client:ada pipit:hud", "waiting"));

    let first = desk.read("t.json");
    desk.pipit("run --trace t.json").exits(0);
    assert!(desk.read("t.json") == first);
}

#[test]
fn a_replay_gives_the_trace_that_its_run_did_and_one_that_differs_ends_there() {
    let counter =
        |third: &str| Mod::new("test:a").server(&format!("tick: burn 9\ntick@3: {third}"));
    let desk = Desk::with([counter("log as before")]);
    desk.pipit("run --ticks 5 --profile handheld --record r --trace run.json").exits(0);
    desk.pipit("replay r --trace t.json").exits(0);
    assert!(desk.read("t.json") == desk.read("run.json"));

    let changed = Desk::with([counter("log changed")]);
    changed.write("r", desk.read("r")).pipit("replay r --content . --trace t.json").exits(1);
    assert_eq!(read(&changed).1.iter().filter(|it| it.name == "on_tick").count(), 3);
}

#[test]
fn a_slow_half_shows_its_pauses_its_full_queue_and_every_shed() {
    let raiser = Mod::new("test:a").signal("Ping", "SERVER_MODS").server("tick: -x16 raise ping _");
    let sleeper = "init: subscribe test:a/signal/ping\nsignal/1: burn 500000; sleep 1000";
    let desk = Desk::with([raiser, Mod::new("test:b").server(sleeper)]);
    let summary = desk.pipit("run --ticks 12 --profile handheld --json --trace t.json").summary();
    let (entries, slices) = read(&desk);

    let depths = entries.iter().filter(|it| it["ph"] == "C" && it["name"] == "test:b");
    assert_eq!(depths.filter_map(|it| it["args"]["signals"].as_u64()).max(), Some(64));
    let sheds =
        entries.iter().filter(|it| it["name"].as_str().unwrap().starts_with("shed")).count();
    assert!(sheds > 16 && summary["halves"][1]["sheds"] == sheds, "{sheds}");

    let own = slices.iter().filter(|it| it.track == "server test:b");
    let slow: Vec<_> = own.skip_while(|it| it.name != "init").skip(1).collect();
    let [first, .., wait, call] = slow[..] else { panic!("{}", slow.len()) };
    assert_eq!([&first.name, &wait.name, &call.name], ["out of fuel", "waiting", "on_signal"]);
    assert_eq!(call.args["outcome"], "unfinished");
    // Under `handheld`, 120 fuel is a microsecond. Each turn is rounded up.
    let paused: u64 = slow[..slow.len() - 1].iter().map(|it| it.micros).sum();
    let expected = call.args["fuel"].as_u64().unwrap() / 120;
    assert!((call.micros - paused).abs_diff(expected) <= slow.len() as u64);
}

#[test]
fn a_call_ends_with_its_half_or_its_player_and_a_test_traces_one_scenario() {
    let it = Mod::new("test:a").server("tick@2: panic").client("tick: sleep 1000");
    let steps = "steps = [{ join = 'ada' }, { wait = 2 }, { leave = 'ada' }, { expect-failure = 'test:a' }]";
    let desk = Desk::with([it.file("scenarios/one.toml", steps).file("scenarios/two.toml", steps)]);
    desk.pipit("test --trace t.json").exits(2).says(&["one test of the 2"]);
    desk.pipit("test two --trace t.json").exits(0);
    let (_, slices) = read(&desk);
    let tracks = |outcome: &str| -> Vec<_> {
        slices.iter().filter(|it| it.args["outcome"] == outcome).map(|it| &it.track).collect()
    };
    assert_eq!(tracks("failed"), ["server test:a"]);
    assert_eq!(tracks("unfinished"), ["client:ada test:a"]);
}
