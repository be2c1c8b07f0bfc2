use alloc::{vec, vec::Vec};

use super::*;

const WORLD_MAX: u64 = Limits::WORLD_QUEUE_MAX as u64;
const ROSTER_MAX: u64 = Limits::ROSTER_QUEUE_MAX as u64;
const ENTITY: EntityId = EntityId { index: 0, generation: 0 };

fn inbox(side: Side) -> Inbox {
    let mut hooks = Hooks::default();
    Hook::all().for_each(|hook| hooks.add(hook));
    Inbox::new(hooks, side).unwrap()
}

fn stamp(serial: u64) -> Stamp {
    Stamp { tick: 1, serial }
}

fn press(serial: u64) -> WorldEvent {
    let (stamp, player, point) = (stamp(serial), PlayerId(1), Vec3::ZERO);
    WorldEvent::Press { stamp, entity: ENTITY, archetype: 0, player, point, distance: 0.0 }
}

fn touch(serial: u64, ends: Option<u64>) -> WorldEvent {
    let (stamp, toucher, point) = (stamp(serial), Toucher::Map, Vec3::ZERO);
    WorldEvent::Touch { stamp, entity: ENTITY, archetype: 0, toucher, point, ends }
}

fn visit(serial: u64, player: u64, left: Option<LeaveReason>) -> RosterEvent {
    RosterEvent { stamp: stamp(serial), member: Member { id: PlayerId(player), user: None }, left }
}

fn signal(inbox: &mut Inbox, serial: u64) {
    let payload = crate::realm::Arena::new(0, crate::catalog::ShareSize::whole(0))
        .unwrap()
        .store(None, &[])
        .unwrap();
    let (source, home) = (crate::base::ModId(0), crate::base::RealmId::SERVER);
    let raise = Raise { stamp: stamp(serial), signal: 0, source, home, payload };
    inbox.signals.as_mut().unwrap().push_back(raise).unwrap();
}

fn offer(inbox: &mut Inbox, event: WorldEvent) -> (bool, Option<Queue>) {
    let Offered { is_taken, shed } = inbox.offer_world(event);
    (is_taken, shed)
}

/// The serial of everything that waits, in the order that it is taken.
fn drain(inbox: &mut Inbox) -> Vec<u64> {
    let serial = |due| match due {
        Due::Tick(stamp, _) => stamp.serial,
        Due::Signal(it) => it.stamp.serial,
        Due::Request(it) => it.asker.stamp.serial,
        Due::Roster(it) => it.stamp.serial,
        Due::Input(it) => it.stamp.serial,
        Due::World(it) => it.stamp().serial,
    };
    core::iter::from_fn(|| inbox.take_next()).map(serial).collect()
}

#[test]
fn a_server_half_takes_events_as_they_were_raised_and_then_the_tick() {
    let inbox = &mut inbox(Side::Server);
    inbox.offer_tick(stamp(1));
    inbox.offer_world(press(2));
    signal(inbox, 3);
    inbox.offer_roster(visit(4, 1, None)).unwrap();
    signal(inbox, 5);
    assert_eq!(drain(inbox), [2, 3, 4, 5, 1]);
    assert!(inbox.is_empty());
}

#[test]
fn a_client_half_takes_signals_before_older_input() {
    let inbox = &mut inbox(Side::Client);
    let edge = InputEdge { stamp: stamp(1), hook: 0, is_pressed: true };
    assert!(inbox.inputs.as_mut().unwrap().push_back(edge).is_ok());
    signal(inbox, 2);
    assert_eq!(drain(inbox), [2, 1]);
}

#[test]
fn a_tick_waits_for_eight_events_at_most() {
    let inbox = &mut inbox(Side::Server);
    (1..=10).for_each(|serial| signal(inbox, serial));
    inbox.offer_tick(stamp(99));
    assert_eq!(drain(inbox), [1, 2, 3, 4, 5, 6, 7, 8, 99, 9, 10]);
}

#[test]
fn a_tick_that_replaces_others_covers_their_time() {
    let inbox = &mut inbox(Side::Server);
    let dropped = [5, 6, 7].map(|tick| inbox.offer_tick(Stamp { tick, serial: tick }));
    assert_eq!(dropped, [false, true, true]);
    assert!(matches!(inbox.take_next(), Some(Due::Tick(Stamp { tick: 7, .. }, 3))));
}

#[test]
fn a_full_world_queue_sheds_presses_then_whole_touches_and_never_half_of_one() {
    let inbox = &mut inbox(Side::Server);
    let first = [touch(1, None), press(2), touch(3, Some(1))];
    for event in first.into_iter().chain((4..=WORLD_MAX).map(|it| touch(it, None))) {
        assert_eq!(offer(inbox, event), (true, None));
    }
    assert_eq!(offer(inbox, touch(100, None)), (true, Some(Queue::Presses)));
    assert_eq!(offer(inbox, touch(101, None)), (true, Some(Queue::Touches)));
    assert_eq!(offer(inbox, touch(102, None)), (true, None));
    // Only starts are left. A start is shed, and the end of a touch that has been heard waits.
    assert_eq!(offer(inbox, touch(103, None)), (false, Some(Queue::Touches)));
    assert_eq!(offer(inbox, touch(104, Some(0))), (false, None));
    assert_eq!(offer(inbox, touch(105, Some(4))), (true, Some(Queue::Touches)));
    assert_eq!(drain(inbox), (5..=WORLD_MAX).chain(100..=102).collect::<Vec<_>>());
}

#[test]
fn a_full_roster_queue_forgets_a_whole_visit_or_fails_its_half() {
    let inbox = &mut inbox(Side::Server);
    (1..=ROSTER_MAX).for_each(|it| assert!(inbox.offer_roster(visit(it, it, None)).unwrap()));
    assert!(matches!(inbox.offer_roster(visit(50, 50, None)), Err(Fault::RosterOverflow)));
    assert!(!inbox.offer_roster(visit(51, 1, Some(LeaveReason::Quit))).unwrap());
    assert!(inbox.offer_roster(visit(52, 2, Some(LeaveReason::Quit))).unwrap());
    assert!(inbox.offer_roster(visit(53, 53, None)).unwrap());
    assert_eq!(drain(inbox), [(3..=ROSTER_MAX).collect(), vec![53]].concat());
}
