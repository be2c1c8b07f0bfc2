//! What `mod.toml` may say. A fault skips the mod, with the file, the line and the cure.

use pipit_core::{Control, Side};
use pipit_tests::{Mod, puppet};

use crate::support::*;

/// Each text follows `before`, and its last line is the one at fault.
#[track_caller]
fn assert_faults(before: &str, faults: &[(&str, &str)]) {
    for (text, cause) in faults {
        let manifest = format!("{before}{text}");
        let place = format!("test:a: workshop/test/a/mod.toml:{}:", manifest.lines().count());
        assert_skipped(Mod::new(A).file("mod.toml", manifest), &format!("{place}*{cause}"));
    }
}

/// Each text is what `hooks` lists for that side.
#[track_caller]
fn assert_hook_faults(side: Side, faults: &[(&str, &str)]) {
    for (hooks, cause) in faults {
        assert_faults(HEAD, &[(&format!("[declares.{side}]\nhooks = [{hooks}]"), cause)]);
    }
}

#[test]
fn the_version_is_required_and_is_semver() {
    assert_faults(
        "",
        &[
            ("# nothing", "needs `mod`"),
            ("[mod]", "needs `version`"),
            ("[mod]\nverison = '1.0.0'", "is `verison` meant"),
            ("[mod]\nversion = '1.0'", "`1.0` is not a version*like \"0.1.0\""),
            ("[mod]\nversion = 'v1.0.0'", "`v1.0.0` is not a version"),
            ("[mod]\nversion = 1", "must be a string in quotes"),
        ],
    );
    let mut game = start([Mod::new(A).version("1.2.3-rc.1+build")]);
    assert_eq!(load_order(&mut game), "test:a@1.2.3-rc.1+build");
}

#[test]
fn unknown_keys_are_tolerated_under_mod_and_nowhere_else() {
    let chatty = format!("{HEAD}description = 'A door'\nlicense = 'MIT'\n[mod.links]\nhome = 'x'");
    assert_eq!(load_order(&mut start([Mod::new(A).file("mod.toml", chatty)])), A);
    assert_faults(
        HEAD,
        &[
            ("kind = 'library'", "`library` is not known in `kind`*`pack`"),
            ("description = 3", "`description` must be a string"),
            ("[declare]", "`declare` is not a key*did you mean `declares`?"),
            ("[declares]\nbody_rows = []", "did you mean `body-rows`?"),
            ("[declares.server]\nhook = []", "did you mean `hooks`?"),
            ("[[declares.archetype]]\nid = 'a'\nmass = 1", "`mass` is not a key"),
        ],
    );
}

#[test]
fn broken_toml_is_refused_at_its_line() {
    assert_faults(
        HEAD,
        &[
            ("[declares", "not valid TOML"),
            ("version = '0.2.0'", "not valid TOML: duplicate key"),
            ("```", "remove the Markdown fence"),
            ("description = “A door”", "use straight quotes"),
            ("[declares.server]\nhooks = 'on_tick'", "must be a list in [brackets]"),
        ],
    );
}

#[test]
fn a_need_is_the_id_of_another_mod_and_a_requirement() {
    assert_faults(
        &format!("{HEAD}[needs]\n"),
        &[
            ("door = '1'", "`door` is not a mod id; write `author:mod`"),
            ("'Test:door' = '1'", "`Test:door` is not a mod id"),
            ("'test/door' = '1'", "`test/door` is not a mod id"),
            ("'test:door' = 'latest'", "`latest` is not a version requirement"),
            ("'test:a' = '1'", "`test:a` needs itself"),
        ],
    );
}

#[test]
fn a_pack_declares_nothing_and_pins_each_need() {
    let pack = format!("{HEAD}kind = 'pack'\n");
    assert_faults(
        &pack,
        &[
            ("[needs]\n'test:b' = '0.1.0'", "a pack pins each need"),
            ("[needs]\n'test:b' = '=0.1'", "a pack pins each need"),
            ("[declares.server]", "a pack declares nothing"),
            ("[declares]\nroles = ['gamemode']", "a pack declares nothing"),
        ],
    );
    let pinned = Mod::new(A).file("mod.toml", format!("{pack}[needs]\n'test:b' = '=0.1.0'"));
    assert_skipped(pinned.clone().request("Ask"), "a pack declares nothing");
    assert_eq!(load_order(&mut start([pinned, Mod::new(B)])), "test:b, test:a");
}

#[test]
fn roles_rows_and_names_are_checked_word_by_word() {
    assert_faults(
        &format!("{HEAD}[declares]\n"),
        &[
            ("roles = ['admin']", "`admin` is not known in `roles`*`gamemode`"),
            ("body-rows = ['transform']", "`transform` is not known in `body-rows`*`label`"),
            ("sounds = ['Ping']", "`Ping` is not a name; *lowercase"),
            ("sounds = ['ping.wav']", "`ping.wav` is not a name"),
            ("sounds = ['ping',\n'ping']", "`ping` is in `sounds` twice"),
            ("[[declares.archetype]]\nid = 'my_door'", "`my_door` is not a name"),
        ],
    );
}

#[test]
fn each_retired_key_is_refused_with_what_replaced_it() {
    assert_faults(
        &format!("{HEAD}[declares]\n"),
        &[
            ("channels = ['a']", "`channels` is retired*signal in `protocol.proto`"),
            ("methods = ['a']", "`methods` is retired*`rpc` of `service Server`"),
            ("actions = ['a']", "`actions` is retired*input hook under `[declares.client]`"),
        ],
    );
}

#[test]
fn each_hook_that_cannot_be_listed_has_a_refusal_of_its_own() {
    for side in [Side::Server, Side::Client] {
        assert_hook_faults(
            side,
            &[
                ("'init'", "`init` always runs; remove it"),
                ("'on_signal'", "`on_signal` follows a subscription"),
                ("'on_request'", "`on_request` follows an rpc"),
                ("'on_input'", "`on_input` follows the client half's input hooks"),
                ("'update'", "`update` is not a hook*`on_tick`"),
                ("'on_tick', 'on_tick'", "`on_tick` is listed twice"),
            ],
        );
    }
    for hook in ["'on_join'", "'on_leave'", "'on_interact'", "'on_contact'"] {
        assert_hook_faults(Side::Client, &[(hook, "of the server half; list it under")]);
    }
}

#[test]
fn a_near_miss_of_a_hook_gets_the_fix() {
    for written in ["'on-tick'", "'onTick'", "'On_Tick'", "'on_tik'"] {
        assert_hook_faults(Side::Server, &[(written, "did you mean `on_tick`?")]);
    }
    assert_hook_faults(
        Side::Client,
        &[
            ("'on-tick'", "did you mean `on_tick`?"),
            ("'on-join'", "`on-join`*of the server half"),
            ("'on-signal'", "`on-signal`*follows a subscription"),
            ("'jump'", "{ name = \"jump\", default-bindings = [] }"),
        ],
    );
}

#[test]
fn an_input_hook_is_a_client_table_with_a_name_of_its_own_and_a_list_of_bindings() {
    let jump = "{ name = 'jump', default-bindings = [] }";
    assert_hook_faults(Side::Server, &[(jump, "list it under `[declares.client]`")]);
    assert_hook_faults(
        Side::Client,
        &[
            (&format!("{jump}, {jump}"), "`jump` is listed twice"),
            ("{ name = 'jump' }", "needs `default-bindings`"),
            ("{ default-bindings = [] }", "needs `name`"),
            ("{ name = 'jump', default_bindings = [] }", "did you mean `default-bindings`?"),
        ],
    );
    for (name, cause) in [
        ("Jump", "is not a name"),
        ("high-jump", "is not a name"),
        ("2jump", "is not a name"),
        ("on_tick", "is an engine hook"),
        ("init", "is an engine hook"),
    ] {
        assert_hook_faults(
            Side::Client,
            &[(&jump.replace("jump", name), &format!("`{name}` {cause}"))],
        );
    }
}

#[test]
fn the_controls_are_exactly_the_published_ones() {
    let keys = "escape space enter tab backspace delete up down left right";
    let mut names: Vec<_> = ('a'..='z').chain('0'..='9').map(|key| format!("key:{key}")).collect();
    names.extend((1..=12).map(|number| format!("key:f{number}")));
    names.extend(keys.split(' ').map(|key| format!("key:{key}")));
    names.extend("south east north west select start".split(' ').map(|it| format!("pad:{it}")));
    names.extend(["up", "down", "left", "right"].map(|way| format!("pad:dpad-{way}")));
    names.extend(["left", "right", "middle"].map(|button| format!("mouse:{button}")));
    for side in ["left", "right"] {
        names.extend(["shift", "ctrl", "alt"].map(|key| format!("key:{key}-{side}")));
        names.extend(["bumper", "trigger", "thumb"].map(|part| format!("pad:{side}-{part}")));
    }
    let mut known: Vec<_> = Control::all().map(Control::name).collect();
    known.sort();
    names.sort();
    assert_eq!(known, names);
    let bound = Mod::new(A).client("").input("any_1", &known);
    assert_lines(&complaints(&mut start([bound])), &[]);
}

#[test]
fn any_other_control_is_refused_by_name_and_a_near_miss_gets_the_fix() {
    for (written, advice) in [
        ("Key:F", "did you mean `key:f`?"),
        ("KeyF", "did you mean `key:f`?"),
        ("key: f", "did you mean `key:f`?"),
        ("f", "did you mean `key:f`?"),
        ("middle", "did you mean `mouse:middle`?"),
        ("key:shift_left", "did you mean `key:shift-left`?"),
        ("pad:soutg", "did you mean `pad:south`?"),
        ("key:f13", "they look like `key:f`"),
        ("mouse:wheel", "they look like"),
    ] {
        let hook = format!("{{ name = 'jump', default-bindings = ['{written}'] }}");
        assert_hook_faults(
            Side::Client,
            &[(&hook, &format!("`{written}` is not a control; {advice}"))],
        );
    }
}

const CLEAN: &str = r#"[mod]
version = "0.1.0"
[needs]
"test:b" = "^0.1"
[declares.client]
hooks = ["on_tick", { name = "jump", default-bindings = ["key:f"] }]
"#;

/// The same text, as editors and people really save it.
fn variants(text: &str) -> [(&'static str, Vec<u8>); 7] {
    let pad = |(index, part): (usize, &str)| {
        if index % 2 == 1 { format!(" {part} ") } else { part.to_owned() }
    };
    let padded: Vec<_> = text.split('"').enumerate().map(pad).collect();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("spaces around lines", text.replace('\n', " \t\n  ").into()),
        ("spaces inside quotes", padded.join("\"").into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("UTF-16", utf16),
    ]
}

#[test]
fn a_manifest_reads_the_same_however_an_editor_saved_it() {
    let half =
        Mod::new(A).file("a_client.wasm", puppet(Side::Client, "tick: trace\ninput@0: trace"));
    for (variant, bytes) in variants(CLEAN) {
        let (mut game, ada) = with_ada([half.clone().file("mod.toml", bytes), Mod::new(B)]);
        game.tap(ada, "key:f").steps(1);
        assert_eq!(load_order(&mut game), "test:b, test:a", "{variant}");
        assert_eq!(game.said(A), ["input 0 pressed", "tick 2 dt=0.0167"], "{variant}");
    }
}

#[test]
fn a_fault_is_on_the_same_line_however_an_editor_saved_it() {
    for (_, bytes) in variants(&CLEAN.replace("on_tick", "on-tick")) {
        assert_skipped(Mod::new(A).file("mod.toml", bytes), "mod.toml:6:*`on_tick`?");
    }
}

#[test]
fn a_manifest_that_nests_too_deep_is_refused() {
    const DEPTH: usize = 20_000;
    for nest in [
        format!("x = {}{}", "[".repeat(DEPTH), "]".repeat(DEPTH)),
        format!("x = {}1{}", "{x=".repeat(DEPTH), "}".repeat(DEPTH)),
        format!("{}x = 1", "x.".repeat(DEPTH)),
        format!("[mod{}]", ".x".repeat(DEPTH)),
    ] {
        assert_skipped(
            Mod::new(A).file("mod.toml", format!("{HEAD}{nest}")),
            "mod.toml*nests too deep",
        );
    }
}

#[test]
fn a_half_lists_up_to_256_hooks() {
    let listing =
        |count| (0..count).fold(Mod::new(A), |it, index| it.input(&format!("hook{index}"), &[]));
    assert_eq!(load_order(&mut start([listing(256)])), A);
    assert_skipped(listing(257), "`hooks` has 257 entries, and the limit is 256");
}
