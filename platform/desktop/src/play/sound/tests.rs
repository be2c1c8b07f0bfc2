//! Decoding and mixing, with no device.

use std::f32::consts::TAU;
use std::io::Cursor;
use std::ops::Range;

use ogg::{PacketReader, PacketWriteEndInfo, PacketWriter};
use pipit_core::platform::Bus;
use pipit_reference::MemoryContent;

use super::*;

/// A quarter of a second at 8 kHz and half volume: 440 Hz on the left, and 1 kHz on the right.
const TONES: &[u8] = include_bytes!("../../../tests/cli/play/tones.ogg");
const TONES_INFO: SoundInfo = SoundInfo::new(SoundFormat::Vorbis, 8000, 2, 2000);

fn load(speakers: &mut Speakers, file: &[u8], info: SoundInfo) -> Result<(), String> {
    let mut content = MemoryContent::default();
    content.insert("sound".to_owned(), file.to_vec());
    speakers
        .load(SoundId(speakers.clips.len() as u32), "sound", &info, &content)
        .map_err(|it| it.to_string())
}

fn play(speakers: &mut Speakers, gain: f32, listener: Option<u64>) {
    speakers.play(&Play::new(SoundId(0), Bus::Effects, gain, listener.map(PlayerId)));
}

fn hear(speakers: &Speakers, sample_rate: u32, frames: usize) -> Vec<[f32; 2]> {
    (0..frames).map(|_| speakers.mixer.lock().next_frame(sample_rate)).collect()
}

/// With a chunk of odd length first, and the length of its samples never filled in.
fn wav_file(tag: u8, bits: u8, data: &[u8]) -> Vec<u8> {
    let mut format = [0; 40];
    [format[0], format[1], format[14], format[24]] = [0xfe, 0xff, bits, tag];
    let head = b"RIFF\0\0\0\0WAVEnote\x01\0\0\0x\0fmt \x28\0\0\0";
    [&head[..], &format, b"data\xff\xff\xff\xff", data].concat()
}

/// The tones, with their packets changed and their checksums made good.
fn repacked(mut change: impl FnMut(usize, &mut Vec<u8>)) -> Vec<u8> {
    let (mut reader, mut writer) =
        (PacketReader::new(Cursor::new(TONES)), PacketWriter::new(vec![]));
    for (number, mut packet) in std::iter::from_fn(|| reader.read_packet().unwrap()).enumerate() {
        change(number, &mut packet.data);
        writer.write_packet(packet.data.into(), 1, PacketWriteEndInfo::EndPage, 0).unwrap();
    }
    writer.into_inner()
}

#[test]
fn every_encoding_of_wav_gives_the_same_samples() {
    let files = [
        wav_file(1, 8, &[0xc0, 0]),
        wav_file(1, 16, &[0, 0x40, 0, 0x80]),
        wav_file(1, 24, &[9, 0, 0x40, 9, 0, 0x80]),
        wav_file(1, 32, &[9, 9, 0, 0x40, 9, 9, 0, 0x80]),
        wav_file(3, 32, &[0.5, f32::NEG_INFINITY, 1.0].map(f32::to_le_bytes).concat()),
        wav_file(3, 64, &[0.5, -1.0].map(f64::to_le_bytes).concat()),
    ];
    for file in files {
        assert_eq!(wav::decode(&file, 2), Ok(vec![16384, -32768]));
        assert!((0..78).all(|length| wav::decode(&file[..length], 2).is_err()));
    }
    assert!(wav::decode(&wav_file(2, 4, &[0; 8]), 2).is_err());
}

#[test]
fn vorbis_is_heard_at_its_pitch_gain_and_length_on_a_device_of_another_rate() {
    let mut speakers = Speakers::default();
    load(&mut speakers, TONES, TONES_INFO).unwrap();
    play(&mut speakers, 0.5, None);
    let heard = hear(&speakers, 48_000, 13_000);
    for (side, hertz) in [(0, 440.0), (1, 1000.0)] {
        let miss = |at: usize| heard[at][side] - 0.25 * (TAU * hertz * at as f32 / 48_000.0).sin();
        assert!((1000..11_000).all(|at| miss(at).abs() < 0.04), "{hertz} Hz");
    }
    assert!(heard[12_001..].iter().all(|frame| *frame == [0.0; 2]));
}

#[test]
fn voices_add_up_to_a_limit_and_only_their_listener_hears_them() {
    let mut speakers = Speakers::default();
    let info = SoundInfo::new(SoundFormat::Wav, 8000, 1, 1);
    load(&mut speakers, &wav_file(1, 16, &[0, 0x40]), info).unwrap();
    speakers.listener = Some(PlayerId(1));
    [None, Some(1), Some(2)].into_iter().for_each(|listener| play(&mut speakers, 0.5, listener));
    assert_eq!(hear(&speakers, 8000, 2), [[0.5; 2], [0.0; 2]]);

    (0..3).for_each(|_| play(&mut speakers, 2.0, None));
    assert_eq!(hear(&speakers, 8000, 1), [[1.0; 2]]);
    (0..1000).for_each(|_| play(&mut speakers, 1.0 / mixer::VOICES_MAX as f32, None));
    assert_eq!(hear(&speakers, 8000, 1), [[0.5; 2]]);

    play(&mut speakers, 1.0, None);
    speakers.clear();
    play(&mut speakers, 1.0, None);
    assert_eq!(hear(&speakers, 8000, 1), [[0.0; 2]]);
}

#[test]
fn what_would_take_too_much_memory_is_refused_or_never_read() {
    let mut speakers = Speakers::default();
    let filled = |packet, bytes: Range<usize>| {
        repacked(|number, data| {
            if number == packet {
                data[bytes.clone()].fill(0xff);
            }
        })
    };
    let [comment_length, dimensions, entries] =
        [filled(1, 7..11), filled(2, 11..13), filled(2, 13..16)];
    assert_eq!(load(&mut speakers, &comment_length, TONES_INFO), Ok(()));
    assert!(load(&mut speakers, &dimensions, TONES_INFO).unwrap_err().contains("codebooks"));
    assert!(load(&mut speakers, &entries, TONES_INFO).unwrap_err().contains("1048576 values"));

    speakers.samples = SAMPLES_MAX - 3999;
    assert!(load(&mut speakers, TONES, TONES_INFO).unwrap_err().contains("past the limit"));
    speakers.forget_from(SoundId(0));
    assert_eq!(load(&mut speakers, TONES, TONES_INFO), Ok(()));
}

#[test]
fn damaged_vorbis_gives_an_error_or_no_more_than_its_length() {
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(60, |it| it.parse().unwrap());
    let refused = (0..rounds).filter(|&round: &u64| {
        let file = repacked(|number, data| {
            let random = xxhash_rust::xxh64::xxh64(&number.to_le_bytes(), round) as usize;
            // The setup header ends with its floors and residues, where damage is least often seen.
            let reach = if round % 2 == 0 { data.len() } else { data.len().min(100) };
            let at = data.len() - 1 - (random >> 8) % reach;
            data[at] ^= u8::from(number >= 2) << (random % 8);
        });
        vorbis::decode(&file, 2, 4000).inspect(|samples| assert!(samples.len() <= 4000)).is_err()
    });
    assert!((1..rounds).contains(&(refused.count() as u64)));
}
