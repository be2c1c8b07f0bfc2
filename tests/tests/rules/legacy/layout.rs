//! Addons, their manifests, and telling a half's revision.

use pipit_core::platform::Content;
use pipit_core::{HalfStatus, Level, Pack, Side};
use pipit_tests::{Mod, assert_has, relic};

use super::*;
use crate::support::*;

#[test]
fn an_addon_is_a_namespace_or_a_folder_in_one() {
    let mods = [Mod::in_addon("core:freeroam").old_server("init: trace"), old("init: trace")];
    let mut game = start(mods.into_iter().chain([Mod::new("old:plain")]));
    assert_eq!(load_order(&mut game), "core:freeroam, old:fair/stall, old:plain");
    assert_eq!([game.said("core:freeroam"), game.said(OLD)], [["init"]; 2]);
    assert_eq!(complaints(&mut game), [""; 0]);
}

#[test]
fn a_half_exists_if_its_file_does() {
    let built = "target/wasm32-wasip2/release/tent_client.wasm";
    let game = start([old(""), Mod::in_addon(OTHER).file(built, relic(Side::Client, ""))]);
    let halves: Vec<_> = game.session.reports().iter().map(|it| (&*it.mod_id, it.side)).collect();
    assert_eq!(halves, [(OLD, Side::Server), (OTHER, Side::Client)]);
}

#[test]
fn the_configuration_and_a_need_can_name_one() {
    let config = format!(
        "[session]\nmods = ['{A}']\ngamemode = '{OTHER}'\n[mods.'{OLD}']\ndisabled-hooks = ['echo']"
    );
    let muted = Mod::in_addon(OLD).old_client("input: trace");
    let mods = [Mod::new(A).needs(OLD, "^0.1"), muted, other("").gamemode(), Mod::in_addon("x:y")];
    let mut game = unhurried(mods).config(&config).start();
    let ada = game.join("ada");
    game.tap(ada, "key:f").steps(1);
    assert_eq!(load_order(&mut game), format!("{OLD}, {A}, {OTHER}"));
    assert_eq!([game.said(OLD), complaints(&mut game)], [[""; 0]; 2]);
}

#[test]
fn a_fault_in_a_manifest_skips_its_mod() {
    let manifest = |text: &str| Mod::in_addon(OLD).file("mod.toml", format!("{HEAD}{text}"));
    for (text, pattern) in [
        ("[provides]\nrole = []", "mod.toml:4:1: `role` is not a key*did you mean `roles`"),
        ("[provides]\nroles = ['king']", "`king` is not known in `roles`"),
        ("[[provides.archetype]]\nid = 'x'", "needs `scene`"),
        ("[[provides.archetype]]\nid = 'x'\nshape = 1", "`shape` is not a key"),
        ("[[provides.archetype]]\nid = 'x'\nscene = '../x.glb'", "leaves the mod's folder"),
        ("[needs]", "`needs` is not for a mod in an addon; move the mod"),
    ] {
        assert_skipped(manifest(text), pattern);
    }
    let outside = Mod::new(A).file("mod.toml", format!("{HEAD}[provides]"));
    assert_skipped(outside, "`provides` is for a mod in an addon*here it is `declares`");
}

#[test]
fn a_near_miss_in_the_layout_names_its_cause() {
    assert_skipped(Mod::in_addon("old:fair/Stall"), "`Stall` cannot name");
    assert_skipped(Mod::in_addon(OLD).without("mod.toml").file("Mod.toml", HEAD), "`Mod.toml`");
    assert_skipped(Mod::new("old:fair/mods/stall"), "it has `mods` but no `addon.toml`");
    assert_skipped(Mod::new("old:mods/stall"), "put an `addon.toml` beside this folder");
    let mut game = start([Mod::in_addon("old:stall"), Mod::new("old:lost")]);
    assert_has(&complaints(&mut game), &["workshop/old/lost", "mods go under `mods/`"]);
}

#[test]
fn an_addon_brings_its_maps() {
    let mut workshop = unhurried([old("init: list-spawns")]);
    let map = "[map]\nid = 'x'\ngltf = 'x.glb'\nspawns = [{ position = [1, 2, 3], yaw = 90 }]";
    workshop.content.insert("workshop/old/fair/maps/green/map.toml", map.as_bytes().to_vec());
    workshop.content.insert("workshop/old/fair/maps/green/x.glb", DOOR);
    let mut game = workshop.config("session.map = 'old:fair/green'").start();
    assert_eq!(game.said(OLD), ["list-spawns -> ok 1,2,3 1.57;"]);
}

#[test]
fn a_pack_keeps_what_makes_an_addon() {
    let pack = Pack::build(&unhurried([old("")]).content).unwrap();
    let pack = Pack::open(&pack).unwrap();
    assert!(pack.lend("workshop/old/fair/addon.toml").is_some());
    assert!(pack.lend("workshop/old/fair/mods/stall/stall_server.wasm").is_some());
}

#[test]
fn a_revision_is_told_by_exports_wherever_the_half_is() {
    let (mut game, _) = with_ada([
        Mod::in_addon(OLD).server("join: log new $player"),
        Mod::new(A).old_server("join: trace"),
    ]);
    assert_eq!([game.said(OLD), game.said(A)], [["new 1"], ["join 1"]]);
}

#[test]
fn a_half_that_lacks_an_export_is_refused_by_its_name_and_blocks_nobody() {
    let server = [
        "init",
        "on-player-join",
        "on-player-leave",
        "update",
        "on-interact",
        "on-signal",
        "on-contact",
        "handle-rpc",
    ];
    let client = ["init", "on-message", "on-input"].map(|name| (Side::Client, name));
    for (side, export) in server.map(|name| (Side::Server, name)).into_iter().chain(client) {
        let mut half = relic(side, "init: trace");
        // The length before it tells the export's name from other uses of the word.
        let name = [&[export.len() as u8], export.as_bytes()].concat();
        for at in 0..half.len() {
            if half[at..].starts_with(&name) {
                half[at + 1] = b'z';
            }
        }
        let (mut game, _) = with_ada([Mod::in_addon(OLD).half(side, half), other("join: trace")]);
        assert_eq!(status(&game, OLD, side), HalfStatus::NotLoaded);
        assert_lines(&game.host_said(Level::Error), &[&format!("*`{export}`*every function*")]);
        assert_eq!(game.said(OTHER), ["join 1"]);
    }
}
