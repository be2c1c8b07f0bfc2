//! Playing sounds.

use super::asset_error::AssetError;
use super::content::Content;
use crate::base::{Bus, PlayerId};

/// Plays one-shot sounds. The core has applied every quota, mute and gain before it calls.
///
/// ```
/// use pipit_core::platform::{AssetError, Audio, Content, Play, SoundId, SoundInfo, read_file};
///
/// #[derive(Default)]
/// struct Mixer { clips: Vec<Vec<u8>>, voices: Vec<(SoundId, f32)> }
///
/// impl Audio for Mixer {
///     fn load(&mut self, _: SoundId, path: &str, _: &SoundInfo, content: &dyn Content) -> Result<(), AssetError> {
///         self.clips.push(read_file(content, path, 4 << 20)?.into_owned());
///         Ok(())
///     }
///     fn forget_from(&mut self, first: SoundId) {
///         self.clips.truncate(first.0 as usize);
///     }
///     fn play(&mut self, play: &Play) {
///         self.voices.push((play.sound, play.gain));
///     }
///     fn clear(&mut self) {
///         *self = Self::default();
///     }
/// }
/// ```
pub trait Audio {
    /// Prepares a sound whose headers the core has checked. Ids count up from 0, skipping none.
    fn load(
        &mut self,
        sound: SoundId,
        path: &str,
        info: &SoundInfo,
        content: &dyn Content,
    ) -> Result<(), AssetError>;

    /// Forgets the sounds from `first` on, if there are any, after a load has failed. Ids go on from
    /// `first`.
    fn forget_from(&mut self, first: SoundId);

    /// Starts a sound on a voice that is silent. At most 32 play at once on each bus.
    fn play(&mut self, play: &Play);

    /// Stops what is playing on this [voice](Play::voice), and starts the sound there. That is how a
    /// mod gets its share of a bus that another has filled.
    ///
    /// Without this method the old sound plays on, and the new one is not heard.
    fn take_over(&mut self, _play: &Play) {}

    /// Stops every sound and forgets those that were loaded.
    fn clear(&mut self);
}

/// A sound that the session loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SoundId(pub u32);

/// One playing of a sound.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Which sound.
    pub sound: SoundId,
    /// Its channel of the mix.
    pub bus: Bus,
    /// The mod's volume times the bus's gain: above 0, and at most 2.
    pub gain: f32,
    /// The one local player that it is for, or `None` if it is for everyone.
    pub listener: Option<PlayerId>,
    /// Which of its bus's 32 voices it takes, from 0.
    pub voice: u8,
}

impl Play {
    /// A playing from its fields, for a test of a platform by itself.
    pub const fn new(sound: SoundId, bus: Bus, gain: f32, listener: Option<PlayerId>) -> Self {
        Self { sound, bus, gain, listener, voice: 0 }
    }
}

/// What a sound file's headers say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct SoundInfo {
    /// How it is encoded.
    pub format: SoundFormat,
    /// Frames in one second: at most 48,000.
    pub sample_rate: u32,
    /// One or two.
    pub channels: u16,
    /// Samples in each channel: at most 15 seconds' worth. A decoder should stop there.
    pub frames: u64,
}

impl SoundInfo {
    /// Headers from their fields, for a test of a platform by itself.
    pub const fn new(format: SoundFormat, sample_rate: u32, channels: u16, frames: u64) -> Self {
        Self { format, sample_rate, channels, frames }
    }
}

/// The encoding of a sound file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SoundFormat {
    /// Integer or float samples in a RIFF file.
    Wav,
    /// Vorbis in an Ogg file.
    Vorbis,
}
