//! Reads the samples of a WAV file.
//!
//! It takes all that the core admits, such as 64-bit floats and a length that was never filled in.

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// `RIFF`, a length, and `WAVE`.
const HEADER_BYTES: usize = 12;

/// At most `count` of them.
pub(super) fn decode(file: &[u8], count: usize) -> Result<Vec<i16>, String> {
    let (format, data) = chunks(file).ok_or("its samples cannot be found")?;
    let word = |at: usize| Some(u16::from_le_bytes(*format.get(at..)?.first_chunk()?));
    let tag = word(0).and_then(|tag| if tag == EXTENSIBLE { word(24) } else { Some(tag) });
    // A cast saturates, and makes silence of a NaN.
    let scaled = |sample: f64| (sample * 32768.0) as i16;
    Ok(match tag.zip(word(14)) {
        Some((PCM, 8)) => each(data, count, |[byte]| (i16::from(byte) - 128) << 8),
        Some((PCM, 16)) => each(data, count, i16::from_le_bytes),
        Some((PCM, 24)) => each(data, count, |[_, low, high]| i16::from_le_bytes([low, high])),
        Some((PCM, 32)) => each(data, count, |[_, _, low, high]| i16::from_le_bytes([low, high])),
        Some((FLOAT, 32)) => each(data, count, |it| scaled(f32::from_le_bytes(it).into())),
        Some((FLOAT, 64)) => each(data, count, |it| scaled(f64::from_le_bytes(it))),
        _ => return Err("its encoding is not known".into()),
    })
}

fn each<const N: usize>(data: &[u8], count: usize, sample: impl Fn([u8; N]) -> i16) -> Vec<i16> {
    data.as_chunks().0.iter().take(count).map(|&bytes| sample(bytes)).collect()
}

/// The file from its format on, and from its samples on.
fn chunks(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let (mut rest, mut format) = (file.get(HEADER_BYTES..)?, None);
    loop {
        let (name, after) = rest.split_first_chunk::<4>()?;
        let (&length, body) = after.split_first_chunk()?;
        match (name, format) {
            (b"fmt ", _) => format = Some(body),
            (b"data", Some(format)) => return Some((format, body)),
            _ => {}
        }
        rest = body.get(u32::from_le_bytes(length).checked_next_multiple_of(2)? as usize..)?;
    }
}
