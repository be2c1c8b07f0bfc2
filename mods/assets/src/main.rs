//! Writes the demo's map, door and sounds into its mods, whose folder is the argument.
//! Each run gives the same bytes.

mod model;

use std::error::Error;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::{env, fs};

use model::{Block, Model};

const SAMPLE_RATE: u32 = 11_025;

const GRASS: [f32; 3] = [0.15, 0.4, 0.1];
const STONE: [f32; 3] = [0.45, 0.42, 0.38];
const OAK: [f32; 3] = [0.3, 0.15, 0.05];
const RED: [f32; 3] = [0.7, 0.02, 0.02];

fn main() -> Result<(), Box<dyn Error>> {
    let mods = PathBuf::from(env::args_os().nth(1).ok_or("name the folder of the demo's mods")?);
    fs::write(mods.join("yard/yard.glb"), yard())?;
    fs::write(mods.join("door/door.glb"), door())?;
    write_tone(&mods.join("door/slide.wav"), 0.5, |progress| 90.0 + 60.0 * progress)?;
    write_tone(
        &mods.join("keeper/chime.wav"),
        0.3,
        |progress| if progress < 0.3 { 880.0 } else { 1320.0 },
    )?;
    Ok(())
}

/// A yard to the south of z = 0, and a garden to the north, with a doorway 2 m wide between them.
fn yard() -> Vec<u8> {
    let blocks = [
        ("ground", [0.0, -0.5, 0.0], [16.0, 1.0, 20.0], GRASS),
        ("wall_west", [-4.5, 1.5, 0.0], [7.0, 3.0, 0.4], STONE),
        ("wall_east", [4.5, 1.5, 0.0], [7.0, 3.0, 0.4], STONE),
        ("step", [0.0, 0.1, -5.0], [4.0, 0.2, 4.0], STONE),
        ("fence_north", [0.0, 0.5, -10.0], [16.0, 1.0, 0.2], OAK),
        ("fence_south", [0.0, 0.5, 10.0], [16.0, 1.0, 0.2], OAK),
        ("fence_west", [-8.0, 0.5, 0.0], [0.2, 1.0, 20.0], OAK),
        ("fence_east", [8.0, 0.5, 0.0], [0.2, 1.0, 20.0], OAK),
    ];
    let mut model = Model::default();
    let mut roots = Vec::new();
    for (name, centre, size, color) in blocks {
        let block = Block { centre, size, color };
        // A map's nodes are either drawn or solid, so each block is there twice.
        roots.extend([model.block(name, block), model.block(&format!("col_{name}"), block)]);
    }
    model.into_glb(&roots)
}

fn door() -> Vec<u8> {
    let mut model = Model::default();
    let panel =
        model.block("panel", Block { centre: [0.0, 1.27, 0.0], size: [1.9, 2.5, 0.2], color: OAK });
    let lamp =
        model.block("lamp", Block { centre: [0.7, 2.2, 0.15], size: [0.2, 0.2, 0.1], color: RED });
    let leaf = model.group("leaf", &[panel, lamp]);
    model.into_glb(&[leaf])
}

/// A sine that fades out, whose pitch in hertz follows its progress from 0 to 1.
fn write_tone(path: &Path, seconds: f32, pitch: fn(f32) -> f32) -> hound::Result<()> {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(path, format)?;
    let (frames, mut phase) = ((seconds * SAMPLE_RATE as f32) as u32, 0.0);
    for frame in 0..frames {
        let progress = frame as f32 / frames as f32;
        phase += TAU * pitch(progress) / SAMPLE_RATE as f32;
        file.write_sample((libm::sinf(phase) * (1.0 - progress) * 16_000.0) as i16)?;
    }
    file.finalize()
}
