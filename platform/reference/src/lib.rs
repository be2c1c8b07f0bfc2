//! A whole headless platform for Pipit, with no operating system under it.
//!
//! [`Reference`] has real collision and character movement, and records what it would have played
//! and shown. A [`Driver`] plays a [`Scenario`] on it or on any other platform, the same way on a
//! desktop and on a device.
//!
//! ```
//! use pipit_core::{Event, Limits, Loader, Options, platform::Log};
//! use pipit_reference::{Driver, MemoryContent, Reference, Scenario};
//!
//! struct Quiet;
//!
//! impl Log for Quiet {
//!     fn event(&mut self, _: &Event<'_>) {}
//! }
//!
//! let scenario = Scenario::parse("visit.toml", br#"steps = [
//!     { join = "ada" },
//!     { player = "ada", walk = [2, 0, 0] },
//!     { player = "ada", expect-row = "transform.translation", value = [2, 0.9, 0], tolerance = 0.1 },
//! ]"#)?;
//!
//! let limits = Limits::MICRO;
//! let mut platform = Reference::new(MemoryContent::default(), Quiet, &limits);
//! let options = Options::read(&platform.content, limits)?;
//! let mut driver = Driver::new(scenario);
//! let mut session = Loader::new(options).finish(&mut driver.watching(&mut platform))?;
//! while driver.advance(&mut session, &mut platform)? {
//!     session.step(&mut driver.watching(&mut platform), limits.step_fuel);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![no_std]

extern crate alloc;

mod audio;
mod content;
mod gltf;
#[cfg(feature = "net")]
mod net;
mod physics;
mod platform;
mod scenario;
mod ui;

pub use audio::RecordedAudio;
pub use content::MemoryContent;
#[doc(hidden)]
pub use gltf::collider_without_normals;
pub use gltf::{Drawing, DrawnPart, Face, Models};
#[cfg(feature = "net")]
pub use net::Connected;
// For Pipit's own tools and tests, and no part of the stable interface.
#[cfg(feature = "net")]
#[doc(hidden)]
pub use net::{Conditions, Joiner, JoinerError, Network, Port, Traffic};
pub use physics::World;
pub use platform::Reference;
#[doc(hidden)]
pub use scenario::{Allowance, Concern, Courier, Message, MessageKind};
pub use scenario::{Driver, Failure, Scenario};
pub use ui::RecordedUi;
