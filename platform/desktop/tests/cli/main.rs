//! The `pipit` binary, run as its users run it.

mod boards;
#[cfg(unix)]
mod build;
mod check;
mod demo;
#[cfg(unix)]
mod docs;
mod fitting;
mod flags;
mod health;
mod inside;
mod ironlark;
mod matrix;
mod near_misses;
mod net;
mod new;
#[cfg(target_os = "linux")]
mod no_jit;
mod output;
mod packs;
#[cfg(all(feature = "play", target_os = "linux"))]
mod play;
mod recordings;
mod saves;
mod schemas;
mod steps;
mod support;
mod test;
mod trace;
mod watch;
