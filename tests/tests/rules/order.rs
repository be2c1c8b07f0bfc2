//! Which mods a session enables, in what order, and which of them is the gamemode.

use pipit_tests::Mod;

use crate::support::*;

/// Mods from words such as `a>b,c`, which is `test:a` that needs `test:b` and `test:c`.
fn graph(words: &str) -> impl Iterator<Item = Mod> {
    words.split(' ').map(|word| {
        let (name, needs) = word.split_once('>').unwrap_or((word, ""));
        let needs = needs.split_terminator(',');
        needs.fold(Mod::new(&format!("test:{name}")), |it, need| {
            it.needs(&format!("test:{need}"), "0.1")
        })
    })
}

#[track_caller]
fn order_of(mods: impl IntoIterator<Item = Mod>, session: &str) -> String {
    let mut game = unhurried(mods).config(&format!("[session]\n{session}")).start();
    load_order(&mut game).replace("test:", "")
}

#[track_caller]
fn refusal_of(mods: impl IntoIterator<Item = Mod>, session: &str) -> String {
    let loaded = unhurried(mods).config(&format!("[session]\n{session}")).load();
    loaded.err().expect("the session is refused").to_string()
}

#[test]
fn no_list_enables_all_an_empty_one_the_baseline_and_a_list_what_it_needs_too() {
    let baseline = "ironlark:badgrass, ironlark:freeroam";
    for (list, rest) in [("", ", a, c, b"), ("mods = []", ""), ("mods = ['test:b']", ", c, b")] {
        let mods = graph("a b>c c").chain(baseline.split(", ").map(Mod::new));
        assert_eq!(order_of(mods, list), format!("{baseline}{rest}"));
    }
}

#[test]
fn the_baseline_is_only_what_is_installed_of_it_and_a_port_may_name_its_own() {
    assert_eq!(order_of(graph("a"), "mods = []"), "no mods");
    let mut workshop = unhurried(graph("a b c")).config("session.mods = ['test:a']");
    workshop.options.baseline = vec![C.into(), "test:gone".into()];
    assert_eq!(load_order(&mut workshop.start()), "test:c, test:a");
}

#[test]
fn the_baseline_and_what_it_needs_come_before_all_else() {
    let mods = graph("a z").chain([Mod::new("ironlark:freeroam").needs("test:z", "0.1")]);
    assert_eq!(order_of(mods, ""), "z, ironlark:freeroam, a");
}

#[test]
fn needs_load_first_ties_go_by_the_list_and_a_pulled_in_mod_takes_its_first_requirers_place() {
    for (mods, list, order) in [
        ("a b c", "c a b", "c, a, b"),
        ("a b", "b a b", "b, a"),
        ("a>b b", "a b", "b, a"),
        ("a b>z c>z z", "a b c", "a, z, b, c"),
        ("a b>y y>z z", "b a", "z, y, b, a"),
        ("a>x,y x>z y>z z", "a", "z, x, y, a"),
    ] {
        let ids: Vec<_> = list.split(' ').map(|name| format!("test:{name}")).collect();
        assert_eq!(order_of(graph(mods), &format!("mods = {ids:?}")), order, "{mods}");
    }
}

#[test]
fn the_order_is_logged_once_with_versions() {
    let mut game =
        start([Mod::new(A).version("2.0.1").needs(B, ">=1.2, <2"), Mod::new(B).version("1.9.0")]);
    assert_eq!(load_order(game.steps(2)), "test:b@1.9.0, test:a@2.0.1");
}

#[test]
fn every_missing_mod_conflict_and_cycle_is_in_one_refusal() {
    let mods = graph("a>gone b>c c>d d>b x>y y>x").chain([
        Mod::new("test:old").version("1.0.0"),
        Mod::new("test:picky").needs("test:old", "^2"),
    ]);
    let refusal =
        refusal_of(mods, "mods = ['test:a', 'test:b', 'test:x', 'test:picky', 'other:typo']");
    for violation in [
        "lists `other:typo`, which is not installed",
        "`test:a` needs `test:gone`, which is not installed",
        "`test:picky` needs `test:old` ^2, but 1.0.0 is installed",
        "cycle: test:b -> test:c -> test:d -> test:b",
        "cycle: test:x -> test:y -> test:x",
    ] {
        assert_like(&refusal, &format!("*{violation}*"));
    }
}

#[test]
fn a_cycle_is_named_even_if_its_mods_also_need_another_cycle() {
    let refusal = refusal_of(graph("a>b b>a x>a,y y>x"), "");
    assert_like(refusal, "*cycle: test:a -> test:b -> test:a*cycle: test:x -> test:y -> test:x");
}

#[test]
fn a_need_that_was_skipped_or_misspelt_is_told_apart_from_one_that_is_absent() {
    let broken = graph("a>b").chain([Mod::new(B).version("one")]);
    assert_like(refusal_of(broken, ""), "*`test:b`, which was skipped*");
    assert_like(refusal_of(graph("a>dor door"), ""), "*did you mean `test:door`?*");
}

#[test]
fn a_fault_in_the_needs_of_a_mod_that_is_not_enabled_refuses_nothing() {
    assert_eq!(order_of(graph("a b>gone c>d d>c"), "mods = ['test:a']"), "a");
}

fn candidate(id: &str) -> Mod {
    Mod::new(id).gamemode().server("init: auto on")
}

#[test]
fn the_only_candidate_is_the_gamemode_and_none_is_fine() {
    let bystander = || Mod::new(B).server("init: auto on");
    let mut game = start([candidate(A), bystander()]);
    assert_lines(&[game.said(A), game.said(B)].concat(), &["auto on -> ok", "auto on -> error *"]);
    assert_lines(&start([bystander()]).said(B), &["auto on -> error *"]);
}

#[test]
fn the_configured_gamemode_wins_and_the_other_candidates_are_not_loaded() {
    let mut game = unhurried([A, B].map(candidate)).config("session.gamemode = 'test:b'").start();
    assert_eq!(load_order(&mut game), B);
    assert_eq!([game.said(A), game.said(B)].concat(), ["auto on -> ok"]);
}

#[test]
fn several_candidates_and_no_choice_refuse_the_session_and_are_named() {
    let mods = || [Mod::new(A).gamemode(), Mod::new(B), Mod::new(C).gamemode()];
    assert_like(refusal_of(mods(), ""), "*`test:a`, `test:c`; choose one with `gamemode`*");
    assert_eq!(order_of(mods(), "mods = ['test:c']"), "c");
}

#[test]
fn a_gamemode_or_a_map_that_is_not_one_refuses_the_session() {
    for (choice, cause) in [
        ("gamemode = 'test:a'", "`test:a`, which does not declare `roles"),
        ("gamemode = 'other:gone'", "`other:gone`, which is not installed"),
        ("map = 'test:a'", "`test:a`, which has no `map.toml`"),
    ] {
        assert_like(refusal_of(graph("a"), choice), &format!("*{cause}*"));
    }
}

#[test]
fn a_mod_that_is_out_for_a_sound_takes_no_number() {
    let mut game = start([
        Mod::new(A).signal("Ping", "SERVER_MODS").sound("x", 0.1).without("x.wav"),
        Mod::new(B)
            .signal("Ping", "SERVER_MODS")
            .server("init: resolve signal ping; resolve signal test:a/signal/ping"),
    ]);
    assert_lines(&game.said(B), &["* -> ok 0", "* -> error 3 *"]);
}

#[test]
fn the_map_cannot_be_a_gamemode_that_is_passed_over() {
    let mods =
        [Mod::new(A).gamemode().file("map.toml", "map.gltf = 'x.glb'"), Mod::new(B).gamemode()];
    let refusal = unhurried(mods).config("[session]\nmap = 'test:a'\ngamemode = 'test:b'").load();
    assert_like(
        refusal.err().unwrap(),
        "*the map is `test:a`, which is a gamemode that is not chosen",
    );
}

#[test]
fn a_mod_that_needs_a_gamemode_that_is_passed_over_is_warned_of() {
    let mods = [Mod::new(A).gamemode(), Mod::new(B).gamemode(), Mod::new(C).needs(B, "*")];
    let mut game = unhurried(mods).config("session.gamemode = 'test:a'").start();
    assert_lines(&complaints(&mut game), &["test:c runs without test:b, which it needs"]);
}
