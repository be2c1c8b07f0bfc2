//! The `pipit` binary, run as its users run it.

mod boards;
mod demo;
mod flags;
mod net;
#[cfg(target_os = "linux")]
mod no_jit;
mod output;
mod packs;
mod recordings;
mod schemas;
mod support;
