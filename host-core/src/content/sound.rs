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

    /// Where the sound starts. Some taggers put ID3v2 in front of any kind of file.
    fn past_leading_tag(&self) -> Result<u64, String> {
        const HAS_FOOTER: u8 = 0x10;
        if !self.at::<4>(0)?.starts_with(b"ID3") {
            return Ok(0);
        }
        let [flags, length @ ..] = self.at::<5>(5)?;
        let length = length.into_iter().fold(0, |high, low| high << 7 | u64::from(low));
        Ok(length + if flags & HAS_FOOTER == 0 { 10 } else { 20 })
    }

    /// Tells the tags of a sound that is truly empty from samples.
    fn has_wav_chunk_at(&self, offset: u64) -> bool {
        let is_name =
            |name: [u8; 4]| name.iter().all(|it| it.is_ascii_alphanumeric() || *it == b' ');
        self.at(offset).is_ok_and(is_name)
            && self.u32(offset + 4).is_ok_and(|length| offset + 8 + u64::from(length) <= self.bytes)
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

    let start = file.past_leading_tag()?;
    if file.at(start)? != *b"RIFF" || file.at(start + 8)? != *b"WAVE" {
        return Err("it is not a WAV file; export it as one".into());
    }
    let (mut chunk, mut format) = (start + 12, None);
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
                let is_unwritten = length == 0 && !file.has_wav_chunk_at(body);
                let length = if is_unwritten { u64::MAX } else { length }.min(file.bytes - body);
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

/// Each page gives the position that it ends at. A stream that was cut from another does not start at 0.
fn vorbis(file: &SoundFile<'_>) -> Result<SoundInfo, String> {
    const PAGE_HEADER_BYTES: u64 = 27;
    const IS_LAST_PAGE: u8 = 4;
    let mut page = file.past_leading_tag()?;
    let identification = page + PAGE_HEADER_BYTES + u64::from(file.at::<1>(page + 26)?[0]);
    if file.at(page)? != *b"OggS" || file.at(identification)? != *b"\x01vorbis" {
        return Err("it is not Ogg Vorbis; export it as that, or as WAV".into());
    }
    // A recording of version 1 lacks this byte, so the largest that the format allows stands in.
    let [sizes] = file.at(identification + 28).unwrap_or([0xdd]);
    let packet_frames = [sizes & 15, sizes >> 4].map(|block_bits| 1 << block_bits >> 1);
    let (stream, mut previous, mut start, mut end) = (file.u32(page + 14)?, page, None, i64::MIN);
    while page < file.bytes {
        match file.at(page) {
            Ok([b'O', b'g', b'g', b'S']) => {}
            // What follows the last page is a tag.
            Ok([b'T', b'A', b'G', _]) => break,
            _ if file.at::<1>(previous + 5)?[0] & IS_LAST_PAGE != 0 => break,
            other => {
                return other.and(Err(format!("it is damaged at byte {page}; export it again")));
            }
        }
        if file.u32(page + 14)? != stream {
            return Err("it holds more than one stream; export one sound".into());
        }
        let mut segments = vec![0; file.at::<1>(page + 26)?[0].into()];
        file.fill(page + PAGE_HEADER_BYTES, &mut segments)?;
        // Headers are at 0, and a page on which no packet ends is at -1.
        if let position @ (..-1 | 1..) = i64::from_le_bytes(file.at(page + 6)?) {
            if start.is_none() {
                let body = page + PAGE_HEADER_BYTES + segments.len() as u64;
                start = Some(vorbis_start(file, body, &segments, position, packet_frames));
            }
            end = end.max(position);
        }
        previous = page;
        page +=
            PAGE_HEADER_BYTES + segments.iter().map(|&length| 1 + u64::from(length)).sum::<u64>();
    }
    file.fill(page, &mut [])?;
    let (channels, sample_rate) =
        (file.at::<1>(identification + 11)?[0].into(), file.u32(identification + 12)?);
    Ok(SoundInfo::new(
        SoundFormat::Vorbis,
        sample_rate,
        channels,
        start.map_or(0, |it| end.abs_diff(it)),
    ))
}

/// Where the first page of sound starts, given where it ends. `packet_frames` is for short and long blocks.
fn vorbis_start(
    file: &SoundFile<'_>,
    mut at: u64,
    segments: &[u8],
    end: i64,
    packet_frames: [i64; 2],
) -> i64 {
    let packets =
        segments.split_inclusive(|&it| it < u8::MAX).filter(|it| !it.ends_with(&[u8::MAX]));
    if (0..=packets.clone().count() as i64 * packet_frames[1]).contains(&end) {
        return 0;
    }
    packets.fold(end, |start, segments| {
        // Encoders have two modes, of which the second is long. A packet's second bit picks one.
        let mode = file.at(at).map_or(1, |[first]| first >> 1 & 1);
        at += segments.iter().map(|&it| u64::from(it)).sum::<u64>();
        start.saturating_sub(packet_frames[usize::from(mode)])
    })
}
