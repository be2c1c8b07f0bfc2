//! Content in a folder of the file system.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use pipit_core::Diagnostic;
use pipit_core::platform::{Content, ContentError, EntryKind};

use crate::near_miss;

/// In an install of Ironlark this is the content root, and `config/` is beside it.
pub(crate) const ASSETS: &str = "assets";

pub(crate) type SharedContent = Arc<dyn Content + Send + Sync>;

pub(crate) struct Folder(pub(crate) PathBuf);

impl Folder {
    pub(crate) fn locate(&self, path: &str) -> PathBuf {
        self.root_of(path).join(path)
    }

    fn root_of(&self, path: &str) -> PathBuf {
        let is_elsewhere =
            path.split('/').next() == Some("config") && !self.0.join("config").exists();
        let real = is_elsewhere.then(|| self.0.join(".").canonicalize().ok()).flatten();
        let install = real.as_deref().filter(|it| it.ends_with(ASSETS)).and_then(Path::parent);
        install.unwrap_or(&self.0).into()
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

    fn refuse_near_miss(&self, path: &str) -> Result<(), ContentError> {
        near_miss::find(&self.root_of(path), path)
            .map_or(Ok(()), |it| Err(ContentError::Unreadable(it)))
    }
}

impl Content for Folder {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        self.refuse_near_miss(folder)?;
        for entry in fs::read_dir(self.locate(folder)).map_err(content_error)? {
            let path = entry.map_err(content_error)?.path();
            // Unlike the entry's own type, this follows a link, and authors link their mods in. One that
            // leads nowhere is taken for what its name suggests, so that it is opened and named.
            let is_folder = path.metadata().map_or(path.extension().is_none(), |it| it.is_dir());
            let kind = if is_folder { EntryKind::Folder } else { EntryKind::File };
            visit(&path.file_name().unwrap_or_default().to_string_lossy(), kind);
        }
        Ok(())
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        self.refuse_near_miss(path)?;
        Ok(self.file(path)?.len())
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        let mut file = File::open(self.locate(path)).map_err(content_error)?;
        // This refuses a pointer of Git LFS. An empty file is none, and may be one of the kernel's that blocks.
        if offset == 0 && !into.is_empty() {
            read_start(&file).map_err(content_error)?;
        }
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
    read_if_it_starts(path, b"", bytes_max)
}

/// The same for a binary format. Of a file that does not start with `magic` it gives only the start,
/// which is enough for the format's reader to refuse it.
pub(crate) fn read_kind(path: &Path, magic: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    read_if_it_starts(path, magic, u32::MAX)
        .map_err(|cause| Diagnostic::new(&path.to_string_lossy(), cause))
}

/// Why there is nothing at a path that the user named.
pub(crate) fn absence(path: &Path) -> ContentError {
    let slip = || near_miss::find(path.parent()?, path.file_name()?.to_str()?);
    slip().map_or(ContentError::Missing, ContentError::Unreadable)
}

fn read_if_it_starts(path: &Path, magic: &[u8], bytes_max: u32) -> Result<Vec<u8>, ContentError> {
    let read = || {
        let (file, bytes_max) = (File::open(path)?, u64::from(bytes_max));
        let mut bytes = read_start(&file)?;
        // A pipe has no length, and is read until it has passed the limit.
        let length =
            if bytes.starts_with(magic) { file.metadata()?.len() } else { return Ok(bytes) };
        if length <= bytes_max {
            file.take(bytes_max).read_to_end(&mut bytes)?;
        }
        if length.max(bytes.len() as u64) > bytes_max {
            return Err(io::Error::other(format!(
                "it is longer than the limit of {bytes_max} bytes"
            )));
        }
        Ok(bytes)
    };
    read()
        .map_err(content_error)
        .map_err(|it| if it == ContentError::Missing { absence(path) } else { it })
}

/// Enough to tell what kind of file it is. Git leaves a pointer in place of a large file that it has not fetched.
fn read_start(file: &File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(64).read_to_end(&mut start)?;
    if start.starts_with(b"version https://git-lfs") {
        return Err(io::Error::other(
            "it is a Git LFS pointer, and not the file; run `git lfs pull`",
        ));
    }
    Ok(start)
}

fn content_error(error: io::Error) -> ContentError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => ContentError::Missing,
        _ => ContentError::Unreadable(error.to_string()),
    }
}
