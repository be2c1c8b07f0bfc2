//! What `protocol.pb` declares, and how names become numbers.

use pipit_core::Level;
use pipit_tests::{Mod, compile_schema};

use crate::support::*;

const SIGNAL: &str = "option (ironlark.signal) = SERVER_MODS;";

fn with_schema(body: &str) -> Mod {
    Mod::new(A).file("protocol.pb", compile_schema(&[("protocol.proto", body)]))
}

/// Asserts what the server half of `test:a` is told for each `resolve`.
#[track_caller]
fn assert_resolves(own: Mod, others: impl IntoIterator<Item = Mod>, answers: &[(&str, &str)]) {
    let commands: Vec<_> = answers.iter().map(|(what, _)| format!("resolve {what}")).collect();
    let own = own.server(&format!("init: {}", commands.join("; ")));
    let patterns: Vec<_> =
        answers.iter().map(|(what, it)| format!("resolve {what} -> {it}")).collect();
    let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
    assert_lines(&start([own].into_iter().chain(others)).said(A), &patterns);
}

#[test]
fn a_short_name_is_the_callers_own_and_a_full_one_is_taken_as_written() {
    let declaring =
        |id| Mod::new(id).signal("Ping", "SERVER_MODS").request("Ping").sound("ping", 0.1);
    assert_resolves(
        declaring(A),
        [declaring(B).signal("Theirs", "SERVER_MODS")],
        &[
            ("signal ping", "ok 0"),
            ("signal test:a/signal/ping", "ok 0"),
            ("signal test:b/signal/ping", "ok 1"),
            ("request ping", "ok 0"),
            ("request test:b/request/ping", "ok 1"),
            ("sound ping", "ok 0"),
            ("sound test:b/sound/ping", "ok 1"),
            ("source test:b", "ok 1"),
            ("signal theirs", "error 3 `theirs` is not a signal that test:a declares"),
            ("signal test:b/ping", "error 3 *"),
            ("signal Ping", "error 3 *"),
        ],
    );
}

#[test]
fn a_mods_own_declaration_wins_over_a_host_name() {
    let spawner = |id| Mod::new(id).server("init: -spawn character 0 5 0");
    let own = spawner(A).archetype("character", "shape = { kind = 'sphere', radius = 1 }");
    let mut spawned = start([own, spawner(B)]).host_said(Level::Debug);
    spawned.retain(|line| line.contains("spawned"));
    assert_lines(
        &spawned,
        &["test:a spawned test:a/archetype/character *", "test:b spawned character *"],
    );
}

#[test]
fn an_undeclared_name_one_of_another_kind_or_one_of_the_other_bus_is_unresolved() {
    assert_resolves(
        Mod::new(A).signal("Theirs", "CLIENT_MODS").signal("Wide", "CLIENTS").request("Ask"),
        [],
        &[
            ("signal wide", "ok 1"),
            ("signal theirs", "error 3 *other realm*"),
            ("signal ask", "error 3 *"),
            ("signal test:a/request/ask", "error 3 *"),
            ("signal test:a", "error 3 *"),
            ("signal _", "error 3 *"),
            ("request wide", "error 3 *"),
            ("sound ask", "error 3 *"),
            ("source test:gone", "error 3 *"),
            ("source test:a/signal/wide", "error 3 *"),
            ("component health", "error 3 *"),
            ("field =99 text", "error 3 *"),
        ],
    );
}

#[test]
fn an_id_that_was_never_issued_is_unresolved() {
    let common = "init: subscribe =1; raise =1 _; play =0";
    let both =
        asking(&format!("{common}; raise-to 1 =4294967295 _"), &format!("{common}; request =1 _"));
    let (mut game, _) = with_ada([both.signal("Wide", "CLIENTS")]);
    assert_lines(&game.said(A), &["* -> error 3 *"; 8]);
}

#[test]
fn any_field_path_resolves_and_is_judged_when_it_is_used() {
    let script = "init: resolve field transform wings; -spawn character 0 5 0; get transform wings; get transform label.text";
    assert_lines(
        &start([Mod::new(A).server(script)]).said(A),
        &["resolve * -> ok *", "get transform wings -> error 6 *wings*", "get * -> error 3 *"],
    );
}

#[test]
fn the_signal_option_declares_a_signal_even_at_zero_and_each_capital_starts_a_word() {
    let body = format!(
        "package mods.test_a; message Plain {{ option (ironlark.transit.keep) = KEEP_ALL; }}
        message PlayerPositions {{ {SIGNAL} }} message HUDLine2 {{ {SIGNAL} }}
        service Server {{ rpc BuyItem(Plain) returns (Plain); }}"
    );
    assert_resolves(
        with_schema(&body),
        [],
        &[
            ("signal player-positions", "ok 0"),
            ("signal h-u-d-line2", "ok 1"),
            ("request buy-item", "ok 0"),
            ("signal plain", "error 3 *"),
        ],
    );
}

#[test]
fn the_package_follows_the_install_path_with_underscores_for_hyphens() {
    let hyphenated = Mod::new("my-team:big-door").request("Ask");
    assert_eq!(load_order(&mut start([hyphenated])), "my-team:big-door");
    let cure = "`test:a` must write `package mods.test_a;`";
    assert_skipped(
        with_schema("package mods.test_b;"),
        &format!("protocol.pb: *`mods.test_b`*{cure}"),
    );
    assert_skipped(with_schema(""), &format!("protocol.pb: it has no package*{cure}"));
}

#[test]
fn what_an_imported_package_declares_stays_its_owners() {
    let schema = compile_schema(&[
        (
            "protocol.proto",
            "package mods.test_a; import 'test/b/protocol.proto'; import 'more.proto';",
        ),
        ("more.proto", &format!("package mods.test_a; message Beside {{ {SIGNAL} }}")),
        (
            "test/b/protocol.proto",
            &format!(
                "package mods.test_b; message Theirs {{ {SIGNAL} }} service Server {{ rpc Ask(Theirs) returns (Theirs); }}"
            ),
        ),
    ]);
    assert_resolves(
        Mod::new(A).file("protocol.pb", schema),
        [Mod::new(B).signal("Theirs", "SERVER_MODS")],
        &[
            ("signal beside", "ok 0"),
            ("signal test:b/signal/theirs", "ok 1"),
            ("signal theirs", "error 3 *"),
            ("request ask", "error 3 *"),
            ("request test:b/request/ask", "error 3 *"),
        ],
    );
}

#[test]
fn what_no_host_serves_is_refused_by_name() {
    let signal = |audience, option| {
        format!(
            "message Ping {{ option (ironlark.signal) = {audience}; option (ironlark.transit.{option}; }}"
        )
    };
    for (body, cause) in [
        ("service Client {}".into(), "`service Client` is not served"),
        ("service Shop {}".into(), "`service Shop`*`service Server`"),
        (signal("CLIENTS", "order) = ANY"), "`Ping`*order ANY"),
        (signal("SERVER_MODS", "keep) = NEWEST"), "`Ping` keeps NEWEST*CLIENTS"),
        (signal("CLIENT_MODS", "keep) = NEWEST"), "`Ping` keeps NEWEST*CLIENTS"),
    ] {
        let schema = with_schema(&format!("package mods.test_a; {body}"));
        assert_skipped(schema, &format!("workshop/test/a/protocol.pb: *{cause}"));
    }
}

#[test]
fn the_core_reads_only_the_descriptor_set_and_says_how_to_make_one() {
    let text = "syntax = \"proto3\";\npackage mods.test_a;\n";
    assert_skipped(
        Mod::new(A).file("protocol.proto", text),
        "it is missing; compile `protocol.proto`",
    );
    let whole = compile_schema(&[("protocol.proto", "package mods.test_a;")]);
    for damaged in [text.as_bytes(), &whole[..whole.len() - 1], b""] {
        assert_skipped(
            Mod::new(A).file("protocol.pb", damaged),
            "build it again from `protocol.proto`",
        );
    }
    let beside_junk = Mod::new(A).request("Ask").file("protocol.proto", "not a schema");
    assert_resolves(beside_junk, [], &[("request ask", "ok 0")]);
}

#[test]
fn a_schema_declares_up_to_256_of_a_kind() {
    let declaring =
        |count| (0..count).fold(Mod::new(A), |it, index| it.request(&format!("Ask{index}")));
    assert_resolves(declaring(256), [], &[("request ask255", "ok 255")]);
    assert_skipped(declaring(257), "more than 256 requests");
}

#[test]
fn an_option_value_from_a_later_sdk_is_refused() {
    let mut set = compile_schema(&[(
        "protocol.proto",
        "package mods.test_a; message Ping { option (ironlark.signal) = CLIENTS; }",
    )]);
    // Field 50000, as a varint, with the value 2.
    let option = set.windows(4).rposition(|it| it == [0x80, 0xb5, 0x18, 2]).unwrap();
    set[option + 3] = 3;
    assert_skipped(Mod::new(A).file("protocol.pb", set), "`Ping` has an audience*not known");
}
