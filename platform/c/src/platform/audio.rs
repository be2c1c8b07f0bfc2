//! The engine's mixer.

use core::ffi::{c_char, c_void};

use pipit_core::PlayerId;
use pipit_core::platform::{
    AssetError, Audio, Bus, Content, Play, SoundFormat, SoundId, SoundInfo,
};

use super::content::PipitFiles;
use crate::abi::{self, Growable, Text, call};
use crate::players::PipitPlayer;
use crate::status::{Error, Result};

/// The encoding of a sound file.
#[repr(u32)]
pub(crate) enum PipitSoundFormat {
    /// Integer or float samples in a RIFF file.
    Wav = 0,
    /// Vorbis in an Ogg file.
    Vorbis,
}

/// A sound file whose headers Pipit has checked.
#[repr(C)]
pub(crate) struct PipitSound {
    size: usize,
    path: *const c_char,
    /// Samples in each channel: at most 15 seconds' worth. A decoder should stop there.
    frames: u64,
    /// Ids count up from 0, skipping none.
    id: u32,
    format: PipitSoundFormat,
    /// At most 48,000.
    sample_rate: u32,
    /// One or two.
    channels: u32,
}

/// A channel of the mix.
#[repr(u32)]
pub(crate) enum PipitBus {
    Effects = 0,
    Environment,
    Music,
    Interface,
}

/// One playing of a sound.
#[repr(C)]
pub(crate) struct PipitPlay {
    size: usize,
    /// The one local player that it is for, or 0 if it is for everyone.
    listener: PipitPlayer,
    sound: u32,
    /// A PipitBus.
    bus: u32,
    /// Above 0, and at most 2.
    gain: f32,
    /// Which of its bus's 32 voices it takes, from 0.
    voice: u64,
}

/// Plays one-shot sounds. Pipit has applied every quota, mute and gain. Each callback may be null.
#[repr(C)]
pub(crate) struct PipitAudio {
    size: usize,
    user: *mut c_void,
    /// Prepares a sound. An error takes its mod out.
    load: Option<
        extern "C" fn(
            user: *mut c_void,
            sound: &PipitSound,
            files: &PipitFiles<'_>,
        ) -> *const c_char,
    >,
    /// Forgets the sounds from `first` on, if there are any, after a load has failed. Ids go on from
    /// `first`, so without this `load` must replace a sound whose id comes again.
    forget_from: Option<extern "C" fn(user: *mut c_void, first: u32)>,
    /// Starts a sound on a voice that is silent. At most 32 play at once on each bus.
    pub(super) play: Option<extern "C" fn(user: *mut c_void, play: &PipitPlay)>,
    /// Stops every sound, and forgets those that were loaded.
    clear: Option<extern "C" fn(user: *mut c_void)>,
    /// Stops what is playing on this voice, and starts the sound there. That is how a mod gets its share
    /// of a bus that another has filled. Without it the old sound plays on, and the new one is not heard.
    take_over: Option<extern "C" fn(user: *mut c_void, play: &PipitPlay)>,
}

// SAFETY: it starts with its size, and the rest are numbers.
unsafe impl Growable for PipitPlay {}
// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitAudio {}

impl PipitPlay {
    fn of(play: &Play) -> Self {
        let bus = match play.bus {
            Bus::Environment => PipitBus::Environment,
            Bus::Music => PipitBus::Music,
            Bus::Interface => PipitBus::Interface,
            _ => PipitBus::Effects,
        };
        Self {
            size: size_of::<Self>(),
            listener: play.listener.map_or(0, |player| player.0),
            sound: play.sound.0,
            bus: bus as u32,
            gain: play.gain,
            voice: play.voice.into(),
        }
    }

    /// # Safety
    ///
    /// `play` is null, or has the fields of the first release.
    pub(crate) unsafe fn read(play: *const Self) -> Result<Play> {
        // SAFETY: the caller's terms.
        unsafe { abi::read_start(play, core::mem::offset_of!(Self, voice), "play") }?.checked()
    }

    fn checked(&self) -> Result<Play> {
        let buses = [Bus::Effects, Bus::Environment, Bus::Music, Bus::Interface];
        let bus = abi::choose(&buses, self.bus, "bus")?;
        let gain =
            Some(self.gain).filter(|gain| gain.is_finite()).ok_or(Error::NotFinite("gain"))?;
        let listener = (self.listener != 0).then_some(PlayerId(self.listener));
        Ok(Play::new(SoundId(self.sound), bus, gain, listener))
    }
}

impl Audio for PipitAudio {
    fn load(
        &mut self,
        sound: SoundId,
        path: &str,
        info: &SoundInfo,
        content: &dyn Content,
    ) -> Result<(), AssetError> {
        let path = Text::new(path);
        let sound = PipitSound {
            size: size_of::<PipitSound>(),
            path: path.as_ptr(),
            frames: info.frames,
            id: sound.0,
            format: match info.format {
                SoundFormat::Wav => PipitSoundFormat::Wav,
                SoundFormat::Vorbis => PipitSoundFormat::Vorbis,
                _ => return Err("its format has no name in `pipit.h`".into()),
            },
            sample_rate: info.sample_rate,
            channels: info.channels.into(),
        };
        abi::verdict(PipitFiles::lend(content, |files| call!(self, load(&sound, files))))
    }

    fn forget_from(&mut self, first: SoundId) {
        call!(self, forget_from(first.0));
    }

    fn play(&mut self, play: &Play) {
        call!(self, play(&PipitPlay::of(play)));
    }

    fn take_over(&mut self, play: &Play) {
        call!(self, take_over(&PipitPlay::of(play)));
    }

    fn clear(&mut self) {
        call!(self, clear());
    }
}
