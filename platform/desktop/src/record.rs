//! `--record`: a session's journal in a file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};

use pipit_core::platform::Journal;
use pipit_core::{Diagnostic, Recording};

use crate::outfile::{self, Draft};

/// Tells how a recording went, since its journal belongs to the platform.
pub(crate) struct Receipt {
    pub(crate) draft: Draft,
    errors: Receiver<io::Error>,
}

pub(crate) fn start(path: &Path) -> Result<(Box<dyn Journal + Send>, Receipt), Diagnostic> {
    let (file, draft) = outfile::create(path, Recording::MAGIC)?;
    let (sender, errors) = mpsc::channel();
    let journal = FileJournal { out: Some(BufWriter::new(file)), errors: sender };
    Ok((Box::new(journal), Receipt { draft, errors }))
}

impl Receipt {
    pub(crate) fn check(self) -> Result<(), Diagnostic> {
        self.errors.try_recv().map_or(Ok(()), |cause| Err(self.draft.unwritable(cause)))
    }
}

struct FileJournal {
    /// Nothing is written after a failure, so that the file is only cut short.
    out: Option<BufWriter<File>>,
    errors: Sender<io::Error>,
}

impl FileJournal {
    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(cause)) = self.out.as_mut().map(write) {
            self.out = None;
            // With no receipt left, nobody is asking.
            let _ = self.errors.send(cause);
        }
    }
}

impl Journal for FileJournal {
    fn write(&mut self, bytes: &[u8]) {
        self.attempt(|out| out.write_all(bytes));
    }

    fn flush(&mut self) {
        self.attempt(Write::flush);
    }
}
