//! `--record`: a session's journal in a file.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use pipit_core::platform::Journal;
use pipit_core::{Diagnostic, Recording};

use crate::outfile;

/// Tells how a recording went, since its journal belongs to the platform.
pub(crate) struct Receipt {
    path: PathBuf,
    errors: Receiver<io::Error>,
}

pub(crate) fn start(path: &Path) -> Result<(Box<dyn Journal + Send>, Receipt), Diagnostic> {
    let mut file = outfile::create(path, Recording::MAGIC)?;
    // The core writes the magic number itself.
    file.rewind().map_err(|cause| outfile::unwritable(path, cause))?;
    let (sender, errors) = mpsc::channel();
    let journal = FileJournal { out: Some(BufWriter::new(file)), errors: sender };
    Ok((Box::new(journal), Receipt { path: path.into(), errors }))
}

impl Receipt {
    pub(crate) fn check(self) -> Result<(), Diagnostic> {
        self.errors.try_recv().map_or(Ok(()), |cause| Err(outfile::unwritable(&self.path, cause)))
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
