//! Sums the sounds that are playing, at the device's rate.

use std::sync::Arc;

use pipit_core::Limits;
use pipit_core::platform::Play;

/// The core's limit on each of its four buses. It counts by ticks, and a device can fall behind.
pub(super) const VOICES_MAX: usize = 4 * Limits::SOUNDS_PER_BUS_MAX;

pub(super) struct Clip {
    /// Frame by frame.
    pub(super) samples: Vec<i16>,
    /// One or two.
    pub(super) channels: usize,
    pub(super) sample_rate: u32,
}

#[derive(Default)]
pub(super) struct Mixer {
    /// From the oldest.
    voices: Vec<Voice>,
}

struct Voice {
    clip: Arc<Clip>,
    play: Play,
    /// In frames of the clip.
    position: f64,
}

impl Mixer {
    /// With no voice to spare, the oldest sound ends.
    pub(super) fn start(&mut self, clip: Arc<Clip>, play: &Play) {
        if self.voices.len() == VOICES_MAX {
            self.voices.remove(0);
        }
        self.voices.push(Voice { clip, play: *play, position: 0.0 });
    }

    /// Ends what is on the voice that `play` is for.
    pub(super) fn stop(&mut self, play: &Play) {
        self.voices.retain(|it| (it.play.bus, it.play.voice) != (play.bus, play.voice));
    }

    /// The next frame's left and right samples, each from -1 to 1.
    pub(super) fn next_frame(&mut self, sample_rate: u32) -> [f32; 2] {
        let mut sum = [0.0; 2];
        self.voices.retain_mut(|Voice { clip, play, position }| {
            let (frame, onwards) = (*position as usize, position.fract() as f32);
            for (side, sum) in sum.iter_mut().enumerate() {
                let (this, next) = (clip.sample(frame, side), clip.sample(frame + 1, side));
                *sum += (this + (next - this) * onwards) * play.gain;
            }
            *position += f64::from(clip.sample_rate) / f64::from(sample_rate);
            (*position as usize) * clip.channels < clip.samples.len()
        });
        sum.map(|sample: f32| sample.clamp(-1.0, 1.0))
    }
}

impl Clip {
    /// Silence past the end. A single channel serves both sides.
    fn sample(&self, frame: usize, side: usize) -> f32 {
        let sample = self.samples.get(frame * self.channels + side % self.channels);
        sample.map_or(0.0, |&it| f32::from(it) / 32768.0)
    }
}
