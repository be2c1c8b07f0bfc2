//! When something that mods share runs out, the mod that holds most of it gives way.

use pipit_core::math::Vec3;
use pipit_core::{HalfStatus, Level, Limits, Side};
use pipit_tests::{Game, Mod, Workshop, assert_has};

const GOOD: &str = "test:z";
const BAD: &str = "test:a";
const ZONE: &str = r#"shape = { kind = "box", size = [1, 1, 1] }; contact = true; solid = false"#;

fn handheld(mods: impl IntoIterator<Item = Mod>) -> Game {
    Workshop::of(mods).limits(|limits| *limits = Limits::HANDHELD).start()
}

fn count(lines: Vec<String>, end: &str) -> usize {
    lines.iter().filter(|line| line.ends_with(end)).count()
}

#[test]
fn a_full_inbox_sheds_the_raiser_that_filled_it() {
    let listener = "init: -subscribe news\ntick@1: sleep 200\nsignal: trace";
    let mut game = Workshop::of([
        Mod::new(BAD).server("tick: -x16 raise test:m/signal/news noise"),
        Mod::new("test:m").signal("News", "SERVER_MODS").server(listener),
        Mod::new(GOOD).server("tick@9: -x9 raise test:m/signal/news word"),
    ])
    .start();
    assert_eq!(count(game.steps(20).said("test:m"), "word"), 9);
    assert!(game.report("test:m", Side::Server).sheds > 100);
}

#[test]
fn a_full_queue_turns_out_the_asker_that_filled_it() {
    let mut game = Workshop::of([
        Mod::new(BAD).client("tick/1: gather 32 test:m/request/ask _"),
        Mod::new("test:m").request("Ask").server("tick@1: sleep 200"),
        Mod::new(GOOD).client("tick/3: gather 4 test:m/request/ask _"),
    ])
    .start();
    game.join("ada");
    assert_has(&game.steps(20).said(GOOD), &["ok 4 answered"]);
    assert_has(&game.said(BAD), &["28 answered, error 1", "limit of 32"]);
}

#[test]
fn all_that_was_held_while_a_slow_mod_started_is_heard() {
    let good = Mod::new(GOOD).signal("Beat", "CLIENTS").server("tick: -x3 raise beat $i");
    let good = good.client("init: -subscribe beat\nsignal: trace");
    let mut game = handheld([Mod::new(BAD).client("init: sleep 5000"), good]);
    game.join("ada");
    assert_eq!(game.steps(99).said(GOOD).len(), 300);
}

#[test]
fn raises_that_are_held_take_their_place_from_the_mod_that_filled_the_queue() {
    let good = Mod::new(GOOD).signal("Beat", "CLIENTS").server("tick: -raise beat x");
    let good = good.client("init: -subscribe beat\nsignal: trace");
    let flood = Mod::new(BAD).signal("Wide", "CLIENTS").server("tick: -x16 raise wide _");
    let mut game = handheld([flood.client("init: sleep 5000"), good]);
    game.join("ada");
    assert_eq!(game.steps(99).said(GOOD).len(), 100);
}

#[test]
fn a_sound_takes_a_voice_from_the_mod_that_has_them_all() {
    let good = Mod::new(GOOD).sound("bell", 0.1).server("tick@200: play bell\ntick@220: play bell");
    let mut game = handheld([Mod::new(BAD).sound("drone", 15.0).client("tick: -play drone"), good]);
    ["ada", "bo", "cy", "di"].into_iter().for_each(|name| _ = game.join(name));
    let played = game
        .steps(220)
        .platform
        .audio
        .recent()
        .map(|(path, play)| (path.contains("bell"), play.voice));
    let wanted = (0..32).map(|voice| (false, voice)).chain([(true, 31); 2]);
    assert_eq!(played.collect::<Vec<_>>(), wanted.collect::<Vec<_>>());
}

#[test]
fn a_zone_hears_every_visit_whatever_another_mod_piles_up_far_away_or_inside_it() {
    for pile in ["tick/1: -x1000 spawn zone 100 1 100", "tick: -x10 spawn zone 0 1 -5"] {
        let good = "init: -spawn zone 0 1 -5\ncontact@started: log touched by $player";
        let mods = [(BAD, pile), (GOOD, good)]
            .map(|(id, it)| Mod::new(id).archetype("zone", ZONE).server(it));
        let mut game = Workshop::of(mods).start();
        let ada = game.join("ada");
        for z in [-5.0, -3.0].repeat(10) {
            game.session.place(&mut game.platform, ada, Vec3::new(0.0, 0.0, z));
            game.steps(2);
        }
        assert_eq!(count(game.said(GOOD), "touched by 1"), 10, "{pile}");
    }
}

fn in_small_pool(mods: impl IntoIterator<Item = Mod>) -> Game {
    Workshop::of(mods).limits(|it| (it.pool_bytes, it.players_max) = (8 << 20, 1)).start()
}

#[test]
fn a_guest_may_have_the_pool_until_a_smaller_one_needs_it() {
    let mut game = in_small_pool([
        Mod::new(BAD).server("tick@1: grow 7"),
        Mod::new(GOOD).server("tick@5: grow 2; log grown"),
    ]);
    assert_eq!(game.steps(4).report(BAD, Side::Server).status, HalfStatus::Ok);
    assert_has(&game.steps(2).said(GOOD), &["grown"]);
    assert_has(&game.host_said(Level::Error), &[BAD, "the pool ran out", "past a guest's share"]);
    let statuses = [BAD, GOOD].map(|id| game.report(id, Side::Server).status);
    assert_eq!(statuses, [HalfStatus::Restarted, HalfStatus::Ok]);
    assert_eq!(game.session.audit(), Ok(()));
}

#[test]
fn a_guest_that_would_be_the_larger_fails_itself() {
    let mut game = in_small_pool([
        Mod::new(BAD).server("tick@5: grow 6"),
        Mod::new(GOOD).server("tick@1: grow 5"),
    ]);
    game.steps(6);
    let statuses = [BAD, GOOD].map(|id| game.report(id, Side::Server).status);
    assert_eq!(statuses, [HalfStatus::Restarted, HalfStatus::Ok]);
}

#[test]
fn a_guest_that_has_taken_the_pool_keeps_no_player_out() {
    let clients = (0..8).map(|it| Mod::new(&format!("test:m{it}")).client("init: log in"));
    let mut game = in_small_pool(clients.chain([Mod::new(BAD).server("tick@1: grow 7")]));
    game.steps(2).join("ada");
    assert_eq!(game.steps(1).said("test:m7"), ["in"]);
    assert_eq!(game.report(BAD, Side::Server).failures, 1);
}

#[test]
fn a_mod_that_takes_the_pool_in_many_halves_gives_way_before_a_larger_half_of_another() {
    let mods = [Mod::new(BAD).client("tick/9: grow 3"), Mod::new(GOOD).server("tick@1: grow 7")];
    let mut game =
        Workshop::of(mods).limits(|it| (it.pool_bytes, it.players_max) = (18 << 20, 4)).start();
    ["ada", "bo", "cy", "di"].into_iter().for_each(|name| _ = game.join(name));
    game.steps(20);
    assert!(game.report(BAD, Side::Client).failures > 0);
    assert_eq!(game.report(GOOD, Side::Server).failures, 0);
}

#[test]
fn a_listener_that_starts_late_catches_up_with_many_raisers() {
    let raisers = ["test:a", "test:b", "test:c"]
        .map(|id| Mod::new(id).server("tick: -x14 raise test:z/signal/beat _"));
    let listener = Mod::new(GOOD)
        .signal("Beat", "CLIENTS")
        .client("init: -subscribe beat; sleep 50\nsignal: context");
    let mut game = Workshop::of(raisers.into_iter().chain([listener])).start();
    game.join("ada");
    assert!(game.steps(30).said(GOOD).last().unwrap().ends_with("raised=31 now=31"));
    assert_eq!(game.report(GOOD, Side::Client).sheds, 0);
}

#[test]
fn a_listener_that_is_asleep_has_no_raise_of_the_next_tick_refused() {
    let good = Mod::new(GOOD)
        .signal("Wide", "SERVER_MODS")
        .server("tick@3: -x4 raise wide #16000\ntick@4: -x4 raise wide #16000");
    let stuck = Mod::new(BAD).server("init: -subscribe test:z/signal/wide\nsignal: sleep 100000");
    assert_eq!(handheld([stuck, good]).steps(5).report(GOOD, Side::Server).refusals, 0);
}
