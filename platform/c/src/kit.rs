//! The port kit, run against the engine's callbacks.

use alloc::{boxed::Box, vec::Vec};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use pipit_core::platform::{Heap, Platform, Play, Services, ensure_room};
use pipit_kit::{Kit, Outcome, Run, Verdict};

use crate::abi::{self, Growable, Lent, Text, call, require};
use crate::float;
use crate::host::{PipitHost, Stage, enter};
use crate::math::{PipitEntity, PipitVec3};
use crate::memory::CurrentHeap;
use crate::platform::{PipitPlatform, PipitPlay, Port};
use crate::status::{Error, PipitStatus, Result};

/// More than any check takes, with the reference physics and the longest list of voices.
const CHECK_BYTES: usize = 128 << 10;
/// Twice what the kit ever starts.
const VOICES_MAX: usize = 256;
const OUTCOME_BYTES_MAX: usize = 3072;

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
#[derive(Clone, Copy)]
pub(crate) struct PipitKit {
    pub(crate) size: usize,
    pub(crate) user: *mut c_void,
    /// Hears of each check as it ends.
    pub(crate) outcome: Option<extern "C" fn(user: *mut c_void, outcome: &PipitOutcome)>,
    /// Adds each sound that the mixer is playing now. If null, the checks of playing are skipped.
    pub(crate) playing: Option<extern "C" fn(user: *mut c_void, voices: &PipitVoices)>,
    /// Without `walk`, skips the checks in which a body falls or walks.
    pub(crate) moves_own_characters: bool,
    /// `step` only reports, and advances nothing. pipit_run_kit then skips every check that needs time
    /// to pass. pipit_kit_begin skips none.
    pub(crate) has_own_clock: bool,
    /// The engine cannot load glTF and sound files. Skips the checks of reading them, and without
    /// `has_cooked_kit` all those of maps, scenes and audio.
    pub(crate) has_cooked_assets: bool,
    /// May be null. Stands in for `steer` where the engine moves its characters itself: has one walk at
    /// a velocity from now on, as its pad would.
    pub(crate) walk:
        Option<extern "C" fn(user: *mut c_void, body: PipitEntity, velocity: PipitVec3)>,
    /// Gives how much memory the engine's own physics holds now. If null, the checks of that are
    /// skipped.
    pub(crate) used_bytes: Option<extern "C" fn(user: *mut c_void) -> u64>,
    /// The engine has cooked what pipit_kit_files gives, and finds each by its path.
    pub(crate) has_cooked_kit: bool,
}

// SAFETY: it starts with its size, and zero is null or false.
unsafe impl Growable for PipitKit {}

impl Heap for PipitKit {
    fn used_bytes(&self) -> u64 {
        CurrentHeap.used_bytes().saturating_add(call!(self, used_bytes()).unwrap_or(0))
    }
}

struct Subject {
    port: Box<Port>,
    kit: PipitKit,
}

impl Platform for Subject {
    fn services(&mut self) -> Services<'_> {
        // An engine's own physics does not allocate through Pipit, so a pass would mean nothing.
        let is_measured = self.port.has_reference_physics() || self.kit.used_bytes.is_some();
        let mut services = self.port.services();
        services.heap = is_measured.then_some(&self.kit);
        services
    }
}

impl Subject {
    /// # Safety
    ///
    /// Each is null, or as the header describes it.
    unsafe fn new(platform: *const PipitPlatform, kit: *const PipitKit) -> Result<Self> {
        // SAFETY: the caller's terms.
        let (port, kit) = unsafe { (Port::new(platform)?, abi::read(kit, "kit")?) };
        require!(kit: outcome);
        ensure_room(CHECK_BYTES)?;
        Ok(Self { port, kit })
    }

    fn checks(&self) -> Kit<Self> {
        let mut checks = Kit::<Self>::default();
        checks.moves_own_characters = self.kit.moves_own_characters;
        checks.has_own_clock = self.kit.has_own_clock;
        checks.has_cooked_assets = self.kit.has_cooked_assets;
        checks.has_cooked_kit = self.kit.has_cooked_kit;
        checks.is_silent = !self.port.has_audio();
        checks.playing = self.kit.playing.and(Some(Self::playing));
        if self.kit.walk.is_some() {
            checks.walk =
                Some(|it, body, velocity| _ = call!(it.kit, walk(body.into(), velocity.into())));
        }
        checks
    }

    fn playing(&self) -> Vec<Play> {
        let voices = PipitVoices(Lent::new(Vec::new()));
        call!(self.kit, playing(&voices));
        voices.0.finish()
    }
}

impl PipitKit {
    /// Hands an outcome over, and sees that the next check has room.
    fn tell(&self, outcome: Outcome) -> Result<()> {
        let verdict = match outcome.verdict {
            Verdict::Passed => PipitVerdict::Passed,
            Verdict::Skipped(_) => PipitVerdict::Skipped,
            Verdict::Failed(_) => PipitVerdict::Failed,
        };
        let (check, text) = (Text::new(outcome.check), Text::<OUTCOME_BYTES_MAX>::of(outcome));
        let (size, check, text) = (size_of::<PipitOutcome>(), check.as_ptr(), text.as_ptr());
        call!(self, outcome(&PipitOutcome { size, verdict, check, text }));
        Ok(ensure_room(CHECK_BYTES)?)
    }
}

/// The kit, between two of the engine's frames.
pub(crate) struct Checking {
    subject: Subject,
    run: Run<Subject>,
}

impl Checking {
    pub(crate) fn stop(mut self) {
        self.run.stop(&mut self.subject);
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
        let mut subject = unsafe { Subject::new(platform, kit) }?;
        let kit = subject.kit;
        subject.checks().run(&mut subject).try_for_each(|outcome| kit.tell(outcome))?;
        subject.port.take_complaint()
    })
}

/// As pipit_run_kit, for an engine that keeps the loop and the clock. The checks run in the calls of
/// pipit_kit_frame that follow. pipit_end gives up early.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn pipit_kit_begin(
    host: Option<&PipitHost>,
    platform: *const PipitPlatform,
    kit: *const PipitKit,
) -> PipitStatus {
    enter(host, |stage| {
        stage.require_idle()?;
        // SAFETY: the header's terms.
        let subject = unsafe { Subject::new(platform, kit) }?;
        *stage = Stage::Checking(Box::new(Checking { run: subject.checks().start(), subject }));
        Ok(())
    })
}

/// Call this after each of the engine's frames, with the time by which its physics advanced: a tenth
/// of a second at most, or 0 if it is paused. It calls `step` as a tick would, and between two checks
/// the world is closed. Once `is_finished`, the host is as pipit_end leaves it.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_kit_frame(
    host: Option<&PipitHost>,
    seconds: f32,
    is_finished: Option<&mut MaybeUninit<bool>>,
) -> PipitStatus {
    enter(host, |stage| {
        let is_finished = is_finished.ok_or(Error::Null("is_finished"))?;
        if !(seconds >= 0.0 && seconds.is_finite()) {
            return Err(Error::NotTime("seconds"));
        }
        let Stage::Checking(checking) = stage else {
            return Err(Error::State("the kit is not under way; call `pipit_kit_begin` first"));
        };
        let Checking { subject, run } = &mut **checking;
        let told = run.frame(subject, seconds).map_or(Ok(()), |it| subject.kit.tell(it));
        let complaint = subject.port.take_complaint();
        if *is_finished.write(run.is_finished() || told.is_err()) {
            stage.end();
        }
        told.and(complaint)
    })
}

/// Calls `file` with each model and sound that an engine with cooked assets must cook for the kit.
/// The one named map.glb is loaded both as a map and as a scene.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_kit_files(
    host: Option<&PipitHost>,
    file: Option<
        extern "C" fn(user: *mut c_void, path: *const c_char, data: *const c_void, bytes: usize),
    >,
    user: *mut c_void,
) -> PipitStatus {
    enter(host, |_| {
        let file = file.ok_or(Error::Null("file"))?;
        ensure_room(CHECK_BYTES)?;
        for (path, data) in pipit_kit::files() {
            let path = Text::new(path);
            float::as_engine(|| file(user, path.as_ptr(), data.as_ptr().cast(), data.len()));
        }
        Ok(())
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
        voices.push(unsafe { PipitPlay::read(play) }?);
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
        out.write(pipit_kit::fuel_per_millisecond(&mut || float::as_engine(|| clock(user)))?);
        Ok(())
    })
}
