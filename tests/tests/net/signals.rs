//! Signals and sounds that cross to other machines.

use pipit_core::Level;
use pipit_tests::{Mod, Party, assert_has, assert_lacks, wav};

use crate::support::*;

fn raising(server: &str, client: &str) -> Mod {
    Mod::new(A)
        .signal("Wide", "CLIENTS")
        .signal("Latest", "CLIENTS NEWEST")
        .signal("Near", "CLIENT_MODS")
        .signal("Inner", "SERVER_MODS")
        .server(server)
        .client(&format!("init: -subscribe wide; -subscribe latest; -subscribe near\n{client}"))
}

#[test]
fn each_audience_reaches_its_own_machines_and_signal_to_one_player() {
    let server = "tick@40: -raise inner x; -raise wide all; -raise-to 2 wide bo; -raise latest 1; -raise latest 2; -raise wide #16384";
    let it = raising(server, "signal: trace\ninput@0: -raise near mine; -raise wide forged")
        .input("go", &["key:f"]);
    let mut party = host([it]);
    party.join("ada");
    party.join("bo");
    tap(&mut party.steps(SECOND).guests[0]);
    party.steps(10);
    let [all, latest, large] =
        ["signal 0 from 0: all", "signal 1 from 0: 2", "signal 0 from 0: #16384"];
    assert_eq!(party.guests[1].said(), [all, "signal 0 from 0: bo", latest, large]);
    let ada = party.guests[0].said();
    assert_eq!(ada[..3], [all, latest, large]);
    assert!(
        ada[3].starts_with("raise wide forged -> error 1") && ada[4] == "signal 2 from 0: mine"
    );
}

#[test]
fn a_peer_that_is_behind_is_sent_only_the_newest_and_is_not_dropped() {
    let mut party = with_ada([raising(
        "tick: -raise latest #1000\ntick@300: -raise latest last",
        "signal: trace",
    )]);
    party.network.conditions.loss_percent = 100;
    party.until(|it| it.host.now() == 300);
    (party.network.conditions.loss_percent, party.fuel) = (0, 0);
    let before = party.guests[0].said().len();
    let heard = party.steps(2 * SECOND).guests[0].said().split_off(before);
    assert!(heard.len() < 80, "{} of 260 raises were sent", heard.len());
    assert_eq!(heard.last().unwrap(), "signal 1 from 0: last");
}

#[test]
fn what_an_outage_held_up_comes_without_overflowing_an_inbox() {
    let mut party = with_ada([raising("tick: -x3 raise wide $i", "signal: trace")]);
    party.network.conditions.loss_percent = 100;
    party.steps(SECOND).network.conditions.loss_percent = 0;
    let raised = party.host.now() as usize;
    party.fuel = 0;
    let joined_at =
        party.record().0.iter().find(|it| it.text.contains("joined")).unwrap().tick as usize;
    let ada = &mut party.steps(2 * SECOND).guests[0];
    assert_eq!(ada.said().len(), 3 * (raised - joined_at + 1));
    assert_lacks(&ada.host_said(Level::Trace), "shed");
}

#[test]
fn a_half_that_is_stuck_loses_its_own_deliveries_and_holds_up_nothing_else() {
    let server = "tick: -raise wide #8000\ntick@30: -spawn crate 1 2 3";
    let mut party = host([raising(server, "signal: sleep 9000").archetype("crate", CUBE)]);
    party.fuel = 0;
    party.join("ada");
    party.fuel = party.host.limits().step_fuel;
    for _ in 0..8 {
        // Raises pause, or they would pass what one connection carries.
        party.steps(2).fuel = 0;
        party.steps(3).fuel = party.host.limits().step_fuel;
    }
    party.fuel = 0;
    converge(&mut party);
    assert_has(
        &party.guests[0].host_said(Level::Warn),
        &["shed a signal for test:a", "its raiser needs the space"],
    );
    assert!(party.guests[0].outcome.is_none() && party.guests[0].session().reports()[0].sheds > 0);
}

#[test]
fn a_server_halfs_sound_plays_everywhere_by_each_machines_own_mix() {
    let it = Mod::new(A)
        .sound("lost", 0.1)
        .sound("bell", 0.1)
        .server("tick@40: play lost; play bell 0.5 music")
        .client("input@0: play bell")
        .input("go", &["key:f"]);
    let mut party: Party = Party::new(
        handheld([it.clone()]).config("audio.enabled = false"),
        Default::default(),
        None,
    );
    party.workshop = handheld([it.clone().without("lost.wav")]).config("audio.gain.music = 0.5");
    party.join("ada");
    party.workshop = handheld([it.clone()]);
    party.join("bo");
    party.workshop = handheld([it.file("lost.wav", wav(8000, 1, 16 * 8000))]);
    party.join("cy");
    tap(&mut party.steps(SECOND).guests[0]);
    party.steps(10);
    let played = |index: usize| {
        let recent = party.guests[index].joiner.platform.audio.recent();
        recent.map(|(path, play)| format!("{} {}", &path[16..], play.gain)).collect::<Vec<_>>()
    };
    assert_eq!(played(0), ["bell.wav 0.25", "bell.wav 1"]);
    assert_eq!(played(1), ["lost.wav 1", "bell.wav 0.5"]);
    assert_eq!(played(2), ["bell.wav 0.5"]);
    assert_eq!(party.platform.audio.recent().count(), 0);
    assert_has(&party.guests[0].host_said(Level::Warn), &["will be silent", "`lost`"]);
}

#[test]
fn a_raise_that_comes_while_a_joiners_halves_start_is_held_for_them() {
    let slow = Mod::new("test:b").client("init: sleep 500");
    let mut party = host([raising("join: -raise wide hello", "signal: trace"), slow]);
    party.join("ada");
    assert_eq!(party.steps(SECOND / 4).guests[0].said(), [""; 0]);
    assert_eq!(party.steps(SECOND).guests[0].said(), ["signal 0 from 0: hello"]);
}

#[test]
fn a_joiner_rebinds_their_own_controls() {
    let mut party = with_ada([Mod::new(A).client("input@0: log go").input("go", &["key:g"])]);
    let mut goes = |controls: &[_]| {
        let ada = &mut party.guests[0];
        ada.act(|session, platform, ada| session.rebind(platform, ada, "test:a/hook/go", controls));
        tap(ada);
        party.steps(2).guests[0].said().len()
    };
    assert_eq!([goes(&[]), goes(&["key:f".parse().unwrap()]), goes(&[])], [0, 1, 1]);
}
