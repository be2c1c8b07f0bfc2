//! A modified peer gains nothing, and costs the others nothing.

use pipit_core::math::Vec3;
use pipit_core::net::Parting;
use pipit_core::net::wire::{Answer, Bytes, Message, Motion, News, Note, Place, STRIDE, VERSION};
use pipit_core::platform::body;
use pipit_core::{LeaveReason, Level, Limits, PlayerId};
use pipit_tests::{Mod, Party, assert_has, assert_lacks};

use crate::rogue::{Rogue, frame};
use crate::support::*;

const ADA: PlayerId = PlayerId(1);
const EVE: PlayerId = PlayerId(2);

/// Ada plays honestly, and hears a signal in every tick.
fn arena() -> Party {
    let server = "init: -subscribe inner; -spawn button 0 1 -2; -spawn button 50 1 -2
        join@1: log ready
        tick: -raise wide _
        signal: trace
        request: trace
        interact: trace";
    with_ada([Mod::new(A)
        .signal("Wide", "CLIENTS")
        .signal("Inner", "SERVER_MODS")
        .request("Ask")
        .sound("bell", 0.1)
        .archetype("button", &format!("{CUBE}; interact = true"))
        .server(server)
        .client("init: -subscribe wide\nsignal: trace")])
}

/// Ada is still in, has the host's world, and has heard each raise since she came and no other.
#[track_caller]
fn assert_ada_lost_nothing(party: &mut Party) {
    let joined_at = party.record().0.iter().find(|it| it.text == "ready").unwrap().tick;
    let raised = (party.host.now() - joined_at + 1) as usize;
    party.fuel = 0;
    converge(party);
    assert_eq!(party.guests[0].outcome, None);
    assert_eq!(party.guests[0].said(), vec!["signal 0 from 0:"; raised]);
    assert_eq!(party.host.audit(), Ok(()));
}

#[track_caller]
fn assert_dropped(
    party: &mut Party,
    reason: Parting,
    misdeed: impl FnOnce(&mut Rogue, &mut Party),
) {
    let mut eve = Rogue::connect(party);
    eve.tell(party, &Message::Enter { name: "eve" });
    eve.steps(party, 2);
    misdeed(&mut eve, party);
    eve.steps(party, 2);
    assert_eq!(eve.parting, Some(reason));
    assert!(party.host_said(Level::Warn).last().unwrap().ends_with(&format!("(eve): {reason}")));
    assert_eq!(party.host.players().count(), 1);
}

#[test]
fn it_cannot_raise_answer_play_write_or_speak_for_another() {
    let (mut party, payload) = (arena(), Bytes(b"forged"));
    let index = party.host.body(ADA).unwrap().index;
    let place = Place { translation: [50.0; 3], rotation: None, scale: None };
    for message in [
        Message::Signal { tick: 1, serial: 1, signal: 0, source: 0, payload },
        Message::Signal { tick: 1, serial: 1, signal: 1, source: 0, payload },
        Message::Answer { ask: 1, answer: Answer::Given(payload) },
        Message::Sound { source: 0, sound: 0, bus: 0, volume: 1.0 },
        Message::World { index, news: News::Moved { tick: 1 << 40, place } },
        Message::World { index, news: News::Held(Some(2)) },
        Message::Joined { player: 1, name: "ada", is_you: true },
        Message::Left { player: 1, reason: LeaveReason::Kicked },
        Message::Enter { name: "mallory" },
    ] {
        assert_dropped(&mut party, Parting::Forbidden, |eve, party| eve.tell(party, &message));
    }
    let motion = Note::Motion(Motion { index, generation: 0, place });
    assert_dropped(&mut party, Parting::Forbidden, |eve, party| eve.note(party, Some(motion)));
    assert_eq!(party.said(), ["ready"]);
    assert_eq!(centre(&party.host, ADA).x, 0.0);
    assert_ada_lost_nothing(&mut party);
}

#[test]
fn it_cannot_pass_an_oversized_payload_or_bytes_that_mean_nothing() {
    let mut party = arena();
    let large = vec![0; Limits::HANDHELD.payload_bytes_max as usize + 1];
    let request = |request, payload| {
        frame(&Message::Request { ask: 1, asker: 0, request, payload: Bytes(payload) })
    };
    for (reason, stream) in [
        (Parting::Oversized, request(0, &large)),
        (Parting::Oversized, vec![0xff, 0xff, 0xff, 0x7f]),
        (Parting::Malformed, request(1, &[])),
        (Parting::Malformed, vec![0xff; 5]),
        (Parting::Malformed, vec![3, 0, 1, 0xff]),
    ] {
        assert_dropped(&mut party, reason, |eve, party| eve.stream(party, &stream));
    }
    for (reason, datagram) in [
        (Parting::Malformed, &[][..]),
        (Parting::Malformed, &[VERSION, 99]),
        (Parting::Version(9), &[9]),
    ] {
        assert_dropped(&mut party, reason, |eve, party| eve.send(party, datagram));
    }
    // A gap in its stream, a segment past the window or past the room, and an ack of what was never sent.
    for (numbers, offsets, acks) in [(0, 1, 0), (128, 0, 0), (1, 1 << 20, 0), (0, 0, 99)] {
        assert_dropped(&mut party, Parting::Malformed, |eve, party| {
            (eve.next, eve.ack.next) =
                ((eve.next.0 + numbers, eve.next.1 + offsets), eve.ack.next + acks);
            eve.stream(party, &[0]);
        });
    }
    assert_eq!(party.said(), ["ready"]);
    assert_ada_lost_nothing(&mut party);
}

#[test]
fn it_can_do_nothing_before_it_has_a_seat_and_its_name_stays_text() {
    let mut party = with_ada([]);
    for (reason, message) in [
        (Parting::Forbidden, Message::Press { eye: [0.0; 3], direction: [1.0; 3] }),
        (
            Parting::Forbidden,
            Message::Request { ask: 0, asker: 0, request: 0, payload: Bytes(&[]) },
        ),
        (Parting::Name, Message::Enter { name: "ada" }),
        (Parting::Name, Message::Enter { name: "x\n0 error host server \x1b[2J" }),
        (Parting::Name, Message::Enter { name: &"x".repeat(65) }),
    ] {
        let mut eve = Rogue::connect(&mut party);
        eve.tell(&mut party, &message);
        eve.steps(&mut party, 2);
        assert_eq!(eve.parting, Some(reason));
    }
    assert_lacks(&party.host_said(Level::Trace), "\x1b");
    assert_eq!(party.host.players().count(), 1);
}

#[test]
fn it_walks_no_faster_than_a_body_does() {
    let mut party = with_ada([]);
    let mut eve = Rogue::enter(&mut party);
    let stride = body::WALK_SPEED / SECOND as f32;
    for tick in 1..=SECOND as i32 {
        let before = centre(&party.host, EVE);
        let claim = if tick < 50 { [tick * 100 * STRIDE; 2] } else { [i32::MIN + tick, i32::MAX] };
        (0..5).for_each(|_| eve.note(&mut party, Some(Note::Walk(claim))));
        eve.steps(&mut party, 1);
        let step = Vec3 { y: 0.0, ..centre(&party.host, EVE) - before }.length();
        assert!(
            step <= stride * 1.001 && (tick >= 50 || step > stride * 0.99),
            "{step} m in tick {tick}"
        );
    }
    // Nor can it bank distance for later.
    eve.steps(&mut party, SECOND / 2 + 1);
    let rest = centre(&party.host, EVE);
    eve.steps(&mut party, 5);
    assert_eq!(centre(&party.host, EVE), rest);
}

#[test]
fn it_presses_only_within_reach_and_ten_times_a_second_and_asks_only_as_itself() {
    let mut party = arena();
    let mut eve = Rogue::enter(&mut party);
    let ahead = [0.0, 0.0, -1.0];
    for (eye, direction) in [
        ([50.0, 1.0, 0.0], ahead),
        ([0.0, 1.0, 0.0], [50.0, 0.0, -2.0]),
        ([f32::NAN; 3], ahead),
        ([0.0, 1.0, 0.0], [f32::INFINITY; 3]),
    ] {
        eve.tell(&mut party, &Message::Press { eye, direction });
        eve.steps(&mut party, 7);
    }
    assert_eq!(party.said(), ["ready"]);

    let presses = frame(&Message::Press { eye: [0.0, 1.0, 0.0], direction: ahead }).repeat(8);
    for _ in 0..SECOND {
        eve.stream(&mut party, &presses);
        eve.steps(&mut party, 1);
    }
    eve.tell(&mut party, &Message::Request { ask: 1, asker: 0, request: 0, payload: Bytes(b"hi") });
    eve.steps(&mut party, 1);
    let said = party.said();
    assert_eq!(said.iter().filter(|line| line.starts_with("interact by 2")).count(), 10);
    assert_eq!(said[11..], ["request 0 from 2: hi"]);
}

#[test]
fn one_that_floods_is_dropped_and_one_that_asks_without_end_only_waits() {
    let mut party = arena();
    let mut eve = Rogue::enter(&mut party);
    eve.stream(
        &mut party,
        &frame(&Message::Request { ask: 1, asker: 0, request: 0, payload: Bytes(&[]) })
            .repeat(2000),
    );
    eve.steps(&mut party, 3);
    assert_eq!(party.said().len(), 1 + 3 * Limits::PEER_MESSAGES_PER_TICK_MAX);

    for _ in 0..10 {
        (0..400).for_each(|_| eve.note(&mut party, None));
        eve.steps(&mut party, 1);
    }
    assert_eq!(eve.parting, Some(Parting::Flood));
    assert_has(&party.host_said(Level::Warn), &["(eve)", "600 datagrams a second"]);
    assert_ada_lost_nothing(&mut party);
}

#[test]
fn one_that_stalls_is_dropped() {
    let mut party = arena();
    let mut eve = Rogue::enter(&mut party);
    eve.confirms = false;
    eve.steps(&mut party, 9 * SECOND);
    assert_eq!(eve.parting, None);
    eve.steps(&mut party, 2 * SECOND);
    assert_eq!(eve.parting, Some(Parting::Stalled));
    assert_has(&party.host_said(Level::Warn), &["(eve)", "stalled"]);
    assert_ada_lost_nothing(&mut party);
}

#[test]
fn a_peer_that_talks_and_takes_no_seat_loses_its_connection() {
    let mut party = crate::support::host([]);
    let mut eve = Rogue::connect(&mut party);
    let mut linger = |seconds| {
        for _ in 0..seconds {
            eve.note(&mut party, None);
            eve.steps(&mut party, 60);
        }
        eve.parting
    };
    assert_eq!(linger(Limits::PEER_LOAD_SECONDS - 1), None);
    assert_eq!(linger(2), Some(Parting::Unseated));
}
