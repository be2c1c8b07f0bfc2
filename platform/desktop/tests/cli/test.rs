//! `pipit test`: finding scenarios, budgets, expected failures and reports.

use pipit_tests::{Mod, assert_lacks};
use serde_json::{Value, json};

use crate::support::Desk;

/// A desk with one mod, which has one scenario.
fn testing(it: Mod, scenario: &str) -> Desk {
    Desk::with([it.file("scenarios/s.toml", scenario)])
}

fn server(script: &str) -> Mod {
    Mod::new("test:a").server(script)
}

fn results(desk: &Desk, flags: &str) -> Vec<Value> {
    let mut lines = desk.pipit(&format!("test --json {flags}")).json_lines();
    lines.pop();
    lines
}

#[test]
fn it_finds_every_scenario_and_a_filter_picks_some() {
    let scenario = "steps = [{ join = 'ada' }]";
    let desk = Desk::with(["a", "b"].map(|name| {
        let it = Mod::new(&format!("test:{name}")).file("scenarios/notes.md", "");
        it.file("scenarios/one.toml", scenario).file("scenarios/more/two.toml", scenario)
    }));
    desk.write("scenarios/all.toml", scenario).pipit("pack --output p").exits(0);
    for (flags, names) in [
        ("", "test:a/more/two test:a/one test:b/more/two test:b/one all"),
        ("one", "test:a/one test:b/one"),
        ("test:b", "test:b/more/two test:b/one"),
        ("a/scenarios/one.toml", "test:a/one"),
        ("test:a --content p", "test:a/more/two test:a/one"),
    ] {
        let found = results(&desk, flags);
        let found: Vec<_> = found.iter().map(|it| it["name"].as_str().unwrap()).collect();
        assert_eq!(found.join(" "), names);
    }
    desk.pipit("test").exits(0).says(&["5 passed, 0 failed"]);
    desk.pipit("test three").exits(1).says(&["no test matches `three`"]);
    Desk::with([Mod::new("test:a")]).pipit("test").exits(1).says(&["no scenarios"]);
}

#[test]
fn a_mod_plays_with_its_needs_and_the_configured_mods_in_its_own_role() {
    let with_test = |it: Mod| it.file("scenarios/s.toml", "steps = []");
    let desk = Desk::with([
        with_test(Mod::new("test:a").gamemode().needs("test:needed", "*")),
        with_test(Mod::new("test:b").gamemode()),
        Mod::new("test:needed"),
        Mod::new("test:other"),
    ]);
    let orders = || -> Vec<_> {
        let line =
            |it: &Value| it["log"][0].as_str().unwrap().split_once("order: ").unwrap().1.to_owned();
        results(&desk, "").iter().map(|it| line(it).replace("@0.1.0", "")).collect()
    };
    assert_eq!(orders(), ["test:needed, test:a", "test:b"]);
    desk.write("config/server.toml", "[session]\nmods = ['test:other']\ngamemode = 'test:b'");
    desk.write("scenarios/s.toml", "steps = []");
    assert_eq!(
        orders(),
        ["test:other, test:needed, test:a", "test:other, test:b", "test:other, test:b"]
    );
}

#[test]
fn each_test_has_a_fresh_session_and_the_transcript_of_a_run() {
    let scenario = "steps = [{ join = 'ada' }, { wait = 3 }, { expect-log = 'hello 1' }]";
    let desk = testing(
        server("join: log hello $player; random").file("scenarios/t.toml", scenario),
        scenario,
    );
    let run = desk.pipit("run --seed 7 --scenario workshop/test/a/scenarios/s.toml").transcript();
    let results = results(&desk, "--seed 7");
    assert_eq!(json!([results[0]["transcript"], results[1]["transcript"]]), json!([run, run]));
}

#[test]
fn a_failure_shows_its_step_and_the_log_and_the_other_tests_still_run() {
    let it = server("init: log hello").file("scenarios/t.toml", "steps = []");
    let desk = testing(
        it.file("scenarios/u.toml", "steps = [{ jion = 'ada' }]"),
        "steps = [\n  { expect-log = 'bye' },\n]",
    );
    desk.pipit("test")
        .exits(1)
        .says(&["FAIL test:a/s"])
        .says(&["workshop/test/a/scenarios/s.toml:2"])
        .says(&["2 |", "{ expect-log = 'bye' }"])
        .says(&["test:a server hello"])
        .says(&["did you mean `join`?"])
        .says(&["1 passed, 2 failed"]);
}

#[test]
fn a_half_that_fails_fails_the_test_unless_a_step_expects_that_failure() {
    let twice = "{ expect-failure = 'test:a' }, { expect-failure = 'test:a', cause = 'two' }";
    for (steps, problem) in [
        ("{ wait = 3 }", Some("failed in on_tick and will restart: it panicked")),
        ("{ expect-failure = 'test:a', cause = 'one' }", None),
        ("{ expect-failure = 'test:a', cause = 'other' }", Some("panicked")),
        ("{ expect-failure = 'test:b' }", Some("panicked")),
        ("{ expect-failure = 'test:a' }, { wait = 9 }", Some("is out for the session")),
        (twice, None),
        ("{ expect-failure = 'test:a', within = 1 }", Some("no new failure of test:a")),
    ] {
        let desk =
            testing(server("tick@2: panic one\ntick@6: panic two"), &format!("steps = [{steps}]"));
        let result = &results(&desk, "")[0];
        let text = result["problems"][0]["text"].as_str();
        assert_eq!(result["passed"], problem.is_none(), "{steps}: {text:?}");
        assert!(text.unwrap_or("").contains(problem.unwrap_or("")), "{steps}: {text:?}");
    }
}

#[test]
fn a_mod_that_cannot_load_fails_its_tests_with_the_cause() {
    for (it, cause) in [
        (Mod::new("test:a").file("mod.toml", "[mod]\nversion = 1"), "mod.toml:2:11"),
        (Mod::new("test:a").needs("test:gone", "*"), "`test:gone`, which is not installed"),
        (Mod::new("test:a").sound("slam", 0.1).without("slam.wav"), "skipped test:a"),
        (server("").without("a_server.wasm"), "it is not built"),
    ] {
        testing(it, "steps = []").pipit("test").exits(1).says(&[cause]);
    }
}

#[test]
fn a_budget_holds_to_the_unit_and_covers_only_what_it_names() {
    let desk = Desk::with([server("tick@2: burn 2000").client("tick: burn 9000")]);
    let verdict = |budget: &str| {
        let scenario =
            format!("steps = [{{ join = 'ada' }}, {{ wait = 2 }}]\nbudgets = [{budget}]");
        desk.write("scenarios/s.toml", scenario);
        results(&desk, "").remove(0)
    };
    let free = verdict("");
    let mut hooks = free["hooks"].as_array().unwrap().iter();
    let tick = hooks.find(|it| it["half"] == "server" && it["hook"] == "on_tick").unwrap();
    let (fuel, keys) =
        (tick["fuel_max"].as_u64().unwrap(), "mod = 'test:a', half = 'server', hook = 'on_tick'");
    assert_eq!(tick["calls"], 3);
    assert_eq!(verdict(&format!("{{ {keys}, fuel = {fuel} }}"))["passed"], true);

    for (budget, text) in [
        (
            format!("{keys}, fuel = {}", fuel - 1),
            format!("at tick 2, on_tick of the server half of test:a used {fuel} fuel"),
        ),
        (format!("hook = 'on_tick', fuel = {fuel}"), "of the client half".into()),
        (
            "mod = 'test:b', hook = 'on_tick', fuel = 1".into(),
            "no on_tick of test:b was called".into(),
        ),
        ("hook = 'on_tik', fuel = 1".into(), "did you mean `on_tick`?".into()),
    ] {
        let problem = &verdict(&format!("{{ {budget} }}"))["problems"][0];
        assert!(
            problem["text"].as_str().unwrap().contains(&text) && problem["line"] == 2,
            "{problem}"
        );
    }
}

#[test]
fn a_hook_that_outlasts_the_scenario_is_still_judged() {
    let steps = "steps = [{ wait = 1 }]\n";
    let desk = testing(
        server("tick: spin"),
        &format!("{steps}budgets = [{{ hook = 'on_tick', fuel = 5_000_000 }}]"),
    );
    desk.pipit("test --profile handheld").exits(1).says(&["without finishing", "5000000"]);
    let desk = testing(server("tick: burn 1000000; panic late"), steps);
    desk.pipit("test --profile handheld").exits(1).says(&["panicked", "late"]);
}

#[test]
fn a_run_holds_a_scenario_to_its_budgets_too_and_no_tick_allocates_for_them() {
    let desk = Desk::with([server("tick@2: panic")]);
    let scenario = |fuel| {
        format!(
            "steps = [{{ expect-failure = 'test:a' }}]\nbudgets = [{{ hook = 'init', fuel = {fuel} }}]"
        )
    };
    let run = |fuel| desk.write("s.toml", scenario(fuel)).pipit("run --scenario s.toml --json");
    assert_eq!(run(10_000_000).exits(0).summary()["tick_allocations"], 0);
    run(10).exits(1).says(&["s.toml:2", "its budget is 10"]);
}

#[test]
fn across_machines_a_client_half_keeps_its_budget_and_its_expected_failure() {
    let desk = Desk::with([server("").client("tick/3: panic")]);
    let run = |fuel| {
        let steps = "steps = [{ join = 'ada' }, { expect-failure = 'test:a' }]";
        let budgets = format!("budgets = [{{ half = 'client', hook = 'on_tick', fuel = {fuel} }}]");
        desk.write("s.toml", format!("{steps}\n{budgets}"))
            .pipit("run --scenario s.toml --delay 20")
    };
    run(10_000_000).exits(0);
    run(10).exits(1).says(&["client half", "its budget is 10"]);
}

#[test]
fn junit_is_well_formed_whatever_a_mod_says() {
    let said = "]]></failure>&\"\\e[2J\u{ffff}";
    let it = server(&format!("init: log {said}\ntick: panic {said}"))
        .file("scenarios/t&.toml", "steps = []");
    let desk = testing(it, "steps = [{ wait = 1 }]");
    let run = desk.pipit("test --junit report.xml").exits(1);
    assert_lacks(&[run.stdout], "\x1b");

    let xml = String::from_utf8(desk.read("report.xml")).unwrap();
    let report = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag| Vec::from_iter(report.descendants().filter(move |it| it.has_tag_name(tag)));
    for totals in [all("testsuites")[0], all("testsuite")[0]] {
        assert_eq!(["tests", "failures"].map(|key| totals.attribute(key)), [Some("2"), Some("1")]);
    }
    assert_eq!(all("testcase")[1].attribute("name"), Some("test:a/t&"));
    let [failure] = all("failure")[..] else { panic!("{xml}") };
    assert!(failure.attribute("message").unwrap().contains("]]></failure>&\""), "{xml}");
    assert!(failure.text().unwrap().starts_with("workshop/test/a/scenarios/s.toml:1: "), "{xml}");
    assert!(all("system-out")[1].text().unwrap().contains("]]></failure>&\"\\u{1b}[2J"), "{xml}");
}

#[test]
fn a_report_replaces_only_a_report_and_tells_of_a_run_that_could_not_start() {
    let desk = testing(Mod::new("test:a"), "steps = []");
    desk.pipit("test --junit report.xml").exits(0);
    desk.pipit("test nothing --junit report.xml").exits(1);
    let xml = String::from_utf8(desk.read("report.xml")).unwrap();
    roxmltree::Document::parse(&xml).unwrap();
    assert!(xml.contains("<failure message=\"no test matches"), "{xml}");

    let scenario = "workshop/test/a/scenarios/s.toml";
    for words in ["test --junit", "test --trace", "run --ticks 1 --trace"] {
        desk.pipit(&format!("{words} {scenario}")).exits(1).says(&[scenario, "something else"]);
        assert_eq!(desk.read(scenario), b"steps = []");
    }
}

#[test]
fn it_warns_of_traffic_that_a_connection_could_not_carry() {
    let scenario = "steps = [{ join = 'ada' }, { join = 'bo' }, { wait = 200 }]";
    for (server, client, warning) in [
        ("tick: raise wide #4000", "", None),
        ("tick@9: x8 raise wide #16000", "", None),
        ("tick: x16 raise own #4000; x16 raise latest #1000", "", None),
        ("request: answer _", "tick: -x8 abandon ask #10", None),
        ("tick: raise wide #5000", "", Some("`test:a/signal/wide`")),
        (
            "tick@9: x3 raise wide #16000\ntick@10: x3 raise wide #16000\ntick@11: x3 raise wide #16000\ntick@12: raise wide #16000",
            "",
            Some("passes `peer_backlog_bytes`"),
        ),
        ("request: answer _", "tick: -x10 abandon ask #10", Some("`test:a/request/ask`")),
        ("request: answer #16000", "tick: request ask z", Some("`test:a/request/ask`")),
    ] {
        let it = Mod::new("test:a").signal("Wide", "CLIENTS").signal("Own", "SERVER_MODS");
        let it = it.signal("Latest", "CLIENTS NEWEST").request("Ask").server(server).client(client);
        let desk = testing(it, scenario);
        let result = results(&desk, "--profile handheld").remove(0);
        let warnings = result["warnings"].as_array().unwrap().iter();
        assert_eq!(
            (&result["passed"], warnings.filter(|it| it["kind"] == "traffic").count()),
            (&json!(true), warning.iter().len()),
            "{server} {client}: {result}"
        );
        if let Some(text) = warning {
            desk.pipit("test --profile handheld").exits(0).says(&[
                "warning",
                "test:a sends more",
                text,
            ]);
        }
    }
}
