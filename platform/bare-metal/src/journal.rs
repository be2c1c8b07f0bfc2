//! A recording in a file of the debugger's.

use core::ffi::CStr;

use pipit_core::platform::Journal;
use semihosting::fs::File;
use semihosting::io::{self, Write};

pub(crate) struct DebuggerFile {
    /// Nothing is written after a failure, so that the file is only cut short.
    file: Option<File>,
    /// Each write stops the processor, so small ones are gathered.
    gathered: heapless::Vec<u8, 256>,
}

impl DebuggerFile {
    pub(crate) fn create(path: &CStr) -> io::Result<Self> {
        Ok(Self { file: Some(File::create(path)?), gathered: heapless::Vec::new() })
    }
}

impl Journal for DebuggerFile {
    fn write(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(self.gathered.capacity()) {
            while self.gathered.extend_from_slice(piece).is_err() {
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        if self.file.take_if(|file| file.write_all(&self.gathered).is_err()).is_some() {
            defmt::warn!("the recording cannot be written, and ends here");
        }
        self.gathered.clear();
    }
}
