//! What a port supplies: a few small traits that hold mechanism and no rules.
//!
//! The core calls them only from inside a [`Session`](crate::Session) or [`Loader`](crate::Loader)
//! method, on the thread that called it. Units and axes are those of [`math`](crate::math).

mod asset_error;
mod audio;
mod contact_room;
mod content;
#[cfg_attr(
    not(feature = "save"),
    allow(dead_code, unreachable_pub, reason = "it is checked, and never reached")
)]
mod flight;
mod game;
mod guarded;
mod heap;
mod journal;
mod layers;
#[doc(hidden)]
pub mod path;
mod physics;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probe;
mod scenes;
mod transport;
mod ui;

pub use asset_error::AssetError;
pub use audio::{Audio, Play, SoundFormat, SoundId, SoundInfo};
pub use contact_room::{ContactRoom, Owners};
pub use content::{Content, ContentError, EntryKind, read_file};
#[cfg(feature = "save")]
pub use flight::FlightRecorder;
#[doc(hidden)]
pub use flight::Ring;
pub(crate) use game::Deed;
pub use game::{Game, GameEvent, GameHalf};
pub(crate) use guarded::Guarded;
pub use heap::Heap;
pub use journal::Journal;
pub(crate) use journal::RECORDING_END;
pub use layers::Layers;
pub use physics::{
    Capacity, Collider, Model, Physics, Ray, RayHit, Report, UNPRICED_QUERY_FUEL, body,
};
pub use scenes::{Part, PartId, SceneId, Scenes};
pub use transport::{Datagram, Incoming, PeerId, Transport};
pub use ui::{Asset, Change, Environment, Label, Look, Node, Ui};

use crate::base::Side;
pub use crate::base::{Bus, EntityId, Object};
#[cfg(feature = "defmt")]
pub use crate::event::DefmtFacade;
pub use crate::event::Log;
#[cfg(feature = "log")]
pub use crate::event::LogFacade;
pub use pipit_interp::room::{NoRoom, ensure_room};
pub use pipit_interp::{POOL_PAGE_BYTES, PoolBlock};

/// Everything that a session needs from the machine and the engine.
///
/// ```
/// use pipit_core::platform::{Audio, Content, Log, Physics, Platform, Services, Ui};
///
/// struct Port<C, L, P, A, U> { content: C, log: L, physics: P, audio: A, ui: U }
///
/// impl<C: Content, L: Log, P: Physics, A: Audio, U: Ui> Platform for Port<C, L, P, A, U> {
///     fn services(&mut self) -> Services<'_> {
///         Services::new(&self.content, &mut self.log, &mut self.physics, &mut self.audio, &mut self.ui)
///     }
/// }
/// ```
pub trait Platform {
    /// Lends out the parts for the length of one call into the core.
    fn services(&mut self) -> Services<'_>;
}

/// The parts of a [`Platform`], borrowed together.
#[non_exhaustive]
pub struct Services<'a> {
    /// The mods' files.
    pub content: &'a dyn Content,
    /// Where events go.
    pub log: &'a mut dyn Log,
    /// The collision world.
    pub physics: &'a mut dyn Physics,
    /// The speakers.
    pub audio: &'a mut dyn Audio,
    /// The screen.
    pub ui: &'a mut dyn Ui,
    /// The allocator's count, without which a session's memory is not summed.
    pub heap: Option<&'a dyn Heap>,
    /// Where the session is recorded, if it is.
    pub journal: Option<&'a mut dyn Journal>,
    /// The way to other machines, which a session that hosts or joins needs in every call.
    pub transport: Option<&'a mut dyn Transport>,
    pub(crate) game: Option<&'a mut dyn Game>,
}

/// Whether this build runs a [`Game`]'s halves. Without the feature it links none of that code.
pub(crate) const HAS_GAME: bool = cfg!(feature = "game");

impl<'a> Services<'a> {
    /// The parts that every platform has.
    pub fn new(
        content: &'a dyn Content,
        log: &'a mut dyn Log,
        physics: &'a mut dyn Physics,
        audio: &'a mut dyn Audio,
        ui: &'a mut dyn Ui,
    ) -> Self {
        Self {
            content,
            log,
            physics,
            audio,
            ui,
            heap: None,
            journal: None,
            transport: None,
            game: None,
        }
    }

    /// The same parts, and a way to measure memory.
    pub fn with_heap(self, heap: &'a dyn Heap) -> Self {
        Self { heap: Some(heap), ..self }
    }

    /// The same parts, and somewhere to record the session.
    pub fn with_journal(self, journal: &'a mut dyn Journal) -> Self {
        Self { journal: Some(journal), ..self }
    }

    /// The same parts, and a way to other machines.
    pub fn with_transport(self, transport: &'a mut dyn Transport) -> Self {
        Self { transport: Some(transport), ..self }
    }

    /// The same parts, and the halves that the game supplies itself.
    #[cfg(feature = "game")]
    pub fn with_game(self, game: &'a mut dyn Game) -> Self {
        Self { game: Some(game), ..self }
    }

    pub(crate) fn supplies(&self, mod_id: &str, side: Side) -> bool {
        HAS_GAME && self.game.as_ref().is_some_and(|game| game.supplies(mod_id, side))
    }

    /// Has the platform forget all that a session gave it.
    pub(crate) fn clear(&mut self) {
        self.physics.close();
        self.audio.clear();
        self.ui.draw(&Change::Cleared);
    }
}

/// So a wrapper can hold another platform's parts, and stand in for some of them.
impl Platform for Services<'_> {
    fn services(&mut self) -> Services<'_> {
        Services {
            content: self.content,
            log: self.log,
            physics: self.physics,
            audio: self.audio,
            ui: self.ui,
            heap: self.heap,
            journal: self.journal.as_deref_mut().map(|journal| journal as _),
            transport: self.transport.as_deref_mut().map(|transport| transport as _),
            game: self.game.as_deref_mut().map(|game| game as _),
        }
    }
}
