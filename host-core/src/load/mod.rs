//! Loading a session, one bounded piece at a time.

mod assets;
mod draft;
mod error;
pub mod inspect;
mod memory;
mod options;
mod program;
#[cfg(feature = "net")]
mod remote;
mod settle;
mod subject;

use alloc::{boxed::Box, collections::VecDeque, string::String};

use assets::Declared;
use draft::Draft;
pub use error::LoadError;
pub use memory::MemorySum;
use memory::Part;
pub use options::Options;

use crate::catalog::ModId;
use crate::journal::{Pen, recording};
use crate::platform::{AssetError, Change, Platform, Services, ensure_room};
use crate::{Session, Side};

/// How far a [`Loader`] has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Pieces that are done.
    pub done: u32,
    /// Pieces that are known of. It rises as the content is read.
    pub total: u32,
}

/// One call's worth of loading. None reads more than one mod, or loads more than one asset or half.
enum Piece {
    Scan,
    Read(String),
    Enable,
    OpenWorld,
    Map,
    Asset(usize, Declared),
    Admit(usize),
    Settle,
    Compile(ModId, Side),
    Build,
    Boot(u16),
    Weigh(u16),
    WeighRealm,
    #[cfg(feature = "net")]
    Connect,
}

/// Reads, checks and compiles a session's content. No hook runs until the session does.
pub struct Loader {
    pieces: VecDeque<Piece>,
    done: u32,
    draft: Box<Draft>,
    session: Option<Session>,
    sum: MemorySum,
}

impl Loader {
    /// A loader that has done nothing yet. Content is read by [`step`](Self::step).
    pub fn new(options: Options) -> Self {
        Self {
            pieces: [Piece::Scan].into(),
            done: 0,
            session: None,
            sum: MemorySum::new(&options.limits),
            draft: Box::new(Draft::new(options)),
        }
    }

    /// Does one piece, and gives the session after the last. After an error the platform is as
    /// [`cancel`](Self::cancel) leaves it.
    pub fn step(&mut self, platform: &mut dyn Platform) -> Result<Option<Session>, LoadError> {
        #[cfg(feature = "net")]
        if self.draft.is_networked() && platform.services().journal.is_some() {
            return Err(LoadError::Unrecordable);
        }
        let begin = |loader: &mut Self, pen: &Pen<'_>| {
            if loader.done == 0 {
                pen.begin(&loader.draft.options);
            }
        };
        recording(platform, self, begin, Self::load_piece)
    }

    fn load_piece(&mut self, services: &mut Services<'_>) -> Result<Option<Session>, LoadError> {
        let piece = self.pieces.pop_front().ok_or(LoadError::Finished)?;
        let bytes_max = self.draft.options.limits.memory_bytes_max;
        // Stopping at once keeps the pool's bytes free for the next piece's scratch work.
        let outcome = self.perform(piece, services).and_then(|()| match services.heap {
            Some(_) if self.sum.total_bytes() > bytes_max => {
                Err(LoadError::Memory { sum: self.sum.clone(), bytes_max })
            }
            _ => Ok(()),
        });
        self.done += 1;
        if outcome.is_err() {
            (self.pieces, self.session) = (VecDeque::new(), None);
            clear(services);
        }
        let mut session = outcome.map(|()| self.session.take_if(|_| self.pieces.is_empty()))?;
        if let Some(session) = &mut session {
            session.begin(services, services.heap.map(|_| self.sum.clone()));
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
        clear(&mut platform.services());
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress { done: self.done, total: self.done + self.pieces.len() as u32 }
    }

    fn perform(&mut self, piece: Piece, services: &mut Services<'_>) -> Result<(), LoadError> {
        if let Piece::Scan = piece {
            clear(services);
        }
        ensure_room(self.draft.bookkeeping_bytes(&piece))?;
        let heap = services.heap;
        let used = || heap.map_or(0, |heap| heap.used_bytes() as i64);
        let (draft, before) = (&mut *self.draft, used());
        let part = match (piece, &mut self.session) {
            (Piece::Scan, _) => {
                self.pieces.extend(
                    draft.scan(services)?.into_iter().map(Piece::Read).chain([Piece::Enable]),
                );
                Part::Content
            }
            (Piece::Read(id), _) => {
                draft.read(services, &id)?;
                Part::Content
            }
            (Piece::Enable, _) => {
                draft.enable(services)?;
                let assets = draft.mods.iter().enumerate().flat_map(|(index, installed)| {
                    let each = Declared::all(installed).map(move |it| Piece::Asset(index, it));
                    each.chain([Piece::Admit(index)])
                });
                self.pieces.extend(
                    [Piece::OpenWorld, Piece::Map].into_iter().chain(assets).chain([Piece::Settle]),
                );
                Part::Content
            }
            (Piece::OpenWorld, _) => {
                let capacity = crate::world::capacity(&draft.catalog.limits, draft.server_count());
                services.physics.open(&capacity).map_err(|cause| match cause {
                    AssetError::Refused(cause) => LoadError::Physics(cause),
                    AssetError::OutOfMemory => LoadError::PlatformMemory("its world".into()),
                })?;
                Part::World
            }
            (Piece::Map, _) => {
                if !draft.try_map(services)? {
                    self.pieces.push_front(Piece::Map);
                }
                Part::Assets
            }
            (Piece::Asset(index, declared), _) => {
                draft.load_asset(services, index, declared)?;
                Part::Assets
            }
            (Piece::Admit(index), _) => {
                draft.admit(services, index);
                #[cfg(feature = "net")]
                draft.offer(services.content, index);
                Part::Assets
            }
            (Piece::Settle, _) => {
                draft.settle(services);
                let mods = 0..draft.admitted.len() as u16;
                let halves = Side::BOTH
                    .into_iter()
                    .filter(|&side| side == Side::Client || !draft.is_joiner())
                    .flat_map(|side| mods.clone().map(move |id| Piece::Compile(ModId(id), side)));
                self.pieces.extend(halves.chain([Piece::Build]));
                Part::Content
            }
            (Piece::Compile(id, side), _) => {
                draft.compile(services, id, side)?;
                Part::Code
            }
            (Piece::Build, _) => {
                let count = |side| 0..draft.catalog.programs(side).len() as u16;
                let halves = count(Side::Server)
                    .map(Piece::Boot)
                    .chain(count(Side::Client).map(Piece::Weigh));
                #[cfg(feature = "net")]
                self.pieces.extend(draft.is_networked().then_some(Piece::Connect));
                self.pieces.extend(halves.chain([Piece::WeighRealm]));
                self.session = Some(draft.build()?);
                Part::World
            }
            (Piece::Boot(index), Some(session)) => {
                let guest_bytes = session.boot_server_half(services, index)?;
                self.sum.add(Part::Server, -(guest_bytes as i64));
                Part::Server
            }
            (Piece::Weigh(index), Some(session)) => {
                self.sum.add(Part::Clients, session.weigh_client_half(services, index, &used)?);
                return Ok(());
            }
            (Piece::WeighRealm, Some(session)) => {
                self.sum.add(Part::Clients, session.weigh_client_realm(&used)?);
                return Ok(());
            }
            #[cfg(feature = "net")]
            (Piece::Connect, Some(session)) => draft.connect(session).map(|()| Part::Network)?,
            (_, None) => return Err(LoadError::Finished),
        };
        self.sum.add(part, used() - before);
        Ok(())
    }
}

pub(crate) fn clear(services: &mut Services<'_>) {
    services.physics.close();
    services.audio.clear();
    services.ui.draw(&Change::Cleared);
}
