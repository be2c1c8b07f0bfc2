//! Scenario steps that need a schema or an entity's id, on one machine and on several.

use pipit_tests::Mod;

use crate::support::Desk;

const DOOR: &str = "'pipit:door/entity/door'";

/// The first problem, which must be the same with each player on a machine of their own.
#[track_caller]
fn problem(desk: &Desk, steps: &str) -> Option<String> {
    desk.write("scenarios/s.toml", format!("steps = [{{ join = 'ada' }}, {steps}]"));
    let [alone, apart] = ["", "--delay 30 --loss 5"].map(|flags| {
        let result =
            desk.pipit(&format!("test --json --profile handheld {flags}")).json_lines().remove(0);
        let text = result["problems"][0]["text"].as_str();
        text.map(|it| it.split_once(" ticks, ").map_or(it, |it| it.1).to_owned())
    });
    assert_eq!(alone, apart, "{steps}");
    alone
}

#[track_caller]
fn assert_each(desk: &Desk, cases: &[(&str, &str)]) {
    for &(steps, wanted) in cases {
        let found = problem(desk, steps);
        assert!(
            found
                .as_ref()
                .map_or(wanted.is_empty(), |it| !wanted.is_empty() && it.contains(wanted)),
            "{steps}: {found:?}"
        );
    }
}

#[test]
fn a_signal_or_a_request_is_sent_and_expected_by_its_fields() {
    let bank = "{ raise = 'opened', fields = { player = 1 } }, { expect-signal = 'tally', fields = { carried = 1 } },
        { player = 'ada', request = 'pipit:keeper/request/bank' }";
    assert_each(
        &Desk::with_demo(),
        &[
            (
                &format!(
                    "{bank}, {{ expect-answer = 'bank', fields = {{ points = 1 }} }}, {{ expect-no-signal = 'opened', within = 5 }}"
                ),
                "",
            ),
            (
                &format!(
                    "{bank}, {{ expect-answer = 'bank', fields = {{ points = 0 }}, within = 5 }}"
                ),
                "no new answer to `bank` with those fields",
            ),
            (&format!("{bank}, {{ expect-no-signal = 'tally' }}"), "there is a signal `tally`"),
            ("{ player = 'ada', press = 'key:f' }, { expect-request = 'bank' }", ""),
            ("{ raise = 'opend' }", "did you mean `opened`?"),
            ("{ raise = 'opened', fields = { playr = 1 } }", "which has [player]"),
            ("{ raise = 'opened', fields = { player = -1 } }", "do not fit `Opened`"),
            ("{ player = 'ada', raise = 'tally' }", "it was refused"),
        ],
    );
}

#[test]
fn a_player_walks_to_an_entity_and_uses_it_by_its_id() {
    let it = Mod::new("test:a")
        .archetype("post", "shape = { kind = 'box', size = [1, 2, 1] }; interact = true");
    let desk = Desk::with([it.server(
        "init: spawn post 6 1 0; set-id post; spawn post 0 1 9\ninteract: by-id post; despawn",
    )]);
    let (post, count) = ("'test:a/entity/post'", "of = 'test:a/archetype/post', within = 9");
    assert_each(&desk, &[
        (&format!("{{ expect-count = 2, {count} }}, {{ player = 'ada', walk = {post} }}, {{ player = 'ada', use = {post} }},
            {{ expect-gone = {post} }}, {{ expect-count = 1, {count} }}"), ""),
        (&format!("{{ expect-gone = {post}, within = 2 }}"), "is still there"),
        ("{ expect-gone = 'test:a/entity/psot', within = 2 }", "has ever had the id"),
        ("{ player = 'ada', use = 'test:a/entity/psot', within = 2 }", "no entity has that id"),
        (&format!("{{ expect-count = 3, {count} }}"), "but there are 2"),
        ("{ expect-count = 0, of = 'post', within = 1 }", "there is no archetype `post`"),
    ]);
}

#[test]
fn a_look_at_a_model_meets_it_above_its_origin() {
    let desk = Desk::with_demo();
    let manifest = String::from_utf8(desk.read("workshop/pipit/door/mod.toml")).unwrap();
    desk.write(
        "workshop/pipit/door/mod.toml",
        manifest.replace("contact = true", "contact = true\ninteract = true"),
    );
    let steps = format!(
        "{{ player = 'ada', place = [0, 0, 2] }}, {{ player = 'ada', look = {DOOR} }}, {{ player = 'ada', expect-hint = true }}"
    );
    assert_eq!(problem(&desk, &steps), None);
}

#[test]
fn controls_are_held_players_are_kicked_and_several_walk_at_once() {
    let it = Mod::new("test:a")
        .server("leave: trace")
        .client("input@0: log down\ninput: log edge")
        .input("jump", &["key:f"]);
    let at = |name, x| {
        format!(
            "{{ player = '{name}', expect-row = 'transform.translation', value = [{x}, 0.9, 0], tolerance = 0.3, within = 3 }}"
        )
    };
    assert_each(&Desk::with([it.sound("ring", 0.1)]), &[
        ("{ player = 'ada', hold = 'key:f' }, { expect-log = 'edge' }, { expect-no-log = 'edge', within = 20 },
            { player = 'ada', release = 'key:f' }, { expect-log = 'edge' }, { expect-no-sound = 'ring', within = 2 }", ""),
        ("{ player = 'ada', press = 'key:f' }, { expect-no-log = 'down' }", "there is a line of the log that contains \"down\""),
        ("{ kick = 'ada' }, { expect-log = 'ada left (kicked)' }, { join = 'ada' }, { leave = 'ada' }", ""),
        (&format!("{{ join = 'bo' }}, {{ player = 'ada', walk = [4, 0, 0], meanwhile = true }}, {{ player = 'bo', walk = [-4, 0, 0] }}, {}, {}", at("ada", 4), at("bo", -4)), ""),
    ]);
}

#[test]
fn a_run_that_sends_messages_allocates_nothing_in_a_tick_and_replays() {
    let desk = Desk::with_demo();
    desk.write("s.toml", "steps = [{ join = 'ada' }, { raise = 'opened', fields = { player = 1 } }, { expect-signal = 'tally' }]");
    let summary = desk.pipit("run --scenario s.toml --record r --json").exits(0).summary();
    assert_eq!(summary["tick_allocations"], 0);
    assert_eq!(
        desk.pipit("replay r --json").exits(0).summary()["transcript"],
        summary["transcript"]
    );
}
