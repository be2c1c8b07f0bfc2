//! Why loading gives no session.

use alloc::{string::String, vec::Vec};

use pipit_interp::room::NoRoom;

use crate::base::MemorySum;
use crate::base::text::Escaped;
use crate::content::Diagnostic;
use crate::save::ResumeError;

/// Why there is no session. A fault in one mod is not such a reason: the mod is logged and left out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A field of [`Limits`](crate::Limits) has a value that no session can run with.
    #[error("the limit `{0}` is out of range")]
    Limits(&'static str),
    /// The content cannot be read, or the chosen map cannot load.
    #[error("{0}")]
    Content(Diagnostic),
    /// The mods do not make a session. Every violation is listed.
    #[error("the mods do not make a session: {}", Escaped(.0.join("; ")))]
    Violations(Vec<String>),
    /// A joiner lacks something that its host has. Every difference is listed.
    #[error("this machine cannot join: {}", Escaped(.0.join("; ")))]
    Differences(Vec<String>),
    /// The session does not fit. The sum is as far as loading came.
    #[error("the session needs more than the {} bytes of its profile; enable fewer mods, or raise the limits\n{sum}", .bytes_max)]
    #[non_exhaustive]
    Memory {
        /// What it takes, by part.
        sum: MemorySum,
        /// [`Limits::memory_bytes_max`](crate::Limits::memory_bytes_max).
        bytes_max: u64,
    },
    /// The allocator could not give what the next piece might take.
    #[error("the session cannot load: {0}; give it a heap as large as `memory_bytes_max`")]
    Heap(#[from] NoRoom),
    /// The platform [ran out of memory](crate::platform::AssetError::OutOfMemory) for this file, or for its world.
    #[error("the session cannot load: the platform has no memory left for {}", Escaped(.0))]
    PlatformMemory(String),
    /// The physics could not open its world, and says why.
    #[error("the physics cannot start: {}", Escaped(.0))]
    Physics(String),
    /// No load ends with this: every session can be recorded.
    #[error("a session that hosts or joins cannot be recorded")]
    Unrecordable,
    /// The save does not resume.
    #[error("{0}")]
    Resume(#[from] ResumeError),
    /// The loader has given its session, or an error, already.
    #[error("this loader has finished")]
    Finished,
}

impl From<Diagnostic> for LoadError {
    fn from(cause: Diagnostic) -> Self {
        cause.no_room.map_or(Self::Content(cause), Self::Heap)
    }
}
