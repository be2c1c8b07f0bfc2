//! Plays a recording's inputs again, and holds each event to the recorded one.

use alloc::{format, string::String, vec::Vec};

use super::answers::Answers;
use super::entry::{self, Call, Entry, LEAVE_REASONS, aim_of};
use super::files::Files;
use super::{Entries, Recording, settings};
use crate::platform::{Content, Heap, Log, Platform, Services};
use crate::{Control, Event, Limits, LoadError, Loader, PlayerId, Session, transcript};

/// A recorded budget can be endless, and a changed mod can spin. This is about a minute.
const RUN_FUEL_MAX: u64 = 1 << 37;

/// A replay in which every event was the recorded one.
#[non_exhaustive]
pub struct Replayed {
    /// The session, as it was when the recording ended.
    pub session: Session,
}

/// Why a replay did not go as the recording did.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The session did not load.
    #[error("{0}")]
    Load(#[from] LoadError),
    /// The recording stops before its session has loaded.
    #[error("the recording ends while its session is loading, so there is nothing to replay")]
    NothingPlayed,
    /// The first difference.
    #[error("the replay differs at tick {tick}: {difference}")]
    #[non_exhaustive]
    Differs {
        /// When.
        tick: u64,
        /// What the replay did instead. A mod's text in it is escaped.
        difference: String,
    },
}

impl Recording<'_> {
    /// Plays it again, and gives its events to `log` up to the first that differs.
    ///
    /// `content` stands in for the recorded files, to try changed mods on the same inputs. With a
    /// `heap`, the session is held to the desktop profile's memory, whatever the recording claims.
    pub fn replay(
        &self,
        content: Option<&dyn Content>,
        log: &mut dyn Log,
        heap: Option<&dyn Heap>,
    ) -> Result<Replayed, ReplayError> {
        let call_in = |entry| if let Entry::Call(call) = entry { Some(call) } else { None };
        let mut calls = self.entries().filter_map(call_in).peekable();
        if calls.peek().is_none() && !self.is_whole {
            return Err(ReplayError::NothingPlayed);
        }
        let files = &Files::new(self.entries());
        let answers = &Answers::new(self.entries(), files);
        let (rest, is_whole) = (self.entries(), self.is_whole);
        let judge = Judge { log, answers, rest, is_whole, recorded_tick: 0, verdict: None };
        let stage =
            &mut Stage { content: content.unwrap_or(files), judge, parts: [answers; 3], heap };

        let mut options = settings::options(self.entries());
        // A session takes more on a 64-bit desktop than on the device that recorded it.
        options.limits.memory_bytes_max = Limits::DESKTOP.memory_bytes_max;
        let mut session = Loader::new(options).finish(stage)?;
        stage.judge.check(0)?;
        for call in calls {
            perform(call, &mut session, stage);
            stage.judge.check(session.now())?;
        }
        match stage.judge.next_recorded() {
            None => Ok(Replayed { session }),
            Some(_) => Err(ReplayError::Differs {
                tick: stage.judge.recorded_tick,
                difference: "the recording has an event that the replay lacks".into(),
            }),
        }
    }
}

fn perform(call: Call<'_>, session: &mut Session, stage: &mut dyn Platform) {
    match call {
        Call::Tick => session.tick(stage),
        Call::Run { fuel } => _ = session.run(stage, fuel.min(RUN_FUEL_MAX)),
        Call::RestartFailed => session.restart_failed(stage),
        Call::Join { name, user } => _ = session.join(stage, name, user),
        Call::Leave { player, reason } => session
            .leave(PlayerId(player), LEAVE_REASONS[usize::from(reason) % LEAVE_REASONS.len()]),
        Call::SetControl { player, control, is_down } => {
            if let Ok(control) = control.parse() {
                session.set_control(stage, PlayerId(player), control, is_down);
            }
        }
        Call::Rebind { player, hook, controls } => {
            let bound = Control::all().enumerate().filter(|(bit, _)| controls >> bit & 1 == 1);
            let controls: Vec<_> = bound.map(|(_, control)| control).collect();
            session.rebind(stage, PlayerId(player), hook, &controls);
        }
        Call::SetAim { player, aim } => session.set_aim(PlayerId(player), aim.map(aim_of)),
        Call::PressUse { player, aim } => {
            _ = session.press_use(stage, PlayerId(player), aim_of(aim))
        }
        Call::Place { player, feet } => _ = session.place(stage, PlayerId(player), feet.into()),
    }
}

struct Stage<'a> {
    content: &'a dyn Content,
    judge: Judge<'a>,
    /// The physics, the audio and the screen.
    parts: [&'a Answers<'a>; 3],
    heap: Option<&'a dyn Heap>,
}

impl Platform for Stage<'_> {
    fn services(&mut self) -> Services<'_> {
        let [physics, audio, ui] = &mut self.parts;
        let mut services = Services::new(self.content, &mut self.judge, physics, audio, ui);
        services.heap = self.heap;
        services
    }
}

struct Judge<'a> {
    log: &'a mut dyn Log,
    answers: &'a Answers<'a>,
    rest: Entries<'a>,
    is_whole: bool,
    /// That of the last event that was taken from `rest`.
    recorded_tick: u64,
    verdict: Option<ReplayError>,
}

impl Judge<'_> {
    fn next_recorded(&mut self) -> Option<[u8; 4]> {
        self.rest.find_map(|entry| {
            self.recorded_tick += u64::from(matches!(entry, Entry::Call(Call::Tick)));
            if let Entry::Event(digest) = entry { Some(digest) } else { None }
        })
    }

    /// A recording that is cut short may lack the answers for its last call.
    fn check(&mut self, tick: u64) -> Result<(), ReplayError> {
        let is_past_the_cut = !self.is_whole && self.answers.has_run_out.get();
        let unanswered = self.answers.unanswered.get().filter(|_| !is_past_the_cut);
        let strayed = unanswered.map(|question| ReplayError::Differs {
            tick,
            difference: format!("it {question} where the recorded session did something else"),
        });
        self.verdict.take().or(strayed).map_or(Ok(()), Err)
    }
}

impl Log for Judge<'_> {
    fn event(&mut self, event: &Event<'_>) {
        // What follows a made-up answer never happened.
        if self.verdict.is_some() || self.answers.unanswered.get().is_some() {
            return;
        }
        self.log.event(event);
        let Some(digest) = transcript::hash_of(event).map(entry::digest) else { return };
        let instead = match self.next_recorded() {
            Some(recorded) if recorded == digest => return,
            None if !self.is_whole => return,
            None => "no more events".into(),
            Some(_) if self.recorded_tick == event.tick => "another event".into(),
            Some(_) => format!("its next event at tick {}", self.recorded_tick),
        };
        let (tick, line) = (event.tick, crate::Escaped(event.text()));
        let difference = format!(
            "{} has `{line}` in {}, where the recording has {instead}",
            event.speaker(),
            crate::Escaped(event.realm)
        );
        self.verdict = Some(ReplayError::Differs { tick, difference });
    }
}
