//! A host for Ironlark mods.
#![no_std]

extern crate alloc;

pub mod math;
pub mod platform;
