//! Where each half runs, and what it may import.

use pipit_core::{HalfStatus, Side};
use pipit_tests::{Mod, assert_lacks, puppet, raw_server};

use crate::support::*;

/// A component with these imports, whose only export is an `init` that does nothing.
fn component(side: Side, imports: &str) -> String {
    format!(
        r#"(component {imports}
          (core module $main (func (export "init")))
          (core instance $main (instantiate $main))
          (func $init async (canon lift (core func $main "init")))
          (instance $api (export "init" (func $init)))
          (export "ironlark:host/{side}-api@0.1.0" (instance $api)))"#
    )
}

fn importing(side: Side, imports: &str) -> Mod {
    Mod::new(A).half(side, wat::parse_str(component(side, imports)).unwrap())
}

#[test]
fn a_server_half_runs_once_and_a_client_half_once_for_each_player() {
    let (mut game, _) = with_ada([Mod::new(A).server("init: log host").client("init: log seat")]);
    game.join("bob");
    for (realm, line) in [("server", "host"), ("client:ada", "seat"), ("client:bob", "seat")] {
        assert_eq!(game.said_in(realm, A), [line]);
    }
}

#[test]
fn a_half_that_imports_from_the_other_realm_is_refused_with_the_import_and_the_realm() {
    let server_only = ["player", "entity", "spawn", "map-api", "signal-to", "spatial"];
    for (side, names) in [(Side::Client, &server_only[..]), (Side::Server, &["ui", "request"])] {
        for name in names {
            let interface = format!("ironlark:host/{name}@0.1.0");
            let import = format!(r#"(import "{interface}" (instance (export "any" (func))))"#);
            let (mut game, _) = with_ada([importing(side, &import)]);
            let refusal = format!(
                "the {side} half of test:a cannot load: */a_{side}.wasm: *`{interface}`*the {side} realm*move*"
            );
            assert_lines(&complaints(&mut game), &[&refusal]);
            assert_eq!(status(&game, A, side), HalfStatus::NotLoaded);
        }
    }
}

#[test]
fn a_client_half_cannot_even_name_the_entity_handle() {
    let import = r#"(import "ironlark:host/entity@0.1.0" (instance (export "handle" (type (sub resource)))))"#;
    let mut game = start([importing(Side::Client, import)]);
    assert_lines(&complaints(&mut game), &["*ironlark:host/entity*client realm*"]);
}

#[test]
fn a_server_build_under_the_client_name_never_runs() {
    let swapped = Mod::new(A).half(Side::Client, puppet(Side::Server, "init: log ran"));
    let (mut game, _) = with_ada([swapped]);
    assert_lines(&complaints(&mut game), &["*client half of test:a cannot load*client realm*"]);
    assert_lines(&game.said(A), &[]);
}

#[test]
fn an_import_that_no_realm_has_is_refused_by_name() {
    for (interface, item, cause) in [
        ("wasi:http/outgoing-handler@0.2.0", "handle", "`wasi:http/outgoing-handler@0.2.0`"),
        ("ironlark:host/log@0.2.0", "log", "`ironlark:host/log@0.2.0`"),
        ("ironlark:host/log@0.1.0", "shout", "`shout` from `ironlark:host/log@0.1.0`"),
        ("ironlark:host/log@0.1.0", "log", "`log`*another type"),
    ] {
        let import = format!(r#"(import "{interface}" (instance (export "{item}" (func))))"#);
        let mut game = start([importing(Side::Server, &import)]);
        assert_lines(&complaints(&mut game), &[&format!("*test:a cannot load*{cause}*")]);
    }
}

#[test]
fn a_half_may_import_nothing_or_only_types_or_a_single_function() {
    let types = r#"(import "ironlark:host/types@0.1.0" (instance (type $id u64) (export "session-id" (type (eq $id)))))"#;
    let single = r#"(import "ironlark:host/session@0.1.0" (instance (export "participants" (func async (result (list u64))))))"#;
    for side in [Side::Server, Side::Client] {
        for imports in ["", types, single] {
            let (game, _) = with_ada([importing(side, imports)]);
            let report = game.report(A, side);
            assert_eq!((report.status, report.calls), (HalfStatus::Ok, 1), "{side} {imports}");
        }
    }
}

#[test]
fn a_half_that_lacks_the_export_of_a_listed_hook_is_refused_by_name() {
    let half = Mod::new(A).hooks(Side::Server, &["on_join"]).half(Side::Server, raw_server("", ""));
    assert_lines(&complaints(&mut start([half])), &["*test:a cannot load*export `on-join`*"]);
}

#[test]
fn an_export_that_is_not_async_is_refused_by_name() {
    let plain = wat::parse_str(component(Side::Server, "").replace(" async", "")).unwrap();
    let mut game = start([Mod::new(A).half(Side::Server, plain)]);
    assert_lines(&complaints(&mut game), &["*test:a cannot load*`init`*async*"]);
}

#[test]
fn a_hook_that_waits_holds_back_the_next_hook_of_its_half() {
    let server = format!("request: {}", pause(3));
    let client = "input@0: log asking; -request ask _; log answered\ninput@1: log next";
    let both = asking(&server, client).input("ask", &["key:a"]).input("next", &["key:b"]);
    let (mut game, ada) = with_ada([both]);
    game.tap(ada, "key:a").tap(ada, "key:b").steps(5);
    assert_eq!(timeline(&mut game, A), ["2 asking", "5 answered", "5 next"]);
}

#[test]
fn no_structural_hook_is_fired_by_bodies_entities_or_the_session() {
    let script = "init: -spawn character 0 1 0\njoin: -control $player; -set label text=text:hi
        tick@2: -release; -despawn\nleave: trace";
    let (mut game, ada) = with_ada([Mod::new(A).gamemode().server(script)]);
    game.steps(1).leave(ada);
    assert_eq!(game.said(A), ["leave 1 quit"]);
    game.session.end(&mut game.platform);
    let texts: Vec<_> = game.platform.log().0.iter().map(|line| &line.text).collect();
    assert_lacks(&texts, "structural");
}
