//! What works as it does in Ironlark: its install, its baseline mods and its schemas.

use pipit_tests::Mod;

use crate::support::{Desk, Outcome, PIPIT};

const HEADER: &str = "syntax = 'proto3'; import 'ironlark/options.proto';";

fn needing(id: &str, requirement: &str) -> Mod {
    Mod::new("test:a").needs(id, requirement)
}

#[test]
fn an_install_is_found_from_its_top_from_inside_a_mod_and_by_name() {
    let desk = Desk::empty();
    for name in ["a", "b"] {
        desk.write(
            &format!("game/assets/workshop/you/{name}/mod.toml"),
            "[mod]\nversion = '1.0.0'",
        );
    }
    desk.write("game/config/server.toml", "[session]\nmods = ['you:a']");
    desk.pipit("pack --content game --output p").exits(0);
    for (folder, flags) in [
        ("game", ""),
        ("game/assets", ""),
        ("game/assets/workshop/you/b", ""),
        ("", "--content game"),
        ("", "--content game/assets"),
        ("", "--content p"),
    ] {
        let mut command = desk.command(PIPIT, &format!("run --ticks 1 {flags}"));
        let outcome = Outcome::of(command.current_dir(desk.path(folder))).exits(0);
        assert!(outcome.stdout.contains("load order: you:a@1.0.0\n"), "{folder}: {outcome:?}");
    }
    desk.pipit("new you:c --content game").exits(0);
    assert!(desk.path("game/assets/workshop/you/c/mod.toml").is_file());
}

#[test]
fn a_baseline_mod_that_is_needed_and_missing_gets_a_stand_in() {
    let stands = "steps = [{ join = 'ada' }, { wait = 90 },
        { player = 'ada', expect-row = 'transform.translation', value = [0, 0.9, 12], tolerance = 0.05 }]";
    let it = needing("ironlark:freeroam", "^0.1").needs("ironlark:badgrass", "^1");
    let desk = Desk::with([it.file("scenarios/s.toml", stands)]);
    for command in ["test --strict", "check", "run --ticks 1 --strict", "test --delay 20"] {
        let outcome = desk.pipit(command).exits(0);
        outcome
            .says(&["ironlark:freeroam is needed", "stand-in"])
            .says(&["ironlark:badgrass is needed"]);
    }
}

#[test]
fn a_session_that_does_not_need_one_has_none() {
    let desk = Desk::with([
        needing("ironlark:badgrass", "*"),
        Mod::new("test:b").file("scenarios/s.toml", "steps = []"),
    ]);
    assert_eq!(desk.pipit("test").exits(0).stderr, "");
    let desk = Desk::with([
        needing("ironlark:freeroam", "*"),
        Mod::new("ironlark:freeroam").version("7.0.0"),
    ]);
    assert_eq!(desk.pipit("run --ticks 1").exits(0).says(&["freeroam@7.0.0"]).stderr, "");
}

#[test]
fn a_stand_in_has_the_signals_that_a_mod_has_imported_from_it() {
    let it = needing("ironlark:freeroam", "^0.1")
        .server("init: subscribe ironlark:freeroam/signal/roamed\nsignal: log heard");
    let desk = Desk::with([it.without("protocol.pb")]);
    let own = format!(
        "{HEADER} package mods.ironlark_freeroam; message Roamed {{ option (ironlark.signal) = SERVER_MODS; }}"
    );
    desk.write("workshop/ironlark/freeroam/protocol.proto", own);
    let borrower =
        format!("{HEADER} package mods.test_a; import 'ironlark/freeroam/protocol.proto';");
    desk.write("workshop/test/a/protocol.proto", borrower);
    desk.write("scenarios/s.toml", "steps = [{ raise = 'roamed' }, { expect-log = 'heard' }]");
    desk.pipit("test").exits(0);
    desk.pipit("pack --output p").exits(0);
    desk.pipit("run --content p --scenario scenarios/s.toml --strict").exits(0);
}

#[test]
fn a_schema_imports_from_the_workshop_and_has_the_name_of_its_place() {
    let desk = Desk::empty();
    let write = |file: &str, text: &str| desk.write(&format!("workshop/ada/shop/{file}"), text);
    write("mod.toml", "[mod]\nversion = '1.0.0'");
    write("types.proto", "syntax = 'proto3'; package shop; message Item { uint32 id = 1; }");
    write(
        "protocol.proto",
        &format!(
            "{HEADER} package mods.ada_shop; import 'ada/shop/types.proto'; message Sold {{ shop.Item item = 1; }}"
        ),
    );
    desk.pipit("build ada:shop").exits(0);
    assert!(
        String::from_utf8_lossy(&desk.read("workshop/ada/shop/protocol.pb"))
            .contains("ada/shop/protocol.proto")
    );
    let warnings = || desk.pipit("check --json").exits(0).summary()["warnings"].clone();
    assert_eq!(warnings(), 0);

    // Whether it is stale goes by what the sources say, and not by when they were saved.
    let built = desk.read("workshop/ada/shop/protocol.pb");
    desk.edit(
        "workshop/ada/shop/types.proto",
        "syntax = 'proto3'; package shop; // An item.\nmessage Item { uint32 id = 1; }",
    );
    assert_eq!(warnings(), 0);
    write("types.proto", "syntax = 'proto3'; package shop; message Item { uint32 id = 2; }");
    desk.edit("workshop/ada/shop/protocol.pb", built);
    desk.pipit("check").says(&["`protocol.pb` of ada:shop is missing or stale"]);
}
