//! Decodes an Ogg Vorbis file, within limits that the decoder does not have itself.

mod codebooks;

use std::error::Error;
use std::io::Cursor;

use lewton::audio::{PreviousWindowRight, read_audio_packet};
use lewton::header::{read_header_ident, read_header_setup};
use ogg::PacketReader;

use crate::contain::contain;

/// The core has held each sound's file to this already, but a file can change.
pub(crate) const FILE_BYTES_MAX: u32 = 4 << 20;

/// At most `count` samples, frame by frame.
pub(crate) fn decode(file: &[u8], channels: u16, count: usize) -> Result<Vec<i16>, String> {
    // The decoder panics at some damage, such as a residue whose codebook has no values.
    let decoded = contain(|| samples(file, channels, count)).map_err(|_| "it is damaged")?;
    decoded.map_err(|cause| cause.to_string())
}

fn samples(file: &[u8], channels: u16, count: usize) -> Result<Vec<i16>, Box<dyn Error>> {
    let mut packets = PacketReader::new(Cursor::new(file));
    let ident = read_header_ident(&packets.read_packet_expected()?.data)?;
    if u16::from(ident.audio_channels) != channels {
        return Err("its channels have changed".into());
    }
    // The comments are left unread, since the decoder would allocate any length that they claim.
    packets.read_packet_expected()?;
    let setup = packets.read_packet_expected()?.data;
    codebooks::check(&setup)?;
    let block_sizes = (ident.blocksize_0, ident.blocksize_1);
    let setup = read_header_setup(&setup, ident.audio_channels, block_sizes)?;

    // Each packet but the first gives samples, so `count` bounds the time too.
    let (mut samples, mut overlap) = (Vec::with_capacity(count), PreviousWindowRight::new());
    while samples.len() < count
        && let Some(packet) = packets.read_packet()?
    {
        // The format allows an empty packet, which stands for nothing.
        if !packet.data.is_empty() {
            let planes = read_audio_packet(&ident, &setup, &packet.data, &mut overlap)?;
            let frames = (0..planes[0].len()).flat_map(|at| planes.iter().map(move |it| it[at]));
            samples.extend(frames.take(count - samples.len()));
        }
        // A tag may follow.
        if packet.last_in_stream() {
            break;
        }
    }
    Ok(samples)
}
