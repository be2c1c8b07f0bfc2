//! Scenario files: each step, what a failure says, and what cannot be read.

use pipit_core::{Level, PlayerId};
use pipit_reference::{Failure, Scenario};
use pipit_tests::{Game, Mod, Workshop, assert_has, demo};

use crate::cast::{STANDING, assert_lines, assert_near, cast, centre, props, v};

const ADA: &str = r#"{ join = "ada" },"#;

fn play(it: Mod, steps: &str) -> Result<Game, Failure> {
    cast([(it, "")]).workshop.play(steps)
}

/// A labelled button, which makes a sound when it is pressed.
fn bell() -> Mod {
    props("test:a").sound("ding", 0.1).sound("dong", 0.1).server(
        "init: -spawn button 2 1.6 0; -set-id bell; -set label text=text:ring; log ready
         interact: trace; -play ding",
    )
}

/// Each line of `test:a`, after its tick.
fn timed(game: &mut Game) -> Vec<String> {
    let said = game.lines().iter().filter(|line| line.speaker == "test:a");
    said.map(|line| format!("{}: {}", line.tick, line.text)).collect()
}

#[test]
fn the_example_in_the_docs_plays_on_the_demo() {
    let page = include_str!("../../../docs/scenarios.md");
    let example = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    Scenario::parse("example.toml", example.as_bytes()).unwrap();
    let steps = example.trim().strip_prefix("steps = [").unwrap().strip_suffix(']').unwrap();
    let mut game = Workshop::of(demo()).play(steps).unwrap();
    assert_has(&game.host_said(Level::Info), &["ada left"]);
}

#[test]
fn an_action_takes_one_tick_a_wait_its_own_and_an_expectation_that_holds_none() {
    let watcher = Mod::new("test:a").server("join: trace; user\nleave: trace");
    let steps = r#"{ join = "ada" }, { expect-log = "join 1" }, { wait = 10 }, { wait = 0 },
        { join = "bo", bot = true }, { leave = "ada" }, { join = "ada" }"#;
    let mut game = play(watcher, steps).unwrap();
    let said = timed(&mut game);
    let lines = [
        "1: join 1",
        "1: user *",
        "12: join 2",
        "12: user -> ok none",
        "13: leave 1 quit",
        "14: join 3",
        "14: user *",
    ];
    assert_lines(&said, &lines);
    assert!(
        said[6].ends_with(&said[1][3..]) && !said[1].ends_with("none"),
        "a name keeps its account"
    );
    assert_eq!(game.session.now(), 14);
}

#[test]
fn a_scenario_starts_once_every_init_has_ended() {
    let slow = Mod::new("test:a").server("init: sleep 500\njoin: trace");
    assert_lines(
        &timed(&mut play(slow, &format!("{{ wait = 5 }}, {ADA}")).unwrap()),
        &["36: join 1"],
    );
}

#[test]
fn a_press_goes_down_on_one_tick_and_up_on_the_next_even_as_the_last_step() {
    let keys = Mod::new("test:a").client("input: trace").input("honk", &["key:f"]);
    let press = r#"{ player = "ada", press = "key:f" },"#;
    let mut game = play(keys, &format!("{ADA}{press}{press}")).unwrap();
    assert_lines(
        &timed(&mut game),
        &["2: *pressed", "3: *released", "3: *pressed", "4: *released"],
    );
}

#[test]
fn place_puts_the_feet_and_walk_goes_there_at_walking_speed_and_stops() {
    let steps = r#"{ player = "ada", place = [1, 0, 1] }, { player = "ada", walk = [4, 9, 5] }, { wait = 30 }"#;
    let game = Workshop::of([]).play(&format!("{ADA}{steps}")).unwrap();
    assert_near(centre(&game.session, PlayerId(1)), v(4.0, STANDING, 5.0));
    assert!((107..=109).contains(&game.session.now()), "5 m take 75 ticks: {}", game.session.now());
}

#[test]
fn a_walk_that_is_blocked_ends_where_it_is() {
    let wall = props("test:a").server("init: spawn block 3 1 0");
    let game = play(wall, &format!(r#"{ADA}{{ player = "ada", walk = [50, 0, 0] }}"#)).unwrap();
    assert_near(centre(&game.session, PlayerId(1)), v(2.1, STANDING, 0.0));
    assert!(game.session.now() < 60);
}

#[test]
fn look_holds_the_gaze_and_use_presses_from_the_eye_or_from_a_camera() {
    let steps = r#"{ player = "ada", place = [-5, 0, 0] }, { player = "ada", look = [2, 1.6, 0] },
        { player = "ada", expect-hint = false, within = 0 },
        { player = "ada", place = [0, 0, 0] }, { player = "ada", expect-hint = true },
        { player = "ada", use = [3, 1.6, 0] }, { expect-sound = "ding" }, { wait = 5 },
        { player = "ada", use = [2, 1.6, 0], from = [2, 1.6, 5] }, { expect-sound = "test:a/sound/ding" },
        { player = "ada", look = [0, 9, 0] }, { player = "ada", expect-hint = false, within = 0 }"#;
    let mut game = play(bell(), &format!("{ADA}{steps}")).unwrap();
    assert_lines(&game.said("test:a"), &["ready", "* at 1.5,1.6,0 *", "* at 2,1.6,0.5 *"]);
}

#[test]
fn a_step_that_needs_a_body_waits_for_one() {
    let late = Mod::new("test:a")
        .gamemode()
        .server("init: auto off\ntick@20: spawn character 0 1 0; control 1");
    let place =
        |within| format!(r#"{ADA}{{ player = "ada", place = [3, 5, 0], within = {within} }}"#);
    let game = play(late.clone(), &place(19)).unwrap();
    assert_near(centre(&game.session, PlayerId(1)), v(3.0, 5.9, 0.0));
    assert_eq!(play(late, &place(18)).err().unwrap().message, "after 18 ticks, ada has no body");
}

#[test]
fn an_expectation_waits_120_ticks_and_not_121_unless_it_says_otherwise() {
    let late = Mod::new("test:a").server("tick@120: log first\ntick@121: log second");
    let expect =
        |keys| play(late.clone(), &format!("{{ expect-log = {keys} }}")).map(|it| it.session.now());
    assert_eq!(expect(r#""first""#), Ok(120));
    assert!(expect(r#""second""#).is_err());
    assert_eq!(expect(r#""second", within = 121"#), Ok(121));
}

#[test]
fn each_line_of_the_log_meets_one_expectation_in_any_order() {
    let talker = Mod::new("test:a").server("init: log one; log two; log one");
    let steps = r#"{ wait = 3 }, { expect-log = "two" }, { expect-log = "one" }, { expect-log = "test:a server one" },
        { expect-log = "one", within = 2 }"#;
    let failure = play(talker, steps).err().unwrap();
    assert_eq!(
        failure.to_string(),
        r#"scenario.toml:2: after 2 ticks, no new line of the log contains "one""#
    );
    assert_lines(
        &failure.last_lines[failure.last_lines.len() - 3..],
        &["0 *test:a server one", "*two", "*one"],
    );
}

#[test]
fn text_is_found_anywhere_in_a_line_that_escapes_have_made_long() {
    let numbered = |n| format!("{n}\u{1}\u{1}\u{1}\u{1}\u{1}");
    let line: String = (100..999).map(numbered).collect();
    let talker = Mod::new("test:a").server(&format!("tick: log {line}end"));
    let sought =
        (100..998).step_by(13).map(|n| format!("{}{}", numbered(n).escape_default(), n + 1));
    let steps = sought.chain(["}end".into()]).map(|text| format!("{{ expect-log = '{text}' }},"));
    assert_eq!(play(talker, &steps.collect::<String>()).unwrap().session.now(), 71);
}

#[test]
fn the_last_line_of_a_crowded_overlay_can_be_expected() {
    let hud = |n| {
        Mod::new(&format!("test:m{n}")).client(&format!("init: overlay {n}{}", "🐦".repeat(127)))
    };
    let steps = format!(r#"{ADA}{{ player = "ada", expect-overlay = "9🐦" }}"#);
    assert_eq!(Workshop::of((0..10).map(hud)).play(&steps).err(), None);
}

#[test]
fn an_overlay_is_expected_by_part_of_a_line_or_as_empty() {
    let hud = Mod::new("test:a").client("init: overlay score 10\ntick@9: overlay _");
    let expect = |text| {
        format!(
            r#"{ADA}{{ player = "ada", expect-overlay = "ore 1" }}, {{ player = "ada", expect-overlay = {text} }}"#
        )
    };
    assert_eq!(play(hud.clone(), &expect(r#""""#)).unwrap().session.now(), 9);
    for (text, wanted) in
        [(r#""", within = 1"#, "be empty"), (r#""won", within = 1"#, r#"show "won""#)]
    {
        let message = format!(
            r#"after 1 ticks, the overlay of ada should {wanted}, but it shows "score 10""#
        );
        assert_eq!(play(hud.clone(), &expect(text)).err().unwrap().message, message);
    }
}

#[test]
fn every_field_can_be_expected_within_a_tolerance() {
    let fields = [
        ("transform.translation", "[2, 1.609, 0]"),
        ("transform.translation", "[2.4, 2, 0], tolerance = 0.5"),
        ("transform.rotation", "[0, 0, 0, 1]"),
        ("transform.scale", "[1, 1, 1], tolerance = 0"),
        ("material.base_color", "[1, 1, 1, 1]"),
        ("label.text", r#""ring""#),
        ("label.offset", "[0, 1.2, 0]"),
        ("label.max_distance", "30"),
        ("label.fade", "5.0"),
        ("label.through_walls", "false"),
    ];
    let steps = fields.map(|(field, value)| {
        format!(r#"{{ entity = "test:a/entity/bell", expect-row = "{field}", value = {value} }}"#)
    });
    assert_eq!(play(bell(), &steps.join(",")).unwrap().session.now(), 0);
}

#[test]
fn a_failed_expectation_gives_its_file_its_line_and_what_was_there() {
    let row = |rest| format!(r#"entity = "test:a/entity/bell", expect-row = {rest}"#);
    let cases = [
        (
            r#"expect-sound = "dong""#.into(),
            "there is no new play of the sound `dong`; what was played: test:a/sound/ding",
        ),
        (
            r#"player = "ada", expect-hint = false"#.into(),
            "the use hint of ada should be hidden, but it shows",
        ),
        (
            r#"player = "ada", expect-overlay = "hi""#.into(),
            r#"*should show "hi", but it shows nothing"#,
        ),
        (
            row(r#""transform.translation", value = [2, 1.62, 0]"#),
            "`transform.translation` of test:a/entity/bell should be [2, 1.62, 0], but it is [2, 1.6, 0]",
        ),
        (row(r#""label.text", value = "rin""#), r#"* should be "rin", but it is "ring""#),
        (row(r#""label.fade", value = 4"#), "* should be 4, but it is 5"),
        (row(r#""label.through_walls", value = true"#), "* should be true, but it is false"),
        (
            r#"player = "ada", expect-row = "label.text", value = """#.into(),
            "`label.text` of the body of ada *, but it does not have that row",
        ),
        (
            r#"entity = "test:a/entity/gong", expect-row = "label.fade", value = 5"#.into(),
            "*, but no entity has that id",
        ),
    ];
    let workshop = cast([(bell(), "")]).workshop;
    for (keys, message) in cases {
        let steps = format!(
            "{ADA}\n{{ player = \"ada\", use = [2, 1.6, 0] }},\n\n{{ {keys}, within = 3 }}"
        );
        let failure = workshop.clone().play(&steps).err().unwrap();
        assert_lines(
            &[failure.to_string()],
            &[format!("scenario.toml:4: after 3 ticks, {message}")],
        );
    }
}

#[test]
fn a_step_that_cannot_be_done_fails_at_its_line() {
    let cases = [
        (r#"join = "ada""#, "ada has joined already"),
        (r#"leave = "bo""#, r#"bo is not here; put `{ join = "bo" }` before this step"#),
        (r#"leave = "ada" }, { player = "ada", press = "key:f""#, "ada is not here*"),
        (r#"join = "bo" }, { join = "cy""#, "the session is full, at its limit of 2 players"),
        (r#"join = """#, "a player's name needs a visible character*"),
        (
            r#"player = "ada", expect-hint = true"#,
            "after 120 ticks, the use hint of ada should show, but it is hidden",
        ),
    ];
    for (keys, message) in cases {
        let small = Workshop::of([]).limits(|it| it.players_max = 2);
        let failure = small.play(&format!("{ADA}\n{{ {keys} }}")).err().unwrap();
        assert_lines(&[failure.to_string()], &[format!("scenario.toml:2: {message}")]);
    }
}

#[test]
fn a_session_that_ends_cuts_a_wait_short_and_fails_the_next_action() {
    let broken = Mod::new("test:a").gamemode().server("init: auto off\ntick: panic");
    let steps = format!("{{ wait = 5000000 }}, {{ expect-log = \"the session ends\" }},\n{ADA}");
    let failure = play(broken, &steps).err().unwrap();
    assert_eq!(failure.to_string(), "scenario.toml:2: the session has ended before this step");
}

#[test]
fn a_step_that_cannot_be_read_is_refused_with_its_line_and_the_cure() {
    let row = |rest: &str| format!(r#"{{ player = "ada", expect-row = {rest} }}"#);
    let cases = [
        ("{ wait = }".into(), "this is not valid TOML"),
        ("7".into(), "must be a table"),
        ("{}".into(), "this step does nothing; use one of"),
        (r#"{ jion = "ada" }"#.into(), "`jion` is not a step; did you mean `join`?"),
        (r#"{ join = "ada", wait = 1 }"#.into(), "make `join` and `wait` two steps"),
        (r#"{ join = "ada", bot = 1 }"#.into(), "`bot` must be true or false"),
        ("{ leave = 1 }".into(), "`leave` must be a string"),
        ("{ wait = -1 }".into(), "`wait` must be from 0 to 5184000"),
        ("{ wait = 5184001 }".into(), "`wait` must be from 0 to 5184000"),
        ("{ wait = 1, within = 1 }".into(), "`within` is not a key of `wait`"),
        (
            r#"{ player = "ada", walk = [1, 2, 3], within = 9 }"#.into(),
            "`within` is not a key of `walk`",
        ),
        (r#"{ press = "key:f" }"#.into(), "`press` needs `player`"),
        (r#"{ player = "ada", press = "key:any" }"#.into(), "key:any"),
        (r#"{ player = "ada", place = [1, 2] }"#.into(), "`place` must be three numbers"),
        (r#"{ player = "ada", walk = [1, 2, nan] }"#.into(), "`walk` must be finite"),
        (r#"{ player = "ada", use = [1, 2, 3], form = [0, 0, 0] }"#.into(), "did you mean `from`?"),
        (
            r#"{ player = "ada", look = [1, 2, 3], from = 1 }"#.into(),
            "`from` must be three numbers",
        ),
        (r#"{ expect-log = "a", within = 1.5 }"#.into(), "`within` must be a whole number"),
        (r#"{ player = "ada", expect-hint = "yes" }"#.into(), "must be true or false"),
        (
            r#"{ expect-row = "label.fade", value = 1 }"#.into(),
            "exactly one of `entity` and `player`",
        ),
        (
            r#"{ entity = "bell", expect-row = "label.fade", value = 1 }"#.into(),
            "write `author:mod/entity/id`",
        ),
        (row(r#""label.fade""#), "`expect-row` needs `value`"),
        (row(r#""label.txt", value = "a""#), "did you mean `label.text`?"),
        (row(r#""label.text", value = 1"#), "`value` must be a string"),
        (row(r#""transform.rotation", value = [0, 0, 0]"#), "a list of 4 numbers"),
        (row(r#""label.fade", value = 1, tolerance = -1"#), "`tolerance` cannot be negative"),
    ];
    for (step, cause) in cases {
        assert_has(&[refusal(&format!("steps = [\n{ADA}\n{step}\n]"))], &["visit.toml:3", cause]);
    }
    assert_has(&[refusal("")], &["visit.toml", "needs `steps`"]);
    assert_has(&[refusal("step = []")], &["visit.toml:1", "did you mean `steps`?"]);
}

#[test]
fn a_scenario_has_10_000_steps_and_1_mib_and_no_more() {
    let steps = |count| format!("steps = [{}]", "{wait=5184000},".repeat(count));
    let padded = |bytes: usize| format!("steps = []#{}", "-".repeat(bytes - 11));
    for text in [steps(10_000), padded(1 << 20)] {
        assert!(Scenario::parse("visit.toml", text.as_bytes()).is_ok());
    }
    assert_has(&[refusal(&steps(10_001))], &["the limit is 10000"]);
    assert_has(&[refusal(&padded((1 << 20) + 1))], &["limit of 1 MiB"]);
}

#[track_caller]
fn refusal(text: &str) -> String {
    Scenario::parse("visit.toml", text.as_bytes()).expect_err(text).to_string()
}
