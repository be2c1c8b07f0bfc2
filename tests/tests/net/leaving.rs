//! Every way for a player or a host to go.

use pipit_core::net::Parting;
use pipit_core::platform::{Incoming, PeerId, Transport};
use pipit_core::{LeaveReason, Level, PlayerId};
use pipit_reference::{Conditions, Network};
use pipit_tests::{Mod, assert_has};

use crate::support::*;

#[test]
fn mods_and_the_other_machines_hear_who_left_and_why() {
    let mut party = with_ada([Mod::new(A).server("leave: trace")]);
    for name in ["bo", "cy", "di"] {
        party.join(name);
    }
    party.guests[1].act(|session, _, bo| {
        session.leave(PlayerId(1), LeaveReason::Kicked);
        session.leave(bo, LeaveReason::Kicked);
    });
    party.steps(3).host.leave(PlayerId(3), LeaveReason::Kicked);
    // Her machine stops, as one that has lost power does.
    party.guests[3].outcome = Some(Ok(()));
    let ticks = party.until(|it| it.host.players().count() == 1);
    assert!((9 * SECOND..=11 * SECOND).contains(&ticks), "{ticks}");
    converge(&mut party);

    let reasons = party.said().join(" ").to_lowercase();
    assert_eq!(reasons.replace("leavereason::", ""), "leave 2 quit leave 3 kicked leave 4 timeout");
    assert_has(&party.host_said(Level::Warn), &["dropped peer 4 (di)", "silent"]);
    let left = party.guests[0].texts(|line| line.text.contains(" left "));
    assert_eq!(left, ["bo left (quit)", "cy left (kicked)", "di left (timed out)"]);
    assert_eq!(party.guests[1].outcome, Some(Ok(())));
    assert_eq!(party.guests[2].outcome, Some(Err(Parting::Kicked.into())));
}

#[test]
fn a_host_that_ends_by_itself_tells_its_peers() {
    let gamemode = Mod::new(A).gamemode().server("init: auto off\njoin: panic no");
    let mut party = with_ada([gamemode]);
    assert!(party.host.is_over());
    assert_eq!(party.guests[0].session().parting(), Some(Parting::Ended));
    assert_has(&party.guests[0].host_said(Level::Info), &["the host ended the session"]);
}

#[test]
fn a_joiner_may_be_silent_while_it_loads_but_not_for_ever() {
    let mut party = host([]);
    party.connect("ada", None);
    party.step_guests();
    (0..60 * SECOND).for_each(|_| party.step_host());
    assert_eq!(party.host_said(Level::Warn), [""; 0]);
    (0..2).for_each(|_| party.step_host());
    assert_eq!(
        party.host_said(Level::Warn),
        ["dropped peer 1: the connection was silent for too long"]
    );
    assert!(party.network.traffic(PeerId(1))[0].datagrams < 5);
}

#[test]
fn what_was_on_its_way_to_a_machine_that_has_gone_takes_no_room_from_the_rest() {
    let mut network = Network::new(Conditions::default(), 0);
    for _ in 0..10 {
        let guest = network.connect(None);
        (0..1000).for_each(|_| network.port(PeerId::HOST).send(guest, b"late"));
        network.port(guest).close(PeerId::HOST);
    }
    let ada = network.connect(None);
    network.port(PeerId::HOST).send(ada, b"hi");
    let received = network.port(ada).receive(&mut [0; _]);
    assert_eq!(received, Some((PeerId::HOST, Incoming::Datagram { bytes: 2 })));
}
