//! The files that an author keeps, and which of them a build reads and writes.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use pipit_core::Diagnostic;
use pipit_core::inspect::is_build_folder;
use pipit_core::platform::{Content, ContentError, EntryKind};

/// Files and folders that are looked at. A link that leads in a circle ends here at the latest.
const ENTRIES_MAX: usize = 1 << 16;
const POLL_PERIOD: Duration = Duration::from_millis(250);

/// When each file last changed, by its path from the content root.
pub(crate) type Files = BTreeMap<String, Option<u64>>;

/// Every file under a folder, which may be missing, but for hidden ones and cargo's `target`.
pub(crate) fn under(content: &dyn Content, folder: &str) -> Result<Files, Diagnostic> {
    let (mut files, mut open, mut entries) = (Files::new(), vec![folder.to_owned()], 0);
    while let Some(inner) = open.pop() {
        let listed = content.list(&inner, &mut |name, kind| {
            entries += 1;
            let path = format!("{inner}/{name}");
            match kind {
                _ if entries > ENTRIES_MAX || name.starts_with('.') => {}
                EntryKind::File => _ = files.insert(path.clone(), content.modified(&path)),
                // A pack names a folder once for each file in it.
                EntryKind::Folder if open.last() == Some(&path) => {}
                EntryKind::Folder if is_build_folder(content, &inner, name) => {}
                EntryKind::Folder => open.push(path),
            }
        });
        match listed {
            _ if entries > ENTRIES_MAX => {
                let cause = format_args!("it holds more than {ENTRIES_MAX} files and folders");
                return Err(Diagnostic::new(folder, cause));
            }
            Ok(()) | Err(ContentError::Missing) => {}
            Err(cause) => return Err(Diagnostic::new(&inner, cause)),
        }
    }
    Ok(files)
}

/// Waits until what `look` gives differs from `known` and has stopped changing, since a save takes
/// steps. Polling works the same on every system, over links and on mounted folders.
pub(crate) fn next_change(
    known: &Files,
    look: impl Fn() -> Result<Files, Diagnostic>,
) -> Result<Files, Diagnostic> {
    let mut last = None;
    loop {
        thread::sleep(POLL_PERIOD);
        let now = look()?;
        if now != *known && last.as_ref() == Some(&now) {
            return Ok(now);
        }
        last = Some(now);
    }
}

/// Whether a half is compiled from it. The SDK's macros read the manifest and the schema.
pub(super) fn is_source(path: &str) -> bool {
    [".rs", ".proto", "/Cargo.toml", "/mod.toml"].iter().any(|end| path.ends_with(end))
}

pub(super) fn is_build_output(path: &str) -> bool {
    [".wasm", ".wasm.debug", "/protocol.pb", "/Cargo.lock"].iter().any(|end| path.ends_with(end))
}
