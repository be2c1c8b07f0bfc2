//! Mods of the earlier contract. `mods/workshop/test/relic/README.md` has their script.

mod layout;
mod messages;
mod world;

use pipit_tests::Mod;

const OLD: &str = "old:fair/stall";
const OTHER: &str = "old:fair/tent";
const DOOR: &[u8] = include_bytes!("../../../../mods/workshop/pipit/door/door.glb");

fn old(server: &str) -> Mod {
    Mod::in_addon(OLD).old_server(server)
}

fn other(server: &str) -> Mod {
    Mod::in_addon(OTHER).old_server(server)
}

/// A door 1.9 m wide, 2.5 m tall and 0.2 m thick, with the part `leaf/lamp`.
fn with_gate(it: Mod, keys: &str) -> Mod {
    it.archetype("gate", &format!("scene = 'door.glb';{keys}")).file("door.glb", DOOR)
}
