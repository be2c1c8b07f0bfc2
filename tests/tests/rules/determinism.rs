//! What a session does follows from its content, its seed and its inputs, and from nothing else.

use pipit_core::{LeaveReason, Level, Side};
use pipit_tests::{Game, Mod, Workshop, raw_server};

use crate::support::*;

/// A key makes a request, whose handler raises on both buses, which changes an overlay.
fn round_trip(payload: &str) -> Workshop {
    let server = format!(
        "init: -subscribe ping; random\njoin: trace\nrequest: trace; yield; print out; -raise ping #300; answer done
        signal: trace; raise-to 1 wide {payload}; raise gone _; fill 64\nleave: trace"
    );
    let client = "init: -subscribe wide\ninput@0: request ask #100\nsignal: trace; overlay heard";
    let both = asking(&server, client).signal("Ping", "SERVER_MODS").signal("Wide", "CLIENTS");
    unhurried([both.input("ask", &["key:f"])])
}

/// Runs until no half has work left, so that no tick depends on how fuel was cut up.
fn play_out(game: &mut Game) {
    assert!(game.session.run(&mut game.platform, u64::MAX).is_idle);
}

fn play(workshop: Workshop, key: &str) -> Game {
    let mut game = workshop.load().unwrap();
    let step = |game: &mut Game| {
        play_out(game);
        game.session.tick(&mut game.platform);
        play_out(game);
    };
    let ada = game.session.join(&mut game.platform, "ada", None).unwrap();
    step(&mut game);
    step(game.tap(ada, key));
    game.session.leave(ada, LeaveReason::Quit);
    step(&mut game);
    game
}

#[test]
fn the_same_seed_gives_the_same_transcript_and_any_other_behaviour_another() {
    let transcript = |seed, payload, key| {
        let mut workshop = round_trip(payload);
        workshop.options.seed = seed;
        play(workshop, key).session.transcript()
    };
    let first = transcript(7, "x", "key:f");
    assert_eq!(first, transcript(7, "x", "key:f"));
    assert_ne!(first, transcript(8, "x", "key:f"));
    assert_ne!(first, transcript(7, "y", "key:f"));
    assert_ne!(first, transcript(7, "x", "key:g"));
}

#[test]
fn the_transcript_covers_a_payload_that_nobody_logs_and_not_the_fuel_that_was_spent() {
    let transcript = |script| {
        start([Mod::new(A).signal("Ping", "SERVER_MODS").server(script)]).session.transcript()
    };
    let first = transcript("init: -raise ping a");
    assert_ne!(first, transcript("init: -raise ping b"));
    assert_eq!(first, transcript("init: burn 999; -raise ping a"));
}

#[test]
fn the_size_of_a_slice_changes_nothing_that_a_hook_of_an_sdk_mod_does() {
    let workshop = round_trip("x");
    let deeds = |slice_fuel| {
        let mut game = play(workshop.clone().limits(|it| it.slice_fuel = slice_fuel), "key:f");
        assert_lines(&game.host_said(Level::Error), &[]);
        ["server", "client:ada"].map(|realm| game.said_in(realm, A))
    };
    let whole = deeds(u64::MAX);
    assert_eq!(whole.each_ref().map(Vec::len), [8, 2]);
    for slice_fuel in (0..13).map(|power| 3u64.pow(power)) {
        assert_eq!(deeds(slice_fuel), whole, "in slices of {slice_fuel}");
    }
}

#[test]
fn no_slice_from_1_up_loses_or_repeats_a_call_a_fill_or_a_growth() {
    let tick = "(memory.fill (i32.const 0x1000) (i32.add (i32.const 97) (global.get $last)) (i32.const 900))
        (drop (memory.grow (i32.const 1)))
        (call $raise (i32.const 900))
        (drop (call $yield))
        (call $descend (i32.const 9))
        (global.set $last (i32.add (global.get $last) (i32.const 1)))
        (call $log (i32.const 2) (i32.const 0x1000) (memory.size))";
    let half = Mod::new(A).signal("Ping", "SERVER_MODS").hooks(Side::Server, &["on_tick"]);
    let workshop = unhurried([half.half(Side::Server, raw_server("(call $listen)", tick))]);
    let outcome = |slice_fuel| {
        let mut game = play(workshop.clone().limits(|it| it.slice_fuel = slice_fuel), "key:f");
        (game.said(A), game.session.transcript())
    };
    let whole = outcome(u64::MAX);
    assert_eq!(whole.0, ["a".repeat(35), "b".repeat(36), "c".repeat(37)]);
    for slice_fuel in 1..=100 {
        assert_eq!(outcome(slice_fuel), whole, "in slices of {slice_fuel}");
    }
}
