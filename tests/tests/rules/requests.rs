//! A client half asks, and always gets an answer or a reason.

use pipit_core::{Level, Side};
use pipit_tests::{Mod, assert_lacks};

use crate::support::*;

#[test]
fn a_request_reaches_the_declaring_mod_bound_to_the_player_who_asks() {
    let rival = Mod::new(A)
        .request("Ask")
        .server("request: log wrong")
        .client("init: request test:b/request/ask hi");
    let owner = Mod::new(B).request("Ask").server("request: trace; answer for-$player");
    let (mut game, _) = with_ada([rival, owner]);
    game.join("bob");
    assert_eq!(game.said(B), ["request 1 from 1: hi", "request 1 from 2: hi"]);
    assert_lines(&game.said(A), &["* -> ok for-1", "* -> ok for-2"]);
    assert_lines(&game.said_in("client:bob", A), &["* -> ok for-2"]);
}

#[test]
fn a_request_suspends_the_asking_hook_and_nothing_else() {
    let slow = asking(&format!("request: {}", pause(3)), "tick@2: request ask hi; log after");
    let (mut game, _) = with_ada([slow, Mod::new(B).client("tick: trace")]);
    assert_eq!(timeline(game.steps(4), A), ["5 request ask hi -> ok hi", "5 after"]);
    assert_eq!(game.said(B).len(), 4);
}

#[test]
fn a_refusal_an_absent_half_and_a_failed_one_are_each_code_1_and_say_which() {
    let client = || Mod::new(A).request("Ask").client("tick@3: request ask _");
    for (installed, message) in [
        (client().server("request: decline too poor"), "the handler refused: too poor"),
        (client(), "*the server half of test:a is absent"),
        (client().half(Side::Server, "junk"), "*the server half of test:a has failed"),
        (client().server("init: panic no"), "*the server half of test:a has failed"),
    ] {
        let said = with_ada([installed]).0.steps(2).said_in("client:ada", A);
        assert_lines(&said, &[&format!("request ask _ -> error 1 {message}")]);
    }
}

#[test]
fn a_trap_answers_the_request_in_hand_and_all_that_are_queued_at_once() {
    let server = format!("request: {}; panic no", pause(2));
    let (mut game, _) = with_ada([asking(&server, "tick@3: gather 3 ask #100")]);
    game.join("bob");
    game.steps(3).lines().retain(|line| line.level == Level::Info);
    let answer = "5 gather * -> ok 0 answered, error 1 *test:a failed before it answered*";
    assert_lines(&timeline(&mut game, A), &[answer; 2]);
    assert_eq!(game.session.audit(), Ok(()));
}

#[test]
fn a_request_made_while_its_half_restarts_is_answered_by_the_new_instance() {
    let server = format!("init: {}\ntick@3: panic once", pause(2));
    let (mut game, _) = with_ada([asking(&server, "tick@5: request ask hi")]);
    assert_eq!(game.steps(6).said_in("client:ada", A), ["request ask hi -> ok hi"]);
}

#[test]
fn an_answer_for_a_player_who_has_left_never_reaches_the_next_in_their_seat() {
    let server = format!("request: {}; answer for-$player", pause(4));
    let (mut game, ada) = with_ada([asking(&server, "init: request ask _")]);
    game.leave(ada);
    game.join("bob");
    assert_eq!(game.steps(8).said(A), ["request ask _ -> ok for-2"]);
}

#[test]
fn a_cancelled_request_leaves_the_queue_and_answers_no_later_one() {
    let (mut game, _) =
        with_ada([asking("request: trace", "init: -abandon ask old; request ask new")]);
    assert_eq!(game.said(A), ["request 0 from 1: new", "request ask new -> ok new"]);
}

#[test]
fn an_answer_may_take_just_under_ten_seconds_and_a_later_one_is_an_error_and_is_dropped() {
    for (ticks, first) in [(599, "600 * -> ok one"), (600, "601 * -> error 6 *limit of 10 s")] {
        let server = format!("request/1: {}", pause(ticks));
        let (mut game, _) = with_ada([asking(&server, "init: request ask one; request ask two")]);
        assert_lines(&timeline(game.steps(602), A), &[first, "* -> ok two"]);
    }
}

#[test]
fn a_mod_queues_32_requests_and_the_next_caller_is_refused() {
    let server = format!("join@1: {}", pause(3));
    let (mut game, _) = with_ada([asking(&server, "init: gather 16 ask _")]);
    game.join("bob");
    assert_lacks(&complaints(&mut game), "refused");
    game.join("eve");
    game.steps(2);
    assert_lines(
        &game.said_in("client:eve", A),
        &["* 0 answered, error 1 *queue of test:a is full*32"],
    );
    for realm in ["client:ada", "client:bob"] {
        assert_lines(&game.said_in(realm, A), &["* -> ok 16 answered"]);
    }
}

#[test]
fn a_client_half_has_48_requests_open_at_once_and_the_next_is_code_4() {
    for (count, outcome) in [(48, "48 answered"), (49, "48 answered, error 4 *limit is 48*")] {
        // Short slices let the server half empty its queue while the client half still asks.
        let asker = asking("init: log up", &format!("tick@2: gather {count} ask _"));
        let mut game = unhurried([asker]).limits(|it| it.slice_fuel = 1000).start();
        game.join("ada");
        assert_lines(&game.steps(1).said_in("client:ada", A), &[&format!("* -> ok {outcome}")]);
    }
}

#[test]
fn the_waits_of_an_init_that_overlap_count_once() {
    let (mut game, _) = with_ada([asking("join@1: sleep 2000", "init: gather 16 ask _")]);
    assert_eq!(game.steps(130).said(A), ["gather 16 ask _ -> ok 16 answered"]);
}
