//! A task that outlives its hook goes on between the half's other hooks.

use pipit_core::{HalfStatus, PlayerId, Side};
use pipit_tests::{Game, Mod, Workshop};

use crate::support::*;

const TASKS: &str = "test:tasks";

fn workshop(server: &str) -> Workshop {
    let it = Mod::new(TASKS)
        .request("Ask")
        .server(server)
        .half(Side::Client, include_bytes!("../../guests/tasks_client.wasm"))
        .file(
            "mod.toml",
            [include_str!("../../../mods/workshop/test/tasks/mod.toml"), "[declares.server]"]
                .concat(),
        );
    Workshop::of([it])
        .savable()
        .limits(|it| (it.step_fuel, it.call_fuel_max) = (2_000_000, 20_000_000))
}

/// The server half takes 5 ticks over each request.
fn playing() -> (Game, PlayerId) {
    let mut game = workshop(&format!("request: {}", pause(5))).start();
    let ada = game.join("ada");
    game.steps(1);
    (game, ada)
}

#[test]
fn a_task_waits_for_a_channel_that_a_later_hook_fills_and_hears_it_in_the_same_tick() {
    let (mut game, ada) = playing();
    game.tap(ada, "key:s").steps(3).tap(ada, "key:s").steps(1);
    assert_eq!(timeline(&mut game, TASKS), ["3 sent", "3 heard", "6 sent", "6 heard"]);
}

#[test]
fn a_task_that_waits_for_an_answer_costs_its_half_no_tick() {
    let (mut game, ada) = playing();
    game.tap(ada, "key:a").steps(1).tap(ada, "key:s").steps(6);
    assert_eq!(
        timeline(&mut game, TASKS),
        ["4 sent", "4 heard", "8 answered: true, after 5 ticks"]
    );
    assert_eq!(game.report(TASKS, Side::Client).ticks_dropped, 0);
}

#[test]
fn tasks_that_keep_yielding_or_waking_each_other_take_turns_with_the_hooks() {
    let (mut game, ada) = playing();
    game.tap(ada, "key:r").tap(ada, "key:c").steps(20);
    assert_eq!(timeline(&mut game, TASKS), ["5 counted 3 ticks"]);
    let report = game.report(TASKS, Side::Client);
    assert_eq!((report.status, report.ticks_dropped), (HalfStatus::Ok, 0));
}

#[test]
fn tasks_that_never_rest_while_nothing_else_waits_pass_the_budget_of_a_call() {
    let (mut game, ada) = playing();
    game.tap(ada, "key:r");
    assert!(game.session.run(&mut game.platform, 100_000_000).is_idle);
    assert_lines(&complaints(&mut game), &["*failed in background and will restart: *20000000*"]);
}

/// Runs until a client half has made a request and waits, and no further.
fn run_until_asked(game: &mut Game) {
    for _ in 0..100_000 {
        game.session.run(&mut game.platform, 1);
        let has_asked = game.lines().iter().any(|line| line.text.contains("/request/ask"));
        if has_asked && game.session.open_calls().count() == 0 {
            return;
        }
    }
    panic!("no half waits");
}

#[test]
fn tasks_that_wait_go_on_from_a_save() {
    let mut game = workshop("").start();
    let ada = game.join("ada");
    run_until_asked(game.tap(ada, "key:s").steps(1).tap(ada, "key:a"));
    let mut resumed = crate::saves::assert_goes_on(workshop(""), game, |it| {
        _ = it.steps(9).tap(ada, "key:s").steps(1)
    });
    assert_lines(&resumed.said(TASKS), &["answered: true*", "sent", "heard"]);
}
