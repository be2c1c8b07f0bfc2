//! The demo, which is built into the program.

use include_dir::{Dir, DirEntry, include_dir};
use pipit_core::Diagnostic;
use pipit_reference::{MemoryContent, Scenario};

static WORKSHOP: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/demo/workshop");

pub(crate) fn content() -> MemoryContent {
    let (mut content, mut entries) = (MemoryContent::default(), Vec::from_iter(WORKSHOP.entries()));
    while let Some(entry) = entries.pop() {
        match entry {
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => {
                content.insert(format!("workshop/{}", file.path().display()), file.contents())
            }
        }
    }
    content
}

pub(crate) fn scenario() -> Result<Scenario, Diagnostic> {
    Scenario::parse("demo/scenario.toml", include_bytes!("../demo/scenario.toml"))
}
