//! A flight recorder holds the last stretch of play, however long the session is.

use pipit_core::platform::{FlightRecorder, Platform};
use pipit_core::{Loader, Recording, ReplayError, Save, Session};
use pipit_reference::{MemoryContent, Reference};
use pipit_tests::{Mod, Record, Tape, Workshop};

use crate::support::*;

struct Flight {
    session: Session,
    platform: Reference<MemoryContent, Record>,
    recorder: FlightRecorder<Vec<u8>>,
}

fn workshop(more: &str) -> Workshop {
    let script = format!("tick: random; -raycast 0 9 0 0 -1 0 20\n{more}");
    Workshop::of([Mod::new(A).server(&script).client("input: trace").input("go", &["key:f"])])
}

impl Flight {
    fn new(Workshop { content, options }: Workshop, bytes: usize) -> Self {
        let mut platform = Reference::new(content, Record::default(), &options.limits);
        let mut recorder = FlightRecorder::new(vec![0; bytes]);
        let recorded = &mut platform.services().with_journal(&mut recorder);
        let mut session = Loader::new(options).finish(recorded).unwrap();
        session.join(recorded, "ada", None).unwrap();
        Self { session, platform, recorder }
    }

    fn step(&mut self) {
        let Self { session, platform, recorder } = self;
        let recorded = &mut platform.services().with_journal(recorder);
        let (ada, now) = (session.local_players().next().unwrap().0, session.now());
        session.set_control(recorded, ada, "key:f".parse().unwrap(), now % 7 == 0);
        session.step(recorded, session.limits().step_fuel);
    }

    fn written(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.recorder.write_out(&mut |piece| bytes.extend(piece)).then_some(bytes)
    }

    /// Gives how many ticks the replay has lines for.
    #[track_caller]
    fn assert_replays(&mut self) -> u64 {
        let (bytes, mut log) = (self.written().unwrap(), Record::default());
        let replayed =
            Recording::open(&bytes).unwrap().replay(Some(&self.platform.content), &mut log, None);
        assert_eq!(replayed.unwrap().session.transcript(), self.session.transcript());
        let lines = Vec::from_iter(log.0.into_iter().filter(|line| line.tick > 0));
        assert!(self.platform.log().0.ends_with(&lines));
        self.session.now() - lines.first().map_or(self.session.now(), |line| line.tick)
    }
}

#[test]
fn it_replays_up_to_a_failure_after_going_round_many_times() {
    let mut flight = Flight::new(workshop("tick@3000: panic on purpose"), 48 << 10);
    flight.assert_replays();
    for tick in 1..=3000 {
        flight.step();
        assert!(flight.written().is_some_and(|bytes| bytes.len() < 49 << 10), "tick {tick}");
        if tick % 600 == 0 {
            assert!((100..1000).contains(&flight.assert_replays()), "tick {tick}");
        }
    }
    assert_eq!(flight.session.reports()[0].failures, 1);
    let bytes = flight.written().unwrap();
    let bare = Recording::open(&bytes).unwrap().replay(None, &mut Record::default(), None);
    assert_eq!(bare.err(), Some(ReplayError::NeedsContent));
}

#[test]
fn it_changes_nothing_and_one_that_is_too_small_writes_nothing() {
    let transcripts = [0, 100, 3000, 1 << 20].map(|bytes| {
        let mut flight = Flight::new(workshop(""), bytes);
        (0..50).for_each(|_| flight.step());
        assert_eq!(flight.written().is_some(), bytes > 3000);
        flight.session.transcript()
    });
    assert_eq!(transcripts, [transcripts[0]; 4]);
}

#[test]
fn the_recording_of_a_resumed_session_starts_from_its_save_and_needs_no_other_file() {
    let (workshop, tape) = (workshop("").savable(), Tape::default());
    let bytes = workshop.clone().start().steps(20).save();
    let platform =
        &mut Reference::new(workshop.content, Record::default(), &workshop.options.limits);
    platform.journal = Some(Box::new(tape.clone()));
    let mut session =
        Save::open(&bytes).unwrap().resume(workshop.options).finish(platform).unwrap();
    (0..20).for_each(|_| _ = session.step(platform, 1 << 30));
    session.end(platform);
    let (bytes, mut log) = (tape.0.lock().unwrap(), Record::default());
    let replayed = Recording::open(&bytes).unwrap().replay(None, &mut log, None).unwrap();
    assert!(replayed.session.now() == 40 && log.0 == platform.log().0);
}
