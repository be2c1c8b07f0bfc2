//! What the pool gives guests that grow, and what it refuses.

use pipit_core::{HalfStatus, JoinError, Level, Limits, Side};
use pipit_tests::{GROWING_TICKS, Game, Grower, Mod, Workshop};

const PAGE: u64 = 1 << 16;

fn start(growers: &[Grower], mut limits: Limits) -> Game {
    // A move can cost more than a step's fuel, and a tick that is missed grows nothing.
    limits.step_fuel = 1 << 40;
    Workshop::of(Grower::as_mods(growers)).limits(|it| *it = limits).start()
}

#[test]
fn a_lone_mod_grows_to_its_ceiling_by_any_path() {
    for limits in [Limits::MICRO, Limits::HANDHELD] {
        let ceiling = limits.half_memory_bytes_max / PAGE;
        // A memory that is full just below the ceiling doubles the furthest past it.
        for pages in [1, ceiling / 2 - 1, ceiling / 2 + 1, ceiling - 2, ceiling - 1] {
            let growths: Vec<_> = (1..=ceiling - pages).map(|tick| (tick, 1)).collect();
            let mut game = start(&[Grower::new(pages, &growths)], limits);
            game.steps(ceiling);
            assert_eq!(game.host_said(Level::Error), [""; 0], "from {pages} pages");
            assert_eq!(game.said("test:grower0").len(), growths.len());
        }
    }
}

/// Whether `pool_bytes` holds them if every move takes the old and the new memory at once, and gaps
/// cost nothing. Content was made to that rule.
fn fit_by_count(growers: &[Grower], limits: &Limits) -> bool {
    let mut memories: Vec<_> = growers.iter().map(|it| (it.pages, it.pages)).collect();
    let numbered = growers.iter().enumerate();
    let mut growths: Vec<_> = numbered
        .flat_map(|(index, it)| it.growths.iter().map(move |&(tick, pages)| (tick, index, pages)))
        .collect();
    growths.sort_by_key(|&(tick, index, _)| (tick, index));
    growths.into_iter().all(|(_, index, pages)| {
        let taken: u64 = memories.iter().map(|&(_, capacity)| capacity).sum();
        let (size, capacity) = &mut memories[index];
        *size += pages;
        let moved = if size > capacity { (*capacity * 2).max(*size) } else { 0 };
        *capacity = moved.max(*capacity);
        *size * PAGE <= limits.half_memory_bytes_max && (taken + moved) * PAGE <= limits.pool_bytes
    })
}

/// `GROWTH_SEEDS` is how many sets to play under each profile.
#[test]
fn gaps_refuse_no_set_that_fits_by_count() {
    let count = std::env::var("GROWTH_SEEDS").map_or(20, |count| count.parse().unwrap());
    for limits in [Limits::MICRO, Limits::HANDHELD] {
        let sets = (0..).map(|seed| {
            let growers = Grower::random_set(seed, &limits).into_iter();
            (seed, growers.map(|it| Grower::new(it.pages, &it.growths)).collect::<Vec<_>>())
        });
        let sets = sets.filter(|(_, growers)| fit_by_count(growers, &limits)).take(count);
        let refused = sets.filter(|(_, growers)| {
            !start(growers, limits).steps(GROWING_TICKS).host_said(Level::Error).is_empty()
        });
        let refused: Vec<_> = refused.map(|(seed, _)| seed).collect();
        assert!(
            refused.is_empty(),
            "these seeds lose a mod in a pool of {}: {refused:?}",
            limits.pool_bytes
        );
    }
}

#[test]
fn a_join_whose_halves_have_no_memory_is_refused_and_leaves_no_trace() {
    let play = |tries_early: bool| {
        let client = |pages| Grower { side: Side::Client, ..Grower::new(pages, &[]) };
        let mut mods = Grower::as_mods(&[client(2), client(40)]);
        mods.push(Mod::new("test:greeter").server("join: log hello $player"));
        let mut game = Workshop::of(mods).limits(|it| it.pool_bytes = 80 * PAGE).start();
        let ada = game.join("ada");
        if tries_early {
            let used = game.session.pool_bytes_used();
            let refusal = game.session.join(&mut game.platform, "bo", None).unwrap_err();
            assert!(matches!(refusal, JoinError::Pool { .. }), "{refusal}");
            assert_eq!(game.session.pool_bytes_used(), used);
        }
        game.leave(ada);
        game.join("bo");
        assert_eq!(game.said("test:greeter"), ["hello 1", "hello 2"]);
        assert!(game.session.reports().iter().all(|half| half.status == HalfStatus::Ok));
        game.session.transcript()
    };
    assert_eq!(play(true), play(false));
}
