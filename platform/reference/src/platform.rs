//! The parts, put together as one platform.

use alloc::boxed::Box;

use pipit_core::Limits;
use pipit_core::platform::{Content, Heap, Journal, Log, Platform, Services};

use crate::{RecordedAudio, RecordedUi, World};

/// A headless platform over some content and a log.
pub struct Reference<C, L> {
    /// The mods' files.
    pub content: C,
    /// The collision world.
    pub world: World,
    /// What would have been heard.
    pub audio: RecordedAudio,
    /// What would have been seen.
    pub ui: RecordedUi,
    /// Set this to have a session's memory summed, and held to its limit.
    pub heap: Option<&'static (dyn Heap + Sync)>,
    /// Set this before a session loads to have it recorded.
    pub journal: Option<Box<dyn Journal + Send>>,
    /// The halves that the game supplies itself, if any.
    #[cfg(feature = "game")]
    pub game: Option<Box<dyn pipit_core::platform::Game + Send>>,
    log: L,
}

impl<C: Content, L: Log> Reference<C, L> {
    /// A platform for sessions under `limits`.
    pub fn new(content: C, log: L, limits: &Limits) -> Self {
        let (audio, ui) = (RecordedAudio::default(), RecordedUi::new(limits.players_max));
        Self {
            content,
            world: World::default(),
            audio,
            ui,
            heap: None,
            journal: None,
            #[cfg(feature = "game")]
            game: None,
            log,
        }
    }

    /// The log that it was made with.
    pub fn log(&mut self) -> &mut L {
        &mut self.log
    }
}

impl<C: Content, L: Log> Platform for Reference<C, L> {
    fn services(&mut self) -> Services<'_> {
        let mut services = Services::new(
            &self.content,
            &mut self.log,
            &mut self.world,
            &mut self.audio,
            &mut self.ui,
        );
        services.heap = self.heap.map(|heap| heap as _);
        services.journal = self.journal.as_deref_mut().map(|journal| journal as _);
        #[cfg(feature = "game")]
        if let Some(game) = &mut self.game {
            return services.with_game(&mut **game);
        }
        services
    }
}
