//! Sessions that differ only in how many there are of one thing.

use pipit_core::Side;
use pipit_tests::{Mod, raw_server};

use crate::cast::Actor;
use crate::ours::Stage;

/// Each thing, and a session with some of it and one with ten times as much.
pub fn pairs() -> impl Iterator<Item = (&'static str, [Stage; 2])> {
    type Make = fn(u32) -> Stage;
    let all: [(_, Make, _); 4] = [
        ("10 and 100 mods that tick", mods, 10),
        ("3 and 30 players who ask", players, 3),
        ("16 and 160 signals a tick", signals, 1),
        ("400 and 4,000 entities, and as many moves", entities, 400),
    ];
    all.into_iter().map(|(name, make, count)| (name, [count, count * 10].map(make)))
}

fn mods(count: u32) -> Stage {
    Stage::new(&Actor::new("idle").copies(count as usize))
}

fn players(count: u32) -> Stage {
    let mut stage = Stage::new(&[Actor::new("asker")]);
    (stage.players, stage.limits.players_max) = (count, count);
    stage
}

/// Each of 16 mods hears its own.
fn signals(each: u32) -> Stage {
    let half = raw_server("(call $listen)", &"(call $raise (i32.const 64))".repeat(each as usize));
    Stage::of((0..16).map(|number| ticking(number, &half).signal("Ping", "SERVER_MODS")))
}

fn entities(count: u32) -> Stage {
    let moves: String = (0..count).map(|it| format!("(call $move (i32.const {it}))")).collect();
    let half = raw_server(&format!("(call $scatter (i32.const {count}))"), &moves);
    let shape = r#"shape = { kind = "box", size = [1, 1, 1] }; interact = true"#;
    let mut stage = Stage::of([ticking(0, &half).archetype("crate", shape)]);
    let limits = &mut stage.limits;
    [limits.entities_max, limits.entities_per_mod_max, limits.handles_max] = [count + 8; 3];
    stage
}

fn ticking(number: u32, half: &[u8]) -> Mod {
    Mod::new(&format!("bench:m{number}")).hooks(Side::Server, &["on_tick"]).half(Side::Server, half)
}
