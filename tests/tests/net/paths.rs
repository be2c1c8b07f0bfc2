//! A connection sends what its path carries, and the machines keep one time.

use pipit_core::Level;
use pipit_core::platform::PeerId;
use pipit_reference::Conditions;
use pipit_tests::{Mod, Party};

use crate::support::*;

#[test]
fn five_hundred_bytes_a_tick_cross_a_bad_network_whole() {
    for seed in 0..3 {
        let mut workshop = handheld([beacon(A, 500)]);
        workshop.options.seed = seed;
        let mut party: Party = Party::new(workshop, bad(), None);
        party.join("ada");
        party.steps(20 * SECOND);
        assert_eq!(party.host_said(Level::Warn), [""; 0]);
        let heard = hearings(party.guests[0].record(), A);
        assert!(assert_unbroken(&heard) < 4 * u64::from(SECOND) && heard.len() > 1000);
    }
}

#[test]
fn a_sender_with_too_much_to_say_fills_a_narrow_path_and_no_more() {
    for (bytes_per_tick, delay_ticks) in [(200, 3), (1000, 12), (2500, 1)] {
        let mut narrow = Conditions::default();
        (narrow.bytes_per_tick, narrow.delay_ticks) = (bytes_per_tick.try_into().ok(), delay_ticks);
        let flood =
            Mod::new("test:z").signal("Wide", "CLIENTS").server("tick: -x5 raise wide #1000");
        let mut party: Party = Party::new(handheld([beacon(A, 10), flood]), narrow, None);
        party.join("ada");
        let sent = |party: &Party| party.network.traffic(PeerId(1))[0].bytes;
        // On the narrowest path, what went too fast in the first second takes long to catch up.
        let before = sent(party.steps(15 * SECOND));
        let percent = (sent(party.steps(10 * SECOND)) - before) / u64::from(6 * bytes_per_tick);
        let age = assert_unbroken(&hearings(party.guests[0].record(), A)[15 * SECOND as usize..]);
        println!("{bytes_per_tick} bytes a tick: {percent}% used, and signals wait {age} ticks");
        assert!((70..=101).contains(&percent) && age < 60);
    }
}

#[test]
fn the_longest_delay_plays_with_as_much_jitter() {
    for jitter_ticks in [0, 4 * SECOND] {
        let mut far = Conditions::default();
        (far.delay_ticks, far.jitter_ticks) = (4 * SECOND, jitter_ticks);
        let mut party: Party = Party::new(handheld([beacon(A, 10)]), far, None);
        party.connect("ada", None);
        party.steps(70 * SECOND);
        assert_eq!(party.guests[0].outcome, None);
        assert_unbroken(&hearings(party.guests[0].record(), A));
    }
}

#[test]
fn after_its_host_has_stood_still_a_joiner_comes_back_to_its_tick() {
    let mut party = with_ada([beacon(A, 1)]);
    (0..3 * SECOND).for_each(|_| party.step_guests());
    let heard = hearings(party.steps(8 * SECOND).guests[0].record(), A);
    assert!(assert_unbroken(&heard) > 170);
    let [raised, now] = *heard.last().unwrap();
    assert!(now - raised <= 2, "{} ticks old", now - raised);
}
