//! The output device, which pulls its samples from the mixer.

use std::error::Error;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

use super::SharedMixer;
use crate::play::warn;

/// The named device, or else the default one.
pub(super) fn open(name: Option<&str>, mixer: SharedMixer) -> Result<Stream, Box<dyn Error>> {
    let host = cpal::default_host();
    let device = match name.filter(|&name| name != "default") {
        None => host.default_output_device().ok_or("there is no output device")?,
        Some(name) => {
            let mut devices = Vec::from_iter(host.output_devices()?);
            let names = Vec::from_iter(devices.iter().map(Device::to_string));
            let missing = || format!("`[audio] device` is `{name}`, and the devices are {names:?}");
            devices.swap_remove(names.iter().position(|it| it == name).ok_or_else(missing)?)
        }
    };
    let config = device.default_output_config()?;
    let stream = match config.sample_format() {
        SampleFormat::I16 => stream::<i16>(&device, config.into(), mixer),
        SampleFormat::I32 => stream::<i32>(&device, config.into(), mixer),
        // If the device cannot take these, that is the error.
        _ => stream::<f32>(&device, config.into(), mixer),
    }?;
    stream.play()?;
    Ok(stream)
}

fn stream<S: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    mixer: SharedMixer,
) -> Result<Stream, cpal::Error> {
    let (channels, sample_rate) = (usize::from(config.channels), config.sample_rate);
    let fill = move |samples: &mut [S], _: &_| {
        let mut mixer = mixer.lock();
        samples.fill(S::EQUILIBRIUM);
        for frame in samples.chunks_mut(channels) {
            let [left, right] = mixer.next_frame(sample_rate);
            match frame {
                [first, second, ..] => [*first, *second] = [left, right].map(S::from_sample),
                only => only.fill(S::from_sample((left + right) / 2.0)),
            }
        }
    };
    // A device that is unplugged goes on failing, and a late buffer mends itself.
    let mut has_warned = false;
    let complain = move |cause: cpal::Error| {
        if cause.kind() != ErrorKind::Xrun && !std::mem::replace(&mut has_warned, true) {
            warn(format_args!("the sound device has a fault: {cause}"));
        }
    };
    device.build_output_stream(config, fill, complain, None)
}
