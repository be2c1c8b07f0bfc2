//! Loading a session, one bounded piece at a time.

mod assets;
pub mod inspect;
mod memory;
mod program;
#[cfg(feature = "net")]
mod remote;
mod subject;

use alloc::{boxed::Box, collections::VecDeque, string::String, vec, vec::Vec};
use core::fmt;

use assets::{Declared, Pending};
pub use memory::MemorySum;
use memory::Part;

use crate::catalog::{Catalog, ModId};
use crate::content::{Installed, enable, list_mods};
use crate::journal::{Pen, recording};
use crate::platform::{
    AssetError, Change, Content, ContentError, NoRoom, Platform, Services, ensure_room, read_file,
};
use crate::session::State;
use crate::text::Escaped;
use crate::transcript::{Emitter, Origin, Transcript};
use crate::{Config, Diagnostic, EventKind, HalfReport, Level, Limits, Session, Side};

/// What a session is loaded from, besides its content.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// What it may take.
    pub limits: Limits,
    /// What its operator chose.
    pub config: Config,
    /// Where its random bytes and event ids come from.
    pub seed: u64,
    /// The mods that load first, whatever the configuration lists, if they are installed.
    pub baseline: Vec<String>,
    /// Whether it hosts or joins. A joiner takes its mods, map and seed from its host.
    #[cfg(feature = "net")]
    pub role: crate::net::Role,
}

impl Options {
    /// The options of `pipit run`: the content's `config/server.toml` if it has one, Ironlark's own
    /// baseline, and seed 0.
    pub fn read(content: &dyn Content, limits: Limits) -> Result<Self, Diagnostic> {
        let config = match read_file(content, Config::PATH, limits.text_file_bytes_max) {
            Ok(bytes) => Config::parse(Config::PATH, &bytes)?,
            Err(ContentError::Missing) => Config::default(),
            Err(cause) => return Err(Diagnostic::unread(Config::PATH, cause)),
        };
        Ok(Self { config, ..Self::new(limits) })
    }

    /// The same with no configuration, whatever the content holds: every installed mod is enabled.
    pub fn new(limits: Limits) -> Self {
        let baseline = vec!["ironlark:badgrass".into(), "ironlark:freeroam".into()];
        Self {
            limits,
            config: Config::default(),
            seed: 0,
            baseline,
            #[cfg(feature = "net")]
            role: Default::default(),
        }
    }
}

/// Why there is no session. A fault in one mod is not such a reason: the mod is logged and left out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A field of [`Limits`] has a value that no session can run with.
    #[error("the limit `{0}` is out of range")]
    Limits(&'static str),
    /// The content cannot be read, or the chosen map cannot load.
    #[error("{0}")]
    Content(Diagnostic),
    /// The mods do not make a session. Every violation is listed.
    #[error("the mods do not make a session: {}", Escaped(.0.join("; ")))]
    Violations(Vec<String>),
    /// A joiner lacks something that its host has. Every difference is listed.
    #[error("this machine cannot join: {}", Escaped(.0.join("; ")))]
    Differences(Vec<String>),
    /// The session does not fit. The sum is as far as loading came.
    #[error("the session needs more than the {} bytes of its profile; enable fewer mods, or raise the limits\n{sum}", .bytes_max)]
    #[non_exhaustive]
    Memory {
        /// What it takes, by part.
        sum: MemorySum,
        /// [`Limits::memory_bytes_max`].
        bytes_max: u64,
    },
    /// The allocator could not give what the next piece might take.
    #[error("the session cannot load: {0}; give it a heap as large as `memory_bytes_max`")]
    Heap(#[from] NoRoom),
    /// The platform [ran out of memory](AssetError::OutOfMemory) for this file, or for its world.
    #[error("the session cannot load: the platform has no memory left for {}", Escaped(.0))]
    PlatformMemory(String),
    /// The physics could not open its world, and says why.
    #[error("the physics cannot start: {}", Escaped(.0))]
    Physics(String),
    /// The platform has a journal, which would not hold what other machines send.
    #[error("a session that hosts or joins cannot be recorded")]
    Unrecordable,
    /// The loader has given its session, or an error, already.
    #[error("this loader has finished")]
    Finished,
}

impl From<Diagnostic> for LoadError {
    fn from(cause: Diagnostic) -> Self {
        cause.no_room.map_or(Self::Content(cause), Self::Heap)
    }
}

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
    Number,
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

/// What has been read so far.
struct Draft {
    options: Options,
    /// Sorted by id until the set is enabled, and in load order from then on.
    mods: Vec<Installed>,
    skipped: Vec<String>,
    gamemode: Option<String>,
    /// The mod whose map has loaded.
    map: Option<String>,
    /// Which of `mods` were admitted, by [`ModId`].
    admitted: Vec<usize>,
    /// In all the mods that have been read.
    declarations: usize,
    pending: Pending,
    catalog: Catalog,
    reports: Vec<HalfReport>,
    transcript: Transcript,
    #[cfg(feature = "net")]
    remote: remote::Remote,
}

impl Loader {
    /// A loader that has done nothing yet. Content is read by [`step`](Self::step).
    pub fn new(mut options: Options) -> Self {
        let ceiling = &mut options.limits.half_memory_bytes_max;
        *ceiling = options.config.memory_bytes_max.map_or(*ceiling, |chosen| chosen.min(*ceiling));
        let mut catalog = Catalog::default();
        (catalog.limits, catalog.seed) = (options.limits, options.seed);
        catalog.realms_max = options.limits.players_max;
        Self {
            pieces: [Piece::Scan].into(),
            done: 0,
            session: None,
            sum: MemorySum::new(&options.limits),
            draft: Box::new(Draft {
                options,
                mods: Vec::new(),
                skipped: Vec::new(),
                gamemode: None,
                map: None,
                admitted: Vec::new(),
                declarations: 0,
                pending: Pending::default(),
                catalog,
                reports: Vec::new(),
                transcript: Transcript::default(),
                #[cfg(feature = "net")]
                remote: Default::default(),
            }),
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
                    [Piece::OpenWorld, Piece::Map].into_iter().chain(assets).chain([Piece::Number]),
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
            (Piece::Map, _) => draft.load_map(services).map(|()| Part::Assets)?,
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
            (Piece::Number, _) => {
                draft.number(services);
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

impl Draft {
    /// More than a piece takes for names, lists and messages. Whatever grows with a file asks for its own.
    fn bookkeeping_bytes(&self, piece: &Piece) -> usize {
        const PER_MOD: usize = 2 << 10;
        const PER_DECLARATION: usize = 1 << 10;
        match piece {
            // A heap without this could not hold the pool, and would have every mod skipped instead.
            Piece::Scan => self.options.limits.pool_bytes.min(1 << 20) as usize,
            Piece::Boot(_) | Piece::Weigh(_) | Piece::WeighRealm => 0,
            _ => self.mods.len() * PER_MOD + self.declarations * PER_DECLARATION,
        }
    }

    fn is_joiner(&self) -> bool {
        cfg_select! {
        feature = "net" => self.announcement().is_some(),
        _ => false,
        }
    }

    fn out<'a>(&'a mut self, services: &'a mut Services<'_>) -> Emitter<'a> {
        Emitter { log: services.log, transcript: &mut self.transcript, tick: 0 }
    }

    fn warn(&mut self, services: &mut Services<'_>, message: fmt::Arguments<'_>) {
        self.out(services).notice(Level::Warn, Origin::HOST, message);
    }

    /// Leaves a mod out, unless it is the heap that has failed.
    fn skip(
        &mut self,
        services: &mut Services<'_>,
        id: Option<&str>,
        cause: &Diagnostic,
    ) -> Result<(), NoRoom> {
        cause.no_room.map_or(Ok(()), Err)?;
        let origin = Origin { mod_id: id, ..Origin::HOST };
        self.out(services).emit(
            Level::Error,
            origin,
            EventKind::Skipped { cause: format_args!("{cause}") },
        );
        self.skipped.push(id.unwrap_or(&cause.path).into());
        Ok(())
    }

    fn scan(&mut self, services: &mut Services<'_>) -> Result<Vec<String>, LoadError> {
        if let Some(field) = self.options.limits.unusable_field() {
            return Err(LoadError::Limits(field));
        }
        let mut ids = Vec::new();
        for found in list_mods(services.content, &self.options.limits)? {
            match found {
                Ok(id) => ids.push(id),
                Err(cause) => self.skip(services, None, &cause)?,
            }
        }
        Ok(ids)
    }

    fn read(&mut self, services: &mut Services<'_>, id: &str) -> Result<(), NoRoom> {
        #[cfg(feature = "net")]
        if self.is_joiner() {
            return self.read_announced(services.content, id);
        }
        match Installed::read(services.content, id, &self.options.limits) {
            Ok(installed) => {
                self.declarations += installed.declarations();
                self.mods.push(installed);
                Ok(())
            }
            Err(cause) => self.skip(services, Some(id), &cause),
        }
    }

    fn enable(&mut self, services: &mut Services<'_>) -> Result<(), LoadError> {
        #[cfg(feature = "net")]
        if self.is_joiner() {
            return self.adopt(services);
        }
        let mut installed = core::mem::take(&mut self.mods);
        installed.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let enabled =
            enable(installed, &self.skipped, &self.options.config, &self.options.baseline)
                .map_err(LoadError::Violations)?;
        (self.mods, self.gamemode) = (enabled.mods, enabled.gamemode);
        self.log_order(services);
        for id in &enabled.passed_over {
            self.out(services).notice(
                Level::Info,
                Origin::server(id),
                format_args!("{id} is not loaded, because another mod is the gamemode"),
            );
        }
        Ok(())
    }

    fn log_order(&mut self, services: &mut Services<'_>) {
        let order: Vec<_> = self
            .mods
            .iter()
            .map(|it| alloc::format!("{}@{}", it.id, it.manifest.version))
            .collect();
        let order = if order.is_empty() { "no mods".into() } else { order.join(", ") };
        self.out(services).notice(Level::Info, Origin::HOST, format_args!("load order: {order}"));
    }

    fn server_count(&self) -> u32 {
        self.mods.iter().filter(|it| it.manifest.halves[Side::Server as usize].is_some()).count()
            as u32
    }

    fn build(&mut self) -> Result<Session, NoRoom> {
        let mut catalog = core::mem::take(&mut self.catalog);
        let mut order: Vec<_> = (0..catalog.programs(Side::Client).len() as u16).collect();
        order.sort_unstable_by_key(|&index| {
            &catalog[catalog.programs(Side::Client)[usize::from(index)].owner].id
        });
        catalog.overlay_order = order;
        self.mods = Vec::new();
        let state = State::new(&catalog, core::mem::take(&mut self.reports))?;
        Ok(Session::new(
            catalog,
            state,
            core::mem::take(&mut self.transcript),
            core::mem::take(&mut self.skipped),
        ))
    }
}
