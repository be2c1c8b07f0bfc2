//! Writes one corpus for all targets into the folder that is its argument, the same on each run.
//!
//! It has a file of each kind that Pipit reads, damaged copies of each, and noise.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use pipit_core::Pack;

/// Files and folders, from this package's. A pack gives its files too, and a `.wat` its binary.
const SOURCES: [&str; 4] = [
    "seeds",
    "../samples",
    "../../platform/desktop/demo",
    "../../platform/kit/src/fixtures/mono.ogg",
];
const DAMAGED_COPIES: u32 = 4;
const NOISES: u32 = 40;

/// Each input's name and bytes.
type Inputs = Vec<(String, Vec<u8>)>;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("name a folder for the corpus")?);
    let (mut inputs, rng) = (Inputs::new(), &mut Rng::with_seed(0));
    for source in SOURCES {
        gather(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source), &mut inputs)?;
    }
    inputs.retain(|(_, bytes)| !bytes.is_empty());
    inputs.sort();
    inputs.dedup();
    for (name, bytes) in inputs.clone() {
        inputs
            .extend((0..DAMAGED_COPIES).map(|_| (format!("damaged-{name}"), damage(&bytes, rng))));
    }
    for width in [1, 4] {
        inputs.extend((0..NOISES).map(|_| ("noise".into(), noise(width, rng))));
    }

    fs::create_dir_all(&folder)?;
    for (number, (name, bytes)) in inputs.iter().enumerate() {
        fs::write(folder.join(format!("{number}-{name}")), bytes)?;
    }
    Ok(())
}

fn gather(path: &Path, inputs: &mut Inputs) -> Result<(), Box<dyn Error>> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| gather(&entry?.path(), inputs));
    }
    let name = path.file_name().unwrap_or_default().display().to_string();
    let bytes = if name.ends_with(".wat") { wat::parse_file(path)? } else { fs::read(path)? };
    if let Ok(pack) = Pack::open(&bytes) {
        inputs.extend(pack.files().map(|(path, bytes)| (path.replace('/', "-"), bytes.into())));
    }
    inputs.push((name, bytes));
    Ok(())
}

/// Cuts it short or flips a bit, most often near the start, where headers are.
fn damage(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let at = rng.usize(..bytes.len()) >> rng.u32(..8);
    if rng.u32(..4) == 0 {
        bytes.truncate(at);
    } else {
        bytes[at] ^= 1 << rng.u32(..8);
    }
    bytes
}

/// Any byte, which picks a target's mode, and then numbers of `width` bytes. They are small enough
/// to pass for tags, lengths and addresses.
fn noise(width: usize, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = vec![rng.u8(..)];
    for _ in 0..rng.u32(16..128) {
        let number: u32 = rng.choice([0, 0, 0, 0, 1, 1, 2, 3, 4, 8, 16]).unwrap();
        bytes.extend(&number.to_le_bytes()[..width]);
    }
    bytes
}
