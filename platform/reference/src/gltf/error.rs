//! Why a file was refused, in words for the author of the mod.

use alloc::collections::TryReserveError;
use alloc::string::{String, ToString};

use pipit_core::platform::{AssetError, ContentError, NoRoom};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Content(#[from] ContentError),
    #[error("there is no memory left to load it")]
    Memory,
    #[error("it is cut off: {what} needs {needed} bytes, and there are {present}")]
    CutOff { what: String, needed: u64, present: usize },
    #[error("it is cut off in the middle of its JSON")]
    JsonCutOff,
    #[error("it is not valid glTF: {0}")]
    Json(serde_json::Error),
    #[error("it is a .glb file whose first chunk is not JSON")]
    NoJsonChunk,
    #[error("it is glTF version {0}; export it as version 2.0")]
    Version(String),
    #[error("it uses {0}, which is not supported; export it without")]
    Unsupported(String),
    #[error("it has too many nodes, meshes and other entries to read within {0} bytes")]
    TooManyEntries(u64),
    #[error("it has {count} triangles that collide, and there is room for {triangles_left} more")]
    TooManyTriangles { count: u64, triangles_left: u32 },
    #[error("it has {count} triangles to draw, and there is room for {triangles_left} more")]
    TooManyDrawn { count: u64, triangles_left: u32 },
    #[error("its buffers are more than {0} bytes long together")]
    BuffersTooLarge(u32),
    #[error("it refers to {kind} {index}, which it does not have")]
    Dangling { kind: &'static str, index: u32 },
    #[error("node {0} appears in more than one place, and a node can have only one parent")]
    TwoParents(u32),
    #[error("node {0} is its own ancestor")]
    Cycle(u32),
    #[error("its nodes are nested more than {0} deep")]
    TooDeep(usize),
    #[error("node {0} has a transform that is not finite")]
    Transform(u32),
    #[error("node {0} has a vertex that is not finite, or is over 1000 km from the origin")]
    Vertex(u32),
    #[error("accessor {index} {fault}")]
    Accessor { index: u32, fault: &'static str },
    #[error("buffer {index} {fault}")]
    Buffer { index: u32, fault: &'static str },
    #[error("its buffer `{path}` cannot be read: {cause}")]
    BufferFile { path: String, cause: ContentError },
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::Memory
    }
}

impl From<NoRoom> for Error {
    fn from(_: NoRoom) -> Self {
        Self::Memory
    }
}

impl From<Error> for AssetError {
    fn from(error: Error) -> Self {
        match error {
            Error::Memory | Error::BufferFile { cause: ContentError::Heap(_), .. } => {
                Self::OutOfMemory
            }
            Error::Content(cause) => cause.into(),
            _ => Self::Refused(error.to_string()),
        }
    }
}

/// Follows one of the file's references by index.
pub(super) fn look_up<'a, T>(
    list: &'a [T],
    kind: &'static str,
    index: u32,
) -> Result<&'a T, Error> {
    list.get(index as usize).ok_or(Error::Dangling { kind, index })
}

/// The `length` bytes from `offset` on, which the thing named by `what` claims to have.
pub(super) fn slice(
    bytes: &[u8],
    offset: u64,
    length: u64,
    what: impl FnOnce() -> String,
) -> Result<&[u8], Error> {
    let needed = offset.saturating_add(length);
    if needed > bytes.len() as u64 {
        return Err(Error::CutOff { what: what(), needed, present: bytes.len() });
    }
    Ok(&bytes[offset as usize..needed as usize])
}
