//! Content in a folder of the file system.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use pipit_core::Diagnostic;
use pipit_core::platform::{Content, ContentError, EntryKind};

/// In an install of Ironlark this is the content root, and `config/` is beside it.
pub(crate) const ASSETS: &str = "assets";
/// The most of a pack, a recording or a save.
const BINARY_BYTES_MAX: u64 = u32::MAX as u64;
/// Enough to tell what kind of file it is.
const START_BYTES: u64 = 64;

pub(crate) type SharedContent = Arc<dyn Content + Send + Sync>;

pub(crate) struct Folder(pub(crate) PathBuf);

impl Folder {
    pub(crate) fn locate(&self, path: &str) -> PathBuf {
        let is_elsewhere =
            path.split('/').next() == Some("config") && !self.0.join("config").exists();
        let real = is_elsewhere.then(|| self.0.join(".").canonicalize().ok()).flatten();
        match real.as_deref().filter(|it| it.ends_with(ASSETS)).and_then(Path::parent) {
            Some(install) => install.join(path),
            None => self.0.join(path),
        }
    }

    /// Only a regular file will do, since opening a pipe or reading a device can take for ever.
    fn file(&self, path: &str) -> Result<Metadata, ContentError> {
        let metadata = fs::metadata(self.locate(path)).map_err(content_error)?;
        if metadata.is_file() {
            Ok(metadata)
        } else {
            Err(ContentError::Unreadable("it is not a regular file".into()))
        }
    }
}

impl Content for Folder {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        for entry in fs::read_dir(self.locate(folder)).map_err(content_error)? {
            let entry = entry.map_err(content_error)?;
            // Unlike the entry's own type, this follows a link, and authors link their mods in.
            let kind = if entry.path().is_dir() { EntryKind::Folder } else { EntryKind::File };
            visit(&entry.file_name().to_string_lossy(), kind);
        }
        Ok(())
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        Ok(self.file(path)?.len())
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let mut file = File::open(self.locate(path)).map_err(content_error)?;
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(into))
            .map_err(content_error)
    }

    fn modified(&self, path: &str) -> Option<u64> {
        self.file(path)
            .ok()?
            .modified()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .ok()?
            .as_nanos()
            .try_into()
            .ok()
    }
}

/// Reads a file that the user named, which may be a pipe, up to a limit.
pub(crate) fn read_named(path: &Path, bytes_max: u32) -> Result<Vec<u8>, ContentError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| read_rest(file, &mut bytes, bytes_max.into()));
    read.map(|()| bytes).map_err(content_error)
}

/// The same for a binary format. Of a file that does not start with `magic` it gives only the start,
/// which is enough for the format's reader to refuse it.
pub(crate) fn read_kind(path: &Path, magic: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let read = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(START_BYTES).read_to_end(&mut bytes)?;
        if bytes.starts_with(magic) {
            if file.metadata()?.len() > BINARY_BYTES_MAX {
                return Err(too_long(BINARY_BYTES_MAX));
            }
            read_rest(file, &mut bytes, BINARY_BYTES_MAX)?;
        }
        Ok(bytes)
    };
    read().map_err(|cause| Diagnostic::new(&path.to_string_lossy(), content_error(cause)))
}

fn read_rest(file: File, bytes: &mut Vec<u8>, bytes_max: u64) -> io::Result<()> {
    file.take(bytes_max + 1 - bytes.len() as u64).read_to_end(bytes)?;
    if bytes.len() as u64 > bytes_max { Err(too_long(bytes_max)) } else { Ok(()) }
}

fn too_long(bytes_max: u64) -> io::Error {
    io::Error::other(format!("it is longer than the limit of {bytes_max} bytes"))
}

fn content_error(error: io::Error) -> ContentError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => ContentError::Missing,
        _ => ContentError::Unreadable(error.to_string()),
    }
}
