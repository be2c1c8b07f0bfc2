//! A half keeps as much of its stack as the session has room for.

use pipit_core::{HalfStatus, Level, Limits, Side};
use pipit_tests::{Game, Mod, Workshop, assert_has, assert_lacks};

use crate::support::{complaints, seat};

const KIB: u32 = 1 << 10;

/// Laid out as Rust lays a half out. Its `init` takes so many frames of 2 KiB, one on another.
fn deep_half(side: Side, stack_bytes: u32, frames: u32) -> Vec<u8> {
    let pages = stack_bytes / (64 * KIB) + 1;
    let text = format!(
        r#"(component
        (core module $m
            (memory {pages})
            (global $sp (mut i32) (i32.const {stack_bytes}))
            (data (i32.const {stack_bytes}) "data")
            (func $descend (param $n i32) (local $frame i32)
                (global.set $sp (local.tee $frame (i32.sub (global.get $sp) (i32.const 2048))))
                (i32.store (local.get $frame) (local.get $n))
                (if (i32.gt_u (local.get $n) (i32.const 1))
                    (then (call $descend (i32.sub (local.get $n) (i32.const 1)))))
                (global.set $sp (i32.add (local.get $frame) (i32.const 2048))))
            (func (export "init") (call $descend (i32.const {frames}))))
        (core instance $m (instantiate $m))
        (func $init async (canon lift (core func $m "init")))
        (instance $api (export "init" (func $init)))
        (export "ironlark:host/{side}-api@0.1.0" (instance $api)))"#
    );
    wat::parse_str(text).unwrap()
}

fn deep(stack_bytes: u32, frames: u32) -> Mod {
    let half = |side| deep_half(side, stack_bytes, frames);
    Mod::new("test:deep")
        .half(Side::Server, half(Side::Server))
        .half(Side::Client, half(Side::Client))
}

/// Built with the SDK and Rust's own stack. Its server half allocates, and its client half asks each tick.
fn asker(number: usize) -> Mod {
    Mod::new(&format!("test:asker-{number}"))
        .request("Next")
        .half(Side::Server, include_bytes!("../../guests/whole-stack/asker_server.wasm"))
        .half(Side::Client, include_bytes!("../../guests/whole-stack/asker_client.wasm"))
        .hooks(Side::Client, &["on_tick"])
}

fn play(mods: impl IntoIterator<Item = Mod>, limits: Limits, players: usize) -> Game {
    let mut game = Workshop::of(mods).limits(|it| *it = limits).start();
    seat(&mut game, players);
    game.steps(12);
    game
}

fn cuts(game: &Game) -> Vec<Option<u32>> {
    game.session.reports().iter().map(|half| half.cut_stack_bytes).collect()
}

#[test]
fn a_session_with_room_cuts_nothing() {
    // With every seat taken, these are the most halves of 17 pages that the pool holds.
    let mut game = play((0..3).map(asker).chain([deep(1024 * KIB, 400)]), Limits::HANDHELD, 4);
    assert_eq!(cuts(&game), [None; 8]);
    assert_eq!(complaints(&mut game), [""; 0]);
    assert_lacks(&game.host_said(Level::Info), "stack");
}

#[test]
fn a_deep_stack_is_kept_wherever_one_player_had_room_for_it() {
    let mut game = play((0..5).map(asker).chain([deep(1024 * KIB, 400)]), Limits::HANDHELD, 4);
    assert_eq!(complaints(&mut game), [""; 0]);
    for side in [Side::Server, Side::Client] {
        assert_eq!(game.report("test:deep", side).cut_stack_bytes, None);
        let kept = game.report("test:asker-0", side).cut_stack_bytes.unwrap();
        assert!((32 * KIB..256 * KIB).contains(&kept), "{kept}");
    }
}

#[test]
fn a_cut_stack_changes_no_event() {
    let outcome = |half_memory_bytes_max| {
        let mut limits = Limits::HANDHELD;
        limits.half_memory_bytes_max = half_memory_bytes_max;
        let game = play([asker(0)], limits, 2);
        (cuts(&game), game.session.transcript())
    };
    let (whole, cut) = (outcome(8 << 20), outcome(1 << 20));
    assert_eq!((whole.0, cut.0), (vec![None; 2], vec![Some(32 * KIB); 2]));
    assert_eq!(whole.1, cut.1);
}

#[test]
fn the_limit_sets_the_size_and_the_load_says_so() {
    for (bytes, frames) in [(16 * KIB, 8), (40 * KIB, 20)] {
        let mut limits = Limits::MICRO;
        limits.cut_stack_bytes = bytes.into();
        let mut game = play([deep(1024 * KIB, frames)], limits, 2);
        assert_eq!((cuts(&game), complaints(&mut game)), (vec![Some(bytes); 2], vec![]));
        assert_has(
            &game.host_said(Level::Info),
            &["server half", &format!("from 1048576 to {bytes} bytes")],
        );

        let mut game = play([deep(1024 * KIB, frames + 1)], limits, 0);
        let words = ["test:deep", &format!("stack of {bytes} bytes ran out"), "`cut_stack_bytes`"];
        assert_has(&complaints(&mut game), &words);
    }
}

#[test]
fn a_stack_that_was_linked_small_runs_out_by_name() {
    let mut game = play([deep(16 * KIB, 9)], Limits::MICRO, 0);
    assert_eq!(cuts(&game), [None; 2]);
    assert_has(&complaints(&mut game), &["stack of 16384 bytes ran out", "-zstack-size"]);
}

#[test]
fn a_limit_of_zero_leaves_every_memory_as_it_was_linked() {
    let mut limits = Limits::MICRO;
    limits.cut_stack_bytes = 0;
    let game = play([deep(1024 * KIB, 1)], limits, 0);
    assert_eq!(game.report("test:deep", Side::Server).status, HalfStatus::Out);
}
