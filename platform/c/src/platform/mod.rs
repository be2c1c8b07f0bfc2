//! The engine's groups of callbacks, put together as a platform.

mod audio;
pub(crate) mod content;
mod game;
pub(crate) mod journal;
mod log;
pub(crate) mod physics;
mod transport;
mod ui;

use alloc::{boxed::Box, vec::Vec};
use core::ffi::c_void;

use pipit_core::Pack;
use pipit_core::platform::{Content, Layers, Physics, Platform, Services, ensure_room};

use crate::abi::{self, Growable, require};
use crate::bytes::PipitBytes;
use crate::memory::CurrentHeap;
use crate::status::{Error, Result};
use audio::PipitAudio;
pub(crate) use audio::PipitPlay;
use content::PipitContent;
use game::PipitGame;
pub(crate) use journal::PipitJournal;
use journal::Recorder;
pub(crate) use log::{Logger, PipitLog};
use physics::{EnginePhysics, PipitPhysics};
pub use transport::PIPIT_DATAGRAM_BYTES_MAX;
use transport::PipitTransport;
use ui::PipitUi;

/// More are taken for a count that was never set.
const PACKS_MAX: usize = 4096;

/// Everything that a session needs from the engine. Each of these may be null.
#[repr(C)]
pub(crate) struct PipitPlatform {
    pub(crate) size: usize,
    /// The file that `pipit pack` made, at any alignment. It is read in place, so it must stay as it
    /// is until the session ends.
    pub(crate) pack: *const c_void,
    pub(crate) pack_bytes: usize,
    /// Loose files, in place of a pack or beside it.
    pub(crate) content: *const PipitContent,
    pub(crate) log: *const PipitLog,
    /// If null, Pipit uses its reference physics, which reads glTF from the content.
    pub(crate) physics: *const PipitPhysics,
    pub(crate) audio: *const PipitAudio,
    pub(crate) ui: *const PipitUi,
    pub(crate) journal: *const PipitJournal,
    /// Further packs, such as downloads. A mod comes whole from the last that has it: `pack` is first,
    /// these follow, and `content` is last.
    pub(crate) more_packs: *const PipitBytes,
    pub(crate) more_pack_count: usize,
    pub(crate) game: *const PipitGame,
    pub(crate) transport: *const PipitTransport,
    /// In place of a `journal`: holds the last stretch of play, for pipit_write_flight. It is Pipit's
    /// until the session ends, and should be at least four times as long as a save.
    pub(crate) flight_buffer: *mut c_void,
    pub(crate) flight_buffer_bytes: usize,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitPlatform {}

pub(crate) struct Port {
    /// Its packs last as long as the header asks, which is as long as this does.
    content: Layers<Box<dyn Content>>,
    log: Logger,
    physics: World,
    audio: PipitAudio,
    ui: PipitUi,
    pub(crate) recorder: Recorder,
    game: PipitGame,
    transport: PipitTransport,
}

#[allow(clippy::large_enum_variant, reason = "a port has one, on the heap")]
enum World {
    Engine(EnginePhysics),
    #[cfg(feature = "reference-physics")]
    Reference(pipit_reference::World),
}

impl Port {
    /// # Safety
    ///
    /// `platform` is null, or as the header describes it.
    pub(crate) unsafe fn new(platform: *const PipitPlatform) -> Result<Box<Self>> {
        // SAFETY: the caller's terms.
        unsafe {
            let platform = abi::read(platform, "platform")?;
            let content = abi::read_or_zero(platform.content, "content")?;
            let audio = abi::read_or_zero(platform.audio, "audio")?;
            let ui = abi::read_or_zero(platform.ui, "ui")?;
            let log = abi::read_or_zero(platform.log, "log")?;
            if !platform.content.is_null() {
                require!(content: list, file_size, read);
            }
            let recorder = Recorder::new(
                platform.journal,
                platform.flight_buffer,
                platform.flight_buffer_bytes,
            )?;
            let game = abi::read_or_zero(platform.game, "game")?;
            if !platform.game.is_null() {
                require!(game: supplies, hear);
            }
            let transport = abi::read_or_zero(platform.transport, "transport")?;
            if !platform.transport.is_null() {
                require!(transport: receive, send);
            }
            let (content, log) = (platform.layers(content)?, Logger::new(log)?);
            ensure_room(size_of::<Self>())?;
            let physics = World::new(platform.physics)?;
            Ok(Box::new(Self { content, log, physics, audio, ui, recorder, game, transport }))
        }
    }

    pub(crate) fn has_audio(&self) -> bool {
        self.audio.play.is_some()
    }

    pub(crate) fn has_reference_physics(&self) -> bool {
        !matches!(self.physics, World::Engine(_))
    }

    /// Fails if a callback has given a wrong answer since this was last asked.
    pub(crate) fn take_complaint(&self) -> Result<()> {
        match &self.physics {
            World::Engine(engine) => {
                engine.complaint.take().map(Error::BadAnswer).map_or(Ok(()), Err)
            }
            #[cfg(feature = "reference-physics")]
            World::Reference(_) => Ok(()),
        }
    }
}

impl PipitPlatform {
    unsafe fn layers(&self, loose: PipitContent) -> Result<Layers<Box<dyn Content>>> {
        let count = self.more_pack_count;
        if count > PACKS_MAX {
            return Err(Error::OutOfRange("more_pack_count", count as u64));
        } else if count > 0 && self.more_packs.is_null() {
            return Err(Error::Null("more_packs"));
        } else if self.pack_bytes > isize::MAX as usize {
            return Err(Error::OutOfRange("pack_bytes", self.pack_bytes as u64));
        }
        ensure_room((count + 2) * 128)?;
        let mut layers = Vec::<Box<dyn Content>>::with_capacity(count + 2);
        // SAFETY: the header's terms.
        unsafe {
            if !self.pack.is_null() || self.pack_bytes > 0 {
                let pack = PipitBytes { data: self.pack, bytes: self.pack_bytes };
                layers.push(Box::new(Pack::open(pack.read("pack")?)?));
            }
            for index in 0..count {
                layers.push(Box::new(Pack::open(
                    self.more_packs.add(index).read().read("more_packs")?,
                )?));
            }
        }
        if !self.content.is_null() {
            layers.push(Box::new(loose));
        }
        Ok(Layers(layers))
    }
}

impl World {
    unsafe fn new(physics: *const PipitPhysics) -> Result<Self> {
        if physics.is_null() {
            #[cfg(feature = "reference-physics")]
            return Ok(Self::Reference(Default::default()));
            #[cfg(not(feature = "reference-physics"))]
            return Err(Error::NoPhysics);
        }
        // SAFETY: the header's terms.
        EnginePhysics::new(unsafe { abi::read(physics, "physics") }?).map(Self::Engine)
    }

    fn as_physics(&mut self) -> &mut dyn Physics {
        match self {
            Self::Engine(engine) => engine,
            #[cfg(feature = "reference-physics")]
            Self::Reference(world) => world,
        }
    }
}

impl Platform for Port {
    fn services(&mut self) -> Services<'_> {
        let physics = self.physics.as_physics();
        let mut services =
            Services::new(&self.content, &mut self.log, physics, &mut self.audio, &mut self.ui);
        services.journal = self.recorder.as_journal();
        services.transport = self.transport.send.map(|_| &mut self.transport as _);
        services.with_game(&mut self.game).with_heap(&CurrentHeap)
    }
}
