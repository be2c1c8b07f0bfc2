//! Loading a session in pieces, and ending it.

use alloc::string::String;
use core::ffi::c_char;
use core::ops::ControlFlow;

use pipit_core::platform::{Platform, ensure_room};
use pipit_core::{LoadError, Options};

use crate::abi::{self, Growable, Out};
use crate::host::{PipitHost, Stage, enter};
use crate::limits::{self, PipitLimits};
use crate::loader::TrialLoader;
use crate::platform::{PipitPlatform, Port};
use crate::status::{Error, PipitStatus};

/// More than a loader and its options take before they ask for anything themselves.
const LOADER_BYTES: usize = 8 << 10;

/// What a session is loaded from, besides its content and the `config/server.toml` in that.
#[repr(C)]
pub(crate) struct PipitOptions {
    size: usize,
    /// A PipitProfile.
    profile: u32,
    /// May be null. Its fields replace the profile's.
    limits: *const PipitLimits,
    /// May be null. The mod whose map is loaded, as in "ada:yard".
    map: *const c_char,
    /// May be null. The mod that holds the gamemode role.
    gamemode: *const c_char,
    /// Where the session's random bytes come from.
    seed: u64,
}

/// How far a load has come.
#[repr(C)]
pub(crate) struct PipitProgress {
    size: usize,
    /// Pieces that are done.
    done: u32,
    /// Pieces that are known of. It rises as the content is read.
    total: u32,
    /// The host has its session.
    is_finished: bool,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitOptions {}
// SAFETY: it starts with its size.
unsafe impl Growable for PipitProgress {}

/// Starts to load a session, which keeps `platform` until it ends. This checks a pack, in one pass
/// over it, and reads the configuration.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_load_begin(
    host: Option<&PipitHost>,
    platform: *const PipitPlatform,
    options: *const PipitOptions,
) -> PipitStatus {
    enter(host, |stage| {
        stage.require_idle()?;
        // SAFETY: the header's terms.
        let (limits, map, gamemode, seed, mut port) = unsafe {
            let options = abi::read(options, "options")?;
            (
                limits::read(options.profile, options.limits)?,
                abi::optional_str(options.map, "map")?,
                abi::optional_str(options.gamemode, "gamemode")?,
                options.seed,
                Port::new(platform)?,
            )
        };
        ensure_room(LOADER_BYTES)?;
        let mut options =
            Options::read(port.services().content, limits).map_err(LoadError::from)?;

        ensure_room(LOADER_BYTES + map.map_or(0, str::len) + gamemode.map_or(0, str::len))?;
        options.seed = seed;
        options.config.map = map.map(String::from).or(options.config.map);
        options.config.gamemode = gamemode.map(String::from).or(options.config.gamemode);
        *stage = Stage::Loading(TrialLoader::new(options), port);
        Ok(())
    })
}

/// Does one piece of a load: at most one mod is read, one map, scene or sound loaded, or one half
/// compiled.
///
/// A fault in one mod is logged, and the mod left out. A heap that cannot hold the session's whole
/// memory sum, or a callback's PIPIT_OUT_OF_MEMORY, gives PIPIT_STATUS_OUT_OF_MEMORY. After that,
/// PIPIT_STATUS_REFUSED or a limit that is out of range, the host is as pipit_end leaves it.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_load_step(
    host: Option<&PipitHost>,
    progress: *mut PipitProgress,
) -> PipitStatus {
    enter(host, |stage| {
        // SAFETY: the header's terms.
        let out = unsafe { Out::new(progress, "progress") }?;
        let (loader, mut port) = match core::mem::take(stage) {
            Stage::Loading(loader, port) => (loader, port),
            other => {
                *stage = other;
                return Err(Error::State("no load is under way; call `pipit_load_begin` first"));
            }
        };
        let (progress, next) = loader.step(&mut port)?;
        let complaint = port.take_complaint();
        out.fill(PipitProgress {
            size: size_of::<PipitProgress>(),
            done: progress.done,
            total: progress.total,
            is_finished: next.is_break(),
        });
        *stage = match next {
            ControlFlow::Break(session) => Stage::Playing(session, port),
            ControlFlow::Continue(loader) => Stage::Loading(loader, port),
        };
        complaint
    })
}

/// Cancels a load or ends a session, if there is one. It closes the physics, clears the audio and
/// the screen, and gives the memory back. The host can then load another.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_end(host: Option<&PipitHost>) -> PipitStatus {
    enter(host, |stage| {
        stage.end();
        Ok(())
    })
}
