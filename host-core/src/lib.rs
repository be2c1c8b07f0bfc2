//! A host for Ironlark mods: sans-IO, `no_std`, and bounded in memory and time.
//!
//! A port implements [`Platform`](platform::Platform), loads a [`Session`] through a [`Loader`],
//! and calls [`Session::step`] once a frame.
//!
//! ```
//! use pipit_core::{Limits, LoadError, Loader, Options, platform::Platform};
//!
//! fn play(platform: &mut dyn Platform) -> Result<(), LoadError> {
//!     let limits = Limits::HANDHELD;
//!     let mut loader = Loader::new(Options::read(platform.services().content, limits)?);
//!     let mut session = loop {
//!         match loader.step(platform)? {
//!             Some(session) => break session,
//!             None => { /* draw a loading bar from `loader.progress()` */ }
//!         }
//!     };
//!     while !session.is_over() {
//!         session.step(platform, limits.step_fuel);
//!     }
//!     session.end(platform);
//!     Ok(())
//! }
//! ```
//!
//! # Layers
//!
//! Each module imports only from the rows below its own, and two in one row form no circle.
//!
//! | modules | job |
//! |---|---|
//! | `load` | From content to a session, as a list of named steps |
//! | `session` | The public methods, and nothing else |
//! | `run` | What drives the guests: turns, hooks, failures, the roster, input, hosting and joining |
//! | `contract` | A mod's imports and exports, in each revision, and linking them |
//! | `world` | Entities, bodies, contacts and pressing |
//! | `realm` | Halves, seats, signal buses, inboxes, requests, timers, and who has work |
//! | `journal`, `save`, `options`, `net` | Recordings, the frame of a save, what a port chooses, and datagrams and streams |
//! | `catalog` | What was loaded, as data only |
//! | `pack`, `content` | Reading packs, manifests, schemas and sounds |
//! | `platform`, `event` | The traits that a port implements, and the one stream of events |
//! | `base` | Ids, limits, math, refusals, prices and text |
//!
//! # Threads
//!
//! There is no global state. A `Loader` and a `Session` are [`Send`], so they can move between
//! threads, and every method that runs anything takes `&mut self`, so one thread is inside at a
//! time. The platform is called back on that thread and on no other.
#![no_std]

extern crate alloc;

mod base;
mod catalog;
mod content;
mod contract;
mod event;
mod journal;
mod load;
#[cfg(feature = "net")]
pub mod net;
#[cfg(not(feature = "net"))]
#[allow(dead_code, unreachable_pub, unused_imports, reason = "it is checked, and never reached")]
mod net;
mod options;
mod pack;
pub mod platform;
mod realm;
mod run;
#[cfg_attr(
    not(feature = "save"),
    allow(dead_code, unreachable_pub, reason = "it is checked, and never reached")
)]
mod save;
mod session;
mod world;

pub use base::{
    Aim, Control, ErrorCode, Escaped, Hook, JoinError, LeaveReason, Limits, MemorySum, PlayerId,
    Refusal, Side, UnknownControl, math,
};
#[doc(hidden)]
pub use content::document;
pub use content::{Config, Diagnostic, Position};
pub use event::{Backlog, Event, EventKind, Level, Queue, Realm, Value};
pub use journal::{Recording, RecordingError};
#[cfg(feature = "save")]
pub use load::Resumer;
#[doc(hidden)]
pub use load::inspect;
pub use load::{LoadError, Loader, ModInfo, Progress, ReplayError, Replayed};
pub use options::Options;
pub use pack::{Pack, PackError};
#[doc(hidden)]
pub use pipit_interp::{save as codec, saved};
pub use realm::{HalfReport, HalfStatus};
pub use run::Spent;
pub use save::ResumeError;
#[cfg(feature = "save")]
pub use save::{OpenCall, Save, SaveError};
pub use session::Session;

const _: () = {
    const fn moves_between_threads<T: Send>() {}
    moves_between_threads::<Loader>();
    moves_between_threads::<Session>();
};
