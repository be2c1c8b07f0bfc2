//! The `Audio`: decodes each sound as it loads, and mixes those that play for the output device.

mod device;
mod mixer;
#[cfg(test)]
mod tests;
mod wav;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pipit_core::PlayerId;
use pipit_core::platform::{
    AssetError, Audio, Content, Play, SoundFormat, SoundId, SoundInfo, read_file,
};

use super::warn;
use crate::vorbis::{self, FILE_BYTES_MAX};
use mixer::{Clip, Mixer};

/// Of all sounds together, at two bytes each. A small Vorbis file can hold a long silence.
const SAMPLES_MAX: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct Speakers {
    /// Whose ears these are, where there can be several local players. The others' sounds are not heard.
    pub(super) listener: Option<PlayerId>,
    /// By sound id.
    clips: Vec<Arc<Clip>>,
    samples: u64,
    mixer: SharedMixer,
    /// It pulls from the mixer, on a thread of its own, for as long as it is kept.
    stream: Option<cpal::Stream>,
}

#[derive(Clone, Default)]
struct SharedMixer(Arc<Mutex<Mixer>>);

impl Speakers {
    /// Starts playing through the named device, or the default one. With none, sounds still load,
    /// so that a mod with a bad one is taken out on every machine alike.
    pub(super) fn open(&mut self, device: Option<&str>) {
        let stream = device::open(device, self.mixer.clone());
        self.stream = stream.map_err(|cause| warn(format_args!("there is no sound: {cause}"))).ok();
    }
}

impl Audio for Speakers {
    fn load(
        &mut self,
        _: SoundId,
        path: &str,
        info: &SoundInfo,
        content: &dyn Content,
    ) -> Result<(), AssetError> {
        let count = info.frames * u64::from(info.channels);
        if self.samples + count > SAMPLES_MAX {
            return Err(format!(
                "the session's sounds are past the limit of {SAMPLES_MAX} samples"
            )
            .into());
        }
        let file = read_file(content, path, FILE_BYTES_MAX)?;
        let samples = match info.format {
            SoundFormat::Wav => wav::decode(&file, count as usize),
            SoundFormat::Vorbis => vorbis::decode(&file, info.channels, count as usize),
            _ => Err("its format is not known".into()),
        };
        let samples =
            samples.map_err(|it| format!("it cannot be decoded: {it}; export it again"))?;
        let (channels, sample_rate) = (info.channels.into(), info.sample_rate);
        self.samples += samples.len() as u64;
        self.clips.push(Arc::new(Clip { samples, channels, sample_rate }));
        Ok(())
    }

    fn forget_from(&mut self, first: SoundId) {
        let forgotten = self.clips.drain(self.clips.len().min(first.0 as usize)..);
        self.samples -= forgotten.map(|clip| clip.samples.len() as u64).sum::<u64>();
    }

    fn play(&mut self, play: &Play) {
        let is_heard = play.listener.zip(self.listener).is_none_or(|(meant, own)| meant == own);
        if let Some(clip) = self.clips.get(play.sound.0 as usize).filter(|_| is_heard) {
            self.mixer.lock().start(clip.clone(), play);
        }
    }

    fn take_over(&mut self, play: &Play) {
        self.mixer.lock().stop(play);
        self.play(play);
    }

    fn clear(&mut self) {
        *self.mixer.lock() = Mixer::default();
        (self.clips, self.samples, self.listener) = (Vec::new(), 0, None);
    }
}

impl SharedMixer {
    fn lock(&self) -> MutexGuard<'_, Mixer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
