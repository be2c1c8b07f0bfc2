//! A remote player's request ends as a local one's would, or with an error when a side leaves.

use pipit_core::net::Parting;
use pipit_core::platform::PeerId;
use pipit_core::{LeaveReason, PlayerId};
use pipit_reference::Connected;
use pipit_tests::{Mod, Party, assert_has};

use crate::support::*;

fn asking(server: &str, commands: &str) -> Mod {
    Mod::new(A)
        .request("Ask")
        .server(server)
        .client(&format!("input@0: {commands}"))
        .input("go", &["key:f"])
}

#[test]
fn every_outcome_is_the_same_for_a_remote_player_as_for_a_local_one() {
    let commands = "request ask #16384; request ask #16385; request no _; request big _; \
        request test:b/request/ask _; abandon ask _; gather 8 ask x; request die _";
    let server = "request@no: decline too poor\nrequest@big: answer #16385\nrequest@die: panic now";
    let mods = [
        asking(server, commands).request("No").request("Big").request("Die"),
        Mod::new("test:b").request("Ask"),
    ];

    let mut local = handheld(mods.clone()).start();
    let player = local.join("ada");
    let wanted = local.tap(player, "key:f").steps(20).said_in("client:ada", A);
    assert_eq!(wanted.len(), 8);

    let mut party: Party = Party::new(handheld(mods), bad(), None);
    party.join("ada");
    tap(&mut party.guests[0]);
    party.until(|it| it.guests[0].said().len() == wanted.len());
    assert_eq!(party.guests[0].said(), wanted);
}

#[test]
fn a_request_is_bound_to_the_player_of_its_connection() {
    let mut party = with_ada([asking("request: answer for-$player", "request ask _")]);
    party.join("bo");
    party.guests.iter_mut().for_each(tap);
    party.steps(10);
    assert_eq!(party.guests[0].said(), ["request ask _ -> ok for-1"]);
    assert_eq!(party.guests[1].said(), ["request ask _ -> ok for-2"]);
}

/// One request is with the handler and two are queued. The fourth comes after the parting.
fn in_flight() -> Party {
    let mut party = with_ada([asking("request: sleep 500", "gather 3 ask #99; request ask _")]);
    tap(&mut party.guests[0]);
    party.steps(10);
    party
}

#[track_caller]
fn assert_ends(guest: &mut pipit_tests::Guest<pipit_tests::Record>, reason: Parting) {
    let said = guest.said();
    assert_has(&said, &["0 answered, error 1 the connection to the host ended before it answered"]);
    assert_has(&said, &["request ask _ -> error 1", "the connection to the host has ended"]);
    assert!(guest.session().is_over() && guest.session().parting() == Some(reason));
}

#[test]
fn a_request_in_flight_gets_an_error_when_the_host_ends() {
    let Party { mut network, host, mut platform, mut guests, .. } = in_flight();
    host.end(&mut Connected(&mut platform, &mut network.port(PeerId::HOST)));
    let goes_on = (0..3).map(|_| guests[0].joiner.step(&mut network.port(PeerId(1))));
    assert_eq!(goes_on.last(), Some(Ok(false)));
    assert_ends(&mut guests[0], Parting::Ended);
}

#[test]
fn a_request_in_flight_gets_an_error_when_the_host_vanishes() {
    let mut party = in_flight();
    (0..11 * SECOND).for_each(|_| party.step_guests());
    // Its own wait of 10 s may end first. Either way the hook goes on.
    let said = party.guests[0].said();
    assert_has(&said, &["gather 3 ask #99 -> ok 0 answered, error"]);
    assert_has(&said, &["request ask _ -> error 1", "the connection to the host"]);
    assert_eq!(party.guests[0].outcome, Some(Err(Parting::Silent.into())));
}

#[test]
fn a_request_in_flight_gets_an_error_when_its_asker_leaves_or_is_removed() {
    for reason in [Parting::Quit, Parting::Kicked] {
        let mut party = in_flight();
        match reason {
            Parting::Quit => party.guests[0]
                .act(|session, _, ada| session.leave(ada, LeaveReason::Quit))
                .unwrap(),
            _ => party.host.leave(PlayerId(1), LeaveReason::Kicked),
        }
        assert_ends(&mut party.steps(6).guests[0], reason);

        // The late answer must not reach the player who has her seat and her connection's slot now.
        party.join("bo");
        tap(&mut party.guests[1]);
        party.steps(3 * SECOND);
        assert_eq!(
            party.guests[1].said(),
            ["gather 3 ask #99 -> ok 3 answered", "request ask _ -> ok"]
        );
        assert_eq!(party.host.reports()[0].calls, 1 + 1 + 4, "her queued requests were dropped");
        assert_eq!(party.host.audit(), Ok(()));
    }
}

#[test]
fn a_remote_asker_meets_the_full_queue_and_the_wait_of_10_seconds() {
    let mut party = with_ada([asking("request: sleep 60000", "gather 32 ask _")]);
    party.join("bo");
    tap(&mut party.guests[0]);
    tap(&mut party.steps(5).guests[1]);
    let ticks = 5 + party.until(|it| !it.guests[0].said().is_empty());
    assert!((10 * SECOND..10 * SECOND + 5).contains(&ticks), "{ticks}");
    assert_has(&party.guests[0].said(), &["0 answered, error 6", "10 s"]);
    assert_has(&party.steps(9).guests[1].said(), &["0 answered, error 1", "limit of 32"]);
}
