//! Loading a session in pieces, and ending it.

use alloc::{boxed::Box, string::String};
use core::ffi::c_char;
use core::ops::ControlFlow;

use pipit_core::platform::{Platform, ensure_room};
use pipit_core::{Limits, LoadError, Options};

use crate::abi::{self, Growable, Out};
use crate::bytes::{PipitBytes, names};
use crate::host::{PipitHost, Stage, enter};
use crate::limits::{self, PipitLimits};
use crate::loader::TrialLoader;
use crate::platform::{PipitPlatform, Port};
use crate::remote::PipitRole;
use crate::scenario::Script;
use crate::status::{Error, PipitStatus, Result};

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
    /// May be null. The ids of the mods to load, and then null, in place of the configuration's list.
    mods: *const *const c_char,
    /// Such a list of the mods that load first if they are installed. Null stands for Ironlark's own.
    baseline: *const *const c_char,
    /// May be empty. A scenario's file, for pipit_scenario_advance.
    scenario: PipitBytes,
    /// May be null. Such a list of the scenario's players: on a host those who join from other
    /// machines, and on a joiner its own.
    remote_players: *const *const c_char,
    /// A PipitRole. Any but PIPIT_ROLE_ALONE needs the platform's `transport`.
    role: u32,
    /// May be empty. What pipit_save wrote, to go on from. It is read in place until the load is
    /// finished. The limits, mods, map and gamemode must be those that it was saved with.
    resume: PipitBytes,
    /// Whether pipit_save can be called. A session that is resumed always can.
    is_savable: bool,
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
    /// How long to wait before the next piece: a tick, while a joiner has yet to hear from its host.
    wait_microseconds: u64,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitOptions {}
// SAFETY: it starts with its size.
unsafe impl Growable for PipitProgress {}

impl PipitOptions {
    /// # Safety
    ///
    /// Its pointers are as the header says, here and in its other methods.
    pub(crate) unsafe fn limits(&self) -> Result<Limits> {
        // SAFETY: the caller's terms.
        unsafe { limits::read(self.profile, self.limits) }
    }

    unsafe fn apply(&self, options: &mut Options) -> Result<()> {
        let config = &mut options.config;
        // SAFETY: the caller's terms.
        unsafe {
            let (map, gamemode) = (
                abi::optional_str(self.map, "map")?,
                abi::optional_str(self.gamemode, "gamemode")?,
            );
            ensure_room(map.map_or(0, str::len) + gamemode.map_or(0, str::len))?;
            config.map = map.map(String::from).or(config.map.take());
            config.gamemode = gamemode.map(String::from).or(config.gamemode.take());
            config.mods = names(self.mods, "mods")?.or(config.mods.take());
            if let Some(baseline) = names(self.baseline, "baseline")? {
                options.baseline = baseline;
            }
        }
        options.seed = self.seed;
        cfg_select! {
            feature = "save" => options.is_savable = self.is_savable,
            _ => (!self.is_savable).then_some(()).ok_or(Error::Lacks("save"))?,
        };
        Ok(())
    }

    unsafe fn script(&self, role: PipitRole) -> Result<Script> {
        // SAFETY: the caller's terms.
        match unsafe {
            (self.scenario.read("scenario")?, names(self.remote_players, "remote_players")?)
        } {
            ([], _) => Ok(Script::default()),
            (file, remote) => {
                Script::new(file, &remote.unwrap_or_default(), role == PipitRole::Joiner)
            }
        }
    }
}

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
        let (chosen, mut port) = unsafe { (abi::read(options, "options")?, Port::new(platform)?) };
        // SAFETY: the header's terms.
        let limits = unsafe { chosen.limits() }?;
        let role = abi::choose(
            &[PipitRole::Alone, PipitRole::Host, PipitRole::Joiner],
            chosen.role,
            "role",
        )?;
        if role != PipitRole::Alone && port.services().transport.is_none() {
            return Err(Error::Null("transport"));
        }
        ensure_room(LOADER_BYTES)?;
        let mut options =
            Options::read(port.services().content, limits).map_err(LoadError::from)?;
        // SAFETY: the header's terms.
        let script = unsafe { chosen.apply(&mut options).and_then(|()| chosen.script(role)) }?;
        // SAFETY: the header's terms.
        let save = unsafe { chosen.resume.read("resume") }?;
        ensure_room(LOADER_BYTES)?;
        *stage = Stage::Loading(TrialLoader::new(options, role, save)?, port, Box::new(script));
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
        let (loader, mut port, mut script) = match core::mem::take(stage) {
            Stage::Loading(loader, port, script) => (loader, port, script),
            other => {
                *stage = other;
                return Err(Error::State("no load is under way; call `pipit_load_begin` first"));
            }
        };
        let (progress, next) = script.watch(&mut *port, |port| loader.step(port))?;
        let complaint = port.take_complaint();
        out.fill(PipitProgress {
            size: size_of::<PipitProgress>(),
            done: progress.done,
            total: progress.total,
            is_finished: next.is_break(),
            wait_microseconds: if let ControlFlow::Continue(it) = &next {
                it.wait_microseconds()
            } else {
                0
            },
        });
        *stage = match next {
            ControlFlow::Break(session) => {
                script.adopt_players(&session);
                Stage::Playing(session, port, script)
            }
            ControlFlow::Continue(loader) => Stage::Loading(loader, port, script),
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
