//! Why a platform could not load something.

use alloc::{collections::TryReserveError, string::String, string::ToString};

use pipit_interp::room::NoRoom;

use super::content::ContentError;

/// Why a world, a map, a scene or a sound did not load.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The file is faulty, or past a budget of the platform's. Its mod is left out, and the mod's
    /// author reads this sentence after the file's path.
    #[error("{0}")]
    Refused(String),
    /// An allocation failed. That is no mod's fault, so the session does not load.
    #[error("there is no memory left to load it")]
    OutOfMemory,
}

impl From<String> for AssetError {
    fn from(cause: String) -> Self {
        Self::Refused(cause)
    }
}

impl From<&str> for AssetError {
    fn from(cause: &str) -> Self {
        Self::Refused(cause.into())
    }
}

impl From<ContentError> for AssetError {
    fn from(cause: ContentError) -> Self {
        match cause {
            ContentError::Heap(_) => Self::OutOfMemory,
            _ => Self::Refused(cause.to_string()),
        }
    }
}

impl From<NoRoom> for AssetError {
    fn from(_: NoRoom) -> Self {
        Self::OutOfMemory
    }
}

impl From<TryReserveError> for AssetError {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
