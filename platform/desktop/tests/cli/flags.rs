//! The flags of `pipit run`, the files that they override, and the exit status.

use pipit_core::Side;
use pipit_tests::{Mod, assert_lacks};

use crate::support::{Desk, Outcome, PIPIT};

fn greeter(id: &str) -> Mod {
    Mod::new(id).server("init: log up\njoin: log hello $player")
}

#[test]
fn a_run_lasts_until_its_tick_has_passed_and_its_scenario_has_ended() {
    let desk = Desk::with([greeter("test:a")]);
    desk.write("wait.toml", "steps = [{ wait = 20 }]");
    for (flags, ticks) in [
        ("--ticks 7", 7),
        ("--scenario wait.toml", 20),
        ("--scenario wait.toml --ticks 7", 20),
        ("--scenario wait.toml --ticks 30", 30),
    ] {
        assert_eq!(desk.pipit(&format!("run --json {flags}")).exits(0).summary()["ticks"], ticks);
    }
}

#[test]
fn idle_players_join_up_to_the_profiles_limit() {
    let desk = Desk::with([greeter("test:a")]);
    desk.pipit("run --ticks 3 --players 4 --profile handheld").exits(0).says(&["hello 4"]);
    desk.pipit("run --ticks 3 --players 5 --profile handheld").exits(1).says(&["--players", "4"]);
}

#[test]
fn a_seed_gives_its_transcript_and_other_behaviour_another() {
    let hash = |script, seed| {
        let desk = Desk::with([Mod::new("test:a").server(script)]);
        desk.pipit(&format!("run --ticks 2 --seed {seed}")).exits(0).transcript()
    };
    let first = hash("tick: random", 1);
    assert_eq!(hash("tick: random", 1), first);
    assert_ne!(hash("tick: random", 2), first);
    assert_ne!(hash("tick: random; log more", 1), first);
}

#[test]
fn flags_override_the_configuration_and_it_can_name_the_content() {
    let desk = Desk::empty();
    let mods = [greeter("test:a").gamemode(), greeter("test:b").gamemode()];
    for (path, bytes) in mods.iter().flat_map(Mod::files) {
        desk.write(&format!("game/{path}"), bytes);
    }
    desk.pipit("run --content game --ticks 1").exits(1).says(&["test:a", "test:b", "gamemode"]);

    desk.write("config/server.toml", "content.root = 'game'\nsession.gamemode = 'test:a'");
    desk.write("other.toml", "content.root = 'nowhere'\nsession.gamemode = 'test:b'");
    for (flags, picked) in [
        ("", "test:a"),
        ("--gamemode test:b", "test:b"),
        ("--config other.toml --content game", "test:b"),
    ] {
        let run = desk.pipit(&format!("run --ticks 1 {flags}")).exits(0);
        let speakers: Vec<_> = run.stdout.lines().filter(|line| line.ends_with(" up")).collect();
        assert!(speakers.len() == 1 && speakers[0].contains(picked), "{flags}: {speakers:?}");
    }
    desk.pipit("run --ticks 1 --map test:nowhere").exits(1).says(&["test:nowhere"]);
}

#[test]
fn the_map_flag_wins_over_the_configured_map() {
    let desk = Desk::with_demo();
    desk.write("workshop/test/far/mod.toml", "mod.version = '0.1.0'")
        .write("workshop/test/far/far.glb", desk.read("workshop/pipit/yard/yard.glb"))
        .write(
            "workshop/test/far/map.toml",
            "[map]\ngltf = 'far.glb'\nspawn_points = [{ position = [7, 1, 7] }]",
        )
        .write("config/server.toml", "session.map = 'pipit:yard'");
    for (path, bytes) in Mod::new("test:a").server("init: spawn-points").files() {
        desk.write(&path, bytes);
    }
    assert!(!desk.pipit("run --ticks 1").exits(0).stdout.contains("ok 7,1,7"));
    desk.pipit("run --ticks 1 --map test:far").exits(0).says(&["ok 7,1,7"]);
}

#[test]
fn inside_a_mods_folder_it_plays_that_content_and_not_the_demo() {
    let desk = Desk::with([greeter("test:a"), greeter("test:b")]);
    desk.write("config/server.toml", "session.mods = ['test:b']");
    let mut command = desk.command(PIPIT, "run --ticks 1");
    let run = Outcome::of(command.current_dir(desk.path("workshop/test/a")));
    run.exits(0).says(&["load order: test:b@0.1.0"]);
}

#[test]
fn a_folder_of_projects_that_is_called_workshop_is_no_content() {
    let desk = Desk::empty();
    desk.write("workshop/game/src/main.c", "");
    let mut command = desk.command(PIPIT, "new ada:x");
    Outcome::of(command.current_dir(desk.path("workshop/game"))).exits(0);
    assert!(desk.path("workshop/game/workshop/ada/x/mod.toml").is_file());
}

#[test]
fn help_leaves_out_the_flags_that_a_command_refuses() {
    let has = |command, flag| Desk::empty().pipit(&format!("{command} -h")).stdout.contains(flag);
    assert!(has("run", "--record") && has("host", "--seed") && has("join", "--ticks"));
    assert!(!has("host", "--loss") && !has("join", "--seed"));
}

#[test]
fn a_failed_half_or_a_skipped_mod_is_a_failure_only_when_strict() {
    let broken = [
        (Mod::new("test:b").server("tick: panic oh no"), "oh no"),
        (Mod::new("test:b").half(Side::Server, "not wasm"), "not WebAssembly"),
        (Mod::new("test:b").file("mod.toml", "[mod]\nversion = 1"), "mod.toml:2"),
    ];
    for (it, cause) in broken {
        let desk = Desk::with([greeter("test:a"), it]);
        desk.pipit("run --ticks 4 --players 1")
            .exits(0)
            .says(&["test:b", cause])
            .says(&["hello 1"]);
        desk.pipit("run --ticks 4 --strict").exits(1).says(&["--strict"]);
    }
}

#[test]
fn a_failed_expectation_gives_its_file_its_line_and_what_was_there() {
    let desk = Desk::with([greeter("test:a")]);
    desk.write("s.toml", "steps = [\n{ join = 'ada' },\n{ expect-log = 'bye', within = 3 },\n]");
    let run = desk.pipit("run --scenario s.toml --json").exits(1).says(&["s.toml:3", "bye"]);
    assert!(run.stderr.contains("hello 1"), "{}", run.stderr);
    assert!(run.summary()["error"].as_str().unwrap().starts_with("s.toml:3"));
}

#[test]
fn bad_usage_gives_2() {
    for words in ["run --tick 3", "run --ticks soon", "run --profile huge", "walk", "pack"] {
        assert_eq!(Desk::empty().pipit(words).exits(2).stdout, "");
    }
    let desk = Desk::empty();
    Outcome::of(desk.command(PIPIT, "run").env("PIPIT_LOG", "loud")).exits(2).says(&["PIPIT_LOG"]);
}

#[test]
fn a_named_file_that_is_not_there_is_an_error_and_not_the_demo() {
    let desk = Desk::with([greeter("test:a")]);
    for (flags, cause) in [
        ("--content nowhere", "no such folder"),
        ("--content workshop/test/a", "did you mean"),
        ("--config gone.toml", "gone.toml"),
        ("--scenario gone.toml", "gone.toml"),
    ] {
        let run = desk.pipit(&format!("run {flags}")).exits(1).says(&[cause]);
        assert_lacks(&[run.stdout], "pipit:door");
    }
}

#[cfg(unix)]
#[test]
fn with_no_end_in_sight_it_runs_until_interrupted_and_still_sums_up() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let desk = Desk::with([Mod::new("test:a").server("tick@3: log third")]);
    let mut child = desk.command(PIPIT, "run").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.ends_with("third")));
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert!(lines.last().unwrap().contains("transcript"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn play_refuses_flags_that_do_not_go_together_in_every_build() {
    let desk = Desk::empty();
    desk.pipit("play --size 10x10").exits(2).says(&["1280x720", "200 to 8192"]);
    for flag in ["--host", "--seed 1", "--map a:b", "--gamemode a:b", "--players 1"] {
        desk.pipit(&format!("play --join 127.0.0.1:0 {flag}")).exits(2).says(&["cannot be used"]);
    }
}

#[cfg(not(feature = "play"))]
#[test]
fn play_without_its_feature_says_how_to_install_it() {
    Desk::empty().pipit("play").exits(1).says(&["cargo install", "--features play"]);
}
