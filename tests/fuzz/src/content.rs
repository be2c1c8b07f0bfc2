//! Loads a session from content in which one file is the fuzzer's.

use pipit_core::platform::Log;
use pipit_core::{Event, Limits, Loader, Options, Session};
use pipit_reference::{MemoryContent, Reference};

/// What loading may take at its peak, beyond a multiple of the file: the profile's own tables.
const BASE_BYTES_MAX: u64 = 4 << 20;
/// A TOML parser keeps a token and an event for as little as one byte.
const BYTES_PER_FILE_BYTE_MAX: u64 = 512;

/// Formats every event, and checks that none can break its line.
pub struct OneLineEach;

impl Log for OneLineEach {
    fn event(&mut self, event: &Event<'_>) {
        assert!(!event.to_string().contains(char::is_control), "{event:?}");
    }
}

/// A platform whose one mod, `a:b`, has these files.
pub fn platform(files: &[(&str, &[u8])]) -> Reference<MemoryContent, OneLineEach> {
    let mut content = MemoryContent::default();
    files
        .iter()
        .for_each(|(name, bytes)| content.insert(format!("workshop/a/b/{name}"), bytes.to_vec()));
    Reference::new(content, OneLineEach, &Limits::HANDHELD)
}

/// Loads those files, holds the loader to its heap bound, and lets `play` have the session.
pub fn load(
    files: &[(&str, &[u8])],
    play: impl FnOnce(&mut Session, &mut Reference<MemoryContent, OneLineEach>),
) {
    let (mut platform, mut session) = (platform(files), None);
    let heap = allocation_counter::measure(|| {
        session = Loader::new(Options::new(Limits::HANDHELD)).finish(&mut platform).ok()
    });
    let file_bytes: usize = files.iter().map(|(_, bytes)| bytes.len()).sum();
    assert!(
        heap.bytes_max <= BASE_BYTES_MAX + BYTES_PER_FILE_BYTE_MAX * file_bytes as u64,
        "{heap:?}"
    );
    if let Some(session) = &mut session {
        play(session, &mut platform);
    }
}
