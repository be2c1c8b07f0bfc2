//! A whole headless platform for Pipit.
#![no_std]

extern crate alloc;

mod gltf;
mod physics;

pub use physics::World;
