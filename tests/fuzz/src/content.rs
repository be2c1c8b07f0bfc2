//! Loads a session from content in which one file is the fuzzer's.

use std::fmt::{self, Write};

use pipit_core::platform::Log;
use pipit_core::{Event, Limits, Loader, Options, Session};
use pipit_reference::{MemoryContent, Reference};

/// Formats every event, and checks that none can break its line.
pub struct OneLineEach;

impl Log for OneLineEach {
    fn event(&mut self, event: &Event<'_>) {
        write!(self, "{event}").unwrap();
    }
}

impl Write for OneLineEach {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        assert!(!text.contains(char::is_control), "{text:?}");
        Ok(())
    }
}

/// A platform whose one mod has these files. It is `pipit:door`, so that the demo's files fit it.
pub fn platform(files: &[(&str, &[u8])]) -> Reference<MemoryContent, OneLineEach> {
    let mut content = MemoryContent::default();
    files.iter().for_each(|(name, bytes)| {
        content.insert(format!("workshop/pipit/door/{name}"), bytes.to_vec())
    });
    Reference::new(content, OneLineEach, &Limits::HANDHELD)
}

/// Loads those files on a tight heap, and lets `play` have the session.
pub fn load(
    files: &[(&str, &[u8])],
    play: impl FnOnce(&mut Session, &mut Reference<MemoryContent, OneLineEach>),
) {
    let (mut platform, mut options) = (platform(files), Options::new(Limits::HANDHELD));
    // With no pool and few entities, the file's own needs are the ones that meet the end of the heap.
    (options.limits.pool_bytes, options.limits.contacts_max) = (0, 16);
    let mut session = crate::heap::tight(files, || Loader::new(options).finish(&mut platform).ok());
    if let Some(session) = &mut session {
        play(session, &mut platform);
    }
}
