//! Resuming: an ordinary load, and then the steps that put a save in the place of what it made.

use alloc::{boxed::Box, format, string::String, string::ToString};
use core::mem;

use pipit_interp::room::NoRoom;

use super::draft::Draft;
use super::fingerprint::{fingerprint, hash_half, hash_sounds};
use super::{LoadError, Loader, Progress};
use crate::base::save::{Flaw, Got, Known, Reader};
use crate::base::{Limits, Side};
use crate::journal::{Pen, recording};
use crate::options::Options;
use crate::platform::{AssetError, Platform, Services, ensure_room};
use crate::run::State;
use crate::save::{Identity, ModPrint, ResumeError, Save};
use crate::session::Session;

/// The platform is told of this many entities in one piece.
const ENTITIES_PER_PIECE: u32 = 256;

/// Loads a session's content, and puts the session back as a [`Save`] has it, one bounded piece at a time.
pub struct Resumer<'a> {
    pub(super) loader: Loader,
    /// Once the loader is done.
    session: Option<Session>,
    restoring: Restoring<'a>,
}

struct Restoring<'a> {
    save: Save<'a>,
    from: Reader<'a>,
    next: Piece,
    done: u32,
}

/// In order.
#[derive(Clone, Copy)]
enum Piece {
    Limits,
    Roster,
    /// By its place among those of this machine.
    Realm(usize),
    /// By its realm's place, and its own there.
    Guest(usize, u16),
    World,
    /// From this index on.
    Show(u32),
    Platform,
    Done,
}

impl<'a> Save<'a> {
    /// A resumer that has done nothing yet. The options must give the limits, mods, map and gamemode
    /// that it was saved with. Its seed is its own, and the session can be saved again.
    pub fn resume(self, mut options: Options) -> Resumer<'a> {
        options.make_savable();
        let mut loader = Loader::new(options);
        loader.draft.is_resuming = true;
        Resumer { loader, session: None, restoring: Restoring::new(self) }
    }

    /// Puts a session of the same content back as this has it, without compiling it again. That is for
    /// the simulator and the fuzzer: the content must have no map and no scene, and after an error the
    /// session is good for nothing but another try.
    #[doc(hidden)]
    pub fn resume_over(
        self,
        session: Session,
        platform: &mut dyn Platform,
    ) -> (Session, Result<(), LoadError>) {
        const ROOMY: &str = "a test has the memory for it";
        let (mut session, services) = (
            Session { state: session.state.renewed().expect(ROOMY), ..session },
            &mut platform.services(),
        );
        services
            .physics
            .open(&session.state.catalog.capacity)
            .and_then(|()| services.physics.load_map(None, services.content))
            .expect(ROOMY);
        let (mut restoring, limits) =
            (Restoring::new(self), session.state.identity.as_ref().map(|it| it.limits));
        let mut outcome = restoring.compare_limits(&limits.unwrap_or_default());
        while outcome.is_ok() && !matches!(restoring.next, Piece::Done) {
            outcome = restoring.restore_piece(&mut session.state, services);
        }
        (session, outcome)
    }
}

impl Resumer<'_> {
    /// Does one piece, and gives the session after the last. After an error the platform is as
    /// [`cancel`](Self::cancel) leaves it.
    pub fn step(&mut self, platform: &mut dyn Platform) -> Result<Option<Session>, LoadError> {
        if let Err(error) = self.perform(platform) {
            (self.session, self.restoring.next) = (None, Piece::Done);
            platform.services().clear();
            return Err(error);
        }
        let mut session = self.session.take_if(|_| matches!(self.restoring.next, Piece::Done));
        if let Some(session) = &mut session {
            recording(
                platform,
                &mut *session.state,
                |state, pen: &Pen<'_>| state.record_save(pen),
                |_, _| {},
            );
        }
        Ok(session)
    }

    /// Does every piece that is left.
    pub fn finish(mut self, platform: &mut dyn Platform) -> Result<Session, LoadError> {
        loop {
            if let Some(session) = self.step(platform)? {
                return Ok(session);
            }
        }
    }

    /// Gives up, and has the platform forget what it loaded.
    pub fn cancel(self, platform: &mut dyn Platform) {
        self.loader.cancel(platform);
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        let (Progress { done, total }, Restoring { done: restored, next, .. }) =
            (self.loader.progress(), &self.restoring);
        Progress {
            done: done + restored,
            total: total + restored + u32::from(!matches!(next, Piece::Done)),
        }
    }

    pub(super) fn has_loaded(&self) -> bool {
        self.session.is_some()
    }

    fn perform(&mut self, platform: &mut dyn Platform) -> Result<(), LoadError> {
        match (self.restoring.next, &mut self.session) {
            (Piece::Done, _) => Err(LoadError::Finished),
            (Piece::Limits, _) if self.loader.draft.is_joiner() => Err(ResumeError::Differs(
                "this machine joins another's, and so has none to resume".into(),
            )
            .into()),
            (Piece::Limits, _) => self.restoring.compare_limits(&self.loader.draft.options.limits),
            (_, None) => self.loader.step(platform).map(|session| self.session = session),
            (_, Some(session)) => {
                self.restoring.restore_piece(&mut session.state, &mut platform.services())
            }
        }
    }
}

impl<'a> Restoring<'a> {
    fn new(save: Save<'a>) -> Self {
        let known = Known { now: 0, mods: 0, signals: 0, requests: 0, archetypes: 0 };
        Self { save, from: Reader { rest: save.session, known }, next: Piece::Limits, done: 0 }
    }

    fn compare_limits(&mut self, limits: &Limits) -> Result<(), LoadError> {
        let difference = Identity::compare_limits(limits, &mut self.from);
        self.go_on(difference, Piece::Roster)
    }

    fn restore_piece(
        &mut self,
        state: &mut State,
        services: &mut Services<'_>,
    ) -> Result<(), LoadError> {
        // Messages and boxes cannot be refused.
        ensure_room(0)?;
        let (from, realm_at) =
            (&mut self.from, |state: &State, place| state.realms.local().nth(place));
        let (outcome, next) = match self.next {
            Piece::Limits | Piece::Done => return Err(LoadError::Finished),
            Piece::Roster => {
                let difference = restore_roster(state, from);
                return self.go_on(difference, Piece::Realm(0));
            }
            Piece::Realm(place) => match realm_at(state, place) {
                Some(realm) => (
                    state.realms.restore_realm(&state.catalog, realm, from),
                    Piece::Realm(place + 1),
                ),
                None => (state.runner(services).link_restored(), Piece::Guest(0, 0)),
            },
            Piece::Guest(place, index) => match realm_at(state, place)
                .map(|realm| realm.half(index))
            {
                Some(id) if state.realms.has(id) => {
                    (state.runner(services).restore_guest(id, from), Piece::Guest(place, index + 1))
                }
                Some(_) => (Ok(()), Piece::Guest(place + 1, 0)),
                None => (Ok(()), Piece::World),
            },
            Piece::World => (state.runner(services).restore_world(from), Piece::Show(0)),
            Piece::Show(first) => {
                let end = first + ENTITIES_PER_PIECE;
                let next = if end < state.world.entities.span() {
                    Piece::Show(end)
                } else {
                    Piece::Platform
                };
                (state.runner(services).show_world(first..end), next)
            }
            Piece::Platform => {
                let runner = &mut state.runner(services);
                runner.resume_platform(self.save.physics, self.save.game).map_err(|cause| {
                    match cause {
                        AssetError::Refused(cause) => ResumeError::Platform(cause).into(),
                        AssetError::OutOfMemory => {
                            LoadError::PlatformMemory("its part of the save".into())
                        }
                    }
                })?;
                runner.restart_interrupted();
                (Ok(()), Piece::Done)
            }
        };
        self.go_on(outcome.map(|()| None), next)
    }

    /// `outcome` has how the save differs from this session, if it does.
    fn go_on(&mut self, outcome: Got<Option<String>>, next: Piece) -> Result<(), LoadError> {
        (self.next, self.done) = (next, self.done + 1);
        match outcome {
            Ok(None) => Ok(()),
            Ok(Some(difference)) => Err(ResumeError::Differs(difference).into()),
            Err(Flaw::Unsound) => {
                Err(ResumeError::Unsound(self.save.offset_of(self.from.rest)).into())
            }
            Err(Flaw::Heap(no_room)) => Err(no_room.into()),
        }
    }
}

fn restore_roster(state: &mut State, from: &mut Reader<'_>) -> Got<Option<String>> {
    from.known = state.known();
    if let Some(difference) = state.identity.as_ref().ok_or(Flaw::Unsound)?.compare_content(from)? {
        return Ok(Some(difference));
    }
    let odd = state.restore_roster(from)?;
    Ok(odd
        .map(|it| format!("the {} half of `{}` loads in only one of the two", it.side, it.mod_id)))
}

impl Draft {
    /// Hashes a mod, in a session that can be saved.
    pub(super) fn identify(&mut self, services: &Services<'_>, index: usize) -> Result<(), NoRoom> {
        if self.options.is_savable() {
            let (installed, limits) = (&self.mods[index], &self.options.limits);
            self.prints.push(ModPrint {
                id: installed.id.clone(),
                version: installed.manifest.version.to_string(),
                fingerprint: fingerprint(services, installed, limits)?,
                server_half: hash_half(services, installed, Side::Server, limits)?,
                sounds: hash_sounds(services.content, installed),
            });
        }
        Ok(())
    }

    pub(super) fn keep_identity(&mut self) -> Result<(), NoRoom> {
        if self.options.is_savable() {
            let (limits, mods) = (self.options.limits, mem::take(&mut self.prints));
            let identity =
                Identity { limits, map: self.map.clone(), gamemode: self.gamemode.clone(), mods };
            self.state().keep_identity(Box::new(identity))?;
        }
        Ok(())
    }
}
