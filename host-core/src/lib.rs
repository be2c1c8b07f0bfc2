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
//! # Threads
//!
//! There is no global state. A `Loader` and a `Session` are [`Send`], so they can move between
//! threads, and every method that runs anything takes `&mut self`, so one thread is inside at a
//! time. The platform is called back on that thread and on no other.
#![no_std]

extern crate alloc;

mod catalog;
mod content;
mod control;
mod cost;
mod diagnostic;
#[doc(hidden)]
pub mod document;
mod event;
mod hook;
mod interfaces;
mod journal;
#[cfg_attr(not(feature = "legacy"), path = "legacy/absent.rs")]
mod legacy;
mod limits;
mod load;
pub mod math;
#[cfg(feature = "net")]
pub mod net;
mod pack;
pub mod platform;
mod refusal;
mod revision;
mod session;
mod text;
mod transcript;
mod world;

pub use content::Config;
pub use control::{Control, UnknownControl};
pub use diagnostic::{Diagnostic, Position};
pub use event::{Event, EventKind, Level, Queue, Realm};
pub use hook::{Hook, Side};
pub use journal::{Recording, RecordingError, ReplayError, Replayed};
pub use limits::Limits;
#[doc(hidden)]
pub use load::inspect;
pub use load::{LoadError, Loader, MemorySum, Options, Progress};
pub use pack::{Pack, PackError};
pub use refusal::ErrorCode;
pub use session::{
    Aim, Backlog, HalfReport, HalfStatus, JoinError, LeaveReason, PlayerId, Session, Spent,
};
pub use text::Escaped;
pub use world::Value;

const _: () = {
    const fn moves_between_threads<T: Send>() {}
    moves_between_threads::<Loader>();
    moves_between_threads::<Session>();
};
