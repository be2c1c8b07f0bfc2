//! A mod that overuses a connection pays for that alone, and a player only for their own connection.

use pipit_core::{Level, Side};
use pipit_reference::Conditions;
use pipit_tests::{Mod, Party, assert_has, assert_lacks};

use crate::support::*;

const BAD: &str = "test:z";

fn flooding(script: &str) -> Mod {
    Mod::new(BAD).signal("Wide", "CLIENTS").server(script)
}

fn refusals(party: &Party, id: &str) -> u64 {
    let reports = party.host.reports().iter();
    reports.filter(|it| it.mod_id == id && it.side == Side::Server).map(|it| it.refusals).sum()
}

#[test]
fn a_flood_is_refused_and_named_and_its_neighbour_is_heard_in_time() {
    for script in ["tick: -raise wide #5000", "tick@150: x9 raise wide #16000"] {
        for (conditions, age_max) in [(Conditions::default(), 20), (bad(), 4 * SECOND)] {
            let mods = [beacon(A, 100), flooding(script)];
            let mut party: Party = Party::new(handheld(mods), conditions, None);
            party.join("ada");
            party.steps(10 * SECOND);
            assert_eq!((&party.guests[0].outcome, refusals(&party, A)), (&None, 0));
            assert_has(&party.host_said(Level::Warn), &[BAD, "`peer_backlog_bytes`"]);
            let age = assert_unbroken(&hearings(party.guests[0].record(), A));
            assert!(age <= age_max.into(), "{script}: {age} ticks");
        }
    }
}

#[test]
fn a_mod_that_is_alone_has_the_whole_limit() {
    let mut party =
        with_ada([flooding("tick@40: x9 raise wide #16000")
            .client("init: -subscribe wide\nsignal: trace")]);
    assert_has(&party.steps(2 * SECOND).said(), &["8 ok, error 4"]);
    assert_eq!(party.guests[0].said().len(), 8);
}

#[test]
fn a_flood_and_an_outage_together_drop_nobody() {
    let mut party = with_ada([beacon(A, 100), flooding("tick: -raise wide #5000")]);
    party.steps(SECOND).network.conditions.loss_percent = 100;
    party.steps(4 * SECOND).network.conditions.loss_percent = 0;
    party.steps(6 * SECOND);
    assert_eq!(party.guests[0].outcome, None);
    let heard = hearings(party.guests[0].record(), A);
    assert_unbroken(&heard);
    assert!(heard.last().unwrap()[0] + 20 > party.host.now(), "it has caught up");
}

#[test]
fn a_machine_that_has_died_silences_no_mod_for_the_others() {
    let mut party = with_ada([beacon(A, 1000)]);
    party.join("bo");
    party.guests[1].outcome = Some(Ok(()));
    party.until(|it| it.host.players().count() == 1);
    assert_unbroken(&hearings(party.guests[0].record(), A));
    assert_eq!(refusals(&party, A), 0);
    assert_has(
        &party.host_said(Level::Warn),
        &["for player 2, whose connection carries too little"],
    );
}

/// The longest that the good mod, which asks again as soon as it has an answer, goes without one.
fn longest_wait(bad_mod: Mod) -> u64 {
    let server = "request@ask: burn 1\nrequest@large: answer #16000";
    let good =
        Mod::new(A).request("Ask").request("Large").server(server).client("tick: request ask x");
    let mut party = with_ada([good, bad_mod]);
    party.steps(8 * SECOND);
    let lines = party.guests[0].record().0.iter().filter(|line| line.speaker == A);
    let mut ticks: Vec<_> = lines
        .inspect(|it| assert_eq!(it.text, "request ask x -> ok x"))
        .map(|it| it.tick)
        .collect();
    ticks.push(party.host.now());
    ticks.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap()
}

#[test]
fn no_way_of_asking_starves_a_neighbour() {
    for (server, client) in [
        ("request: answer _", "tick: -x40 abandon own #10"),
        ("request: answer _", "tick: -x4 abandon own #16000"),
        ("request: sleep 60000", "tick: -x4 abandon own #2100"),
        ("request: answer _", "tick: -x8 abandon test:a/request/large _"),
    ] {
        let wait = longest_wait(Mod::new(BAD).request("Own").server(server).client(client));
        assert!(wait <= 30, "{client}: {wait} ticks");
    }
}

#[test]
fn a_mod_that_changes_all_its_entities_delays_no_other_mods() {
    let relabel =
        format!("-x200 spawn crate $i 0 50; -x200 set label text=text:{}", "x".repeat(250));
    let churn = format!("join: {relabel}\ntick: -x60 spawn crate $i 0 0; -x60 despawn");
    let good = Mod::new(A)
        .archetype("crate", CUBE)
        .server("join: -spawn crate 1 2 3; set label text=text:mine");
    let hog = Mod::new("test:0").archetype("crate", CUBE).server(&churn);
    let mut narrow = Conditions::default();
    narrow.bytes_per_tick = 100.try_into().ok();
    let mut party: Party = Party::new(handheld([hog, good]), narrow, None);
    party.join("ada");
    let has_label =
        |it: &mut Party| world_of(it.guests[0].session()).iter().any(|it| it.contains("mine"));
    let ticks = party.until(has_label);
    assert!(ticks < 20 && party.host.entities().count() > 200, "{ticks}");
    assert_lacks(&party.host_said(Level::Warn), "dropped peer");
}

#[test]
fn requests_that_a_stuck_half_holds_leave_another_mod_space_on_the_host() {
    let hog = Mod::new("test:z")
        .request("Own")
        .server("request: sleep 100000")
        .client("tick: -abandon own #3000");
    let meek = Mod::new(A)
        .request("Ask")
        .server("request: answer yes")
        .client("tick/50: request ask #12000");
    let others = (0..6).map(|it| Mod::new(&format!("test:m{it}")));
    let mut party = with_ada(others.chain([hog, meek]));
    let said = party.steps(2 * SECOND).guests[0].texts(|it| it.speaker == A);
    pipit_tests::assert_has(&said, &["ok yes"]);
}

#[test]
fn one_mods_backlog_of_short_signals_holds_up_no_other_mods() {
    let [burst_alone, with_short] = ["", "tick: -raise wide x"].map(|short| {
        let script =
            format!("tick@60: -x4 raise wide #65000\ntick@61: -x4 raise wide #65000\n{short}");
        let mods = [beacon(A, 1), Mod::new("test:z").signal("Wide", "CLIENTS").server(&script)];
        let mut party: Party =
            Party::new(pipit_tests::Workshop::of(mods), Default::default(), None);
        party.join("ada");
        assert_unbroken(&hearings(party.steps(6 * SECOND).guests[0].record(), A))
    });
    assert!(
        with_short <= burst_alone + 10,
        "{with_short} ticks old, and {burst_alone} without them"
    );
}

#[test]
fn two_ticks_of_several_raisers_do_not_overflow_a_listener_that_keeps_up() {
    let raisers = ["test:b", "test:c", "test:d"]
        .map(|id| Mod::new(id).server("tick: -x14 raise test:a/signal/beat _"));
    let listener = Mod::new(A).signal("Beat", "CLIENTS").client("init: -subscribe beat");
    let mut party = with_ada(raisers.into_iter().chain([listener]));
    let report = party.steps(SECOND).guests[0].session().reports()[0].clone();
    assert!(report.sheds == 0 && report.calls > 42 * 80, "{report:?}");
}
