//! A whole headless platform for Pipit.
#![no_std]

extern crate alloc;
