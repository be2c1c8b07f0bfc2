//! What queries cost on an engine that gives no price for them.

use pipit_core::Level;

use crate::cast::solo;

/// The fuel of a tick that does `query`, in a world of so many blocks.
fn fuel_of(query: &str, blocks: usize) -> u64 {
    let spawns = "spawn block 50 0 0\n".repeat(blocks);
    let mut rig = solo(&format!("init: log ready\n{spawns}tick: {query}")).on_engine();
    rig.run();
    rig.session.tick(&mut rig.engine);
    rig.session.run(&mut rig.engine, 1 << 40).fuel
}

#[test]
fn a_query_is_priced_as_a_dear_one() {
    assert!(fuel_of("raycast 0 5 0 0 1 0 10", 0) > fuel_of("log nothing", 0) + 90_000);
    let overlap = "overlap sphere:1 0 5 0";
    assert!(fuel_of(overlap, 0) > fuel_of("log nothing", 0) + 90_000);
    assert!(fuel_of(overlap, 20) > fuel_of(overlap, 0) + 20 * 2000);
}

#[test]
fn the_load_warns_once() {
    let mut rig = solo("tick: raycast 0 5 0 0 1 0 10").on_engine();
    rig.frames(3);
    let warnings = rig.engine.log.0.iter().filter(|it| it.text.contains("`last_query_fuel`"));
    assert_eq!(warnings.map(|it| (it.tick, it.level)).collect::<Vec<_>>(), [(0, Level::Warn)]);
}
