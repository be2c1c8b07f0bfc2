//! Hashes what a mod's files mean, for a joiner to compare with its host's, or a save with its content.
//!
//! Saves hold these hashes, so what goes into them never changes.

use alloc::{borrow::Cow, format, string::String};

use pipit_interp::room::NoRoom;
use xxhash_rust::xxh64::{Xxh64, xxh64};

use crate::base::{Limits, Side};
use crate::content::{Installed, document, find_half, find_sound, gltf};
use crate::net::Fingerprint;
use crate::platform::{Content, ContentError, Services, read_file};

/// `None` if a file cannot be read.
type Hashed = Result<Option<u64>, NoRoom>;

pub(super) fn fingerprint(
    services: &Services<'_>,
    installed: &Installed,
    limits: &Limits,
) -> Result<Fingerprint, NoRoom> {
    let content = services.content;
    let Installed { folder, protocol, .. } = installed;
    let inside = |file: &str| format!("{folder}/{file}");
    // Two compilers can write one schema as different bytes, so it is hashed as it was understood.
    let mut declared = Xxh64::default();
    for signal in &protocol.signals {
        declared.update(signal.name.as_bytes());
        declared.update(&[0, signal.audience as u8, signal.keeps_newest.into()]);
    }
    for request in &protocol.requests {
        declared.update(request.as_bytes());
        declared.update(&[1]);
    }
    Ok(Fingerprint {
        manifest: hash_toml(content, &inside("mod.toml"), limits)?,
        protocol: Some(declared.digest()),
        client_half: hash_half(services, installed, Side::Client, limits)?,
        map: hash_toml(content, &inside("map.toml"), limits)?,
        models: hash_models(content, &mut installed.models().map(inside), limits)?,
    })
}

/// `None` if the game supplies it, and 0 if there is no such file.
pub(super) fn hash_half(
    services: &Services<'_>,
    installed: &Installed,
    side: Side,
    limits: &Limits,
) -> Hashed {
    if services.supplies(&installed.id, side) {
        return Ok(None);
    }
    let Ok(Some(path)) = find_half(services.content, installed, side, &mut drop) else {
        return Ok(Some(0));
    };
    let file = read(services.content, &path, limits.component_bytes_max)?;
    Ok(Some(file.map_or(0, |bytes| xxh64(&bytes, 0))))
}

pub(super) fn hash_sounds(content: &dyn Content, installed: &Installed) -> u64 {
    let mut hash = Xxh64::default();
    for name in &installed.manifest.sounds {
        // In milliseconds, since a port may have them at another rate.
        let info = find_sound(content, &installed.folder, name).ok().map(|it| it.1);
        hash.update(
            &info.map_or(0, |it| it.frames * 1000 / u64::from(it.sample_rate)).to_le_bytes(),
        );
    }
    hash.digest()
}

fn hash_toml(content: &dyn Content, path: &str, limits: &Limits) -> Hashed {
    let Some(bytes) = read(content, path, limits.text_file_bytes_max)? else { return Ok(None) };
    document::read(path, &bytes, |file| Ok(Some(file.digest())))
        .or_else(|fault| fault.no_room.map_or(Ok(None), Err))
}

/// Each with the files that hold its buffers. Images are only drawn, so a machine may have its own.
fn hash_models(
    content: &dyn Content,
    paths: &mut dyn Iterator<Item = String>,
    limits: &Limits,
) -> Hashed {
    let mut hash = Xxh64::default();
    for path in paths {
        let Some(file) = read(content, &path, limits.scene_bytes_max)? else { return Ok(None) };
        let (json, binary) = gltf::split(&file);
        gltf::tokens(json).chain([binary]).for_each(|bytes| hash.update(bytes));
        let buffers = gltf::buffer_files(&path, json)?;
        drop(file);
        for path in buffers {
            let Some(buffer) = read(content, &path, limits.scene_bytes_max)? else {
                return Ok(None);
            };
            hash.update(&buffer);
        }
    }
    Ok(Some(hash.digest()))
}

fn read<'a>(
    content: &'a dyn Content,
    path: &str,
    bytes_max: u32,
) -> Result<Option<Cow<'a, [u8]>>, NoRoom> {
    match read_file(content, path, bytes_max) {
        Err(ContentError::Heap(no_room)) => Err(no_room),
        file => Ok(file.ok()),
    }
}
