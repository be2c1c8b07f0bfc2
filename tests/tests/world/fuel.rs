//! What real mods are charged, against what they do.

use pipit_core::{Limits, Side};
use pipit_tests::{Metered, Mod, Workshop, assert_has, demo, raw_server};

use crate::cast::with_model;

#[test]
fn the_demo_pays_for_what_it_runs() {
    let scenario = include_str!("../../../platform/desktop/demo/scenario.toml");
    Metered::of(&demo(), scenario).assert_fair("the demo");
}

#[test]
fn a_mod_that_imports_wasi_pays_for_what_it_runs() {
    let puppet = Mod::new("test:a").server("tick: log tick $i; burn 10; fill 200");
    Metered::of(&[puppet], "steps = [{ wait = 5 }]").assert_fair("the puppet");
}

/// The boards are built without `fuel-model-1`, and the tests of the whole workspace with it.
#[test]
fn a_hook_that_is_paused_ends_in_the_same_tick_on_every_build() {
    let tick = "(memory.fill (i32.const 0x10000) (i32.const 1) (i32.const 0x100000))
        (local.set $i (i32.const 200000))
        (loop $again
            (block (br_if 0 (i32.and (local.get $i) (i32.const 1))) (call $descend (i32.const 0)))
            (br_if $again (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))
        (call $log (i32.const 2) (i32.const 0) (i32.const 4))";
    let slow = Mod::new("test:a").hooks(Side::Server, &["on_tick"]);
    let workshop = Workshop::of([slow.half(Side::Server, raw_server("", tick))]);
    let mut game = workshop.limits(|it| *it = Limits::HANDHELD).play("{ wait = 9 }").unwrap();
    let ticks = game.lines().iter().filter(|it| it.speaker == "test:a").map(|it| it.tick);
    assert_eq!(ticks.collect::<Vec<_>>(), [4, 7]);
}

#[test]
fn despawning_many_named_parts_costs_little_for_each_and_frees_only_their_ids() {
    const PARTS: usize = 80;
    let children: Vec<_> = (1..=PARTS).collect();
    let parts: String = (0..PARTS).map(|n| format!(r#", {{ "name": "p{n}" }}"#)).collect();
    let tree = with_model(
        Mod::new("test:a"),
        "tree.gltf",
        &format!(r#"{{ "children": {children:?} }}{parts}"#),
    );
    let naming = |tree: &str| -> String {
        (0..PARTS).map(|n| format!("take {tree}; part p{n}; set-id {n}/{tree}; ")).collect()
    };
    let script = format!(
        "init: spawn tree 0 0 0; keep a; spawn tree 9 0 0; keep b; {}{}
        tick@2: take a; despawn
        tick@3: by-id 79/a; by-id 79/b; by-id 0/a; by-id 0/b; find 40; set-id 41/a; find 41",
        naming("a"),
        naming("b")
    );
    let tree = tree.archetype("tree", r#"scene = "tree.gltf""#).server(&script);
    let mut game = Workshop::of([tree]).start();
    while !game.session.is_ready() {
        game.run();
    }
    let mut host_fuel = || {
        let report = game.steps(1).report("test:a", Side::Server);
        report.fuel - report.code_fuel
    };
    let (before, after) = (host_fuel(), host_fuel());
    assert!(after - before < PARTS as u64 * 1000, "{}", after - before);

    let said = game.steps(1).said("test:a");
    for line in [
        "79/a -> ok none",
        "79/b -> ok found",
        "0/a -> ok none",
        "0/b -> ok found",
        "find 40 -> ok 1",
        "find 41 -> ok 2",
    ] {
        assert_has(&said, &[line]);
    }
}
