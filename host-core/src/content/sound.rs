//! Admits a sound file by its headers. Decoding it is the platform's job.

use alloc::{format, string::String, vec};

use super::diagnostic::Diagnostic;
use crate::platform::{Content, ContentError, SoundFormat, SoundInfo};

const BYTES_MAX: u64 = 4 << 20;
const SECONDS_MAX: u64 = 15;
const SAMPLE_RATE_MAX: u32 = 48_000;
const CHANNELS_MAX: u16 = 2;
/// Chunks that a WAV file may have before its samples.
const WAV_CHUNKS_MAX: u32 = 256;

/// The path and headers of the sound `name` in a mod's folder.
pub(crate) fn find_sound(
    content: &dyn Content,
    folder: &str,
    name: &str,
) -> Result<(String, SoundInfo), Diagnostic> {
    type Parse = fn(&SoundFile<'_>) -> Result<SoundInfo, String>;
    for (extension, parse) in [("wav", (|file| Ok(wav(file)?.info)) as Parse), ("ogg", vorbis)] {
        let path = format!("{folder}/{name}.{extension}");
        let info = match content.size(&path) {
            Err(ContentError::Missing) => continue,
            Err(cause) => Err(format!("it cannot be read: {cause}")),
            Ok(bytes) if bytes > BYTES_MAX => {
                Err(format!("it is {bytes} bytes long, and a sound may have 4 MiB"))
            }
            Ok(bytes) => {
                let read = &|offset, into: &mut [u8]| content.read(&path, offset, into);
                parse(&SoundFile { read, bytes }).and_then(within_limits)
            }
        };
        return info.map_err(|cause| Diagnostic::new(&path, cause)).map(|info| (path, info));
    }
    let cause = format_args!(
        "the sound `{name}` has no file; put `{name}.wav` or `{name}.ogg` beside the manifest"
    );
    Err(Diagnostic::new(&format!("{folder}/mod.toml"), cause))
}

fn within_limits(info: SoundInfo) -> Result<SoundInfo, String> {
    let SoundInfo { sample_rate, channels, frames, .. } = info;
    if !(1..=CHANNELS_MAX).contains(&channels) {
        Err(format!("it has {channels} channels, and a sound may have one or two"))
    } else if !(1..=SAMPLE_RATE_MAX).contains(&sample_rate) {
        Err(format!("its sample rate is {sample_rate} Hz, and a sound may have up to 48 kHz"))
    } else if frames > SECONDS_MAX * u64::from(sample_rate) {
        let milliseconds = frames.saturating_mul(1000).div_ceil(sample_rate.into());
        Err(format!("it lasts {milliseconds} ms, and a sound may last {SECONDS_MAX} s"))
    } else {
        Ok(info)
    }
}

type ReadAt<'a> = dyn Fn(u64, &mut [u8]) -> Result<(), ContentError> + 'a;

struct SoundFile<'a> {
    read: &'a ReadAt<'a>,
    bytes: u64,
}

impl SoundFile<'_> {
    fn fill(&self, offset: u64, into: &mut [u8]) -> Result<(), String> {
        if offset + into.len() as u64 > self.bytes {
            return Err("it is cut short; export it again".into());
        }
        (self.read)(offset, into).map_err(|cause| format!("it cannot be read: {cause}"))
    }

    fn at<const N: usize>(&self, offset: u64) -> Result<[u8; N], String> {
        let mut bytes = [0; N];
        self.fill(offset, &mut bytes).map(|()| bytes)
    }

    fn u16(&self, offset: u64) -> Result<u16, String> {
        self.at(offset).map(u16::from_le_bytes)
    }

    fn u32(&self, offset: u64) -> Result<u32, String> {
        self.at(offset).map(u32::from_le_bytes)
    }
}

/// What the header of a WAV file says.
#[derive(Debug, Clone, Copy)]
pub struct WavHeader {
    /// Its rate, channels and length.
    pub info: SoundInfo,
    /// Whether a sample is a float of 32 or 64 bits, and not an integer of 8, 16, 24 or 32.
    pub is_float: bool,
    /// The size of one sample.
    pub bits: u16,
    /// Where the samples start.
    pub samples_at: u64,
}

impl WavHeader {
    /// Reads the header of a whole file, as a session does when it admits it.
    pub fn read(file: &[u8]) -> Result<Self, String> {
        let read = &|offset, into: &mut [u8]| {
            into.copy_from_slice(&file[offset as usize..][..into.len()]);
            Ok(())
        };
        wav(&SoundFile { read, bytes: file.len() as u64 })
    }
}

fn wav(file: &SoundFile<'_>) -> Result<WavHeader, String> {
    const PCM: u16 = 1;
    const FLOAT: u16 = 3;
    const EXTENSIBLE: u16 = 0xfffe;

    if file.at(0)? != *b"RIFF" || file.at(8)? != *b"WAVE" {
        return Err("it is not a WAV file; export it as one".into());
    }
    let (mut chunk, mut format) = (12, None);
    for _ in 0..WAV_CHUNKS_MAX {
        let (body, length) = (chunk + 8, u64::from(file.u32(chunk + 4)?));
        match (&file.at(chunk)?, format) {
            (b"fmt ", _) => format = Some(body),
            (b"data", Some(format)) => {
                let tag = match file.u16(format)? {
                    EXTENSIBLE => file.u16(format + 24)?,
                    tag => tag,
                };
                let (channels, bits) = (file.u16(format + 2)?, file.u16(format + 14)?);
                if !matches!((tag, bits), (PCM, 8 | 16 | 24 | 32) | (FLOAT, 32 | 64)) {
                    return Err(format!(
                        "its samples have encoding {tag} and {bits} bits; export them as 16-bit PCM"
                    ));
                }
                // A program that streamed the file out never came back to write the length.
                let length = length.min(file.bytes - body);
                let frames = length / (u64::from(channels.max(1)) * u64::from(bits / 8));
                let info =
                    SoundInfo::new(SoundFormat::Wav, file.u32(format + 4)?, channels, frames);
                return Ok(WavHeader { info, is_float: tag == FLOAT, bits, samples_at: body });
            }
            _ => {}
        }
        chunk = body + length.next_multiple_of(2);
    }
    Err("its samples cannot be found; export it again".into())
}

/// The length of a Vorbis stream is the position that its last page ends at.
fn vorbis(file: &SoundFile<'_>) -> Result<SoundInfo, String> {
    const PAGE_HEADER_BYTES: u64 = 27;
    const NO_POSITION: u64 = u64::MAX;

    let not_vorbis = || "it is not Ogg Vorbis; export it as that, or as WAV".into();
    let identification = PAGE_HEADER_BYTES + u64::from(file.at::<1>(26)?[0]);
    if file.at(0)? != *b"OggS" || file.at(identification)? != *b"\x01vorbis" {
        return Err(not_vorbis());
    }
    let (stream, mut page, mut frames) = (file.u32(14)?, 0, 0);
    while page < file.bytes {
        if file.at(page)? != *b"OggS" {
            return Err(not_vorbis());
        } else if file.u32(page + 14)? != stream {
            return Err("it holds more than one stream; export one sound".into());
        }
        frames = match u64::from_le_bytes(file.at(page + 6)?) {
            NO_POSITION => frames,
            position => position.max(frames),
        };
        let mut segments = vec![0; file.at::<1>(page + 26)?[0].into()];
        file.fill(page + PAGE_HEADER_BYTES, &mut segments)?;
        page +=
            PAGE_HEADER_BYTES + segments.iter().map(|&length| 1 + u64::from(length)).sum::<u64>();
    }
    file.fill(page, &mut [])?;
    let channels = file.at::<1>(identification + 11)?[0].into();
    Ok(SoundInfo {
        format: SoundFormat::Vorbis,
        sample_rate: file.u32(identification + 12)?,
        channels,
        frames,
    })
}
