//! Makes a program from any bytes, and runs it with and without the load-time pass. Results, traps
//! and memory must agree.
#![no_main]

#[path = "../../../interp/tests/support/differential.rs"]
mod differential;
#[path = "../../../interp/tests/support/relink.rs"]
mod relink;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(differential::compare(bytes)));
