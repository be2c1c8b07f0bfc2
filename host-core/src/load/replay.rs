//! Plays a recording's inputs again, and holds each event to the recorded one.

use alloc::{format, string::String, vec::Vec};

use super::Loader;
use super::error::LoadError;
use crate::base::save::HAS_SAVES;
use crate::base::text::Escaped;
use crate::base::{Control, Limits, PlayerId};
use crate::event::{Event, Log, transcript};
use crate::journal::{
    Command, Entries, Entry, Files, LEAVE_REASONS, Playback, Recording, aim_of, digest,
};
use crate::net::IS_BUILT;
use crate::options::Options;
use crate::platform::{Content, Heap, Platform, Services};
use crate::save::Save;
use crate::session::Session;

/// A recorded budget can be endless, and a changed mod can spin. This is about a minute.
const RUN_FUEL_MAX: u64 = 1 << 37;
/// A session takes more on a 64-bit desktop than on the device that recorded it.
const SUM_BYTES_MAX: u64 = Limits::DESKTOP.memory_bytes_max;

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
    /// A flight recorder has made it, and no content is given.
    #[error(
        "the recording holds only the last stretch of play, and none of the mods; give it their content"
    )]
    NeedsContent,
    /// It starts from a save, and this build lacks the feature `save`.
    #[error("the recording starts from a save, which this build cannot resume")]
    NeedsSaves,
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
        self.replay_under(self.options(), content, log, heap)
    }

    /// The same, while a probe watches.
    #[cfg(feature = "probes")]
    #[doc(hidden)]
    pub fn replay_probed(
        &self,
        probe: alloc::sync::Arc<dyn crate::platform::probe::Probe>,
        content: Option<&dyn Content>,
        log: &mut dyn Log,
        heap: Option<&dyn Heap>,
    ) -> Result<Replayed, ReplayError> {
        self.replay_under(Options { probe: Some(probe), ..self.options() }, content, log, heap)
    }

    /// As much of the mods' files as it holds.
    #[doc(hidden)]
    pub fn content(&self) -> impl Content {
        Files::new(self.entries())
    }

    fn replay_under(
        &self,
        options: Options,
        content: Option<&dyn Content>,
        log: &mut dyn Log,
        heap: Option<&dyn Heap>,
    ) -> Result<Replayed, ReplayError> {
        let command_in =
            |entry| if let Entry::Command(command) = entry { Some(command) } else { None };
        let mut commands = self.entries().filter_map(command_in).peekable();
        if commands.peek().is_none() && !self.is_whole() {
            return Err(ReplayError::NothingPlayed);
        }
        if content.is_none() && self.lacks_content() {
            return Err(ReplayError::NeedsContent);
        }
        let start = self.start().map_err(LoadError::from)?;
        let files = &Files::new(self.entries());
        let playback = &Playback::new(self.entries(), files);
        let (rest, is_whole) = (self.entries(), self.is_whole());
        let judge = Judge {
            log,
            playback,
            rest,
            is_whole,
            recorded_tick: 0,
            verdict: None,
            is_listening: start.is_none(),
        };
        let stand_in = &mut StandIn {
            content: content.unwrap_or(files),
            judge,
            parts: [playback; 5],
            heap,
            is_unplugged: false,
        };

        let mut session = match start {
            None => {
                let mut loader = Loader::charging(options, self.fuel_model());
                loader.sum_bytes_max = SUM_BYTES_MAX;
                loader.finish(stand_in)?
            }
            Some(_) if !HAS_SAVES => return Err(ReplayError::NeedsSaves),
            Some((save, rest)) => resume(&save, options, rest, stand_in)?,
        };
        stand_in.judge.check(session.now())?;
        for command in commands {
            perform(command, &mut session, stand_in);
            stand_in.is_unplugged = matches!(command, Command::Unplugged);
            stand_in.judge.check(session.now())?;
        }
        match stand_in.judge.next_recorded() {
            None => Ok(Replayed { session }),
            Some(_) => Err(ReplayError::Differs {
                tick: stand_in.judge.recorded_tick,
                difference: "the recording has an event that the replay lacks".into(),
            }),
        }
    }
}

/// `rest` is what follows the save. What came before it is no part of the stretch that is judged.
fn resume<'a>(
    save: &[u8],
    options: Options,
    rest: Entries<'a>,
    stand_in: &mut StandIn<'a>,
) -> Result<Session, LoadError> {
    let (mut resumer, playback) = (Save::open(save)?.resume(options), stand_in.judge.playback);
    resumer.loader.sum_bytes_max = SUM_BYTES_MAX;
    let session = loop {
        playback.is_resuming.set(resumer.has_loaded());
        if let Some(session) = resumer.step(stand_in)? {
            break session;
        }
    };
    playback.skip_to(rest);
    let judge = &mut stand_in.judge;
    (judge.rest, judge.recorded_tick, judge.is_listening) = (rest, session.now(), true);
    Ok(session)
}

fn perform(command: Command<'_>, session: &mut Session, stand_in: &mut dyn Platform) {
    match command {
        Command::Tick => session.tick(stand_in),
        Command::Run { fuel } => _ = session.run(stand_in, fuel.min(RUN_FUEL_MAX)),
        Command::RestartFailed => session.restart_failed(stand_in),
        Command::Join { name, user } => _ = session.join(stand_in, name, user),
        Command::Leave { player, reason } => session
            .leave(PlayerId(player), LEAVE_REASONS[usize::from(reason) % LEAVE_REASONS.len()]),
        Command::SetControl { player, control, is_down } => {
            if let Ok(control) = control.parse() {
                session.set_control(stand_in, PlayerId(player), control, is_down);
            }
        }
        Command::Rebind { player, hook, controls } => {
            let bound = Control::all().enumerate().filter(|(bit, _)| controls >> bit & 1 == 1);
            let controls: Vec<_> = bound.map(|(_, control)| control).collect();
            session.rebind(stand_in, PlayerId(player), hook, &controls);
        }
        Command::SetAim { player, aim } => session.set_aim(PlayerId(player), aim.map(aim_of)),
        Command::PressUse { player, aim } => {
            _ = session.press_use(stand_in, PlayerId(player), aim_of(aim))
        }
        Command::Place { player, feet } => {
            _ = session.place(stand_in, PlayerId(player), feet.into())
        }
        Command::Enter { name } if IS_BUILT => {
            _ = session.state.runner(&mut stand_in.services()).enter(name)
        }
        Command::Steer { player, direction } => {
            session.steer(stand_in, PlayerId(player), direction.into())
        }
        Command::SetCue(cue) => session.state.set_cue(cue),
        Command::PutOut { mod_id } => _ = session.put_out(stand_in, mod_id),
        Command::HangUp => session.state.runner(&mut stand_in.services()).hang_up(),
        Command::Enter { .. } | Command::Unplugged => {}
    }
}

struct StandIn<'a> {
    content: &'a dyn Content,
    judge: Judge<'a>,
    /// The physics, the audio, the screen, the transport and the game.
    parts: [&'a Playback<'a>; 5],
    is_unplugged: bool,
    heap: Option<&'a dyn Heap>,
}

impl Platform for StandIn<'_> {
    fn services(&mut self) -> Services<'_> {
        let [physics, audio, ui, transport, game] = &mut self.parts;
        let mut services = Services::new(self.content, &mut self.judge, physics, audio, ui);
        (services.heap, services.game) = (self.heap, Some(game as _));
        services.transport = (IS_BUILT && !self.is_unplugged).then_some(transport);
        services
    }
}

struct Judge<'a> {
    log: &'a mut dyn Log,
    playback: &'a Playback<'a>,
    rest: Entries<'a>,
    is_whole: bool,
    /// That of the last event that was taken from `rest`.
    recorded_tick: u64,
    verdict: Option<ReplayError>,
    /// False until a recording that starts from a save has resumed.
    is_listening: bool,
}

impl Judge<'_> {
    fn next_recorded(&mut self) -> Option<[u8; 4]> {
        self.rest.find_map(|entry| {
            self.recorded_tick += u64::from(matches!(entry, Entry::Command(Command::Tick)));
            if let Entry::Event(digest) = entry { Some(digest) } else { None }
        })
    }

    /// A recording that is cut short may lack the answers for its last call.
    fn check(&mut self, tick: u64) -> Result<(), ReplayError> {
        let is_past_the_cut = !self.is_whole && self.playback.has_run_out.get();
        let unanswered = self.playback.unanswered.get().filter(|_| !is_past_the_cut);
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
        if self.verdict.is_some() || self.playback.unanswered.get().is_some() {
            return;
        }
        self.log.event(event);
        let Some(replayed) = transcript::hash_of(event).filter(|_| self.is_listening).map(digest)
        else {
            return;
        };
        let instead = match self.next_recorded() {
            Some(recorded) if recorded == replayed => return,
            None if !self.is_whole => return,
            None => "no more events".into(),
            Some(_) if self.recorded_tick == event.tick => "another event".into(),
            Some(_) => format!("its next event at tick {}", self.recorded_tick),
        };
        let (tick, line) = (event.tick, Escaped(event.text()));
        let difference = format!(
            "{} has `{line}` in {}, where the recording has {instead}",
            event.speaker(),
            Escaped(event.realm)
        );
        self.verdict = Some(ReplayError::Differs { tick, difference });
    }
}
