//! Reads the samples of a WAV file, in each encoding that the core admits.

use pipit_core::inspect::WavHeader;

/// At most `count` of them.
pub(super) fn decode(file: &[u8], count: usize) -> Result<Vec<i16>, String> {
    let WavHeader { is_float, bits, samples_at, .. } = WavHeader::read(file)?;
    let data = &file[samples_at as usize..];
    // A cast saturates, and makes silence of a NaN.
    let scaled = |sample: f64| (sample * 32768.0) as i16;
    Ok(match (is_float, bits) {
        (false, 8) => each(data, count, |[byte]| (i16::from(byte) - 128) << 8),
        (false, 16) => each(data, count, i16::from_le_bytes),
        (false, 24) => each(data, count, |[_, low, high]| i16::from_le_bytes([low, high])),
        (false, _) => each(data, count, |[_, _, low, high]| i16::from_le_bytes([low, high])),
        (true, 32) => each(data, count, |it| scaled(f32::from_le_bytes(it).into())),
        (true, _) => each(data, count, |it| scaled(f64::from_le_bytes(it))),
    })
}

fn each<const N: usize>(data: &[u8], count: usize, sample: impl Fn([u8; N]) -> i16) -> Vec<i16> {
    data.as_chunks().0.iter().take(count).map(|&bytes| sample(bytes)).collect()
}
