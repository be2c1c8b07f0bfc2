//! No mod makes a step pass its budget by more than the stated bound, or keeps another from its ticks.

use pipit_core::{HalfStatus, Limits, Side};
use pipit_tests::{Game, Mod, RUNAWAYS, Workshop, assert_has, raw_server, raw_server_with_realloc};

const STEPS: u64 = 30;

/// Its tick fits an equal share of each budget here. It is last in the load order, so every runaway
/// is ahead of it in each tick.
fn punctual() -> Mod {
    Mod::new("test:zz-punctual").server("tick: burn 10").client("tick: burn 10")
}

fn start(mods: impl IntoIterator<Item = Mod>, limits: Limits) -> Game {
    let mut game =
        Workshop::of(mods.into_iter().chain([punctual()])).limits(|it| *it = limits).start();
    while !game.session.is_ready() {
        game.steps(1);
    }
    game.join("ada");
    while game.report("test:zz-punctual", Side::Client).calls < 5 {
        game.steps(1);
    }
    game
}

/// Gives the most that a step passed its budget by.
#[track_caller]
fn assert_punctual_and_bounded(game: &mut Game, what: &str) -> u64 {
    let limits = *game.session.limits();
    let step_fuel = limits.step_fuel;
    let calls = |game: &Game| {
        [Side::Server, Side::Client].map(|side| game.report("test:zz-punctual", side).calls)
    };
    let mut worst = 0;
    for _ in 0..STEPS {
        let before = calls(game);
        let fuel = game.session.step(&mut game.platform, step_fuel).fuel;
        worst = worst.max(fuel.saturating_sub(step_fuel));
        assert!(worst <= limits.overdraft_fuel_max(), "{what}: a step spent {fuel} of {step_fuel}");
        assert_eq!(
            calls(game),
            before.map(|calls| calls + 1),
            "{what}: the punctual mod missed a tick"
        );
        game.lines().clear();
    }
    worst
}

fn small_budget() -> Limits {
    let mut limits = Limits::HANDHELD;
    limits.step_fuel = 3_000_000;
    // The runaways need room for their crates and their handles, and a call may go on for ever.
    (limits.entities_max, limits.entities_per_mod_max) = (1 << 16, 2100);
    (limits.handles_max, limits.pool_bytes, limits.call_fuel_max) = (4096, 1 << 30, u64::MAX);
    limits
}

#[test]
fn each_kind_of_runaway_leaves_a_punctual_mod_every_tick() {
    for runaway in RUNAWAYS {
        let mut game = start([runaway.as_mod("test:runaway")], small_budget());
        assert_punctual_and_bounded(&mut game, runaway.name);
        assert_eq!(
            game.report("test:runaway", Side::Server).status,
            HalfStatus::Ok,
            "{}",
            runaway.name
        );
    }
}

#[test]
fn all_runaways_at_once_leave_a_punctual_mod_every_tick_and_share_the_rest() {
    let ids: Vec<_> = (0..RUNAWAYS.len()).map(|index| format!("test:r{index:02}")).collect();
    let mut game =
        start(RUNAWAYS.iter().zip(&ids).map(|(runaway, id)| runaway.as_mod(id)), small_budget());
    let fuel =
        |game: &Game| ids.iter().map(|id| game.report(id, Side::Server).fuel).collect::<Vec<_>>();
    let before = fuel(&game);
    assert_punctual_and_bounded(&mut game, "all at once");
    for ((runaway, before), after) in RUNAWAYS.iter().zip(before).zip(fuel(&game)) {
        assert!(after > before, "{} was starved", runaway.name);
    }
}

#[test]
fn two_mods_that_never_stop_get_like_shares_however_large_their_instructions() {
    let named = |name| RUNAWAYS.iter().find(|it| it.name == name).unwrap();
    let mods =
        [named("arithmetic").as_mod("test:small"), named("copying 1 MiB").as_mod("test:large")];
    let mut game = start(mods, small_budget());
    game.steps(100);
    let [small, large] = ["test:small", "test:large"].map(|id| game.report(id, Side::Server).fuel);
    assert!(small.abs_diff(large) < small / 4, "{small} against {large}");
}

#[test]
fn sdk_mods_that_spin_recurse_and_flood_leave_a_punctual_mod_every_tick() {
    let flood = Mod::new("test:flood")
        .signal("Local", "SERVER_MODS")
        .signal("Wide", "CLIENTS")
        .request("Ask")
        .server("init: subscribe local\ntick: x99 raise local #900; x99 raise wide #900\nsignal: raise local _\nrequest: burn 9000")
        .client("init: subscribe wide\ntick: gather 60 ask #100\nsignal: x99 log #500");
    let others = [
        ("test:spin", "tick: spin"),
        ("test:deep", "tick@9: recurse"),
        ("test:fill", "tick: x999 fill 900"),
    ];
    let mut game = start(
        others
            .map(|(id, script)| Mod::new(id).server(script).client(script))
            .into_iter()
            .chain([flood]),
        small_budget(),
    );
    assert_punctual_and_bounded(&mut game, "SDK mods");
    let losses = [Side::Server, Side::Client].map(|side| game.report("test:flood", side));
    assert!(losses.iter().map(|it| it.refusals + it.sheds).sum::<u64>() > 100, "{losses:?}");
}

fn ticking(id: &str, half: Vec<u8>) -> Mod {
    Mod::new(id).hooks(Side::Server, &["on_tick"]).half(Side::Server, half)
}

#[test]
fn an_instruction_at_the_limit_overdraws_one_step_and_one_past_it_fails_its_half() {
    // A table's elements cost 1 each, and their instructions are not split.
    let fill = |id, elements: u32| {
        let tick = format!("(table.fill (i32.const 0) (ref.null func) (i32.const {elements}))");
        ticking(
            id,
            raw_server(
                "(drop (table.grow (ref.null func) (i32.const 300000)))".repeat(2).as_str(),
                &tick,
            ),
        )
    };
    let mut limits = Limits::DESKTOP;
    (limits.step_fuel, limits.piece_fuel_max) = (300_000, 500_000);
    let mut game = start([fill("test:fits", 500_000), fill("test:past", 500_001)], limits);
    assert_has(&game.host_said(pipit_core::Level::Error), &["test:past", "limit of 500000 fuel"]);
    assert!(assert_punctual_and_bounded(&mut game, "a large fill") > 200_000);
    assert_eq!(game.report("test:fits", Side::Server).status, HalfStatus::Ok);
}

#[test]
fn a_copy_or_a_fill_of_any_length_hardly_overdraws() {
    let tick = "(memory.fill (i32.const 0) (i32.const 0) (i32.const 0x7e0000))
        (memory.copy (i32.const 1) (i32.const 0) (i32.const 0x7d0000))";
    let init = "(drop (memory.grow (i32.const 46)))".repeat(2);
    let mut game = start([ticking("test:long", raw_server(&init, tick))], Limits::HANDHELD);
    assert!(assert_punctual_and_bounded(&mut game, "long copies") < 10_000);
    let report = game.report("test:long", Side::Server);
    assert!(report.status == HalfStatus::Ok && report.calls > 10, "{report:?}");
}

#[test]
fn mods_that_pile_up_all_that_cannot_be_paused_stay_within_the_bound() {
    let spin = |rounds: u32| {
        format!(
            "(local.set $i (i32.const {rounds}))
            (loop $again (br_if $again (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))"
        )
    };
    // It moves the memory twice, and spins for most of what is left of its piece.
    let realloc = format!(
        "(if (i32.eq (memory.size) (i32.const 34)) (then
            (drop (memory.grow (i32.const 30))) (drop (memory.grow (i32.const 5))) {}))",
        spin(5000)
    );
    // In one tick it uses most of its share, and may then ask for an overlap.
    let piling = |id: &str, asks: bool| {
        let overlap = if asks { "(call $overlap (f32.const 500))" } else { "" };
        let work = spin(70_000) + overlap;
        let tick = format!("(if (i64.eq (local.get 3) (i64.const 20)) (then {work}))");
        let half = raw_server_with_realloc("(call $scatter (i32.const 250))", &tick, &realloc);
        ticking(id, half).archetype("crate", r#"shape = { kind = "box", size = [1, 1, 1] }"#)
    };
    let mut limits = Limits::HANDHELD;
    (limits.pool_bytes, limits.memory_bytes_max) = (64 << 20, 128 << 20);
    for (all_ask, least) in [(false, limits.step_fuel), (true, limits.step_fuel / 2)] {
        let mods = [piling("test:a", all_ask), piling("test:b", all_ask), piling("test:c", true)];
        let mut game = Workshop::of(mods).limits(|it| *it = limits).start();
        let steps = (0..40).map(|_| game.session.step(&mut game.platform, limits.step_fuel).fuel);
        let worst = steps.max().unwrap() - limits.step_fuel;
        assert!((least..=limits.overdraft_fuel_max()).contains(&worst), "{worst}");
        let last = game.report("test:c", Side::Server);
        assert!(last.status == HalfStatus::Ok && last.memory_bytes > 8 << 20, "{last:?}");
    }
}
