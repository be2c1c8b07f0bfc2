//! The life of each session: connecting, loading, playing by the clock, and ending.

use std::net::SocketAddr;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{mem, panic};

use pipit_core::net::{Announcement, Parting, Role};
use pipit_core::{Control, Escaped, Loader, Progress, Resumer, Session};

use super::desktop::{Desktop, Terminal};
use super::input::{Input, Player};
use super::screen::Screen;
use super::sound::Speakers;
use super::source::Source;
use crate::args::{PlayArgs, host_level};
use crate::author::console::note;
use crate::error::Error;
use crate::net::{Token, UdpHost, UdpJoiner, guest_name};
use crate::run::join_idle;
use crate::save;

/// How long a frame goes on loading or stepping before it is drawn.
const WORK_PER_FRAME: Duration = Duration::from_millis(50);
/// After a longer stall the clock goes on from now, instead of racing to catch up.
const LAG_MAX: Duration = Duration::from_millis(250);

pub(super) struct Game {
    pub(super) desktop: Desktop,
    pub(super) player: Player,
    args: PlayArgs,
    source: Source,
    phase: Phase,
    /// Time that has passed, and that no tick has covered yet.
    lag: Duration,
    /// Until then a failure ends the command. Later it waits for the author to mend it.
    has_played: bool,
}

enum Phase {
    Connecting(JoinHandle<Result<(UdpJoiner, Announcement), Error>>),
    Loading(Box<Loader>),
    Resuming(Box<Resumer<'static>>),
    Playing(Box<Session>),
    /// There is no session until a file changes, for this reason.
    Stopped(String),
}

impl Game {
    pub(super) fn new(args: PlayArgs) -> Result<Self, Error> {
        let source = Source::open(&args)?;
        let mut desktop = Desktop {
            content: source.content(),
            log: Terminal::new(host_level().map_err(Error::Usage)?),
            physics: Default::default(),
            speakers: Speakers::default(),
            screen: Screen::default(),
            link: None,
        };
        if let Some(address) = args.host {
            let token = Token::from_environment()?;
            desktop.link = Some(Box::new(UdpHost::listen(address, token, &args.profile.limits)?));
        }
        let (player, phase) = (Player::default(), Phase::Stopped(String::new()));
        Ok(Self { desktop, player, args, source, phase, lag: Duration::ZERO, has_played: false })
    }

    /// Opens the speakers and starts the first session, once there is a window to play it in.
    pub(super) fn begin(&mut self) -> Result<(), Error> {
        self.desktop.speakers.open(self.source.options().config.audio_device.as_deref());
        self.start()
    }

    /// What to show while no session plays.
    pub(super) fn notice(&self) -> Option<String> {
        let loading = |it: Progress| Some(format!("loading… {} of {}", it.done, it.total));
        match &self.phase {
            Phase::Connecting(_) => Some("joining…".into()),
            Phase::Loading(loader) => loading(loader.progress()),
            Phase::Resuming(resumer) => loading(resumer.progress()),
            Phase::Playing(_) => None,
            Phase::Stopped(reason) => Some(reason.clone()),
        }
    }

    pub(super) fn input(&mut self, input: Input) {
        let session = if let Phase::Playing(it) = &mut self.phase { Some(&mut **it) } else { None };
        self.player.take(input, session, &mut self.desktop);
    }

    /// Does one frame's work, `elapsed` after the last.
    pub(super) fn advance(&mut self, elapsed: Duration) -> Result<(), Error> {
        let outcome = self.reload_if_changed().and_then(|()| self.work(elapsed.min(LAG_MAX)));
        self.desktop.log.printer.flush();
        outcome.or_else(|error| {
            self.stop(error.to_string());
            if !self.has_played {
                return Err(error);
            }
            note(format_args!("error: {error}"));
            Ok(())
        })
    }

    /// Writes the session to the file of `--save`, if one plays.
    pub(super) fn save(&mut self) -> Result<(), Error> {
        let (Some(path), Phase::Playing(session)) = (&self.args.saves.save, &mut self.phase) else {
            return Ok(());
        };
        let mut waits = save::waiting(session);
        while waits(session) {
            session.step(&mut self.desktop, session.limits().step_fuel);
        }
        save::write(path, session, &mut self.desktop)
    }

    /// Ends the session, which tells the other machines and clears the platform.
    pub(super) fn stop(&mut self, reason: String) {
        match mem::replace(&mut self.phase, Phase::Stopped(reason)) {
            Phase::Loading(loader) => loader.cancel(&mut self.desktop),
            Phase::Resuming(resumer) => resumer.cancel(&mut self.desktop),
            Phase::Playing(session) => session.end(&mut self.desktop),
            Phase::Connecting(_) | Phase::Stopped(_) => {}
        }
        if self.args.join.is_some() {
            self.desktop.link = None;
        }
        self.player.stand_up();
        self.desktop.log.printer.flush();
    }

    fn reload_if_changed(&mut self) -> Result<(), Error> {
        // A joiner's files must match its host's, so it is the host that says when.
        let is_ours = self.args.join.is_none() || matches!(self.phase, Phase::Stopped(_));
        if self.source.has_changed() && is_ours {
            self.restart("a file has changed, so the session starts again")?;
        }
        Ok(())
    }

    fn restart(&mut self, reason: &str) -> Result<(), Error> {
        self.stop(reason.into());
        note(reason);
        let saves = &mut self.args.saves;
        if saves.resume.take().is_some() && saves.save.take().is_some() {
            super::warn("it will not be saved, since it lacks what was played before the save");
        }
        self.source.refresh()?;
        self.desktop.content = self.source.content();
        self.start()
    }

    fn start(&mut self) -> Result<(), Error> {
        match (self.args.join, self.args.host) {
            (Some(host), _) => self.connect(host)?,
            (None, Some(_)) => self.load(Role::Host),
            (None, None) => self.load(Role::default()),
        }
        Ok(())
    }

    /// A host can take seconds to answer, and the window must keep drawing.
    fn connect(&mut self, host: SocketAddr) -> Result<(), Error> {
        let (token, limits) =
            (Token::to_join(host, Token::from_environment()?)?, self.args.profile.limits);
        self.phase = Phase::Connecting(thread::spawn(move || {
            let mut link = UdpJoiner::connect(host, token)?;
            link.greet(&limits).map(|announcement| (link, announcement))
        }));
        Ok(())
    }

    fn load(&mut self, role: Role) {
        let mut options = self.source.options();
        options.role = role;
        self.desktop.log.printer.lens = self.source.lens();
        self.phase = match self.source.resumed() {
            Some(file) => Phase::Resuming(file.save.resume(options).into()),
            None => Phase::Loading(Loader::new(options).into()),
        };
    }

    fn work(&mut self, elapsed: Duration) -> Result<(), Error> {
        let (desktop, until) = (&mut self.desktop, Instant::now() + WORK_PER_FRAME);
        match &mut self.phase {
            Phase::Connecting(thread) if thread.is_finished() => self.finish_connecting()?,
            Phase::Connecting(_) | Phase::Stopped(_) => {}
            Phase::Loading(_) | Phase::Resuming(_) => {
                while Instant::now() < until {
                    if let Some(session) = self.load_piece()? {
                        return self.seat_players(session);
                    }
                }
            }
            Phase::Playing(session) if session.is_over() => match session.parting() {
                // A host that reloads ends its session, and starts another at once.
                Some(Parting::Ended | Parting::Closed) if self.has_played => {
                    self.restart("the host ended the session, so this machine joins its next")?
                }
                Some(reason) => return Err(reason.into()),
                None => return Err(Error::Verdict("the session has lost its gamemode".into())),
            },
            Phase::Playing(session) => {
                self.player.act(session, desktop, elapsed.as_secs_f32());

                // Ticks keep their own rate, whatever the display's is.
                let limits = *session.limits();
                let period = Duration::from_secs(1) / limits.tick_rate;
                self.lag = (self.lag + elapsed).min(LAG_MAX);
                while self.lag >= period && Instant::now() < until {
                    self.lag -= period;
                    desktop.link.as_mut().map_or(Ok(()), |link| link.tend())?;
                    session.step(desktop, limits.step_fuel);
                }
                // A joiner's player is seated in one of those ticks.
                self.player.id = self.player.id.or(session.own_player());
                self.has_played |= self.player.id.is_some();
                desktop.screen.ease(elapsed.as_secs_f32());
                self.player.follow_body(session, &desktop.screen, elapsed.as_secs_f32());
            }
        }
        Ok(())
    }

    fn load_piece(&mut self) -> Result<Option<Session>, Error> {
        match (&mut self.phase, self.source.resumed()) {
            (Phase::Loading(loader), _) => Ok(loader.step(&mut self.desktop)?),
            (Phase::Resuming(resumer), Some(file)) => resumer
                .step(&mut self.desktop)
                .map_err(|error| file.explain(error, &self.args.profile.limits)),
            _ => Ok(None),
        }
    }

    fn finish_connecting(&mut self) -> Result<(), Error> {
        if let Phase::Connecting(thread) = mem::replace(&mut self.phase, Phase::Stopped("".into()))
        {
            let (link, announcement) =
                thread.join().unwrap_or_else(|it| panic::resume_unwind(it))?;
            self.desktop.link = Some(Box::new(link));
            self.load(Role::Joiner(announcement));
        }
        Ok(())
    }

    fn seat_players(&mut self, mut session: Session) -> Result<(), Error> {
        let (desktop, name) = (&mut self.desktop, self.args.name.clone());
        let is_own = |saved: &str| name.as_ref().is_none_or(|name| name == saved);
        let saved = session.local_players().find(|it| is_own(it.1)).map(|it| it.0);
        let seated = match (self.args.join, saved) {
            (Some(_), _) => session.enter(desktop, &name.unwrap_or_else(guest_name)).map(|()| None),
            (None, None) => {
                session.join(desktop, name.as_deref().unwrap_or("player"), None).map(Some)
            }
            (None, Some(player)) => {
                // No key that was down then will be heard to come up.
                Control::all()
                    .for_each(|control| session.set_control(desktop, player, control, false));
                Ok(Some(player))
            }
        };
        let idle = join_idle(&mut session, desktop, self.args.players);
        let savable = self
            .args
            .saves
            .save
            .as_ref()
            .map_or(Ok(()), |path| save::check(path, &session, desktop));
        self.phase = Phase::Playing(session.into());
        self.player.id = seated.map_err(|it| Error::Usage(format!("--name: {}", Escaped(it))))?;
        desktop.speakers.listener = self.player.id;
        idle.map_err(Error::from).and(savable)
    }
}
