//! A recording or a save in a file of the debugger's.

use alloc::{boxed::Box, vec::Vec};
use core::error::Error;
use core::ffi::CStr;

use pipit_core::platform::Journal;
use semihosting::fs::File;
use semihosting::io::{self, Read, Write};

pub(crate) struct DebuggerFile {
    /// Nothing is written after a failure, so that the file is only cut short.
    file: Option<File>,
    /// Each write stops the processor, so small ones are gathered.
    gathered: heapless::Vec<u8, 256>,
}

/// A device would read a save in place, from its flash.
pub(crate) fn read(path: &CStr) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let length = file.metadata()?.len().try_into()?;
    bytes.try_reserve_exact(length)?;
    bytes.resize(length, 0);
    file.read_exact(&mut bytes)?;
    Ok(bytes)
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
            defmt::warn!("the file cannot be written, and ends here");
        }
        self.gathered.clear();
    }
}
