//! Why a call failed, as a number and in words.

use core::ffi::{CStr, c_char};

use pipit_core::platform::NoRoom;
use pipit_core::{JoinError, LoadError, MemorySum, PackError, RecordingError, ReplayError};
use pipit_kit::MeasureError;

use crate::host::PipitHost;

/// What came of a call.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PipitStatus {
    /// It worked.
    Ok = 0,
    /// A null pointer, text that is not UTF-8, a number that is not finite, a value that is not in
    /// its enum, or a `size` that cannot be right.
    InvalidArgument,
    /// A struct sets a field that this version of Pipit does not know, or a feature is not built in.
    Unsupported,
    /// The call does not fit the moment, such as a tick with no session.
    WrongState,
    /// The host is inside another call: on another thread, or the one that made this callback.
    Busy,
    /// The allocator or a callback has run out, or the session is past `memory_bytes_max`.
    OutOfMemory,
    /// The content does not make a session, a file cannot be read, or a player cannot join.
    Refused,
    /// There is no such file, control, hook, body or index.
    NotFound,
    /// A callback gave an answer that cannot be right. It was taken as no answer, and the rest of
    /// the call was done.
    BadAnswer,
    /// Pipit has a bug. The host can only be destroyed.
    Panic,
}

impl PipitStatus {
    pub(crate) fn of(result: &Result<()>) -> Self {
        result.as_ref().map_or_else(Error::status, |()| Self::Ok)
    }

    fn meaning(status: u32) -> &'static CStr {
        const MEANINGS: [&CStr; PipitStatus::Panic as usize + 1] = [
            c"the call worked",
            c"an argument is null or malformed",
            c"this build of Pipit does not support that",
            c"the call does not fit the moment; `pipit_init` must come first, and only once",
            c"the host is inside another call",
            c"there is not enough memory",
            c"the request was refused",
            c"there is no such thing",
            c"a callback gave an answer that cannot be right",
            c"Pipit has panicked",
        ];
        MEANINGS.get(status as usize).copied().unwrap_or(c"this is not a status")
    }
}

pub(crate) type Result<T, E = Error> = core::result::Result<T, E>;

/// A name in one of these is an argument's or a field's, as the header spells it.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("`{0}` is null")]
    Null(&'static str),
    #[error("`{0}` is not UTF-8")]
    NotUtf8(&'static str),
    #[error("`{0}` is not finite")]
    NotFinite(&'static str),
    #[error("`{0}` is negative or not finite")]
    NotTime(&'static str),
    #[error("`{0}` is {1}, which is out of range")]
    OutOfRange(&'static str, u64),
    #[error("the `size` of `{0}` is {1}; set it to the struct's sizeof")]
    Size(&'static str, usize),
    #[cfg(not(all(feature = "net", feature = "save", feature = "scenarios")))]
    #[error("the library was built without the feature `{0}`")]
    Lacks(&'static str),
    #[error("{0}")]
    Conflict(&'static str),
    #[error("`physics.load_mesh` is set, and the library was built without `reference-physics`")]
    NoGltf,
    #[error("`{0}` sets a field that this version of Pipit does not know")]
    UnknownField(&'static str),
    #[cfg(not(feature = "reference-physics"))]
    #[error("`physics` is null, and the library was built without `reference-physics`")]
    NoPhysics,
    #[error("{0}")]
    State(&'static str),
    #[error(transparent)]
    Heap(#[from] NoRoom),
    #[error("there is no room for a host")]
    NoRoomForHost,
    #[error("the heap cannot hold all that the session may take in play\n{0}")]
    HeapBelowSum(MemorySum),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Join(#[from] JoinError),
    #[error(transparent)]
    Measure(#[from] MeasureError),
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    Replay(#[from] ReplayError),
    #[cfg(feature = "save")]
    #[error(transparent)]
    Save(#[from] pipit_core::SaveError),
    #[cfg(feature = "net")]
    #[error("the host was not reached: {0}")]
    Parted(#[from] pipit_core::net::Parting),
    #[cfg(feature = "scenarios")]
    #[error(transparent)]
    Scenario(#[from] pipit_reference::Failure),
    /// Of a half of the game's, for which the log has the reason.
    #[error("the call was refused")]
    Refused,
    #[error("the file cannot be read")]
    Unreadable,
    #[error("{0}")]
    NotFound(&'static str),
    #[error("{0}")]
    BadAnswer(&'static str),
    #[error("Pipit has panicked, which is a bug in it: {0}")]
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "nothing unwinds"))]
    Panic(heapless::String<96>),
}

impl Error {
    pub(crate) const NO_SESSION: Self =
        Self::State("the host has no session; finish loading one first");

    pub(crate) fn status(&self) -> PipitStatus {
        match self {
            Self::Null(_)
            | Self::NotUtf8(_)
            | Self::NotFinite(_)
            | Self::NotTime(_)
            | Self::OutOfRange(..)
            | Self::Size(..)
            | Self::Conflict(_)
            | Self::Load(LoadError::Limits(_)) => PipitStatus::InvalidArgument,
            Self::UnknownField(_) | Self::NoGltf => PipitStatus::Unsupported,
            #[cfg(not(feature = "reference-physics"))]
            Self::NoPhysics => PipitStatus::Unsupported,
            #[cfg(not(all(feature = "net", feature = "save", feature = "scenarios")))]
            Self::Lacks(_) => PipitStatus::Unsupported,
            Self::State(_) => PipitStatus::WrongState,
            Self::Heap(_)
            | Self::NoRoomForHost
            | Self::HeapBelowSum(_)
            | Self::Load(
                LoadError::Heap(_) | LoadError::Memory { .. } | LoadError::PlatformMemory(_),
            )
            | Self::Measure(MeasureError::Heap(_))
            | Self::Join(JoinError::Heap(_) | JoinError::Pool { .. }) => PipitStatus::OutOfMemory,
            Self::Pack(_) | Self::Load(_) | Self::Join(_) | Self::Unreadable => {
                PipitStatus::Refused
            }
            Self::Replay(ReplayError::Load(LoadError::Heap(_))) => PipitStatus::OutOfMemory,
            Self::Recording(_) | Self::Replay(_) | Self::Refused => PipitStatus::Refused,
            #[cfg(feature = "save")]
            Self::Save(_) => PipitStatus::Refused,
            #[cfg(feature = "net")]
            Self::Parted(_) => PipitStatus::Refused,
            #[cfg(feature = "scenarios")]
            Self::Scenario(_) => PipitStatus::Refused,
            Self::NotFound(_) => PipitStatus::NotFound,
            Self::BadAnswer(_) | Self::Measure(MeasureError::Clock) => PipitStatus::BadAnswer,
            Self::Measure(_) => PipitStatus::Unsupported,
            Self::Panic(_) => PipitStatus::Panic,
        }
    }
}

/// Says why a call gave `status`. Never null, and safe to print.
///
/// If the host's latest failure had this status, the text has its particulars and lasts until the
/// next call on the host. Otherwise, or if `host` is null, it is what the status means.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_error_text(host: Option<&PipitHost>, status: u32) -> *const c_char {
    let particulars = host.and_then(|host| host.error_text(status));
    particulars.unwrap_or(PipitStatus::meaning(status).as_ptr())
}
