//! The engine's groups of callbacks, put together as a platform.

mod audio;
pub(crate) mod content;
mod journal;
mod log;
pub(crate) mod physics;
mod ui;

use alloc::boxed::Box;
use core::ffi::c_void;

use pipit_core::Pack;
use pipit_core::platform::{Content, Physics, Platform, Services, ensure_room};

use crate::abi::{self, Growable, require};
use crate::memory::CurrentHeap;
use crate::status::{Error, Result};
use audio::PipitAudio;
pub(crate) use audio::PipitPlay;
use content::PipitContent;
use journal::PipitJournal;
use log::{Logger, PipitLog};
use physics::{EnginePhysics, PipitPhysics};
use ui::PipitUi;

/// Everything that a session needs from the engine. Each of these may be null.
#[repr(C)]
pub(crate) struct PipitPlatform {
    pub(crate) size: usize,
    /// The file that `pipit pack` made, at any alignment. It is read in place, so it must stay as it
    /// is until the session ends.
    pub(crate) pack: *const c_void,
    pub(crate) pack_bytes: usize,
    /// The mods' files, in place of a pack. With neither, there are no mods.
    pub(crate) content: *const PipitContent,
    pub(crate) log: *const PipitLog,
    /// If null, Pipit uses its reference physics, which reads glTF from the content.
    pub(crate) physics: *const PipitPhysics,
    pub(crate) audio: *const PipitAudio,
    pub(crate) ui: *const PipitUi,
    pub(crate) journal: *const PipitJournal,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitPlatform {}

pub(crate) struct Port {
    /// It lasts as long as the header asks, which is as long as this does.
    pack: Option<Pack<'static>>,
    content: PipitContent,
    log: Logger,
    physics: World,
    audio: PipitAudio,
    ui: PipitUi,
    journal: PipitJournal,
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
            let journal = abi::read_or_zero(platform.journal, "journal")?;
            if !platform.journal.is_null() {
                require!(journal: write);
            }
            let pack = platform.open_pack()?;
            ensure_room(size_of::<Self>() + log::LINE_BYTES_MAX)?;
            let (log, physics) = (Logger::new(log)?, World::new(platform.physics)?);
            Ok(Box::new(Self { pack, content, log, physics, audio, ui, journal }))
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
    unsafe fn open_pack(&self) -> Result<Option<Pack<'static>>> {
        match (self.pack.is_null(), self.pack_bytes) {
            (true, 0) => Ok(None),
            (true, _) => Err(Error::Null("pack")),
            (false, _) if !self.content.is_null() => Err(Error::TwoContents),
            // What a failed `ftell` leaves.
            (false, bytes) if bytes > isize::MAX as usize => {
                Err(Error::OutOfRange("pack_bytes", bytes as u64))
            }
            (false, bytes) => {
                // SAFETY: the header's terms.
                Ok(Some(Pack::open(unsafe {
                    core::slice::from_raw_parts(self.pack.cast(), bytes)
                })?))
            }
        }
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
}

impl Platform for Port {
    fn services(&mut self) -> Services<'_> {
        let content = self.pack.as_ref().map_or(&self.content as &dyn Content, |pack| pack);
        let physics: &mut dyn Physics = match &mut self.physics {
            World::Engine(engine) => engine,
            #[cfg(feature = "reference-physics")]
            World::Reference(world) => world,
        };
        let mut services =
            Services::new(content, &mut self.log, physics, &mut self.audio, &mut self.ui);
        services.journal = self.journal.write.map(|_| &mut self.journal as _);
        services.with_heap(&CurrentHeap)
    }
}
