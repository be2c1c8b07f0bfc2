//! Pipit as a static library for C and C++ engines.
//!
//! `include/pipit.h` is generated from these sources, so the comments on exported items are written
//! for its readers.
//!
//! # Safety
//!
//! Every unsafe block rests on the header's terms: a pointer that is not null points to what its
//! type says, for as long as the header says, and a callback does what its comment says.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod version;

mod abi;
mod bytes;
mod float;
mod lock;
mod math;
mod memory;
mod visit;

// The header lists functions in this order, which is the order of a game.
mod runtime;

mod host;

mod status;

mod limits;
mod load;
mod loader;

mod frame;
mod players;
mod reports;

mod menu;
mod remote;
mod replay;

mod save;
mod scenario;

mod kit;
mod platform;

#[cfg(test)]
mod tests;

pub use math::{
    PIPIT_BODY_EYE_HEIGHT, PIPIT_BODY_HEIGHT, PIPIT_BODY_RADIUS, PIPIT_BODY_STEP_HEIGHT,
    PIPIT_BODY_WALK_SPEED,
};
pub use platform::PIPIT_DATAGRAM_BYTES_MAX;
pub use version::{PIPIT_VERSION, PIPIT_VERSION_MAJOR, PIPIT_VERSION_MINOR, PIPIT_VERSION_PATCH};
