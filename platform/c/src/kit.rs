//! The port kit, run against the engine's callbacks.

use alloc::{boxed::Box, vec::Vec};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use pipit_core::platform::{Platform, Play, Services, ensure_room};
use pipit_kit::{Kit, Verdict};

use crate::abi::{self, Growable, Lent, Text, call, require};
use crate::host::{PipitHost, enter};
use crate::platform::{PipitPlatform, PipitPlay, Port};
use crate::status::{Error, PipitStatus};

/// More than any check takes, with the reference physics and the longest list of voices.
const CHECK_BYTES: usize = 128 << 10;
/// Twice what the kit ever starts.
const VOICES_MAX: usize = 256;
const OUTCOME_BYTES_MAX: usize = 2048;

/// How a platform did in one check.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PipitVerdict {
    Passed = 0,
    Skipped,
    Failed,
}

/// One check of the kit.
#[repr(C)]
pub(crate) struct PipitOutcome {
    size: usize,
    pub(crate) verdict: PipitVerdict,
    /// Its name, such as "ray.nearest".
    check: *const c_char,
    /// A line to print. For a failure, three more say what was asked, expected and given.
    pub(crate) text: *const c_char,
}

/// Takes what a mixer is playing, through pipit_voices_add.
pub(crate) struct PipitVoices(Lent<Vec<Play>>);

/// What the kit must know about an engine, and where its findings go.
#[repr(C)]
pub(crate) struct PipitKit {
    pub(crate) size: usize,
    pub(crate) user: *mut c_void,
    /// Hears of each check as it ends.
    pub(crate) outcome: Option<extern "C" fn(user: *mut c_void, outcome: &PipitOutcome)>,
    /// Adds each sound that the mixer is playing now. If null, the checks of playing are skipped.
    pub(crate) playing: Option<extern "C" fn(user: *mut c_void, voices: &PipitVoices)>,
    /// Skips the checks in which a body falls or walks.
    pub(crate) moves_own_characters: bool,
    /// `step` only reports, and advances nothing. Skips every check that needs time to pass.
    pub(crate) has_own_clock: bool,
    /// The engine cannot load the kit's glTF and sound files. Skips scenes and audio.
    pub(crate) has_cooked_assets: bool,
}

// SAFETY: it starts with its size, and zero is null or false.
unsafe impl Growable for PipitKit {}

struct Subject<'a> {
    port: Box<Port>,
    kit: &'a PipitKit,
}

impl Platform for Subject<'_> {
    fn services(&mut self) -> Services<'_> {
        let is_measured = self.port.has_reference_physics();
        let mut services = self.port.services();
        // An engine's own physics does not allocate through Pipit, so a pass would mean nothing.
        services.heap = services.heap.filter(|_| is_measured);
        services
    }
}

impl Subject<'_> {
    fn playing(&self) -> Vec<Play> {
        let voices = PipitVoices(Lent::new(Vec::new()));
        call!(self.kit, playing(&voices));
        voices.0.finish()
    }
}

/// Checks a platform's physics, audio and content against what this header promises. The host must
/// have no session. A check that fails is an outcome, and the status is still PIPIT_STATUS_OK.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_run_kit(
    host: Option<&PipitHost>,
    platform: *const PipitPlatform,
    kit: *const PipitKit,
) -> PipitStatus {
    enter(host, |stage| {
        stage.require_idle()?;
        // SAFETY: the header's terms.
        let (port, kit) = unsafe { (Port::new(platform)?, &abi::read(kit, "kit")?) };
        require!(kit: outcome);
        let mut checks = Kit::default();
        checks.moves_own_characters = kit.moves_own_characters;
        checks.has_own_clock = kit.has_own_clock;
        checks.has_cooked_assets = kit.has_cooked_assets;
        checks.is_silent = !port.has_audio();
        checks.playing = kit.playing.map(|_| Subject::playing as _);

        let mut subject = Subject { port, kit };
        ensure_room(CHECK_BYTES)?;
        for outcome in checks.run(&mut subject) {
            let verdict = match outcome.verdict {
                Verdict::Passed => PipitVerdict::Passed,
                Verdict::Skipped(_) => PipitVerdict::Skipped,
                Verdict::Failed(_) => PipitVerdict::Failed,
            };
            let (check, text) = (Text::new(outcome.check), Text::<OUTCOME_BYTES_MAX>::of(outcome));
            let (size, check, text) = (size_of::<PipitOutcome>(), check.as_ptr(), text.as_ptr());
            call!(kit, outcome(&PipitOutcome { size, verdict, check, text }));
            ensure_room(CHECK_BYTES)?;
        }
        subject.port.take_complaint()
    })
}

/// Names one sound that is playing, from inside `playing`.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_voices_add(
    voices: Option<&PipitVoices>,
    play: *const PipitPlay,
) -> PipitStatus {
    let Some(PipitVoices(voices)) = voices else { return PipitStatus::InvalidArgument };
    voices.enter(|voices| {
        if voices.len() == VOICES_MAX {
            return Err(Error::OutOfRange("voices", VOICES_MAX as u64));
        }
        // SAFETY: the header's terms.
        voices.push(unsafe { abi::read(play, "play") }?.checked()?);
        Ok(())
    })
}

/// Runs plain arithmetic for a tenth of a second by `microseconds`, a clock that only goes up, and
/// gives the fuel that a millisecond burns. Other work can take three times as long for its fuel.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_measure_fuel(
    host: Option<&PipitHost>,
    microseconds: Option<extern "C" fn(user: *mut c_void) -> u64>,
    user: *mut c_void,
    fuel_per_millisecond: Option<&mut MaybeUninit<u64>>,
) -> PipitStatus {
    enter(host, |_| {
        let clock = microseconds.ok_or(Error::Null("microseconds"))?;
        let out = fuel_per_millisecond.ok_or(Error::Null("fuel_per_millisecond"))?;
        out.write(pipit_kit::fuel_per_millisecond(&mut || {
            crate::float::as_engine(|| clock(user))
        })?);
        Ok(())
    })
}
